"""What delimited files and sheets share: titles, a header, then records, blanks and a trailer."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from tieout import limits
from tieout.errors import TieoutError
from tieout.landing.manifest import Manifest
from tieout.landing.names import check_header, tidy
from tieout.landing.sink import Sink, typed
from tieout.readers import Job
from tieout.readers.header import Row, extent, find_header

Fault = tuple[str, str]


def text_of(cell: Any) -> str:
    return cell if type(cell) is str else "" if cell is None else typed(cell).text


def sample_size(job: Job) -> int:
    return (job.options.header_row or 0) + limits.ROWS_BEFORE_HEADER


def header_index(job: Job, sample: Sequence[Row]) -> int:
    stated = job.options.header_row
    if stated is None:
        return find_header(sample, job.expected)
    if stated > len(sample) or not extent(sample[stated - 1]):
        raise TieoutError(f"header_row is {stated}, but that row is empty. Count from 1, as a spreadsheet does.")
    return stated - 1


class Grid:
    """Takes every row in order, and accounts for each as one kind of line."""

    def __init__(self, job: Job, sample: Sequence[Row], *, is_sheet: bool) -> None:
        index = header_index(job, sample)
        header = sample[index]
        self.header_row = index + 1
        self.width = extent(header)
        self._is_sheet = is_sheet
        # A separator may end every line. One that ends only this line may be a cell pushed along.
        lengths = [len(row) for row in sample[index + 1 :] if extent(row)]
        self._most_cells = max(len(header), sorted(lengths)[len(lengths) // 2] if lengths else 0)
        self._titles = [tidy(cell) for cell in header[: self.width]]
        self._names = [title or f"column_{position}" for position, title in enumerate(self._titles, 1)]
        self._unused = {position for position, title in enumerate(self._titles) if not title}
        check_header(self._names, job.wanted, self.header_row)
        self.sink = Sink(job.target, self._names, mixed=is_sheet)
        self._trailer_rows = len(job.options.trailer)
        self._held: deque[tuple[int, Sequence[Any], Fault | None]] = deque()

    @property
    def takes_columns(self) -> bool:
        """Whether rows may go to the sink in bulk, unseen."""
        return not self._unused

    def add(self, number: int, cells: Sequence[Any], fault: Fault | None = None) -> None:
        if number == self.header_row:
            self.sink.lines["header"] += 1
        elif not any(text_of(cell).strip() for cell in cells):
            self.sink.lines["blank"] += 1
        elif number < self.header_row:
            self.sink.lines["title"] += 1
        else:
            self._held.append((number, cells, fault))
            self.release(keep=self._trailer_rows)

    def release(self, keep: int = 0) -> None:
        """Writes the rows that were held back in case they were the last."""
        while len(self._held) > keep:
            number, cells, fault = self._held.popleft()
            fitted = [*cells[: self.width], *[None] * (self.width - len(cells))]
            self._unused -= {position for position in self._unused if text_of(fitted[position])}
            self.sink.add(number, fitted, fault or self._miscount(cells))

    def allows(self, cell_count: int) -> bool:
        return self._is_sheet or self.width <= cell_count <= self._most_cells

    def manifest(self, **shape: Any) -> Manifest:
        trailer = [
            [(text_of(cell), cell is not None and typed(cell).kind == "number") for cell in cells] for _, cells, _ in self._held
        ]
        if self._held:
            shape["last_row"] = self._held[-1][0]
        columns = [column for position, column in enumerate(self.sink.columns()) if position not in self._unused]
        return Manifest(columns, {**self.sink.lines, "trailer": len(trailer)}, {"header_row": self.header_row, **shape}, trailer)

    def _miscount(self, cells: Sequence[Any]) -> Fault | None:
        if self.allows(len(cells)) and not any(text_of(cell).strip() for cell in cells[self.width :]):
            return None
        texts = [text_of(cell) for cell in cells]
        count = extent(texts) if self._is_sheet else len(cells)
        reason, cure = (
            ("too_few_cells", "The line may be cut short")
            if count < self.width
            else ("too_many_cells", "Give each column a header, and quote any cell that holds the separator")
        )
        return reason, f"{count} cells under a header of {self.width} - {texts}. {cure}. If it is a trailer, set trailer."
