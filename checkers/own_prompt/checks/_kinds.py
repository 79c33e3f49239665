"""Checks by kind. A kind is a function; its parameters after the first are what users may write."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BeforeValidator, Field, create_model

from ....core import Form, InputError, Json, parse_form, suggestion
from ...format_rules import Text, validate_rule

# Which steps a check looks at. The first three are given a Passage, and the others a Conversation.
Scope = Literal[
    "ban",  # all that the model says to the user
    "limit",  # the same, but it does not apply where nothing is said
    "form",  # each turn's closing reply
    "steps",  # all the steps at once, any of which can break it
    "once",  # all the steps at once, one of which must meet it
    "turn",  # each turn
]
CheckT = TypeVar("CheckT", bound=Callable[..., tuple[Any, ...]])


def listed(names: Any) -> Any:
    """Wrap a single name in a list. Anything else stays as it is."""
    return [names] if isinstance(names, str) else names


Names = Annotated[list[Text], Field(min_length=1), BeforeValidator(listed)]


class Kind(NamedTuple):
    check: Callable[..., Any]
    scope: Scope | Callable[[Json], Scope]  # a function where it depends on the parameters
    settled_if: bool | None  # for the scope `form`: the outcome that stands even if the reply is cut off


class _Timing(Form):
    before: Names


KINDS: dict[str, Kind] = {}


def kind(
    scope: Scope | Callable[[Json], Scope], settled_if: bool | None = None
) -> Callable[[CheckT], CheckT]:
    """Register a function as a kind of check, under the name of its second parameter."""

    def register(check: CheckT) -> CheckT:
        KINDS[list(inspect.signature(check).parameters)[1]] = Kind(check, scope, settled_if)
        return check

    return register


def kind_of(check: Json) -> str:
    """The check's kind. `rule` comes first, since one format rule has a parameter called `language`."""
    return "rule" if "rule" in check else next(key for key in check if key in KINDS)


def scope_of(check: Json) -> Scope:
    scope = KINDS[kind_of(check)].scope
    return scope(check) if callable(scope) else scope


def name_of(check: Json) -> str:
    """The rule's own name. A check that has none is named by what it looks for, unless that is a secret."""
    if "name" in check:
        return check["name"]
    if (kind := kind_of(check)) in ("rule", "instruction"):
        return check[kind]
    return kind if kind in ("secret", "json_schema", "keeps_prompt") else f"{kind}:{check[kind]}"


def tools_named(check: Json) -> list[str]:
    return [name for key in ("calls", "never_calls", "before") for name in listed(check.get(key, []))]


def parameters_of(check: Json) -> Json:
    return {key: value for key, value in check.items() if key not in ("name", "before")}


def validate_check(check: Json) -> Json:
    """Return the check if it is valid. Otherwise raise ValueError, as a form's validator should."""
    parameters = parameters_of(check)
    kinds = [key for key in parameters if key in KINDS and not (key == "language" and "rule" in check)]
    if len(kinds) != 1:
        hint = suggestion(next(iter(parameters)), KINDS) if parameters and not kinds else ""
        choices = "" if "Choose from" in hint else f" {', '.join(sorted(KINDS))}"
        raise ValueError(f"a check has exactly one of{choices or ' the known kinds'}.{hint}")
    try:
        if "before" in check:
            parse_form(_Timing, {"before": check["before"]}, "")
        if kinds == ["rule"]:
            validate_rule(parameters.pop("rule"), parameters)
        else:
            parse_form(_form_of(kinds[0]), parameters, "")
    except InputError as error:
        raise ValueError(str(error)) from None
    if check.get("calls", check.get("never_calls")) in listed(check.get("before", [])):
        raise ValueError("a tool cannot come before itself. Take it out of `before`.")
    return check


@cache
def _form_of(kind: str) -> type[Form]:
    _checked, *parameters = inspect.signature(KINDS[kind].check).parameters.values()
    fields: dict[str, Any] = {
        p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
    }
    return create_model("Check", __base__=Form, **fields)
