"""Results go to standard output, and progress to standard error."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..core import printable

if TYPE_CHECKING:
    from rich.console import Console

    from ..flows import Evaluation

PIPED_WIDTH = 160
Details = Annotated[bool, Option("--details", help="Print every finding and every table.")]


def console() -> "Console":
    from rich.console import Console

    return Console(width=None if sys.stdout.isatty() else PIPED_WIDTH, highlight=False)


def print_markdown(markdown: str) -> None:
    """Render Markdown to standard output. A `Next:` line is not wrapped, so its command can be copied."""
    pieces = re.split(r"(?m)^Next: `([^`\n]+)`$", markdown)
    blocks = [
        f"Next: {printable(text)}" if index % 2 else _rendered(text) for index, text in enumerate(pieces)
    ]
    print("\n\n".join(filter(None, blocks)), flush=True)


def _rendered(markdown: str) -> str:
    from rich.markdown import Markdown

    screen, document = console(), Markdown(markdown)
    if not screen.color_system:  # with no colour, only backticks set names apart from words
        for token in (child for block in document.parsed for child in block.children or ()):
            if token.type == "code_inline":
                token.content = f"`{token.content}`"
    with screen.capture() as captured:
        screen.print(document)
    text = "\n".join(line.rstrip() for line in captured.get().splitlines())
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def print_evaluation(evaluation: "Evaluation", details: bool) -> None:
    print_markdown(f"{evaluation.summary}\n\n{evaluation.details}" if details else evaluation.summary)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)
