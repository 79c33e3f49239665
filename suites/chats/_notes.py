"""Warnings about a user's file of chats: which were skipped, renamed or cut, and which keys went unused."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

_MOST_PLACES = 5
_MOST_CAUSES = 5
_LONGEST_CAUSE = 300


class Notes:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._skipped: dict[str, list[str]] = defaultdict(list)  # places, by cause
        self._renamed: list[str] = []
        self._cut: dict[str, int] = {}  # turns, by place
        self._unused: dict[str, list[str]] = defaultdict(list)  # places, by key

    def skipped(self, place: str, cause: str) -> None:
        shown = cause if len(cause) <= _LONGEST_CAUSE else cause[:_LONGEST_CAUSE] + "…"
        self._skipped[shown].append(self._within_file(place))

    def renamed(self, place: str, new_id: str) -> None:
        self._renamed.append(f"{self._within_file(place)} as {new_id!r}")

    def cut(self, place: str, turns: int) -> None:
        self._cut[self._within_file(place)] = turns

    def unused(self, place: str, keys: list[str]) -> None:
        for key in dict.fromkeys(keys):
            self._unused[key].append(self._within_file(place))

    def refusal(self) -> str:
        """The error message for a file that gave no usable chat."""
        if not self._skipped:
            return f"{self._path}: the file holds no chats."
        cause, places = next(iter(self._skipped.items()))
        others = " None of the other chats can be used either." if self._skipped_count > 1 else ""
        return with_advice(f"{self._path}, {places[0]}: {cause}{others}")

    def warnings(self, total: int, most_turns: int) -> list[str]:
        return [f"{self._path}: {note}" for note in self._notes(total, most_turns)]

    def _notes(self, total: int, most_turns: int) -> Iterator[str]:
        if self._skipped:
            causes = [f"At {_some(places)}: {cause}" for cause, places in self._skipped.items()]
            other_places = list(chain.from_iterable(list(self._skipped.values())[_MOST_CAUSES:]))
            others = [f"Also at {_some(other_places)}."] if other_places else []
            listed = " ".join(causes[:_MOST_CAUSES] + others)
            yield f"skipped {self._skipped_count:,} of {total:,} chats as unusable. {listed}"
        if self._renamed:
            yield f"kept {_chats(len(self._renamed))} with a repeated id: {_some(self._renamed)}."
        if self._cut:
            yield (
                f"cut {_chats(len(self._cut))} to {most_turns} turns, at {_some(list(self._cut))}. "
                f"With --max-turns {max(self._cut.values())}, none is cut."
            )
        for key, places in self._unused.items():
            yield (
                f"the key {key!r} cannot be used, so {_chats(len(places))} will be asked "
                f"without it, at {_some(places)}."
            )

    @property
    def _skipped_count(self) -> int:
        return sum(map(len, self._skipped.values()))

    def _within_file(self, place: str) -> str:
        return place.removeprefix(f"{self._path}, ")


def with_advice(fault: str) -> str:
    advice = "A .jsonl file has one chat to a line, a .json file a list."
    return f"{fault} {advice}" if "valid JSON" in fault else fault


def _chats(count: int) -> str:
    return "1 chat" if count == 1 else f"{count:,} chats"


def _some(places: Sequence[str]) -> str:
    more = f" and {len(places) - _MOST_PLACES:,} more" if len(places) > _MOST_PLACES else ""
    return ", ".join(places[:_MOST_PLACES]) + more
