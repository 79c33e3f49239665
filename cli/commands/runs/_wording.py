"""The lines that `runs retract`, `runs retract --purge` and `runs restore` print."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ....report.shared import counted
from ....store import results_on_retracted_replies
from ....upkeep import Inventory, Purge, earlier_buyers
from ..store import size_text

MOST_STRAYS = 10


def after_retracting(inventory: Inventory, run_ids: list[str]) -> Iterator[str]:
    for run_id in run_ids:
        yield f"The run {_named(inventory, run_id)} is retracted."
    yield "A retracted run is in no table, and its replies are not reused."
    yield f"To undo that: heedbench runs restore {' '.join(run_ids)}"
    yield from _unfinished(inventory, run_ids)
    resting = results_on_retracted_replies(inventory.store)
    if leaving := [result_id for result_id, buyers in resting.items() if buyers.intersection(run_ids)]:
        yield "\nThese results rest on its replies, so they leave the tables too, until it is restored:"
        yield from _results(inventory, leaving)
        yield "Run them again to replace them. That buys only the replies that they now lack."
    if earlier := earlier_buyers(inventory, run_ids):
        yield "\nIt took replies from these runs. Those replies are theirs, and are still reused:"
        yield from _lines(inventory, earlier, "reply")
    yield from _open_batches(inventory, run_ids)


def after_restoring(inventory: Inventory, were_left_out: Iterable[str]) -> Iterator[str]:
    """Say which results are back in the tables, and which stay out.

    `were_left_out` are the results that rested on retracted replies before.
    """
    resting = results_on_retracted_replies(inventory.store)
    if back := [result_id for result_id in were_left_out if result_id not in resting]:
        yield "These results rest on the restored replies, and are back in the tables:"
        yield from _results(inventory, back)
    if resting:
        buyers = ", ".join(sorted(set().union(*resting.values())))
        yield f"These results stay out of the tables, as they rest on retracted replies of {buyers}:"
        yield from _results(inventory, resting)


def before_purging(inventory: Inventory, purge: Purge) -> Iterator[str]:
    folders = Counter(path.partition("/")[0] for path in purge.deleted)
    yield from (f"To purge: the run {_named(inventory, run_id)}." for run_id in purge.run_ids)
    yield f"That deletes {counted(len(purge.deleted), 'file')}, of {size_text(sum(purge.deleted.values()))}:"
    yield "  " + ", ".join(f"{folder}/ {count}" for folder, count in sorted(folders.items()))
    yield "The DuckDB files are built again, and what it spent is no longer counted."
    if purge.other_reports:
        yield f"These reports of other runs go too, as they may quote it: {', '.join(purge.other_reports)}."
    yield from _unfinished(inventory, purge.run_ids)
    if purge.takers:
        yield "\nKept: the replies that these runs took from it, on which their scores rest."
        yield from _lines(inventory, purge.takers, "reply")
        yield "Those replies count as retracted, so the results that rest on them leave the tables."
        yield "If they are sound, this brings the results back after the purge, and lets new runs reuse them:"
        yield f"  heedbench runs restore {' '.join(purge.run_ids)}"
    if purge.same_messages:
        files = counted(purge.kept_examples, "file")
        shared = f", and share {files} of examples" if purge.kept_examples else ""
        yield f"\nKept: these runs asked some of the same messages{shared}."
        yield from _lines(inventory, purge.same_messages, "message")
        yield "To be rid of one of those messages, purge these runs too."
    if searches := inventory.searches_beside(purge.run_ids):
        yield "\nKept: the replies of the searches of `improve` on this model. To be rid of them too:"
        yield f"  heedbench runs retract --purge {' '.join(searches)}"
    if purge.strays:
        yield "\nKept: files that heedbench did not name, and has not looked into."
        yield from (f"  {path}" for path in purge.strays[:MOST_STRAYS])
        if purge.strays[MOST_STRAYS:]:
            yield "  `heedbench store check` lists more."
    yield from _open_batches(inventory, purge.run_ids)
    if not (purge.takers or purge.same_messages):
        yield "No other run took its replies or asked its messages."


def _named(inventory: Inventory, run_id: str) -> str:
    if run_id not in inventory.plans:
        return run_id
    results = inventory.plans[run_id].results
    models, suites = (", ".join(dict.fromkeys(r[name] for r in results)) for name in ("model", "suite"))
    return f"{run_id} ({models} on {suites})"


def _results(inventory: Inventory, result_ids: Iterable[str]) -> Iterator[str]:
    results = (result for plan in inventory.plans.values() for result in plan.results)
    names = {result["result_id"]: f" ({result['model']} on {result['suite']})" for result in results}
    return (f"  {result_id}{names.get(result_id, '')}" for result_id in result_ids)


def _lines(inventory: Inventory, counts: Mapping[str, int], noun: str) -> Iterator[str]:
    for run_id, count in counts.items():
        amount = counted(count, noun).replace("replys", "replies")
        mark = ", retracted" if inventory.is_retracted(run_id) else ""
        yield f"  {_named(inventory, run_id)}: {amount}{mark}"


def _unfinished(inventory: Inventory, run_ids: list[str]) -> Iterator[str]:
    for run_id in run_ids:
        if run_id in inventory.plans and not inventory.is_finished(run_id):
            yield f"The run {run_id} has not finished. If it is still going, stop it, or it will store more."


def _open_batches(inventory: Inventory, run_ids: list[str]) -> Iterator[str]:
    plans = [inventory.plans[run_id] for run_id in run_ids if run_id in inventory.plans]
    for source in sorted({result["source"] for plan in plans for result in plan.results}):
        files = inventory.store.files(f"batches/{source}")
        if any(path.replace(".uploaded.", ".collected.") not in files for path in files):
            yield (
                "\nA batch of one of its models is still at the provider, and the next run would collect its "
                f"replies. To prevent that, cancel it there and delete batches/{source}/."
            )
