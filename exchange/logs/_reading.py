"""Reading a log's files as conversations."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from ...core import Json, separate_answer
from ._entries import Conversation, NoReply, Pair, Unreadable
from ._files import LogFile
from ._forms import entries_in
from ._joining import Joiner
from ._records import records_in


def read_logs(
    files: Iterable[LogFile],
    messages_at: str | None = None,
    by: Sequence[str] = (),
    tools: set[str] | None = None,
) -> Iterator[Conversation | NoReply | Unreadable]:
    """Yield each conversation, and each record that gives none. Those joined from pairs come last.

    `tools` gets the names of the tools that the records list.
    """
    tools = set() if tools is None else tools
    with closing(Joiner()) as joiner:
        for file in files:
            for place, record in records_in(file):
                for entry in entries_in(place, record, messages_at, by, tools):
                    if isinstance(entry, Pair):
                        for pair in _each_choice(entry):
                            _drop_reasoning(pair.request + pair.response)
                            joiner.add(pair)
                    else:
                        _drop_reasoning(entry.messages if isinstance(entry, Conversation) else [])
                        yield entry
        yield from joiner.conversations()


def _each_choice(pair: Pair) -> Iterator[Pair]:
    """Yield a pair for each choice, as if generated again, since a log does not say which the user saw."""
    yield pair
    for number, (response, reason) in enumerate(pair.other_choices, start=2):
        yield replace(pair, place=f"{pair.place}/choice-{number}", response=response, finish_reason=reason)


def _drop_reasoning(messages: list[Json]) -> None:
    """Remove, in place, any reasoning that opens a reply's text, as a run does."""
    for index, message in enumerate(messages):
        if message["role"] == "assistant" and message["content"]:
            separated = separate_answer(message["content"], messages[:index])
            if separated.reasoning is not None:
                message["content"] = separated.answer
