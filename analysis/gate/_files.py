"""The files of `--junit` and `--markdown`, which are written however a run ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core import HeedbenchError, RunOptions, fitting_a_comment, markdown_text, write_whole
from ._junit import junit_xml
from ._verdicts import RunVerdict

_STOPPED = "The run was stopped before its end."


def write_files(options: RunOptions, verdict: RunVerdict, problems: list[str], markdown: str) -> None:
    if options.junit:
        _write(options.junit, junit_xml(verdict, problems))
    if options.markdown:
        _write(options.markdown, fitting_a_comment(markdown).encode())


@contextmanager
def files_if_it_fails(options: RunOptions) -> Iterator[None]:
    """Wrap a run so that, if it fails, the files say that there is no verdict.

    They are first written to say that it was stopped, so that a kill does not leave an earlier run's pass.
    """
    _write_failure(options, _STOPPED)
    try:
        yield
    except HeedbenchError as error:
        _write_failure(options, str(error))
        raise


def _write_failure(options: RunOptions, problem: str) -> None:
    if not options.dry_run:
        with suppress(HeedbenchError):  # a file that cannot be written must not hide the run's own fault
            markdown = f"**No verdict.** {markdown_text(problem)}\n"
            write_files(options, RunVerdict([], options.baseline), [problem], markdown)


def _write(path: str, content: bytes) -> None:
    try:
        write_whole(Path(path).expanduser(), content)
    except OSError as error:
        raise HeedbenchError(f"The run is stored, but {path} cannot be written: {error.strerror}.") from None
