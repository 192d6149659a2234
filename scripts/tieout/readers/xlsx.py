"""Excel workbooks. A number or date is read as the cell holds it, not as the cell shows it."""

import datetime
import itertools
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any

import openpyxl
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils.exceptions import InvalidFileException

from tieout import limits
from tieout.errors import TieoutError, hint
from tieout.landing.manifest import Manifest
from tieout.landing.names import Names, squeeze
from tieout.readers import Job
from tieout.readers.grid import Grid, sample_size, text_of
from tieout.readers.header import extent, hits

# Styles and validations that openpyxl cannot keep do not matter to a reader.
warnings.filterwarnings("ignore", module="openpyxl")


def read(job: Job) -> Manifest:
    try:
        _check_size(job)
        with ExitStack() as stack:
            workbook = _open(job, stack, computed=False)
            name, unread = _choose_sheet(job, workbook)
            rows = _rows(job, stack, workbook[name])
            sample = list(itertools.islice(rows, sample_size(job)))
            grid = Grid(job, [[text_of(cell) for cell in row] for row in sample], is_sheet=True)
            with grid.sink:
                for number, row in enumerate(itertools.chain(sample, rows), 1):
                    grid.add(number, row)
            return grid.manifest(sheet=name, unread_sheets=unread)
    except (zipfile.BadZipFile, zlib.error, InvalidFileException, KeyError, SyntaxError, ValueError):
        raise TieoutError("it is not a whole xlsx workbook, or has a password. Save it again as xlsx, or check format.") from None


def _check_size(job: Job) -> None:
    with zipfile.ZipFile(job.path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise TieoutError(f"it unpacks to {size:,} bytes, and the limit is {limits.WORKBOOK_BYTES:,}. Save the sheet as CSV.")


def _open(job: Job, stack: ExitStack, *, computed: bool) -> Any:
    file = stack.enter_context(job.path.open("rb"))
    workbook = stack.enter_context(closing(openpyxl.load_workbook(file, read_only=True, data_only=computed)))
    for sheet in workbook.worksheets:
        # Some writers state a size that is too small, and openpyxl would stop there.
        sheet.reset_dimensions()
    return workbook


def _choose_sheet(job: Job, workbook: Any) -> tuple[str, list[str]]:
    """The sheet asked for; else the only one with the expected columns, and the others that hold anything."""
    names = [sheet.title for sheet in workbook.worksheets]
    if job.options.sheet:
        if found := Names(names).find(job.options.sheet):
            return found, []
        raise TieoutError(f"no sheet '{job.options.sheet}'. It has: {', '.join(names)}.{hint(job.options.sheet, names)}")
    expected = set(map(squeeze, job.expected))
    merits = {}
    for sheet in workbook.worksheets:
        rows = [[text_of(cell) for cell in row] for row in itertools.islice(sheet.values, sample_size(job))]
        merits[sheet.title] = max(((hits(row, expected), extent(row) > 0) for row in rows), default=(0, False))
    best = [name for name in names if merits[name] == max(merits.values())]
    if len(best) > 1 and merits[best[0]][1]:
        raise TieoutError(f"its data could be on any of the sheets {', '.join(best)}. Set sheet (--sheet).")
    return best[0], [name for name in names if name != best[0] and merits[name][1]]


def _rows(job: Job, stack: ExitStack, sheet: Any) -> Iterator[list[Any]]:
    """openpyxl gives a cell's formula or its result, so results are read alongside once one is needed."""
    results = None
    for index, row in enumerate(sheet.iter_rows()):
        if results is None and any(cell.data_type == "f" for cell in row):
            results = itertools.islice(_open(job, stack, computed=True)[sheet.title].iter_rows(), index, None)
        computed = row if results is None else next(results)
        for cell, result in zip(row, computed, strict=True):
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                raise TieoutError(
                    f"cell {cell.coordinate} has a formula with no saved result. Open the workbook in a spreadsheet and save it."
                )
        yield [_value(cell) for cell in computed]


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        # XML cannot hold control characters, so Excel writes a carriage return as _x000D_.
        return re.sub("_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, datetime.timedelta):
        hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
        return f"{'-' if value.days < 0 else ''}{hours}{str(rest)[1:]}"
    is_day = (
        isinstance(value, datetime.datetime) and value.time() == datetime.time() and is_datetime(cell.number_format) == "date"
    )
    return value.date() if is_day else value
