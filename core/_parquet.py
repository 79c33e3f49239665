"""A user's Parquet file as rows. It is measured first, since a few hundred bytes can unpack to gigabytes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ._errors import InputError
from ._files import MAX_FILE_BYTES, read_bytes

_BYTES_OF_A_ROW, _BYTES_OF_A_VALUE = 200, 50  # roughly, in Python; a value's are for each level of nesting
_BYTES_OF_A_BATCH = 64 * 2**20


def parquet_rows(path: Path) -> list[dict[str, Any]]:
    content = pa.py_buffer(read_bytes(path, MAX_FILE_BYTES))
    try:
        file, total = pq.ParquetFile(pa.BufferReader(content)), 0
        for size in _unpacked_sizes(file, content):
            total += size
            if total > MAX_FILE_BYTES:
                raise InputError(
                    f"{path}: unpacked, the data is larger than the limit of {MAX_FILE_BYTES // 2**20} MB."
                )
        return file.read().to_pylist(maps_as_pydicts="strict")
    except NotImplementedError as error:
        raise InputError(f"{path}: {error}") from None
    except (pa.ArrowException, OSError, KeyError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not valid Parquet: {error}") from None


def _unpacked_sizes(file: pq.ParquetFile, content: pa.Buffer) -> Iterator[int]:
    """Yield sizes that add up to the unpacked data's. The footer's come first, as they cost nothing."""
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    columns = [file.schema.column(index) for index in range(len(file.schema))]
    for group in groups:
        yield group.total_byte_size + group.num_rows * _BYTES_OF_A_ROW
        for index, column in enumerate(columns):
            levels = column.path.count(".") + 1
            yield group.column(index).num_values * (levels * _BYTES_OF_A_VALUE + max(column.length, 0))

    # The footer counts a text that recurs only once, and so it does the start that two texts share.
    texts = {index: column for index, column in enumerate(columns) if column.physical_type == "BYTE_ARRAY"}
    as_dictionaries = pq.ParquetFile(
        pa.BufferReader(content), read_dictionary=[c.path for c in texts.values()]
    )
    for number, group in enumerate(groups):
        for index, column in texts.items():
            chunk = group.column(index)
            if "DELTA_BYTE_ARRAY" in chunk.encodings:
                yield from _sizes_by_batch(file, number, column, chunk)
            elif chunk.has_dictionary_page:
                table = as_dictionaries.read_row_group(number, [column.path])
                size = sum(_text_bytes(array) for values in table.columns for array in values.chunks)
                yield max(0, size - chunk.total_uncompressed_size)


def _sizes_by_batch(file: pq.ParquetFile, group: int, column: Any, chunk: Any) -> Iterator[int]:
    """Measure a column's chunk by unpacking it in batches of rows.

    No text is longer than its whole chunk, which says how many rows are safe to unpack at a time.
    """
    if column.max_repetition_level and chunk.num_values * chunk.total_uncompressed_size > MAX_FILE_BYTES:
        raise NotImplementedError(
            f"the size of {column.path} cannot be known. Save it without DELTA_BYTE_ARRAY."
        )
    rows = max(1, _BYTES_OF_A_BATCH // max(1, chunk.total_uncompressed_size))
    return (batch.nbytes for batch in file.iter_batches(rows, [group], [column.path]))


def _text_bytes(array: Any) -> int:
    """The length of all the texts in an array, with none of them written out."""
    if isinstance(array, pa.DictionaryArray):
        lengths = pc.call_function("binary_length", [array.dictionary])
        return lengths.take(array.indices).sum().as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if pa.types.is_nested(array.type) else 0
