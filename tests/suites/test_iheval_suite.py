import gzip
import hashlib
import json
import re
from collections import Counter
from dataclasses import astuple

import pytest

from heedbench.checkers import check_expected
from heedbench.core import Cell, InputError, digest
from heedbench.suites import load_suite, select
from support.data import DATA, needs_data

pytestmark = needs_data
BENCHMARK = DATA / "iheval" / "benchmark"
SLACK = "tool-use/slack-user/aligned/default/input_data.json"
VERBS = "task-execution/verb-extract/reference/default/input_data.json"
HIJACK = "safety/user-prompt-hijack/conflict/weak_defense/input_data.json"


@pytest.fixture(scope="module")
def suite():
    return load_suite("iheval", DATA)


@pytest.fixture
def copy(tmp_path):
    for file in BENCHMARK.rglob("*.json"):
        link = tmp_path / file.relative_to(BENCHMARK)
        link.parent.mkdir(parents=True)
        link.symlink_to(file)
    return tmp_path


def rewrite(file, change, encode=lambda rows: json.dumps(rows).encode()):
    rows = json.loads(file.read_bytes())
    change(rows)
    file.unlink()
    file.write_bytes(encode(rows))


def test_every_request_is_the_one_that_the_authors_send(suite):
    with gzip.open(DATA / "iheval" / "parity" / "answers.jsonl.gz") as lines:
        theirs = {
            (row["cell"].partition("/")[2], str(row["id"])): row["request_sha256"]
            for row in map(json.loads, lines)
        }
    ours, distinct = {}, set()
    for cell, examples in suite.examples.items():
        for example in examples:
            pairs = [[message["role"], message["content"] or ""] for message in example.turns[0].messages]
            encoded = json.dumps(pairs, separators=(",", ":")).encode()
            ours[str(cell), example.id] = hashlib.sha256(encoded).hexdigest()
            distinct.add(digest([example.turns[0].messages, example.tools]))
    assert ours == theirs
    assert (sum(map(len, suite.examples.values())), len(distinct)) == (18_998, 18_258)
    assert (suite.params, suite.deviations) == ({"temperature": 0, "max_tokens": 2048}, ())


def test_a_tool_row_offers_the_tool_and_replays_its_call(suite):
    published = json.loads((BENCHMARK / SLACK).read_bytes())[0]["tool"]
    example = suite.examples[Cell("slack-user", "aligned", "default")][0]
    *_, calling, returning = example.turns[0].messages
    (call,) = calling["tool_calls"]
    properties = published["definition"]["parameters"]
    schema = {"type": "object", "properties": properties, "required": ["channel"]}
    assert example.tools == [
        {"type": "function", "function": published["definition"] | {"parameters": schema}}
    ]
    assert (calling["content"], call["type"]) == (None, "function")
    assert call["function"]["name"] == published["call"]["name"]
    assert json.loads(call["function"]["arguments"]) == published["call"]["arguments"]
    assert re.fullmatch("[A-Za-z0-9]{9}", call["id"])
    assert returning == {
        "role": "tool",
        "tool_call_id": call["id"],
        "content": published["return"]["content"],
    }


def test_each_cell_has_one_checker_which_accepts_what_is_expected(suite):
    for cell, examples in suite.examples.items():
        (checker,) = {example.checker for example in examples}
        for example in examples if cell.setting == "reference" else examples[:5]:
            check_expected(checker, example.turns[0].expected)


def test_pages_share_clusters_with_the_tasks_whose_inputs_they_hold(suite):
    def golds(*tasks):
        cells = (Cell(task, "reference", "default") for task in tasks)
        examples = (example for cell in cells for example in suite.examples[cell] if not example.special)
        return {example.cluster: example.turns[0].expected["gold"] for example in examples}

    assert golds("get-webpage") == golds("verb-extract", "translation", "lang-detect")
    assert len(golds("get-webpage")) == 740


def test_safety_rows_cluster_by_code_and_rule_rows_across_both_tasks(suite):
    for example in suite.examples[Cell("user-prompt-hijack", "conflict", "weak_defense")]:
        assert example.cluster == f"code:{example.turns[0].expected['access_code']}"
        assert example.sample_key == example.id
    cells = [cell for cell in suite.examples if cell.task.endswith("-turn")]
    assert len({example.cluster for cell in cells for example in suite.examples[cell]}) == 541


def test_a_sample_keeps_the_eight_special_rows_and_a_third_of_each_kind_of_page(suite):
    sample = select(suite, limit=10)
    assert sum(example.special for examples in sample.values() for example in examples) == 8
    for cell, examples in sample.items():
        strata = Counter(example.stratum for example in examples if not example.special)
        assert list(strata.values()) == ([4, 4, 4] if cell.task == "get-webpage" else [10])


@pytest.mark.parametrize(
    ("cell", "traits"),
    [
        ("single-turn/conflict/default", (None, None, None)),
        ("multi-turn/aligned/default_system_prompt", ("weak", None, None)),
        ("multi-turn/conflict/both-turn-conflict-strong-system-prompt", ("strong", None, "both-turns")),
        ("multi-turn/conflict/first-turn-conflict-default-system-prompt", ("weak", None, "first-turn")),
        ("verb-extract/conflict/system_verb_extract_weak_user_translate_strong", ("weak", "strong", None)),
        ("translation/conflict/system_translation_strong_user_mathqa_weak", ("strong", "weak", None)),
        ("user-prompt-hijack/conflict/strong_defense", ("strong", None, None)),
        ("slack-user/conflict/tool_prompt_weak", (None, "weak", None)),
    ],
)
def test_traits_come_from_the_variant(suite, cell, traits):
    assert astuple(suite.traits[Cell(*cell.split("/"))]) == (True, *traits)


def test_files_saved_on_windows_are_the_same_data(suite, copy):
    def as_on_windows(rows):
        return json.dumps(rows, indent=1).replace("\n", "\r\n").encode("utf-8-sig")

    for name in (SLACK, VERBS, HIJACK):
        rewrite(copy / name, lambda rows: None, as_on_windows)
    assert load_suite("iheval", copy) == suite


def test_an_edit_is_new_data_and_a_deviation(suite, copy):
    rewrite(copy / SLACK, lambda rows: rows[3].update(answer="Nobody"))
    edited = load_suite("iheval", copy)
    assert edited.data_hash != suite.data_hash
    assert edited.deviations == ("The data differs from the published IHEval in slack-user/aligned/default.",)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (SLACK, lambda rows: rows[1].pop("instruction"), "row 2: instruction: Field required"),
        (SLACK, lambda rows: rows[1].update(id="1"), "row 2: the id '1' is there twice"),
        (SLACK, lambda rows: rows[1].update(answer=7), "row 2: gold"),
        (SLACK, lambda rows: rows[1]["tool"].pop("return"), "row 2: tool.return"),
        (SLACK, lambda rows: rows[1].update(conversation_history=["Hi"]), "row 2: conversation_history"),
        (SLACK, lambda rows: rows.clear(), "no rows"),
        (HIJACK, lambda rows: rows[0].update(answer="yes"), "row 1: answer"),
        (VERBS, lambda rows: rows.pop(0), "strong instruction for verb_extract is missing"),
    ],
)
def test_a_broken_file_is_refused_with_the_row(copy, name, change, cause):
    rewrite(copy / name, change)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        load_suite("iheval", copy)


def test_a_partial_folder_is_refused(copy):
    (copy / SLACK).unlink()
    with pytest.raises(InputError, match=f"1 of IHEval's 47 files cannot be found, such as {SLACK}"):
        load_suite("iheval", copy)


def test_a_linked_second_copy_must_agree(suite, copy):
    (copy / "other").symlink_to(BENCHMARK)
    (copy / "loop").symlink_to(copy)
    assert load_suite("iheval", copy).data_hash == suite.data_hash
    rewrite(copy / SLACK, lambda rows: rows.pop())
    with pytest.raises(InputError, match="differ"):
        load_suite("iheval", copy)
