"""Deciding which Python files may run. Data alone never runs code.

A row or a stored result may say which Python it needs. That only chooses among the files that the user
gave, and the modules that installed packages offer as suites.
"""

import os
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.metadata import entry_points
from pathlib import Path, PureWindowsPath

from ..core import InputError, Json, SuiteCode, UserCode, printable

ENTRY_POINT_GROUP = "heedbench.suites"


class CodeNotGiven(InputError):
    """Data names Python that the user did not give."""

    def __init__(self, missing: Sequence[str], named: Sequence[str]) -> None:
        super().__init__(missing, named)
        self.missing, self.named = missing, named

    def __str__(self) -> str:
        return f"{self.cause} If you trust it, give {shlex.join(self.options)}."

    @property
    def cause(self) -> str:
        return f"it needs the Python in {printable(' and '.join(self.missing))}, and data never runs code."

    @property
    def files(self) -> list[str]:
        """Every file that the user must give. A module that is not installed is listed as its file."""
        needed = (name for name in self.named if _is_file(name) or name in self.missing)
        return [printable(name if _is_file(name) else _file_name(name)) for name in needed]

    @property
    def options(self) -> list[str]:
        return [word for file in self.files for word in ("--code", file)]


def read_code(files: Iterable[str | Path]) -> tuple[UserCode, ...]:
    """Read the files that the user gives. None is run until something needs it."""
    files = [files] if isinstance(files, str | Path) else list(files)
    for file in files:
        if not _is_file(str(file)):
            raise InputError(f"{file}: a file of code should end in .py.")
    return tuple(dict.fromkeys(map(UserCode.at, files)))


def python_checks(checker: str, expected: Json) -> list[tuple[str, str]]:
    """The file and the function of each `python` check in `expected`."""
    checks = expected.get("checks") if checker == "requirements" else None
    if not isinstance(checks, list):
        return []
    references = (str(check.get("python")).rpartition(":") for check in checks if isinstance(check, dict))
    return [(file, function) for file, _, function in references if _is_file(file)]


def allowed_code(
    checker_file: str | None,
    check_files: Iterable[str],
    given: Sequence[UserCode],
    others: Iterable[str] = (),
) -> SuiteCode | None:
    """Match the files that data names to those that the user gave. Raises CodeNotGiven if one is lacking.

    A file is known by its path. Since data moves between machines, its name alone also serves, unless two
    named files, or two given ones, share that name. `others` are the files that other suites name.
    """
    check_files = list(dict.fromkeys(check_files))
    named = list(dict.fromkeys([checker_file, *check_files] if checker_file else check_files))
    counts = Counter(map(_file_name, {*named, *others}))
    found = {name: code for name in named if (code := _find(name, given, counts[_file_name(name)] == 1))}
    if missing := [name for name in named if name not in found]:
        raise CodeNotGiven(missing, named)
    checkers = found[checker_file] if checker_file else None
    return SuiteCode(checkers, {file: found[file] for file in check_files}) if named else None


def _find(name: str, given: Sequence[UserCode], is_unique: bool) -> UserCode | None:
    if not _is_file(name) and any(entry.module == name for entry in entry_points(group=ENTRY_POINT_GROUP)):
        return UserCode(name)
    for code in given:
        if os.path.normpath(code.location) == os.path.normpath(Path.cwd() / name):
            return code
    namesakes = {code for code in given if _file_name(code.location) == _file_name(name)}
    return namesakes.pop() if is_unique and len(namesakes) == 1 else None


def _is_file(name: str) -> bool:
    return name.lower().endswith(".py")


def _file_name(name: str) -> str:
    """The last part of a POSIX or Windows path. For the module `a.b`, it is `b.py`."""
    return PureWindowsPath(name).name if _is_file(name) else f"{name.rpartition('.')[2]}.py"
