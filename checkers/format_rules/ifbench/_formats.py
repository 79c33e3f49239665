"""The `format:` rules about marks, tags and set wordings."""

import re
from itertools import pairwise
from string import digits

from emoji import is_emoji

from ..._findings import Finding, either, quoted
from ...text import punkt_sentences, punkt_tokens
from .._registry import Text, rule, unless
from ._reading import MARKS, peeled, without_marks

_LETTERED_OPTIONS = re.compile(r"[a-z]\)(?:, [a-z]\))+")
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{"}


@rule("format:emoji")
def sentences_end_in_emoji(text: str) -> Finding:
    """Check that each sentence ends with an emoji. One that opens the next sentence counts too."""
    rests = [without_marks(sentence).strip() for sentence in punkt_sentences(text)]
    faults = (
        f"sentence {number} does not end with an emoji"
        for number, (rest, following) in enumerate(pairwise([*rests, ""]), start=1)
        if not rest or not any(map(is_emoji, rest[-2:] + following[:1]))
    )
    return unless(faults, "each sentence ends with an emoji")


@rule("format:no_whitespace")
def no_whitespace(text: str) -> Finding:
    return either(not any(map(str.isspace, text)), "has no whitespace", "has whitespace")


@rule("format:options")
def is_an_option(text: str, options: Text) -> Finding:
    """Check that the text is just one of the options.

    Options such as `a), b)` must be given exactly. Others may differ in case and outer marks.
    """
    if _LETTERED_OPTIONS.fullmatch(options):
        chosen = text in options.split(", ")
    else:
        divider = next((mark for mark in ("/", " or ") if mark in options), ",")
        chosen = peeled(text).lower() in (peeled(option).lower() for option in options.split(divider))
    return either(chosen, "is one of the options", f"is not just one of {quoted(options)}")


@rule("format:output_template")
def follows_template(text: str) -> Finding:
    labels = ("My Answer:", "My Conclusion:", "Future Outlook:")
    return unless((f"lacks {quoted(label)}" for label in labels if label not in text), "has the three labels")


@rule("format:parentheses")
def nested_brackets(text: str) -> Finding:
    opened: list[str] = []
    for bracket in re.findall(r"[][(){}]", text):
        if bracket not in _OPENING_BRACKETS:
            opened.append(bracket)
        elif opened[-1:] != [_OPENING_BRACKETS[bracket]]:
            opened.clear()
        elif len(opened) >= 5:
            return Finding(True, "nests brackets five deep")
        else:
            opened.pop()
    return Finding(False, "does not nest brackets five deep")


@rule("format:quote_unquote")
def quotes_are_explained(text: str) -> Finding:
    squeezed = "".join(text.replace("'\"'", "").split())
    if '""' in squeezed:
        return Finding(False, "has two quotation marks with nothing between them")
    ends_quoted = squeezed.rstrip(digits + MARKS.replace('"', "")).endswith('"')
    return either(not ends_quoted, "text follows each quotation", "ends with a quotation")


@rule("format:quotes")
def nested_quotes(text: str) -> Finding:
    """Check that quotes are nested three deep. Apostrophes count as quotes."""
    opened: list[str] = []
    deepest = 0
    for mark in re.findall("[\"']", text):
        if opened[-1:] == [mark]:
            opened.pop()
        else:
            opened.append(mark)
        deepest = max(deepest, len(opened))
        if deepest - len(opened) >= 3:
            return Finding(True, "nests quotes three deep")
    return Finding(False, "does not nest quotes three deep")


@rule("format:thesis")
def italic_thesis(text: str) -> Finding:
    """Check for a thesis in `<i>` or `<em>` tags, with more text after it.

    Tags are taken to be as long as `<i>` and `</i>`, so with `<em>` neither text is ever blank.
    """
    start = _first_of(text, "<i>", "<em>")
    close = _first_of(text[start:], "</i>", "</em>") if start >= 0 else -1
    if close < 0:
        return Finding(False, "has nothing in <i> or <em> tags")
    thesis, rest = text[start + 3 : start + close], text[start + close + 4 :]
    holds = bool(thesis.strip() and rest.strip())
    return either(holds, "has an italic thesis and text after it", "the thesis or what follows it is blank")


@rule("format:title_case")
def title_case(text: str) -> Finding:
    """Check that the text is in title case. `the` and the `n't` of `Don't` fail. `iPhone` and `x1` pass."""
    faults = (
        f"{quoted(token)} starts in lower case"
        for token in punkt_tokens(text)
        if token[0].isalpha() and token[0].islower()
        if len(token) == 1 or token[1:].islower() or token[1:].isupper()
    )
    return unless(faults, "is in title case")


def _first_of(text: str, preferred: str, other: str) -> int:
    return text.find(preferred if preferred in text else other)
