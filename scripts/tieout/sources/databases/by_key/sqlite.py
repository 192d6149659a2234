"""SQLite. Rows are bound into a temporary table and joined, which is quick with or without an index."""

import contextlib
import itertools
import re
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.sql import backticked
from tieout.sources.databases import sqlite
from tieout.sources.databases.by_key import Cells, Match, Number, Stored, Table
from tieout.sources.store.manifest import Manifest
from tieout.sources.store.sink import typed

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
        self.columns = [
            Stored(column, type_name, _kind(type_name), bool(required)) for column, type_name, required in found
        ]

    @staticmethod
    def is_about_a_value(error: Exception) -> bool:
        return bool(re.match("Could not decode|malformed JSON|integer overflow", str(error)))

    def can_hold(self, column: Stored, text: str) -> bool:
        return True

    def has_other_types(self, column: Stored) -> bool:
        # Numbers sort before text, and text before blobs, so an index answers at once.
        others = {"number": ">= ''", "binary": "< x''"}.get(column.kind)
        query = f"select 1 from {self._name} where {backticked(column.name)} {others} limit 1"
        return bool(others and self.connection.execute(query).fetchone())

    def scan(self, target: Path) -> Manifest:
        return sqlite.land(self.connection.execute(f"select * from {self._name}"), target)

    def fetch(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        self._bind(match, (), keys)
        return sqlite.land(self.connection.execute(f"select * from {self._name} as t where {_is_bound(match)}"), target)

    def delete(self, match: Match, keys: list[Cells]) -> int:
        self._bind(match, (), keys)
        return self._write(f"delete from {self._name} as t where {_is_bound(match)}")

    def update(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> int:
        self._bind(match, columns, rows)
        changes = ", ".join(
            f"{backticked(column.name)} = s.c{at}" for at, column in enumerate(columns, len(match.given))
        )
        return self._write(
            f"update or abort {self._name} as t set {changes} from {_BOUND} as s where {_matching(match)}"
        )

    def insert(self, columns: Sequence[Stored], rows: list[Cells]) -> int:
        self._bind(Match((), ()), columns, rows)
        # A table's own `on conflict replace` would delete a row that is in no plan.
        names = ", ".join(backticked(column.name) for column in columns)
        return self._write(f"insert or abort into {self._name} ({names}) select * from {_BOUND}")

    def _write(self, statement: str) -> int:
        return int(self.connection.execute(statement).rowcount)

    def _bind(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> None:
        """Whatever a column is declared to be, a cell may be text, a number or a blob. A key is bound as each."""
        # With the key's own affinity on both sides of the join, either side's index will do.
        types = [
            "" if column.kind in ("text", "binary") or column.type in ("", "ANY") else "numeric"
            for column in match.given
        ]
        width, types = len(types), [*types, *[""] * len(columns)]
        self.connection.execute(f"drop table if exists {_BOUND}")
        self.connection.execute(
            f"create table {_BOUND} ({', '.join(f'c{at} {name}' for at, name in enumerate(types))})"
        )
        self.connection.executemany(
            f"insert into {_BOUND} values ({', '.join('?' * len(types))})",
            (
                [*key, *map(_value, columns, row[width:])]
                for row in rows
                for key in itertools.product(*(_read_as(str(text)) for text in row[:width]))
            ),
        )
        if width:
            self.connection.execute(
                f"create index {_BOUND}_key on _tieout_bound ({', '.join(f'c{at}' for at in range(width))})"
            )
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


def _value(column: Stored, text: str | None) -> str | bytes | float | None:
    if isinstance(text, Number):
        return int(text) if re.fullmatch(r"-?\d+", text) and abs(int(text)) < 2**63 else float(text)
    try:
        return bytes.fromhex(text) if column.kind == "binary" and text is not None else text
    except ValueError:
        raise TieoutError(
            f"the column {column.name} is {column.type}, and cannot hold '{text}'. Change its type."
        ) from None


def _is_bound(match: Match) -> str:
    """No join, which a delete cannot take and which would find a row once for each type.

    The first test uses the index.
    """
    cells = [f"t.{backticked(column.name)}" for column in match.given]
    forms = [cells, [f"{cell} collate binary" for cell in cells]]
    conditions = [f"({', '.join(form)}) in (select * from {_BOUND})" for form in forms]
    return " and ".join([*conditions, *(f"t.{backticked(column.name)} is null" for column in match.null)])


def _matching(match: Match) -> str:
    conditions = [f"t.{backticked(column.name)} is null" for column in match.null]
    for at, column in enumerate(match.given):
        cell = f"t.{backticked(column.name)}"
        conditions += [f"{cell} = s.c{at}", f"{cell} = s.c{at} collate binary"]
    return " and ".join(conditions)
