"""The tables of a store, in DuckDB. `connect` is public; the rest is internal to heedbench."""

from ._connect import connect
from ._materialize import materialize

__all__ = ["connect", "materialize"]
