"""Reading the files that `heedbench import` is given."""

from collections.abc import Sequence
from pathlib import Path

from ...core import Config, InputError, RunOptions, read_records
from ._answer_rows import AnswerRows
from ._batch_output import BatchOutput
from ._imported import Imported
from ._results_files import RESULTS_FILE, rows_of_results_files
from ._row import COLUMNS


def read_import(paths: Sequence[Path], options: RunOptions, config: Config) -> Imported:
    """Read the files' answers, and match them with their suites. Nothing is stored."""
    results_files = [path for path in paths if path.is_dir() or path.name == RESULTS_FILE]
    records = rows_of_results_files(results_files, options)
    for path in paths:
        if path not in results_files:
            if not (own := list(read_records(path, COLUMNS))):
                raise InputError(f"{path}: the file holds no answers.")
            records += own
    if place := next((place for place, record in records if not isinstance(record, dict)), None):
        raise InputError(f"{place}: an answer should be a JSON object.")
    if "custom_id" in records[0][1] and "example_id" not in records[0][1]:
        return BatchOutput(records, options, config)
    return AnswerRows(records, options, config)
