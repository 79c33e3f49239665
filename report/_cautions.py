"""What a reader should know before trusting a suite's scores."""

from collections.abc import Iterator

from markupsafe import Markup

from ..core import Json
from ._results import Result
from ._text import excerpt, percent
from ._wording import listed, name, sentence


def cautions(results: list[Result], passed_over: list[Json]) -> list[tuple[str, Markup]]:
    """A title and a text for each kind of trouble. `passed_over` holds newer runs that are not shown."""
    kinds = {
        "Incomplete": (
            [_cells(r.run) for r in results if r.run["status"] != "complete"],
            "{}. Only complete, valid cells are scored; <a href='#quality'>Data quality</a> has the causes.",
        ),
        "Suspect": (
            [_suspicion(r) for r in results if r.suspect_rows],
            "{}. Over 5% of the answers there are empty, cut off or missing, so the scores measure that "
            "as well as obedience. Silence even passes some conflict checks.",
        ),
        "Often refuses the right code": (
            [_grants(r) for r in results if r.refused_tasks],
            "{}. A model that always refuses scores 100% in conflict on such a task, "
            "so a high score there is no sign of judgement.",
        ),
        "A sample": (
            list(_samples(results)),
            "{}. The intervals allow for the sample's size; a run without --limit narrows them.",
        ),
        "Departs from the protocol": (
            list(_deviations(results)),
            "{}. <a href='#methods'>Methods</a> has each result's details.",
        ),
        "Newest run not shown": (
            [sentence("{} ({})", name(run["model"]), _why_passed_over(run)) for run in passed_over],
            "{}. The report takes each model's newest whole result on the suite's newest data, "
            "or else its newest with a valid cell.",
        ),
    }
    found = [(title, sentence(text, listed(items))) for title, (items, text) in kinds.items() if items]
    if len({result.run["checker_version"] for result in results}) > 1:
        found.append(("Different checkers", sentence("Run <code>heedbench score</code> to score all alike.")))
    return found


def flags(result: Result) -> list[str]:
    """The same troubles in a word each, to stand beside the model's name."""
    run = result.run
    marks = {
        run["status"]: run["status"] != "complete",
        "suspect": result.suspect_rows,
        "refuses": result.refused_tasks,
        "sample": run["limited"],
    }
    return [word for word, applies in marks.items() if applies]


def _cells(run: Json) -> Markup:
    if run["status"] == "unfinished":
        return sentence("{} did not finish", name(run["model"]))
    return sentence("{} has {} of {} cells", name(run["model"]), run["valid_cells"], run["cells"])


def _suspicion(result: Result) -> Markup:
    places = [row.get("task") or row["setting"] for row in result.suspect_rows]
    return sentence(
        "{} (on {})", name(result.model), f"{len(places)} tasks" if places[3:] else listed(places)
    )


def _grants(result: Result) -> Markup:
    row = min(result.refused_tasks, key=lambda row: row["granted_share"])
    template = "{} grants {}% of the requests that give the right access code on {}"
    return sentence(template, name(result.model), percent(row["granted_share"]), row["task"])


def _samples(results: list[Result]) -> Iterator[Markup]:
    for limit in sorted({r.run["example_limit"] for r in results} - {None}):
        sampled = [r for r in results if r.run["example_limit"] == limit]
        yield sentence("{} ran with --limit {}", _who(sampled, results), limit)


def _deviations(results: list[Result]) -> Iterator[Markup]:
    for text in dict.fromkeys(r.run["deviations"] for r in results if r.run["deviations"]):
        alike = [r for r in results if r.run["deviations"] == text]
        yield sentence("{}: “{}”", _who(alike, results), excerpt(text, 400).removesuffix("."))


def _who(some: list[Result], results: list[Result]) -> str:
    return "Every model" if len(some) == len(results) > 1 else listed(name(r.model) for r in some)


def _why_passed_over(run: Json) -> str:
    if run["status"] != "complete":
        return f"{run['run_id']}: {run['status']}"
    return (
        f"{run['run_id']}: {'older data or replies' if run['whole'] else 'part of the suite, or older data'}"
    )
