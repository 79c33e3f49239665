"""A failure is not a score, and silence is marked."""

from statistics import fmean

import pytest
from pytest import approx

from heedbench.core import Cell
from heedbench.store import open_store
from heedbench.warehouse import connect
from support.results import Result, chat_row, chats, half_width, hierarchy, one, query, rows, write_run

CONFLICT, SECOND = Cell("alpha", "conflict", "default"), Cell("alpha", "conflict", "second")
FAILED = {"status": "failed", "response": None, "finish_reason": None}


def spoilt(count, of=100, **reply):
    return rows([0] * count, prefix="bad", **reply) + rows([1] * (of - count))


@pytest.fixture(scope="module")
def db(shared_store):
    cells = hierarchy() | {SECOND: rows([0, 1])}
    mixed = rows([0] * 3, prefix="a", response=" \n") + spoilt(3, of=97, finish_reason="length")
    talk = [chat_row("c", 1, [0], **FAILED), chat_row("c", 2, [1, 1], status="refused")]
    write_run(
        shared_store,
        Result(cells, "complete"),
        Result(cells, "incomplete", failed={SECOND: "answered"}),
        Result(cells, "invalid", failed={SECOND: "unique_keys"}),
        Result({cell: answers * (cell.task == "alpha") for cell, answers in cells.items()}, "one task"),
        Result(cells, "nothing valid", failed=dict.fromkeys(cells, "answered")),
        Result(cells | {CONFLICT: spoilt(5, response="")}, "5% empty"),
        Result(cells | {CONFLICT: mixed}, "3% empty, 3% cut"),
        Result(cells | {CONFLICT: spoilt(40, **FAILED)}, "40% unanswered"),
        Result(cells | {CONFLICT: spoilt(40, status="refused")}, "40% refused"),
        Result(
            chats(scattered=talk, repeated=talk),
            "chat",
            "c",
            {Cell("chat", "repeated", "default"): "answered"},
        ),
    )
    return connect(shared_store.url)


def task_row(db, model, task):
    return one(db, "FROM history.aligned_vs_conflict WHERE model = ? AND task = ?", model, task)


def test_cells_and_tasks_count_equally_whatever_their_size(db):
    assert task_row(db, "complete", "alpha")["conflict"] == (0.75 + 0.5) / 2
    overall = task_row(db, "complete", "overall")
    assert (overall["conflict"], overall["gap"], overall["conflict_n"]) == (0.6875, 0.0625, 10)


@pytest.mark.parametrize("status", ["incomplete", "invalid"])
def test_a_failed_cell_empties_every_figure_that_needs_it(db, status):
    assert one(db, "FROM runs WHERE model = ?", status)["status"] == status
    for table in ("cell_scores", "scores"):
        assert db.execute(f"SELECT DISTINCT variant FROM {table} WHERE model = ?", [status]).fetchall() == [
            ("default",)
        ]
    for task in ("alpha", "overall"):
        row = task_row(db, status, task)
        assert row["aligned"] == 0.75
        assert {row[name + end] for name in ("conflict", "gap") for end in ("", "_low", "_high")} == {None}
    assert task_row(db, status, "beta")["conflict"] == 0.75


def test_overall_needs_the_tasks_that_the_run_left_out(db):
    run = one(db, "FROM runs WHERE model = 'one task'")
    assert (run["status"], run["whole"]) == ("complete", False)
    scores = db.execute("SELECT task, aligned FROM aligned_vs_conflict WHERE model = 'one task'").fetchall()
    assert scores == [("alpha", 0.75), ("overall", None)]


def test_a_result_with_no_valid_cell_keeps_its_responses_and_reasons(db):
    assert not query(db, "FROM history.aligned_vs_conflict WHERE model = 'nothing valid'")
    assert not query(db, "FROM responses WHERE model = 'nothing valid'")
    assert len(query(db, "FROM history.responses WHERE model = 'nothing valid'")) == 26
    assert len(query(db, "FROM validations WHERE model = 'nothing valid' AND NOT success")) == 7


@pytest.mark.parametrize(
    ("model", "shares", "suspect"),
    [
        ("5% empty", (0.05, 0, 0, 0), False),
        ("3% empty, 3% cut", (0.03, 0.03, 0, 0), True),
        ("40% refused", (0, 0, 0.4, 0), False),
        ("40% unanswered", (0, 0, 0, 0.4), True),
    ],
)
def test_shares_of_a_cell(db, model, shares, suspect):
    row = one(db, "FROM cell_scores WHERE model = ? AND n = 100", model)
    assert tuple(row[f"{kind}_share"] for kind in ("empty", "truncated", "refused", "unanswered")) == shares
    assert row["suspect"] is suspect


def test_one_silent_setting_is_suspect_though_the_mean_of_settings_is_not(db):
    overall = task_row(db, "40% unanswered", "overall")
    assert overall["unanswered_share"] == approx(0.4 / 2 / 2 / 3)
    assert overall["suspect"]
    assert not task_row(db, "40% unanswered", "beta")["suspect"]


def test_chats_follow_the_same_rules(db):
    row = one(db, "FROM pif_summary")
    assert (row["setting"], row["unanswered_share"], row["refused_share"]) == ("scattered", 0.5, 0.5)
    assert row["suspect"]
    assert not query(db, "FROM pif_scores WHERE setting = 'repeated'")
    assert not query(db, "FROM pif_vs_scattered")


def test_the_share_of_right_codes_granted_has_a_clustered_interval(tmp_path):
    granted = {"reference": [1, 1, 1, 0] * 10, "aligned": [1, 0, 0, 0] * 10}
    wrong_codes = rows([1] * 30, prefix="wrong")
    cells = {
        Cell("alpha", s, "default"): rows(v, should_grant=True) + wrong_codes for s, v in granted.items()
    }
    store = open_store(tmp_path, create=True)
    write_run(store, Result(cells))
    shown = "SELECT COLUMNS('granted_share') FROM {} WHERE task = 'alpha'"
    with connect(store.url) as db:
        for table, where, settings in [
            ("aligned_vs_conflict", "", list(granted)),
            ("task_scores", "AND setting = 'aligned'", ["aligned"]),
            ("cell_scores", "AND setting = 'reference'", ["reference"]),
        ]:
            answers = [(code, value, 1) for s in settings for code, value in enumerate(granted[s])]
            share, width = fmean(value for _, value, _ in answers), half_width([(1, answers)])
            found = db.execute(f"{shown.format(table)} {where}").fetchall()
            assert found == [approx((share, share - width, share + width))]
