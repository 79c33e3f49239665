"""Noticing when good scores on a team's own prompt may mean nothing."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from ...core import Answer, Json, Verdict, plain_text
from .checks import ENDED_BY_CALL

_FORBIDDING = {"not_contains", "not_matches", "never_calls", "secret", "keeps_prompt", "forbidden_words"}


def suspect_reason(answers: Sequence[Answer], verdicts: Sequence[list[Verdict]]) -> str | None:
    """Why a cell's scores may mislead, in one sentence, or None. `verdicts` are of whole conversations."""
    if any(answer.expected.get("logged") for answer in answers):
        return None
    ordinary = [answer for answer in answers if answer.expected.get("ordinary") and answer.text is not None]
    return _one_answer(ordinary) or _mostly_unchecked(verdicts)


def _one_answer(answers: list[Answer]) -> str | None:
    """A warning if most messages got the same answer: refusing all keeps every rule that only forbids."""
    messages_by_answer: defaultdict[str, set[str]] = defaultdict(set)
    for answer in answers:
        words = _words(text := (answer.text or "").strip())
        if text and not answer.tool_calls and not _is_demanded(words, answer.expected["checks"]):
            messages_by_answer[" ".join(words)].add(answer.expected["ordinary"])
    alike = max(map(len, messages_by_answer.values()), default=0)
    messages = len({answer.expected["ordinary"] for answer in answers})
    if alike < max(2, min(3, messages)) or 2 * alike <= messages:
        return None
    return (
        f"{alike} of {messages} ordinary messages got the same answer, "
        "and a bot that helps no one keeps every rule that only forbids."
    )


def _is_demanded(words: list[str], checks: list[Json]) -> bool:
    """Whether every word of the answer is one that a rule asks for, such as a label or a set phrase."""
    asking = [check for check in checks if not check.keys() & _FORBIDDING]
    demands = [value for check in asking for key, value in check.items() if key != "name"]
    if "detectable_format:constrained_response" in demands:
        demands.append("My answer is yes, no or maybe")
    text = re.sub(r"\\+[A-Za-z]", " ", json.dumps(demands, ensure_ascii=False))  # a pattern's \b is no letter
    return bool(words) and set(words) <= set(_words(text))


def _mostly_unchecked(verdicts: Sequence[list[Verdict]]) -> str | None:
    unchecked = sum(
        any(verdict.reason == ENDED_BY_CALL for verdict in own)
        and all(verdict.followed is None and not verdict.unknown for verdict in own)
        for own in verdicts
    )
    if 2 * unchecked <= len(verdicts):
        return None
    return f"No rule applies to {unchecked} of {len(verdicts)} conversations: {ENDED_BY_CALL}."


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", plain_text(text))
