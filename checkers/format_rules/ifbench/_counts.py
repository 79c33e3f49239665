"""The `count:` rules."""

import re

from ..._findings import Finding, counted, quoted
from ...text import punkt_tokens
from .._registry import Count, Position, Text, compare, rule, unless
from ._reading import occurrences, peeled, without_marks, word_runs
from ._word_lists import CONJUNCTIONS, NAMES, PRONOUNS

_KANA_OR_KANJI = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


@rule("count:conjunctions")
def conjunction_count(text: str, small_n: Count) -> Finding:
    """Check the number of different conjunctions, as written: `and`, `And` and `and,` are three."""
    found = {chunk for chunk in text.split() if peeled(chunk).lower() in CONJUNCTIONS}
    return compare(len(found), "different conjunction", "at least", small_n)


@rule("count:keywords_multiple")
def keyword_counts(
    text: str, keyword1: Text, keyword2: Text, keyword3: Text, keyword4: Text, keyword5: Text
) -> Finding:
    wanted = zip((keyword1, keyword2, keyword3, keyword4, keyword5), (1, 2, 3, 5, 7), strict=True)
    faults = (
        f"uses {quoted(keyword)} {counted(count, 'time')}, wanted exactly {times}"
        for keyword, times in wanted
        if (count := occurrences(keyword, text)) != times
    )
    return unless(faults, "uses each keyword as often as asked")


@rule("count:numbers")
def number_count(text: str, N: Count) -> Finding:
    """Check how many numbers the text has. `3.14` and `5-7` are one each."""
    return compare(len(re.findall(r"\d+", without_marks(text))), "number", "exactly", N)


@rule("count:person_names")
def name_count(text: str, N: Count) -> Finding:
    return compare(len(NAMES.intersection(word_runs(text))), "listed name", "at least", N)


@rule("count:pronouns")
def pronoun_count(text: str, N: Count) -> Finding:
    tokens = punkt_tokens(text.replace("/", " ").lower())
    return compare(sum(token in PRONOUNS for token in tokens), "pronoun", "at least", N)


@rule("count:punctuation")
def has_every_mark(text: str) -> Finding:
    """Check that the text has an interrobang such as `?!`, and each of `.,!?;:` besides."""
    interrobang = next((mark for mark in ("?!", "!?", "‽") if mark in text), None)
    if interrobang is None:
        return Finding(False, "has no interrobang")
    rest = text.replace(interrobang, "", 1)
    return unless((f"lacks {quoted(mark)}" for mark in ".,!?;:" if mark not in rest), "has every mark")


@rule("count:unique_word_count")
def different_word_count(text: str, N: Count) -> Finding:
    return compare(len(set(map(peeled, text.lower().split()))), "different word", "at least", N)


@rule("count:word_count_range")
def word_count_range(text: str, min_words: Count, max_words: Count) -> Finding:
    count = len(word_runs(text))
    return Finding(
        min_words <= count <= max_words, f"{counted(count, 'word')}, wanted {min_words} to {max_words}"
    )


@rule("count:words_japanese")
def every_nth_word_is_japanese(text: str, N: Position) -> Finding:
    words = map(peeled, text.split()[N - 1 :: N])
    faults = (
        f"word {index * N} is {quoted(word)}, which is not Japanese"
        for index, word in enumerate(words, start=1)
        if word and not word.isdigit() and not _KANA_OR_KANJI.search(word)
    )
    return unless(faults, f"no word at a multiple of {N} is other than Japanese")
