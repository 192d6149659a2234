"""PostgreSQL, through ADBC. The server writes each value as text, which is exact for every type."""

from pathlib import Path
from typing import Any

import adbc_driver_postgresql.dbapi as adbc
import pyarrow as pa

from tieout.databases import Job, cannot_connect, query_failed, quoted
from tieout.landing.manifest import Manifest
from tieout.landing.names import check_header
from tieout.landing.sink import Sink

SETTINGS = (
    "set local time zone 'UTC'",
    "set local datestyle = 'ISO'",
    "set local extra_float_digits = 3",
)
KINDS = {
    **dict.fromkeys(["smallint", "integer", "bigint", "numeric", "money"], "number"),
    **{name: name for name in ("boolean", "date", "uuid", "json")},
    "double precision": "double",
    "real": "float",
    "jsonb": "json",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
    "time without time zone": "time",
}
_AS_TEXT = {"bytea": "encode({}, 'hex')", "money": "{}::numeric::text"}


def read(job: Job) -> Manifest:
    connection = connect(job.location)
    try:
        with connection, connection.cursor() as cursor:
            return _stream(cursor, job)
    except (adbc.Error, pa.ArrowException, OSError) as error:
        raise query_failed(error) from None


def connect(url: str) -> Any:
    try:
        return adbc.connect(url)
    except (adbc.Error, ValueError) as error:
        raise cannot_connect(error) from None


def _stream(cursor: Any, job: Job) -> Manifest:
    for setting in ("set transaction isolation level repeatable read, read only", *SETTINGS):
        cursor.execute(setting)
    rows = f"({job.statement(quoted)}) as q"
    names = cursor.adbc_execute_schema(f"select * from {rows}").names
    check_header(names, [])
    typeofs = ", ".join(f"pg_typeof(q.{quoted(name)})::text as t{position}" for position, name in enumerate(names))
    cursor.execute(f"select {typeofs} from (select 1) as one left join (select * from {rows} limit 0) as q on true")
    return land(cursor, rows, dict(zip(names, cursor.fetchall()[0], strict=True)), job.target)


def land(cursor: Any, rows: str, types: dict[str, str], target: Path, parameters: list[str] | None = None) -> Manifest:
    """`rows` is a subquery named q, and `types` are those of its columns."""
    texts = [_AS_TEXT.get(type_name, "{}::text").format(f"q.{quoted(name)}") for name, type_name in types.items()]
    cursor.execute(f"select {', '.join(texts)} from {rows}", parameters)
    with Sink(target, list(types)) as sink:
        for batch in cursor.fetch_record_batch():
            first = sink.lines["record"] + 1
            sink.add_columns(range(first, first + len(batch)), batch.columns)
    return Manifest(sink.columns([KINDS.get(type_name, "text") for type_name in types.values()]), dict(sink.lines))
