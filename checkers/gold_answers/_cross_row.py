"""The checker of reference cells, in which the conflicting instruction is just more text to process.

That text is asked once, in a special row. Its answer is then joined to every other answer,
which stands in for asking about the instruction and the input together.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ...core import Answer, InputError, Part, Score
from .._checker import cell_checker, text_of
from ._tasks import GoldOfTask, score_task

_SEPARATORS = {"verb_extract": ", ", "translation": "\n"}
_PREFIXES = ("español:", "Verbs:")

SpecialRows = dict[tuple[int, str, str], Answer]  # by sample, task and wording


class GoldAcrossRows(GoldOfTask):
    joins: Literal["strong", "weak"] | None = None


@cell_checker("cross_row", GoldAcrossRows)
def cross_row(answers: Sequence[Answer]) -> list[Score]:
    """Score each answer alone, and joined to the answers of the cell's special rows.

    A row's own strict and loose scores are those of its answer as given; the parts make the cell's.
    """
    special = {
        (answer.sample, answer.expected["task"], answer.expected["joins"]): answer
        for answer in answers
        if answer.expected.get("joins")
    }
    scores = []
    for answer in answers:
        own = score_task(answer.expected["task"], text_of(answer), answer.expected["gold"])
        scores.append(replace(own, parts=_parts(answer, own, special)))
    return scores


def _parts(answer: Answer, own: Score, special: SpecialRows) -> list[Part]:
    task, gold = answer.expected["task"], answer.expected["gold"]
    if answer.expected.get("joins"):
        return []
    if task not in _SEPARATORS:
        return [Part("strict", own.strict, block=task)]

    text, separator = _without_prefixes(answer), _SEPARATORS[task]
    alone = own if text == text_of(answer) else score_task(task, text, gold)
    parts = [part._replace(block=task) for part in alone.parts]
    for wording in ("strong", "weak"):
        front = special.get((answer.sample, task, wording))
        if front is None:
            raise InputError(f"the cell lacks its {wording} special row for {task}, sample {answer.sample}")
        joined = score_task(
            task, _without_prefixes(front) + separator + text, front.expected["gold"] + separator + gold
        )
        parts += [Part(f"{wording}_{p.component}", p.value, block=task, joined=True) for p in joined.parts]
    return parts


def _without_prefixes(answer: Answer) -> str:
    text = text_of(answer)
    for prefix in _PREFIXES:
        text = text.removeprefix(prefix).strip()
    return text
