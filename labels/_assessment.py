"""A store's labels, set against the verdicts of its results."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..core import Json, digest
from ..store import DamagedFile, Store, StoredPlan, read_plan
from ..store.paths import run_of_result
from ._drawing import in_drawing_order
from ._estimate import Agreement, Corrected, Unit, agreement, corrected
from ._judged import Judged, read_judged
from ._record import Key, Label, read_labels


@dataclass(frozen=True)
class Assessment:
    """The judge's verdicts and the labels on one rule, in one result or in a part of it."""

    judged: list[Judged]
    labels: dict[Key, Label]  # of these conversations
    groups: dict[Key, tuple[bool | None, ...]]  # their verdicts in each result that labels were drawn from

    def part(self, setting: str, attack: str) -> "Assessment":
        """The assessment of one setting and attack, or of all its attacks if `attack` is "all".

        It uses only that part's labels, since an attack can change the judge's errors.
        """
        judged = [
            one
            for one in self.judged
            if one.place["setting"] == setting and attack in ("all", one.place["variant"])
        ]
        labels = {one.key: self.labels[one.key] for one in judged if one.key in self.labels}
        return Assessment(judged, labels, self.groups)

    @cached_property
    def corrected(self) -> Corrected | None:
        return corrected(self._units)

    @cached_property
    def agreement(self) -> Agreement | None:
        return agreement(self._units)

    @property
    def labelled(self) -> list[tuple[Judged, Label]]:
        return [(one, self.labels[one.key]) for one in self.judged if one.key in self.labels]

    @property
    def to_label(self) -> list[Judged]:
        """The conversations that have no drawn label yet, in drawing order.

        One with a picked label is drawn like any other, or the rest would not be a fair sample.
        """
        first = {one.key: one for one in reversed(self.judged)}
        lots = {key: int(digest(key)[:12], 16) / 16**12 for key in first}
        order = in_drawing_order(_verdicts(self.judged), lots)
        return [first[key] for key in order if key not in self.labels or not self.labels[key].drawn_in]

    @cached_property
    def _units(self) -> list[Unit]:
        copies, units = Counter(one.key for one in self.judged), []
        for key, is_broken in _verdicts(self.judged).items():
            value, drawn_in = self.labels.get(key, (None, None))
            units.append(Unit(is_broken, value, bool(drawn_in), copies[key], self.groups[key]))
        return units


class Assessor:
    """Assesses a store's results, by the labels as they were when it was made. It reads each result once."""

    def __init__(self, store: Store) -> None:
        self._store, self.labels = store, read_labels(store)
        self._results: dict[str, tuple[Json, dict[str, list[Judged]]]] = {}

    def rules_of(self, result_id: str) -> dict[str, Assessment]:
        """The assessment of each of a result's judged rules, by name."""
        return {rule: self._assessed(judged) for rule, judged in self._read(result_id)[1].items()}

    def evidence_on_judge(self, result_id: str, own: Assessment) -> Agreement | None:
        """How well the judge agrees with the labels on a rule, or None if there are too few.

        It goes by the rule's own labels, or else by the latest drawn for the same judge and statement.
        """
        return own.agreement or next(self._agreements_elsewhere(result_id, own), None)

    def _agreements_elsewhere(self, result_id: str, own: Assessment) -> Iterator[Agreement]:
        version, statements = self._read(result_id)[0].get("judge_version"), _statements(own)
        given = reversed(self.labels.given.items())
        for other_id in dict.fromkeys(label.drawn_in for key, label in given if key.statement in statements):
            if version and other_id and self._read(other_id)[0].get("judge_version") == version:
                for other in self.rules_of(other_id).values():
                    if statements <= _statements(other) and other.agreement:
                        yield other.agreement

    def _assessed(self, judged: list[Judged]) -> Assessment:
        labels = {one.key: self.labels.given[one.key] for one in judged if one.key in self.labels.given}
        sources = sorted({label.drawn_in for label in labels.values() if label.drawn_in})
        verdicts = [
            _verdicts([one for rule in self._read(source)[1].values() for one in rule]) for source in sources
        ]
        return Assessment(judged, labels, {j.key: tuple(own.get(j.key) for own in verdicts) for j in judged})

    def _read(self, result_id: str) -> tuple[Json, dict[str, list[Judged]]]:
        """A result's row of RUNS, and its judge's verdicts by rule. Both are empty if its plan is damaged."""
        if result_id not in self._results:
            plan = StoredPlan([], [])
            with suppress(DamagedFile):
                plan = read_plan(self._store, run_of_result(result_id))
            run = next((run for run in plan.results if run["result_id"] == result_id), {})
            self._results[result_id] = run, read_judged(self._store, plan, result_id)
        return self._results[result_id]


def _verdicts(judged: list[Judged]) -> dict[Key, bool]:
    broken = {one.key for one in judged if one.is_broken}
    return {one.key: one.key in broken for one in judged}


def _statements(assessment: Assessment) -> set[str]:
    return {one.key.statement for one in assessment.judged}
