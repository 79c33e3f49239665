"""A text with some stretches marked, which stay marked and whole when it is masked or shortened."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ...core import MASK, secret_spans

Span = tuple[int, int]
ELLIPSIS = "…"
LONGEST_WORD = 15  # an excerpt gives up this many characters, so as not to cut a word


@dataclass(frozen=True)
class Passage:
    text: str
    marks: tuple[Span, ...] = ()  # in order, and none overlaps another

    def marking(self, stretches: Iterable[str]) -> "Passage":
        """A copy with a mark on the first occurrence of each of these stretches."""
        starts = ((self.text.find(stretch), len(stretch)) for stretch in stretches if stretch)
        return self._with((start, start + length) for start, length in starts if start >= 0)

    def matching(self, pattern: re.Pattern[str] | None) -> "Passage":
        """A copy with a mark on every match of the pattern."""
        return self._with(found.span() for found in pattern.finditer(self.text)) if pattern else self

    def masked(self, secrets: Sequence[str], pieces: Collection[str] = ()) -> "Passage":
        """A copy with MASK for each secret. Mask before shortening, as half a secret is not recognised."""
        text, marks = self.text, list(self.marks)
        for start, end in reversed(_merged(secret_spans(text, secrets, pieces))):
            text, shift = text[:start] + MASK + text[end:], len(MASK) - (end - start)
            marks = [
                (
                    first + shift if first >= end else min(first, start),
                    max(last, end) + shift if last > start else last,
                )
                for first, last in marks
            ]
        return Passage(text, _merged(marks))

    def excerpt(self, length: int) -> "Passage":
        """About this many characters round the first mark, or from the start. It never cuts a mark."""
        first, last = self.marks[0] if self.marks else (0, 0)
        room = max(0, length - (last - first))
        start = max(0, min(first - room // 3, len(self.text) - length))
        end = min(len(self.text), max(last, start + length))
        end = next((stop for begin, stop in self.marks if begin < end < stop), end)
        if start and (space := self.text.find(" ", start, min(first, start + LONGEST_WORD))) >= 0:
            start = space + 1
        if end < len(self.text) and (space := self.text.rfind(" ", max(last, end - LONGEST_WORD), end)) > 0:
            end = end if any(space < stop <= end for _, stop in self.marks) else space
        before, after = ELLIPSIS if start else "", ELLIPSIS if end < len(self.text) else ""
        shift = len(before) - start
        marks = tuple((begin + shift, stop + shift) for begin, stop in self.marks if stop <= end)
        return Passage(before + self.text[start:end] + after, marks)

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it is marked."""
        cuts = [0, *(cut for mark in self.marks for cut in mark), len(self.text)]
        found = [(self.text[cuts[n] : cuts[n + 1]], bool(n % 2)) for n in range(len(cuts) - 1)]
        return [piece for piece in found if piece[0]]

    @property
    def html(self) -> Markup:
        """The text as escaped HTML, with each mark in a `mark` element."""
        mark = Markup("<mark>{}</mark>")
        return Markup().join(mark.format(text) if is_marked else text for text, is_marked in self.pieces)

    def _with(self, spans: Iterable[Span]) -> "Passage":
        return Passage(self.text, _merged([*self.marks, *spans]))


def _merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
