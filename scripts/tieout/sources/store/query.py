"""A question about one landed file, or about rows that stay in memory."""

import functools
import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa


def rows_of(
    landed: Path | pa.Table, query: str, parameters: Sequence[Any] = (), *, int96_as: str = "timestamp"
) -> list[tuple[Any, ...]]:
    """The query calls it `landed`."""
    with database().cursor() as cursor:
        if isinstance(landed, pa.Table):
            cursor.register("landed", landed)
        else:
            path = glob.escape(str(landed)).replace("'", "''")
            options = f"hive_partitioning = false, can_have_nan = true, int96_as = '{int96_as}'"
            cursor.execute(f"create temporary view landed as from read_parquet('{path}', {options})")
        return cursor.execute(query, parameters).fetchall()


@functools.cache
def database() -> duckdb.DuckDBPyConnection:
    """One for the process, since opening it takes longer than most questions do."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "enable_external_file_cache": False})
