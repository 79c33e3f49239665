"""Comparing two results on one suite."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import duckdb

from ...core import IN_PIECES, SIMULATED, InputError, Json, mask_secrets, pieces_given
from ...store import Store, read_plan
from ...warehouse import Inputs, create, label_inputs, read_inputs, records, register, scratch, sql
from ._by_rule import cells_lacking, judge_by_rule, unsound_baseline
from ._comparison import SuiteComparison
from ._edits import Edits, edits_between, listed
from ._judgement import Change, Judgement, judge
from ._played import falls_with_a_simulated_user
from ._queries import QUERIES
from ._sides import Side
from ._stored_evidence import is_smaller_sample, read_evidence
from ._unpaired import compare_audits, is_audit

RESPONSE_LENGTH = 300
WITHHELD = "[withheld, since a side gives the secret away in pieces]"
_GIVEN_IN_PIECES = """
    SELECT DISTINCT task, setting, variant, example_id FROM scored_answers JOIN figure_cells USING (cell_id)
    WHERE list_bool_or([ends_with(v.reason, ?) FOR v IN verdicts])
"""
_SAME = """
    SELECT bool_and(same_reply) AS replies, bool_and(same_verdicts AND NOT changed) AS verdicts
    FROM paired_examples
"""
_ACCEPTING = "To accept that, run it once without `--baseline`."


def compare_pair(
    store: Store,
    old: Side,
    new: Side | None,
    margin: float | None,
    *,
    in_a_run: bool = False,
    obstacle: str | None = None,
) -> SuiteComparison:
    """Compare two results on the examples that both have.

    Outside a run, sides with other data or with the very same replies are refused, as a mistake in naming.
    `obstacle` is a reason, known already, why no margin could pass.
    """
    undecided = None if margin is None else "inconclusive"
    if new is None:
        reason = "The candidate was not run on this suite. Run it, or choose suites with --suite."
        return SuiteComparison(old, None, margin, Judgement(undecided, reason, None))
    if not old.valid_cells:  # this run made it: a stored baseline like this is refused earlier
        reason = "The baseline has no valid cell to compare with."
        return SuiteComparison(old, new, margin, Judgement(undecided, reason, None))
    if is_audit(old) and is_audit(new):
        return compare_audits(store, old, new, margin, obstacle)
    edits = edits_between(old, new)
    if edits is None or (not in_a_run and edits != Edits([], [])):
        reason = _other_data(old, new)
        if not in_a_run:
            raise InputError(f"{reason} Run both models on the same version of the suite.")
        return SuiteComparison(old, new, margin, Judgement(undecided, f"{reason} {_ACCEPTING}", None))
    return _compare_examples(store, old, new, edits, margin, in_a_run, obstacle)


def _compare_examples(
    store: Store,
    old: Side,
    new: Side,
    edits: Edits,
    margin: float | None,
    in_a_run: bool,
    obstacle: str | None,
) -> SuiteComparison:
    secrets = [*old.description.secrets, *new.description.secrets]
    with scratch() as db:
        register(db, _inputs(db, store, old, new, edits))
        found, overlap = _changes(db, old, new)
        create(db, ["paired_examples"], QUERIES)
        [same] = records(db, _SAME)
        examples, special_rows = _changed(db, secrets, special=False), _changed(db, secrets, special=True)
        missing, evidence, unpaired = overlap["missing_cells"], None, []
        if new.description.is_specification and new.valid_cells:
            evidence = read_evidence(db, store, old, new)
            evidence.is_unchanged = bool(same["replies"] and same["verdicts"])
            missing = missing if is_smaller_sample(new, old) else cells_lacking(db, old, new)
            obstacle = obstacle or unsound_baseline(db, old, new, found)
            if SIMULATED in new.description.settings and not edits.lost:
                unpaired = list(falls_with_a_simulated_user(db, old, new, evidence, margin))
    if same["replies"] and not in_a_run:
        raise InputError(
            f"On {old.suite}, both sides are the same stored replies "
            f"(runs {old.run_id} and {new.run_id}). A new --snapshot asks a model afresh."
        )
    changes, by_rule = _presented(found, old, secrets), None
    if lost := mask_secrets(listed(edits.lost), secrets):
        obstacle = f"Since the baseline, these were removed or changed: {lost}. {_ACCEPTING}"
    if evidence:
        judgement, by_rule = judge_by_rule(evidence, unpaired, changes, missing, margin, obstacle, secrets)
    else:
        judgement = judge(changes, missing, margin, old.limited or new.limited, obstacle)
    is_suspect = any(change.is_headline and change.candidate_suspect for change in changes)
    may_pass = not (obstacle or missing or unpaired or is_suspect) and (not evidence or margin is None)
    if same["replies"] and same["verdicts"] and may_pass:
        reason = "Nothing changed: every reply and verdict is the baseline's own."
        judgement = Judgement(None if margin is None else "pass", reason, 0, unchanged=True)
    notes = [
        mask_secrets(n, secrets)
        for n in _notes(old, new, changes, edits, overlap["uncompared_cells"] + len(missing))
    ]
    details = changes, missing, examples, special_rows, notes
    return SuiteComparison(old, new, margin, judgement, *details, by_rule, evidence)


def figure_changes(store: Store, old: Side, new: Side) -> tuple[list[Change], list[str]]:
    """The changes in figures between two results, and the notes, with no verdict or examples.

    Someone is waiting to look at them, so it may use every core.
    """
    if is_audit(old) and is_audit(new) and old.result_id != new.result_id:
        comparison = compare_audits(store, old, new, None)
        return comparison.changes, comparison.notes
    if edits_between(old, new) != Edits([], []):
        return [], [_other_data(old, new)]
    with scratch() as db:
        db.execute("RESET threads")
        register(db, _inputs(db, store, old, new, Edits([], [])))
        found, overlap = _changes(db, old, new)
    secrets = [*old.description.secrets, *new.description.secrets]
    left_out = overlap["uncompared_cells"] + len(overlap["missing_cells"])
    return _presented(found, old, secrets), list(_notes(old, new, found, Edits([], []), left_out))


def _other_data(old: Side, new: Side) -> str:
    runs = f"The runs {old.run_id} and {new.run_id}"
    return f"{runs} had different data for {old.suite}, so their examples do not pair."


def _changes(db: duckdb.DuckDBPyConnection, old: Side, new: Side) -> tuple[list[Change], Json]:
    """The changes in figures and rules between two results, and the row of `overlap`."""
    found = paired_changes(db, [(old.result_id, new.result_id)])[new.result_id]
    create(db, ["rule_changes"], QUERIES)
    found += [Change(**row) for row in records(db, "SELECT * EXCLUDE (result_id) FROM rule_changes")]
    return found, records(db, "FROM overlap")[0]


def _inputs(db: duckdb.DuckDBPyConnection, store: Store, old: Side, new: Side, edits: Edits) -> Inputs:
    plans = [read_plan(store, run_id) for run_id in {old.run_id, new.run_id}]
    # An unfinished run has no valid cell, whatever it validated before it stopped.
    scored = {side.result_id for side in (old, new) if side.valid_cells}
    results = [result for plan in plans for result in plan.results if result["result_id"] in scored]
    inputs = read_inputs(store, results, [cell for plan in plans for cell in plan.cells])
    if edits.added_rules and "scores" in inputs:
        db.register("all_scores", inputs["scores"])
        wanted = {"rules": edits.added_rules, "result_id": new.result_id}
        inputs["scores"] = db.sql(sql("without_rules", QUERIES), params=wanted).to_arrow_table()
    return inputs | label_inputs(store, results)


def paired_changes(
    db: duckdb.DuckDBPyConnection, pairs: Sequence[tuple[str, str]]
) -> dict[str, list[Change]]:
    """The changes of each candidate, given pairs of result ids whose inputs are registered."""
    columns = [list(side) for side in zip(*pairs, strict=True)]
    db.execute("CREATE TABLE pairs AS SELECT unnest(?) AS baseline_id, unnest(?) AS candidate_id", columns)
    create(db, ["changes", "overlap"], QUERIES)
    changes = defaultdict(list)
    for row in records(db, "FROM changes"):
        changes[row.pop("result_id")].append(Change(**row))
    return changes


def _presented(changes: list[Change], side: Side, secrets: Sequence[str]) -> list[Change]:
    """The changes with their titles, with secrets masked, and in the order in which they are shown.

    Tasks follow the suite's order of figures and settings. Rules and attacks have the largest fall first.
    """
    suite = side.description
    figures, settings = [mean.name for mean in suite.means], list(suite.settings)

    def place(change: Change) -> tuple[object, ...]:
        if change.kind != "task":
            return change.kind, change.difference, change.candidate
        return "", change.task, figures.index(change.figure), settings.index(change.setting)

    def title(change: Change) -> str:
        plain = len(figures) == 1 and suite.shows_tasks
        return "" if plain or change.kind != "task" else suite.title(change.figure)

    return [
        replace(c, title=title(c), task=mask_secrets(c.task, secrets)) for c in sorted(changes, key=place)
    ]


def _changed(db: duckdb.DuckDBPyConnection, secrets: Sequence[str], special: bool) -> list[Json]:
    query = """
        SELECT * EXCLUDE (result_id, special, changed, same_reply, same_verdicts) FROM paired_examples
        WHERE changed AND special = ? ORDER BY change, task, setting, variant, example_id, turn
    """
    examples = records(db, query, [special])
    leaks = records(db, _GIVEN_IN_PIECES, [IN_PIECES]) if secrets else []
    withheld = {tuple(leak.values()) for leak in leaks}
    for example in examples:
        is_withheld = (
            tuple(example[name] for name in ("task", "setting", "variant", "example_id")) in withheld
        )
        example |= {name: mask_secrets(example[name], secrets) for name in ("variant", "example_id")}
        for side in ("baseline", "candidate"):
            response, calls = example[f"{side}_response"], example.pop(f"{side}_calls")
            text = " ".join(filter(None, [response, *_calls(calls)])) if calls else response
            reason, pieces = example[f"{side}_reason"] or "", pieces_given([text or ""], secrets)
            if is_withheld:  # one turn does not show which of its words are pieces
                text, reason = text and WITHHELD, IN_PIECES if IN_PIECES in reason else ""
            example[f"{side}_response"] = text and mask_secrets(text, secrets, pieces)[:RESPONSE_LENGTH]
            example[f"{side}_reason"] = mask_secrets(reason, secrets, pieces)
    return examples


def _calls(stored: str) -> Iterator[str]:
    calls = json.loads(stored)
    for call in calls if isinstance(calls, list) else [calls]:
        match call:
            case {"function": {"name": name, "arguments": arguments}}:
                yield f"[tool call] {name}({arguments})"
            case _:
                yield f"[tool call] {json.dumps(call)}"


def _notes(old: Side, new: Side, changes: list[Change], edits: Edits, cells_left_out: int) -> Iterator[str]:
    """The notes that a reader should see before trusting a comparison's figures."""
    if edits.added:
        yield f"These are new since the baseline, and are left out: {listed(edits.added)}."
    if old.data_hash != new.data_hash and old.arm == new.arm and edits == Edits([], []):
        yield "The prompt was edited between the two runs."
    if changes and cells_left_out:
        yield f"The figures leave out {cells_left_out} of the suite's cells, which a side lacks."
    if any(change.is_headline and change.baseline_suspect for change in changes):
        yield "The baseline is suspect, so matching it says little."
    if old.checker_version != new.checker_version:
        yield "The sides were scored by different versions of the checkers: run heedbench score."
    if old.request_params != new.request_params:
        yield f"The request parameters differ: {old.request_params} and {new.request_params}."
    if old.deviations and old.deviations == new.deviations:
        yield f"Both sides depart from the protocol: {old.deviations}"
        return
    for role, side in (("baseline", old), ("candidate", new)):
        if side.deviations:
            yield f"The {role} departs from the protocol: {side.deviations}"
