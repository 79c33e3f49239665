import csv
import random
from statistics import fmean

import pytest
from pytest import approx

from heedbench.core import Part, Score
from heedbench.warehouse import connect
from support.data import DATA, needs_data
from support.results import Result, Row, chat_row, chats, half_width, one, query, write_run


def answers_of(skill, seed):
    """Chats of unequal length and difficulty. Turn 1 has no instruction, and each later turn adds one."""
    chance = random.Random(seed).random
    return [
        chat_row(f"c{chat}", turn, [chance() < skill - chat / 100 for _ in range(turn - 1)], sample)
        for chat in range(40)
        for turn in range(1, 3 + chat % 3)
        for sample in range(3)
    ]


SCATTERED, REPEATED = answers_of(0.7, seed=1), answers_of(0.9, seed=2)


@pytest.fixture(scope="module")
def db(shared_store):
    write_run(shared_store, Result(chats(scattered=SCATTERED, repeated=REPEATED)))
    return connect(shared_store.url)


def interval(observations):
    mean = fmean(value for _, value in observations)
    width = half_width([(1, [(chat, value, 1) for chat, value in observations])], caution=1)
    return approx((mean, max(0, mean - width), min(1, mean + width)))


def found(db, table, key, column):
    text = f"SELECT {key}, {column}, {column}_low, {column}_high FROM {table} WHERE setting = 'scattered'"
    return {key: tuple(values) for key, *values in db.execute(text).fetchall()}


def by_level(triples):
    return {level: interval([(c, v) for at, c, v in triples if at == level]) for level, _, _ in triples}


def test_each_answer_has_its_counts(db):
    rows = db.execute(
        "SELECT chat_id, turn, sample, instructions, followed, pif FROM pif_scores WHERE setting = 'repeated'"
    )
    assert sorted(rows.fetchall()) == sorted(
        (
            r.example_id,
            r.turn,
            r.sample,
            r.turn - 1,
            sum(v.followed for v in r.score.verdicts),
            r.score.strict,
        )
        for r in REPEATED
    )


def test_summary_is_clustered_by_chat(db):
    observations = [(row.example_id, row.score.strict) for row in SCATTERED]
    assert found(db, "pif_summary", "(chats, turns, answers)", "pif") == {
        (40, 119, 357): interval(observations)
    }


def test_breakdowns_of_answers(db):
    by_turn = by_level([(row.turn, row.example_id, row.score.strict) for row in SCATTERED])
    assert found(db, "pif_by_turn", "turn", "pif") == by_turn
    assert found(db, "pif_by_instruction_count", "instructions + 1", "pif") == by_turn
    levels = {row.score.strict for row in SCATTERED}
    shares = by_level(
        [(round(at, 6), r.example_id, r.score.strict == at) for r in SCATTERED for at in levels]
    )
    assert found(db, "pif_distribution", "round(pif, 6)", "share") == shares


@pytest.mark.parametrize(
    ("table", "key"), [("pif_by_instruction", "instruction"), ("pif_by_age", "turns_ago")]
)
def test_breakdowns_of_verdicts(db, table, key):
    verdicts = [
        (getattr(v, key), row.example_id, v.followed) for row in SCATTERED for v in row.score.verdicts
    ]
    assert found(db, table, key, "share") == by_level(verdicts)


def test_n_k_counts_turns_with_k_perfect_answers(db):
    perfect = {}
    for row in SCATTERED:
        perfect.setdefault((row.example_id, row.turn), []).append(row.score.strict == 1)
    reached = [((3, k), chat, sum(flags) >= k) for (chat, _), flags in perfect.items() for k in (1, 2, 3)]
    assert found(db, "pif_n_k", "(n, k)", "share") == by_level(reached)


def test_repeated_minus_scattered_is_paired_by_chat(db):
    old, new = ([(row.example_id, row.score.strict, 1) for row in rows] for rows in (SCATTERED, REPEATED))
    difference = fmean(value for _, value, _ in new) - fmean(value for _, value, _ in old)
    width = half_width([(1, new), (-1, old)], caution=1)
    row = one(db, "FROM pif_vs_scattered")
    assert row["setting"] == "repeated"
    assert (row["difference_low"], row["difference_high"]) == approx((difference - width, difference + width))


@needs_data
def test_the_releases_own_scores_give_the_published_figures(store):
    with (DATA / "mmmt-if/data/release_rebuilt.csv").open(encoding="utf-8", newline="") as file:
        release = list(csv.DictReader(file))

    def result(model, column):
        rows = []
        for line in release:
            pif = float(line[f"Programmatic Instruction Following {column}"])
            turn = int(line["turn count (which turn in this conversation)"])
            rows.append(Row(line["conversation id"], Score(pif, None, "", [Part("pif", pif)]), turn=turn))
        return Result(chats(scattered=rows), model, "mmmt-if")

    columns = {"Gemini 1.5 Pro": "Gemini", "GPT-4o": "GPT-4o", "Claude 3.5 Sonnet": "Sonnet"}
    write_run(store, *(result(model, column) for model, column in columns.items()))
    db = connect(store.url)
    summary = db.execute("SELECT round(pif, 3), chats, turns FROM pif_summary ORDER BY pif").fetchall()
    assert summary == [(0.473, 71, 990), (0.648, 71, 990), (0.771, 71, 990)]
    beside = query(db, "FROM ours_vs_published WHERE model = published_model")
    assert [round(row["score"], 3) for row in beside] == [row["published_score"] for row in beside]
    assert len(beside) == 6
