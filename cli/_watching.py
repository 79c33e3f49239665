"""Noticing that a file which a run read has been saved."""

import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from watchfiles import watch

from ..core import on_each_read

LOOK_MILLISECONDS = 500  # a save during the run, or on a network drive, gives no event, so poll too
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))

Stamp = tuple[int, int] | None  # None for a file that is missing


class WatchedFiles:
    """The files that heedbench read for a run, and the user's modules that those imported."""

    def __init__(self) -> None:
        self._stamps: dict[Path, Stamp] = {}

    def add(self, path: Path) -> None:
        self._stamps.setdefault(path.absolute(), _stamp(path))

    @contextmanager
    def noting_reads(self) -> Iterator[None]:
        """Watch each file that the block reads or imports, and count saves from this moment on.

        If the block fails, also watch those files' folders, since the fix may be a new file.
        """
        self._stamps = {path: _stamp(path) for path in self._stamps if not path.is_dir()}
        imported_before = set(sys.modules)
        try:
            with on_each_read(self.add):
                yield
        except Exception:
            for folder in {path.parent for path in self._stamps}:
                for path in (folder, *folder.glob("*.py")):  # a module that failed is not in sys.modules
                    self.add(path)
            raise
        finally:
            for path in _users_files(set(sys.modules) - imported_before):
                self.add(path)

    def wait_for_a_save(self) -> None:
        """Block until a watched file changes.

        It watches their folders, since many editors save by putting a new file in the old one's place.
        """
        folders = {folder for path in self._stamps if (folder := path.resolve().parent).is_dir()}
        for _ in watch(
            *folders or [Path.cwd()],
            watch_filter=None,
            recursive=False,
            debounce=LOOK_MILLISECONDS,
            rust_timeout=LOOK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if any(_stamp(path) != stamp for path, stamp in self._stamps.items()):
                return


def _users_files(modules: Iterable[str]) -> list[Path]:
    files = (getattr(sys.modules.get(name), "__file__", None) for name in modules)
    return [Path(file) for file in files if isinstance(file, str) and not file.startswith(_LIBRARIES)]


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
