"""Finding the code that each stored result needs, among the Python files that the user gave."""

from collections.abc import Sequence
from functools import cache, partial

from ...checkers import CodeNotGiven, allowed_code, python_checks
from ...core import Json, Suite, SuiteCode, UserCode
from ...store import DamagedFile, Store, paths, schemas
from ...suites import whole_suite_name
from .._examples import load_examples


def code_of_results(
    store: Store, results: list[tuple[Json, list[Json]]], given: Sequence[UserCode], arms: Sequence[Suite]
) -> list[SuiteCode | CodeNotGiven | None]:
    """For each result, given as its row of RUNS and its cells: its code, or what it lacks.

    `arms` are the suites that were given as files. The code of each serves only the results of its name.
    """
    files_in = cache(partial(_check_files, store))
    needs = [
        (run, [file for cell in cells if cell["examples_hash"] for file in files_in(cell["examples_hash"])])
        for run, cells in results
    ]
    named = {(_family(run), file) for run, files in needs for file in (run["code"], *files) if file}
    from_files = {arm.name: arm.code or SuiteCode() for arm in arms}
    found: list[SuiteCode | CodeNotGiven | None] = []
    for run, files in needs:
        try:
            if own := from_files.get(run["suite"]):
                offered = [*filter(None, [own.checkers]), *own.check_files.values(), *given]
                found.append(allowed_code(own.location, files, offered))
            else:
                # Two teams may each have a checks.py, and one must not score the other's results.
                others = (file for family, file in named if family != _family(run))
                found.append(allowed_code(run["code"], files, given, others))
        except CodeNotGiven as lack:
            found.append(lack)
    return found


def _family(run: Json) -> str:
    """The name of the result's suite, without its part or arm."""
    return whole_suite_name(run["suite"])[0].partition("+")[0].removesuffix(":held-out")


def _check_files(store: Store, examples_hash: str) -> list[str]:
    """The files that the `python` checks of these stored examples name."""
    try:
        checkers = store.read([paths.examples(examples_hash)], schemas.EXAMPLES, ["checker"])["checker"]
        examples = load_examples(store, examples_hash) if "requirements" in checkers.to_pylist() else []
    except DamagedFile:
        return []  # the planning of the run reports it
    checks = (python_checks(e.checker, turn.expected) for _, e in examples for turn in e.turns)
    return list(dict.fromkeys(file for found in checks for file, _ in found))
