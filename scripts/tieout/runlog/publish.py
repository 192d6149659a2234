"""The results file: a copy of the result tables that analysts can hold open while the next build runs."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from tieout.base.sql import literal, quoted

_DRAFT = "_tieout_results"


def path_beside(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name.removesuffix('.duckdb')}.results.duckdb")


def register(connection: DuckDBPyConnection, warehouse: Path, on_take_over: Callable[[], None]) -> None:
    """SQL functions of their own, so that the macros can see whether the warehouse has a results file."""

    def answer(request: str) -> str:
        return json.dumps(publish(connection, warehouse, json.loads(request)))

    def take_over(request: str) -> str:
        contents = json.loads(request)
        is_due = contents and path_beside(warehouse).is_file()
        warnings = publish(connection, warehouse, contents, keeps_results=True) if is_due else []
        on_take_over()
        return json.dumps(warnings)

    connection.create_function("_tieout_publish", answer, side_effects=True)
    connection.create_function("_tieout_take_over", take_over, side_effects=True)


def publish(
    connection: DuckDBPyConnection, warehouse: Path, contents: dict[str, Any] | None, *, keeps_results: bool = False
) -> list[str]:
    """Replaces the file in one step, or removes it if there are no `contents`. Returns warnings."""
    path = path_beside(warehouse)
    draft = Path(f"{path}.new")
    try:
        if contents is None:
            _remove(path)
            return []
        _remove(draft)
        if keeps_results:
            shutil.copyfile(path, draft)
        with connection.cursor() as cursor:
            _write(cursor, draft, contents)
        shutil.copymode(warehouse, draft)
        # A client that wrote to the old file may have left a log, which DuckDB would replay on the new one.
        Path(f"{path}.wal").unlink(missing_ok=True)
        draft.replace(path)
    except (OSError, duckdb.Error) as error:
        # Left standing, the last build's file would pass for this one's.
        for leftover in (draft, path):
            with suppress(OSError):
                _remove(leftover)
        old = " The file there is from an EARLIER build." if path.is_file() else ""
        return [
            f"{path} was not published: "
            f"{str(error).splitlines()[0].rstrip('.')}.{old} The warehouse and its history are whole. "
            "Mend that and build again, or set the var tieout_publish to false."
        ]
    return []


def _write(cursor: DuckDBPyConnection, draft: Path, contents: dict[str, Any]) -> None:
    columns = (
        "select database_name, schema_name, table_name, list(column_name order by column_index) from duckdb_columns()"
    )
    found = cursor.execute(f"{columns} group by all").fetchall()
    standing = {tuple(map(str.lower, place)): names for *place, names in found}
    cursor.execute(f"attach {literal(draft)} as {_DRAFT} (storage_version 'v1.4.0')")
    try:
        cursor.execute("begin")
        for *place, private in contents["tables"]:
            names = standing.get(tuple(map(str.lower, place)))
            if names is None:
                continue
            database, schema, table = map(quoted, place)
            public = ", ".join(quoted(name) for name in names if name.lower() not in private)
            cursor.execute(f"create schema if not exists {_DRAFT}.{schema}")
            cursor.execute(
                f"create or replace table {_DRAFT}.{schema}.{table} as select {public} from {database}.{schema}.{table}"
            )
        # They stay views, so that age_hours goes on counting when no build comes.
        for view, sql in contents["views"].items():
            cursor.execute(f"create or replace view {_DRAFT}.{quoted(contents['schema'])}.{quoted(view)} as {sql}")
        cursor.execute("commit")
        cursor.execute(f"checkpoint {_DRAFT}")
    finally:
        with suppress(duckdb.TransactionException):
            cursor.execute("rollback")
        cursor.execute(f"detach {_DRAFT}")


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    Path(f"{path}.wal").unlink(missing_ok=True)
