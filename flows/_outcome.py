"""How a run ends: its value, its report, its artifact, its event and its state."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from prefect.artifacts import create_markdown_artifact
from prefect.runtime import flow_run

from ..analysis.findings import save_findings
from ..analysis.gate import RunVerdict
from ..core import OVERALL, HeedbenchError, Json
from ..report import summarize_run
from ..store import Store, paths
from ..tasks.judge import unanswered_by_judges
from ..tasks.report import report
from ._events import RUN_COMPLETED, RUN_FAILED, send_event
from ._logging import logs_in_flow_run

MOST_FIGURES_IN_AN_EVENT = 2000  # Prefect accepts events of up to 1.5 MB
MOST_FINDINGS_IN_AN_EVENT = 50
_EVENT_COLUMNS = ("figure", "task", "setting", "value", "low", "high", "n", "is_headline", "suspect")


@dataclass(frozen=True)
class Evaluation:
    """What a run returns. Its scores are in the store, under its `run_id`."""

    run_id: str | None  # None for a dry run
    store: str
    summary: str  # its findings and one table, as Markdown
    report: str | None = None  # where its HTML report is
    problems: list[str] = field(default_factory=list)  # why it is incomplete or invalid
    results: list[Json] = field(default_factory=list)  # model, suite, snapshot, status and headline scores
    figures: list[Json] = field(default_factory=list)  # its rows of the table `figures`
    tags: dict[str, str] = field(default_factory=dict)
    verdict: str | None = None  # of its gate: pass, regressed, inconclusive or failed
    reason: str | None = None
    baseline: str | None = None
    findings: list[Json] = field(default_factory=list)  # the most important first
    details: str = ""  # all that `summary` leaves out, as Markdown


class IncompleteRun(HeedbenchError):
    """Some cells are incomplete or invalid. `evaluation` holds what the run did get."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__(evaluation)
        self.evaluation = evaluation

    def __str__(self) -> str:
        return "\n".join(["The run is incomplete.", *self.evaluation.problems])


def evaluation_of(
    store: Store, run_id: str, verdict: RunVerdict | None = None, waves: str = ""
) -> Evaluation:
    """Store a finished run's findings, and return its evaluation. `conclude` writes the report later."""
    comparisons = [result.comparison for result in verdict.results if result.comparison] if verdict else []
    summary = summarize_run(store.url, run_id, comparisons, waves)
    save_findings(store, run_id, summary.findings)
    report = f"{store.url}/{paths.report(run_id)}"
    problems = [*summary.problems, *unanswered_by_judges(store, run_id)]
    found = problems, summary.results, summary.figures, summary.tags
    findings = list(map(asdict, summary.findings))
    return Evaluation(
        run_id, store.url, summary.markdown, report, *found, findings=findings, details=summary.details
    )


@contextmanager
def logged_and_reported() -> Iterator[None]:
    """Send the block's messages to the flow run's log, and send `heedbench.run.failed` if it raises."""
    with logs_in_flow_run():
        try:
            yield
        except IncompleteRun:
            raise
        except Exception as error:
            problem = str(error) if isinstance(error, HeedbenchError) else repr(error)
            _closing_event(Evaluation(None, "", "", problems=[problem]))
            raise


def conclude(evaluation: Evaluation) -> Evaluation:
    if evaluation.run_id:
        report(evaluation.store, evaluation.run_id)
    create_markdown_artifact(f"{evaluation.summary}\n\n{evaluation.details}", key="heedbench-results")
    _closing_event(evaluation)
    if evaluation.problems:
        raise IncompleteRun(evaluation)
    return evaluation


def _closing_event(evaluation: Evaluation) -> None:
    names = ("run_id", "store", "report", "problems", "tags", "verdict", "reason", "baseline")
    payload = {name: getattr(evaluation, name) for name in names}
    payload["findings"] = evaluation.findings[:MOST_FINDINGS_IN_AN_EVENT]
    figures = [row for row in evaluation.figures if row["value"] is not None]
    if len(figures) > MOST_FIGURES_IN_AN_EVENT:
        figures = [row for row in figures if row["task"] == OVERALL]
    payload["results"] = [result | {"figures": _figures_of(result, figures)} for result in evaluation.results]
    labels = {f"heedbench.tag.{key}": value for key, value in evaluation.tags.items()}
    labels |= {"heedbench.verdict": evaluation.verdict} if evaluation.verdict else {}
    name = RUN_FAILED if evaluation.problems else RUN_COMPLETED
    send_event(name, f"run.{evaluation.run_id or flow_run.id}", payload, labels)


def _figures_of(result: Json, figures: list[Json]) -> list[Json]:
    own = (row for row in figures if row["result_id"] == result["result_id"])
    return [{name: row[name] for name in _EVENT_COLUMNS} for row in own]
