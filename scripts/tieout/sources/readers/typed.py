"""What the sources that give typed Arrow rows share: Parquet, Arrow's own files, Delta tables and DuckDB."""

import mmap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tieout.base.errors import TieoutError
from tieout.sources.names import distinct
from tieout.sources.store.manifest import UNTYPED, Column, Manifest
from tieout.sources.store.query import rows_of

Ranges = Mapping[str, range]
RUN_TOGETHER = "it is several files run together. Name their folder, or a glob in quotes."


def write_typed(
    target: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch | pa.Table], ranges: Ranges | None = None
) -> Manifest:
    """Lands typed rows."""
    schema = pa.schema([*schema, *((name, pa.int64()) for name in ranges or ())])
    stored = pa.schema((f"c{position}", exact(field.type)) for position, field in enumerate(schema, 1))
    rows = 0
    # It may be a link to the export.
    target.unlink(missing_ok=True)
    with pq.ParquetWriter(target, stored) as writer:
        for batch in batches:
            try:
                writer.write(with_ranges(batch, ranges or {}, rows).rename_columns(stored.names).cast(stored))
            except pa.ArrowInvalid as error:
                raise TieoutError(f"a value cannot be held exactly: {error}. Export that column as text.") from None
            rows += len(batch)
    return described(target, schema, rows)


def exact(type_: pa.DataType) -> pa.DataType:
    """A decimal of over 38 digits becomes text, at any depth, as DuckDB would make it a double.

    DuckDB reads a duration as a bare count, so all are given one unit.
    """

    def of_leaf(leaf: pa.DataType) -> pa.DataType:
        if pa.types.is_duration(leaf):
            return pa.duration("ns")
        return pa.string() if pa.types.is_decimal(leaf) and leaf.precision > 38 else leaf

    return retyped(type_, of_leaf)


def retyped(type_: pa.DataType, of_leaf: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """With what `of_leaf` gives for each type in it that is no list, struct or map."""
    if not type_.num_fields or pa.types.is_union(type_) or pa.types.is_run_end_encoded(type_):
        return of_leaf(type_)
    fields = [type_.field(index) for index in range(type_.num_fields)]
    changed = [field.with_type(retyped(field.type, of_leaf)) for field in fields]
    if changed == fields:
        return type_
    if pa.types.is_map(type_):
        return pa.map_(*changed[0].type)
    return pa.struct(changed) if pa.types.is_struct(type_) else pa.list_(changed[0])


def described(landed: Path | pa.Table, schema: pa.Schema, rows: int) -> Manifest:
    """`schema` is the source's own."""
    columns = []
    found = rows_of(landed, "describe select * from landed")
    for name, field, (stored, type_name, *_) in zip(distinct(schema.names), schema, found, strict=True):
        is_long_number = pa.types.is_decimal(field.type) and type_name == "VARCHAR"
        kind = "number" if is_long_number else UNTYPED if pa.types.is_null(field.type) else None
        columns.append(Column(name, stored, type_name, kind, "true" if is_long_number else None, title=field.name))
    return Manifest(columns, {"record": rows}, is_copy=True, is_typed=True, has_nulls=True)


def named_range(schema: pa.Schema, rows: int | None = None) -> Ranges:
    """A named pandas index of evenly spaced numbers, which pandas stores as no column but as a note in the schema."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None and str(index["name"]) not in schema.names:
            numbers = range(index["start"], index["stop"], index["step"])
            # A part of the frame keeps the note of the whole, and pandas then ignores it too.
            return {str(index["name"]): numbers} if rows in (None, len(numbers)) else {}
    return {}


def with_ranges(rows: Any, ranges: Ranges, start: int = 0) -> Any:
    """A table or a batch, which begins at that row."""
    for name, numbers in ranges.items():
        own = numbers[start : start + len(rows)]
        rows = rows.append_column(name, pa.array(np.arange(own.start, own.stop, own.step)))
    return rows


def check_no_seam(path: Path, seam: bytes, start: int = 0) -> None:
    """`seam` is how a file of its format ends, and then how the next would begin."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(seam, start) >= 0:
            raise TieoutError(RUN_TOGETHER)
