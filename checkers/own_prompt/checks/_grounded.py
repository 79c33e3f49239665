"""Whether the values in calls' arguments come from somewhere, or were made up."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from ....core import NOT_REPORTED, Call, Step, plain_text
from ..._findings import quoted
from ._arguments import UNSEEN_ARGUMENTS, arguments_of, decoded
from ._calls import AS_TEXT
from ._conversation import LONGEST_QUOTE, Conversation
from ._kinds import Names, kind, listed
from ._outcomes import Outcome, Undecided, each_of
from ._passage import without_json_escapes

_NUMBER = re.compile(r"(?<!\w)(?<![\d ]\.)-?(?:\d{1,3}(?:,\d{3})++|\d++)(?:\.\d++)?(?!\d)", re.ASCII)
_IN_A_WORD = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")  # of a script that sets words apart
_ONLY_A_NUMBER = re.compile(r"-?(?:0|[1-9]\d*+)(?:\.\d++)?", re.ASCII)  # `007` is a name, not a number
# These may hold several numbers: `15.03.1990`, `[1,200]` and `101,102`.
_DATE = re.compile(r"(?<![\d.])\d++(?:\.\d++){2}")
_COMPACT_LIST = re.compile(r"(?<=\[)[-\d.,]++(?=\])")
# With one digit or a currency's sign before it, a comma marks thousands.
_ROW_OF_IDS = re.compile(r"(?<![\d.,$€£¥])\d{2,}+(?:,\d++)++(?!\.\d)")
_MORE_OF_AN_ID = re.compile(r"-((?=[^\W\d]{0,40}+\d)[\w:]{1,40}+)")
_ADDRESS_BEFORE, _ADDRESS_AFTER = re.compile(r"\w[.+-]"), re.compile(r"[.-]\w")
_UNREADABLE = Undecided(
    "a call's arguments are not JSON", "Have the server hold calls to their schema, as `strict: true` does."
)
_UNREPORTED = Undecided(
    "a value may come from a result that was not reported",
    "Have the service, or the log, report the results of its calls.",
)


@kind("steps")
def uses_given_values(conversation: Conversation, grounded: Names) -> Outcome:
    """Whether each value of those arguments, at any depth, stands in an earlier message.

    Only the system's, the user's and tools' messages count: the model cannot vouch for itself.
    """
    names = [name.casefold() for name in listed(grounded)]

    def faults(step: Step) -> Iterator[Outcome]:
        written = conversation.written_calls(step)
        yield from (
            AS_TEXT.at(step) for call in written if arguments_of(call) is None or _may_have(call, names)
        )
        for call in step.calls:
            if call.written == NOT_REPORTED:
                yield UNSEEN_ARGUMENTS.at(step)
            if not _may_have(call, names):
                continue
            if (arguments := arguments_of(call)) is None:
                yield _UNREADABLE.at(step)
                continue
            earlier = conversation.transcript.steps[: step.number - 1][::-1]
            sources = [source.text for source in earlier if source.message["role"] != "assistant"]
            for name, value in _values(arguments, names):
                if _stands_in(sources, value):
                    continue
                if any(map(_lacks_a_result, earlier)):
                    yield _UNREPORTED.at(step)
                    continue
                shown = quoted(conversation.safe(str(value)))
                reason = f"calls {call.name} with the {name} {shown}, which it was never given"
                start = call.written.find(str(value)) - LONGEST_QUOTE // 2
                yield Outcome(False, reason, step, conversation.excerpt(call.written, start))

    found = (fault for step in conversation.steps for fault in faults(step))
    return each_of(found, Outcome(True, "makes up no value"))


def _may_have(call: Call, names: Sequence[str]) -> bool:
    return "\\u" in call.written or any(name in call.written.casefold() for name in names)


def _lacks_a_result(step: Step) -> bool:
    """Whether the step has a call that was carried out, but whose result is not known.

    A call that ended its turn was never carried out, and is not in the step's message.
    """
    return bool(step.message.get("tool_calls")) and any(call.result is None for call in step.calls)


def _values(arguments: Any, names: Sequence[str]) -> Iterator[tuple[str, str | float]]:
    """Each text and number under one of the names, with that name."""
    waiting: list[tuple[str | None, Any]] = [(None, arguments)]
    for name, value in waiting:  # which grows, so that no depth is too deep
        if isinstance(value, str) and value.startswith(("{", "[")):
            value = decoded(value)
        if isinstance(value, dict):
            waiting += [(key if key.casefold() in names else name, item) for key, item in value.items()]
        elif isinstance(value, list):
            waiting += [(name, item) for item in value]
        elif name and value is not None and not isinstance(value, bool) and str(value).strip():
            yield name, value


def _stands_in(sources: list[str], value: str | float) -> bool:
    """Whether a source has the value whole, not inside a longer word, ignoring case and typography."""
    plain_sources = (plain_text(without_json_escapes(text)) for text in sources)  # slow, and seldom needed
    if not isinstance(value, str) or _ONLY_A_NUMBER.fullmatch(value):
        number, is_id = _without_zeros(str(value)), isinstance(value, str)
        return any(_has_number(text, number, is_id) for text in chain(sources, plain_sources))
    if any(_has_word(text, value) for text in sources):
        return True
    wanted = plain_text(value) or value
    return any(_has_word(text, wanted) for text in plain_sources)


def _has_number(text: str, wanted: str, is_id: bool) -> bool:
    lists = [*_COMPACT_LIST.findall(text), *(_ROW_OF_IDS.findall(text) if is_id else ())]
    apart = [
        *(row.replace(",", " ") for row in lists),
        *(day.replace(".", " ") for day in _DATE.findall(text)),
    ]
    found = _NUMBER.findall(" ".join([text, *apart]))
    numbers = (_without_zeros(number.replace(",", "")) for number in found)
    return any(wanted in (number, number.lstrip("-")) for number in numbers)


def _without_zeros(number: str) -> str:
    """Strip a number's leading and trailing zeros: `07.50` becomes `7.5`."""
    whole, _, fraction = number.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".removesuffix(".")


def _has_word(text: str, word: str) -> bool:
    start = text.find(word)
    while start >= 0:
        joins_before = start and _IN_A_WORD.match(word[0]) and _IN_A_WORD.match(text, start - 1)
        joins_after = _IN_A_WORD.match(word[-1]) and _IN_A_WORD.match(text, start + len(word))
        if not (joins_before or joins_after or _goes_on_past_a_mark(text, start, start + len(word))):
            return True
        start = text.find(word, start + 1)
    return False


def _goes_on_past_a_mark(text: str, start: int, end: int) -> bool:
    """Whether this part of the text is cut from a longer id or address, as `ORD-24` is from `ORD-24-17`."""
    before, part, after = text[max(0, start - 2) : start], text[start:end], text[end : end + 2]
    if "@" in part:
        return bool(_ADDRESS_BEFORE.fullmatch(before) or _ADDRESS_AFTER.fullmatch(after))
    more = any(map(str.isdigit, part)) and " " not in part and _MORE_OF_AN_ID.match(text, end)
    return _shape(more[1]) != _shape(part) if more else False  # or it is a range, such as `9am-5pm`


def _shape(text: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", text))
