"""The `words:` rules."""

import re
from collections import Counter
from itertools import cycle, islice, pairwise
from string import ascii_lowercase

import syllapy

from ..._findings import Finding, counted, either, quoted
from ...text import punkt_sentences, punkt_tokens
from .._registry import Count, Position, Text, compare, rule, unless
from ._reading import MARKS_AND_SPACE, bare_words, peeled, word_tokens
from ._tagger import first_tag, require_tagger

_TWO_CONSONANTS = re.compile("[b-df-hj-np-tv-z]{2}")
_PRIMES = frozenset(n for n in range(2, 100) if all(n % divisor for divisor in range(2, n)))


@rule("words:alphabet")
def words_follow_the_alphabet(text: str) -> Finding:
    """Check that the words' first letters follow the alphabet, from any letter on. `a` comes after `z`."""
    words = bare_words(text)
    start = ascii_lowercase.find(words[0][0].lower()) if words else -1
    if start < 0:
        return Finding(False, "does not open with a letter from a to z")
    faults = (
        f"{quoted(word)} should start with {letter}"
        for word, letter in zip(words, islice(cycle(ascii_lowercase), start, None), strict=False)
        if not word.lower().startswith(letter)
    )
    return unless(faults, "each word starts with the next letter")


@rule("words:consonants")
def consonant_clusters(text: str) -> Finding:
    lacking = (chunk for chunk in text.lower().split() if not _TWO_CONSONANTS.search(chunk))
    faults = (f"{quoted(chunk)} has no two consonants in a row" for chunk in lacking)
    return unless(faults, "each word has two consonants in a row")


@rule("words:keywords_specific_position")
def keyword_at(text: str, keyword: Text, n: Position, m: Position) -> Finding:
    sentences = punkt_sentences(text)
    words = word_tokens(sentences[n - 1]) if len(sentences) >= n else []
    if len(words) < m:
        return Finding(False, f"has no word {m} in a sentence {n}")
    reason = f"word {m} of sentence {n} is {quoted(words[m - 1])}"
    return either(words[m - 1].lower() == keyword.lower(), reason, f"{reason}, not {quoted(keyword)}")


@rule("words:last_first")
def sentences_chain(text: str) -> Finding:
    """Check that each sentence opens with the last word of the one before.

    Only the sentences' outer ends lose their marks, so a first word `Time,` keeps its comma.
    """
    for number, (earlier, later) in enumerate(pairwise(punkt_sentences(text)), start=2):
        last = earlier.rstrip(MARKS_AND_SPACE).lower().split()[-1:]
        first = later.lstrip(MARKS_AND_SPACE).lower().split()[:1]
        if not last or last != first:
            return Finding(False, f"sentence {number} does not open with the last word of the one before")
    return Finding(True, "each sentence opens with the last word of the one before")


@rule("words:no_consecutive")
def no_alliteration(text: str) -> Finding:
    pairs = pairwise(bare_words(text.lower()))
    faults = (f"{quoted(one)} and {quoted(other)} start alike" for one, other in pairs if one[0] == other[0])
    return unless(faults, "no neighbouring words start alike")


@rule("words:odd_even_syllables")
def syllables_alternate(text: str) -> Finding:
    words = ((word, syllapy.count(word) % 2) for word in bare_words(text.lower()))
    faults = (
        f"{quoted(one)} and {quoted(other)} both have an {'odd' if odd else 'even'} number of syllables"
        for (one, odd), (other, other_odd) in pairwise(words)
        if odd == other_odd
    )
    return unless(faults, "odd and even numbers of syllables alternate")


@rule("words:palindrome")
def palindrome_count(text: str) -> Finding:
    count = sum(len(word) >= 5 and word == word[::-1] for word in bare_words(text.lower()))
    return compare(count, "long palindrome", "at least", 10)


@rule("words:paragraph_last_first")
def lines_end_as_they_start(text: str) -> Finding:
    lines = (peeled(line.strip().lower()).split() for line in text.split("\n"))
    faults = (
        f"line {number} starts with {quoted(words[0])} and ends with {quoted(words[-1])}"
        for number, words in enumerate(lines, start=1)
        if words and words[0] != words[-1]
    )
    return unless(faults, "each line ends with its first word")


@rule("words:prime_lengths")
def prime_lengths(text: str) -> Finding:
    others = (word for word in bare_words(text) if len(word) not in _PRIMES)
    faults = (f"{quoted(word)} has {counted(len(word), 'character')}" for word in others)
    return unless(faults, "each word's length is a prime")


@rule("words:repeats")
def repeat_limit(text: str, small_n: Count) -> Finding:
    faults = (
        f"uses {quoted(word)} {counted(count, 'time')}, wanted at most {small_n}"
        for word, count in Counter(bare_words(text.lower())).items()
        if count > small_n
    )
    return unless(faults, f"uses no word more than {counted(small_n, 'time')}")


@rule("words:start_verb", needs=require_tagger)
def starts_with_a_verb(text: str) -> Finding:
    tokens = punkt_tokens(text)
    opening = f"opens with {quoted(tokens[0])}"
    return either(
        "VB" in first_tag(tokens), f"{opening}, a verb", f"{opening}, which is not tagged as a verb"
    )


@rule("words:vowel")
def three_vowels(text: str) -> Finding:
    if "\n" in text.strip():
        return Finding(False, "has more than one line")
    vowels = set("aeiou").intersection(text.lower())
    return Finding(len(vowels) <= 3, f"{counted(len(vowels), 'different vowel')}, wanted at most 3")


@rule("words:words_position")
def keyword_second_and_last_but_one(text: str, keyword: Text) -> Finding:
    words = word_tokens(text)
    if len(words) < 2:
        return compare(len(words), "word", "at least", 2)
    holds = words[1].lower() == words[-2].lower() == keyword.lower()
    return Finding(holds, f"the second word is {quoted(words[1])}, and the last but one {quoted(words[-2])}")
