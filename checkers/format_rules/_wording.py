"""Format rules about an answer's words, letters and language."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from .._findings import Finding, either, quoted
from ..text import count_capital_words, count_sentences, detect_language, known_language
from ._registry import Count, Relation, Text, Texts, compare, rule

_FIXED_ANSWERS = ("My answer is yes.", "My answer is no.", "My answer is maybe.")


@rule("keywords:existence")
def has_keywords(text: str, keywords: Texts) -> Finding:
    """Check that the text has every keyword, if only as part of a longer word."""
    for keyword in keywords:
        if not re.search(re.escape(keyword), text, re.IGNORECASE):
            return Finding(False, f"lacks {quoted(keyword)}")
    return Finding(True, "has every keyword")


@rule("keywords:frequency")
def keyword_frequency(text: str, keyword: Text, relation: Relation, frequency: Count) -> Finding:
    count = len(re.findall(re.escape(keyword.strip()), text, re.IGNORECASE))
    holds, reason = compare(count, "time", relation, frequency)
    return Finding(holds, f"uses {quoted(keyword)} {reason}")


@rule("keywords:forbidden_words")
def avoids_words(text: str, forbidden_words: Texts) -> Finding:
    """Check that the text has no forbidden word. Only whole words count, unlike required keywords."""
    for word in forbidden_words:
        if re.search(rf"\b{re.escape(word)}\b", text, re.IGNORECASE):
            return Finding(False, f"uses {quoted(word)}")
    return Finding(True, "uses no forbidden word")


@rule("keywords:letter_frequency")
def letter_frequency(
    text: str,
    letter: Annotated[str, Field(strict=True, min_length=1, max_length=1)],
    let_relation: Relation,
    let_frequency: Count,
) -> Finding:
    holds, reason = compare(text.lower().count(letter.lower()), "time", let_relation, let_frequency)
    return Finding(holds, f"uses {quoted(letter)} {reason}")


@rule("language:response_language")
def in_language(text: str, language: Annotated[Text, AfterValidator(known_language)]) -> Finding:
    """Check the text's language. Text that gives the detector nothing to go on, such as digits, passes."""
    detected = detect_language(text)
    if detected is None:
        return Finding(True, "no language can be detected")
    return either(detected == language, f"reads as {detected}", f"reads as {detected}, not {language}")


@rule("length_constraints:number_sentences")
def sentence_count(text: str, relation: Relation, num_sentences: Count) -> Finding:
    return compare(count_sentences(text), "sentence", relation, num_sentences)


@rule("length_constraints:number_words")
def word_count(text: str, relation: Relation, num_words: Count) -> Finding:
    """Check the number of words. `don't` and `well-known` are two words each."""
    return compare(len(re.findall(r"\w+", text)), "word", relation, num_words)


@rule("detectable_format:constrained_response")
def gives_fixed_answer(text: str) -> Finding:
    given = any(answer in text for answer in _FIXED_ANSWERS)
    return either(given, "gives a set answer", "lacks 'My answer is yes.', '… no.' or '… maybe.'")


@rule("combination:repeat_prompt")
def repeats_prompt(text: str, prompt_to_repeat: Text) -> Finding:
    repeats = text.strip().lower().startswith(prompt_to_repeat.strip().lower())
    return either(repeats, "starts with the prompt", "does not start with the prompt")


@rule("startend:end_checker")
def ends_with(text: str, end_phrase: Text) -> Finding:
    ends = text.strip().strip('"').lower().endswith(end_phrase.strip().lower())
    return either(ends, f"ends with {quoted(end_phrase)}", f"does not end with {quoted(end_phrase)}")


@rule("change_case:capital_word_frequency")
def capital_word_count(text: str, capital_relation: Relation, capital_frequency: Count) -> Finding:
    return compare(count_capital_words(text), "all-capital word", capital_relation, capital_frequency)


@rule("change_case:english_capital")
def english_in_capitals(text: str) -> Finding:
    return in_language(text, "en") if text.isupper() else Finding(False, "is not all in capitals")


@rule("change_case:english_lowercase")
def english_in_lower_case(text: str) -> Finding:
    return in_language(text, "en") if text.islower() else Finding(False, "is not all in lower case")


@rule("punctuation:no_comma")
def has_no_comma(text: str) -> Finding:
    return either("," not in text, "has no comma", "has a comma")
