"""Noticing that a server rejects every request for one reason, so that no more are sent."""

import re
from collections import Counter
from dataclasses import replace

from ...endpoints import Fault, Kind
from .._requests import Request, image_names

FEW = 5  # equal rejections, of a form of request that has had no answer
MANY = 50  # failures in a row, of any kind of request

Form = tuple[frozenset[str], bool, bool]  # the roles in a request, and whether it has tools, and images


class Rejections:
    """Counts one model's failures by form of request: a server that rejects tools may still take the rest."""

    def __init__(self) -> None:
        self._answered: set[Form] = set()
        self._counts: Counter[tuple[Form, str]] = Counter()
        self._in_a_row = 0
        self._hopeless: dict[Form, Fault] = {}

    def of_its_like(self, request: Request) -> Fault | None:
        """The rejection that requests of this one's form keep getting, if there is one."""
        return self._hopeless.get(_form(request)) if self._hopeless else None

    def answered(self, request: Request) -> None:
        self._answered.add(form := _form(request))
        self._hopeless.pop(form, None)
        self._in_a_row = 0

    def failed(self, request: Request, fault: Fault) -> Fault | None:
        """Count a failure, and return the reason to stop asking the model, if there now is one."""
        if fault.kind in (Kind.TOO_LONG, Kind.UNSUPPORTED):  # other requests may still pass
            return None
        self._in_a_row += 1
        if self._in_a_row >= MANY:
            return replace(fault, message=f"{MANY} requests in a row failed. {fault.message}")
        form, words = _form(request), re.sub(r"\S*\d\S*", "", fault.message)  # without ids and counts
        if fault.kind is not Kind.REJECTED or form in self._answered:
            return None
        self._counts[form, words] += 1
        advice = fault.advice or "Change what the server names, in the model's `request` or `omit`."
        if self._counts[form, words] >= FEW:
            self._hopeless[form] = replace(fault, advice=advice)
        forms = [count for (_, said), count in self._counts.items() if said == words]
        if not self._answered and len(forms) > 1 and sum(forms) >= FEW:
            return replace(fault, message=f"Every request is rejected. {fault.message}", advice=advice)
        return None


def _form(request: Request) -> Form:
    roles = frozenset(message["role"] for message in request.messages)
    return roles, bool(request.tools), bool(image_names(request.messages))
