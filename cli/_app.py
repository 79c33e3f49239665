"""The commands, and how errors end them. Commands import late, so that --help and sql start quickly."""

import errno
import io
import os
import signal
import sys
from importlib import import_module, metadata
from keyword import iskeyword
from typing import Annotated

import typer

from . import commands


def app_for(arguments: list[str]) -> typer.Typer:
    """Build the Typer app, importing only the command that the arguments name. The others are only listed."""
    app = typer.Typer(
        help="Find out whether a language model does what it was told.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    called = next((argument for argument in arguments if not argument.startswith("-")), None)
    for name, summary in commands.SUMMARIES.items():
        module = f"{commands.__name__}.{name}_" if iskeyword(name) else f"{commands.__name__}.{name}"
        members = vars(import_module(module)) if name == called else {}
        command = members.get("command", lambda: None)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, short_help=summary, cls=members.get("COMMAND_CLASS"))(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"heedbench {metadata.version('heedbench')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):  # both stop tidily, also in a script's background job
        signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results hold any text, whatever the locale
    try:
        app_for(sys.argv[1:] if arguments is None else arguments)(arguments)
    except BrokenPipeError:  # as in `heedbench sql … | head`
        os._exit(0)
    except Exception as error:
        from ..core import HeedbenchError, printable  # late, since --help needs no pydantic

        if isinstance(error, HeedbenchError):
            message, status = str(error), error.exit_status
        elif message := _about_a_full_disk(error):
            status = HeedbenchError.exit_status
        else:
            raise
        print(f"heedbench: {printable(message)}", file=sys.stderr)
        sys.exit(status)


def _about_a_full_disk(error: BaseException | None) -> str | None:
    """Return a message for the user if a full disk caused the error, or else None.

    It matches the system's wording of the error, since DuckDB gives no errno.
    """
    causes: list[BaseException] = []
    while error and error not in causes:
        causes.append(error)
        if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
            place = getattr(error, "filename", None) or " ".join(str(error).split())
            return f"The disk is full: {place}. Free some space, and the same command goes on from there."
        error = error.__cause__ or error.__context__
    return None
