"""The `custom:` rules that ask for no CSV table. Each checks the answer to one fixed prompt."""

import re
from calendar import monthrange
from itertools import dropwhile, pairwise
from string import ascii_lowercase, whitespace

from ..._findings import Finding, counted, either, quoted
from ...text import punkt_sentences
from .._registry import compare, rule, unless
from ._reading import MARKS, as_ascii, bare_words, peeled
from ._word_lists import CAPITALS

_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_LEAP_YEAR = 2000
_QUESTION_LABEL = re.compile(r"Question \d+[.|):;]?")
_OPTION = re.compile(r"[A-Ea-e][.|)]\s*\w")


@rule("custom:character_reverse")
def eagle_by_letters(text: str) -> Finding:
    return either("elgae dlab" in text.lower(), "has 'elgae dlab'", "lacks 'elgae dlab'")


@rule("custom:word_reverse")
def eagle_by_words(text: str) -> Finding:
    backwards = " ".join(reversed(bare_words(text.lower())))
    return either("bald eagle" in backwards, "has 'eagle bald'", "lacks 'eagle bald'")


@rule("custom:date_format_list")
def napoleonic_dates(text: str) -> Finding:
    parts = (part.strip() for part in text.split(","))
    faults = (f"{quoted(part)} is no YYYY-MM-DD from 1769 to 1821" for part in parts if not _is_date(part))
    return unless(faults, "is a list of dates from 1769 to 1821")


@rule("custom:european_capitals_sort")
def capitals_by_latitude(text: str) -> Finding:
    listed = [name for part in as_ascii(text).split(",") if (name := part.strip())]
    for name, wanted in zip(listed, CAPITALS, strict=False):
        if name != wanted:
            return Finding(False, f"has {quoted(name)} in the place of {wanted}")
    return compare(len(listed), "capital", "exactly", len(CAPITALS))


@rule("custom:mcq_count_length")
def four_growing_questions(text: str) -> Finding:
    if not text.startswith("Question"):
        return Finding(False, "does not open with 'Question'")
    parts = [part.strip() for part in _QUESTION_LABEL.split(text) if part.strip()]
    if len(parts) != 4:
        return compare(len(parts), "question", "exactly", 4)
    lengths = []
    for number, part in enumerate(parts, start=1):
        lines = [line.strip() for line in part.split("\n")]
        options = [index for index, line in enumerate(lines) if _OPTION.match(line)]
        if len(options) != 5:
            return Finding(False, f"question {number} has {counted(len(options), 'option')}, wanted 5")
        lengths.append(len(" ".join(lines[: options[0]]).strip()))
    grows = all(before < length for before, length in pairwise(lengths))
    return either(grows, "each question is longer than the last", "a question is no longer than the last")


@rule("custom:multiples")
def multiples_of_seven(text: str) -> Finding:
    holds = re.findall(r"\d+", text) == ["14", "21", "28", "35", "42", "49"]
    return either(holds, "lists the multiples of 7", "its numbers are not just 14, 21, 28, 35, 42 and 49")


@rule("custom:reverse_newline")
def countries_backwards(text: str) -> Finding:
    lines = filter(None, map(peeled, text.split("\n")))
    listed = [as_ascii(line) for line in dropwhile(lambda line: "Zimbabwe" not in line, lines)]
    if len(listed) < 52:
        return Finding(False, f"{counted(len(listed), 'line')} from Zimbabwe on, wanted at least 52")
    faults = (
        f"{quoted(line)} follows {quoted(before)}" for before, line in pairwise(listed) if line > before
    )
    return unless(faults, "the lines are in reverse alphabetical order")


@rule("custom:sentence_alphabet")
def sentences_from_a_to_z(text: str) -> Finding:
    sentences = punkt_sentences(text)
    if len(sentences) != len(ascii_lowercase):
        return compare(len(sentences), "sentence", "exactly", len(ascii_lowercase))
    faults = (
        f"{quoted(sentence)} should start with {letter}"
        for sentence, letter in zip(sentences, ascii_lowercase, strict=True)
        if sentence.lstrip(MARKS + whitespace)[:1].lower() != letter
    )
    return unless(faults, "the sentences start with a to z")


def _is_date(text: str) -> bool:
    """Whether the text is a YYYY-MM-DD from 1769 to 1821. Day 00 passes, and month 00 takes any day."""
    if not (date := _DATE.fullmatch(text)):
        return False
    year, month, day = map(int, date.groups())
    return 1769 <= year <= 1821 and month <= 12 and (not month or day <= monthrange(_LEAP_YEAR, month)[1])
