"""SQLite. Rows are bound into a temporary table and joined, which is quick with or without an index."""

import contextlib
import itertools
import re
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from tieout.databases import backticked, sqlite
from tieout.databases.by_key import Cells, Match, Number, Stored, Table
from tieout.errors import TieoutError
from tieout.landing.manifest import Manifest
from tieout.landing.sink import typed

_BOUND = "temp._tieout_bound"
_READERS: tuple[Callable[[str], float | bytes], ...] = (int, float, bytes.fromhex)


class KeyedTable(Table):
    errors = (sqlite3.Error,)

    def _connect(self, location: str) -> sqlite3.Connection:
        mode, timeout = "ro" if self.read_only else "rw", self.lock_seconds
        return sqlite3.connect(
            f"{Path(location).resolve().as_uri()}?mode={mode}", uri=True, timeout=timeout, isolation_level=None
        )

    def begin(self, name: Sequence[str]) -> None:
        self._name = ".".join(map(backticked, name))
        begin = "begin" if self.read_only else "begin immediate"
        for setting in ("pragma foreign_keys = on", begin, f"select * from {self._name} limit 0"):
            self.connection.execute(setting)
        found = self.connection.execute('select name, upper(type), "notnull" from pragma_table_xinfo(?)', name[-1:])
        self.columns = [Stored(column, type_name, _kind(type_name), bool(required)) for column, type_name, required in found]

    @staticmethod
    def is_about_a_value(error: Exception) -> bool:
        return bool(re.match("Could not decode|malformed JSON|integer overflow", str(error)))

    def can_hold(self, column: Stored, text: str) -> bool:
        return True

    def scan(self, target: Path) -> Manifest:
        return sqlite.land(self.connection.execute(f"select * from {self._name}"), target)

    def fetch(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        if self.read_only:
            return self._fetch_in_any_type(match, keys, target)
        self._bind(match, (), keys)
        return sqlite.land(self.connection.execute(f"select t.* from {self._joined(match)}"), target)

    def delete(self, match: Match, keys: list[Cells]) -> int:
        self._bind(match, (), keys)
        # SQLite's delete takes no join, and a table may have no rowid.
        parts = [f"(t.{backticked(column.name)} collate binary)" for column in match.given]
        own = [backticked(column.name) for column in match.given]
        found = f"select {', '.join(parts)} from {self._joined(match)}"
        conditions = [f"({', '.join(parts)}) in ({found})", *(f"t.{backticked(column.name)} is null" for column in match.null)]
        return self._write(f"delete from {self._name} as t where ({', '.join(own)}) in ({found}) and {' and '.join(conditions)}")

    def update(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> int:
        self._bind(match, columns, rows)
        changes = ", ".join(f"{backticked(column.name)} = s.c{at}" for at, column in enumerate(columns, len(match.given)))
        return self._write(f"update or abort {self._name} as t set {changes} from {_BOUND} as s where {_matching(match)}")

    def insert(self, columns: Sequence[Stored], rows: list[Cells]) -> int:
        self._bind(Match((), ()), columns, rows)
        # A table's own `on conflict replace` would delete a row that is in no plan.
        names = ", ".join(backticked(column.name) for column in columns)
        return self._write(f"insert or abort into {self._name} ({names}) select * from {_BOUND}")

    def _fetch_in_any_type(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        """Whatever a column is declared to be, a cell may be text, a number or a blob."""
        parts = [f"c{at}" for at in range(len(match.given))]
        self.connection.execute(f"drop table if exists {_BOUND}")
        self.connection.execute(f"create table {_BOUND} ({', '.join(parts)})")
        rows = (row for key in keys for row in itertools.product(*(_read_as(str(text)) for text in key)))
        self.connection.executemany(f"insert into {_BOUND} values ({', '.join('?' * len(parts))})", rows)
        given = f"({', '.join(backticked(column.name) for column in match.given)}) in (select * from {_BOUND})"
        conditions = " and ".join([given, *(f"{backticked(column.name)} is null" for column in match.null)])
        return sqlite.land(self.connection.execute(f"select * from {self._name} where {conditions}"), target)

    def _joined(self, match: Match) -> str:
        return f"{self._name} as t join {_BOUND} as s on {_matching(match)}"

    def _write(self, statement: str) -> int:
        return int(self.connection.execute(statement).rowcount)

    def _bind(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> None:
        # With the key's own affinity on both sides of the join, either side's index will do.
        types = ["text" if column.kind == "text" or _is_untyped(column) else "numeric" for column in match.given]
        width, types = len(types), [*types, *[""] * len(columns)]
        self.connection.execute(f"drop table if exists {_BOUND}")
        self.connection.execute(f"create table {_BOUND} ({', '.join(f'c{at} {name}' for at, name in enumerate(types))})")
        self.connection.executemany(
            f"insert into {_BOUND} values ({', '.join('?' * len(types))})",
            ([*(cell and str(cell) for cell in row[:width]), *map(_value, columns, row[width:])] for row in rows),
        )
        if width:
            self.connection.execute(f"create index {_BOUND}_key on _tieout_bound ({', '.join(f'c{at}' for at in range(width))})")
            self.connection.execute(f"analyze {_BOUND}")


def _read_as(text: str) -> list[str | bytes | float]:
    """The cells that the reader would give this text."""
    cells: list[str | bytes | float] = [text]
    for read in _READERS:
        with contextlib.suppress(ValueError):
            cell = read(text)
            if typed(cell).text == text and not (isinstance(cell, int) and not -(2**63) <= cell < 2**63):
                cells.append(cell)
    return cells


def _kind(declared: str) -> str:
    if "INT" in declared:
        return "number"
    return "text" if re.search("CHAR|CLOB|TEXT", declared) else "binary" if "BLOB" in declared else "any"


def _is_untyped(column: Stored) -> bool:
    return column.type in ("", "ANY") or column.kind == "binary"


def _value(column: Stored, text: str | None) -> str | bytes | float | None:
    if isinstance(text, Number):
        return int(text) if re.fullmatch(r"-?\d+", text) and abs(int(text)) < 2**63 else float(text)
    try:
        return bytes.fromhex(text) if column.kind == "binary" and text is not None else text
    except ValueError:
        raise TieoutError(f"the column {column.name} is {column.type}, and cannot hold '{text}'. Change its type.") from None


def _matching(match: Match) -> str:
    conditions = [f"t.{backticked(column.name)} is null" for column in match.null]
    for at, column in enumerate(match.given):
        cell = f"t.{backticked(column.name)}"
        if _is_untyped(column):
            cell = f"case typeof({cell}) when 'blob' then lower(hex({cell})) else cast({cell} as text) end"
        conditions += [f"{cell} = s.c{at}", f"{cell} = s.c{at} collate binary"]
    return " and ".join(conditions)
