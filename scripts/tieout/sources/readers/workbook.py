"""The cells of an xlsx file. Styles, views and properties, which openpyxl's loader is strict about, are not parsed."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, BinaryIO

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_timedelta_format
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.worksheet._reader import CELL_TAG, FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import ARC_STYLE, REL_NS, SHEET_MAIN_NS, STYLES_TYPE
from openpyxl.xml.functions import fromstring, iterparse

from tieout.base.errors import TieoutError

# ECMA-376, 18.8.30: these depend on the language, East Asian from 27 and Thai from 71, and are not written in the file.
NUMBER_FORMATS = {
    **BUILTIN_FORMATS,
    **dict.fromkeys((*range(27, 37), *range(50, 59), *range(71, 75), 81), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33, 75, 76, 77, 78, 80), "h:mm:ss"),
    79: "[h]:mm:ss",
}
_NO_CODE = re.compile(r'"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^\]]*\]|general|standard|(?<=s)[.,]0+|(?<=s\])[.,]0+')
_STRICT = {
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS.encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS.encode(),
}
_ESCAPED = re.compile("_x(00[01][0-9A-F])_")
_HEAD_BYTES = 2**16


class _Part:
    """Strict Open XML has the same tags in other namespaces, which openpyxl does not know. A part's start has them."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source, self._is_start = source, True

    def __enter__(self) -> "_Part":
        return self

    def __exit__(self, *_: object) -> None:
        self._source.close()

    def read(self, size: int = -1) -> bytes:
        if not self._is_start:
            return self._source.read(size)
        self._is_start = False
        head = self._source.read(size if size < 0 else max(size, _HEAD_BYTES))
        return re.sub(rb"<[^<>]*?xmlns[^<>]*>", _transitional, head)


def _transitional(tag: re.Match[bytes]) -> bytes:
    return re.sub(rb"http://[\w./]+", lambda name: _STRICT.get(name[0], name[0]), tag[0])


class _Archive(zipfile.ZipFile):
    def open(self, *arguments: Any, **options: Any) -> Any:
        return _Part(super().open(*arguments, **options))


class Workbook:
    last_row = 2**20

    def __init__(self, file: BinaryIO) -> None:
        self._reader = reader = ExcelReader(file, read_only=True, keep_links=False)
        reader.archive = _Archive(file)
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        self.sheets: dict[str, str] = {
            sheet.name: link.target for sheet, link in reader.parser.find_sheets() if link.Type.endswith("/worksheet")
        }
        self._kinds = dict(enumerate(map(kind_of, self._number_formats())))

    def rows(self, sheet: str, *, needs_results: bool = True) -> Iterator[list[Any]]:
        """Every row from the first, whatever size the sheet states."""
        parser = WorkSheetParser(None, self._reader.shared_strings, data_only=True)
        last = 0
        with self._reader.archive.open(self.sheets[sheet]) as source:
            for _, element in iterparse(source):
                if element.tag != ROW_TAG:
                    continue
                parser.parse_row(
                    element.makeelement(ROW_TAG, {name: element.get(name) for name in "r" if element.get(name)})
                )
                number = parser.row_counter
                if not last < number <= max(self.last_row, last + 1):
                    raise TieoutError(
                        f"its row {number} comes after row {last}. Open the workbook in a spreadsheet and save it."
                    )
                yield from ([] for _ in range(last + 1, number))
                row: list[Any] = []
                for tag in element.iterfind(CELL_TAG):
                    cell = parser.parse_cell(tag)
                    if (
                        needs_results
                        and cell["value"] is None
                        and cell["data_type"] == "n"
                        and tag.find(FORMULA_TAG) is not None
                    ):
                        raise TieoutError(
                            f"cell {get_column_letter(cell['column'])}{number} has a formula with no saved result. "
                            "Open the workbook in a spreadsheet and save it."
                        )
                    if cell["value"] is not None:
                        if tag.get("t") == "d":
                            cell["value"] = _moment(tag.findtext(VALUE_TAG))
                        row += [None] * (cell["column"] - len(row))
                        row[cell["column"] - 1] = self._value(cell["value"], self._kinds.get(cell["style_id"] or 0))
                element.clear()
                last = number
                yield row

    def _number_formats(self) -> list[str]:
        """Each style's."""
        part = self._reader.package.find(STYLES_TYPE)
        path = part.PartName.removeprefix("/") if part else ARC_STYLE
        if path not in self._reader.valid_files:
            return []
        styles = fromstring(self._reader.archive.read(path))
        own = {
            int(each.get("numFmtId", -1)): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        formats = NUMBER_FORMATS | own
        return [formats.get(int(style.get("numFmtId") or 0), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]

    def _value(self, value: Any, kind: str | None) -> Any:
        if isinstance(value, str):
            # XML cannot hold control characters, so Excel writes a carriage return as _x000D_.
            return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
        return value_of(value, kind, self._reader.wb.epoch)


def _moment(text: str) -> Any:
    """A time in ISO's form, to the nearest millisecond as a serial number is. openpyxl would cut 29.99999 short."""
    fraction = re.search(r"\.\d+", text)
    if not fraction:
        return from_ISO8601(text)
    whole = from_ISO8601(text.replace(fraction[0], ""))
    rest = datetime.timedelta(milliseconds=round(float(fraction[0]) * 1000))
    if isinstance(whole, datetime.time):
        return (datetime.datetime.combine(datetime.date.min, whole) + rest).time()
    return whole + rest


def value_of(value: Any, kind: str | None, epoch: datetime.datetime) -> Any:
    """What a cell stands for, given the kind of its number format and the workbook's date system."""
    if kind and type(value) in (int, float):
        # A number that no calendar reaches stays a number.
        with suppress(OverflowError, ValueError):
            value = from_excel(value, epoch, timedelta=kind == "duration")
    if isinstance(value, datetime.timedelta):
        hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
        return f"{'-' if value.days < 0 else ''}{hours}{str(rest)[1:]}"
    is_day = kind == "date" and isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return value.date() if is_day else value


def kind_of(number_format: str) -> str | None:
    """'date', 'time' (with or without a date) or 'duration'; None for a number, even one like 0.00 USD."""
    codes = _NO_CODE.sub("", number_format.lower()).partition(";")[0]
    if re.search("[0#?]", codes) or not re.search("[dmyhs]", codes):
        return None
    return "duration" if is_timedelta_format(codes) else "time" if re.search("[hs]", codes) else "date"
