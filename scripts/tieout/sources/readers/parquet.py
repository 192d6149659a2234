"""Parquet keeps its types, and is landed as a plain copy wherever DuckDB reads it exactly."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tieout.base.errors import TieoutError
from tieout.base.sql import quoted
from tieout.sources.names import check_header, distinct
from tieout.sources.readers import Job
from tieout.sources.readers.typed import Ranges, check_no_seam, described, exact, named_range, write_typed
from tieout.sources.store.manifest import BINARY_TEXT, Column, Manifest
from tieout.sources.store.query import rows_of

# These would hide the columns by which DuckDB tells a row's file and number.
_HIDING = {"file_index", "file_row_number"}
_BINARY = (pa.binary(), pa.large_binary(), pa.binary_view())


def read(job: Job) -> Manifest:
    try:
        with pq.ParquetFile(job.path, coerce_int96_timestamp_unit="us") as file:
            schema = file.schema_arrow
            index = named_range(schema, file.metadata.num_rows)
            check_header(distinct([*schema.names, *index]), job.wanted)
            # The last one's footer would be taken to describe the first one's rows.
            check_no_seam(job.path, b"PAR1PAR1", _last_chunk_start(file.metadata))
            (os.symlink if job.is_brief and os.name == "posix" else shutil.copyfile)(job.path.resolve(), job.target)
            manifest = described(job.target, schema, file.metadata.num_rows)
            has_int96 = any(leaf.physical_type == "INT96" for leaf in file.schema)
            fine = _with_nanoseconds(job.target, manifest.columns) if has_int96 else {}
            if fine:
                manifest = _write_nanoseconds(job, file, fine, index)
            elif index or any(field.name.lower() in _HIDING or exact(field.type) != field.type for field in schema):
                manifest = write_typed(job.target, schema, file.iter_batches(), index)
        for column, field in zip(manifest.columns, schema, strict=False):
            if getattr(field.type, "value_type", field.type) in _BINARY and column.type == "BLOB":
                column.type = BINARY_TEXT if _is_text(job.target, column) else column.type
    except (pa.ArrowException, duckdb.Error):
        raise TieoutError(
            "it is not a whole Parquet file. It may be cut short: export it again, or check format."
        ) from None
    return manifest


def _last_chunk_start(metadata: pq.FileMetaData) -> int:
    last = metadata.num_rows and metadata.row_group(metadata.num_row_groups - 1).column(metadata.num_columns - 1)
    return int(last.data_page_offset) if last else 0


def _is_text(landed: Path, column: Column) -> bool:
    """Impala and old Hive store text as plain binary. True bytes are not all printable UTF-8."""
    stored = quoted(column.stored)
    is_bytes = rf"regexp_matches(try(decode({stored})), '[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]') is not false"
    return not rows_of(landed, f"select 1 from landed where {stored} is not null and {is_bytes} limit 1")


def _with_nanoseconds(landed: Path, columns: Sequence[Column]) -> dict[int, bool]:
    """Where the INT96 columns are that microseconds would cut, and whether timestamp_ns reaches all their times."""
    found = {}
    for position, column in enumerate(columns):
        text = f"cast({quoted(column.stored)} as varchar)"
        # As a struct, an INT96 has its whole date and its whole time.
        is_fine = rf"select 1 from landed where regexp_matches({text}, '''time'': ''[\d:]+\.\d{{7}}') limit 1"
        if "TIMESTAMP" in column.type and rows_of(landed, is_fine, int96_as="struct"):
            is_far = f"select 1 from landed where contains({text}, 'infinity') limit 1"
            found[position] = not rows_of(landed, is_far, int96_as="timestamp_ns")
            if not found[position] and column.type != "TIMESTAMP":
                raise TieoutError(
                    f"column '{column.name}' nests times with nanoseconds and times outside the years 1678 to 2261, "
                    "which no one type holds. Export them in microseconds."
                )
    return found


def _write_nanoseconds(job: Job, micros: pq.ParquetFile, fine: dict[int, bool], index: Ranges) -> Manifest:
    with pq.ParquetFile(job.path, coerce_int96_timestamp_unit="ns") as nanos:
        schema = micros.schema_arrow
        for position, is_near in fine.items():
            field = nanos.schema_arrow.field(position)
            if pa.types.is_timestamp(field.type):
                field = field.with_type(pa.timestamp("ns") if is_near else pa.string())
            schema = schema.set(position, field)

        def merged(coarse: pa.RecordBatch, exact: pa.RecordBatch) -> pa.RecordBatch:
            columns = coarse.columns
            for position, is_near in fine.items():
                columns[position] = exact[position] if is_near else _time_text(coarse[position], exact[position])
            return pa.record_batch(columns, names=schema.names)

        manifest = write_typed(job.target, schema, map(merged, micros.iter_batches(), nanos.iter_batches()), index)
    for position, is_near in fine.items():
        manifest.columns[position].kind = None if is_near else "timestamp"
    return manifest


def _time_text(micros: pa.Array, nanos: pa.Array) -> Any:
    """As DuckDB writes a time. Nanoseconds that overflowed still have the right difference from the microseconds."""
    rest = pc.subtract(nanos.cast(pa.int64()), pc.multiply(micros.cast(pa.int64()), 1000))
    clock = micros.cast(pa.timestamp("us")).cast(pa.string())
    text = pc.binary_join_element_wise(clock, pc.utf8_lpad(rest.cast(pa.string()), 3, "0"), "")
    return pc.replace_substring_regex(text, r"\.?0*$", "", max_replacements=1)
