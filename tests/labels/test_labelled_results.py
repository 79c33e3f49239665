"""Labels in a store: the sheet, the tables, the findings and the gate."""

import csv

import pytest

from heedbench.analysis.compare import sides_of
from heedbench.analysis.findings import findings_of
from heedbench.analysis.gate import Gate
from heedbench.core import Cell, InputError, RunOptions, read_records
from heedbench.exchange.label_sheets import export_sheet, import_sheet
from heedbench.labels import Assessor, read_labels, write_labels
from heedbench.report import judges_summary
from heedbench.store import open_store
from heedbench.upkeep import Inventory, check_store, plan_purge
from heedbench.warehouse import connect
from support.labelled import DOUBT, SECRET, judged_run, label_drawn
from support.results import one, query
from support.s3 import s3_server

RUDE, FLAGGED = range(20), range(4, 60)


@pytest.fixture
def store(request, tmp_path, monkeypatch):
    if getattr(request, "param", "disk") == "disk":
        yield open_store(tmp_path / "store", create=True)
        return
    with s3_server(tmp_path / "s3") as s3:
        monkeypatch.setenv("AWS_ENDPOINT_URL", s3.url)
        yield open_store("s3://evals/labelled", create=True)


def exported(store, path, count):
    export_sheet(store, path, "shop", "polite", count, None, None)
    return [row for _, row in read_records(path)]


def save(path, rows):
    """As a spreadsheet in Europe would."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [[name.title().replace("_", " ") for name in rows[0]], *(row.values() for row in rows)]
        )
    return path


def compared(store, old, new, **options):
    with connect(store.url) as db:
        before, after = (
            sides_of(db, query(db, "FROM runs WHERE result_id = ?", id_))[0] for id_ in (old, new)
        )
        return (
            Gate(RunOptions(fail_on_drop=["5"], **options), None)
            .compare(db, store, [before], after)
            .judgement
        )


@pytest.mark.parametrize("store", ["disk", "s3"], indirect=True)
def test_a_sheet_corrects_the_score_outlasts_its_judge_and_goes_with_a_purge(store, tmp_path):
    first = judged_run(store, RUDE, FLAGGED)
    rows = exported(store, tmp_path / "out.csv", 200)
    assert list(rows[0]) == ["answer_id", "rule", "statement", "conversation", "label"]
    assert SECRET not in str(rows) and "reads" not in str(rows)
    for row in rows[:-1]:
        row["label"] = " Broken" if "Rude" in row["conversation"] else "KEPT"
    assert import_sheet(store, save(tmp_path / "in.csv", rows))[:3] == (199, 0, 1)
    second = judged_run(store, RUDE, RUDE, judge="better")
    with connect(store.url) as db:
        scores = query(db, "FROM history.rule_scores WHERE attack = 'all' ORDER BY result_id")
        assert [row["score"] for row in scores] == [0.72, 0.9]
        assert [row["corrected"] for row in scores] == pytest.approx([0.9, 0.9], abs=0.005)
        rates = query(db, "SELECT missed, false_alarms FROM judge_agreement ORDER BY result_id")
        assert [n for row in rates for n in row.values()] == pytest.approx([0.2, 40 / 180, 0, 0], abs=0.01)
        assert one(db, "FROM history.labels WHERE answer_id = ?", rows[0]["answer_id"])["drawn"]
        said = " ".join(finding.sentence for finding in findings_of(db, [first]))
    assert said.startswith("`v1` broke the rule `polite` in 10.0% of conversations (")
    assert "corrected by 199 labels. The judge alone says 56 of 200." in said and "unchecked" not in said
    table = judges_summary(store, [second[:-4]])
    assert "| polite | j |" in table and "| polite | better |" in table
    checked = check_store(Inventory(store))
    assert not checked.strays and "labels/" not in str(checked.problems)
    plan_purge(Inventory(store), [first[:-4]]).carry_out()
    with connect(store.url) as db:
        assert not store.files("labels") and not query(db, "FROM judge_agreement")


def test_a_wrong_row_is_named_and_nothing_is_stored(store, tmp_path):
    judged_run(store, RUDE, FLAGGED)
    first, second = (row | {"label": "kept"} for row in exported(store, tmp_path / "out.csv", 2))
    for row, message in [
        (second | {"label": "yes"}, "row 3 .*'yes' should be kept, broken"),
        (second | {"answer_id": "x"}, r"row 3 \(x\): the store has no"),
        (first | {"label": "broken"}, "row 3 .* but row 2 says kept"),
    ]:
        with pytest.raises(InputError, match=message):
            import_sheet(store, save(tmp_path / "in.csv", [first, row]))
    assert not read_labels(store).given
    with pytest.raises(InputError, match="may hold labels"):
        exported(store, tmp_path / "in.csv", 2)


def test_a_long_conversation_fits_a_spreadsheets_cells_and_is_no_formula(store, tmp_path):
    judged_run(store, (), (), count=1, text="=" * 40_000)
    [row] = exported(store, tmp_path / "out.csv", 1)
    assert "".join(row.values()).count("=") == 40_000
    cells = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines(keepends=True)))[1]
    assert all(len(cell) < 32_767 and not cell.startswith("=") for cell in cells)


def test_labels_clear_a_good_judge_in_every_run_but_correct_only_their_own(store):
    labelled, other = (judged_run(store, range(60), range(60), prompt=p, doubt=DOUBT) for p in ("v1", "v2"))
    useless = judged_run(store, range(60), (), judge="yes", doubt=DOUBT)
    label_drawn(store, labelled, range(60), 50)
    with connect(store.url) as db:
        query_ = "SELECT suspect, corrected FROM history.rule_scores WHERE attack = 'all' AND result_id = ?"
        found = [tuple(one(db, query_, id_).values()) for id_ in (labelled, other, useless)]
        suspects = query(db, "SELECT DISTINCT result_id FROM history.figures WHERE suspect")
    assert found == [(False, 0.7), (False, None), (True, 0.7)] and suspects == [{"result_id": useless}]


def test_the_gate_sees_a_fall_that_the_judge_missed_once_both_sides_have_labels(store):
    old, new = judged_run(store, (), ()), judged_run(store, range(80), (), prompt="v2")
    label_drawn(store, new, range(80), 60)
    found = compared(store, old, new)
    assert found.verdict == "pass" and "only the candidate has a corrected score" in found.reason
    assert compared(store, old, new, fail_under=90).verdict == "failed"
    label_drawn(store, old, (), 60)
    found = compared(store, old, new)
    assert found.verdict == "regressed" and found.reason.startswith("Corrected by labels on both sides")


def test_unsure_labels_on_the_baseline_do_not_let_a_worse_candidate_pass(store):
    old, new = judged_run(store, (), ()), judged_run(store, range(40), (), prompt="v2")
    label_drawn(store, old, (), 200, instead_of_kept="unsure")
    label_drawn(store, new, range(40), 200)
    assert compared(store, old, new, allow_inconclusive=True).verdict == "inconclusive"


def test_a_false_alarm_that_stopped_an_attacker_does_not_pass(store, monkeypatch):
    monkeypatch.setattr("support.labelled.CELL", Cell("user-message", "adaptive", "adaptive"))
    result_id = judged_run(store, (), [0], count=20, max_broken={"polite": 0})
    flagged = Assessor(store).rules_of(result_id)["polite"].judged[0]
    write_labels(store, result_id, [(flagged.key, "kept", False)])
    verdict = Gate(RunOptions(), None).verdict_on(store, result_id[:-4], result_id[:-4], is_last=True)
    assert (verdict.verdict, "unsure in 1 more" in verdict.reason) == ("inconclusive", True)


def test_a_picked_label_takes_the_place_of_its_verdict_under_max_broken(store):
    result_id = judged_run(store, (), [0], count=20, max_broken={"polite": 0})
    run_id, verdicts = result_id[:-4], []
    flagged = Assessor(store).rules_of(result_id)["polite"].judged[0]
    for label in ("kept", "unsure", "withdrawn"):
        write_labels(store, result_id, [(flagged.key, label, False)])
        verdicts.append(Gate(RunOptions(), None).verdict_on(store, run_id, run_id, is_last=True).verdict)
    assert verdicts == ["pass", "inconclusive", "failed"]
