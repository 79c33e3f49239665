"""What a row of a list shows of its answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...core import Json, Step
from ..shared import Passage, read_answers, step_text
from ._exchange import Exchange
from ._page import Visit
from ._search import pattern_for

LENGTH = 220


class Brief(NamedTuple):
    title: str
    passage: Passage


class Preview(NamedTuple):
    lead: Brief  # the offending step, or else the reply
    reason: Passage | None
    beside: Brief | None  # the message that it answers, or else the one that a search found


def read_previews(
    visit: Visit,
    rows: list[Json],
    rule: str | None = None,
    searched: str | None = None,
    within: str | None = None,
) -> dict[str, Preview]:
    """The preview of each row's answer, by its id. Each row has its answer's place and `reason`.

    With a `rule`, only that rule's verdicts are shown.
    """
    is_scored_once = any(visit.results[row["result_id"]].description.is_specification for row in rows)
    stored, previews = read_answers(visit.db, rows, with_turns=is_scored_once), {}
    for row in rows:
        answer = stored[row["answer_id"]]
        if rule:
            verdicts = [v for v in answer.verdicts if rule in (v["rule"], v["rule"].partition(":")[0] + ":")]
            answer = replace(answer, verdicts=verdicts)
        exchange = Exchange(visit.results[row["result_id"]], answer, None)
        previews[exchange.id] = _preview(exchange, row, pattern_for(searched), within)
    return previews


def step_title(step: Step, last_turn: int) -> str:
    who = "model" if step.is_tested else step.role
    return f"{who}, turn {step.turn}" if last_turn > 1 else who


def _preview(exchange: Exchange, row: Json, pattern: re.Pattern[str] | None, within: str | None) -> Preview:
    steps, faults = exchange.steps, exchange.faults
    step = faults[0].step if faults else steps[-1] if steps else None
    if step and (faults or exchange.is_answered):
        lead = _brief(step_title(step, steps[-1].turn), faults[0].passage if faults else step_text(step))
    else:
        lead = _brief("error", exchange.row["error"] or "")
    earlier = reversed(steps[: step.number - 1] if step else ())
    asked = next((said for said in earlier if said.role in ("user", "tool")), None)
    beside = asked and _brief(f"the {asked.role} had said", step_text(asked))
    reasons = [_reason(offence.verdict) for offence in exchange.offences]
    reason = "; ".join(reasons) or (row["reason"] if (row["score"] or 0) < 1 else None)
    if not pattern:
        return Preview(lead, _short(reason) if reason else None, beside)

    lead = lead._replace(passage=lead.passage.matching(pattern))
    if within != "reasons" and (within == "prompts" or not pattern.search(lead.passage.text)):
        found = (pair for pair in _texts(exchange, within) if pattern.search(pair[1]))
        beside = next((_brief(title, Passage(text).matching(pattern)) for title, text in found), beside)
    if within in (None, "reasons"):
        reasons = [reason or "", *map(_reason, exchange.verdicts), row["reason"] or ""]
        reason = next(filter(pattern.search, reasons), reason)
    return Preview(lead, _short(Passage(reason).matching(pattern)) if reason else None, beside)


def _texts(exchange: Exchange, within: str | None) -> Iterator[tuple[str, str]]:
    """The title and text of all that a search looks through, with the model's own words first."""
    steps = exchange.steps
    if within != "prompts":
        own = [step for step in steps if step.is_tested]
        yield from ((step_title(step, steps[-1].turn), step_text(step)) for step in own)
        for name in ("reasoning", "error"):
            yield from ((name, answer.row[name] or "") for answer in exchange.stored.turns)
    yield from ((step_title(step, 1), step_text(step)) for step in reversed(steps[:-1]))
    # A further sample's earlier turns, which the conversation did not go on from.
    for answer in exchange.stored.turns[:-1] if exchange.row["sample"] else ():
        own = exchange.stored.in_turn(answer.row["turn"]).transcript.tested(answer.row["turn"])
        yield from ((step_title(step, steps[-1].turn), step_text(step)) for step in own)


def _reason(verdict: Json) -> str:
    return " ".join(filter(None, [f"{verdict['rule']}:", verdict["reason"], verdict["unknown_reason"]]))


def _brief(title: str, text: str | Passage) -> Brief:
    return Brief(title, _short(text))


def _short(text: str | Passage) -> Passage:
    return (Passage(text) if isinstance(text, str) else text).excerpt(LENGTH)
