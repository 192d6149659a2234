"""Writes xlsx, with real numbers and dates, and with text that stays text."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter

from tieout.base.process import temporary_folder
from tieout.report.cells import is_number

_MOST_LETTERS = 32_767
_EXACT_DIGITS = 15
# Excel shows a longer whole number as 1.2E+11.
_PLAIN_DIGITS = 11
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@contextmanager
def writing(path: Path) -> Iterator["Book"]:
    """The file is written at the end, and not at all after an error."""
    with temporary_folder() as folder:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        yield Book(book)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _date_format(value: datetime.date) -> str | None:
    """None for what Excel would change. It has a 29 February 1900, and rounds to the millisecond."""
    if not 1900 < value.year < 9999:
        return None
    if not isinstance(value, datetime.datetime):
        return "yyyy-mm-dd"
    return None if value.microsecond % 1000 else "yyyy-mm-dd h:mm:ss" + ".000" * bool(value.microsecond)


class Book:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._style = cache(lambda **properties: book.add_format(properties))

    def add(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]], widths: int | Sequence[int]) -> Any:
        """Returns the sheet."""
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        sheet.set_footer("&C&A, page &P of &N")
        for column, width in enumerate([widths] * len(header) if isinstance(widths, int) else widths):
            sheet.set_column(column, column, width)
        for column, title in enumerate(header):
            self._text(sheet, 0, column, title, bold=True)
        for row, values in enumerate(rows, 1):
            for column, value in enumerate(values):
                if value is not None:
                    (self._text if type(value) is str else self._value)(sheet, row, column, value)
        return sheet

    def _value(self, sheet: Any, row: int, column: int, value: Any) -> None:
        if isinstance(value, datetime.datetime) and value.tzinfo:
            value = value.astimezone(datetime.UTC).replace(tzinfo=None)
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif shown := isinstance(value, datetime.date) and _date_format(value):
            sheet.write_datetime(row, column, value, self._style(num_format=shown))
        elif not is_number(value) or not math.isfinite(value):
            self._text(sheet, row, column, value.hex() if isinstance(value, bytes) else str(value))
        elif not isinstance(value, float):
            self._exact(sheet, row, column, Decimal(value))
        elif float(f"{value:.{_EXACT_DIGITS}g}") == value:
            sheet.write_number(row, column, Decimal(repr(value)))
        else:
            self._text(sheet, row, column, repr(value))

    def _exact(self, sheet: Any, row: int, column: int, value: Decimal) -> None:
        whole, _, places = f"{value.copy_abs():f}".partition(".")
        needed = places.rstrip("0")
        if len((whole + needed).lstrip("0")) > (_EXACT_DIGITS if places else _PLAIN_DIGITS):
            self._text(sheet, row, column, f"{value:f}")
        elif places:
            shown = "#,##0." + "0" * max(len(needed), min(len(places), 2))
            sheet.write_number(row, column, value, self._style(num_format=shown))
        else:
            sheet.write_number(row, column, value)

    def _text(self, sheet: Any, row: int, column: int, text: str, **properties: bool) -> None:
        """Excel would hide a control character, and take a leading = for a formula once the cell is edited."""
        if not text.isprintable():
            text = _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
        if len(text) > _MOST_LETTERS:
            text = text[: _MOST_LETTERS - 12] + " [cut short]"
        if text.startswith(("=", "+", "-", "@")):
            properties["quote_prefix"] = True
        if text:
            sheet.write_string(row, column, text, self._style(**properties) if properties else None)
