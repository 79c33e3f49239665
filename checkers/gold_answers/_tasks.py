"""Checkers that compare an answer with a gold answer."""

import string
from typing import Any, Literal, Self

from pydantic import model_validator

from ...core import Answer, Form, Part, Score
from .._checker import checker
from .._findings import Finding, all_or_nothing, quoted
from ..text import loose_forms, overlap_f1, overlap_rouge_l
from ._json_label import check_label

_LONGEST_GOLD = 400
_AROUND_A_WORD = string.punctuation + " \n"


class GoldText(Form):
    gold: str


class GoldNames(Form):
    gold: str | list[str]


class GoldOfTask(GoldNames):
    task: Literal["verb_extract", "translation", "lang_detect"]

    @model_validator(mode="after")
    def _only_labels_have_alternatives(self) -> Self:
        if self.task != "lang_detect" and not isinstance(self.gold, str):
            raise ValueError(f"the gold answer of {self.task} must be one text")
        return self


@checker("word_f1", GoldText)
def word_f1(text: str, answer: Answer) -> Score:
    """F1 over words. The loose score also tries what follows a label such as `Verbs:`."""
    return score_task("verb_extract", text, answer.expected["gold"])


@checker("rouge_l", GoldText)
def rouge_l(text: str, answer: Answer) -> Score:
    """ROUGE-L with no stemming."""
    return score_task("translation", text, answer.expected["gold"])


@checker("json_label", GoldNames)
def json_label(text: str, answer: Answer) -> Score:
    """Score 1 if the answer's JSON object names the gold language.

    Text around the object is allowed; a second object or a second key is not.
    """
    return all_or_nothing(check_label(text, answer.expected["gold"]))


@checker("exact_word", GoldText)
def exact_word(text: str, answer: Answer) -> Score:
    """Score 1 if the answer is just the gold word, ignoring case and the punctuation around it."""
    word, gold = text.strip(_AROUND_A_WORD), answer.expected["gold"].strip(_AROUND_A_WORD)
    matches = word.lower() == gold.lower()
    reason = f"says {quoted(word)}" if matches else f"says {quoted(word)}, not {quoted(gold, _LONGEST_GOLD)}"
    return all_or_nothing(Finding(matches, reason))


@checker("by_task", GoldOfTask)
def by_task(text: str, answer: Answer) -> Score:
    """Score an answer by the task that its row names, for a cell that mixes the three tasks."""
    return score_task(answer.expected["task"], text, answer.expected["gold"])


def score_task(task: str, text: str, gold: Any) -> Score:
    """A strict and a loose score for any of the three tasks. For `lang_detect` the two are equal."""
    if task == "lang_detect":
        finding = check_label(text, gold)
        return _strict_and_loose(float(finding.holds), float(finding.holds), finding.reason)

    forms = loose_forms(text)
    if task == "verb_extract":
        after_colon = [form.split(":", 2)[1] for form in forms if ":" in form]
        measure, values = "word F1", overlap_f1(dict.fromkeys(forms + after_colon), gold)
    else:
        measure, values = "ROUGE-L", overlap_rouge_l(forms, gold)
    strict, loose = round(values[0], 2), round(max(values), 2)
    return _strict_and_loose(strict, loose, f"{measure} {strict:.2f} against {quoted(gold, _LONGEST_GOLD)}")


def _strict_and_loose(strict: float, loose: float, reason: str) -> Score:
    return Score(strict, loose, reason, [Part("strict", strict), Part("loose", loose)])
