"""Keeping keys out of what is printed and stored. Servers echo them, in errors and even in answers.

An error may also echo the prompt, so the suites' secrets are masked there. In an answer they are the finding.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ...core import MASK, mask_secrets, printable, well_formed

MAX_MESSAGE = 400
MAX_SPELLING = 16  # characters for each of a secret's own, when it is escaped or spelled out
_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|password|^sig$|^code$", re.IGNORECASE)
SHORTEST_PART = 4  # the fewest characters of a cut secret that are masked


class Secrets:
    def __init__(
        self,
        headers: Mapping[str, str] | None = None,
        query: Mapping[str, str] | None = None,
        of_suites: Sequence[str] = (),
    ) -> None:
        headers = headers or {}
        named = [*headers.items(), *(query or {}).items()]
        keys = [value.split()[-1] for name, value in named if value.strip() and _CREDENTIAL.search(name)]
        self.has_key, self._of_suites = bool(keys), of_suites
        self._in_errors = sorted({s for s in (*keys, *headers.values()) if len(s) > 3}, key=len, reverse=True)
        # Servers that want no key are given words such as "ollama", and an answer may well hold those.
        self._in_answers = [key for key in keys if len(key) >= 16 or (len(key) >= 7 and _has_digit(key))]

    def out_of_error(self, text: str, length: int = MAX_MESSAGE) -> str:
        """Return the text as one short line, with keys, headers' values and the suites' secrets masked."""
        start = self._masked_start(_without(text, self._in_errors), 4 * length)
        start = _without_cut_secrets(start, [*self._of_suites, *self._in_answers])
        return printable(well_formed(" ".join(start.split())[:length]))

    def out_of_answer(self, text: str) -> str:
        return _without(text, self._in_answers)

    def _masked_start(self, text: str, length: int) -> str:
        """Return the start of a text, with the suites' secrets masked.

        A huge text is cut before it is masked. Its end is then dropped, since it may hold half a secret.
        """
        margin = MAX_SPELLING * max(map(len, self._of_suites), default=0)
        read = length + 2 * margin
        masked = mask_secrets(well_formed(text[:read]), self._of_suites)
        return masked if len(text) <= read else masked[: max(0, len(masked) - margin)]


def _without_cut_secrets(text: str, secrets: Sequence[str]) -> str:
    """Mask any start or end of a secret. A server may shorten its echo, as in `the code is ZEBRA-4...`."""
    hidden = set[int]()
    for spelling in {spelling for secret in secrets for spelling in (secret, json.dumps(secret)[1:-1])}:
        hidden.update(_places_of_its_starts(text, spelling))
        hidden.update(len(text) - 1 - place for place in _places_of_its_starts(text[::-1], spelling[::-1]))
    runs = groupby(range(len(text)), hidden.__contains__)
    return "".join(MASK if is_hidden else "".join(text[n] for n in run) for is_hidden, run in runs)


def _places_of_its_starts(text: str, secret: str) -> Iterator[int]:
    """The indexes at which the text has the secret's first characters, in any case.

    A short start counts only where the word ends with it, since it could be the start of any word.
    """
    if len(secret) <= SHORTEST_PART:
        return
    for found in re.finditer(re.escape(secret[:SHORTEST_PART]), text, re.IGNORECASE):
        start = end = found.start()
        while end < len(text) and text[end].lower() == secret[end - start : end - start + 1].lower():
            end += 1
        if end - start >= 2 * SHORTEST_PART or not text[end : end + 1].isalnum():
            yield from range(start, end)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _without(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[redacted]")
    return text
