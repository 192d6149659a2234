"""Another DuckDB file. Its columns keep their types wherever Parquet holds them exactly."""

import re
from pathlib import Path
from typing import Any

import duckdb

from tieout.base.sql import literal, quoted
from tieout.sources.databases import Job, query_failed
from tieout.sources.names import check_header
from tieout.sources.readers.typed import write_typed
from tieout.sources.store.manifest import Manifest

_KEPT = re.compile(
    r"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)"
    r"|VARCHAR|BLOB|DATE|TIME|TIMESTAMP(_NS| WITH TIME ZONE)?"
)
_KINDS = {
    "HUGEINT": "number",
    "UHUGEINT": "number",
    "BIGNUM": "number",
    "JSON": "json",
    "UUID": "uuid",
    "TIMESTAMP_S": "timestamp",
    "TIMESTAMP_MS": "timestamp",
}
_BATCH_ROWS = 60_000
_CATALOG = """
    with keys as (
        select database_name, schema_name, table_name, constraint_column_names as parts,
            if(constraint_type = 'PRIMARY KEY', '', constraint_name) as name
        from duckdb_constraints() where constraint_type in ('PRIMARY KEY', 'UNIQUE')
        union all
        select database_name, schema_name, table_name, try_cast(expressions as varchar[]), index_name
        from duckdb_indexes() where is_unique
    )
    select table_schema, table_schema = 'main', t.table_name, name, trim(part, '"')
    from information_schema.tables as t
    left join (select *, unnest(parts) as part, generate_subscripts(parts, 1) as position from keys) as k
        on (database_name, schema_name, k.table_name) = (table_catalog, table_schema, t.table_name)
    where table_catalog = current_database()
    order by table_schema, t.table_name, name, position
"""


def read(job: Job) -> Manifest:
    try:
        with connect(job.location, "read_only") as connection:
            return land(connection, f"({job.statement(quoted)})", job.target)
    except (duckdb.Error, OSError) as error:
        raise query_failed(error) from None


def connect(location: str, mode: str) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    # A view may name its own database, which is called after the file.
    stem = Path(location).name.partition(".")[0]
    name = quoted("export" if stem.lower() in ("", "memory", "main", "system", "temp") else stem)
    return connection.execute(f"attach {literal(location)} as {name} ({mode}, type duckdb); use {name}")


def catalog(location: str, schema: str | None) -> list[Any]:
    try:
        with connect(location, "read_only") as connection:
            return connection.execute(_CATALOG).fetchall()
    except duckdb.Error as error:
        raise query_failed(error) from None


def land(connection: duckdb.DuckDBPyConnection, rows: str, target: Path) -> Manifest:
    types = {name: type_name for name, type_name, *_ in connection.execute(f"describe select * from {rows}").fetchall()}
    check_header(list(types), [])
    if not any("TIMESTAMP WITH TIME ZONE" in each and not _KEPT.fullmatch(each) for each in types.values()):
        return _land(connection, rows, types, target)
    # An instant in a list or struct is printed in the session's zone, so the rows are worked out before that changes.
    ((zone,),) = connection.execute("select current_setting('TimeZone')").fetchall()
    connection.execute(f"create or replace temporary table _tieout_rows as select * from {rows}")
    connection.execute("set TimeZone = 'UTC'")
    manifest = _land(connection, "temp._tieout_rows", types, target)
    connection.execute("set TimeZone = ?", [zone])
    return manifest


def _land(connection: duckdb.DuckDBPyConnection, rows: str, types: dict[str, str], target: Path) -> Manifest:
    columns = exact_columns(list(map(quoted, types)), list(types.values()))
    items = ", ".join(f"{column} as {quoted(name)}" for column, name in zip(columns, types, strict=True))
    batches: Any = connection.sql(f"select {items} from {rows}").to_arrow_reader(_BATCH_ROWS)
    return with_kinds(write_typed(target, batches.schema, batches), list(types.values()))


def exact_columns(columns: list[str], types: list[str]) -> list[str]:
    """As text, those that would lose something on their way through Arrow."""
    return [sql if _KEPT.fullmatch(name) else f"{sql}::varchar" for sql, name in zip(columns, types, strict=True)]


def with_kinds(manifest: Manifest, types: list[str]) -> Manifest:
    for column, type_name in zip(manifest.columns, types, strict=True):
        column.kind = _KINDS.get(type_name)
    return manifest
