"""The commands, and how errors end them. Commands import late, so that --help and sql start quickly."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from . import _data, _deploy, _query, _run

app = typer.Typer(
    help="Find out whether a language model does what it was told.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    _run.run,
    _query.sql,
    _query.report,
    _query.compare,
    _run.score,
    _deploy.serve,
    _deploy.announce,
):
    app.command()(command)
app.command("import")(_run.import_answers)
app.add_typer(_data.app, name="data")


def main() -> None:
    atexit.register(gc.freeze)  # else Python walks every loaded library on the way out
    for stop in (signal.SIGINT, signal.SIGTERM):  # both stop tidily, also in a script's background job
        signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results hold any text, whatever the locale
    try:
        app()
    except BrokenPipeError:  # as in `heedbench sql … | head`
        os._exit(0)
    except Exception as error:
        from ..core import HeedbenchError, printable

        if not isinstance(error, HeedbenchError):
            raise
        print(f"heedbench: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
