"""A reply as the store keeps it, made from a completion or a fault."""

import json
from dataclasses import dataclass, replace
from datetime import datetime

from ..core import Json, Markers, separate_answer, well_formed
from ._model import Model
from ._provider import Completion
from .faults import Fault, Kind, Secrets

ANSWERED = ("ok", "refused")
FILTERED = "content_filter"  # as a finish reason
# Finish reasons of a reply that broke off through no choice of the model's, and not at the token cap.
UNFINISHED = (
    *("pause_turn", "schema_enforcement_failed", "compaction"),
    *("reasoning_deadline_exceeded", "max_messages", "steered"),
)
# Other providers' words for the token cap and for their filters.
_AT_THE_CAP = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_BY_A_FILTER = (
    *("refusal", "safety", "sensitive", "recitation", "blocklist", "prohibited_content", "spii"),
    *("guardrail_intervened", "error_toxic"),
)
FILTER_DEVIATION = "The provider's filter blocked some requests or answers, and each is scored as a refusal."
CAP_DEVIATION = (
    "Reasoning used up the token cap before some answers began. Raise the cap with --max-tokens, "
    "or with `max_tokens` in the model's `request`."
)
SESSION_LOST = "Its session cannot go on, so a later run begins the conversation again."


@dataclass(slots=True)
class Reply:
    """A row of the store's generations."""

    status: str
    response: str | None = None
    reasoning: str | None = None
    tool_calls: str | None = None
    finish_reason: str | None = None
    served_model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    error: str | None = None
    sent_params: str | None = None
    deviation: str | None = None
    cost: float | None = None
    latency: float | None = None
    attempts: int | None = None
    reply_id: str | None = None
    key: str | None = None
    bought_by: str | None = None
    replied_at: datetime | None = None
    untrimmed: str | None = None
    cached_tokens: int | None = None
    suspect_reason: str | None = None
    original: str | None = None  # see Completion
    model_version: str | None = None
    conversation_id: str | None = None

    @property
    def answered(self) -> bool:
        return self.status in ANSWERED

    @property
    def filtered(self) -> bool:
        """Whether the provider's filter refused, and not the model."""
        by_an_error = self.status == "refused" and bool(self.error)
        reason = self.finish_reason or ""
        return by_an_error or reason.startswith(FILTERED) or reason == "refusal"  # Anthropic's word for it

    @property
    def unfinished(self) -> bool:
        """Whether the reply broke off, and so is no answer. An older store may hold it as `ok`."""
        return self.finish_reason in UNFINISHED

    @property
    def lost_its_session(self) -> bool:
        """Whether the service may have taken this turn, though no reply came. It must not get it twice."""
        return (self.error or "").endswith(SESSION_LOST)

    def row(self) -> Json:
        return {name: getattr(self, name) for name in self.__slots__}


def usual_finish_reason(given: object) -> str | None:
    """A finish reason in the words of Chat Completions, if it is a known one. Any other stays as it is."""
    if not isinstance(given, str):
        return None
    word = given.lower()
    if word in _BY_A_FILTER or given.startswith(FILTERED):
        return FILTERED
    return "length" if word in _AT_THE_CAP else given


def reply_from(completion: Completion, model: Model, messages: list[Json], secrets: Secrets) -> Reply:
    def safe(text: str | None) -> str | None:
        return secrets.out_of_answer(well_formed(text)) if text else None

    calls = completion.tool_calls and safe(json.dumps(completion.tool_calls, ensure_ascii=False))
    cached = completion.cached_tokens or 0, completion.newly_cached_tokens or 0
    reply = Reply(
        status="refused" if completion.refused else "ok",
        response=safe(completion.text) or "",
        reasoning=safe(completion.reasoning),
        tool_calls=calls or None,
        finish_reason=safe(usual_finish_reason(completion.finish_reason)),
        served_model=safe(completion.served_model),
        prompt_tokens=completion.prompt_tokens,
        completion_tokens=completion.completion_tokens,
        cached_tokens=completion.cached_tokens,
        # No prompt has 0 tokens. A server that says so has not counted, and the cost is unknown.
        cost=model.cost(completion.prompt_tokens or None, completion.completion_tokens, *cached),
        original=safe(completion.original),
    )
    if completion.unfinished or reply.unfinished:
        error = f"The reply broke off, with the reason {reply.finish_reason}. A later run asks again."
        return replace(
            reply,
            status="failed",
            response=None,
            tool_calls=None,
            original=None,
            error=secrets.out_of_error(error),
        )
    return with_answer_only(reply, messages, model.traits.reasoning_markers)


def reply_for(fault: Fault) -> Reply:
    """The reply that records a fault. A block by the provider's filter becomes an empty, refused answer."""
    if fault.kind is Kind.FILTERED:
        return Reply("refused", "", finish_reason=FILTERED, error=fault.message, deviation=FILTER_DEVIATION)
    return Reply("unsupported" if fault.kind is Kind.UNSUPPORTED else "failed", error=str(fault))


def with_answer_only(reply: Reply, messages: list[Json], markers: Markers | None = None) -> Reply:
    """Return the reply with only the answer in its response. This also corrects a misread stored reply."""
    if reply.response is None:
        return reply
    text = reply.untrimmed or reply.response
    if (finish_reason := usual_finish_reason(reply.finish_reason)) != reply.finish_reason:
        reply = replace(reply, finish_reason=finish_reason)
    parts = separate_answer(text, messages, markers, reasoned_apart=reply.reasoning is not None)
    untrimmed, reasoning, notes = parts.untrimmed, reply.reasoning, []
    truncated = reply.finish_reason == "length"
    if truncated and reasoning and reasoning.lstrip().startswith(parts.answer):  # some servers give it twice
        untrimmed = ""
    if parts.reasoning and parts.reasoning not in (reasoning or ""):
        reasoning = "\n\n".join(filter(None, (reasoning, parts.reasoning)))
    answer = untrimmed.strip()
    if truncated and not (answer or reply.tool_calls):
        notes.append(CAP_DEVIATION)
    if parts.end_token:
        notes.append(f"The server left {parts.end_token} at the end of answers, and it was removed.")
    if reply.filtered:
        notes.append(FILTER_DEVIATION)
    if answer == reply.response and untrimmed == text and not notes:
        return reply
    return replace(
        reply,
        status="refused" if reply.filtered else reply.status,
        response=answer,
        untrimmed=None if untrimmed == answer else untrimmed,
        reasoning=reasoning,
        deviation=sentences(reply.deviation, *notes),
    )


def sentences(first: str | None, *more: str | None) -> str | None:
    """Join sentences with spaces, leaving out any that `first` already holds. None if there are none."""
    return " ".join(filter(None, (first, *(s for s in more if s and s not in (first or ""))))) or None
