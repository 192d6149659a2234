"""Parquet keeps its types, and is landed as a plain copy wherever DuckDB reads it exactly."""

import glob
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from tieout.errors import TieoutError
from tieout.landing.manifest import Column, Manifest
from tieout.landing.names import check_header, tidy
from tieout.readers import Job

# These would hide the columns by which DuckDB tells a row's file and number.
_HIDING = {"file_index", "file_row_number"}


def read(job: Job) -> Manifest:
    try:
        with pq.ParquetFile(job.path) as file:
            schema = file.schema_arrow
            check_header([tidy(name) for name in schema.names], job.wanted)
            if any(field.name.lower() in _HIDING or _is_wide_decimal(field.type) for field in schema):
                return write_typed(job.target, schema, file.iter_batches())
            shutil.copyfile(job.path, job.target)
            return _described(job.target, schema.names, file.metadata.num_rows)
    except (pa.ArrowException, duckdb.Error):
        raise TieoutError("it is not a whole Parquet file. It may be cut short: export it again, or check format.") from None


def write_typed(target: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Manifest:
    """Lands typed rows. A decimal of over 38 digits becomes text, as DuckDB would make it a double."""
    stored = pa.schema(
        (f"c{position}", pa.string() if _is_wide_decimal(field.type) else field.type) for position, field in enumerate(schema, 1)
    )
    rows = 0
    with pq.ParquetWriter(target, stored) as writer:
        for batch in batches:
            writer.write_batch(batch.rename_columns(stored.names).cast(stored))
            rows += len(batch)
    manifest = _described(target, schema.names, rows)
    for column, field in zip(manifest.columns, schema, strict=True):
        if _is_wide_decimal(field.type):
            column.kind, column.is_number = "number", "true"
    return manifest


def _is_wide_decimal(arrow_type: pa.DataType) -> bool:
    return bool(pa.types.is_decimal(arrow_type) and arrow_type.precision > 38)


def _described(landed: Path, names: Sequence[str], rows: int) -> Manifest:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        query = "describe select * from read_parquet(?, hive_partitioning = false)"
        described = connection.execute(query, [glob.escape(str(landed))]).fetchall()
    columns = [Column(tidy(name), stored, type_name) for name, (stored, type_name, *_) in zip(names, described, strict=True)]
    return Manifest(columns, {"record": rows}, is_copy=True, is_typed=True, has_nulls=True)
