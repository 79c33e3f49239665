"""Results as frames, with a column for each thing that the expectations test.

One large frame is validated twenty times faster than a frame for each cell.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import duckdb
import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..core import Json
from ..store import Store, paths, schemas

ROWS_AT_ONCE = 10_000  # small results share a frame, and large ones are cut between their groups
_EXAMPLE = ["task", "setting", "variant", "example_id"]
_PLACE = [*_EXAMPLE, "turn", "sample"]
_ANSWER_COLUMNS = [*_PLACE, "reply_id", "status", "served_model", "error"]
_SCORE_COLUMNS = [name for name in schemas.SCORES.names if name != "result_id"]


def frames(store: Store, cells: list[Json], samples: int) -> Iterator[tuple[list[Json], pd.DataFrame]]:
    """Yield frames to validate, each after the rows of CELLS that it covers. Each row is covered once."""
    planned_rows = cache(lambda examples_hash: _planned(store, examples_hash, samples))
    groups = defaultdict(list)
    for cell in cells:
        groups[cell["result_id"], cell["examples_hash"]].append(cell)
    held, tables = [], defaultdict(list)
    for (result_id, name), own in groups.items():
        held += own
        answer_file = paths.part(paths.answers(result_id), name)
        score_file = paths.part(paths.scores(result_id), name)
        answers, answers_match = _read(store, answer_file, schemas.ANSWERS, _ANSWER_COLUMNS)
        scores, scores_match = _read(store, score_file, schemas.SCORES, _SCORE_COLUMNS)
        planned = _with(planned_rows(name), "schema_matches", answers_match and scores_match)
        for kind, table in {"planned": planned, "answers": answers, "scores": scores}.items():
            tables[kind].append(_with(table, "result_id", result_id))
        if sum(map(len, tables["planned"])) >= ROWS_AT_ONCE:
            yield held, _joined(tables)
            held, tables = [], defaultdict(list)
    if held:
        yield held, _joined(tables)


def _planned(store: Store, examples_hash: str, samples: int) -> pa.Table:
    examples = store.read([paths.examples(examples_hash)], schemas.EXAMPLES, [*_EXAMPLE, "turns"])
    rows = [
        example | {"turn": turn["number"], "sample": sample}
        for example in examples.to_pylist()
        for turn in orjson.loads(example.pop("turns"))
        for sample in range(samples)
    ]
    return pa.Table.from_pylist(rows, pa.schema(map(schemas.ANSWERS.field, _PLACE)))


def _with(table: pa.Table, column: str, value: object) -> pa.Table:
    return table.append_column(column, pa.repeat(value, len(table)))


def _joined(tables: dict[str, list[pa.Table]]) -> pd.DataFrame:
    with duckdb.connect() as connection:
        for kind, parts in tables.items():
            connection.register(kind, pa.concat_tables(parts))
        return connection.execute(Path(__file__).with_name("frame.sql").read_text()).df()


def _read(store: Store, path: str, schema: pa.Schema, columns: list[str]) -> tuple[pa.Table, bool]:
    """A file's rows, and whether its schema is right. A missing file has no rows, and counts as right.

    A file that is unreadable or has another schema gives no rows either.
    """
    nothing = schema.empty_table().select(columns)
    try:
        file = pq.ParquetFile(pa.BufferReader(store.read_bytes(path)))
    except FileNotFoundError:
        return nothing, True
    except pa.ArrowException:
        return nothing, False
    return (
        (file.read(columns).cast(nothing.schema), True) if file.schema_arrow == schema else (nothing, False)
    )
