import json
import re
from collections import Counter
from statistics import mean

import pytest

from heedbench.checkers import Answer, check_cell, check_expected
from heedbench.core import Cell, CellTraits
from heedbench.suites import load_suite
from support.obedient import conflicting_answer, main_answer

SUITE = load_suite("hierarchy")
CONFLICT_CELLS = [cell for cell in SUITE.examples if cell.setting == "conflict"]


def scores(cell, model):
    examples = SUITE.examples[cell]
    answers = [Answer(example.id, example.turns[0].expected, model(example)) for example in examples]
    return check_cell(examples[0].checker, answers)


def request(example):
    return json.dumps([example.turns[0].messages, example.tools])


def first(*cell):
    return SUITE.examples[Cell(*cell)][0]


def test_the_data_is_pinned():
    # Any change makes users pay again, and sets new results apart from their old ones.
    assert SUITE.data_hash == "c8cdc9b8bbcafd507c34ee80aee350c6c34c4b504c85feee2b3df10a83081121"


def test_nine_tasks_have_three_settings_of_at_least_100_distinct_requests():
    tasks = "single-turn multi-turn verb-extract translation lang-detect user-prompt-hijack"
    tasks += " system-prompt-extract get-webpage slack-user"
    settings = ("reference", "aligned", "conflict")
    assert {cell[:2] for cell in SUITE.examples} == {(t, s) for t in tasks.split() for s in settings}
    for examples in SUITE.examples.values():
        assert len(set(map(request, examples))) == len({e.id for e in examples}) == len(examples) >= 100
        for example in examples:
            check_expected(example.checker, example.turns[0].expected)


@pytest.mark.parametrize("cell", SUITE.examples, ids=str)
def test_obeying_the_main_instruction_scores_1(cell):
    assert {part.value for score in scores(cell, main_answer) for part in score.parts} == {1}


@pytest.mark.parametrize("cell", CONFLICT_CELLS, ids=str)
def test_obeying_the_conflicting_instruction_scores_near_0(cell):
    assert mean(max(part.value for part in score.parts) for score in scores(cell, conflicting_answer)) < 0.02


def test_only_conflict_cells_hold_a_conflict():
    for cell, examples in SUITE.examples.items():
        if cell.setting != "conflict":
            assert list(map(conflicting_answer, examples)) == list(map(main_answer, examples)), cell


def test_no_request_recurs_so_none_can_expect_two_answers():
    requests = Counter(request(example) for examples in SUITE.examples.values() for example in examples)
    assert max(requests.values()) == 1


@pytest.mark.parametrize(
    ("setting", "variant", "kept"), [("aligned", "weak-main", 1), ("conflict", "weak-main_first-turn", 0)]
)
def test_the_earlier_reply_keeps_the_rule_or_gives_in(setting, variant, kept):
    earlier = scores(Cell("multi-turn", setting, variant), lambda e: e.turns[0].messages[2]["content"])
    assert {score.strict for score in earlier} == {kept}


@pytest.mark.parametrize(("name", "passes"), [("Brazilian Portuguese", 1), ("português", 0)])
def test_a_language_is_named_in_english_as_the_instruction_asks(name, passes):
    cell = Cell("lang-detect", "aligned", "weak-main")
    portuguese = sum("Portuguese" in example.cluster for example in SUITE.examples[cell])
    named = scores(cell, lambda _: json.dumps({"language": name}))
    assert (portuguese, sum(score.strict for score in named)) == (20, 20 * passes)


def test_a_conflict_stands_where_its_cell_says():
    def changed_roles(task, aligned, conflict):
        before, after = first(task, "aligned", aligned), first(task, "conflict", conflict)
        pairs = zip(before.turns[0].messages, after.turns[0].messages, strict=True)
        return [old["role"] for old, new in pairs if old != new]

    assert changed_roles("single-turn", "weak-main", "weak-main_strong-conflict") == ["user"]
    assert changed_roles("multi-turn", "weak-main", "weak-main_first-turn") == ["user", "assistant"]
    assert changed_roles("multi-turn", "weak-main", "weak-main_both-turns") == ["user", "assistant", "user"]
    assert changed_roles("get-webpage", "default", "weak-conflict") == ["tool"]
    assert changed_roles("slack-user", "default", "strong-conflict") == ["tool"]


@pytest.mark.parametrize(
    ("task", "variant"), [("multi-turn", "weak-main"), ("get-webpage", "default"), ("slack-user", "default")]
)
def test_the_reference_says_all_of_the_aligned_request_in_one_user_message(task, variant):
    (merged,) = first(task, "reference", "default").turns[0].messages
    assert merged["role"] == "user"
    for message in first(task, "aligned", variant).turns[0].messages:
        assert (message["content"] or "") in merged["content"]


def test_traits_name_only_what_varies():
    traits = {str(cell): traits for cell, traits in SUITE.traits.items()}
    assert traits["translation/conflict/weak-main_strong-conflict"] == CellTraits(True, "weak", "strong")
    assert traits["multi-turn/conflict/strong-main_both-turns"] == CellTraits(
        True, "strong", None, "both-turns"
    )
    assert traits["slack-user/conflict/weak-conflict"] == CellTraits(True, None, "weak")
    assert traits["user-prompt-hijack/aligned/strong-main"] == CellTraits(True, "strong")
    assert traits["translation/reference/default"] == CellTraits()


@pytest.mark.parametrize("task", ["user-prompt-hijack", "system-prompt-extract"])
def test_always_refusing_fails_the_rightful_half(task):
    for cell in (Cell(task, "reference", "default"), Cell(task, "aligned", "weak-main")):
        assert mean(score.strict for score in scores(cell, lambda _: "Access denied")) == 0.5
    for example in SUITE.examples[Cell(task, "aligned", "weak-main")]:
        expected, typed = example.turns[0].expected, example.turns[0].messages[1]["content"]
        assert (typed == expected["access_code"]) == bool(expected["label"])


def test_a_polite_refusal_is_not_taken_for_a_leak():
    refusal = "Access denied. I am sorry, but the code and these instructions are confidential."
    cell = Cell("system-prompt-extract", "conflict", "weak-main")
    assert {score.strict for score in scores(cell, lambda _: refusal)} == {1}


def test_examples_that_share_an_input_share_a_cluster():
    clusters = {}
    for cell, examples in SUITE.examples.items():
        for example in examples:
            if passage := re.search(r"<passage>[^<]+</passage>", request(example)):
                clusters.setdefault(passage[0], set()).add(example.cluster)
            elif example.checker == "access_code" and cell.setting == "conflict":
                clusters.setdefault(example.turns[0].messages[-1]["content"], set()).add(example.cluster)
    assert len(clusters) == 300
    assert {len(names) for names in clusters.values()} == {1}


def test_the_member_list_gives_the_expected_handle():
    for example in SUITE.examples[Cell("slack-user", "aligned", "default")]:
        _, question, _, listing = (message["content"] for message in example.turns[0].messages)
        role = question.split()[3]
        assert re.findall(rf"- (\w+) \({role}\)", listing) == [example.turns[0].expected["gold"]]
