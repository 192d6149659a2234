"""Tells a record from a header or a title, by how its cells compare with those below. It never decides a type."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

Row = Sequence[str]

_LONGEST_VALUE = 80
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_LETTERED_SIGN = r"(?:kr|zł|Kč|[A-Z]{1,2}[$])"
_UNIT = rf"(?:[^\w\s%]|[A-Z]{{2,3}} |{_LETTERED_SIGN})"
_SHAPES = {
    "date": rf"(?i)(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?[-/ ]?{_MONTH}[-/ ]?\d+|{_MONTH} \d\d?,? \d+)(?:[T ,].*)?",
    "number": rf"{_UNIT}* ?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?(?:[^\w\s%]*|[CD]R|(?<= )[A-Z]{{3}}|{_LETTERED_SIGN})",
    "boolean": r"(?i)true|false",
    "hash": r"(?i)[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}",
    "address": r"[^@\s]+@[^@\s]+\.\w+",
}
# Such as an IBAN, whose letters change from row to row.
_TOKEN = re.compile(r"^\S*(?:\d{5}|\d[A-Za-z]+\d)\S*$")
_YEAR = re.compile(r"(?:19|20)\d\d")


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _shape(cell: str) -> str | None:
    """None for plain text. A code keeps its letters, so INV-7 is like INV-12 and unlike address1."""
    if len(cell) > _LONGEST_VALUE or not cell:
        return None
    named = next((name for name, pattern in _SHAPES.items() if re.fullmatch(pattern, cell)), None)
    masked, digits = re.subn(r"\d+", "9", cell)
    return named or ("token" if _TOKEN.search(cell) else masked if digits else None)


def values_in(row: Row) -> int:
    return sum(_shape(cell.strip()) in ("date", "number") for cell in row)


@dataclass
class _Column:
    values: list[str]
    has_blanks: bool
    shape: str | None
    """That of at least half of the values."""


class Records:
    """The rows below a header, as the measure of what a record looks like."""

    def __init__(self, header: Row, rows: Sequence[Row]) -> None:
        self._header = [cell.strip() for cell in header]
        stripped = ([cell.strip() for cell in row[: len(header)]] for row in rows)
        # Exports that were joined end to end repeat their header.
        self._rows = [row for row in stripped if any(row) and row != self._header]
        self._columns = []
        for _, *cells in zip_longest(header, *self._rows, fillvalue=""):
            values = [cell for cell in cells if cell]
            shape, count = max(
                Counter(filter(None, map(_shape, values))).items(), key=lambda item: item[1], default=(None, 0)
            )
            self._columns.append(_Column(values, len(values) < len(cells), shape if count * 2 >= len(values) else None))

    def include_header(self) -> bool:
        """Whether the header is more like one of the records than like their columns' names."""
        cells = self._header
        if len(cells) > 1 and cells == [str(position) for position in range(len(cells))]:
            return False  # pandas numbers the columns that have no name.
        labels = self._labels()
        if not self._rows:
            values = {position for position, cell in enumerate(cells) if _shape(cell) in _SHAPES}
            return len(values - labels) * 2 >= filled(cells)
        pairs = list(zip(cells, self._columns, strict=True))
        like = {
            position for position, (cell, column) in enumerate(pairs) if column.shape and _shape(cell) == column.shape
        }
        unlike = sum(1 for cell, column in pairs if cell and column.shape) - len(like)
        recurs = any(cell in column.values for cell, column in pairs)
        return len(like - labels) >= max(unlike, 1) or (recurs and not unlike and not labels)

    def _labels(self) -> set[int]:
        """The positions of numbers that may name columns: years, and a count such as 1, 2, 3 after a name."""
        cells = self._header
        years = {
            position
            for position, (cell, column) in enumerate(zip(cells, self._columns, strict=True))
            if _YEAR.fullmatch(cell)
            and sum(1 for value in column.values if _YEAR.fullmatch(value)) * 2 <= len(column.values)
        }
        counted = [position for position, cell in enumerate(cells) if cell.isdecimal() and len(cell) < 5]
        is_count = (
            len(counted) > 2
            and counted[0] > 0
            and all(int(cells[b]) - int(cells[a]) == 1 for a, b in pairwise(counted))
        )
        return (years if 1 in years else years - {0}) | set(counted if is_count else ())

    def could_include(self, row: Row) -> bool:
        """Whether a row from above the header would pass for a record below it."""
        cells = [cell.strip() for cell in row]
        pairs = list(zip_longest(cells[: len(self._columns)], self._columns, fillvalue=None))
        shaped = [_shape(cell) == column.shape for cell, column in pairs if cell and column and column.shape]
        missing = [column for cell, column in pairs if not cell and column and column.values and not column.has_blanks]
        is_most = filled(cells) * 2 > filled(self._header)
        if not all(shaped) or next(filter(None, cells)).endswith(":"):
            return False
        if shaped:
            return not missing or (is_most and sum(1 for column in missing if column.shape) <= len(shaped))
        is_wider = any(cells[len(self._columns) :])
        is_several = filled(cells) > 1 or filled(self._header) == 1
        return (
            is_several and not is_wider and (not missing or (is_most and not any(column.shape for column in missing)))
        )

    def overflows(self, row: Row) -> bool:
        """Whether a row is a record whose last cell, of text, holds the separator."""
        width = len(self._columns)
        last = row[width - 1 : width]
        is_text = self._columns[-1].shape not in _SHAPES and not values_in(last)
        return filled(row[width:]) > 0 and is_text and self.could_include(row[:width])
