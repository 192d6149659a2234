"""As many of a table's rows as fit its share of the page, with the terms that they use."""

import re
from typing import Any, NamedTuple

from markupsafe import Markup

from tieout.report import cells, statements, terms
from tieout.report.check import KIND, Check, Table
from tieout.report.month_text import PROSE
from tieout.warehouse.connection import Warehouse

_MOST_ROWS = 1000
_MOST_OF_A_MONTH = 10_000
_BYTES_ROUND_A_CELL = 24
_SIDES = {"left_value": "right_value", "right_value": "left_value"}
_OF_USERS = ("rows", "differences")

Record = dict[str, Any]


class Row(NamedTuple):
    cells: list[Markup]
    part: str | None
    """The line of a statement that it stands behind."""
    group: object


def words(name: str) -> str:
    return name.strip("_").replace("_", " ")


class Shown:
    """A column with no value in any row is left out."""

    def __init__(self, warehouse: Warehouse, check: Check, table: Table, share: int) -> None:
        self._check, self._table, self._names = check, table, check.names
        records = warehouse.records(f"{table.sql} limit {_MOST_OF_A_MONTH if check.cover else _MOST_ROWS}")
        names = list(records[0])
        self._unit = names[names.index("delta") + 1] if table.style == "differences" else None
        is_whole = len(records) == table.total
        self.columns = [
            name
            for name in records[0]
            if name not in (KIND, table.group)
            and (name in _SIDES or not is_whole or any(record[name] is not None for record in records))
        ]
        prose = dict.fromkeys(PROSE if check.cover else (), "prose")
        self.styles = [
            "n" if any(cells.is_number(record[name]) for record in records) else prose.get(name)
            for name in self.columns
        ]
        self.title = re.sub("on the (left|right)$", lambda found: check.place(str(found[1])), table.title)
        self.headings = list(map(self._heading, self.columns))
        self.terms = {
            words(name): terms.COLUMNS[name] for name in filter(self._is_ours, self.columns) if name in terms.COLUMNS
        }
        self.rows: list[Row] = []
        self.size = 0
        for record in records:
            row, group = [self._cell(record, name) for name in self.columns], record.get(table.group or "")
            size = sum(len(cell.encode()) + _BYTES_ROUND_A_CELL for cell in row)
            if self.size + size > share:
                break
            self.size += size
            part = None if table.accounts is None else statements.part_of(record, table.accounts)
            self.rows.append(Row(row, part, group))

    def _is_ours(self, name: str) -> bool:
        if self._table.style == "differences":
            return name in ("field", "delta", self._unit, "pattern", *_SIDES)
        return self._table.style not in _OF_USERS or name.startswith("_")

    def _heading(self, name: str) -> str:
        side, _, rest = words(name).partition(" ")
        if not (self._is_ours(name) and side in self._names and rest):
            return words(name)
        return self._names[side] if name in _SIDES else f"{self._names[side]}: {rest}"

    def _cell(self, record: Record, name: str) -> Markup:
        value = record[name]
        if not self._is_ours(name):
            return cells.cell(value)
        if name in _SIDES and self._table.style == "differences":
            return cells.marked(value, record[_SIDES[name]])
        if value is None:
            # NULL is worth showing only where it is a user's value.
            return Markup()
        if name in ("side", "_side") and isinstance(value, str):
            return cells.cell(self._names.get(value, value))
        if (
            name == "field"
            and self._table.style == "causes"
            and (found := re.fullmatch(r"\((left|right) row\)", value))
            and self._names
        ):
            return cells.cell(f"(row of {self._names[found[1]]})")
        if name == "delta" and self._table.style == "differences" and record[str(self._unit)] in ("seconds", "days"):
            return cells.cell(value.normalize() + 0)
        if name == "line" and self._table.accounts is not None and isinstance(value, str):
            return cells.cell(words(value))
        if meaning := isinstance(value, str) and terms.VALUES.get(name, {}).get(value):
            if self._table.style == "causes":
                return Markup("{}<small>{}</small>").format(self._check.in_words(value), meaning)
            said = words(value) if self._check.cover else value
            self.terms[said] = meaning
            return cells.cell(said)
        return cells.cell(value)
