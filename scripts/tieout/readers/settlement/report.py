"""A processor's report: a delimited file or a workbook, whose columns the user chooses."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq

from tieout import readers
from tieout.errors import TieoutError
from tieout.landing.manifest import Manifest
from tieout.landing.names import Names
from tieout.readers.settlement.book import UnreadableError

Row = dict[str, str]
"""Cells by our name for them, trimmed; empty where the report lacks the column."""

_PLAIN = re.compile(r"[-+]?(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})(?:[eE]-\d\d?)?", re.ASCII)
_POINT = re.compile(r"[-+]?\d{1,3}(?:,\d{3}){1,5}\.\d{1,18}", re.ASCII)
_COMMA = re.compile(r"[-+]?(?:\d{0,18},(?:\d\d?|\d{4,18})|0,\d{3}|\d{1,3}(?:\.\d{3}){1,5},\d{1,18})", re.ASCII)
_TIME = re.compile(r",?[ T]\d\d?:\d\d.*")


class Report:
    def __init__(self, staged: Path, manifest: Manifest, headers: Mapping[str, Sequence[str]]) -> None:
        self.manifest = manifest
        self._staged = staged
        names = Names(manifest.names)
        self._fields = list(headers)
        self.headers = {
            field: found for field, known in headers.items() if (found := next(filter(None, map(names.find, known)), ""))
        }

    def rows(self, *only: str) -> Iterator[tuple[int, tuple[str, str] | None, Row, list[str | None]]]:
        """Each row's number, fault, named cells, and all its cells. `only` reads just those fields."""
        headers = {field: header for field, header in self.headers.items() if field in only or not only}
        columns = [column for column in self.manifest.columns if not only or column.name in headers.values()]
        positions = [(field, [column.name for column in columns].index(header)) for field, header in headers.items()]
        empty = dict.fromkeys(only or self._fields, "")
        with pq.ParquetFile(self._staged) as file:
            for batch in file.iter_batches(2**13, columns=["_row", "_fault", *(column.stored for column in columns)]):
                for number, fault, *cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    row = empty | {field: cell.strip() for field, position in positions if (cell := cells[position])}
                    yield number, fault and tuple(fault.split("|", 1)), row, cells

    def amount(self, row: Row, field: str) -> Decimal | None:
        """A spreadsheet may have saved it with other marks. Only a spelling with one reading is taken."""
        text = row[field]
        if not text:
            return None
        if _PLAIN.fullmatch(text):
            return Decimal(text)
        if _POINT.fullmatch(text):
            return Decimal(text.replace(",", ""))
        if _COMMA.fullmatch(text):
            return Decimal(text.replace(".", "").replace(",", "."))
        raise UnreadableError(
            "not_a_number", f"{self.headers[field]}: '{text}' is not a plain amount. Use the report as it was downloaded."
        )


@contextmanager
def opened(job: readers.Job, headers: Mapping[str, Sequence[str]], required: Sequence[Sequence[str]]) -> Iterator[Report]:
    """`headers` are each field's known names. The report must have one field of each group in `required`."""
    is_workbook = job.path.suffix.lower() in readers.FORMATS["xlsx"].suffixes
    staged = job.target.with_name(f"{job.target.name}-report")
    options = replace(job.options, format="xlsx" if is_workbook else "csv")
    try:
        expected = [name for names in headers.values() for name in names]
        report = Report(staged, readers.read(readers.Job(job.path, staged, options, (), expected)), headers)
        missing = [f"'{headers[group[0]][0]}'" for group in required if not any(field in report.headers for field in group)]
        if missing:
            raise TieoutError(
                f"no column {', '.join(missing)}, which the format {job.options.format} needs. Its header has: "
                f"{', '.join(report.manifest.names)}. Export the itemized report with that column, or check format."
            )
        yield report
    finally:
        staged.unlink(missing_ok=True)


def day(text: str) -> str:
    """The date of a time, as it is written. `normalize` reads it, and rejects one whose order is unclear."""
    return _TIME.sub("", text).rstrip()


def is_iso(text: str) -> bool:
    try:
        return len(text) == len("2026-03-31") and bool(datetime.date.fromisoformat(text))
    except ValueError:
        return False
