"""Workbooks of Excel 2003 and before, whose cells are read as the same ones in xlsx would be."""

import codecs
import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from xlrd.compdoc import CompDocError

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.options import Options
from tieout.sources.readers import Job
from tieout.sources.readers.sheets import read_sheet
from tieout.sources.readers.workbook import NUMBER_FORMATS, kind_of, value_of
from tieout.sources.store.manifest import Manifest

_SAVE = "Open it in a spreadsheet and save it as xlsx, or export it as CSV."
_TEXT = rb"\A[^\x00-\x08]*"
# What is sent under the name, as Excel opens it all the same. The first that fits a file's start is the cause.
_DISGUISES = {
    rb"\APK\x03\x04": "an xlsx workbook or another zip file. Rename it to .xlsx, or set format (--format) to xlsx.",
    rb"\A\x1f\x8b": "a gzip file. Unpack it first.",
    _TEXT + rb"(?:MIME-Version:|multipart/related)": f"a web archive (MHTML), which holds HTML. {_SAVE}",
    _TEXT + rb"<(?:\w+:)?Workbook\b": f"an XML spreadsheet (SpreadsheetML 2003). {_SAVE}",
    _TEXT + rb"<(?:!doctype html|html|head|meta|style|body|div|table)\b": f"a web page (HTML). {_SAVE}",
    _TEXT + rb"<\?xml": f"XML. {_SAVE}",
    _TEXT + rb"\t[^\x00-\x08]*\Z": "tab-separated text. Set format (--format) to tsv.",
    _TEXT + rb"\Z": "text. If it has separators, set format (--format) to csv.",
}
# xlrd passes on whatever a damaged record makes Python raise.
_DAMAGE = (
    xlrd.XLRDError,
    CompDocError,
    struct.error,
    ArithmeticError,
    AssertionError,
    LookupError,
    TypeError,
    ValueError,
)


def read(job: Job) -> Manifest:
    _check_file(job)
    # xlrd would print its remarks among the results.
    remarks = io.StringIO()
    try:
        with xlrd.open_workbook(
            job.path,
            remarks,
            use_mmap=False,
            encoding_override=None if job.options.encoding == Options.encoding else job.options.encoding,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        ) as book:
            return read_sheet(job, _Workbook(book))
    except _DAMAGE as error:
        if "encrypted" in str(error):
            raise TieoutError("it is encrypted. Open it in a spreadsheet and save it with no password.") from None
        if "Can't find workbook" in str(error):
            raise TieoutError(
                "it is an encrypted xlsx workbook, or an Office file that is no workbook. "
                "Open it in a spreadsheet and save it with no password."
            ) from None
        raise TieoutError(
            "it is not a whole xls workbook. It may be cut short: export it again, or save it as xlsx."
        ) from None


def _check_file(job: Job) -> None:
    size = job.path.stat().st_size
    if not size:
        raise TieoutError("it is empty. Export it again, or check format (--format).")
    if size > limits.WORKBOOK_BYTES:
        raise TieoutError(f"it has {size:,} bytes, and the limit is {limits.WORKBOOK_BYTES:,}. Save the sheet as CSV.")
    with job.path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(xlrd.compdoc.SIGNATURE):
        return
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "replace").encode()
    for pattern, what in _DISGUISES.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise TieoutError(f"it is no xls workbook, but {what}")


class _Workbook:
    def __init__(self, book: Any) -> None:
        self._book = book
        # Before Excel 97, a sheet had a quarter of the rows.
        self.last_row = 2**16 if book.biff_version >= 80 else 2**14
        self._epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        formats = NUMBER_FORMATS | {own.format_key: own.format_str for own in book.format_list}
        self._kinds = dict(enumerate(kind_of(formats.get(style.format_key, "")) for style in book.xf_list))
        self.sheets: list[str] = book.sheet_names()

    def rows(self, sheet: str, *, needs_results: bool = True) -> Iterator[list[Any]]:
        # xlrd holds a sheet whole, so only one is kept.
        for other in self.sheets if self._book.on_demand else ():
            if other != sheet:
                self._book.unload_sheet(other)
        for cells in self._book.sheet_by_name(sheet).get_rows():
            yield [self._value(cell) for cell in cells]

    def _value(self, cell: Any) -> Any:
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            number = float(cell.value)
            # From 1e16 on, xlsx writes a number with an exponent.
            is_whole = number.is_integer() and abs(number) < 1e16
            return value_of(int(number) if is_whole else number, self._kinds.get(cell.xf_index), self._epoch)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else None
