"""Counting what a log holds while it is read, and saying what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ...core import InputError, one_line
from ._entries import Conversation, NoReply, Unreadable

MISSING = "(none)"  # the value of a field that a conversation lacks
MAX_VALUES = 1000  # of one field of --by
_MOST_NAMED = 3


class Tally:
    def __init__(self, by: Sequence[str]) -> None:
        self.counts: Counter[type] = Counter()
        self._first: dict[type, list[str]] = defaultdict(list)
        self._values: dict[str, set[str]] = {name: set() for name in by}

    def counted(
        self, entries: Iterable[Conversation | NoReply | Unreadable]
    ) -> Iterator[Conversation | Unreadable]:
        """Count the entries, and yield those that get verdicts, each with a value for every field of --by."""
        for entry in entries:
            self.counts[type(entry)] += 1
            if self.counts[type(entry)] <= _MOST_NAMED:
                cause = f" ({entry.cause})" if isinstance(entry, Unreadable) else ""
                self._first[type(entry)].append(one_line(entry.place + cause))
            if not isinstance(entry, NoReply):
                self._note_values(entry.fields)
                entry.fields = dict.fromkeys(self._values, MISSING) | entry.fields
                yield entry

    def refuse_if_useless(self) -> None:
        if not self.counts[Conversation]:
            raise InputError(" ".join(["The logs hold no conversation that can be read.", *self.notes()]))

    def notes(self) -> list[str]:
        wordings = {
            Unreadable: "Records that cannot be read, whose rules are all unknown",
            NoReply: "Records that are left out, since the model gave no reply in them",
        }
        notes = [
            counted(wording, self.counts[kind], self._first[kind])
            for kind, wording in wordings.items()
            if self.counts[kind]
        ]
        lacking = [name for name, values in self._values.items() if not values and self.counts[Conversation]]
        return notes + [f"No record has the field {name}." for name in lacking]

    def _note_values(self, fields: dict[str, str]) -> None:
        for name, value in fields.items():
            self._values[name].add(value)
            if len(self._values[name]) > MAX_VALUES:
                raise InputError(f"--by {name}: the field has more values than the limit of {MAX_VALUES:,}.")


def counted(wording: str, count: int, first: list[str]) -> str:
    more = f"; and {count - _MOST_NAMED:,} more" if count > _MOST_NAMED else ""
    places = "; ".join(first[:_MOST_NAMED])
    return f"{wording}: {count:,}. {'They are' if count > 1 else 'It is'} {places}{more}."
