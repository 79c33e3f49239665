"""Markdown in which users' and models' text stays text."""

import re
from collections.abc import Iterable, Sequence

MAX_COMMENT = 60_000  # characters; a pull request's comment takes 65,536


def printable(text: str) -> str:
    """The text without the control characters that would steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def markdown_text(text: str) -> str:
    """Escape the text as one line of Markdown, in which nothing is markup, a link or a mention."""
    return re.sub(r"[\\`*_\[\]<>|&#~$@]|:(?=/)", r"\\\g<0>", one_line(text))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """Make a table whose first `labels` columns are aligned left, and the figures after them right."""
    rule = ["---" if index < labels else "---:" for index in range(len(header))]
    lines = [map(markdown_text, header), rule, *(map(markdown_text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def fitting_a_comment(markdown: str) -> str:
    if len(markdown) <= MAX_COMMENT:
        return markdown
    kept = markdown[:MAX_COMMENT].rpartition("\n")[0]
    return f"{kept}\n\nThe rest is left out, so that this fits a comment. The report has it all."
