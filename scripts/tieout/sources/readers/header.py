"""Finds the header among the first rows of a sheet or a delimited file."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from tieout.base.errors import TieoutError
from tieout.sources.names import squeeze
from tieout.sources.readers.shapes import Records, Row, filled, values_in

_VALUE = re.compile(r"\W*\d[\d\W]*")


class UnclearHeaderError(TieoutError):
    pass


def extent(row: Row) -> int:
    """The position of a row's last cell that is not blank."""
    return next((position for position in range(len(row), 0, -1) if row[position - 1].strip()), 0)


def hits(row: Row, expected: set[str]) -> int:
    return len(expected.intersection(map(squeeze, row))) if expected else 0


def find_header(rows: Sequence[Row], expected: Sequence[str]) -> int:
    """The index of the likeliest header, for `check_found` to judge."""
    used = [index for index, row in enumerate(rows) if extent(row)]
    if not used:
        raise TieoutError("it is empty, with not even a header. Export it again.")
    usual = _usual_extent(rows)
    names = set(map(squeeze, expected))
    # No later row could beat it, and a wide file has many cells to look through.
    if names and hits(rows[used[0]], names) == len(names) and looks_like_header(rows[used[0]], usual):
        return used[0]
    found = {index: hits(rows[index], names) for index in used}
    if most := max(found.values()):
        named = [index for index in used if found[index] == most]
        return next((index for index in named if looks_like_header(rows[index], usual)), named[0])
    wide = [index for index in used if filled(rows[index]) > 1] if usual > 1 else []
    return next((index for index in used if looks_like_header(rows[index], usual)), (wide or used)[0])


def find_report_header(rows: Sequence[Row], expected: Sequence[str]) -> int | None:
    """The last row of words that names the cells of most records below it, since a summary may come first."""
    records = [index for index, row in enumerate(rows) if values_in(row) > 1]
    names, found = set(map(squeeze, expected)), dict[tuple[str, ...], tuple[int, ...]]()
    for index, row in enumerate(rows):
        if sum(1 for cell in row if re.search(r"\w", cell)) > 1 and not values_in(row):
            named = {position for position, cell in enumerate(row) if cell.strip()}
            below = (rows[later] for later in records if later > index)
            fitting = sum(
                sum(1 for at, cell in enumerate(each) if cell.strip() and at not in named) < 2 for each in below
            )
            if fitting and fitting * 3 >= len(records):
                found.setdefault(tuple(row), (hits(row, names), fitting * 2 > len(records), filled(row) > 2, index))
    return max(found.values())[-1] if found else None


def check_found(
    rows: Sequence[Row], index: int, expected: Sequence[str], *, may_be_short: bool, is_report: bool = False
) -> list[str]:
    """A header and the rows above it are never compared, so this stops where one could be a record.

    Returns what is passed over though it is more than a title.
    """
    header = rows[index][: extent(rows[index])]
    is_named = hits(header, set(map(squeeze, expected))) > 0
    if is_named and not index:
        return []
    records, usual = Records(header, rows[index + 1 :]), _usual_extent(rows)
    top = max((above for above in range(index) if not extent(rows[above])), default=-1) + 1
    doubtful = []
    for above, row in enumerate(rows[:index]):
        if not extent(row):
            continue
        is_next, has_room = above >= top, may_be_short or len(row) >= len(header)
        if is_named:
            is_rival = is_next and extent(row) == len(header) and filled(row) >= filled(header)
        else:
            is_rival = is_next or filled(row) >= usual
        is_record = has_room and records.could_include(row) and (is_next or len(header) > 1)
        if (is_record and values_in(row) > 1) if is_report else (is_record or (is_rival and filled(row) > 1)):
            raise UnclearHeaderError(
                f"row {above + 1} could be data, above a header on row {index + 1}. "
                "Set header_row (--header-row) to the header's row, or to none if there is no header."
            )
        # A title, or a label and its value.
        is_title = _is_labelled(row) or (filled(row) < 3 and not records.could_include(row))
        has_cells = has_room and filled(row) * 2 > filled(header) and extent(row) <= len(header)
        if not is_report and ((has_cells and not is_title) or _starts_table(rows[above:index])):
            doubtful.append(above + 1)
    if not is_named and records.include_header():
        raise UnclearHeaderError(
            f"row {index + 1} looks like a record, not a header. "
            f"Set header_row (--header-row) to none if there is no header, or to {index + 1} if that row is one."
        )
    return [
        f"row {number} has the cells of a record, but is passed over as a title, above the header on row {index + 1}. "
        "If that is right, set header_row (--header-row)."
        for number in doubtful[:1]
    ]


def _starts_table(rows: Sequence[Row]) -> bool:
    """Three rows of one width, which is more than that of a label and its value."""
    extents = set(map(extent, rows[:3]))
    return (
        len(rows) > 2 and len(extents) == 1 and min(map(filled, rows[:3])) > 2 and not any(map(_is_labelled, rows[:3]))
    )


def _is_labelled(row: Row) -> bool:
    return next(filter(None, map(str.strip, row)), "").endswith(":")


def _usual_extent(rows: Sequence[Row]) -> int:
    return commonest(filter(None, map(extent, rows)))


def commonest(widths: Iterable[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def looks_like_header(row: Row, usual: int) -> bool:
    is_full = extent(row) >= usual and filled(row) * 2 > extent(row)
    return is_full and (usual == 1 or sum(1 for cell in row if _VALUE.fullmatch(cell)) * 2 < filled(row))
