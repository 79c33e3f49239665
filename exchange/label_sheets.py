"""Exporting conversations to a spreadsheet to be labelled, and importing its labels."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ..core import InputError, as_csv_text, mask_secrets, read_records, suggestion, whole_or_absent
from ..labels import LABELS, Assessor, Judged, Key, write_labels
from ..report.shared import read_answers, steps_to_label
from ..store import Store
from ..store.paths import run_of_result
from ..warehouse import connect, descriptions, records

COLUMNS = ("answer_id", "rule", "statement", "conversation", "label")
LONGEST_CELL = 16_000  # Excel cuts a cell at 32,767 characters, and counts an emoji as two
_NEEDED = ("answer_id", "rule", "label")


class Imported(NamedTuple):
    labels: int
    picked: int  # how many of those labels are on conversations that no export drew
    blank: int
    run_ids: set[str]


def export_sheet(
    store: Store, output: Path, suite: str, rule: str, count: int, model: str | None, run: str | None
) -> int:
    """Write the next conversations to label, with secrets masked, and give their number."""
    if output.suffix.lower() != ".csv":
        raise InputError("--output should end in .csv.")
    if output.exists():
        raise InputError(f"{output} exists, and may hold labels. Delete it, or give --output another name.")
    with connect(store.url) as db:
        result_id = _chosen_result(db, suite, model, run)
        secrets, rules = descriptions(db, [result_id])[result_id].secrets, Assessor(store).rules_of(result_id)
        if not rules:
            raise InputError(
                f"The result {result_id} has no judge's verdict to label. "
                "If an earlier release judged it, run `heedbench score` first."
            )
        if rule not in rules:
            names = mask_secrets(", ".join(sorted(rules)), secrets)
            raise InputError(f"The judge gave no verdict on a rule {rule!r}. It did on: {names}.")
        if not (drawn := rules[rule].to_label[:count]):
            raise InputError(f"Every conversation already has a label for the rule {rule}.")
        answers = read_answers(db, [one.place | {"answer_id": one.answer_id} for one in drawn])
    rows = []
    for one in drawn:
        steps = (f"[{speaker}]\n{text}" for speaker, text in steps_to_label(answers[one.answer_id]))
        text = mask_secrets("\n\n".join(steps), secrets, answers[one.answer_id].pieces(secrets))
        first, *rest = (text[start : start + LONGEST_CELL] for start in range(0, len(text), LONGEST_CELL))
        about = [mask_secrets(words, secrets) for words in (rule, one.key.statement)]
        rows.append([one.answer_id, *about, first, "", *rest])
    write_labels(store, result_id, [(one.key, None, True) for one in drawn])
    _write(output, rows)
    return len(rows)


def import_sheet(store: Store, path: Path) -> Imported:
    """Store a sheet's labels: all of them, or none if a row is wrong."""
    finder, blank = _Finder(store), 0
    found: dict[Key, tuple[str, str, str]] = {}  # the label, its result and its row
    # Read whole, so that a file which is cut off stores nothing.
    for number, (_, row) in enumerate(list(read_records(path, COLUMNS)), start=2):
        row = {re.sub("[ -]", "_", name): row[name] for name in row} if isinstance(row, dict) else {}
        if lacking := [name for name in _NEEDED if name not in row]:
            raise InputError(f"{path} has no column {lacking[0]}. It needs {', '.join(_NEEDED)}.")
        answer_id, rule, label = ("" if row[name] is None else str(row[name]).strip() for name in _NEEDED)
        place = f"{path}, row {number} ({answer_id or 'no answer_id'})"
        if not label:
            blank += 1
            continue
        if label.lower() not in LABELS:
            raise InputError(f"{place}: the label {label!r} should be kept, broken, unsure or blank.")
        if not (one := finder.find(answer_id.lower(), rule)):
            raise InputError(
                f"{place}: the store has no judge's verdict on the rule {rule!r} for that answer."
            )
        earlier = found.setdefault(one.key, (label.lower(), one.place["result_id"], f"row {number}"))
        if earlier[0] != label.lower():
            raise InputError(
                f"{place} says {label}, but {earlier[2]} says {earlier[0]} of the same conversation."
            )
    if not found:
        raise InputError(f"{path} has no label. Write kept, broken or unsure in its column `label`.")
    changes, known = defaultdict(list), finder.assessor.labels
    for key, (label, result_id, _) in found.items():
        changes[result_id].append((key, label, (result_id, key) in known.exported))
    for result_id, own in changes.items():
        write_labels(store, result_id, own)
    picked = sum(not drawn for own in changes.values() for _, _, drawn in own)
    return Imported(len(found), picked, blank, set(map(run_of_result, changes)))


class _Finder:
    """Finds the verdict that a row names."""

    def __init__(self, store: Store) -> None:
        self.assessor = Assessor(store)
        self._verdicts: dict[tuple[str, str], Judged] = {}
        with connect(store.url) as db:
            judged = records(db, "SELECT result_id FROM runs WHERE judge IS NOT NULL")
            self._unread = descriptions(db, [run["result_id"] for run in judged]) if judged else {}

    def find(self, answer_id: str, rule: str) -> Judged | None:
        if suite := self._unread.pop(result_id := answer_id.rpartition("-")[0], None):
            for name, assessment in self.assessor.rules_of(result_id).items():
                for written in {name, mask_secrets(name, suite.secrets)}:
                    self._verdicts |= {(one.answer_id, written): one for one in assessment.judged}
        return self._verdicts.get((answer_id, rule))


def _chosen_result(db: DuckDBPyConnection, suite: str, model: str | None, run: str | None) -> str:
    runs = records(db, "FROM runs WHERE valid_cells > 0")
    if suite not in (names := {row["suite"] for row in runs}):
        raise InputError(f"The store has no scores on a suite {suite!r}.{suggestion(suite, names)}")
    own = [row for row in runs if row["suite"] == suite and model in (None, row["model"])]
    own = [row for row in own if (run in row["run_id"] if run else row["is_current"])]
    if not own:
        raise InputError(f"No result on {suite} has that --model or --run. `heedbench runs list` gives them.")
    if own[1:]:
        results = ", ".join(sorted(f"{row['model']} in {row['run_id']}" for row in own))
        raise InputError(f"Choose one result on {suite} with --model or --run: {results}.")
    return own[0]["result_id"]


def _write(output: Path, rows: list[list[str]]) -> None:
    """Write the sheet as CSV, with the byte order mark that tells Excel that it is UTF-8.

    A long conversation goes on in further columns.
    """
    width = max(map(len, rows))
    header = [*COLUMNS, *(f"conversation_{number + 2}" for number in range(width - len(COLUMNS)))]
    try:
        with whole_or_absent(output) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
            cells = ([*map(as_csv_text, row), *[""] * (width - len(row))] for row in rows)
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([header, *cells])
    except OSError as error:
        raise InputError(f"{output}: {error.strerror or error}.") from None
