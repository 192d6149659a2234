"""One key, asked of one model. The macros make the queries."""

from typing import Any

import duckdb

from tieout.base import terminal
from tieout.base.errors import TieoutError
from tieout.macros import Node
from tieout.warehouse.connection import Warehouse
from tieout.warehouse.duck import DuckWarehouse

Key = tuple[str | bool | None, ...]


class Question:
    def __init__(self, warehouse: Warehouse, node: Node, words: list[str]) -> None:
        self.warehouse, self.has_drifted = warehouse, False
        self.name: str = node["name"].removesuffix("__compared").removesuffix("__matched")
        warehouse.reading(node)
        question = warehouse.macros.data("_spec_and_key", node)
        if not question:
            raise TieoutError(
                f"{self.name} was built on no records, so it has none to look up. Check its inputs and build again."
            )
        if not question["key"]:
            raise TieoutError(f"{self.name} has no key, so no row can be looked up. Give {node['name']} a `key`.")
        self.named_key = _named_key(self.name, [column["name"] for column in question["key"]], words)
        self.spec = question["spec"]
        with DuckWarehouse(duckdb.connect(), warehouse.project) as reader:
            self.key: Key = tuple(
                reader.macros.call("_typed_key_text", self.named_key[column["name"]], column["type"])
                for column in question["key"]
            )
        self._queries = warehouse.macros.data("_explained_key", node, question, self.key)
        self.warnings = [
            f"{column['name']} is {column['type']['name']}, which cannot hold "
            f"{terminal.value(self.named_key[column['name']])}."
            for column, text in zip(question["key"], self.key, strict=True)
            if text is False
        ]
        for query in self._queries["drift"]:
            for figure, built, now in warehouse.rows(query):
                self._drifted(f"{figure} was {built} at the build and is now {now}.")
        if "has_changed" in self._queries and warehouse.rows(self._queries["has_changed"])[0][0]:
            self._drifted("the rows with this key have changed since the build.")

    def ask(self, query: str) -> list[dict[str, Any]]:
        return self._in_order(self._queries[query]) if self._queries[query] else []

    @property
    def terms(self) -> dict[str, str]:
        """What each rule of a match asks for."""
        return dict(self._queries["terms"])

    def ask_stage(self, query: str, stage: dict[str, Any], keys: set[Key], new_keys: set[Key]) -> list[dict[str, Any]]:
        return self._in_order(
            self.warehouse.macros.data("_explained_stage", self.spec, stage, list(keys), list(new_keys))[query]
        )

    def _in_order(self, sql: str) -> list[dict[str, Any]]:
        """Sorted here, as engines differ on where NULL and each letter go."""
        return sorted(self.warehouse.records(sql), key=lambda row: [(cell is None, cell) for cell in row.values()])

    def _drifted(self, sentence: str) -> None:
        self.has_drifted = True
        self.warnings.append(f"{sentence} Run `dbt build` again.")


def _named_key(name: str, columns: list[str], words: list[str]) -> dict[str, str]:
    """A word is COLUMN=VALUE only if it starts with a key column, because a value may hold `=` too."""
    named: dict[str, str] = {}
    plain = []
    for word in words:
        start, equals, value = word.partition("=")
        column = next((column for column in columns if equals and column.lower() == start.lower()), None)
        if column is None:
            plain.append(word)
        else:
            named[column] = value
    if len(words) != len(columns) or len(named) + len(plain) != len(columns):
        raise TieoutError(
            f"{name} has the key {', '.join(columns)}. Give one value for each column, in order or as COLUMN=VALUE."
        )
    return {column: named[column] if column in named else plain.pop(0) for column in columns}
