"""An xlsx workbook, with real numbers and dates, and with text that stays text."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from tieout.base.terminal import say
from tieout.report import month_text
from tieout.report.cells import is_number
from tieout.report.check import KIND, Check, Table
from tieout.warehouse.connection import Warehouse

MOST_ROWS = 1_048_575
_MOST_LETTERS = 32_767
_EXACT_DIGITS = 15
# Excel shows a longer whole number as 1.2E+11.
_PLAIN_DIGITS = 11
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_READERS = {
    "integer": int,
    "decimal": Decimal,
    "float": float,
    "date": datetime.date.fromisoformat,
    "timestamp": datetime.datetime.fromisoformat,
    "timestamptz": datetime.datetime.fromisoformat,
}


def write(path: Path, warehouse: Warehouse, checks: list[Check]) -> None:
    book = Workbook(write_only=True)
    tables = [(check, table) for check in checks for table in check.tables]
    names = [f"{number} {table.title}"[:31] for number, (_, table) in enumerate(tables, 1)]
    verdicts = [
        (check.title, check.verdict.upper(), check.record.get("batch"), _found(check), *check.sums, *check.notes)
        for check in checks
    ]
    facts = [(check.name, *fact) for check in checks if check.cover for fact in month_text.facts(check, check.cover)]
    if facts:
        fill(book.create_sheet("Filing"), ["check", "what", "is"], facts, [32, 24, 100])
    fill(book.create_sheet("Verdicts"), ["check", "verdict", "batch", "found", "counts and notes"], verdicts, 44)
    index = [
        (name, check.name, table.total, _cut_note(table)) for name, (check, table) in zip(names, tables, strict=True)
    ]
    fill(book.create_sheet("Sheets"), ["sheet", "check", "rows", "note"], index, 32)
    files = [
        (name, *map(file.get, ("model", "file", "sha256", "rows", "control")))
        for name, record in {check.name: check.record for check in checks}.items()
        for file in record.get("inputs", [])
    ]
    fill(book.create_sheet("Input files"), ["check", "model", "file", "sha256", "rows", "control"], files, 32)
    for name, (check, table) in zip(names, tables, strict=True):
        if note := _cut_note(table):
            say(f"tieout: warning: {check.name}, {table.title.lower()}: {note}")
        columns, rows = warehouse.fetch(f"{table.sql} limit {MOST_ROWS}")
        header = [name for name in columns if name != KIND]
        widths = [48 if check.cover and name in month_text.PROSE else 18 for name in header]
        fill(book.create_sheet(name), header, _rows(rows, columns), widths)
    book.save(path)


def _found(check: Check) -> str:
    return f"{check.cover.heading}; {check.headline}" if check.cover else check.headline


def _cut_note(table: Table) -> str | None:
    if table.total <= MOST_ROWS:
        return None
    return (
        f"CUT SHORT: an Excel sheet holds only {MOST_ROWS:,} of these {table.total:,} rows. "
        f"For all of them: {table.rest}"
    )


def _rows(rows: Iterable[Sequence[Any]], columns: list[str]) -> Iterator[list[Any]]:
    for row in rows:
        record = dict(zip(columns, row, strict=True))
        if read := _READERS.get(record.pop(KIND, "")):
            record |= {name: _typed(read, record[name]) for name in ("left_value", "right_value")}
        yield list(record.values())


def _typed(read: Any, text: str | None) -> Any:
    try:
        # Python would cut nanoseconds.
        return text if re.search(r":\d\d\.\d{7}", text or "") else text and read(text)
    except (ValueError, ArithmeticError):
        return text


def fill(sheet: Any, header: Sequence[str], rows: Iterable[Sequence[Any]], widths: int | Sequence[int]) -> None:
    sheet.freeze_panes = "A2"
    sheet.HeaderFooter.oddFooter.center.text = "&A, page &P of &N"
    for position, width in enumerate([widths] * len(header) if isinstance(widths, int) else widths, 1):
        sheet.column_dimensions[get_column_letter(position)].width = width
    titles = [_text(sheet, name) for name in header]
    for title in titles:
        title.font = Font(bold=True)
    sheet.append(titles)
    for row in rows:
        sheet.append([_cell(sheet, value) for value in row])


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    # Most text needs no cell of its own, which is slow to make.
    if type(value) is str and value[:1].isalnum() and value.isprintable() and len(value) <= _MOST_LETTERS:
        return value
    if value is None or isinstance(value, bool) or (isinstance(value, datetime.date) and 1900 <= value.year < 9999):
        return value
    if not is_number(value) or not math.isfinite(value):
        return _text(sheet, value.hex() if isinstance(value, bytes) else str(value))
    if isinstance(value, float):
        return value if float(f"{value:.{_EXACT_DIGITS}g}") == value else _text(sheet, repr(value))
    digits = f"{abs(Decimal(value)):f}"
    whole, _, places = digits.partition(".")
    if len((whole + places.rstrip("0")).lstrip("0")) > (_EXACT_DIGITS if places else _PLAIN_DIGITS):
        return _text(sheet, f"{Decimal(value):f}")
    cell = WriteOnlyCell(sheet, value)
    if places:
        cell.number_format = "#,##0." + "0" * max(len(places.rstrip("0")), min(len(places), 2))
    return cell


def _text(sheet: Any, text: str) -> Any:
    """XML cannot hold control characters, and openpyxl would take a leading = for a formula."""
    shown = _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    cell = WriteOnlyCell(sheet, shown if len(shown) <= _MOST_LETTERS else shown[: _MOST_LETTERS - 12] + " [cut short]")
    cell.data_type = "s"
    cell.quotePrefix = shown.startswith(("=", "+", "-", "@"))
    return cell
