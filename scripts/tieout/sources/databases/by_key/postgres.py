"""PostgreSQL. A group of rows is bound as one JSON array, so that it takes one statement."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import adbc_driver_postgresql.dbapi as adbc
import pyarrow as pa

from tieout.base.sql import quoted
from tieout.sources.databases import postgres
from tieout.sources.databases.by_key import Cells, Match, Stored, Table, UnfitKeyError
from tieout.sources.store.manifest import Manifest

_COLUMNS = """
    select attname::text, atttypid::bigint, attnotnull
    from pg_attribute where attrelid = $1::text::regclass and attnum > 0 and not attisdropped order by attnum
"""
_KINDS = {**postgres.KINDS, "bytea": "binary"}


class KeyedTable(Table):
    errors = (adbc.Error, pa.ArrowException, OSError)

    def _connect(self, location: str) -> Any:
        # A server that hangs must not hold its caller for ever.
        timeout = "" if "connect_timeout=" in location else f"{'&' if '?' in location else '?'}connect_timeout=10"
        return postgres.connect(location + timeout)

    def begin(self, name: Sequence[str]) -> None:
        self._name = ".".join(map(quoted, name))
        with self.connection.cursor() as cursor:
            if self.read_only:
                cursor.execute("set transaction read only")
            for setting in (*postgres.SETTINGS, f"set local lock_timeout = '{self.lock_seconds}s'"):
                cursor.execute(setting)
            cursor.execute(_COLUMNS, [self._name])
            found = cursor.fetchall()
            types = postgres.types_of(cursor, [oid for _, oid, _ in found])
        self._types = {column: type_ for (column, *_), type_ in zip(found, types, strict=True)}
        self.columns = [
            Stored(column, type_.cast, _KINDS.get(type_.name, "text"), is_required or type_.is_required)
            for (column, _, is_required), type_ in zip(found, types, strict=True)
        ]

    @staticmethod
    def is_about_a_value(error: Exception) -> bool:
        # Data exceptions, a domain's constraints, and what a function raises.
        return str(getattr(error, "sqlstate", "")).startswith(("22", "23", "P0"))

    def scan(self, target: Path) -> Manifest:
        with self.connection.cursor() as cursor:
            return postgres.land(cursor, f"{self._name} as q", self._types, target)

    def fetch(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        bound, lock = _bound(len(match.given)), "" if self.read_only else "for update of t"
        is_wanted = f"exists (select 1 from {bound} where {self._matching(match)})"
        rows = f"(select t.* from {self._name} as t where {is_wanted} {lock}) as q"
        with self.connection.cursor() as cursor:
            if self.read_only:
                _try_keys(cursor, match, keys)
            return postgres.land(cursor, rows, self._types, target, [_json(keys)])

    def delete(self, match: Match, keys: list[Cells]) -> int:
        return self._write(
            f"delete from {self._name} as t using {_bound(len(match.given))} where {self._matching(match)}", keys
        )

    def update(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> int:
        changes = ", ".join(
            f"{quoted(column.name)} = {_value(column, at)}" for at, column in enumerate(columns, len(match.given))
        )
        bound = _bound(len(rows[0]))
        return self._write(f"update {self._name} as t set {changes} from {bound} where {self._matching(match)}", rows)

    def insert(self, columns: Sequence[Stored], rows: list[Cells]) -> int:
        names = ", ".join(quoted(column.name) for column in columns)
        values = ", ".join(_value(column, at) for at, column in enumerate(columns))
        return self._write(
            f"insert into {self._name} ({names}) overriding system value select {values} from {_bound(len(columns))}",
            rows,
        )

    def _write(self, statement: str, rows: list[Cells]) -> int:
        with self.connection.cursor() as cursor:
            cursor.execute(f"with touched as ({statement} returning 1) select count(*) from touched", [_json(rows)])
            return int(cursor.fetchall()[0][0])

    def _matching(self, match: Match) -> str:
        conditions = [f"t.{quoted(column.name)} is null" for column in match.null]
        for at, column in enumerate(match.given):
            cell = f"t.{quoted(column.name)}"
            # A domain over an enum has no = of its own. The cast costs no index.
            conditions.append(f"cast({cell} as {column.type}) = {_value(column, at)}")
            if column.kind == "text" and not self._types[column.name].may_nest_instants:
                conditions.append(f'{self._types[column.name].as_text(cell)} collate "C" = s.c{at}')
        return " and ".join(conditions)


def _try_keys(cursor: Any, match: Match, keys: list[Cells]) -> None:
    """Apart from the table, because a view that fails on a row must not pass for one that lacks it."""
    counts = " + ".join(f"count({_value(column, at)})" for at, column in enumerate(match.given))
    try:
        cursor.execute(f"select {counts} from {_bound(len(match.given))}", [_json(keys)])
        cursor.fetchall()
    except adbc.Error as error:
        if KeyedTable.is_about_a_value(error):
            raise UnfitKeyError from None
        raise


def _json(rows: list[Cells]) -> str:
    return json.dumps(rows, ensure_ascii=False)


def _bound(width: int) -> str:
    cells = ", ".join(f"cells ->> {at} as c{at}" for at in range(width))
    return f"(select {cells} from jsonb_array_elements($1::text::jsonb) as bound (cells)) as s"


def _value(column: Stored, at: int) -> str:
    if column.kind == "binary":
        return f"decode(s.c{at}, 'hex')"
    # Text would be read by the server's locale, to which 12.34 may be 1234.
    return f"s.c{at}::numeric::money" if column.type == "money" else f"cast(s.c{at} as {column.type})"
