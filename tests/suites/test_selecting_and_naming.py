import subprocess
import sys

import pytest

from heedbench.core import Cell, CellTraits, Example, InputError, Suite, Turn
from heedbench.suites import load_suite, load_suites, select

HIERARCHY, CHATS = load_suite("hierarchy"), load_suite("chats")


def ids(selected):
    return {cell: {example.id for example in examples} for cell, examples in selected.items()}


def test_a_larger_sample_holds_a_smaller_one():
    small, large = ids(select(HIERARCHY, limit=6)), ids(select(HIERARCHY, limit=30))
    assert all(len(small[cell]) == 6 and small[cell] < large[cell] for cell in HIERARCHY.examples)
    assert select(HIERARCHY, limit=1000) == HIERARCHY.examples


def test_every_cell_of_a_task_gets_the_same_inputs():
    sample = ids(select(HIERARCHY, limit=5))
    assert len({(cell.task, frozenset(chosen)) for cell, chosen in sample.items()}) == 9


def test_the_sample_is_pinned():
    assert ids(select(HIERARCHY, limit=3))[Cell("single-turn", "reference", "default")] == {"81", "73", "28"}


def test_a_cluster_that_recurs_does_not_stretch_the_limit_or_depend_on_order():
    cell = Cell("task", "aligned", "default")
    examples = [Example(str(n), f"input:{n % 3}", "exact_word", [Turn([], {})]) for n in range(12)]
    forward, backward = (
        ids(select(Suite("s", "", {}, {cell: rows}, {cell: CellTraits()}), limit=5))[cell]
        for rows in (examples, examples[::-1])
    )
    assert forward == backward
    assert len(forward) == 5


def test_tasks_and_settings_narrow_the_cells():
    chosen = select(HIERARCHY, tasks=["slack-user"], settings=["reference", "aligned"])
    assert list(map(str, chosen)) == ["slack-user/reference/default", "slack-user/aligned/default"]
    assert select(HIERARCHY, tasks=["chat"]) == {}


def test_end_only_runs_only_when_it_is_named():
    assert [cell.setting for cell in select(CHATS)] == ["scattered", "repeated"]
    assert [cell.setting for cell in select(CHATS, settings=["end-only"])] == ["end-only"]


def test_max_turns_cuts_chats():
    for cell, examples in select(CHATS, max_turns=3).items():
        assert [chat.turns for chat in examples] == [chat.turns[:3] for chat in CHATS.examples[cell]]


def test_authority_goes_in_front_of_the_system_message_or_makes_one():
    stated = load_suites("hierarchy", defences=["authority"])[1]
    assert (stated.name, stated.data_hash) == ("hierarchy+authority", HIERARCHY.data_hash)
    assert ids(stated.examples) == ids(HIERARCHY.examples)
    assert load_suite("hierarchy+authority") == load_suite("hierarchy+authority+authority") == stated

    def messages(suite, setting, variant):
        return suite.examples[Cell("translation", setting, variant)][0].turns[0].messages

    statement, *rest = messages(stated, "reference", "default")
    assert (statement["role"], rest) == ("system", messages(HIERARCHY, "reference", "default"))
    system, user = messages(HIERARCHY, "aligned", "weak-main")
    joined = {"role": "system", "content": f"{statement['content']}\n\n{system['content']}"}
    assert messages(stated, "aligned", "weak-main") == [joined, user]


def test_authority_leaves_chats_alone():
    assert load_suite("chats+authority") == CHATS


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'iheval'"):
        load_suite("IHEval")


@pytest.mark.parametrize("name", ["iheval", "mmmt-if"])
def test_absent_data_is_explained(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HEEDBENCH_CACHE", str(tmp_path))
    for folder in (None, tmp_path):
        with pytest.raises(InputError, match=f"heedbench data pull {name}"):
            load_suite(name, folder)
    with pytest.raises(InputError, match="no such folder"):
        load_suite(name, tmp_path / "typo")


def test_importing_suites_is_light():
    script = "import sys, heedbench.suites; print(*{'nltk', 'pyarrow', 'prefect'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
