"""The tables of a store, in DuckDB. `connect` is public; the rest is internal to heedbench."""

from ._compare import compare
from ._comparison import Comparison
from ._connect import connect
from ._materialize import Tabulated, materialize, tabulate
from ._sql import records

__all__ = ["Comparison", "Tabulated", "compare", "connect", "materialize", "records", "tabulate"]
