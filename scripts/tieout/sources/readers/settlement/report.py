"""A processor's report: a delimited file or a workbook, whose columns the user chooses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from tieout.base.errors import TieoutError
from tieout.sources import readers
from tieout.sources.names import Names
from tieout.sources.readers.settlement import spellings
from tieout.sources.readers.settlement.book import ZERO, Book, Entry, UnreadableError, exponents, money
from tieout.sources.store.manifest import Manifest

Row = dict[str, str]
"""Cells by our name for them, trimmed; empty where the report lacks the column."""

CURE = "If the row is a total, remove it. Otherwise use the report as it was downloaded."

_CURRENCY = re.compile("[A-Z]{3}")
_SHORTENED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")


class Layout(NamedTuple):
    headers: Mapping[str, Sequence[str]]
    """Each field's known names."""
    required: Sequence[Sequence[str]]
    """The report must have one field of each group."""
    amounts: Sequence[str]
    dates: Sequence[str]
    ids: Sequence[str]
    serials: Sequence[str] = ()
    """Ids that the processor writes with no point, comma or space between their digits."""


class Report:
    def __init__(self, staged: Path, manifest: Manifest, layout: Layout) -> None:
        self.manifest = manifest
        self._warnings: dict[str, str] = {}
        self._staged, self._layout = staged, layout
        names = Names(manifest.names)
        self._fields = list(layout.headers)
        self.headers = {
            field: found
            for field, known in layout.headers.items()
            if (found := next(filter(None, map(names.find, known)), ""))
        }
        self._marks = {mark for text in self.cells(*layout.amounts) if "," in text for mark in spellings.marks_in(text)}
        self._days = spellings.iso_days({spellings.date_of(text) for text in self.cells(*layout.dates)})

    def check_columns(self, job: readers.Job) -> None:
        known, required = self._layout.headers, self._layout.required
        if missing := [f"'{known[group[0]][0]}'" for group in required if not self.headers.keys() & group]:
            raise TieoutError(
                f"no column {', '.join(missing)}, which the format {job.options.format} needs. Its header has: "
                f"{', '.join(self.manifest.names)}. Export the itemized report with that column, or check format."
            )

    def cells(self, *fields: str) -> Iterator[str]:
        """What these fields hold in the whole rows, with few repeats."""
        headers = {self.headers.get(field) for field in fields}
        stored = [column.stored for column in self.manifest.columns if column.name in headers]
        with pq.ParquetFile(self._staged) as file:
            for batch in file.iter_batches(columns=["_fault", *stored]):
                for column in batch.filter(batch["_fault"].is_null()).columns[1:]:
                    yield from (text.strip() for text in column.unique().to_pylist() if text)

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
                    self._restore_ids(number, row)
                    yield number, fault and tuple(fault.split("|", 1)), row, cells

    def amount(self, row: Row, field: str, currency: str | None = None) -> Decimal | None:
        text = row[field]
        if not text:
            return None
        amount = spellings.amount(text, self._marks, is_whole=exponents().get(currency or "") == 0)
        if amount is None:
            raise UnreadableError(
                "not_a_number",
                f"{self.headers[field]}: '{text}' is no amount, or could be read in two ways. "
                "Use the report as it was downloaded.",
            )
        return amount

    def settle(self, row: Row, entry: Entry, fee_sign: int = 1) -> str | None:
        """Fills in the amounts from `gross`, `fee` and `net`. Returns a complaint if they do not add up.

        `fee_sign` is that of a fee that was paid, for a row whose other amounts do not show it.
        """
        gross, fee, net = (self.amount(row, name, entry.currency) for name in ("gross", "fee", "net"))
        if fee is not None:
            fee *= fee_sign
        if net is None and gross is not None and "net" not in self.headers:
            net = gross - (fee or ZERO)
        if net is None or not entry.currency:
            raise UnreadableError("no_amount", f"its net or its currency is empty. {CURE}")
        if not _CURRENCY.fullmatch(entry.currency):
            raise UnreadableError("no_currency", f"'{entry.currency}' is no currency's code. {CURE}")
        if gross is not None and (fee is None or abs(fee) == abs(gross - net)):
            fee = gross - net
        fee = fee or ZERO
        currency = row.get("original_currency", "").upper()
        charged = self.amount(row, "original", currency) if currency else None
        entry.settle(net, fee, (currency, charged and charged.copy_sign(net + fee)))
        if gross is None or gross - fee == net:
            return None
        return f"its gross less its fee is {money(gross - fee)}, but its net is {money(net)}. The net is used."

    def day(self, text: str) -> str:
        """`normalize` reads a date that is left as it was written, and rejects one whose order is unclear."""
        date = spellings.date_of(text)
        return self._days.get(date, date)

    def finish(self, book: Book, totals: int = 0) -> Manifest:
        """`totals` is the number of rows that only added up the others."""
        for warning in self._warnings.values():
            book.warn(warning)
        lines = self.manifest.lines | {"trailer": self.manifest.lines.get("trailer", 0) + totals}
        kept = {name: getattr(self.manifest, name) for name in ("shape", "trailer", "unread", "may_be_cut")}
        return book.manifest(lines, **kept)

    def _restore_ids(self, number: int, row: Row) -> None:
        """A spreadsheet takes ids for numbers. Where it shortens them, different ones become one, and would match."""
        for field in self._layout.serials:
            if field in row:
                row[field] = spellings.serial(row[field])
        for field in self._layout.ids:
            if "E+" in row.get(field, "") and _SHORTENED.fullmatch(row[field]):
                self._warnings.setdefault(
                    field,
                    f"row {number}: a spreadsheet has cut {self.headers[field]} "
                    f"to '{row[field]}', so such references are read "
                    "as empty. Use the report as it was downloaded.",
                )
                row[field] = ""


def is_total(record_type: str, cells: Sequence[str | None]) -> bool:
    """A summary's last row, or one that somebody added."""
    first = next(filter(None, cells), "")
    return record_type.lower() == "total" or (
        not record_type and first.strip(" :").lower() in ("total", "totals", "grand total")
    )


def grid_format(job: readers.Job) -> str:
    suffix = job.path.suffix.lower()
    return next((name for name in ("xlsx", "xls") if suffix in readers.FORMATS[name].suffixes), "csv")


@contextmanager
def staged(job: readers.Job, expected: Sequence[str]) -> Iterator[tuple[Path, Manifest]]:
    """The file, landed for a while as any other table would be."""
    path = job.target.with_name(f"{job.target.name}-report")
    options = replace(job.options, format=grid_format(job))
    try:
        yield path, readers.read(readers.Job(job.path, path, options, (), expected))
    finally:
        path.unlink(missing_ok=True)


def staged_rows(path: Path, manifest: Manifest) -> Iterator[list[str | None]]:
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(2**8, columns=[column.stored for column in manifest.columns]):
            yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))


@contextmanager
def opened(job: readers.Job, layout: Layout) -> Iterator[Report]:
    with staged(job, [name for names in layout.headers.values() for name in names]) as (path, manifest):
        report = Report(path, manifest, layout)
        report.check_columns(job)
        yield report
