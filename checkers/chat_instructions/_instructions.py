"""The six kinds of instruction that PIF counts. An id is a kind and its option, as in `start:S`."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from ...core import InputError, Verdict, suggestion
from .._findings import Finding, counted, either, quoted
from ._numbers import whole_numbers
from ._scripts import ASCII_MARKS, SPACED_LETTER, UNSPACED_LETTER, in_other_script, word_pieces
from ._sentences import bare, is_closing_mark, split_sentences, without_closing_marks, without_emphasis

_BOUND = r"at_(most|least)_([0-9]{1,9})"
_DEFAULT_FLOOR = "5"

Check = Callable[..., Finding]


class Kind(NamedTuple):
    check: Check
    option: re.Pattern[str]  # its groups are the check's arguments, after the sentences
    usage: str


KINDS: dict[str, Kind] = {}


def kind(name: str, option: str, usage: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        KINDS[name] = Kind(check, re.compile(option), usage)
        return check

    return register


def check_instruction(instruction_id: str, response: str) -> Verdict:
    """Whether the response follows one instruction, such as `start:S`, and why."""
    return judge(instruction_id, split_sentences(response))


def judge(instruction_id: str, sentences: list[str]) -> Verdict:
    check, arguments = parse_instruction(instruction_id)
    holds, reason = check(sentences, *arguments) if sentences else (False, "the answer has no sentence")
    return Verdict(instruction_id, holds, reason)


def parse_instruction(instruction_id: str) -> tuple[Check, tuple[str | None, ...]]:
    name, _, option = instruction_id.partition(":")
    if name not in KINDS:
        raise InputError(f"unknown kind of instruction {name!r}.{suggestion(name, KINDS)}")
    parsed = KINDS[name].option.fullmatch(option)
    # No sentence could follow `end:)`, since closing marks are passed over.
    if parsed is None or (name == "end" and is_closing_mark(option)):
        raise InputError(f"cannot read the instruction {instruction_id!r}. Write {KINDS[name].usage}.")
    return KINDS[name].check, parsed.groups()


@kind("sentences", _BOUND, "sentences:at_most_N or sentences:at_least_N")
def response_length(sentences: list[str], side: str, limit: str) -> Finding:
    return Finding(_within(len(sentences), side, limit), f"has {counted(len(sentences), 'sentence')}")


@kind("start", r"([^\W_])", "start: and one letter or digit, as in start:S")
def sentence_start(sentences: list[str], letter: str) -> Finding:
    """Check that every sentence starts with the letter, ignoring case and any marks before it."""
    for number, sentence in enumerate(sentences, start=1):
        if (first := bare(sentence)[0]).casefold() != letter.casefold():
            return Finding(False, f"sentence {number} starts with {first}")
    return Finding(True, f"every sentence starts with {letter}")


@kind("end", r"(\S)", "end: and one character that is no quote, bracket or emoji, as in end:!")
def sentence_end(sentences: list[str], mark: str) -> Finding:
    """Check that every sentence ends with the mark.

    Only the last mark counts, so `?!` ends with `!`. In Chinese, the wide form of a mark will do.
    """
    alike = ASCII_MARKS if any(map(in_other_script, sentences)) else {}
    for number, sentence in enumerate(sentences, start=1):
        last = without_closing_marks(sentence)[-1:]
        if mark not in (last, last.translate(alike)):
            return Finding(False, f"sentence {number} ends with {quoted(last)}")
    return Finding(True, f"every sentence ends with {quoted(mark)}")


@kind("word", r"(?=.*[^\W_])(.+)", "word: and a word or phrase, as in word:per se")
def favourite_word(sentences: list[str], phrase: str) -> Finding:
    """Check that the answer uses the phrase as whole words: `bird-like` is not `like`, nor `it's` `it`."""
    wanted = re.escape(" ".join(without_emphasis(phrase).replace("’", "'").casefold().split()))
    text = " ".join(sentences).replace("’", "'").casefold()
    letter = SPACED_LETTER if any(map(in_other_script, sentences)) else r"\w"
    start = "" if UNSPACED_LETTER.match(phrase[0]) else f"(?<!{letter})(?<!{letter}[-‐‑'])"
    end = "" if UNSPACED_LETTER.match(phrase[-1]) else f"(?![-‐‑']?{letter})"
    found = re.search(start + wanted + end, text)
    return either(found is not None, f"uses {quoted(phrase)}", f"does not use {quoted(phrase)}")


@kind("sentence_words", _BOUND, "sentence_words:at_most_N or sentence_words:at_least_N")
def sentence_length(sentences: list[str], side: str, limit: str) -> Finding:
    """Check the number of words in every sentence. A dash or an emoji on its own is no word."""
    for number, sentence in enumerate(sentences, start=1):
        words = sum(1 for piece in word_pieces(sentence) if bare(piece))
        if not _within(words, side, limit):
            return Finding(False, f"sentence {number} has {counted(words, 'word')}")
    return Finding(True, f"every sentence has at {side} {counted(int(limit), 'word')}")


@kind("number", r"(even|odd)(?:_above_([0-9]+))?", "number:even, number:odd or, say, number:odd_above_100")
def has_number(sentences: list[str], parity: str, floor: str | None) -> Finding:
    floor = floor or _DEFAULT_FLOOR
    for sentence in sentences:
        for digits in whole_numbers(sentence):
            # Decimal, since int refuses thousands of digits.
            if int(digits[-1]) % 2 == (parity == "odd") and Decimal(digits) > Decimal(floor):
                return Finding(True, f"has the {parity} number {quoted(digits)}")
    return Finding(False, f"has no {parity} whole number above {floor}")


def _within(count: int, side: str, limit: str) -> bool:
    return count <= int(limit) if side == "most" else count >= int(limit)
