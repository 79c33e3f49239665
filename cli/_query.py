"""The commands that read a store: sql, report and compare."""

import gc
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from ._options import ConfigFile, Store
from ._output import print_markdown


class RowFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class ComparisonFormat(StrEnum):
    table = "table"
    json = "json"
    markdown = "markdown"


def sql(
    query: Annotated[str, Argument(help="DuckDB's SQL. `show tables` lists what there is.")],
    format: Annotated[RowFormat, Option(case_sensitive=False)] = RowFormat.table,
    store: Store = None,
    config: ConfigFile = None,
) -> None:
    """Query the results."""
    gc.disable()  # one query leaves little garbage, and collecting slows the imports
    import duckdb

    from ..core import InputError, load_config
    from ..warehouse import connect
    from ._rows import PRINTERS

    with connect(load_config(config).store_or(store)) as db:
        try:
            if not db.extract_statements(query):
                raise InputError("The query is empty.")
            cursor = db.execute(query)
            PRINTERS[format]([column[0] for column in cursor.description], iter(cursor.fetchone, None))
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def report(
    output: Annotated[Path, Option(metavar="FILE", help="Where to write it.")] = Path(
        "heedbench-report.html"
    ),
    store: Store = None,
    config: ConfigFile = None,
) -> None:
    """Write the current results as one HTML file."""
    from ..core import InputError, load_config
    from ..report import build_report
    from ..store import write_whole

    if output.is_dir():
        raise InputError(f"{output} is a folder. Give --output a file's name.")
    html = build_report(load_config(config).store_or(store))
    try:
        write_whole(output, html.encode())
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}.") from None
    print(output)


def compare(
    baseline: Annotated[str, Argument(metavar="A", help="The baseline: MODEL, MODEL@SNAPSHOT or a run id.")],
    candidate: Annotated[str, Argument(metavar="B", help="The candidate, in the same forms.")],
    fail_on_drop: Annotated[
        list[str] | None,
        Option(
            metavar="[SUITE=]POINTS", help="Exit 1 unless B is shown to be within this margin. Repeatable."
        ),
    ] = None,
    suites: Annotated[
        list[str] | None, Option("--suite", metavar="NAME", help="Only this suite. Repeatable.")
    ] = None,
    format: Annotated[ComparisonFormat, Option(case_sensitive=False)] = ComparisonFormat.table,
    store: Store = None,
    config: ConfigFile = None,
) -> None:
    """Compare candidate B with baseline A on the examples that both have."""
    from .. import warehouse
    from ..core import load_config

    margins = dict(map(_margin, fail_on_drop or []))
    comparison = warehouse.compare(
        load_config(config).store_or(store), baseline, candidate, margins, suites or []
    )
    if format is ComparisonFormat.json:
        print(json.dumps(comparison.as_json(), indent=2))
    else:
        (print if format is ComparisonFormat.markdown else print_markdown)(comparison.as_markdown())
    if margins and comparison.verdict != "pass":
        raise Exit(1)


def _margin(text: str) -> tuple[str | None, float]:
    suite, _, points = text.rpartition("=")
    try:
        return suite or None, float(points)
    except ValueError:
        raise BadParameter(
            f"{text!r} should be points, as in 3 or iheval=3.", param_hint="--fail-on-drop"
        ) from None
