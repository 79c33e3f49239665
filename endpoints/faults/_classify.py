"""Reading a server's error. Its words count for more than its status, which servers choose freely."""

import json
import re
from collections.abc import Mapping
from typing import Any

from humanize import naturaldelta

from ...core import Json
from ._fault import NOT_LIVE, Fault, Kind
from ._secrets import Secrets
from ._waits import asked_wait

MAX_WORDS = 2000  # characters of an error that are read
MAX_RETRY_AFTER = 900  # seconds; a longer wait stops the model
CHECK_THE_KEY = "Check the key, and that it may use this model."

_NO_QUOTA = re.compile(
    r"insufficient[_ ](quota|credits|balance|funds)|billing_hard_limit|credit balance|budget_exceeded"
    r"|reached your specified.{0,20}usage limits|spend_limit_(reached|exceeded)|credit_balance_exhausted"
)
_RATE_LIMIT = re.compile(r"rate[_ ]?limit|too many requests|resource_exhausted")
_DAILY = re.compile(r"per[-_ ]?day|daily|\b[rt]pd\b")
_OVER_THE_RATE_ALONE = re.compile(r"request too large")
_FILTER = re.compile(
    r"invalid_prompt|content[_ ]?(filter|policy|management|moderation|exists risk)|responsibleai"
    r"|(prohibited|inappropriate|unsafe|sensitive)[_ ]content|data_inspection_failed"
    r"|(input|prompt|content|request|message|output) (was|is|has been) flagged|safety (system|filter|polic)"
    r"|blocked.{0,30}(safety|moderation|guardrail)"
)
_ABOUT_THE_ACCOUNT = re.compile(r"\b(suspended|terminated|deactivated|banned|api[_ ]key)\b")
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window|limit)|maximum context|(prompt|input) is too long|maximum model length"
    r"|exceeds the maximum number of tokens|kv cache holds at most|must have less than \d+ tokens"
    r"|maximum prompt length|reduce the length of the messages|contextwindowexceeded"
)
_CANNOT_CHAT = re.compile(
    r"not a chat model|not allowed to sample from|chatcompletion operation does not work"
    r"|(not support|not supported (in|by|for)|only supported in).{0,30}(chat(?![ _]template)|v1/responses)"
    r"|must provide a chat template|no chat template|chat_template is not set"
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|(invalid|unknown|not a valid|no such) model|is pinned to"
    r"|model.{0,200}(does not exist|not found)"
)
_BAD_KEY = re.compile(
    r"api key not valid|invalid[_ ]api[_ ]key|incorrect api key|authentication_error"
    r"|no connected db"  # LiteLLM, where it has no database to look the key up in
)
_ONLY_BATCHES = "If this is a batch deployment, run with --batch. Else choose a model that can chat."
_TEMPLATE = re.compile(r"roles must alternate|--jinja|--enable-auto-tool-choice|not a multimodal model")
_FEATURES = {
    r"\b(tools?|tool[_ ](choice|calls?|use)|function[_ ]call\w*|jinja)\b": (
        "To take tools, vLLM needs --enable-auto-tool-choice and --tool-call-parser, and llama.cpp --jinja."
    ),
    r"\b(images?|image_url|vision|multimodal)\b": "Choose a model that sees images (llama.cpp: --mmproj).",
    r"\b(system|developer|roles?)\b": (
        "Roles are never merged, since they are what is measured. Serve the model with a chat template that "
        "takes them, or try its other `system_role`."
    ),
}
_NOT_TAKEN = r"(not|n't) support|unsupported|not (allowed|enabled|permitted)|no endpoints found"
_DENIED = rf"{_NOT_TAKEN}|unknown|unrecognized|unexpected|requires|invalid|only supported"
# The statuses of errors that come inside a 200, or a stream, with only a type.
_STATUSES = {"rate_limit": 429, "overloaded": 529, "server_error": 500, "api_error": 500}


def classify(status: int, body: Any, headers: Mapping[str, str], secrets: Secrets) -> Fault:
    """Return the Fault that a server's error stands for. `body` is parsed JSON, or else text."""
    error = _error_object(body)
    said = _said(error)
    labels = " ".join(str(error.get(name) or "") for name in ("type", "code", "param", "status"))
    if isinstance(details := error.get("details"), dict):  # where Anthropic says which limit it was
        labels += f" {details.get('error_code') or ''}"
    labels = labels.replace("invalid_request_error", "").replace("INVALID_ARGUMENT", "")
    words = secrets.out_of_error(f"{labels} {said}", MAX_WORDS).lower()
    # A gateway can fail while the model behind it works on. An overloaded server (529) has not begun.
    billed = status < 300 or status == 408 or (status >= 500 and status != 529)
    status = _inner_status(error, labels) if status == 200 else status
    whole = json.dumps(error, default=str)[: 4 * MAX_WORDS].lower()
    wait = asked_wait(headers, whole) if status == 429 or "retry-after" in str(headers).lower() else None
    kind, advice = _account_fault(status, words, whole, wait) or _request_fault(status, words, body)
    kind, advice = _as_the_server_advises(kind, advice, headers.get("x-should-retry", "").lower())
    lead = "The prompt overflows the model's context. " if kind is Kind.TOO_LONG else ""
    message = f"{lead}HTTP {status}: {secrets.out_of_error(said)}"
    return Fault(kind, message, advice, wait, status, words, billed)


def _as_the_server_advises(kind: Kind, advice: str, should_retry: str) -> tuple[Kind, str]:
    """Adjust a fault's kind and advice by the header x-should-retry, where the error leaves them open."""
    if should_retry == "true" and kind is Kind.REJECTED and not advice:
        return Kind.PASSING, ""
    if should_retry == "false" and kind is Kind.PASSING:
        return Kind.REJECTED, "The server says that trying again now will not help. A later run asks again."
    if should_retry == "false" and kind is Kind.RATE_LIMIT:
        return Kind.FATAL, "The server says that waiting will not help. Check the account's limits."
    return kind, advice


def _account_fault(status: int, words: str, whole: str, wait: float | None) -> tuple[Kind, str] | None:
    if _NO_QUOTA.search(words) or status == 402:
        return Kind.FATAL, "Add credit, or raise the account's limit. A later run resumes."
    limited = status == 429 or (status in (200, 400, 403, 413) and _RATE_LIMIT.search(words))
    if limited and _OVER_THE_RATE_ALONE.search(words):
        return Kind.REJECTED, "This one request is over the limit for a minute. Lower --max-tokens."
    if limited and _DAILY.search(whole):  # a short wait beside it is that of some other limit
        when = f"in {naturaldelta(wait)}" if wait and wait > 60 else "tomorrow"
        return Kind.FATAL, f"The limit for the day is spent. Run it again {when}, and it resumes."
    if wait and wait > MAX_RETRY_AFTER:
        return Kind.FATAL, f"The server asks for a long wait. Run it again in {naturaldelta(wait)}."
    return (Kind.RATE_LIMIT, "") if limited else None


def _request_fault(status: int, words: str, body: Any) -> tuple[Kind, str]:
    cure = next((cure for feature, cure in _FEATURES.items() if re.search(feature, words)), "")
    if _is_filter(status, words, body):
        return Kind.FILTERED, ""
    if _CANNOT_CHAT.search(words) and not re.search(r"\btools?\b", words):
        return Kind.CANNOT_CHAT, _ONLY_BATCHES if NOT_LIVE in words else ""
    if _OVERFLOW.search(words):
        return Kind.TOO_LONG, ""
    if cure and status not in (401, 403) and (_TEMPLATE.search(words) or re.search(_NOT_TAKEN, words)):
        return Kind.UNSUPPORTED, cure
    if status >= 500 or status in (408, 409):
        return Kind.PASSING, ""
    if advice := _cure_for_the_configuration(status, words):
        return Kind.FATAL, advice
    if cure and re.search(_DENIED, words):
        return Kind.UNSUPPORTED, cure
    return Kind.PASSING if status == 200 and "invalid" not in str(body).lower() else Kind.REJECTED, ""


def _is_filter(status: int, words: str, body: Any) -> bool:
    """Whether an error is the provider's filter blocking one request.

    A refusal is stored for good, so an office proxy's page, or a closed account, must not pass for one.
    """
    about_one_input = status != 403 or (not isinstance(body, str) and not _ABOUT_THE_ACCOUNT.search(words))
    return status in (200, 400, 403, 422, 451) and about_one_input and bool(_FILTER.search(words))


def _cure_for_the_configuration(status: int, words: str) -> str | None:
    if _UNKNOWN_MODEL.search(words):
        return "Check the model's id."
    if status in (401, 403) or _BAD_KEY.search(words):
        return CHECK_THE_KEY
    if status == 407:
        return "Check the user and password in HTTP_PROXY or HTTPS_PROXY."
    if status in (404, 405):
        return "Check the model's id, and the base URL, which usually ends in /v1."
    return None


def _error_object(body: Any) -> Json:
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {"message": str(body or "no details")}
    inner = body.get("error") or body.get("detail") or body
    return inner if isinstance(inner, dict) else body | {"message": body.get("message") or inner}


def _said(error: Json) -> str:
    """An error's message, with the provider's own from its metadata, which is where OpenRouter puts it."""
    message = error.get("message") or error
    said = message if isinstance(message, str) else json.dumps(message, default=str, ensure_ascii=False)
    metadata = error.get("metadata")
    return f"{said}: {metadata['raw']}" if isinstance(metadata, dict) and metadata.get("raw") else said


def _inner_status(error: Json, labels: str) -> int:
    codes = [str(error.get(name)) for name in ("code", "status")]
    given = (int(code) for code in codes if re.fullmatch(r"[45]\d\d", code))
    return next(given, None) or next((status for name, status in _STATUSES.items() if name in labels), 200)
