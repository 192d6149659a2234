"""A frame, table or relation of this process, as Arrow."""

import re
import sys
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from tieout.base.errors import TieoutError
from tieout.sources.databases import duckdb_file
from tieout.sources.readers import arrow
from tieout.sources.store.manifest import Manifest


def hold(frame: Any) -> tuple[pa.Table, Manifest]:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if isinstance(frame, duckdb.DuckDBPyRelation):
        return _relation(frame)
    if pandas and isinstance(frame, pandas.DataFrame):
        return _pandas_frame(frame, pandas)
    if polars and isinstance(frame, polars.DataFrame):
        # Arrow would get an object's address.
        for name in (name for name, type_ in frame.schema.items() if re.search("Object|Int128", str(type_))):
            raise _no_one_type(name)
    cures = [f"Call its {method}()" for method in ("collect", "to_frame") if hasattr(type(frame), method)]
    if cures or not hasattr(frame, "__arrow_c_stream__"):
        cure = [*cures, "Pass a frame, a DuckDB relation or a path"][0]
        raise TieoutError(f"a {type(frame).__name__} does not give a table's rows as Arrow. {cure}.")
    try:
        return arrow.hold(pa.table(frame))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise TieoutError(f"this {type(frame).__name__} is no table that Arrow can hold: {error}") from None


def _relation(relation: duckdb.DuckDBPyRelation) -> tuple[pa.Table, Manifest]:
    types = list(map(str, relation.types))
    columns = duckdb_file.exact_columns([f"#{position + 1}" for position in range(len(types))], types)
    rows, manifest = arrow.hold(pa.table(relation.project(", ".join(columns))).rename_columns(relation.columns))
    return rows, duckdb_file.with_kinds(manifest, types)


def _pandas_frame(frame: Any, pandas: Any) -> tuple[pa.Table, Manifest]:
    """Arrow's own interface would keep or lose an index by its type, whatever its name."""
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    columns = [
        (level.name, pandas.Series(level))
        for level in levels
        # set_index(drop=False) leaves its column in place.
        if level.name is not None and not (level.name in frame and level.equals(pandas.Index(frame[level.name])))
    ] + list(frame.items())
    arrays = [_column(str(name), values, pandas) for name, values in columns]
    rows, manifest = arrow.hold(pa.Table.from_arrays(arrays, names=[str(name) for name, _ in columns]))
    if any(level.name is None and len(level) and level.dtype.kind not in "iu" for level in levels):
        manifest.warnings.append("its index has labels but no name, and is not compared. Name it with rename_axis().")
    return rows, manifest


def _column(name: str, values: Any, pandas: Any) -> Any:
    # As numbers, a period would lose its unit and an interval its closed end.
    if isinstance(values.dtype, pandas.PeriodDtype | pandas.IntervalDtype):
        values = values.astype("string")
    try:
        column = pa.array(values, from_pandas=True)
        # Among objects, pyarrow cuts a time to a date, takes no zone for UTC and text for bytes.
        type_ = column.type
        is_doubtful = pa.types.is_temporal(type_) or pa.types.is_nested(type_) or type_ == pa.binary()
        if values.dtype == object and is_doubtful and _bare(column.to_pylist(), pandas) != _bare(list(values), pandas):
            raise _no_one_type(name)
        # And among floats, it takes True for 1.0.
        if values.dtype == object and pa.types.is_floating(type_) and {bool, np.bool_} & set(map(type, values)):
            raise _no_one_type(name)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        raise _no_one_type(name) from None
    # pandas reads a column of blanks as floats.
    return pa.nulls(len(column)) if values.dtype == float and column.null_count == len(column) else column


def _bare(value: Any, pandas: Any) -> Any:
    """With one kind of list, and one way to be missing."""
    if isinstance(value, list | tuple | np.ndarray):
        return [_bare(item, pandas) for item in value]
    if isinstance(value, dict):
        return {key: bare for key, item in value.items() if (bare := _bare(item, pandas)) is not None}
    return None if pandas.isna(value) else value


def _no_one_type(name: str) -> TieoutError:
    return TieoutError(f"column '{name}' has values that no one type of Arrow's holds exactly. Make it text.")
