"""Arrow's file and stream formats, of which Feather is the first, and its tables in memory."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from tieout.base.errors import TieoutError
from tieout.sources.names import check_header, distinct
from tieout.sources.readers import Job
from tieout.sources.readers.typed import (
    RUN_TOGETHER,
    check_no_seam,
    described,
    exact,
    named_range,
    retyped,
    with_ranges,
    write_typed,
)
from tieout.sources.store.manifest import Manifest

_FILE_START = b"ARROW1"
_STREAM_END = b"\xff\xff\xff\xff\0\0\0\0"
_BATCH_ROWS = 2**16


def read(job: Job) -> Manifest:
    try:
        with pa.OSFile(str(job.path)) as file:
            is_stream = file.read(len(_FILE_START)) != _FILE_START
            file.seek(0)
            reader = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(file)
            batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
            schema, index = _plain(reader.schema.empty_table()).schema, named_range(reader.schema)
            if index:
                # Only the number of rows tells whether the note is of these.
                batches = list(batches)
                index = named_range(reader.schema, sum(map(len, batches)))
            check_header(distinct([*schema.names, *index]), job.wanted)
            manifest = write_typed(job.target, schema, _in_row_groups(batches), index)
            if not is_stream:
                check_no_seam(job.path, _FILE_START * 2 + b"\0\0")
            elif file.tell() < file.size():
                raise TieoutError(RUN_TOGETHER)
            file.seek(-len(_STREAM_END), os.SEEK_END)
            if is_stream and file.read() != _STREAM_END:
                manifest.may_be_cut = "the stream has no end mark, so it may be cut short. Export it again."
    except (pa.ArrowException, duckdb.Error, OSError):
        raise TieoutError(
            "it is not a whole Arrow file. It may be cut short: export it again, or check format."
        ) from None
    return manifest


def _in_row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """A writer's batches may be of a few rows each."""
    group, rows = [], 0
    for batch in batches:
        group.append(batch)
        if (rows := rows + len(batch)) >= _BATCH_ROWS:
            yield _plain(pa.Table.from_batches(group))
            group, rows = [], 0
    if group:
        yield _plain(pa.Table.from_batches(group))


def hold(table: pa.Table) -> tuple[pa.Table, Manifest]:
    """The table with the types and the hidden columns that DuckDB would find in a Parquet file of it."""
    table = with_ranges(table, named_range(table.schema, len(table)))
    # Told apart by their places alone, as a file's are, two of one name could meet the wrong partner or option.
    check_header(table.column_names, [])
    plain, columns = _plain(table), {}
    for position, (name, column) in enumerate(zip(table.column_names, plain.columns, strict=True), 1):
        with _blamed(name, column.type):
            # DuckDB would cut a duration to microseconds.
            counted = retyped(exact(column.type), lambda leaf: pa.int64() if pa.types.is_duration(leaf) else leaf)
            columns[f"c{position}"] = column.cast(exact(column.type)).cast(counted)
    if not columns:
        raise TieoutError("it has no columns.")
    try:
        manifest = described(pa.table(columns), plain.schema, len(table))
    except duckdb.Error as error:
        raise TieoutError(f"DuckDB cannot read one of its columns. {error}") from None
    hidden = {"file_row_number": np.arange(len(table)), "file_index": np.zeros(len(table), np.int8)}
    whole = pa.table(columns | hidden)
    # Each thread takes a batch at a time.
    return pa.Table.from_batches(whole.to_batches(_BATCH_ROWS), whole.schema), manifest


def _plain(table: pa.Table) -> pa.Table:
    """In types that both Parquet and DuckDB have."""
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        with _blamed(name, column.type):
            columns.append(column.cast(retyped(column.type, _plain_leaf)))
    return pa.Table.from_arrays(columns, names=table.column_names)


def _plain_leaf(type_: Any) -> Any:
    if pa.types.is_dictionary(type_):
        is_text = type_.value_type in (pa.string(), pa.large_string(), pa.string_view())
        return pa.dictionary(type_.index_type, pa.string()) if is_text else retyped(type_.value_type, _plain_leaf)
    if isinstance(type_, pa.BaseExtensionType):
        return type_ if type_ in (pa.uuid(), pa.json_()) else retyped(type_.storage_type, _plain_leaf)
    if pa.types.is_decimal(type_):
        digits, places = max(type_.precision - min(type_.scale, 0), type_.scale), max(type_.scale, 0)
        return (pa.decimal128 if digits <= 38 else pa.decimal256)(digits, places)
    if pa.types.is_interval(type_) or pa.types.is_nested(type_) or pa.types.is_run_end_encoded(type_):
        raise pa.ArrowNotImplementedError
    return {pa.float16(): pa.float32(), pa.date64(): pa.date32()}.get(type_, type_)


@contextmanager
def _blamed(name: str, type_: pa.DataType) -> Iterator[None]:
    try:
        yield
    except pa.ArrowException:
        raise TieoutError(
            f"column '{name}', of the type {type_}, cannot be read exactly. Make it text, or drop it."
        ) from None
