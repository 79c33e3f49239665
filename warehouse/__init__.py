"""The tables of a store, in DuckDB. `connect` is public; the rest is internal to heedbench."""

from ._connect import BUILD_FILES, CURRENT, builds_folder, connect, location
from ._descriptions import descriptions
from ._inputs import Inputs, files_needed, label_inputs, read_inputs, register
from ._materialize import ResultTables, materialize, tabulate
from ._run_tables import rows_of_run
from ._sql import create, records, scratch, sql
from ._stored_marts import folder_in_cache

__all__ = [
    "BUILD_FILES",
    "CURRENT",
    "Inputs",
    "ResultTables",
    "builds_folder",
    "connect",
    "create",
    "descriptions",
    "files_needed",
    "folder_in_cache",
    "label_inputs",
    "location",
    "materialize",
    "read_inputs",
    "records",
    "register",
    "rows_of_run",
    "scratch",
    "sql",
    "tabulate",
]
