"""Python that users give us: a benchmark, a check, or an application that stands in for a model."""

import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ._errors import InputError, suggestion
from ._files import read_text
from ._hashing import digest

_loading = threading.RLock()


class _Loaded(NamedTuple):
    source: str
    module: ModuleType
    neighbours: dict[str, float | None]  # the modules beside it that it imported, and when each was saved


_loaded: dict[str, _Loaded] = {}  # by path


@dataclass(frozen=True)
class UserCode:
    """A Python file or an installed module that the user named.

    A file travels with its text, so that another process, or machine, runs what was checked here.
    """

    location: str  # a file's absolute path, or an installed module's name
    source: str | None = None  # None for an installed module

    @classmethod
    def at(cls, location: str | Path) -> "UserCode":
        if not str(location).lower().endswith(".py"):
            return cls(str(location))
        path = Path(location).expanduser()
        return cls(str(path.absolute()), read_text(path))

    def load(self) -> ModuleType:
        """Return the module. A file runs once in a process, and again if it or a module beside it changed."""
        try:
            return import_module(self.location) if self.source is None else self._run(self.source)
        except InputError as error:
            raise InputError(f"{self.location}: {error}") from None
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.location} cannot be loaded: {describe_error(error)}") from None

    def function(self, name: str) -> Callable[..., Any]:
        members = vars(self.load())
        if not callable(members.get(name)):
            own = (key for key, value in members.items() if callable(value) and key[0] != "_")
            raise InputError(f"{self.location} has no function {name!r}.{suggestion(name, own)}")
        return members[name]

    def _run(self, source: str) -> ModuleType:
        with _loading:
            if last := _loaded.get(self.location):
                if last.source == source and last.neighbours == _saved_at(last.neighbours):
                    return last.module
                for name in _loaded.pop(self.location).neighbours:
                    sys.modules.pop(name, None)
            module, folder = (
                ModuleType(f"heedbench_user_{digest(self.location)[:12]}"),
                Path(self.location).parent,
            )
            module.__file__ = self.location
            sys.modules[module.__name__] = module  # dataclasses and pydantic look for it there
            if str(folder) not in sys.path:
                sys.path.append(str(folder))  # last, so that no file of the user's hides a library
            before = set(sys.modules)
            exec(compile(source, self.location, "exec"), vars(module))
            imported = (name for name in set(sys.modules) - before if _is_below(folder, name))
            _loaded[self.location] = _Loaded(source, module, _saved_at(imported))
            return module


@dataclass(frozen=True)
class SuiteCode:
    """All the Python that may run when a suite is asked or scored. Nothing else is loaded."""

    checkers: UserCode | None = None  # where the suite's own checkers are
    # The files of its `python` checks, by the path that the checks give.
    check_files: Mapping[str, UserCode] = field(default_factory=dict, hash=False)
    tool_files: Mapping[str, UserCode] = field(default_factory=dict, hash=False)  # of its tools' functions

    @property
    def location(self) -> str | None:
        """The file or module of the suite's own checkers, as the store records it."""
        return self.checkers.location if self.checkers else None


def _file_of(module: str) -> Path | None:
    file = (
        vars(sys.modules[module]).get("__file__") if isinstance(sys.modules.get(module), ModuleType) else None
    )
    return Path(file) if file else None


def _is_below(folder: Path, module: str) -> bool:
    """Whether a module was imported from this folder.

    Its name must fit as well as its file, since a virtual environment may stand in that folder too.
    """
    file, top = _file_of(module), folder / module.partition(".")[0]
    return bool(file and (file == top.with_suffix(".py") or file.is_relative_to(top)))


def _saved_at(modules: Iterable[str]) -> dict[str, float | None]:
    files = {name: _file_of(name) for name in modules}
    return {name: file.stat().st_mtime if file and file.exists() else None for name, file in files.items()}


def load_function(reference: str) -> Callable[..., Any]:
    """The function that `FILE.py:NAME` names."""
    file, _, name = reference.rpartition(":")
    if not file.lower().endswith(".py") or not name:
        raise InputError(f"{reference!r} should look like file.py:function.")
    return UserCode.at(file).function(name)


def describe_error(error: BaseException, mask: Callable[[str], str] = str) -> str:
    """Describe an error in one line, with the innermost place that is in no library.

    `mask` is applied before the message is cut, so that no part of a secret is left.
    """
    frames = traceback.extract_tb(error.__traceback__)
    libraries = (sys.prefix, sys.base_prefix, "<", __file__)
    own = [frame for frame in frames if not frame.filename.startswith(libraries)]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return " ".join(f"{type(error).__name__}: {mask(str(error))[:400]}{place}".split())
