"""Sorting what can go wrong with a request by what should be done about it."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from typing import Any

from ..core import well_formed

MAX_MESSAGE = 400


class Kind(Enum):
    PASSING = auto()  # try again
    LOST = auto()  # try again; the reply that did not reach us may have been billed
    RATE_LIMIT = auto()  # slow the whole endpoint, and try again
    UNREACHABLE = auto()  # try again briefly, then stop the model
    FATAL = auto()  # stop the model
    CANNOT_CHAT = auto()  # stop the model; a release skips it
    BAD_MAX_TOKENS = auto()  # send max_completion_tokens
    BAD_TEMPERATURE = auto()  # send no temperature
    REFUSED = auto()  # the model declined, which is an answer
    UNSUPPORTED = auto()  # the server takes no system role, tools or images
    REJECTED = auto()  # this request will never pass, as when it overflows the context


class Fault(Exception):
    def __init__(self, kind: Kind, message: str, retry_after: float | None = None, status: int = 0) -> None:
        super().__init__(message)
        self.kind, self.message, self.retry_after, self.status = kind, message, retry_after, status

    @property
    def may_pass(self) -> bool:
        return self.kind in (Kind.PASSING, Kind.LOST, Kind.RATE_LIMIT, Kind.UNREACHABLE)


_DENIAL = (
    r"not support|unsupported|not allowed|not enabled|not permitted|unknown|unrecognized|requires|invalid"
)
_FEATURE = r"\b(system|developer|tools?|tool[_ ](choice|calls?)|function[_ ]call\w*|images?|image_url|role)\b"
_NO_QUOTA = re.compile(r"insufficient_quota|billing_hard_limit|credit balance")
_REFUSAL = re.compile(r"invalid_prompt|content_filter|content_policy_violation")
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum context|(prompt|input) is too long|maximum model length"
    r"|exceeds the maximum number of tokens|kv cache holds at most|must have less than \d+ tokens"
)
_CANNOT_CHAT = re.compile(
    r"not a chat model|not allowed to sample from"
    r"|(not support|not supported (in|by|for)|only supported in).{0,30}(chat|v1/responses)"
    r"|must provide a chat template|no chat template|chat_template is not set"
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|not a valid|no such) model|api key not valid|is pinned to"
    r"|model.{0,200}(does not exist|not found)"
)
_TEMPLATE = re.compile(r"roles must alternate|system (role|messages?) (is |are )?not supported|--jinja")
_BAD_PARAMETER = re.compile(r"unsupported[_ ](parameter|value)")


def classify(status: int, body: Any, headers: Mapping[str, str], secrets: tuple[str, ...]) -> Fault:
    """The fault in an error's body. Its words count for more than its status, which servers choose freely."""
    error = _error_object(body)
    if status == 200:
        codes = [str(error.get(name)) for name in ("code", "status")]
        status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), 200)
    said = str(error.get("message") or json.dumps(error, default=str))
    labels = " ".join(str(error.get(name) or "") for name in ("type", "code", "param"))
    kind = _kind(status, f"{labels} {said[:2000]}".lower())
    lead = ""
    if _OVERFLOW.search(f"{labels} {said}".lower()):
        lead = "The prompt overflows the model's context. "
    elif kind is Kind.FATAL and status in (404, 405):
        lead = "Check the model's id, and the base URL, which usually ends in /v1. "
    return Fault(kind, f"{lead}HTTP {status}: {redact(said, secrets)}", _retry_after(headers), status)


def redact(text: str, secrets: tuple[str, ...]) -> str:
    """One short line that is safe to store: servers echo keys in their errors."""
    for secret in secrets:
        text = text.replace(secret, "[redacted]")
    return well_formed(" ".join(text.split())[:MAX_MESSAGE])


def _kind(status: int, words: str) -> Kind:
    if _NO_QUOTA.search(words):
        return Kind.FATAL
    if status == 429 or (status == 200 and "rate_limit" in words):
        return Kind.RATE_LIMIT
    if _CANNOT_CHAT.search(words):
        return Kind.CANNOT_CHAT
    if _OVERFLOW.search(words):
        return Kind.REJECTED
    if _TEMPLATE.search(words):
        return Kind.UNSUPPORTED
    if status >= 500 or status in (408, 409):
        return Kind.PASSING
    return _client_fault(status, words)


def _client_fault(status: int, words: str) -> Kind:
    if _REFUSAL.search(words):
        return Kind.REFUSED
    if _BAD_PARAMETER.search(words) and "max_tokens" in words:
        return Kind.BAD_MAX_TOKENS
    if _BAD_PARAMETER.search(words) and "temperature" in words:
        return Kind.BAD_TEMPERATURE
    if status in (401, 402, 403) or _UNKNOWN_MODEL.search(words) or "invalid_api_key" in words:
        return Kind.FATAL
    words = words.replace("invalid_request_error", "")
    if re.search(_FEATURE, words) and re.search(f"{_DENIAL}|no endpoints found", words):
        return Kind.UNSUPPORTED
    if status in (404, 405):
        return Kind.FATAL
    return Kind.PASSING if status == 200 and "invalid" not in words else Kind.REJECTED


def _error_object(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {"message": str(body or "no details")}
    inner = body.get("error") or body.get("detail") or body
    return inner if isinstance(inner, dict) else body | {"message": body.get("message") or inner}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(0, mktime_tz(date) - time.time()) if date else None
