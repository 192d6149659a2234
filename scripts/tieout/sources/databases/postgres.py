"""PostgreSQL, through ADBC. The server writes each value as text, which is exact for every type."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import adbc_driver_postgresql.dbapi as adbc
import pyarrow as pa

from tieout.base.sql import quoted
from tieout.sources.databases import Job, cannot_connect, query_failed
from tieout.sources.names import check_header
from tieout.sources.store.manifest import Manifest
from tieout.sources.store.sink import Sink

SETTINGS = (
    "set local client_encoding = 'UTF8'",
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
_AS_TEXT = {
    "bytea": "encode({0}, 'hex')",
    "money": "{0}::numeric::text",
    # The cast would add /32 to a host, which no client shows.
    "inet": "abbrev({0})",
    "timestamp with time zone": """case
        when not isfinite({0}) then {0}::text
        when {0} < '0001-01-01 00:00+00' then replace(({0} at time zone 'UTC')::text, ' BC', '+00 BC')
        else ({0} at time zone 'UTC')::text || '+00'
    end""",
}
# Goes down through domains and arrays. With no modifier, a cast would take character for character(1).
_TYPES = """
    with recursive layers (place, oid, is_element) as (
        select place, oid, false from unnest($1::text::oid[]) with ordinality as given (oid, place)
        union all
        select place, case typtype when 'd' then typbasetype else typelem end, is_element or typtype <> 'd'
        from layers join pg_type using (oid) where typtype = 'd' or typcategory = 'A'
    )
    select
        min(format_type(oid, null)) filter (where typtype <> 'd' and not is_element),
        min(format_type(oid, -1)) filter (where typtype <> 'd' and not is_element),
        bool_or(typnotnull and not is_element),
        bool_or(typtype in ('c', 'm', 'p', 'r') or is_element and oid = 'timestamptz'::regtype)
    from layers join pg_type using (oid) group by place order by place
"""
_CATALOG = """
    select n.nspname::text, n.nspname = current_schema(), t.relname::text, i.indexrelid::bigint, a.attname::text
    from pg_class as t
    join pg_namespace as n on n.oid = t.relnamespace
    left join pg_index as i on i.indrelid = t.oid and i.indisunique and i.indisvalid and i.indpred is null
    left join unnest(i.indkey::int[]) with ordinality as k (attnum, position) on k.position <= i.indnkeyatts
    left join pg_attribute as a on a.attrelid = t.oid and a.attnum = k.attnum
    where t.relkind in ('r', 'p', 'v', 'm', 'f') and not t.relispartition
        and n.nspname !~ '^(pg_|information_schema$)'
        and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = t.oid and deptype = 'e')
    order by 1, 3, i.indisprimary desc, 4, k.position
"""


@dataclass(frozen=True)
class Type:
    """A domain counts as the type beneath it."""

    name: str
    cast: str
    is_required: bool
    may_nest_instants: bool

    def as_text(self, value: str) -> str:
        return _AS_TEXT.get(self.name, "{0}::text").format(value)


def read(job: Job) -> Manifest:
    connection = connect(job.location)
    try:
        with connection, connection.cursor() as cursor:
            return _stream(cursor, job)
    except (adbc.Error, pa.ArrowException, OSError) as error:
        raise query_failed(error) from None


def catalog(location: str, schema: str | None) -> list[Any]:
    with connect(location) as connection, connection.cursor() as cursor:
        try:
            cursor.execute(_CATALOG)
            return list(cursor.fetchall())
        except adbc.Error as error:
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
    typeofs = ", ".join(
        f"pg_typeof(q.{quoted(name)})::oid::bigint as t{position}" for position, name in enumerate(names)
    )
    cursor.execute(f"select {typeofs} from (select 1) as one left join (select * from {rows} limit 0) as q on true")
    return land(cursor, rows, dict(zip(names, types_of(cursor, cursor.fetchall()[0]), strict=True)), job.target)


def types_of(cursor: Any, oids: Sequence[int]) -> list[Type]:
    cursor.execute(_TYPES, ["{" + ",".join(map(str, oids)) + "}"])
    return [Type(*row) for row in cursor.fetchall()]


def land(cursor: Any, rows: str, types: dict[str, Type], target: Path, parameters: list[str] | None = None) -> Manifest:
    """`rows` is a table or subquery named q, and `types` are those of its columns."""
    select = "select " + ", ".join(type_.as_text(f"q.{quoted(name)}") for name, type_ in types.items())
    if not any(type_.may_nest_instants for type_ in types.values()):
        return _land(cursor, f"{select} from {rows}", parameters, types, target)
    # An instant in an array, range or row is printed in the session's zone. Counting the rows makes the server work
    # them all out in that zone, before it changes to UTC and prints the first.
    cursor.execute("select current_setting('timezone')")
    (zone,) = cursor.fetchall()
    in_utc = "(select set_config('timezone', 'UTC', true) from q having count(*) >= 0) is not null"
    manifest = _land(
        cursor, f"with q as (select * from {rows}) {select} from q where {in_utc}", parameters, types, target
    )
    cursor.execute("select set_config('timezone', $1, true)", zone)
    cursor.fetchall()
    return manifest


def _land(cursor: Any, query: str, parameters: list[str] | None, types: dict[str, Type], target: Path) -> Manifest:
    cursor.execute(query, parameters)
    with Sink(target, list(types)) as sink:
        for batch in cursor.fetch_record_batch():
            first = sink.lines["record"] + 1
            sink.add_columns(range(first, first + len(batch)), batch.columns)
    columns = sink.columns([KINDS.get(type_.name, "text") for type_ in types.values()])
    for column, type_ in zip(columns, types.values(), strict=True):
        column.is_binary = "true" if type_.name == "bytea" else None
    return Manifest(columns, dict(sink.lines))
