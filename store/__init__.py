"""The store: Parquet files on fsspec. `paths` and `schemas` define its format. Internal to heedbench."""

from ._store import FORMAT_VERSION, Store, StoreError, open_store, parquet_bytes
from ._whole_files import whole_or_absent, write_whole

__all__ = [
    "FORMAT_VERSION",
    "Store",
    "StoreError",
    "open_store",
    "parquet_bytes",
    "whole_or_absent",
    "write_whole",
]
