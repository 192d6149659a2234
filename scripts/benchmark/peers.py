"""Runs one library on a pair, in a process of its own, and prints its answer as JSON."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

KEY = "id"


def floor(left: str, right: str) -> dict[str, Any]:
    """Reads every column once, and does nothing with it."""
    import duckdb

    start = time.perf_counter()
    duckdb.execute("select max(columns(*)) from read_parquet(?)", [[left, right]]).fetchall()
    return {"sql_seconds": time.perf_counter() - start}


def _scan(path: str) -> Any:
    import polars as pl

    if path.endswith(".parquet"):
        return pl.scan_parquet(path)
    types = {"amount": pl.Decimal(18, 2), "fee": pl.Decimal(9, 2), "booked_on": pl.Date, "paid_at": pl.Datetime("us")}
    return pl.scan_csv(path, schema_overrides=types)


def diffly(left: str, right: str) -> dict[str, Any]:
    os.environ["POLARS_ENGINE_AFFINITY"] = "streaming"
    return _by_diffly(_scan(left), _scan(right))


def _again(compare: Callable[[Any, Any], dict[str, Any]], left: str, right: str) -> dict[str, Any]:
    """On Polars frames, in a process that has compared before: the median of five calls."""
    frames, times = (_scan(left).collect(), _scan(right).collect()), []
    for _ in range(6):
        start = time.perf_counter()
        answer = compare(*frames)
        times.append(time.perf_counter() - start)
    return answer | {"sql_seconds": statistics.median(times[1:])}


def _by_tieout(left: Any, right: Any) -> dict[str, Any]:
    import tieout

    found = tieout.diff(left, right, KEY)
    return {"left_only": len(found.left_only), "right_only": len(found.right_only), "different": len(found.field_diffs)}


def _by_diffly(left: Any, right: Any) -> dict[str, Any]:
    from diffly import compare_frames

    comparison = compare_frames(left, right, primary_key=KEY, abs_tol=0, rel_tol=0)
    # What tieout's field_diffs also tells: which fields differ.
    comparison.fraction_same()
    return {
        "left_only": comparison.num_rows_left_only(),
        "right_only": comparison.num_rows_right_only(),
        "different": comparison.num_rows_joined_unequal(),
    }


def datacompy(left: str, right: str) -> dict[str, Any]:
    from datacompy import PolarsCompare

    comparison = PolarsCompare(_scan(left).collect(), _scan(right).collect(), join_columns=KEY)
    return {
        "left_only": len(comparison.df1_unq_rows),
        "right_only": len(comparison.df2_unq_rows),
        "different": len(comparison.intersect_rows) - comparison.count_matching_rows(),
    }


if __name__ == "__main__":
    tool, *paths = sys.argv[1:]
    tools: dict[str, Callable[..., dict[str, Any]]] = {"floor": floor, "diffly": diffly, "datacompy": datacompy}
    tools |= {"tieout_again": partial(_again, _by_tieout), "diffly_again": partial(_again, _by_diffly)}
    print(json.dumps(tools[tool](*paths)))
