"""A table that is open for one transaction, to read or write rows by key. Each module has a subclass named
`KeyedTable`.

Values are text in the form that the readers give, and are always bound. Whether a write is safe is not decided here.
"""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError, UnavailableError, UnreadableError
from tieout.sources import databases
from tieout.sources.options import Options
from tieout.sources.store.manifest import Manifest

LOCK_SECONDS = 30

_TIME = re.compile(r"[0-9].*|-?infinity")
_FORMS = {
    "number": re.compile(r"-?[0-9]+(\.[0-9]+)?"),
    "binary": re.compile("([0-9a-f]{2})*"),
    "uuid": re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "boolean": re.compile("true|false"),
    **dict.fromkeys(["date", "time", "timestamp", "timestamptz"], _TIME),
}

Cells = tuple[str | None, ...]


class UnfitKeyError(Exception):
    """The key's columns cannot hold one of the keys that were asked for."""


class Number(str):
    """The text of a number, for a column that would also hold it as text."""

    __slots__ = ()


@dataclass(frozen=True)
class Stored:
    """A column of the table."""

    name: str
    type: str
    kind: str
    """'text', 'number', 'binary', 'any' where each cell has its own type, or the name of one of normalize's types."""
    is_required: bool


@dataclass(frozen=True)
class Match:
    """How a group of keys finds its rows. NULL parts are asked for by name, as a null-safe join would use no index."""

    given: tuple[Stored, ...]
    null: tuple[Stored, ...]


class Table(ABC):
    errors: tuple[type[Exception], ...]
    """What the driver raises."""
    keys_at_once = 50_000
    connection: Any
    columns: list[Stored]

    def __init__(self, location: str, *, read_only: bool, lock_seconds: int) -> None:
        self.read_only, self.lock_seconds = read_only, lock_seconds
        self.connection = self._connect(location)

    @abstractmethod
    def _connect(self, location: str) -> Any: ...

    @abstractmethod
    def begin(self, name: Sequence[str]) -> None:
        """Starts the transaction, and finds `columns`."""

    @abstractmethod
    def scan(self, target: Path) -> Manifest:
        """Lands every row, and locks none."""

    @abstractmethod
    def fetch(self, match: Match, keys: list[Cells], target: Path) -> Manifest:
        """Lands the rows that have exactly these keys, whatever the collation. One that 7 and 007 both find comes once.

        A table that is open for writing locks them. One that is read-only may land more, or raise `UnfitKeyError`.
        """

    @abstractmethod
    def delete(self, match: Match, keys: list[Cells]) -> int: ...

    @abstractmethod
    def update(self, match: Match, columns: Sequence[Stored], rows: list[Cells]) -> int:
        """Each row is its key, then a value for each column. As for the others, the result is the rows touched."""

    @abstractmethod
    def insert(self, columns: Sequence[Stored], rows: list[Cells]) -> int: ...

    @staticmethod
    @abstractmethod
    def is_about_a_value(error: Exception) -> bool:
        """Whether a query failed on what a row holds, and so would fail again."""

    def can_hold(self, column: Stored, text: str) -> bool:
        """False if no row can have this text there, so that it need not be asked for."""
        return column.kind not in _FORMS or bool(_FORMS[column.kind].fullmatch(text))

    def has_other_types(self, column: Stored) -> bool:
        """Whether a cell of a column of numbers or blobs is neither, so that its text cannot be told from its value."""
        return False

    def commit(self) -> None:
        self.connection.commit()

    def grouped(self, key: Sequence[Stored], rows: Iterable[Cells]) -> Iterator[tuple[Match, list[Cells]]]:
        """Rows that start with a key, in groups that one statement can take, and without the key's NULL parts."""
        groups: dict[tuple[bool, ...], list[Cells]] = defaultdict(list)
        for row in rows:
            parts = row[: len(key)]
            groups[tuple(part is None for part in parts)].append(
                (*(part for part in parts if part is not None), *row[len(key) :])
            )
        for nulls, group in groups.items():
            null = tuple(column for column, is_null in zip(key, nulls, strict=True) if is_null)
            for start in range(0, len(group), self.keys_at_once):
                yield (
                    Match(tuple(column for column in key if column not in null), null),
                    group[start : start + self.keys_at_once],
                )


@contextmanager
def open_table(
    options: Options,
    project: Path,
    name: Sequence[str] = (),
    *,
    read_only: bool = False,
    lock_seconds: int = LOCK_SECONDS,
) -> Iterator[Table]:
    """What is not committed by the end is rolled back. `name` is the table's, in parts, if they may hold dots."""
    place = f"{options.table} in {options.path or options.url_env}"
    try:
        module, location = databases.driver(__name__, options, project)
        try:
            table: Table = module.KeyedTable(location, read_only=read_only, lock_seconds=lock_seconds)
            with closing(table.connection):
                table.begin(name or str(options.table).split("."))
                yield table
        except module.KeyedTable.errors as error:
            # Later lines may quote the whole row, with its sensitive fields.
            said = str(error).strip().partition("\n")[0].rstrip(".")
            if read_only and module.KeyedTable.is_about_a_value(error):
                raise UnreadableError("a row cannot be read.") from None
            if read_only:
                raise UnavailableError(f"the database says: {said}.") from None
            raise TieoutError(f"the database says: {said}. Mend that, and apply again.") from None
    except TieoutError as error:
        raise type(error)(f"{place}: {error}") from None
