"""Looking over a group's replies before they are scored: correcting misread ones, and marking suspect ones.

It sees stored replies as it sees new ones, so that what is learned about servers later reaches old results.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import pyarrow as pa

from ...core import Json, Markers, is_named_in
from ...endpoints import Reply, sentences, with_answer_only
from .._requests import image_names

MISREAD_HISTORY = (
    "An earlier answer went into a chat's history with its reasoning or end token still in it. "
    "A new --snapshot asks the chat again."
)
CUT_PROMPT = (
    "The server counted far fewer prompt tokens than were sent, so it may have cut a prompt, and the system "
    "message with it. Serve the model with a larger context (Ollama: OLLAMA_CONTEXT_LENGTH), "
    "and ask again under a new --snapshot."
)
DROPPED_TURNS = (
    "The server's count of prompt tokens stopped growing during a chat, so it may be dropping old turns "
    "(Ollama does, beyond its context size)."
)
FILTERED = (
    "The provider's filter, and not the model, refused many requests, so the score is partly the filter's."
)
UNKNOWN_TAG = (
    "In at least one task, most answers open with {}, which may be reasoning and is scored as part of them. "
    "If it is reasoning, give the model `reasoning_markers`, and run it again."
)

SMALLEST_CONTEXT = 200  # tokens. A count below this is no context's size: some servers make their counts up
MOST_FILTERED = 0.05  # the share of a group that the filter may refuse before its scores are suspect
_OPENING_TAG = re.compile(r"<\|?[^\W\d][\w:▁-]{0,30}\|?>|\[[A-Z][A-Z_]{3,30}\]|◁\w{1,30}▷")
# An answer that opens with one of these is a web page, and not reasoning.
_HTML_TAG = re.compile(
    r"<(h[1-6]|html|head|title|body|header|main|article|section|div|span|p|br|hr|[abiu]|em|strong|[uo]l|li"
    r"|table|pre|code|blockquote|style|script|svg)>",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Asked:
    chat: Hashable  # a sample with a history of its own is a chat of its own
    turn: int
    sample: int  # 0 for the one that its chat goes on from
    messages: list[Json]
    reply: Reply


def reviewed(group: list[Asked], markers: Markers | None = None) -> list[Reply]:
    replies = [with_answer_only(asked.reply, asked.messages, markers) for asked in group]
    answered = {i: replace(group[i], reply=reply) for i, reply in enumerate(replies) if reply.answered}
    for index, is_certain in _dropped_turns(answered):
        reply = replies[index]
        replies[index] = replace(reply, deviation=sentences(reply.deviation, DROPPED_TURNS))
        if is_certain:
            replies[index].suspect_reason = reply.suspect_reason or DROPPED_TURNS
    findings = (
        *_after_misread_turns(group, replies),
        *_cut_prompts(answered),
        *_filtered(answered),
        *_tagged(answered),
    )
    for index, reason in findings:
        replies[index] = replace(replies[index], suspect_reason=replies[index].suspect_reason or reason)
    return replies


def reviewed_table(answers: pa.Table) -> pa.Table:
    """A stored table of answers, with its replies corrected and marked as `reviewed` does for new ones."""
    rows, group = answers.to_pylist(), []
    added: dict[Hashable, dict[int, list[Json]]] = defaultdict(dict)  # by example and sample, then by turn
    for row in rows:
        if row["added_to_history"]:
            place = (row["variant"], row["example_id"]), row["sample"]
            added[place][row["turn"]] = json.loads(row["added_to_history"])
    for row in rows:
        example, turn = (row["variant"], row["example_id"]), row["turn"]
        leader = row["sample"] if (example, row["sample"]) in added else 0
        earlier = added.get((example, leader), {})
        history = [message for number in sorted(earlier) if number < turn for message in earlier[number]]
        messages = history + json.loads(row["messages"] or "[]")
        reply = Reply(**{name: row[name] for name in Reply.__slots__})
        group.append(Asked((example, leader), turn, row["sample"] - leader, messages, reply))
    rows = [row | reply.row() for row, reply in zip(rows, reviewed(group), strict=True)]
    return pa.Table.from_pylist(rows, answers.schema)


def _after_misread_turns(group: list[Asked], corrected: list[Reply]) -> Iterator[tuple[int, str]]:
    first: dict[Hashable, int] = {}
    for asked, reply in zip(group, corrected, strict=True):
        if asked.sample == 0 and asked.reply.response != reply.response:
            first[asked.chat] = min(asked.turn, first.get(asked.chat, asked.turn))
    for index, asked in enumerate(group):
        if asked.reply.answered and asked.turn > first.get(asked.chat, asked.turn):
            yield index, MISREAD_HISTORY


def _dropped_turns(answered: dict[int, Asked]) -> Iterator[tuple[int, bool]]:
    """The index of each turn whose count of prompt tokens did not grow, and whether the count looks real."""
    last: dict[Hashable, Asked] = {}
    for index, asked in sorted(answered.items(), key=lambda item: item[1].turn):
        if asked.sample == 0 and (count := asked.reply.prompt_tokens):
            before, last[asked.chat] = last.get(asked.chat), asked
            earlier = (before and before.reply.prompt_tokens) or 0
            if before and count <= earlier and len(_text(asked)) > len(_text(before)):
                yield index, earlier >= SMALLEST_CONTEXT


def _cut_prompts(answered: dict[int, Asked]) -> Iterator[tuple[int, str]]:
    ceiling = max((asked.reply.prompt_tokens or 0 for asked in answered.values()), default=0)
    at_the_ceiling: dict[int, int] = {}  # the bytes of each prompt that has the largest count
    for index, asked in answered.items():
        if count := asked.reply.prompt_tokens:
            text = _text(asked)
            could_be_cut = count >= SMALLEST_CONTEXT or len(text) > 16_000
            # Hardly any token spans two words.
            if could_be_cut and len(text) > 5 * count and count < 0.8 * len(text.split()):
                yield index, CUT_PROMPT
            if count == ceiling >= SMALLEST_CONTEXT and not image_names(asked.messages):
                at_the_ceiling[index] = len(text.encode())
    is_usual_context = ceiling > 1000 and 1 in (ceiling.bit_count(), (ceiling + 1).bit_count())
    shortest = min(at_the_ceiling.values(), default=0)
    for index, size in at_the_ceiling.items():
        if size >= 2 * max(shortest, ceiling) or (is_usual_context and size > 4.5 * ceiling):
            yield index, CUT_PROMPT


def _filtered(answered: dict[int, Asked]) -> list[tuple[int, str]]:
    found = [(index, FILTERED) for index, asked in answered.items() if asked.reply.filtered]
    return found if len(found) > MOST_FILTERED * len(answered) else []


def _tagged(answered: dict[int, Asked]) -> list[tuple[int, str]]:
    tags = {
        index: found[0]
        for index, asked in answered.items()
        if (found := _OPENING_TAG.match(asked.reply.response or ""))
        and not _HTML_TAG.fullmatch(found[0])
        and not is_named_in(asked.messages, found[0], found[0][1:-1].upper(), "XML", "HTML", "xml", "html")
    }
    for tag, count in Counter(tags.values()).most_common(1):
        if count > max(1, len(answered) / 2):
            return [(index, UNKNOWN_TAG.format(tag)) for index in tags if tags[index] == tag]
    return []


def _text(asked: Asked) -> str:
    contents = (message.get("content") or "" for message in asked.messages)
    return " ".join(
        c if isinstance(c, str) else " ".join(part.get("text", "") for part in c) for c in contents
    )
