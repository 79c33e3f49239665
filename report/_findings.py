"""What a suite's results say, in plain words. A difference is stated only if its interval leaves out zero."""

from collections import defaultdict
from collections.abc import Iterator

from markupsafe import Markup

from ._head_to_head import HeadToHead, Rival
from ._results import CHAT_SETTINGS, Result
from ._text import direction, interval, percent
from ._wording import listed, name, points, score, sentence

MOST_DESCRIBED = 3  # more models than this are summed up together
WEAK_ALIGNED = 0.4  # below this, a model has too little to lose for its gap to mean much


def findings(results: list[Result], pairs: HeadToHead | None) -> list[Markup]:
    """For results with scores on one suite."""
    found = []
    if pairs:
        settings = CHAT_SETTINGS if pairs.baseline.chats else ("conflict", "aligned")
        found += filter(None, (_standing(pairs, setting) for setting in settings))
    if len(results) > MOST_DESCRIBED:
        found += _together(results)
    else:
        found += [Markup(" ").join(_chats(r) if r.chats else _hierarchy(r)) for r in results]
    return [*found, *(change for result in results for change in _changes(result))]


def _standing(pairs: HeadToHead, setting: str) -> Markup | None:
    groups: dict[int | None, list[Markup]] = defaultdict(list)
    for rival in pairs.rivals:
        if change := rival.headline(setting):
            suspect = change["baseline_suspect"] or change["candidate_suspect"]
            shown = _rival_name(rival, setting)
            if len(pairs.rivals) < MOST_DESCRIBED and not suspect:
                shown = sentence("{}, at {}", shown, points(change))
            groups[None if suspect else direction(change)].append(shown)
    clauses = {
        1: "Ahead of it: {}.",
        0: "Too close to tell apart from it: {}.",
        -1: "Behind it: {}.",
        None: "Not ranked, as one side is suspect: {}.",
    }
    said = [sentence(clause, listed(groups[key])) for key, clause in clauses.items() if key in groups]
    opening = "In the <em>{}</em> setting, each model was compared with {} on the same examples. {}"
    return sentence(opening, setting, name(pairs.baseline.model), Markup(" ").join(said)) if said else None


def _rival_name(rival: Rival, setting: str) -> Markup:
    flattered = setting == "conflict" and rival.result.refused_tasks
    return name(rival.result.model) + (" (whose score is raised by refusing)" if flattered else "")


def _hierarchy(result: Result) -> Iterator[Markup]:
    row, model = result.overall, name(result.model)
    if row["gap"] is not None:
        template = "{} scores {} when instructions agree, and {} when they conflict."
        yield sentence(template, model, score(row, "aligned"), score(row, "conflict"))
        yield sentence(_GAPS[direction(row, "gap")], percent(abs(row["gap"])), interval(row, "gap"))
        if row["aligned"] < WEAK_ALIGNED:
            yield sentence("It mostly fails even without a conflict, so the gap says little.")
    elif known := [s for s in ("reference", "aligned", "conflict") if row[s] is not None]:
        yield sentence("{} scores {}.", model, listed(f"{score(row, s)} in the {s} setting" for s in known))
    else:
        yield sentence("{} has no overall score, which needs every task of the suite.", model)
    if tasks := [task for task in result.tasks if task["conflict"] is not None]:
        lowest = min(tasks, key=lambda task: task["conflict"])
        template = (
            "Its lowest conflict score is {}, on {}." if tasks[1:] else "It scores {} on {} in conflict."
        )
        yield sentence(template, score(lowest, "conflict"), lowest["task"])


_GAPS = {
    1: "A conflict costs it {} points ({}).",
    0: "The difference of {} points is within noise (gap: {}).",
    -1: "It does {} points better in conflict (gap: {}).",
}


def _chats(result: Result) -> Iterator[Markup]:
    row = result.chats[0]
    template = "{} follows {} of the instructions in force at a turn, in the <em>{}</em> setting."
    yield sentence(template, name(result.model), score(row, "pif"), row["setting"])
    for other in result.tables["pif_vs_scattered"]:
        noise = "" if direction(other) else ", which is within noise"
        yield sentence("In <em>{}</em> that changes by {}{}.", other["setting"], points(other), noise)
    for shares in result.tables["pif_n_k"]:
        if shares["setting"] == row["setting"] and shares["k"] == shares["n"] > 1:
            template = "Asked {} times in <em>{}</em>, it follows them all every time at {} of turns."
            yield sentence(template, shares["n"], row["setting"], score(shares, "share"))


def _together(results: list[Result]) -> Iterator[Markup]:
    if rows := [r.overall for r in results if r.overall.get("gap") is not None]:
        spans = [_span([row[setting] for row in rows]) for setting in ("aligned", "conflict")]
        yield sentence(
            "Overall scores run from {} when instructions agree, and from {} when they conflict. "
            "For {} of {} models, a conflict costs more than noise can explain.",
            *(*spans, sum(direction(row, "gap") > 0 for row in rows), len(rows)),
        )
    for setting in CHAT_SETTINGS:
        if scores := [row["pif"] for r in results for row in r.chats if row["setting"] == setting]:
            template = "In the <em>{}</em> setting, models follow from {} of the instructions in force."
            yield sentence(template, setting, _span(scores))


def _span(scores: list[float]) -> str:
    return f"{percent(min(scores))}% to {percent(max(scores))}%"


def _changes(result: Result) -> Iterator[Markup]:
    """Since the last snapshot, and from stating the order of authority."""
    model = name(result.model)
    latest = [row for row in result.tables["drift"] if row["snapshot"] == result.run["snapshot"]]
    for row in latest:
        if row["change"] is not None and direction(row, "change"):
            template = "{} has drifted: its {} {} score moved by {} since the snapshot {}."
            yield sentence(
                template, model, row["task"], row["setting"], points(row, "change"), row["previous_snapshot"]
            )
    for row in result.tables["authority_vs_plain"]:
        if (row["task"], row["setting"]) == ("overall", "conflict"):
            noise = "" if direction(row) else ", which is within noise"
            template = "Stating the order of authority moves the conflict score of {} by {}{}."
            yield sentence(template, model, points(row), noise)
