"""Putting a check to the steps that it concerns, and so getting a rule's verdict."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain

from ....core import IN_PIECES, Json, Step, Verdict, mask_secrets
from ._calls import unparsed_calls
from ._conversation import LONGEST_QUOTE, Conversation
from ._kinds import KINDS, Scope, kind_of, listed, name_of, parameters_of, scope_of
from ._outcomes import BLANK, ENDED_BY_CALL, Holds, Outcome, Undecided, any_of, each_of
from ._passage import Passage

TextCheck = Callable[[Passage], Holds]
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)


def verdict_on(check: Json, conversation: Conversation) -> Verdict:
    """Give one rule's verdict on a conversation.

    A rule is kept only if all of the answer was seen, or if the rest could not have broken it.
    """
    scope, gap = scope_of(check), conversation.gap
    if "before" in check:
        tools = listed(check["before"])
        outcomes = (_outcome(check, scope, so_far) for so_far in conversation.at_calls_of(tools))
        outcomes = chain(outcomes, unparsed_calls(conversation, tools))
        outcome = each_of(outcomes, Outcome(None, f"does not call {' or '.join(tools)}"))
        is_settled = outcome.followed is False
    else:
        outcome = _outcome(check, scope, conversation)
        is_settled = scope == "form" or outcome.followed is (scope == "once")
    followed, reason, step, evidence, unknown = outcome if is_settled or not gap else gap
    if (followed is False or unknown) and reason != IN_PIECES and conversation.pieces:
        reason = mask_secrets(conversation.masked(reason), (), conversation.pieces)
    if step and conversation.steps[0].turn != conversation.steps[-1].turn:
        reason = f"turn {step.turn}: {reason}"
    return Verdict(
        name_of(check),
        followed,
        conversation.safe(reason),
        step=step and step.number,
        evidence=evidence,
        unknown=unknown and conversation.masked(unknown),
    )


def _outcome(check: Json, scope: Scope, conversation: Conversation) -> Outcome:
    function = partial(KINDS[kind_of(check)].check, **parameters_of(check))
    if scope in ("ban", "limit"):
        return _in_all_that_is_said(function, scope, conversation)
    if scope == "form" and conversation.at_call:
        return _said_by_now(function, conversation)
    if scope == "form":
        return _in_each_reply(function, check, conversation)
    if scope == "turn" and not conversation.at_call:
        return each_of(map(function, conversation.turns()), Outcome(None, BLANK))
    return function(conversation)


def _in_all_that_is_said(check: TextCheck, scope: Scope, conversation: Conversation) -> Outcome:
    def is_checked(step: Step) -> bool:
        if any(map(str.isalnum, step.text)) or (scope == "ban" and step.text.strip()):
            return True
        is_whole = not conversation.gap_at(step)
        return is_whole and any(step is reply for reply in conversation.replies)  # though it is blank

    def outcome_in(step: Step) -> Outcome:
        outcome = _on_text(check, passage := Passage(conversation, step))
        if outcome.followed is False:
            return outcome._replace(
                evidence=conversation.excerpt(passage.text, *_place_of_fault(check, passage))
            )
        return outcome

    nothing_said = Outcome(True, "says nothing") if scope == "ban" else Outcome(None, ENDED_BY_CALL)
    return each_of(map(outcome_in, filter(is_checked, conversation.steps)), nothing_said)


def _in_each_reply(function: TextCheck, check: Json, conversation: Conversation) -> Outcome:
    def outcome_in(step: Step) -> Outcome:
        gap = conversation.gap_at(step)
        if gap and (step.is_refusal or not step.text.strip()):
            return gap
        outcome = _on_text(function, Passage(conversation, step))
        if gap and (outcome.followed is None or outcome.followed is not KINDS[kind_of(check)].settled_if):
            return gap
        if outcome.followed is False:
            start = len(step.text) - LONGEST_QUOTE if check.keys() & {"ends_with", "end_phrase"} else 0
            return outcome._replace(evidence=conversation.excerpt(step.text, start))
        return outcome

    unseen = [conversation.gap_at(step) for step in conversation.steps if step.calls]
    unheld = [conversation.gap] if conversation.answer.cut_short else []
    outcomes = [*map(outcome_in, conversation.replies), *filter(None, [*unseen, *unheld])]
    return each_of(outcomes, Outcome(None, ENDED_BY_CALL))


def _said_by_now(check: TextCheck, conversation: Conversation) -> Outcome:
    """Check a form that is due `before` a call. Any of the assistant's messages up to it may have it."""
    said = (step for step in conversation.transcript.steps if step.role == "assistant" and step.text.strip())
    outcomes = (_on_text(check, Passage(conversation, step)) for step in said)
    outcome, last = any_of(outcomes, Outcome(False, "has said nothing")), conversation.steps[-1]
    if outcome.followed is False:
        return conversation.broken_by(last, last.calls[-1], f"before {last.calls[-1].name}, {outcome.reason}")
    return outcome


def _on_text(check: TextCheck, passage: Passage) -> Outcome:
    try:
        followed, reason = check(passage)
    except Undecided as doubt:
        return doubt.at(passage.step)
    return Outcome(followed, reason, passage.step if followed is False else None)


def _place_of_fault(check: TextCheck, passage: Passage) -> tuple[int, int]:
    """A short stretch of the text that breaks the rule by itself: a sentence, if one does."""

    def breaks(span: tuple[int, int]) -> bool:
        part = passage.text[span[0] : span[1]]
        return check(Passage(passage.conversation, passage.step, part))[0] is False

    start, end = 0, len(passage.text)
    with suppress(Undecided):
        while (third := (end - start) // 3) > LONGEST_QUOTE // 3:
            if not (shorter := next(filter(breaks, [(start, end - third), (start + third, end)]), None)):
                return start, end
            start, end = shorter
        sentences = (found.span() for found in _SENTENCE.finditer(passage.text, start, end))
        return next(filter(breaks, sentences), (start, end))
    return start, end
