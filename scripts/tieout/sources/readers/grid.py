"""What delimited files and sheets share: titles, a header, then records, blanks and a trailer."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.names import check_header, distinct, tidy
from tieout.sources.options import NO_HEADER
from tieout.sources.readers import Job
from tieout.sources.readers.header import check_found, commonest, extent, find_header, find_report_header
from tieout.sources.readers.shapes import Records, Row
from tieout.sources.store.manifest import Manifest
from tieout.sources.store.sink import Sink, typed

Fault = tuple[str, str]


def text_of(cell: Any) -> str:
    return cell if type(cell) is str else "" if cell is None else typed(cell).text


def are_blank(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.equal(pc.utf8_trim_whitespace(cells), "")


def sample_size(job: Job) -> int:
    return (job.options.header_row or 0) + limits.ROWS_BEFORE_HEADER


def header_index(job: Job, sample: Sequence[Row]) -> int:
    stated = job.options.header_row
    if stated is None:
        found = find_report_header(sample, job.expected) if job.options.layout == "report" else None
        return find_header(sample, job.expected) if found is None else found
    if stated > len(sample) or not extent(sample[stated - 1]):
        raise TieoutError(f"header_row is {stated}, but that row is empty. Count from 1, as a spreadsheet does.")
    return stated - 1


class Grid:
    """Takes every row in order, and accounts for each as one kind of line."""

    def __init__(self, job: Job, sample: Sequence[Row], *, sheet_width: int | None = None, separator: str = "") -> None:
        """`sheet_width` is given for a sheet, in which a cell's place is certain and no row is short."""
        self._is_sheet = sheet_width is not None
        self._may_be_short = self._is_sheet or job.options.short_rows == "pad"
        self._trailer_rows = len(job.options.trailer)
        self._unread: list[str] = []
        self.header_row = NO_HEADER if job.options.header_row == NO_HEADER else header_index(job, sample) + 1
        self._is_report = job.options.layout == "report"
        if job.options.header_row is None:
            self._unread = check_found(
                sample, self.header_row - 1, job.expected, may_be_short=self._may_be_short, is_report=self._is_report
            )
        lengths = [len(row) for row in sample[self.header_row :] if extent(row)]
        if len(sample) < sample_size(job):
            del lengths[max(len(lengths) - self._trailer_rows, 0) :]
        usual = sorted(lengths)[len(lengths) // 2] if lengths else 0
        if self.header_row:
            titles = list(sample[self.header_row - 1])
            self._least_cells = extent(titles)
            # Only if the records reach a last column with no name can a value there be its own, and not pushed along.
            self.width = max(self._least_cells, min(sheet_width or min(len(titles), usual), limits.COLUMNS))
        elif titles := list(job.options.columns):
            self.width = self._least_cells = len(titles)
        else:
            self.width = sheet_width or (max(lengths, default=0) if self._may_be_short else commonest(lengths))
            self._least_cells = self.width
            if not self.width:
                raise TieoutError(
                    "it has no rows to tell its columns by. Export it again, or name them with columns (--columns)."
                )
        # A separator may end every line. One that ends only this line may be a cell pushed along.
        self._most_cells = max(len(titles), self.width, usual)
        titles = [*titles, *[""] * self.width][: self.width]
        self._unused = {position for position, title in enumerate(titles) if not tidy(title)}
        if not self.header_row:
            self._unused &= {self.width - 1} - {0}
        self._titles, names = titles, distinct(titles)
        check_header(names, job.wanted, self.header_row)
        self.sink = Sink(job.target, names, mixed=self._is_sheet, is_brief=job.is_brief)
        is_loose = self._is_report and job.options.quoting == "loose" and not self._is_sheet
        self._records = Records(titles, sample[self.header_row :]) if is_loose else None
        self._separator = separator
        self._held: deque[tuple[int, Sequence[Any], Fault | None]] = deque()

    def add(self, number: int, cells: Sequence[Any], fault: Fault | None = None) -> None:
        if number == self.header_row:
            self.sink.lines["header"] += 1
        elif not any(text_of(cell).strip() for cell in cells):
            self.sink.lines["blank"] += 1
        elif number < self.header_row and self._is_report:
            texts = filter(None, (text_of(cell).strip() for cell in cells))
            self.sink.add(number, [None] * self.width, ("above_header", "|".join(texts)))
        elif number < self.header_row:
            self.sink.lines["title"] += 1
        else:
            self._held.append((number, cells, fault))
            self._release(keep=self._trailer_rows)

    def add_columns(self, numbers: Any, columns: Sequence[pa.ChunkedArray]) -> None:
        """Many sound records at once, of which none is the trailer."""
        self._release()
        self._unused -= {position for position in self._unused if not pc.all(are_blank(columns[position])).as_py()}
        self.sink.add_columns(numbers, columns)

    def _release(self, keep: int = 0) -> None:
        """Writes the rows that were held back in case they were the last."""
        while len(self._held) > keep:
            number, cells, fault = self._held.popleft()
            if self._records and self._records.overflows(cells):
                cells = [*cells[: self.width - 1], self._separator.join(cells[self.width - 1 :])]
            fault = fault or self._miscount(cells)
            fitted = [*cells[: self.width], *[None if fault or self._is_sheet else ""] * (self.width - len(cells))]
            if not fault:
                self._unused -= {position for position in self._unused if text_of(fitted[position]).strip()}
            self.sink.add(number, fitted, fault)

    def allows(self, cell_count: int) -> bool:
        return self._is_sheet or (1 if self._may_be_short else self._least_cells) <= cell_count <= self._most_cells

    def manifest(self, **shape: Any) -> Manifest:
        trailer = [
            [(text_of(cell), cell is not None and typed(cell).kind == "number") for cell in cells]
            for _, cells, _ in self._held
        ]
        if self._held:
            shape["last_row"] = self._held[-1][0]
        columns = [
            replace(column, title=title) for column, title in zip(self.sink.columns(), self._titles, strict=True)
        ]
        return Manifest(
            [column for position, column in enumerate(columns) if position not in self._unused],
            {**self.sink.lines, "trailer": len(trailer)},
            {"header_row": self.header_row or None, **shape},
            trailer,
            unused=[columns[position] for position in sorted(self._unused)],
            unread=self._unread,
        )

    def _miscount(self, cells: Sequence[Any]) -> Fault | None:
        if self.allows(len(cells)) and not any(text_of(cell).strip() for cell in cells[self.width :]):
            return None
        texts = [text_of(cell) for cell in cells]
        count = extent(texts) if self._is_sheet else len(cells)
        if count < self._least_cells:
            reason, width = "too_few_cells", self._least_cells
            cure = "The line may be cut short. If its last cells are just empty, set short_rows (--short-rows) to pad"
        else:
            reason, width = "too_many_cells", self.width
            cure = "Give each column a header, and quote any cell that holds the separator"
            if self._is_report and not self._is_sheet:
                cure += ". If that is the last cell, set quoting (--quoting) to loose"
            if not self._is_sheet and any(text.startswith(' "') for text in texts):
                cure = "A quote follows a space: set quoting (--quoting) to loose"
        measure = f"under a header of {width}" if self.header_row else f"for {width} columns"
        return reason, f"{count} cells {measure} - {texts}. {cure}. If it is a trailer, set trailer."
