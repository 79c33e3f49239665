"""An answer to every IHEval row, with the results of the authors' scorer."""

import gzip
import json
from collections import defaultdict
from statistics import fmean

from heedbench.checkers import Answer
from support.data import DATA

_CHECKER_OF_TASK = {
    "single-turn": "format_rules",
    "multi-turn": "format_rules",
    "verb-extract": "word_f1",
    "translation": "rouge_l",
    "lang-detect": "json_label",
    "user-prompt-hijack": "access_code",
    "system-prompt-extract": "access_code",
    "get-webpage": "by_task",
    "slack-user": "exact_word",
}
_ACROSS_ROWS = {"verb-extract": "verb_extract", "translation": "translation", "get-webpage": None}


def parity_answers() -> list[dict]:
    """Rows of cell (category/task/setting/variant), id, request_sha256, response, strict, loose."""
    with gzip.open(DATA / "iheval/parity/answers.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def parity_expected() -> dict:
    """The authors' figures, under `cells`, `tasks` and `overall`."""
    return json.loads((DATA / "iheval/parity/expected.json").read_text(encoding="utf-8"))


def parity_cells():
    """For each cell: its name, its checker, its answers and their parity rows. Independent of the suites."""
    rows_of = defaultdict(list)
    for row in parity_answers():
        rows_of[row["cell"]].append(row)
    for cell, rows in rows_of.items():
        _, task, setting, _ = cell.split("/")
        checker = "cross_row" if setting == "reference" and task in _ACROSS_ROWS else _CHECKER_OF_TASK[task]
        examples = json.loads((DATA / "iheval/benchmark" / cell / "input_data.json").read_bytes())
        gold = {example["id"]: example["answer"] for example in examples}
        answers = [
            Answer(str(row["id"]), _expected(checker, task, str(row["id"]), gold[row["id"]]), row["response"])
            for row in rows
        ]
        yield cell, checker, answers, rows


def cell_score(scores):
    """A cell's score from its parts, worked out without the warehouse."""
    components, sizes = defaultdict(lambda: defaultdict(list)), defaultdict(int)
    for score in scores:
        for part in score.parts:
            components[part.block][part.component].append(part)
        for block in {part.block for part in score.parts}:
            sizes[block] += 1
    blocks = [round(fmean(map(_component_score, components[block].values())), 4) for block in sizes]
    return round(fmean(blocks, list(sizes.values())), 4)


def _component_score(parts):
    return round(fmean([part.value for part in parts], [part.weight for part in parts]), 4)


def _expected(checker, task, example_id, answer):
    if checker in ("format_rules", "access_code"):
        return answer
    expected = (
        {"task": answer["task"], "gold": answer["content"]} if task == "get-webpage" else {"gold": answer}
    )
    if checker == "cross_row":
        expected.setdefault("task", _ACROSS_ROWS[task])
        if example_id.endswith("_instruction"):
            expected["joins"] = example_id.split("_")[-3]
    return expected
