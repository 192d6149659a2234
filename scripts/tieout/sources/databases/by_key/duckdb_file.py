"""A DuckDB file, which no other process can write to meanwhile. Rows are bound as an Arrow table."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from tieout.base.sql import quoted
from tieout.sources.databases import duckdb_file
from tieout.sources.databases.by_key import Cells, Match, Stored, Table, UnfitKeyError
from tieout.sources.store.manifest import Manifest

_KINDS = {
    "VARCHAR": "text",
    "ENUM": "text",
    "BLOB": "binary",
    "TIMESTAMP WITH TIME ZONE": "timestamptz",
    **dict.fromkeys(["TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"], "timestamp"),
    **dict.fromkeys(["DECIMAL", "BIGNUM"], "number"),
    **{
        f"{sign}{name}": "number"
        for sign in ("", "U")
        for name in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
    },
}


class KeyedTable(Table):
    errors = (duckdb.Error, OSError)

    def _connect(self, location: str) -> duckdb.DuckDBPyConnection:
        return duckdb_file.connect(location, "read_only" if self.read_only else "read_write")

    def begin(self, name: Sequence[str]) -> None:
        self._name = ".".join(map(quoted, name))
        self.connection.execute("set enable_progress_bar = false; begin")
        self.columns = [
            Stored(column, type_name, _KINDS.get(type_name.partition("(")[0], type_name.lower()), takes_null == "NO")
            for column, type_name, takes_null, *_ in self.connection.execute(f"describe {self._name}").fetchall()
        ]

    @staticmethod
    def is_about_a_value(error: Exception) -> bool:
        return isinstance(error, duckdb.DataError | duckdb.InvalidInputException)

    def scan(self, target: Path) -> Manifest:
        return duckdb_file.land(self.connection, self._name, target)

    def fetch(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        self._bind(keys)
        if self.read_only:
            counts = ", ".join(f"count({_value(column, at)})" for at, column in enumerate(match.given))
            try:
                self.connection.execute(f"select {counts} from _tieout_bound as s").fetchall()
            except duckdb.DataError:
                raise UnfitKeyError from None
        rows = f"(select t.* from {self._name} as t semi join _tieout_bound as s on {_matching(match)})"
        return duckdb_file.land(self.connection, rows, target)

    def delete(self, match: Match, keys: list[Cells]) -> int:
        return self._write(f"delete from {self._name} as t using _tieout_bound as s where {_matching(match)}", keys)

    def update(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> int:
        changes = ", ".join(
            f"{quoted(column.name)} = {_value(column, at)}" for at, column in enumerate(columns, len(match.given))
        )
        return self._write(
            f"update {self._name} as t set {changes} from _tieout_bound as s where {_matching(match)}", rows
        )

    def insert(self, columns: Sequence[Stored], rows: list[Cells]) -> int:
        names = ", ".join(quoted(column.name) for column in columns)
        values = ", ".join(_value(column, at) for at, column in enumerate(columns))
        return self._write(f"insert into {self._name} ({names}) select {values} from _tieout_bound as s", rows)

    def _write(self, statement: str, rows: list[Cells]) -> int:
        self._bind(rows)
        return int(self.connection.execute(statement).fetchall()[0][0])

    def _bind(self, rows: list[Cells]) -> None:
        columns = {f"c{at}": pa.array(cells, pa.string()) for at, cells in enumerate(zip(*rows, strict=True))}
        self.connection.register("_tieout_bound", pa.table(columns))


def _value(column: Stored, at: int) -> str:
    return f"unhex(s.c{at})" if column.kind == "binary" else f"cast(s.c{at} as {column.type})"


def _matching(match: Match) -> str:
    conditions = [f"t.{quoted(column.name)} is null" for column in match.null]
    for at, column in enumerate(match.given):
        cell = f"t.{quoted(column.name)}"
        conditions.append(
            f'cast({cell} as varchar) collate "binary" = s.c{at}'
            if column.kind == "text"
            else f"{cell} = {_value(column, at)}"
        )
    return " and ".join(conditions)
