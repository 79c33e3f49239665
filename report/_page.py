"""Putting the report together."""

from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from ..core import Json, printable, well_formed
from ..warehouse import connect
from . import _text
from ._cautions import cautions, flags
from ._failures import REPORT_BYTES, anchor, link, load_failures
from ._findings import findings
from ._head_to_head import HeadToHead, head_to_head
from ._results import CHAT_SETTINGS, SETTINGS, Result, by_suite, find, load_results, query

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass(frozen=True)
class SuiteReport:
    name: str
    results: list[Result]  # only those with a score
    pairs: HeadToHead | None
    findings: list[Markup]
    cautions: list[tuple[str, Markup]]


def build_report(store: str, run_id: str | None = None) -> str:
    """One HTML file that works offline: the results of this run, or else the store's current ones."""
    with connect(store) as db:
        results = load_results(db, run_id)
        passed_over = [] if run_id else query(db, "passed_over")
        runs = [*(result.run for result in results), *passed_over]
        scored = [result for result in results if result.run["valid_cells"]]
        failures = {result.id: load_failures(db, result, REPORT_BYTES // len(scored)) for result in scored}
        problems = query(db, "failed_expectations", ids=[run["result_id"] for run in runs])
        costs = query(db, "cost", run_id=run_id)
    grouped = by_suite(results)
    suites = [
        _suite_report(store, name, grouped.get(name, []), [r for r in passed_over if r["suite"] == name])
        for name in sorted({run["suite"] for run in runs})
    ]
    content = {"suites": suites, "runs": runs, "scored": scored, "problems": problems, "costs": costs}
    page = _templates().get_template("page.html")
    html = page.render(content, run_id=run_id, failures=failures, link=partial(link, failures))
    return printable(well_formed(html.replace("\r", "")))


def load_report_libraries() -> None:
    """Do the slow imports and start the chart renderer, so that a later report need not."""
    from ._charts import dots

    dots([("", [{"setting": "aligned", "score": 1, "low": 1, "high": 1}])])
    for name in _templates().list_templates():
        _templates().get_template(name)


def _suite_report(store: str, name: str, results: list[Result], passed_over: list[Json]) -> SuiteReport:
    scored = [result for result in results if result.run["valid_cells"]]
    pairs = head_to_head(store, scored)
    return SuiteReport(name, scored, pairs, findings(scored, pairs), cautions(results, passed_over))


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from . import _charts  # late: it imports Altair

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    formats = (_text.percent, _text.signed, _text.interval, _text.direction, _text.thousands, _text.dollars)
    templates.filters |= {f.__name__: f for f in (*formats, _text.excerpt, flags)}
    templates.globals |= {"charts": _charts, "anchor": anchor, "find": find, "version": version("heedbench")}
    templates.globals |= {"SETTINGS": SETTINGS, "CHAT_SETTINGS": CHAT_SETTINGS}
    return templates
