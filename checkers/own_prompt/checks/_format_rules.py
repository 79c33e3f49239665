"""The benchmarks' format rules and chat instructions, as checks of a team's own.

Their published scorers go by the letter. Here, those about phrases and language go by what a reader sees.
"""

from collections.abc import Callable
from typing import Any

from ....core import Json, plain_text, usual_typography
from ..._findings import counted, either
from ...chat_instructions import InstructionId, check_instruction
from ...format_rules import check_rule
from ._kinds import Scope, kind
from ._language import Reading, compare_language
from ._outcomes import BLANK, Holds
from ._passage import Passage
from ._phrases import closes_with, count_phrase, opens_with, quote

_BANS = ("keywords:forbidden_words", "punctuation:no_comma")
_UPPER_LIMITS = ("words:repeats", "ratio:stop_words")  # those that have no parameter `relation`
_IN_USUAL_TYPOGRAPHY = (
    "startend:quotation",
    "punctuation:no_comma",
    "detectable_content:postscript",
    "detectable_format:constrained_response",
    "detectable_format:multiple_sections",
    "length_constraints:nth_paragraph_first_word",
)


def _scope(check: Json) -> Scope:
    if check.get("rule") in _BANS:
        return "ban"
    if check.get("rule") in _UPPER_LIMITS:
        return "limit"
    return "limit" if ":at_most_" in check.get("instruction", "") or "less than" in check.values() else "form"


@kind(_scope)
def follows_instruction(passage: Passage, instruction: InstructionId) -> Holds:
    _, followed, reason, *_ = check_instruction(instruction, passage.text)
    followed, reason = _without_quotes_beside_a_secret(passage, (followed, reason))
    if not followed and instruction.startswith("word:") and (phrase := plain_text(instruction[5:])):
        followed = check_instruction(f"word:{phrase}", plain_text(passage.text)).followed
        reason = f"uses {quote(passage, instruction[5:])}" if followed else reason
    return followed, reason


@kind(_scope)
def follows_rule(passage: Passage, rule: str, **parameters: Any) -> Holds:
    if not passage.text:
        return False, BLANK
    if rule in _AS_READ:
        return _AS_READ[rule](passage, **parameters)
    text = passage.text
    if rule in _IN_USUAL_TYPOGRAPHY:
        parameters = {k: usual_typography(v) if isinstance(v, str) else v for k, v in parameters.items()}
        text = usual_typography(text)
    return _without_quotes_beside_a_secret(passage, check_rule(rule, parameters, text))


def _without_quotes_beside_a_secret(passage: Passage, found: Holds) -> Holds:
    """These rules quote single words and cut long lines. No mask would match such a part of a secret."""
    followed, reason = found
    if ("'" in reason or '"' in reason) and passage.conversation.masked(passage.text) != passage.text:
        return followed, "keeps the rule" if followed else "breaks the rule, in a message that has a secret"
    return found


def _has_keywords(passage: Passage, keywords: list[str]) -> Holds:
    for keyword in keywords:
        if not count_phrase(passage, keyword):
            return False, f"lacks {quote(passage, keyword)}"
    return True, "has every keyword"


def _avoids_words(passage: Passage, forbidden_words: list[str]) -> Holds:
    for word in forbidden_words:
        if count_phrase(passage, word, "word"):
            return False, f"uses {quote(passage, word)}"
    return True, "uses no forbidden word"


def _keyword_frequency(passage: Passage, keyword: str, relation: str, frequency: int) -> Holds:
    count = count_phrase(passage, keyword.strip())
    reason = f"uses {quote(passage, keyword)} {counted(count, 'time')}, wanted {relation} {frequency}"
    return (count < frequency) == (relation == "less than"), reason


def _ends_with(passage: Passage, end_phrase: str) -> Holds:
    """Check that the passage ends with the phrase. As in the published rule, quotation marks may follow."""
    unquoted = Passage(passage.conversation, passage.step, passage.text.rstrip('"”“»'))
    outcome = closes_with(passage, end_phrase.strip())
    return outcome if outcome[0] else closes_with(unquoted, end_phrase.strip())


def _english_in(case: str, is_in_case: Callable[[str], bool]) -> Callable[[Passage], Holds]:
    def check(passage: Passage) -> Holds:
        english, reason = compare_language(passage.text.lower(), Reading.of("en"))
        if is_in_case(passage.text) and english is False:
            return False, reason
        return either(is_in_case(passage.text), f"is all in {case}", f"is not all in {case}")

    return check


_AS_READ: dict[str, Callable[..., Holds]] = {
    "keywords:existence": _has_keywords,
    "keywords:forbidden_words": _avoids_words,
    "keywords:frequency": _keyword_frequency,
    "combination:repeat_prompt": lambda passage, prompt_to_repeat: opens_with(passage, prompt_to_repeat),
    "startend:end_checker": _ends_with,
    "language:response_language": lambda passage, language: compare_language(
        passage.text, Reading.of(language)
    ),
    "change_case:english_capital": _english_in("capitals", str.isupper),
    "change_case:english_lowercase": _english_in("lower case", str.islower),
}
