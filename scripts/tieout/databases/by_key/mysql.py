"""MySQL and MariaDB. A join would compare text with numbers as floats, so each update and delete is a statement."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import pymysql
from pymysql.constants import CLIENT

from tieout.databases import backticked, mysql
from tieout.databases.by_key import Cells, Match, Stored, Table, UnfitKeyError
from tieout.errors import TieoutError
from tieout.landing.manifest import Manifest

_SETTINGS = (
    "set time_zone = '+00:00'",
    "set sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')",
)
_CAN_ROLL_BACK = """
    select 1 from information_schema.tables join information_schema.engines using (engine)
    where table_schema = coalesce(%s, database()) and table_name = %s and transactions = 'YES'
"""
_BINARY = ("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob")
# A text that the column's character set lacks, and one that is no date.
_UNFIT_VALUE = (1267, 1525)
_READ_SECONDS = 30
_EXACT = "cast(convert({} using utf8mb4) as binary)"


class KeyedTable(Table):
    errors = (pymysql.Error,)
    keys_at_once = 1_000

    def _connect(self, location: str) -> Any:
        # Otherwise a row that an update finds, but need not change, is not counted.
        return mysql.connect(location, client_flag=CLIENT.FOUND_ROWS, read_timeout=_READ_SECONDS if self.read_only else None)

    def begin(self, name: Sequence[str]) -> None:
        self._name, self._cursor = ".".join(map(backticked, name)), self.connection.cursor()
        waits = f"set innodb_lock_wait_timeout = {self.lock_seconds}, lock_wait_timeout = {self.lock_seconds}"
        for setting in (*_SETTINGS, waits, "start transaction" + " read only" * self.read_only):
            self._cursor.execute(setting)
        self._cursor.execute(f"select * from {self._name} limit 0")
        kinds = {column[0]: mysql.KINDS.get(column[1], "text") for column in self._cursor.description}
        self._cursor.execute(f"show columns from {self._name}")
        described = [[cell.decode() if isinstance(cell, bytes) else cell for cell in row[:3]] for row in self._cursor.fetchall()]
        self.columns = [
            Stored(column, type_name, "binary" if type_name.partition("(")[0] in _BINARY else kinds[column], takes_null == "NO")
            for column, type_name, takes_null in described
            if column in kinds
        ]
        if not (self.read_only or self._cursor.execute(_CAN_ROLL_BACK, [None, *name][-2:])):
            raise TieoutError("it is a view, or its engine cannot roll back. Name an InnoDB table, or take the plan with --out.")

    @staticmethod
    def is_about_a_value(error: Exception) -> bool:
        return isinstance(error, pymysql.DataError) or str(getattr(error, "sqlstate", "")).startswith(("21", "22"))

    def scan(self, target: Path) -> Manifest:
        with self.connection.cursor(pymysql.cursors.SSCursor) as cursor:
            return mysql.land(cursor, self._name, target)

    def fetch(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        condition = _matching(match)
        wanted = " or ".join(self._cursor.mogrify(f"({condition})", _key_values(match, key)) for key in keys)
        try:
            return mysql.land(self._cursor, self._name, target, f"where {wanted}" + " for update" * (not self.read_only))
        except pymysql.Error as error:
            if self.read_only and error.args[0] in _UNFIT_VALUE:
                raise UnfitKeyError from None
            raise

    def delete(self, match: Match, keys: list[Cells]) -> int:
        statement = f"delete from {_escaped(self._name)} where {_matching(match)}"
        return sum(self._cursor.execute(statement, _key_values(match, key)) for key in keys)

    def update(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> int:
        changes = ", ".join(f"{_name(column)} = %s" for column in columns)
        statement, width = f"update {_escaped(self._name)} set {changes} where {_matching(match)}", len(match.given)
        return sum(
            self._cursor.execute(statement, [*map(_value, columns, row[width:]), *_key_values(match, row)]) for row in rows
        )

    def insert(self, columns: Sequence[Stored], rows: list[Cells]) -> int:
        statement = (
            f"insert into {_escaped(self._name)} ({', '.join(map(_name, columns))}) values ({', '.join(['%s'] * len(columns))})"
        )
        return int(self._cursor.executemany(statement, [list(map(_value, columns, row)) for row in rows]))


def _escaped(sql: str) -> str:
    return sql.replace("%", "%%")


def _name(column: Stored) -> str:
    return _escaped(backticked(column.name))


def _value(column: Stored, text: str | None) -> str | bytes | Decimal | None:
    if text is None:
        return None
    try:
        if column.kind == "binary":
            return bytes.fromhex(text)
        if column.kind == "number":
            return Decimal(text)
    except (ValueError, InvalidOperation):
        raise TieoutError(f"the column {column.name} is {column.type}, and cannot hold '{text}'. Change its type.") from None
    return text.removesuffix("+00") if column.kind == "timestamptz" else text


def _matching(match: Match) -> str:
    """The first test of a text uses the index. The second undoes the collation, to which 'a' may be 'A '."""
    conditions = [f"{_name(column)} is null" for column in match.null]
    for column in match.given:
        conditions.append(f"{_name(column)} = %s")
        if column.kind == "text":
            conditions.append(f"{_EXACT.format(_name(column))} = {_EXACT.format('%s')}")
    return " and ".join(conditions)


def _key_values(match: Match, row: Cells) -> list[object]:
    pairs = zip(match.given, row, strict=False)
    return [_value(column, text) for column, text in pairs for _ in range(2 if column.kind == "text" else 1)]
