"""A DuckDB connection, on which the macros run without dbt."""

import datetime
import hashlib
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytz
from duckdb import DuckDBPyConnection

from tieout.base.sql import quoted
from tieout.macros import Macros
from tieout.warehouse.connection import Relation, Warehouse

_ROWS_AT_ONCE = 10_000


def _create_relation(identifier: str = "", quote_policy: object = None, **place: Any) -> Relation:
    return Relation(identifier, **place)


class DuckWarehouse(Warehouse):
    def __init__(
        self, connection: DuckDBPyConnection, project: Path, schema: str = "main", *, has_plugin: bool = False
    ) -> None:
        super().__init__(project)
        self.connection = connection
        connection.execute("set enable_progress_bar = false; set time zone 'UTC'")
        database = self.rows("select current_database()")[0][0]
        plugins = [{"module": "tieout.plugin"}] if has_plugin else []
        self.macros = Macros(
            {
                **self._context,
                "api": {"Relation": {"create": _create_relation}},
                "run_query": lambda sql: {"rows": self.rows(sql)},
                "flags": {"WHICH": "build", "EMPTY": False},
                "target": {"type": "duckdb", "database": database, "schema": schema, "plugins": plugins},
                "modules": {"re": re, "pytz": pytz, "datetime": datetime},
                "zip": zip,
                "tojson": json.dumps,
                "fromjson": json.loads,
                "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
                "run_started_at": datetime.datetime.now(datetime.UTC),
            }
        )

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def fetch(self, sql: str, parameters: Sequence[Any] = ()) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        cursor = self.connection.execute(sql, parameters)
        batches = iter(lambda: cursor.fetchmany(_ROWS_AT_ONCE), [])
        return [column[0] for column in cursor.description or ()], itertools.chain.from_iterable(batches)

    def types_of(self, sql: str) -> dict[str, str]:
        return {name: type_name for name, type_name, *_ in self.rows(f"describe {sql}")}

    def fetchable(self, value: str, type_name: str) -> str:
        """The driver would give an infinity as the last day of 9999."""
        if type_name not in ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"):
            return value
        either = f"union(finite {type_name}, endless varchar)"
        return f"if(isinf({value}), {value}::varchar::{either}, {value}::{either})"

    def kept(self, name: str, sql: str) -> str:
        self.rows(f"create or replace temporary table {quoted(name)} as {sql}")
        return quoted(name)
