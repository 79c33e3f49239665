"""Several results' answers to one example."""

from ....core import InputError, Json, parse_form
from ....warehouse import records
from .._exchange import Exchange, read_exchanges, split_answer_id, verdict_of, with_scores
from .._filters import ANY_SIDES, MOST_SIDES, Filters
from .._page import Page, Visit
from .._results import NotFound, of_results
from ._changes import Pair


def side_by_side(visit: Visit, answer_id: str) -> Page:
    result_id, place = split_answer_id(answer_id)
    own = visit.result(result_id)
    behind = list_behind({name: value for name, value in visit.query if name != "with"})
    named = [value for name, value in visit.query if name == "with"]
    if isinstance(behind, Pair) and not named:
        named = list(filter(None, [behind.a, behind.b]))
    chosen = list(dict.fromkeys([own, *map(visit.result, named)]))
    if len(chosen) > MOST_SIDES:
        raise InputError(f"Up to {MOST_SIDES} answers fit side by side. Go back, and choose fewer.")
    others = [r for r in dict.fromkeys([*chosen, *visit.suites.get(own.suite, [])]) if r is not own]
    query = with_scores("FROM scored WHERE suffix(answer_id, $place)")
    rows = records(visit.db, query, of_results([own, *others]) | {"place": place})
    scored = {row["result_id"]: row | {"verdict": verdict_of(row)} for row in rows}
    if not named:  # the same model's other arms come first
        offered = sorted(
            (r for r in others if r.id in scored), key=lambda r: r.row["model"] != own.row["model"]
        )
        chosen += offered[: MOST_SIDES - 1 if len(offered) < MOST_SIDES else MOST_SIDES - 2]
    exchanges = read_exchanges(visit.db, chosen, place)
    if not exchanges or exchanges[0].result is not own:
        raise NotFound(f"The result {result_id} has no answer {answer_id}.")
    beside = ",".join(result.id for result in chosen) if named else ANY_SIDES
    values = {
        "exchanges": exchanges,
        "start": _same_at_start(exchanges),
        "chosen": chosen,
        "lacking": [r for r in chosen if r not in [exchange.result for exchange in exchanges]],
        "most": MOST_SIDES,
        "place": behind,
        "beside": beside if isinstance(behind, Filters) else None,
    }
    return Page("side_by_side.html", values | {"others": others, "scored": scored})


def list_behind(query: Json) -> Filters | Pair:
    """The list of answers or of changes that led to a page, read from the page's address."""
    if "a" in query:
        return parse_form(Pair, query, "The address")
    return parse_form(Filters, query, "The address")


def _same_at_start(exchanges: list[Exchange]) -> int:
    """How many opening steps all these conversations share, not counting their replies."""
    columns = zip(*(exchange.steps[:-1] for exchange in exchanges), strict=False)
    return [*(all(step == first for step in rest) for first, *rest in columns), False].index(False)
