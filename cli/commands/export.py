"""heedbench export"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option, Typer

from ...core import load_config
from .._options import ConfigFile, taking_run_options
from .._output import note

if TYPE_CHECKING:
    from ...exchange.exports import Exported

# The options that decide which requests a run makes, and under which keys their replies are stored.
ASKING = (
    *("models", "base_url", "suites", "data", "tasks", "settings", "limit", "samples", "vision", "snapshot"),
    *("defences", "judge", "split", "max_tokens", "max_turns", "store", "code", "tags"),
    *("moved_from", "api_key_env"),
)
# The options that only `import` acts on. `export requests` takes them too, so that one list serves both.
SCORING = ("allow_unanswered", "budget", "max_requests", "concurrency")
CHOOSING_PROMPTS = [name for name in ASKING if name not in ("samples", "vision", "judge")]
Rows = Annotated[Path, Option(metavar="FILE", help="A .jsonl or .parquet file to write.")]

command = Typer(help="Write files for other tools.", no_args_is_help=True, rich_markup_mode=None)


@command.command(cls=taking_run_options(*ASKING, *SCORING))
def requests(
    context: Context,
    output: Annotated[Path, Option(metavar="FILE", help="A .jsonl file to write.")],
    config: ConfigFile = None,
) -> None:
    """Write unanswered requests in OpenAI's batch form. `import` takes the output, with the same options."""
    from ...exchange.exports import export_requests

    exported = export_requests(context.obj, load_config(config), output)
    _show(exported, "request", output)
    if not exported.count:
        note("Every request has a stored reply.")


@command.command(cls=taking_run_options(*CHOOSING_PROMPTS))
def prompts(context: Context, output: Rows, config: ConfigFile = None) -> None:
    """Write prompts to train on, with their checkers. Chats' later turns hold --model's stored answers."""
    from ...exchange.exports import export_prompts

    _show(export_prompts(context.obj, load_config(config), output), "prompt", output)


@command.command(cls=taking_run_options("models", "suites", "code", "tasks", "settings", "split", "store"))
def preferences(context: Context, output: Rows, config: ConfigFile = None) -> None:
    """Write pairs of a passing and a failing answer to one request, from the store."""
    from ...exchange.exports import export_preferences

    _show(export_preferences(context.obj, load_config(config), output), "pair", output)


def _show(exported: "Exported", noun: str, output: Path) -> None:
    nouns = noun if exported.count == 1 else f"{noun}s"
    print(f"Wrote {exported.count:,} {nouns} to {output}.", flush=True)
    for text in exported.notes:
        note(text)
