"""A query's rows in one order on every engine: texts by their characters' numbers, and NULL last."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from tieout.warehouse.connection import Warehouse

_TEXT = re.compile(r"(?i)(varchar|char|string|text|unicode|json)\w*( .*|\(.*)?")


class Down(NamedTuple):
    """A column to sort by, from the greatest."""

    name: str


Order = Iterable[str | Down]


class Listing:
    def __init__(self, warehouse: Warehouse, sql: str) -> None:
        self._warehouse, self._types = warehouse, warehouse.types_of(sql)
        self.source = f"({sql}\n) as listed"

    @property
    def names(self) -> list[str]:
        return list(self._types)

    def sorts(self, order: Order) -> str:
        terms: dict[str, str] = {}
        for each in order:
            name = self._spelt(each if isinstance(each, str) else each.name)
            value = f"listed.{self._warehouse.quoted(name)}"
            if _TEXT.fullmatch(self._types[name]):
                value = self._warehouse.macros.text("_sortable_text", value)
            terms.setdefault(name, f"{value}{' desc' * isinstance(each, Down)} nulls last")
        return ", ".join(terms.values())

    def query(self, order: Order = (), hidden: Collection[str] = (), instead: Mapping[str, str] = {}) -> str:
        """By `order`, then by every column that is shown. `instead` has SQL for some columns."""
        shown = [name for name in self._types if name not in hidden and not name.startswith("_tieout_sort")]
        items = [
            f"{instead.get(name) or self._warehouse.fetchable(quoted, self._types[name])} as {quoted}"
            for name, quoted in zip(shown, map(self._warehouse.quoted, shown), strict=True)
        ]
        return f"select {', '.join(items)} from {self.source} order by {self.sorts([*order, *shown])}"

    def _spelt(self, name: str) -> str:
        """Some engines keep every name in lower case."""
        return name if name in self._types else name.lower()
