"""Reading from a server's error which change would get a prompt accepted."""

import re

from ..core import Json
from ._changes import OWN_FIELDS, SAMPLING, STAND_INS, Change
from ._model import token_cap
from ._provider import ORIGINAL, Prompt
from .faults import Fault, Kind

_WANTS_RESPONSES = re.compile(r"v1/responses|responses (api|endpoint)")
_WANTS_STREAM = re.compile(
    r"only (supports?|supported (in|with|for)|available (in|with|for)) stream|stream\w*( mode)? only"
    r"|stream\w*\W+(\w+ ){0,5}(true|required|enabled)|(requires?|enable|must use) (the )?\W?stream"
    r"|non-?stream\w*.{0,40}(not|un)"
)
_EMPTY_TURN = re.compile(
    r"non-empty|non-whitespace|(not|n't) be (empty|blank)|is (empty|blank)"
    r"|empty (content|message|text|string)"
    r"|either content or tool_calls|at least 1 character|must have (a )?(content|text)"
)
_CALL_ID = re.compile(r"tool[_ ](call|use)[_ .]id")
_HANDED_BACK = re.compile(
    r"reasoning(?![_. ]effort)|thinking|signature|extra_content|encrypted|\bphase\b|items? with id"
)
_WANTS_IT_BACK = re.compile(r"missing|must be passed|is required|must start with")
_CAP = re.compile(r"max_?(completion_|output_?|new_)?tokens|(output|completion) tokens")
_ABOUT_THE_PROMPT = re.compile(
    r"\b(input|prompt|messages?)\b.{0,20}(tokens|length)|in the messages|context limit"
)
_NOT_TAKEN = re.compile(
    r"support|unknown|unrecognized|unexpected|extra|not (permitted|allowed)|deprecated|instead"
)
# As words, these two are too common to count unless they are named as parameters.
_NAMED = {
    "stop": r"""['"`]stop|stop_sequences|(parameter|argument)\W+stop""",
    "include": r"""['"`]include|\binclude(?=[:\[.])|(parameter|argument|field)\W+include|encrypted.content""",
}
_SCHEMA = re.compile(
    r"(response|output|text)[_. ]?format|json[_ ](schema|mode)|structured[_ ]output"
    r"|output_config(?!\.effort)"
)
_MAY_BE_THE_SCHEMA = (Kind.REJECTED, Kind.UNSUPPORTED, Kind.PASSING, Kind.FATAL, Kind.CANNOT_CHAT)
_WHOLE_NUMBER = re.compile(r"(?<![\w.-])(\d{2,7})(?![\w-]|\.\d)( \(exclusive)?")


def change_for(fault: Fault, sent: Prompt) -> Change | None:
    """The change that might get a rejected prompt accepted, or None if the error suggests none."""
    if not sent.reply_schema or fault.kind not in _MAY_BE_THE_SCHEMA or fault.status in (401, 402):
        return _named_change(fault, sent)
    if _SCHEMA.search(fault.words):
        return Change("no_schema")
    # Some servers that take no schema say no more than "invalid params".
    is_unexplained = fault.kind in (Kind.REJECTED, Kind.UNSUPPORTED)
    return _named_change(fault, sent) or (Change("no_schema") if is_unexplained else None)


def _named_change(fault: Fault, sent: Prompt) -> Change | None:
    if fault.kind is Kind.PASSING and "unsupportedparams" in fault.words:  # LiteLLM has sent this as a 500
        return _to_params(fault.words, sent)
    if fault.kind is Kind.TOO_LONG:
        return None if _ABOUT_THE_PROMPT.search(fault.words) else _to_cap(fault.words, sent, lower_only=True)
    if fault.may_pass or fault.kind is Kind.FILTERED or sent.api == "function" or fault.status in (401, 402):
        return None
    if sent.api == "chat" and (fault.kind is Kind.CANNOT_CHAT or _WANTS_RESPONSES.search(fault.words)):
        return Change("responses")
    if not sent.stream and _WANTS_STREAM.search(fault.words):
        return Change("stream")
    if _rejects_an_original(fault.words, sent):
        return Change("plain_history")
    if fault.kind is Kind.FATAL:
        return None
    return _to_history(fault.words, sent) or _to_params(fault.words, sent) or _to_cap(fault.words, sent)


def _rejects_an_original(words: str, sent: Prompt) -> bool:
    apis = {message[ORIGINAL].get("api") for message in sent.messages if message.get(ORIGINAL)}
    about_include = _to_params(words, sent) == Change("omit", "include") and "include" in words
    named = _HANDED_BACK.search(words) and not _WANTS_IT_BACK.search(words)
    return sent.api in apis and bool(named) and not about_include


def _to_history(words: str, sent: Prompt) -> Change | None:
    turns = [message for message in sent.messages if message["role"] == "assistant"]
    if any(turn.get("tool_calls") for turn in turns):
        if re.search(r"thought_?signature", words):
            return Change("signature")
        if "reasoning_content" in words:
            return Change("reasoning_content")
        if _CALL_ID.search(words):
            return Change("call_ids")
    said = {turn.get("content") or "" for turn in turns if not turn.get("tool_calls") and _is_text(turn)}
    if _EMPTY_TURN.search(words):
        tried = zip(("", *STAND_INS), STAND_INS, strict=False)
        return next((Change("stand_in", stand_in) for last, stand_in in tried if last in said), None)
    return None


def _to_params(words: str, sent: Prompt) -> Change | None:
    for name in (*OWN_FIELDS, *(name for name in SAMPLING if name in sent.params)):
        if name in sent.omitted and name in OWN_FIELDS:
            continue
        pattern = _NAMED.get(name, name)
        # A name with a value after it does not count: there the error only echoes the request.
        if re.search(rf"""(?<![a-z_])({pattern})(?![a-z]|\\?['"]: ?[\d\[{{-])""", words):
            return Change("omit", name)
    return None


def _to_cap(words: str, sent: Prompt, *, lower_only: bool = False) -> Change | None:
    cap = token_cap(sent.params)
    if not cap or not _CAP.search(words):
        return None
    numbers = [int(number) - bool(exclusive) for number, exclusive in _WHOLE_NUMBER.findall(words)]
    limits = [number for number in numbers if 64 <= number < cap and number not in (400, 422)]
    if limits and not (lower_only and re.search(r"max_model_len|maximum context", words)):
        return Change("cap", max(limits))
    return Change("other_cap") if sent.api == "chat" and not lower_only and _NOT_TAKEN.search(words) else None


def _is_text(message: Json) -> bool:
    return not isinstance(message.get("content"), list)
