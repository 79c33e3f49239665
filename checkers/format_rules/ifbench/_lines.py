"""The `format:` rules about lines and lists."""

from collections import Counter
from itertools import pairwise

from ..._findings import Finding, counted, either, quoted
from ...text import punkt_sentences
from .._registry import Text, compare, rule, unless
from ._reading import without_marks


@rule("format:line_indent")
def lines_step_in(text: str) -> Finding:
    lines = _without_most_blank_lines(text.split("\n"))
    faults = (
        f"{quoted(line)} is indented no further than the line before"
        for before, line in pairwise(lines)
        if _indent(line) <= _indent(before)
    )
    return unless(faults, "each line is indented further than the one before")


@rule("format:list")
def separator_count(text: str, sep: Text) -> Finding:
    return compare(text.count(sep), f"{quoted(sep)} separator", "at least", 2)


@rule("format:newline")
def a_line_to_each_word(text: str) -> Finding:
    rest = without_marks(text).strip()
    lines, words = sum(map(bool, rest.split("\n"))), len(rest.split())
    return Finding(lines == words, f"{counted(words, 'word')} on {counted(lines, 'line')}")


@rule("format:no_bullets_bullets")
def sentences_then_bullets(text: str) -> Finding:
    """Check for at least two sentences, and then at least two `*` bullets.

    One blank line may part the two. Any other fails, even the one after a final line feed.
    """
    lines = [line.strip() for line in text.split("\n")]
    end = next((index for index, line in enumerate(lines) if line[:1] in ("", "*")), len(lines))
    bullets = lines[end + 1 :] if lines[end : end + 1] == [""] else lines[end:]
    if not all(line.startswith("*") for line in bullets):
        return Finding(False, "after the introduction, a line is no * bullet")
    count = sum(len(punkt_sentences(line)) for line in lines[:end])
    reason = (
        f"{counted(count, 'sentence')} and then {counted(len(bullets), 'bullet')}, wanted at least 2 of each"
    )
    return Finding(count >= 2 and len(bullets) >= 2, reason)


@rule("format:sub-bullets")
def sub_bullets(text: str) -> Finding:
    """Check that each `*` has a `-` after it, before the next `*`. Text without a `*` passes."""
    holds = all("-" in part for part in text.split("*")[1:])
    return either(holds, "no * lacks a - after it", "a * has no - after it")


def _without_most_blank_lines(lines: list[str]) -> list[str]:
    """Drop blank lines, but not all of those that stand in a row.

    Each blank line deletes the earliest one like it, and hides the next line from this search.
    """
    deletions: Counter[str] = Counter()
    searched = iter(lines)
    for line in searched:
        if not line.strip():
            deletions[line] += 1
            next(searched, None)
    kept = []
    for line in lines:
        if deletions[line]:
            deletions[line] -= 1
        else:
            kept.append(line)
    return kept


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
