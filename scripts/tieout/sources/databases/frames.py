"""A frame, table or relation of this process, as Arrow."""

import sys
from typing import Any

import duckdb
import pyarrow as pa

from tieout.base.errors import TieoutError
from tieout.sources.databases import duckdb_file
from tieout.sources.readers import arrow
from tieout.sources.store.manifest import Manifest


def hold(frame: Any) -> tuple[pa.Table, Manifest]:
    if isinstance(frame, duckdb.DuckDBPyRelation):
        types = list(map(str, frame.types))
        columns = duckdb_file.exact_columns([f"#{position + 1}" for position in range(len(types))], types)
        rows, manifest = arrow.hold(pa.table(frame.project(", ".join(columns))).rename_columns(frame.columns))
        return rows, duckdb_file.with_kinds(manifest, types)
    if (pandas := sys.modules.get("pandas")) and isinstance(frame, pandas.DataFrame):
        return arrow.hold(_from_pandas(frame, pandas))
    if not hasattr(frame, "__arrow_c_stream__"):
        cure = "Call its collect()" if hasattr(frame, "collect") else "Pass a frame, a DuckDB relation or a path"
        raise TieoutError(f"a {type(frame).__name__} does not give its rows as Arrow. {cure}.")
    try:
        return arrow.hold(pa.table(frame))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise TieoutError(f"this {type(frame).__name__} is no table that Arrow can hold: {error}") from None


def _from_pandas(frame: Any, pandas: Any) -> pa.Table:
    """Arrow's own interface would keep or lose an index by its type, whatever its name."""
    named = [(name, frame.index.get_level_values(at)) for at, name in enumerate(frame.index.names) if name is not None]
    # set_index(drop=False) leaves its column in place.
    levels = [(name, own) for name, own in named if name not in frame or not own.equals(pandas.Index(frame[name]))]
    columns = [(str(name), pandas.Series(values)) for name, values in (*levels, *frame.items())]
    arrays = [_column(name, values, pandas) for name, values in columns]
    return pa.Table.from_arrays(arrays, names=[name for name, _ in columns])


def _column(name: str, values: Any, pandas: Any) -> Any:
    # As a number, a period would lose its unit.
    values = values.astype("string") if isinstance(values.dtype, pandas.PeriodDtype) else values
    try:
        column = pa.array(values, from_pandas=True)
        # Among objects, pyarrow cuts a time to a date, takes no zone for UTC and text for bytes.
        is_doubtful = values.dtype == object and (pa.types.is_temporal(column.type) or column.type == pa.binary())
        if not is_doubtful or column.drop_null().to_pylist() == values.dropna().tolist():
            return column
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass
    raise TieoutError(f"column '{name}' has values that no one type holds. Give it one, as with astype('string').")
