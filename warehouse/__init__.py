"""The tables of a store, in DuckDB. `connect` is public; the rest is internal to heedbench."""

from ._compare import compare
from ._comparison import Comparison
from ._connect import connect
from ._materialize import materialize
from ._sql import records

__all__ = ["Comparison", "compare", "connect", "materialize", "records"]
