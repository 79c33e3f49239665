"""Loading a suite and its arms, by the suite's name or from a user's file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from ..checkers import ENTRY_POINT_GROUP, read_code
from ..core import InputError, Suite, UserCode, packages_in, suggestion, suite_file
from ._benchmark import Benchmark
from ._split import whole_suite_name
from ._user_benchmark import benchmarks_in, load_user_benchmark, only_benchmark
from .chats import load_own_chats
from .defences import DEFENCES, with_defence
from .own_prompt import load_own_prompt
from .prompt_files import is_prompt_file, load_prompt_file


@cache
def built_in_benchmarks() -> dict[str, Benchmark]:
    return {found.name: found for package in packages_in(__name__) for found in benchmarks_in(package)}


def suite_names() -> list[str]:
    return [*sorted(built_in_benchmarks()), *sorted(_entry_points())]


def find_benchmark(name: str) -> Benchmark:
    """A built-in benchmark, or else one that an installed package offers."""
    if name in built_in_benchmarks():
        return built_in_benchmarks()[name]
    if name not in _entry_points():
        raise InputError(
            f"There is no suite {name!r}.{suggestion(name, suite_names())} "
            "A file of your own should end in .yaml, .jsonl, .json, .parquet or .py."
        )
    entry = _entry_points()[name]
    code = UserCode(entry.module)
    found = getattr(code.load(), entry.attr, None) if entry.attr else only_benchmark(code)
    if not isinstance(found, Benchmark):
        raise InputError(f"The entry point {name} = {entry.value} names no function marked @benchmark.")
    return replace(found, name=name)


def licence_of(name: str) -> str:
    """The licence of the published benchmark that a stored result names, or else empty. It opens no file."""
    plain = whole_suite_name(name)[0].partition("+")[0]
    return find_benchmark(plain).licence if plain in suite_names() else ""


def load_suites(
    name: str,
    data: Path | None = None,
    *,
    defences: Sequence[str] = (),
    max_turns: int | None = None,
    code: Sequence[str | Path] = (),
) -> list[Suite]:
    """Load a suite for each arm: each of a file's prompts, as it is and with each of the defences.

    A name that ends in `+ARM` takes only that arm. `code` names the Python files that rows of data may use.
    """
    given = read_code(code)
    if file := suite_file(name):
        arms, wanted = _load_file(file[0], data, max_turns, given), file[1]
    else:
        plain, _, wanted = name.partition("+")
        arms = [_load_named(plain, data, given)]
    if wanted:
        arms = _only_arm(arms, wanted)
    defended = [with_defence(arm, defence) for defence in defences for arm in arms]
    return list({suite.name: suite for suite in [*arms, *defended]}.values())


def load_suite(name: str, data: Path | None = None, *, code: Sequence[str | Path] = ()) -> Suite:
    """Load the suite's first arm."""
    return load_suites(name, data, code=code)[0]


def _entry_points() -> dict[str, EntryPoint]:
    found = entry_points(group=ENTRY_POINT_GROUP)
    return {entry.name: entry for entry in found if entry.name not in built_in_benchmarks()}


def _load_named(name: str, data: Path | None, given: Sequence[UserCode]) -> Suite:
    benchmark = find_benchmark(name)
    if name in built_in_benchmarks():
        return benchmark.load(data)
    return load_user_benchmark(benchmark, UserCode(_entry_points()[name].module), data, given)


def _only_arm(arms: list[Suite], wanted: str) -> list[Suite]:
    """Pick or make the arms that the `+ARM` at the end of a suite's name asks for.

    `wanted` is a prompt's name, some defences, or both, joined by +, as in `v2+reminder`.
    """
    first, *defences = wanted.split("+")
    if not (chosen := [arm for arm in arms if arm.arm == first]):
        chosen, defences = arms, [first, *defences]
    for defence in defences:
        if defence not in DEFENCES:
            known = [*DEFENCES, *(arm.arm for arm in arms if arm.arm)]
            raise InputError(f"The suite has no arm {defence!r}.{suggestion(defence, known)}")
        chosen = [with_defence(arm, defence) for arm in chosen]
    return chosen


def _load_file(
    path: Path, data: Path | None, max_turns: int | None, given: Sequence[UserCode]
) -> list[Suite]:
    suffix = path.suffix.lower()
    if suffix == ".py":
        code = UserCode.at(path)
        arms = [load_user_benchmark(only_benchmark(code), code, data, given)]
    elif suffix in (".yaml", ".yml"):
        arms = load_own_prompt(path)
    elif is_prompt_file(path):
        arms = load_prompt_file(path, given)
    else:
        arms = [load_own_chats(path, max_turns)]
    return [_under_a_free_name(arm, path) for arm in arms]


def _under_a_free_name(suite: Suite, path: Path) -> Suite:
    """Keep a file's suite from taking a built-in suite's name, or one that ends in `+DEFENCE`.

    Its results must never pass for theirs. A name that is the file's gains the extension. Others are refused.
    """
    ending = f"+{suite.arm}" if suite.arm else ""
    name = suite.name.removesuffix(ending)
    taken = name.strip().lower() in built_in_benchmarks()
    if not taken and not name.lower().endswith(tuple(f"+{defence}" for defence in DEFENCES)):
        return suite
    if name == path.stem:
        return replace(suite, name=path.name + ending)  # chats.jsonl is too natural a name to refuse
    raise InputError(f"{path}, name: {name!r} is kept for one of heedbench's suites. Choose another.")
