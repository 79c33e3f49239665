"""Loading a benchmark from a user's file or package. Whatever could stop a run later is refused here."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import orjson

from ..checkers import allowed_code, built_in_checkers, find_checker, python_checks, read_code
from ..checkers.own_prompt import check_function
from ..core import (
    OVERALL,
    Cell,
    Example,
    HeedbenchError,
    InputError,
    ModelTraits,
    Suite,
    SuiteCode,
    UserCode,
    describe_error,
    parse_form,
    suggestion,
)
from ._benchmark import Benchmark

ROLES = ("system", "developer", "user", "assistant", "tool")
BUILT_IN_SPLITS = ("turn", "variant", "rule", "rule_family")


def benchmarks_in(module: ModuleType) -> list[Benchmark]:
    return [value for value in vars(module).values() if isinstance(value, Benchmark)]


def only_benchmark(code: UserCode) -> Benchmark:
    found = benchmarks_in(code.load())
    if len(found) != 1:
        raise InputError(f"{code.location}: one function should be marked @benchmark, not {len(found)}.")
    return found[0]


def load_user_benchmark(
    benchmark: Benchmark, code: UserCode, data: Path | None, given: Sequence[UserCode]
) -> Suite:
    try:
        suite = benchmark.load(data)
        _check_figures(suite)
        parse_form(ModelTraits, {"request": suite.params}, "")
        for cell, examples in suite.examples.items():
            _check_cell(cell, examples, code)
        return replace(suite, code=_code_of(suite, code, given))
    except HeedbenchError as error:
        raise InputError(f"{code.location}: {error}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"{code.location}: its benchmark failed: {describe_error(error)}") from None


def _code_of(suite: Suite, own: UserCode, given: Sequence[UserCode]) -> SuiteCode | None:
    """Collect the user's Python that scoring needs, and check that its functions can be used.

    The benchmark's file is left out if all its checkers are built in, so results can be scored without it.
    """
    examples = [example for rows in suite.examples.values() for example in rows]
    has_checkers = any(
        find_checker(name, SuiteCode(own)) is not built_in_checkers().get(name)
        for name in {example.checker for example in examples}
    )
    checks = dict.fromkeys(
        check for e in examples for turn in e.turns for check in python_checks(e.checker, turn.expected)
    )
    files = list(dict.fromkeys(file for file, _ in checks))
    named = read_code(file for file in files if _names_file(own, Path(file).expanduser().absolute()))
    code = allowed_code(own.location if has_checkers else None, files, [own, *named, *given])
    if code:
        for file, function in checks:
            check_function(code.check_files[file], function)
    return code


def _names_file(own: UserCode, file: Path) -> bool:
    """Whether the benchmark's source names the file, and the file lies within the benchmark's folder.

    A check may also come from the benchmark's data, which is not trusted to name code.
    """
    is_named = re.search(rf"(?<![\w.-]){re.escape(file.name)}\b", own.source or "")
    return bool(is_named) and file.resolve().is_relative_to(Path(own.location).parent.resolve())


def _check_figures(suite: Suite) -> None:
    means, contrasts = suite.description.means, suite.description.contrasts
    names = Counter([*(mean.name for mean in means), *((c.name, c.first, c.minus) for c in contrasts)])
    if not suite.examples or not any(mean.headline for mean in means):
        raise InputError("a benchmark needs examples, and a figure that is a headline.")
    if max(names.values()) > 1 or any(contrast.name in names for contrast in contrasts):
        raise InputError("two figures have the same name.")
    labels = {key for examples in suite.examples.values() for example in examples for key in example.labels}
    for mean in means:
        if isinstance(mean.components, str) or isinstance(mean.split_by, str):
            raise InputError(f"the figure {mean.name!r} should give `components` and `split_by` as lists.")
        for split in mean.split_by:
            _require("label to split by", split, {*BUILT_IN_SPLITS, *labels})
    for contrast in contrasts:
        _require("figure", contrast.figure, {mean.name for mean in means})
        for setting in (contrast.first, contrast.minus):
            _require("setting", setting, {cell.setting for cell in suite.examples})


def _require(kind: str, name: str, known: set[str]) -> None:
    if name not in known:
        raise InputError(f"there is no {kind} {name!r}.{suggestion(name, known)}")


def _check_cell(cell: Cell, examples: list[Example], code: UserCode) -> None:
    if cell.task == OVERALL or not all(isinstance(name, str) and name for name in cell):
        raise InputError(f"{tuple(cell)}: a cell has three names, and no task can be called {OVERALL!r}.")
    if len({example.checker for example in examples}) != 1:
        raise InputError(f"the cell {cell} needs examples, all with the same checker.")
    example_id, count = Counter(example.id for example in examples).most_common(1)[0]
    if count > 1:
        raise InputError(f"the cell {cell} has the id {example_id!r} twice.")
    checker = find_checker(examples[0].checker, SuiteCode(code))
    for example in examples:
        try:
            _check_example(example)
            for turn in example.turns:
                checker.check_expected(turn.expected)
        except (InputError, orjson.JSONEncodeError) as error:
            raise InputError(f"{cell}, example {example.id}: {error}") from None


def _check_example(example: Example) -> None:
    orjson.dumps(example)
    if not example.turns or not all(turn.messages for turn in example.turns):
        raise InputError("it has nothing to ask.")
    for turn in example.turns:
        if not all(isinstance(m, dict) and m.get("role") in ROLES and "content" in m for m in turn.messages):
            raise InputError(f"each message needs `content`, and a `role` from: {', '.join(ROLES)}.")
    if not all(isinstance(level, str) for level in example.labels.values()):
        raise InputError("labels should be text.")
