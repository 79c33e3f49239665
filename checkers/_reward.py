"""The checkers as a reward for training, in the form that TRL's trainers call."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..core import Answer, InputError, Json, SuiteCode, UserCode, separate_answer, well_formed
from ._checker import Checker
from ._code import CodeNotGiven, allowed_code, python_checks, read_code
from ._columns import read_expected, read_messages
from ._registry import file_with_checkers, find_checker

# A checker that needs its whole cell, and the one that gives an answer the same strict score by itself.
_BY_ITSELF = {"cross_row": "by_task"}
_COLUMNS = ("checker", "expected", "checker_code", "turn")


def reward(prompts: Sequence[Any], completions: Sequence[Any], **columns: Any) -> list[float]:
    """Each completion's strict score, from 0 to 1, as a run would give it.

    A prompt or a completion is text, or a list of messages. `columns` are those of
    `heedbench export prompts`, each with a value for every completion: `checker` and `expected` are needed.
    It runs no Python that a row names: `reward_using` does, for the files that you give it.
    """
    return _rewards((), prompts, completions, columns)


def reward_using(*files: str | Path) -> Callable[..., list[float]]:
    """A `reward` that may run these Python files: your own checkers, and the functions of `python` checks."""
    return _RewardUsing(read_code(files))


class _RewardUsing:
    """The reward that `reward_using` returns. Unlike a closure, it can be sent to other processes."""

    def __init__(self, code: tuple[UserCode, ...]) -> None:
        self._code = code
        self.__name__ = "reward"  # TRL logs the scores under it

    def __call__(self, prompts: Sequence[Any], completions: Sequence[Any], **columns: Any) -> list[float]:
        return _rewards(self._code, prompts, completions, columns)


def _rewards(
    code: tuple[UserCode, ...], prompts: Sequence[Any], completions: Sequence[Any], columns: Json
) -> list[float]:
    given = {name: columns[name] for name in _COLUMNS if columns.get(name) is not None}
    if missing := [name for name in ("checker", "expected") if name not in given]:
        raise InputError(f"reward needs the column {missing[0]!r}, which `heedbench export prompts` writes.")
    for name, values in {"completions": completions, "prompts": prompts, **given}.items():
        if isinstance(values, str | dict) or len(values) != len(completions):
            raise InputError(f"reward needs `{name}` as a list, with an item for each completion.")
    scores = []
    for number, row in enumerate(zip(prompts, completions, *given.values(), strict=True), start=1):
        try:
            scores.append(_score(code, *row[:2], **dict(zip(given, row[2:], strict=True))))
        except CodeNotGiven as error:
            advice = f"If you trust it, use reward_using({', '.join(map(repr, error.files))})."
            raise InputError(f"completion {number}: {error.cause} {advice}") from None
        except InputError as error:
            raise InputError(f"completion {number}: {error}") from None
    return scores


def _score(
    given: tuple[UserCode, ...],
    prompt: Any,
    completion: Any,
    checker: str,
    expected: Any,
    checker_code: str | None = None,
    turn: Any = 1,
) -> float:
    expected = read_expected(expected)
    found, code = _checker_for(str(checker), str(checker_code or ""), json.dumps(expected), given)
    found = find_checker(_BY_ITSELF[checker]) if checker in _BY_ITSELF else found
    messages, steps = _messages(prompt, "user"), _messages(completion, "assistant")
    reply = steps.pop() if steps and steps[-1].get("role") != "tool" else {}
    reasoned = any(reply.get(name) for name in ("reasoning_content", "reasoning", "thinking"))
    separated = separate_answer(_text(reply.get("content")), messages, reasoned_apart=reasoned)
    for step in steps:
        if step.get("role") == "assistant":
            text = separate_answer(_text(step.get("content")), messages).answer
            step.update(content=text or None, tool_calls=_calls(step))
    text = separated.untrimmed if found.keeps_whitespace else separated.answer
    answer = Answer("", expected, text, int(turn or 1), 0, _calls(reply), steps, messages, code=code)
    if found.statements and (statements := found.statements(answer)):
        raise InputError(
            f"a judge must decide {statements[0]!r}, and reward asks no model. "
            "Export the prompts from a suite without such rules."
        )
    return float(found.check([answer])[0].strict)


@lru_cache(maxsize=4096)
def _checker_for(
    name: str, checker_file: str, expected_text: str, given: tuple[UserCode, ...]
) -> tuple[Checker, SuiteCode | None]:
    """Find a row's checker and its code, and validate `expected`. Cached, since a trainer repeats rows."""
    expected = json.loads(expected_text)
    check_files = (file for file, _ in python_checks(name, expected))
    code = allowed_code(checker_file or file_with_checkers([name], given), check_files, given)
    found = find_checker(name, code)
    found.check_expected(expected)
    return found, code


def _messages(given: Any, role: str) -> list[Json]:
    if isinstance(given, str):
        return [{"role": role, "content": given}]
    messages = read_messages([given] if isinstance(given, dict) else given)
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise InputError("a prompt or a completion should be text, or a list of messages.")
    return [{"role": role, "content": None} | message for message in messages]


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    return well_formed(content) if isinstance(content, str) else ""


def _calls(message: Json) -> list[Json]:
    return [call for call in message.get("tool_calls") or [] if isinstance(call, dict)]
