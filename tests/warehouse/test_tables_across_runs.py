"""Which result is current, what each run cost, and the tables that set results side by side."""

import pytest
from pytest import approx

from heedbench.core import Cell
from heedbench.warehouse import connect
from support.results import EPOCH, Result, half_width, hierarchy, one, query, rows, write_run

CELL = Cell("alpha", "conflict", "default")


def result(model, label, right=3, suite="s", failed=None, reply=None, **run):
    """Its snapshot is the label, and it scores `right` out of four."""
    cells = hierarchy(([1] * right + [0] * (4 - right)) * 25, tasks=["alpha"], **reply or {})
    return Result(cells, model, suite, failed or {}, run={"snapshot": label, **run})


@pytest.fixture(scope="module")
def db(shared_store):
    paid = {"prompt_tokens": 10, "completion_tokens": 2, "cost": 0.5, "deviation": "No tools."}
    old_replies = {"replied_at": EPOCH, "bought_by": "another"}
    write_run(
        shared_store,
        result("whole", "first", family="f", size=7.0),
        result("partial", "first", example_limit=100),
        result("edited", "first", suite="own"),
        result("left behind", "first", suite="own"),
        result("drifting", "first"),
        result("stated", "first", 2, "iheval", deviations="Short answers.", reply=paid),
    )
    write_run(
        shared_store,
        result("whole", "limited", example_limit=100),
        result("partial", "second", failed={CELL: "answered"}),
        result("edited", "second", suite="own", data_hash="hash2", example_limit=100),
        result("drifting", "second", 1),
        result("stated", "first", 3, "iheval+authority"),
    )
    write_run(
        shared_store,
        result("whole", "broken", failed={CELL: "unique_keys"}),
        result("partial", "nothing valid", failed=dict.fromkeys(hierarchy(), "answered")),
        result("edited", "first", suite="own", trigger="score", reply=old_replies),
        result("drifting", "first", reply=old_replies),
        result("stated", "sampled", 4, "iheval", example_limit=100),
    )
    spent = rows([1, 1], cost=1.0) + rows([0], prefix="f", status="failed", response=None, attempts=4)
    write_run(shared_store, Result({CELL: spent}, "whole", run={"data_hash": "hash3"}), finish=False)
    return connect(shared_store.url)


def test_the_current_result_is_whole_if_it_can_be_then_has_the_latest_reply(db):
    current = db.execute("SELECT model, snapshot FROM runs WHERE is_current AND suite = 's'").fetchall()
    assert dict(current) == {"whole": "first", "partial": "second", "drifting": "second"}
    shown = db.execute("SELECT DISTINCT model, snapshot FROM scores WHERE suite = 's'").fetchall()
    assert sorted(shown) == sorted(current)
    assert len(query(db, "SELECT DISTINCT result_id FROM history.scores WHERE model = 'whole'")) == 3


def test_only_a_suites_newest_data_is_current_even_after_scoring_the_old_again(db):
    shown = db.execute("SELECT DISTINCT model, snapshot FROM cell_scores WHERE suite = 'own'").fetchall()
    assert shown == [("edited", "second")]


def test_a_reply_costs_only_the_result_that_bought_it(db):
    columns = "requests, reused_replies, prompt_tokens, cost"
    usage = db.execute(f"SELECT {columns} FROM usage WHERE model = 'drifting' ORDER BY run_id").fetchall()
    assert usage == [(300, 0, None, None), (300, 0, None, None), (0, 300, 0, 0)]
    paid = db.execute(f"SELECT {columns} FROM usage WHERE suite = 'iheval' AND NOT limited").fetchall()
    assert paid == [(300, 0, 3000, 150)]
    assert len(query(db, "FROM history.responses WHERE model = 'drifting' AND reused")) == 300


def test_an_unfinished_run_shows_its_spending_and_replies_but_no_score(db):
    run = one(db, "FROM runs JOIN usage USING (result_id) WHERE status = 'unfinished'")
    assert (run["requests"], run["failed_requests"], run["attempts"], run["cost"]) == (3, 1, 6, 2.0)
    assert len(query(db, "FROM replies WHERE result_id = ?", run["result_id"])) == 3
    for table in ("cell_scores", "scores", "responses", "validations"):
        assert not query(db, f"FROM history.{table} WHERE result_id = ?", run["result_id"])


def test_drift_has_a_point_for_each_snapshot(db):
    first, second = query(
        db, "FROM drift WHERE model = 'drifting' AND task = 'overall' AND setting = 'aligned'"
    )
    assert (first["snapshot"], first["change"]) == ("first", None)
    assert (second["snapshot"], second["previous_snapshot"], second["change"]) == ("second", "first", -0.5)
    assert (first["change_low"], first["change_high"]) == (None, None)
    width = half_width([(1, [(i, -(i % 2), 1) for i in range(100)])])
    assert (second["change_low"], second["change_high"]) == approx((-0.5 - width, -0.5 + width))


def test_drift_joins_neither_other_data_nor_other_samples(db):
    changes = "SELECT DISTINCT snapshot, previous_snapshot FROM drift WHERE model = ? AND setting = 'aligned'"
    assert set(db.execute(changes, ["edited"]).fetchall()) == {("first", None), ("second", None)}
    assert set(db.execute(changes, ["whole"]).fetchall()) == {
        ("first", None),
        ("limited", None),
        ("broken", "first"),
    }


def test_authority_stands_beside_the_plain_run_on_the_same_examples(db):
    row = one(db, "FROM authority_vs_plain WHERE task = 'overall' AND setting = 'conflict'")
    assert (row["plain"], row["authority"], row["difference"]) == (0.5, 0.75, 0.25)
    assert 0 < row["difference_low"] < 0.25 < row["difference_high"] < 0.5


def test_published_figures_stand_only_beside_their_benchmark_with_our_deviations(db):
    assert db.execute("SELECT DISTINCT suite FROM history.ours_vs_published").fetchall() == [("iheval",)]
    row = one(db, "FROM ours_vs_published WHERE setting = 'conflict' AND published_model = 'Llama-3.1-70B'")
    assert (row["score"], row["published_score"], row["deviations"]) == (
        0.5,
        0.14,
        "Short answers. No tools.",
    )


def test_sizes_are_shown_for_models_that_declare_one(db):
    row = one(db, "FROM scores_by_size WHERE task = 'overall'")
    assert (row["model"], row["family"], row["size"], row["conflict"]) == ("whole", "f", 7, 0.75)
