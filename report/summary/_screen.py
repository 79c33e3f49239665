"""Fitting findings, one table and the next command on one screen."""

import os
import re
import shlex
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...analysis.findings import Finding
from ...core import HeedbenchError, markdown_text, one_line
from ...store import Store
from ...warehouse import location
from ..shared import counted

LINES, WIDTH = 38, 80  # of 40 lines, one is blank after the verdict, and one names the report
FEWEST_LINES_OF_FINDINGS = 16  # however long the table is
_BULLET_WIDTH = 3
_VERDICT = re.compile(r"^Verdict: \w+\.")


class Screen(NamedTuple):
    markdown: str
    other_findings: str  # those that did not fit, under a heading


def one_screen(findings: Sequence[Finding], table: str, about: str, store: str | None) -> Screen:
    """A screen with as many of the first findings as fit, and the rest. `table` and `about` are Markdown."""
    command = next(filter(None, (finding.next_command for finding in findings)), None)
    step = f"Next: {code(command + _store_option(store))}" if command and store else ""
    room = LINES - sum(
        _height(block) + 1 for block in (table, step, f"{about} {_the_rest(findings)}") if block
    )
    room, fitting = max(room, FEWEST_LINES_OF_FINDINGS), 0
    for finding in findings:
        room -= len(textwrap.wrap(finding.sentence, WIDTH - _BULLET_WIDTH, break_on_hyphens=False))
        if room < 0 and fitting:
            break
        fitting += 1
    others = findings[fitting:]
    blocks = [_bullets(findings[:fitting]), table, f"{about} {_the_rest(others)}".strip(), step]
    return Screen(
        "\n\n".join(filter(None, blocks)), f"## More findings\n\n{_bullets(others)}" if others else ""
    )


def code(text: str) -> str:
    """A code span, in which nothing is a link, a mention or markup."""
    line = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line or not line else f"`{line}`"


def _bullets(findings: Sequence[Finding]) -> str:
    """The findings as a Markdown list. If the first is a verdict, it stands above the list."""
    lines = [f"- {_sentence(finding)}" for finding in findings]
    if lines and _VERDICT.match(findings[0].sentence):
        lines[0] = lines[0].removeprefix("- ") + "\n"
    return "\n".join(lines).strip()


def _sentence(finding: Finding) -> str:
    # The dots keep the spaces at the ends of a piece, which would be stripped.
    text = "".join(
        code(text) if is_name else markdown_text(f".{text}.")[1:-1] for text, is_name in finding.pieces
    )
    if _VERDICT.match(text):
        return _VERDICT.sub(r"**\g<0>**", text)
    return f"**{text}**" if finding.tone == "alarm" else text


def _the_rest(findings: Sequence[Finding]) -> str:
    alarms = sum(finding.tone == "alarm" for finding in findings)
    more = counted(len(findings), "more finding") + (f" ({alarms} of them grave)" if alarms else "")
    return f"`--details` prints {f'{more} and ' if findings else ''}every table."


def _height(markdown: str) -> int:
    """How many lines this Markdown takes in a terminal. Each row of a table that is too wide takes two."""
    lines = markdown.splitlines()
    rows = [line[2:-2].split(" | ") for line in lines if line.startswith("|")]
    width = sum(max(map(len, column)) + 2 for column in zip(*rows, strict=False))
    prose = (textwrap.wrap(line, WIDTH, break_on_hyphens=False) for line in lines if not line.startswith("|"))
    return len(rows) * (2 if width > WIDTH else 1) + sum(len(wrapped) or 1 for wrapped in prose)


def _store_option(store: str) -> str:
    """The `--store` option for the next command. Empty if that would find the store without it."""
    opened = Store(store)
    with suppress(HeedbenchError):
        if Store(location(None)).url == opened.url:
            return ""
    is_below = opened.is_local and Path(opened.root).is_relative_to(Path.cwd())
    return f" --store {shlex.quote(os.path.relpath(opened.root) if is_below else store)}"
