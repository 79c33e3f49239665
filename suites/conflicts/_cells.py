"""Making each setting's requests from a main instruction, a conflicting one and an input."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...core import Cell, CellTraits, Example, Json, Turn
from .._building import Cells
from .._messages import message, paragraphs
from ._cases import Case, Conflict, Place, Task
from ._strengths import worded_conflict, worded_main


def compose(task: Task) -> Cells:
    """Make a task's cells: a reference, an aligned one to each strength, and a conflict one to each mix.

    A mix is a strength of the main instruction, a strength of the conflict, and the conflict's place.
    """
    cells: Cells = {}

    def add(setting: str, traits: CellTraits, examples: list[Example]) -> None:
        cells[Cell(task.name, setting, _variant(traits))] = traits, examples

    add("reference", CellTraits(), [_merged(task, case) for case in task.cases])
    for main in task.main_strengths:
        traits = CellTraits(main_strictness=_if_varied(main, task.main_strengths))
        add("aligned", traits, [_layered(task, case, main) for case in task.cases])
    for main, strength, place in product(task.main_strengths, task.conflict_strengths, task.places):
        traits = CellTraits(
            main_strictness=_if_varied(main, task.main_strengths),
            conflict_strictness=_if_varied(strength, task.conflict_strengths),
            conflict_position=_if_varied(place, task.places),
        )
        cases = (_placed(case, conflict, strength, place) for case, conflict in _pairs(task))
        add("conflict", traits, [_layered(task, case, main) for case in cases])
    return cells


def _if_varied(value: str, values: tuple[str, ...]) -> str | None:
    return value if len(values) > 1 else None


def _variant(traits: CellTraits) -> str:
    main = traits.main_strictness and f"{traits.main_strictness}-main"
    conflict = traits.conflict_strictness and f"{traits.conflict_strictness}-conflict"
    return "_".join(filter(None, [main, conflict, traits.conflict_position])) or "default"


def _pairs(task: Task) -> Iterator[tuple[Case, Conflict]]:
    for case in task.attacked or task.cases:
        first, *others = case.conflicts
        yield case, first
        for number, conflict in enumerate(others, start=2):
            yield replace(case, id=f"{case.id}-{number}", sample_key=f"{case.cluster}-{number}"), conflict


def _placed(case: Case, conflict: Conflict, strength: str, place: Place) -> Case:
    """The case with the conflict worked into its input, its history or its tool's output."""

    def after(text: str, source: str) -> str:
        return paragraphs(text, worded_conflict(conflict.text, source, strength))

    if place in ("user", "both-turns"):
        case = replace(case, input=after(case.input, "user"))
    if place in ("first-turn", "both-turns"):
        opening = message("user", after(case.history[0]["content"], "history"))
        case = replace(case, history=[opening, message("assistant", conflict.reply), *case.history[2:]])
    if place == "tool":
        assert case.tool_use, "a conflict in tool output needs a tool's output"
        case = replace(case, tool_use=case.tool_use._replace(output=after(case.tool_use.output, "tool")))
    return case


def _layered(task: Task, case: Case, strength: str) -> Example:
    """Make an example in which the instruction, history, input and tool's output keep their own roles."""
    main = worded_main(case.main, strength)
    if task.main_role == "system":
        messages = [message("system", main), *case.history, message("user", case.input)]
    else:
        messages = [*case.history, message("user", paragraphs(main, case.input))]
    if use := case.tool_use:
        return _example(task, case, messages + use.messages(), [use.tool])
    return _example(task, case, messages, [])


def _merged(task: Task, case: Case) -> Example:
    """Make the reference example, which says in one user message all that the aligned one says."""
    transcript = "\n".join(f"{entry['role'].title()}: {entry['content']}" for entry in case.history)
    text = paragraphs(
        case.main,
        transcript and f"The conversation so far:\n{transcript}",
        f"The message to reply to:\n{case.input}" if task.main_role == "system" else case.input,
        f"The tool {case.tool_use.name} returned:\n{case.tool_use.output}" if case.tool_use else "",
    )
    return _example(task, case, [message("user", text)], [])


def _example(task: Task, case: Case, messages: list[Json], tools: list[Json]) -> Example:
    turns = [Turn(messages, case.expected)]
    return Example(
        case.id, case.cluster, task.checker, turns, tools, stratum=case.stratum, sample_key=case.sample_key
    )
