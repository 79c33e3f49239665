"""A run's results as Markdown, for the terminal and for Prefect's artifact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...analysis.compare import SuiteComparison, compare_arms
from ...analysis.findings import Finding, findings_of_suites, read_suites
from ...core import OVERALL, Json, markdown_text, mask_secrets
from ...warehouse import connect
from ..shared import counted, listed
from ._comparison_details import comparison_details, comparison_tables
from ._comparison_table import comparison_table
from ._notes import notes, problems, spending
from ._one_table import one_table
from ._rows import ResultRows, read_results
from ._screen import one_screen
from ._tables import tables

MOST_NOTES = 3  # of its comparisons


@dataclass(frozen=True)
class RunSummary:
    markdown: str  # one screen: the findings, one table and the next command
    details: str  # the rest
    findings: list[Finding]
    problems: list[str]
    results: list[Json]
    figures: list[Json]
    tags: dict[str, str]


def summarize_run(
    store: str, run_id: str, comparisons: Sequence[SuiteComparison] = (), waves: str = ""
) -> RunSummary:
    """A run's summary. `comparisons` are its gate's, and `waves` says what the runs leading up to it sent."""
    results = read_results(store, run_id)
    with connect(store) as db:
        suites = read_suites(db, (result.run["result_id"] for result in results))
        findings = findings_of_suites(db, suites)
    table = comparison_table(comparisons) or one_table(suites, results)
    screen = one_screen(findings, table, _about(run_id, results, comparisons, waves), store)
    details = [screen.other_findings, *_details(store, run_id, results), *comparison_details(comparisons)]
    return RunSummary(
        screen.markdown,
        "\n\n".join(filter(None, details)),
        findings,
        [mask_secrets(problem, result.suite.secrets) for result in results for problem in problems(result)],
        list(map(_headlines, results)),
        [row for result in results for row in result.tables["figures"]],
        results[0].run["tags"],
    )


def _about(run_id: str, results: list[ResultRows], comparisons: Sequence[SuiteComparison], waves: str) -> str:
    limit = results[0].run["example_limit"]
    sample = f", on at most {counted(limit, 'example')} to a cell" if limit else ""
    baselines = sorted({comparison.baseline.run_id for comparison in comparisons} - {run_id})
    against = f", against {listed(baselines)}" if baselines else ""
    caveats = list(dict.fromkeys(note for comparison in comparisons for note in comparison.notes))
    said = [*caveats[:MOST_NOTES], f"Run {run_id}{against}{sample}.", spending(results), waves]
    return markdown_text(" ".join(said))


def _details(store: str, run_id: str, results: list[ResultRows]) -> Iterator[str]:
    for result in results:
        yield f"## {markdown_text(result.run['model'])} on {markdown_text(result.run['suite'])}"
        yield from tables(result)
        yield markdown_text(" ".join(notes(result)))
    if any(result.run["arm"] for result in results):
        yield from (block for comparison in compare_arms(store, run_id) for block in _arms(comparison))


def _arms(comparison: SuiteComparison) -> Iterator[str]:
    first, other = comparison.baseline, comparison.candidate
    if other and comparison.changes:
        yield "## " + markdown_text(
            f"{other.model}: {other.suite} (candidate) beside {first.suite} (baseline)"
        )
        if comparison.judgement.unchanged:
            yield "This arm changes no request."
        else:
            yield from comparison_tables(comparison, with_tasks=False)


def _headlines(result: ResultRows) -> Json:
    """A result's entry in a run's `results`, with overall figures such as `conflict` or `pif_scattered`."""
    suite, keys = result.suite, result.suite.layout.result_keys
    found: Json = dict.fromkeys(keys) if result.tables["figures"] else {}
    for row in (row for row in result.tables["figures"] if row["task"] == OVERALL):
        if keys and row["figure"] == suite.means[0].name:
            found[row["setting"]] = row["value"]
        elif row["figure"] in keys:
            found[row["figure"]] = row["value"]
        elif row["is_headline"] and row["value"] is not None:
            found[f"{row['figure']}_{row['setting']}"] = row["value"]
    return found | {
        name: result.run[name] for name in ("model", "suite", "snapshot", "status", "result_id", "arm")
    }
