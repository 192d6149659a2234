"""A question about one landed file."""

import functools
import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb


def rows_of(
    parquet: Path, query: str, parameters: Sequence[Any] = (), *, int96_as: str = "timestamp"
) -> list[tuple[Any, ...]]:
    """The query calls the file `landed`."""
    path = glob.escape(str(parquet)).replace("'", "''")
    options = f"hive_partitioning = false, can_have_nan = true, int96_as = '{int96_as}'"
    with database().cursor() as cursor:
        cursor.execute(f"create temporary view landed as from read_parquet('{path}', {options})")
        return cursor.execute(query, parameters).fetchall()


@functools.cache
def database() -> duckdb.DuckDBPyConnection:
    """One for the process, since opening it takes longer than most questions do."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "enable_external_file_cache": False})
