"""Keeping keys out of what is printed and stored. Servers echo them, in errors and even in answers.

An error may also echo the prompt, so the suites' secrets are masked there. In an answer they are the finding.
"""

import re
from collections.abc import Mapping, Sequence

from ...core import MASK, mask_secrets, printable, well_formed

MAX_MESSAGE = 400
MAX_SPELLING = 16  # characters for each of a secret's own, when it is escaped or spelled out
_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|password|^sig$|^code$", re.IGNORECASE)
_CUT = re.compile(r"\.{3,}|…|[\[(<]truncated|$", re.IGNORECASE)
SHORTEST_PART = 3  # of a secret, beside a cut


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
        """One short line."""
        start = self._masked_start(_without(text, self._in_errors), 4 * length)
        start = _without_cut_secrets(start, [*self._of_suites, *self._in_answers])
        return printable(well_formed(" ".join(start.split())[:length]))

    def out_of_answer(self, text: str) -> str:
        return _without(text, self._in_answers)

    def _masked_start(self, text: str, length: int) -> str:
        """A huge text is cut before it is masked. Its end then goes, since it may hold half a secret."""
        margin = MAX_SPELLING * max(map(len, self._of_suites), default=0)
        read = length + 2 * margin
        masked = mask_secrets(well_formed(text[:read]), self._of_suites)
        return masked if len(text) <= read else masked[: max(0, len(masked) - margin)]


def _without_cut_secrets(text: str, secrets: Sequence[str]) -> str:
    """A server may shorten what it echoes, as in `the code is ZEBRA-4...`, and so cut a secret in two."""
    for secret in secrets:
        sizes = range(min(len(secret), MAX_MESSAGE), SHORTEST_PART - 1, -1)
        starts, ends = [secret[:size] for size in sizes], [secret[-size:] for size in sizes]
        for cut in reversed(list(_CUT.finditer(text))):
            before, after = text[: cut.start()], text[cut.end() :]
            if start := next(filter(before.endswith, starts), None):
                before = before.removesuffix(start) + MASK
            if end := next(filter(after.startswith, ends), None):
                after = MASK + after.removeprefix(end)
            text = before + cut[0] + after
    return text


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _without(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[redacted]")
    return text
