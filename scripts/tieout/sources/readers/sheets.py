"""Chooses a workbook's sheet and lands it, whichever kind of file holds the cells."""

import itertools
from collections.abc import Collection, Iterator
from typing import Any, Protocol

from tieout.base.errors import TieoutError, hint
from tieout.sources.names import Names, squeeze
from tieout.sources.readers import Job
from tieout.sources.readers.grid import Grid, sample_size, text_of
from tieout.sources.readers.header import extent, hits
from tieout.sources.readers.shapes import filled
from tieout.sources.store.manifest import Manifest

_MOST_TITLES = 5


class Sheets(Protocol):
    last_row: int
    """The last that the format can hold."""

    @property
    def sheets(self) -> Collection[str]: ...

    def rows(self, sheet: str, *, needs_results: bool = True) -> Iterator[list[Any]]: ...


def read_sheet(job: Job, workbook: Sheets) -> Manifest:
    name, others = _choose_sheet(job, workbook)
    sample = _sample(job, workbook, name)
    grid, width, last = _land(job, workbook, name, sample, max(map(extent, sample), default=0))
    # A column with no header may have its first value far down.
    if width > grid.width and not job.options.columns:
        grid, *_ = _land(job, workbook, name, sample, width)
    manifest = grid.manifest(sheet=name, unread_sheets=others)
    if others:
        # Beside a table of several columns, a few lone lines of text are titles, as they would be above its header.
        has_records = grid.width == 1 or any(_holds_records(workbook, other) for other in others)
        (manifest.unread if has_records else manifest.warnings).append(
            f"these sheets are not read: {', '.join(others)}. Name the one to read with sheet (--sheet)."
        )
    if last == workbook.last_row:
        manifest.may_be_cut = (
            f"its sheet ends on row {last:,}, the last that the format holds, so later rows may be missing. "
            "Export it as CSV, or state its number of rows in a control_file (--control-file)."
        )
    return manifest


def _sample(job: Job, workbook: Sheets, sheet: str) -> list[list[str]]:
    rows = itertools.islice(workbook.rows(sheet, needs_results=False), sample_size(job))
    return [[text_of(cell) for cell in row] for row in rows]


def _choose_sheet(job: Job, workbook: Sheets) -> tuple[str, list[str]]:
    """The sheet asked for; else the only one with the expected columns, and the others that hold anything."""
    names = list(workbook.sheets)
    if job.options.sheet:
        if found := Names(names).find(job.options.sheet):
            return found, []
        raise TieoutError(
            f"no sheet '{job.options.sheet}'. It has: {', '.join(names)}.{hint(job.options.sheet, names)}"
        )
    expected = set(map(squeeze, job.expected))
    merits = {
        name: max(((hits(row, expected), extent(row) > 0) for row in _sample(job, workbook, name)), default=(0, False))
        for name in names
    }
    best = [name for name in names if merits[name] == max(merits.values())]
    if len(best) > 1 and merits[best[0]][1]:
        raise TieoutError(f"its data could be on any of the sheets {', '.join(best)}. Set sheet (--sheet).")
    return best[0], [name for name in names if name != best[0] and _holds_anything(workbook, name)]


def _holds_anything(workbook: Sheets, sheet: str) -> bool:
    return any(map(_is_used, workbook.rows(sheet, needs_results=False)))


def _holds_records(workbook: Sheets, sheet: str) -> bool:
    rows = itertools.islice(filter(_is_used, workbook.rows(sheet, needs_results=False)), _MOST_TITLES + 1)
    cells = [filled(list(map(text_of, row))) for row in rows]
    return len(cells) > _MOST_TITLES or max(cells, default=0) > 1


def _is_used(row: list[Any]) -> bool:
    return any(text_of(cell).strip() for cell in row)


def _land(job: Job, workbook: Sheets, sheet: str, sample: list[list[str]], width: int) -> tuple[Grid, int, int]:
    """Also returns the width that the rows turned out to have, and the last that holds anything."""
    grid, last = Grid(job, sample, sheet_width=width), 0
    with grid.sink:
        for number, row in enumerate(workbook.rows(sheet), 1):
            grid.add(number, row)
            last = number if _is_used(row) else last
            if len(row) > width:
                width = max(width, extent([text_of(cell) for cell in row]))
    return grid, width, last
