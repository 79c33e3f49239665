"""Labelling a judged rule's conversations, and where the labels and the judge disagree."""

from collections.abc import Mapping

from ....core import InputError
from ....labels import FEWEST_LABELS, LABELS, WITHDRAWN, Assessment, Assessor, Judged, write_labels
from ...shared import read_answers, steps_to_label
from .._page import Page, Redirect, Visit, address
from .._results import NotFound


def label(visit: Visit, result_id: str) -> Page:
    """The page for labelling the next conversation that is drawn, or the one that the address picks."""
    query, assessor = dict(visit.query), Assessor(visit.store)
    result, own = visit.result(result_id), _assessment(assessor, result_id, query)
    shown = _named(own, query["answer"]) if "answer" in query else next(iter(own.to_label), None)
    answers = read_answers(visit.db, [shown.place | {"answer_id": shown.answer_id}] if shown else [])
    latest = next((key for key in reversed(assessor.labels.given) if key in own.labels), None)
    values = {
        "result": result,
        "rule": query["rule"],
        "own": own,
        "shown": shown,
        "steps": steps_to_label(answers[shown.answer_id]) if shown else [],
        "last": next((pair for pair in own.labelled if pair[0].key == latest), None),
        "fewest": FEWEST_LABELS,
    }
    return Page("label.html", values)


def store_label(visit: Visit, result_id: str) -> Redirect:
    """Store a label, and go back to the labelling page. `visit.query` holds the form that was posted."""
    form, result = dict(visit.query), visit.result(result_id)
    if form.get("label") not in (*LABELS, WITHDRAWN):
        raise InputError("A label is kept, broken or unsure.")
    own = _assessment(Assessor(visit.store), result.id, form)
    key = _named(own, form.get("answer", "")).key
    is_drawn = any(one.key == key for one in own.to_label[:1])
    write_labels(visit.store, result.id, [(key, form["label"], is_drawn)])
    return Redirect(address(f"/label/{result.id}", rule=form["rule"]))


def disagreements(visit: Visit, result_id: str) -> Page:
    query, result = dict(visit.query), visit.result(result_id)
    own = _assessment(Assessor(visit.store), result_id, query)
    differing = {
        one.key: (one, given.value)
        for one, given in own.labelled
        if given.value != ("broken" if one.is_broken else "kept")
    }
    rows = sorted(differing.values(), key=lambda pair: LABELS.index(pair[1]))
    return Page("disagreements.html", {"result": result, "rule": query["rule"], "own": own, "rows": rows})


def _assessment(assessor: Assessor, result_id: str, query: Mapping[str, str]) -> Assessment:
    if own := assessor.rules_of(result_id).get(query.get("rule", "")):
        return own
    raise NotFound(
        "This result has no judge's verdict on that rule. "
        "If an earlier release judged it, run `heedbench score` first."
    )


def _named(own: Assessment, answer_id: str) -> Judged:
    if one := next((one for one in own.judged if one.answer_id == answer_id), None):
        return one
    raise NotFound("The judge gave no verdict on this rule for that answer.")
