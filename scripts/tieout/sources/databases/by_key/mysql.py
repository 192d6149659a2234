"""MySQL and MariaDB. A join would compare text with numbers as floats, so each update and delete is a statement."""

import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import pymysql
from pymysql.constants import CLIENT

from tieout.base.errors import TieoutError
from tieout.base.sql import backticked
from tieout.sources.databases import mysql
from tieout.sources.databases.by_key import Cells, Match, Stored, Table, UnfitKeyError, mysql_instants
from tieout.sources.databases.by_key.mysql_instants import Instant
from tieout.sources.store.manifest import Manifest

_STRICT = "set sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')"
_CAN_ROLL_BACK = """
    select 1 from information_schema.tables join information_schema.engines using (engine)
    where table_schema = coalesce(%s, database()) and table_name = %s and transactions = 'YES'
"""
_BINARY = re.compile(r"(var)?binary|(tiny|medium|long)?blob|geom|(multi)?(point|linestring|polygon)")
# A text that the column's character set lacks, and one that is no date.
_UNFIT_VALUE = (1267, 1525)
_READ_SECONDS = 30
_TESTS = {
    # The first test uses the index. The second undoes the collation, to which 'a' may be 'A '.
    "text": "{0} = %s and cast(convert({0} using utf8mb4) as binary) = cast(convert(%s using utf8mb4) as binary)",
    "timestamptz": mysql_instants.HOLDS,
}


class KeyedTable(Table):
    errors = (pymysql.Error,)
    keys_at_once = 1_000

    def _connect(self, location: str) -> Any:
        # Otherwise a row that an update finds, but need not change, is not counted.
        return mysql.connect(
            location, client_flag=CLIENT.FOUND_ROWS, read_timeout=_READ_SECONDS if self.read_only else None
        )

    def begin(self, name: Sequence[str]) -> None:
        self._name, self._cursor = ".".join(map(backticked, name)), self.connection.cursor()
        waits = f"set innodb_lock_wait_timeout = {self.lock_seconds}, lock_wait_timeout = {self.lock_seconds}"
        for setting in (_STRICT, waits, "start transaction" + " read only" * self.read_only):
            self._cursor.execute(setting)
        self._cursor.execute(f"select * from {self._name} limit 0")
        kinds = {column[0]: mysql.KINDS.get(column[1], "text") for column in self._cursor.description}
        self._cursor.execute(f"show columns from {self._name}")
        described = [
            [cell.decode() if isinstance(cell, bytes) else cell for cell in row[:3]] for row in self._cursor.fetchall()
        ]
        self.columns = [
            Stored(column, type_name, "binary" if _BINARY.match(type_name) else kinds[column], takes_null == "NO")
            for column, type_name, takes_null in described
            if column in kinds
        ]
        if not (self.read_only or self._cursor.execute(_CAN_ROLL_BACK, [None, *name][-2:])):
            raise TieoutError(
                "it is a view, or its engine cannot roll back. Name an InnoDB table, or take the plan with --out."
            )

    @staticmethod
    def is_about_a_value(error: Exception) -> bool:
        return isinstance(error, pymysql.DataError) or str(getattr(error, "sqlstate", "")).startswith(("21", "22"))

    def can_hold(self, column: Stored, text: str) -> bool:
        try:
            _value(column, text)
        except TieoutError:
            return False
        return super().can_hold(column, text)

    def scan(self, target: Path) -> Manifest:
        with self.connection.cursor(pymysql.cursors.SSCursor) as cursor:
            return mysql.land(cursor, self._name, target)

    def fetch(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        wanted = " or ".join(f"({self._matching(match, key)})" for key in keys)
        try:
            return mysql.land(
                self._cursor, self._name, target, f"where {wanted}" + " for update" * (not self.read_only)
            )
        except pymysql.Error as error:
            if self.read_only and error.args[0] in _UNFIT_VALUE:
                raise UnfitKeyError from None
            raise

    def delete(self, match: Match, keys: list[Cells]) -> int:
        return sum(self._cursor.execute(f"delete from {self._name} where {self._matching(match, key)}") for key in keys)

    def update(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> int:
        changes = ", ".join(f"{_name(column)} = %s" for column in columns)
        statement, width = f"update {_escaped(self._name)} set {changes} where {_condition(match)}", len(match.given)
        parameters = [[*map(_value, columns, row[width:]), *_key_values(match, row)] for row in rows]
        return mysql_instants.write(self._cursor, statement, parameters)

    def insert(self, columns: Sequence[Stored], rows: list[Cells]) -> int:
        statement = (
            f"insert into {_escaped(self._name)} ({', '.join(map(_name, columns))}) "
            f"values ({', '.join(['%s'] * len(columns))})"
        )
        return mysql_instants.write(self._cursor, statement, [list(map(_value, columns, row)) for row in rows])

    def _matching(self, match: Match, key: Cells) -> str:
        return str(self._cursor.mogrify(_condition(match), _key_values(match, key)))


def _escaped(sql: str) -> str:
    return sql.replace("%", "%%")


def _name(column: Stored) -> str:
    return _escaped(backticked(column.name))


def _value(column: Stored, text: str | None) -> str | bytes | Decimal | Instant | None:
    if text is None:
        return None
    try:
        if column.kind == "binary":
            return bytes.fromhex(text)
        if column.kind == "number":
            return Decimal(text)
        if column.kind == "timestamptz":
            return Instant.parse(text)
    except (ValueError, InvalidOperation):
        raise TieoutError(
            f"the column {column.name} is {column.type}, and cannot hold '{text}'. Change its type."
        ) from None
    return text


def _condition(match: Match) -> str:
    tests = (_TESTS.get(column.kind, "{0} = %s").format(_name(column)) for column in match.given)
    return " and ".join([*(f"{_name(column)} is null" for column in match.null), *tests])


def _key_values(match: Match, row: Cells) -> list[object]:
    values: list[object] = []
    for column, text in zip(match.given, row, strict=False):
        value = _value(column, text)
        values += [value.seconds if isinstance(value, Instant) else value] * _TESTS.get(column.kind, "%s").count("%s")
    return values
