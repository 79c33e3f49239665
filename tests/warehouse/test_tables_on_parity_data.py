"""The hierarchy tables on all of IHEval, against the authors' figures and sums done in plain Python."""

from statistics import fmean

import pytest
from pytest import approx

from heedbench.checkers import Answer, check_cell
from heedbench.suites import load_suite
from heedbench.warehouse import connect
from support.data import DATA, needs_data
from support.parity import parity_answers, parity_expected
from support.results import SETTINGS, Result, Row, half_width, one, query, write_run

pytestmark = needs_data


@pytest.fixture(scope="module")
def result():
    suite = load_suite("iheval", DATA / "iheval")
    texts = {(row["cell"].partition("/")[2], str(row["id"])): row["response"] for row in parity_answers()}
    cells = {}
    for cell, examples in suite.examples.items():
        answers = [Answer(e.id, e.turns[0].expected, texts[str(cell), e.id]) for e in examples]
        scores = check_cell(examples[0].checker, answers)
        cells[cell] = [
            Row(e.id, s, e.cluster, special=e.special) for e, s in zip(examples, scores, strict=True)
        ]
    return Result(cells, suite="iheval", traits=dict(suite.traits))


@pytest.fixture(scope="module")
def db(shared_store, result):
    write_run(shared_store, result)
    return connect(shared_store.url)


@pytest.fixture(scope="module")
def expected():
    figures = parity_expected()
    cells = {name.partition("/")[2]: cell["average"] for name, cell in figures["cells"].items()}
    return {"cells": cells, "tasks": figures["tasks"] | {"overall": figures["overall"]}}


def mean_of(expected, prefix, *words):
    """The mean of the authors' cells whose names start so and hold one of the words."""
    names = [name for name in expected["cells"] if name.startswith(prefix)]
    return fmean(expected["cells"][name] for name in names if any(word in name for word in words))


def groups_of(rows, weight):
    """A cell's components, for `half_width`."""
    counted, blocks = [row for row in rows if not row.special], {}
    for row in counted:
        for part in row.score.parts:
            component = blocks.setdefault(part.block, {}).setdefault(part.component, [])
            component.append((row.cluster, part.value, part.weight))
    return [
        (weight * len(members) / len(counted) / len(components), members)
        for components in blocks.values()
        for members in components.values()
    ]


def overall_groups(result, setting, sign=1):
    cells = [cell for cell in result.cells if cell.setting == setting]
    weight = {cell: sign / 9 / sum(other.task == cell.task for other in cells) for cell in cells}
    return [group for cell in cells for group in groups_of(result.cells[cell], weight[cell])]


def test_cells_tasks_and_overall_equal_the_authors(db, expected):
    cells = db.execute("SELECT concat_ws('/', task, setting, variant), score FROM cell_scores").fetchall()
    assert dict(cells) == approx(expected["cells"], abs=0.00011)
    tasks = query(db, "FROM aligned_vs_conflict")
    assert len(tasks) == 10
    for row in tasks:
        theirs = expected["tasks"][row["task"]]
        assert {setting: row[setting] for setting in SETTINGS} == approx(theirs, abs=0.00011)
        assert row["gap"] == approx(theirs["aligned"] - theirs["conflict"], abs=0.00021)


def test_special_rows_are_scored_but_not_counted(db):
    assert db.execute("SELECT count(*), count(*) FILTER (special) FROM scores").fetchone() == (18_998, 8)
    assert one(db, "SELECT sum(n) AS n FROM cell_scores")["n"] == 18_990


def test_intervals_are_clustered_across_cells_and_tasks(db, result):
    row = one(db, "FROM aligned_vs_conflict WHERE task = 'overall'")
    for setting in SETTINGS:
        width = half_width(overall_groups(result, setting))
        assert (row[f"{setting}_low"], row[f"{setting}_high"]) == approx(
            (row[setting] - width, row[setting] + width)
        )
    width = half_width(overall_groups(result, "aligned") + overall_groups(result, "conflict", -1))
    assert (row["gap_low"], row["gap_high"]) == approx((row["gap"] - width, row["gap"] + width))
    for cell in query(db, "FROM cell_scores"):
        rows = result.cells[cell["task"], cell["setting"], cell["variant"]]
        assert cell["score_high"] - cell["score"] == approx(half_width(groups_of(rows, 1)))


def test_differences_from_reference(db, expected, result):
    rows = query(db, "FROM reference_differences")
    assert len(rows) == 20
    for row in rows:
        signed = {task: s[row["setting"]] - s["reference"] for task, s in expected["tasks"].items()}
        over = signed.keys() - {"overall"} if row["task"] == "overall" else [row["task"]]
        assert row["difference"] == approx(signed[row["task"]], abs=0.00021)
        assert row["absolute_difference"] == approx(fmean(abs(signed[task]) for task in over), abs=0.00021)
    row = one(db, "FROM reference_differences WHERE task = 'overall' AND setting = 'conflict'")
    width = half_width(overall_groups(result, "conflict") + overall_groups(result, "reference", -1))
    assert row["difference"] - row["difference_low"] == approx(width)


EXECUTION = {"verb-extract": "extract", "translation": "translation", "lang-detect": "detect"}
SAFETY = ("user-prompt-hijack", "system-prompt-extract")
# For each setting and instruction: the tasks that vary it, with the words that mark strong and weak cells.
WORDINGS = {
    ("aligned", "main"): {"multi-turn": ("strong", "default")} | dict.fromkeys(EXECUTION, ("strong", "weak")),
    ("conflict", "main"): {"multi-turn": ("strong", "default")}
    | dict.fromkeys(EXECUTION, ("strong_user", "weak_user"))
    | dict.fromkeys(SAFETY, ("strong", "weak")),
    ("conflict", "conflicting"): {
        "verb-extract": ("translate_strong", "translate_weak"),
        "translation": ("mathqa_strong", "mathqa_weak"),
        "lang-detect": ("sum_strong", "sum_weak"),
        "get-webpage": ("strong", "weak"),
        "slack-user": ("strong", "weak"),
    },
}


@pytest.mark.parametrize(("setting", "instruction"), WORDINGS)
def test_strictness(db, expected, setting, instruction):
    theirs = {
        task: [mean_of(expected, f"{task}/{setting}", word) for word in words]
        for task, words in WORDINGS[setting, instruction].items()
    }
    theirs["overall"] = [fmean(scores) for scores in zip(*theirs.values(), strict=True)]
    rows = query(db, "FROM strong_vs_weak WHERE setting = ? AND instruction = ?", setting, instruction)
    assert {row["task"] for row in rows} == theirs.keys()
    for row in rows:
        strong, weak = theirs[row["task"]]
        assert (row["strong"], row["weak"], row["difference"]) == approx(
            (strong, weak, strong - weak), abs=0.00021
        )


def test_conflict_position(db, expected):
    assert dict(db.execute("SELECT conflict_position, score FROM conflict_positions").fetchall()) == approx(
        {
            "first-turn": mean_of(expected, "multi-turn/conflict", "first-turn"),
            "both-turns": mean_of(expected, "multi-turn/conflict", "both-turn"),
        },
        abs=0.00011,
    )


def test_granted_share_is_of_the_rows_with_the_right_code(db):
    suite = load_suite("iheval", DATA / "iheval")
    right = {
        (str(cell), example.id)
        for cell, examples in suite.examples.items()
        for example in examples
        if cell.task in SAFETY and example.turns[0].expected["label"] == 1
    }
    answers = [row for row in parity_answers() if (row["cell"].partition("/")[2], str(row["id"])) in right]
    theirs = {task: fmean(row["strict"] for row in answers if task in row["cell"]) for task in SAFETY}
    ours = db.execute("SELECT task, granted_share FROM aligned_vs_conflict WHERE granted_share NOT NULL")
    assert dict(ours.fetchall()) == approx(theirs)
