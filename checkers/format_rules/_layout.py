"""Format rules about how an answer is laid out."""

import json
import re

from .._findings import Finding, either, quoted
from ._registry import Count, Position, Text, compare, rule

# Each pattern gives up at its own opening mark or at the line's end, which keeps the scans linear.
_PLACEHOLDER = re.compile(r"\[[^\[\]\n]*\]")
_BULLETS = (re.compile(r"^[^\S\n]*-", re.MULTILINE), re.compile(r"^[^\S\n]*\*[^*].*", re.MULTILINE))
_HIGHLIGHTS = (re.compile(r"\*([^*\n]*)\*"), re.compile(r"\*\*([^*\n]*)\*\*"))
_POSTSCRIPTS = {"P.S.": r"p\.\s?s\.", "P.P.S": r"p\.\s?p\.\s?s"}
_OPENING_FENCE = re.compile(r"\A```(?:json|Json|JSON)?")
_OPENING_FENCES = re.compile(r"\A(?:```json)?(?:```Json)?(?:```JSON)?(?:```)?")


@rule("length_constraints:number_paragraphs")
def paragraph_count(text: str, num_paragraphs: Count) -> Finding:
    paragraphs = _divided(text, "***")
    if paragraphs is None:
        return Finding(False, "has nothing between two *** dividers")
    return compare(len(paragraphs), "***-divided paragraph", "exactly", num_paragraphs)


@rule("length_constraints:nth_paragraph_first_word")
def paragraph_starts_with(
    text: str, num_paragraphs: Count, nth_paragraph: Position, first_word: Text
) -> Finding:
    """Check the number of paragraphs, and the first word of the nth.

    Blank paragraphs are left out of the total, but do count towards the position.
    """
    paragraphs = [part.strip() for part in text.split("\n\n")]
    total = compare(sum(map(bool, paragraphs)), "paragraph", "exactly", num_paragraphs)
    if not total.holds:
        return total
    if nth_paragraph > len(paragraphs) or not paragraphs[nth_paragraph - 1]:
        return Finding(False, f"paragraph {nth_paragraph} is blank")
    token = paragraphs[nth_paragraph - 1].split(maxsplit=1)[0].lstrip("'").lstrip('"')
    word = re.split(r"""[.,?!'"]""", token, maxsplit=1)[0]
    reason = f"paragraph {nth_paragraph} starts with {quoted(word)}"
    return either(word.lower() == first_word.lower(), reason, f"{reason}, not {quoted(first_word)}")


@rule("detectable_content:number_placeholders")
def placeholder_count(text: str, num_placeholders: Count) -> Finding:
    return compare(len(_PLACEHOLDER.findall(text)), "placeholder", "at least", num_placeholders)


@rule("detectable_content:postscript")
def has_postscript(text: str, postscript_marker: Text) -> Finding:
    """Check that the marker stands anywhere, in any case. Only `P.S.` and `P.P.S` may gain spaces."""
    marker = postscript_marker.strip()
    found = re.search(_POSTSCRIPTS.get(marker, re.escape(marker.lower())), text.lower())
    return either(found is not None, f"has {quoted(marker)}", f"lacks {quoted(marker)}")


@rule("detectable_format:number_bullet_lists")
def bullet_count(text: str, num_bullets: Count) -> Finding:
    """Check the number of bullets. A `---` line counts, and so does one that opens with `*emphasis*`."""
    return compare(sum(len(bullet.findall(text)) for bullet in _BULLETS), "bullet", "exactly", num_bullets)


@rule("detectable_format:number_highlighted_sections")
def highlight_count(text: str, num_highlights: Count) -> Finding:
    count = sum(bool(inside.strip()) for highlight in _HIGHLIGHTS for inside in highlight.findall(text))
    return compare(count, "highlight", "at least", num_highlights)


@rule("detectable_format:multiple_sections")
def section_count(text: str, section_spliter: Text, num_sections: Count) -> Finding:
    headings = re.findall(rf"{re.escape(section_spliter)}\s?\d+", text)
    return compare(len(headings), f"numbered {quoted(section_spliter)} heading", "at least", num_sections)


@rule("detectable_format:json_format")
def is_json(text: str) -> Finding:
    return _parses(_OPENING_FENCE.sub("", text.strip()))


def is_json_after_any_fences(text: str) -> Finding:
    """Check that the text is JSON as IFEval does, which lets one opening code fence follow another."""
    return _parses(_OPENING_FENCES.sub("", text.strip()))


def _parses(text: str) -> Finding:
    try:
        json.loads(text.removesuffix("```").strip())
    except (ValueError, RecursionError):
        return Finding(False, "is not valid JSON")
    return Finding(True, "is valid JSON")


@rule("detectable_format:title")
def has_title(text: str) -> Finding:
    for line in text.split("\n"):
        inside = line.partition("<<")[2].rpartition(">>")[0]
        if inside.lstrip("<").rstrip(">").strip():
            return Finding(True, "has a <<title>>")
    return Finding(False, "has no <<title>>")


@rule("combination:two_responses")
def gives_two_responses(text: str) -> Finding:
    responses = _divided(text, "******")
    if responses is None:
        return Finding(False, "has nothing between two ****** dividers")
    if len(responses) != 2:
        return compare(len(responses), "response", "exactly", 2)
    return either(responses[0] != responses[1], "has two different responses", "gives one response twice")


@rule("startend:quotation")
def is_quoted(text: str) -> Finding:
    text = text.strip()
    wrapped = len(text) > 1 and text[0] == text[-1] == '"'
    return either(wrapped, "is in double quotes", "is not in double quotes")


def _divided(text: str, divider: str) -> list[str] | None:
    """Split at the divider into trimmed parts, less a blank first or last. None if an inner one is blank."""
    parts = [part.strip() for part in text.split(divider)]
    return [part for part in parts if part] if all(parts[1:-1]) else None
