"""The report as a workbook."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from tieout.base.terminal import say
from tieout.report import month_text, xlsx
from tieout.report.check import KIND, Check, Table
from tieout.warehouse.connection import Warehouse

MOST_ROWS = 1_048_575
_READERS = {
    "integer": int,
    "decimal": Decimal,
    "float": float,
    "date": datetime.date.fromisoformat,
    "timestamp": datetime.datetime.fromisoformat,
    "timestamptz": datetime.datetime.fromisoformat,
}


def write(path: Path, warehouse: Warehouse, checks: list[Check]) -> None:
    with xlsx.writing(path) as book:
        _fill(book, warehouse, checks)


def _fill(book: xlsx.Book, warehouse: Warehouse, checks: list[Check]) -> None:
    tables = [(check, table) for check in checks for table in check.tables]
    names = [f"{number} {table.title}"[:31] for number, (_, table) in enumerate(tables, 1)]
    verdicts = [
        (check.title, check.verdict.upper(), check.record.get("batch"), _found(check), *check.sums, *check.notes)
        for check in checks
    ]
    facts = [(check.name, *fact) for check in checks if check.cover for fact in month_text.facts(check, check.cover)]
    if facts:
        book.add("Filing", ["check", "what", "is"], facts, [32, 24, 100])
    book.add("Verdicts", ["check", "verdict", "batch", "found", "counts and notes"], verdicts, 44)
    index = [
        (name, check.name, table.total, _cut_note(table)) for name, (check, table) in zip(names, tables, strict=True)
    ]
    book.add("Sheets", ["sheet", "check", "rows", "note"], index, 32)
    files = [
        (name, *map(file.get, ("model", "file", "sha256", "rows", "control")))
        for name, record in {check.name: check.record for check in checks}.items()
        for file in record.get("inputs", [])
    ]
    book.add("Input files", ["check", "model", "file", "sha256", "rows", "control"], files, 32)
    for name, (check, table) in zip(names, tables, strict=True):
        if note := _cut_note(table):
            say(f"tieout: warning: {check.name}, {table.title.lower()}: {note}")
        columns, rows = warehouse.fetch(f"{table.sql} limit {MOST_ROWS}")
        header = [name for name in columns if name != KIND]
        widths = [48 if check.cover and name in month_text.PROSE else 18 for name in header]
        book.add(name, header, _rows(rows, columns), widths)


def _found(check: Check) -> str:
    return f"{check.cover.heading}; {check.headline}" if check.cover else check.headline


def _cut_note(table: Table) -> str | None:
    if table.total <= MOST_ROWS:
        return None
    return (
        f"CUT SHORT: an Excel sheet holds only {MOST_ROWS:,} of these {table.total:,} rows. "
        f"For all of them: {table.rest}"
    )


def _rows(rows: Iterable[Sequence[Any]], columns: list[str]) -> Iterator[Sequence[Any]]:
    if KIND not in columns:
        yield from rows
        return
    kind, *values = map(columns.index, (KIND, "left_value", "right_value"))
    for row in map(list, rows):
        if read := _READERS.get(row[kind]):
            for at in values:
                row[at] = _typed(read, row[at])
        del row[kind]
        yield row


def _typed(read: Any, text: str | None) -> Any:
    try:
        # Python would cut nanoseconds.
        return text if re.search(r":\d\d\.\d{7}", text or "") else text and read(text)
    except (ValueError, ArithmeticError):
        return text
