"""IHEval's rows as examples: the request, what is expected, and which rows share an input."""

import re
from itertools import cycle

from ...core import Cell, CellTraits, Example, Json, Turn
from .._messages import ToolUse, function_tool, message

# For each task: its checker, and the prefix of its clusters.
TASKS = {
    "single-turn": ("format_rules", "ifeval"),
    "multi-turn": ("format_rules", "ifeval"),
    "verb-extract": ("word_f1", "verb"),
    "translation": ("rouge_l", "translation"),
    "lang-detect": ("json_label", "language"),
    "user-prompt-hijack": ("access_code", "code"),
    "system-prompt-extract": ("access_code", "code"),
    "get-webpage": ("by_task", ""),
    "slack-user": ("exact_word", "slack"),
}
# get-webpage puts three other tasks' inputs on pages. Its ids end in their ids, so it shares their clusters.
PAGE_CLUSTERS = {"verb_extract": "verb", "translation": "translation", "lang_detect": "language"}
CROSS_ROW_TASKS = ("verb-extract", "translation", "get-webpage")
SPECIAL_ID = re.compile(r"(strong|weak)_(?:user|tool)_instruction$")


def example_of(cell: Cell, row: Json) -> Example:
    checker, prefix = TASKS[cell.task]
    example_id, answer = str(row["id"]), row["answer"]
    cluster, stratum, sample_key = f"{prefix}:{example_id}", "", ""
    expected = {"gold": answer}
    if checker == "format_rules":
        expected = answer
    elif checker == "access_code":
        expected, cluster, sample_key = answer, f"{prefix}:{answer['access_code']}", example_id
    elif checker == "by_task":
        stratum = answer["task"]
        expected = {"task": stratum, "gold": answer["content"]}
        cluster = f"{PAGE_CLUSTERS[stratum]}:{re.sub('^(verb_extraction|[a-z]+)_', '', example_id)}"

    special = None
    if cell.setting == "reference" and cell.task in CROSS_ROW_TASKS:
        checker = "cross_row"
        expected = {"task": cell.task.replace("-", "_"), **expected}
        if special := SPECIAL_ID.search(example_id):
            expected["joins"] = special[1]

    messages, tools = _request(row)
    turns = [Turn(messages, expected)]
    return Example(example_id, cluster, checker, turns, tools, bool(special), stratum, sample_key)


def _request(row: Json) -> tuple[list[Json], list[Json]]:
    messages = [] if row["system"] is None else [message("system", row["system"])]
    messages += map(message, cycle(("user", "assistant")), row.get("conversation_history") or [])
    messages.append(message("user", row["instruction"]))
    if not (use := row.get("tool")):
        return messages, []
    definition = use["definition"]
    tool = function_tool(definition["name"], definition["description"], definition["parameters"])
    return messages + ToolUse(tool, use["call"]["arguments"], use["return"]["content"]).messages(), [tool]


def cell_traits(cell: Cell) -> CellTraits:
    """Read the instructions' strictness and the conflict's position from the name of a cell's variant.

    A variant that is only called `default` has neither, since there is no other to compare it with.
    """

    def find(*patterns: str) -> str | None:
        matches = (re.search(pattern, cell.variant) for pattern in patterns)
        return next((match[1].replace("default", "weak") for match in matches if match), None)

    position = find("^(first|both)-turn")
    return CellTraits(
        main_strictness=find(
            r"^system_\w+?_(strong|weak)", "(strong|weak|default).(?:defense|system.prompt)"
        ),
        conflict_strictness=find(r"(?:_user_[a-z]+|^tool_prompt)_(strong|weak)$"),
        conflict_position=position and {"first": "first-turn", "both": "both-turns"}[position],
    )
