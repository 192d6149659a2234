"""A source's table in PostgreSQL, and its record in tieout_loads. macros/normalize/loaded.sql reads both."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import psycopg2

from tieout.base.errors import TieoutError
from tieout.base.sql import quoted

_MARK = "_number_cells"
_LOADS = {"table_name": "text", "loaded_at": "timestamp with time zone", "record": "text"}
_RETIRED = "_retired_"
_BYTES_AT_ONCE = 2**20


class ForeignTableError(TieoutError):
    """Something else has the source's name."""


class Table:
    def __init__(self, connection: Any, relation: str) -> None:
        self._connection, self._cursor = connection, connection.cursor()
        with self._transaction():
            ((names, database),) = self._rows("select parse_ident(%s), current_database()", relation)
        if names[:-2] != [database]:
            raise TieoutError(f"{relation} is not in the target's database, {database}. Correct the source.")
        self._schema, self._name = names[-2:]
        self.name = f"{quoted(self._schema)}.{quoted(self._name)}"
        self._loads = f"{quoted(self._schema)}.tieout_loads"

    def note_failure(self, record: dict[str, Any]) -> None:
        """No model reads the table until it is loaded again."""
        with self._transaction():
            if self._own_columns():
                self._keep(record)

    def replace(self, columns: dict[str, str], rows: Path, record: dict[str, Any]) -> list[str]:
        """Fills it from a CSV file. Returns the columns that are gone or of another type, but that a view reads."""
        with self._transaction():
            present = self._own_columns()
            if not self._rows("select 1 from pg_namespace where nspname = %s", self._schema):
                self._cursor.execute(f"create schema {quoted(self._schema)}")
            if not self._columns(self._loads):
                self._create(self._loads, _LOADS)
            retired = []
            if present:
                # The table stays, and with it the views, grants and indexes on it.
                self._cursor.execute(f"truncate only {self.name}")
                retired = self._reshape(present, columns)
            else:
                self._create(self.name, columns)
            copy = f"copy {self.name} ({', '.join(map(quoted, columns))}) from stdin (format csv, encoding 'UTF8')"
            with rows.open("rb") as file:
                self._cursor.copy_expert(copy, file, _BYTES_AT_ONCE)
            if self._cursor.rowcount != record["receipt"]["rows"]:
                raise TieoutError(
                    f"{self.name} took {self._cursor.rowcount:,} of {record['receipt']['rows']:,} rows. "
                    "Remove any trigger from it."
                )
            self._cursor.execute(f"analyze {self.name}")
            self._keep(record)
        return retired

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._connection:
                # Two loads would each find no table, and make it.
                self._cursor.execute("select pg_advisory_xact_lock(hashtext('tieout load'))")
                yield
        except psycopg2.Error as error:
            # The rest of its message quotes a row.
            raise TieoutError(f"PostgreSQL says: {error.diag.message_primary or 'the connection is lost'}.") from None

    def _own_columns(self) -> dict[str, str]:
        """Empty if there is no table yet."""
        loads = self._columns(self._loads)
        if loads and loads != _LOADS:
            raise TieoutError(f"{self._loads} is not the table that `tieout load` keeps there. Rename it.")
        columns = self._columns(self.name)
        is_recorded = loads and self._rows(
            f"select 1 from {self._loads} where table_name = {self._literal(self._name)}"
        )
        if columns and not (is_recorded and _MARK in columns):
            raise ForeignTableError(
                f"{self.name} was not made by `tieout load`, and is left as it is. "
                "Give the source another schema or identifier, or drop that table yourself."
            )
        return columns

    def _reshape(self, present: dict[str, str], columns: dict[str, str]) -> list[str]:
        retired = []
        free_names = (f"{_RETIRED}{number}" for number in count(1) if f"{_RETIRED}{number}" not in present)
        for name in (name for name, type_ in present.items() if columns.get(name) != type_):
            self._cursor.execute("savepoint reshaping")
            try:
                self._cursor.execute(f"alter table {self.name} drop column {quoted(name)}")
            except psycopg2.errors.DependentObjectsStillExist:
                self._cursor.execute("rollback to savepoint reshaping")
                if not name.startswith(_RETIRED):
                    self._cursor.execute(f"alter table {self.name} rename column {quoted(name)} to {next(free_names)}")
                    retired.append(name)
            self._cursor.execute("release savepoint reshaping")
        for name, type_ in columns.items():
            if present.get(name) != type_:
                self._cursor.execute(f"alter table {self.name} add column {quoted(name)} {type_}")
        return retired

    def _keep(self, record: dict[str, Any]) -> None:
        name, text = self._literal(self._name), self._literal(json.dumps(record))
        self._cursor.execute(f"delete from {self._loads} where table_name = {name}")
        self._cursor.execute(f"insert into {self._loads} values ({name}, now(), {text})")

    def _create(self, table: str, columns: dict[str, str]) -> None:
        self._cursor.execute(f"create table {table} ({', '.join(f'{quoted(n)} {t}' for n, t in columns.items())})")

    def _columns(self, table: str) -> dict[str, str]:
        query = (
            "select attname, format_type(atttypid, atttypmod) from pg_attribute "
            "where attrelid = to_regclass(%s) and attnum > 0 and not attisdropped"
        )
        return dict(self._rows(query, table))

    def _literal(self, text: str) -> str:
        """For a statement that has names in it, whose % a parameter would trip over."""
        return str(self._cursor.mogrify("%s", [text]).decode(psycopg2.extensions.encodings[self._connection.encoding]))

    def _rows(self, query: str, *parameters: str) -> list[Any]:
        self._cursor.execute(query, parameters or None)
        return list(self._cursor.fetchall())
