"""Finds the header among the first rows of a sheet or a delimited file."""

import re
from collections import Counter
from collections.abc import Sequence

from tieout.errors import TieoutError
from tieout.landing.names import squeeze

Row = Sequence[str]

_VALUE = re.compile(r"\W*\d[\d\W]*")


class UnclearHeaderError(TieoutError):
    pass


def extent(row: Row) -> int:
    """The position of a row's last cell that is not blank."""
    return next((position for position in range(len(row), 0, -1) if row[position - 1].strip()), 0)


def hits(row: Row, expected: set[str]) -> int:
    return len(expected.intersection(map(squeeze, row))) if expected else 0


def find_header(rows: Sequence[Row], expected: Sequence[str]) -> int:
    """The header's index. Rows above it are passed over, so in doubt this stops rather than guesses."""
    filled = [index for index, row in enumerate(rows) if extent(row)]
    if not filled:
        raise TieoutError("it is empty, with not even a header. Export it again.")
    extents = Counter(extent(rows[index]) for index in filled)
    usual = max(extents, key=lambda width: (extents[width], width))
    names = set(map(squeeze, expected))
    found = {index: hits(rows[index], names) for index in filled}
    if most := max(found.values()):
        named = [index for index in filled if found[index] == most]
        header = next((index for index in named if looks_like_header(rows[index], usual)), named[0])
    else:
        wide = [index for index in filled if _cells(rows[index]) > 1] if usual > 1 else []
        header = next((index for index in filled if looks_like_header(rows[index], usual)), (wide or filled)[0])

    # Where the names mark the header, a title may have any cells but a record's. Where they do not, it has one
    # cell or a blank row below it.
    top = max((index for index in range(header) if not extent(rows[index])), default=-1) + 1
    several = [index for index in range(header) if _cells(rows[index]) > 1]
    if most:
        rivals = [index for index in several if index >= top and _looks_like_record(rows[index], rows[header])]
    else:
        rivals = [index for index in several if index >= top or _cells(rows[index]) >= usual]
    if rivals:
        raise UnclearHeaderError(
            f"row {rivals[0] + 1} could be data, above a header on row {header + 1}. Set header_row (--header-row)."
        )
    return header


def _cells(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _looks_like_record(row: Row, header: Row) -> bool:
    return extent(row) == extent(header) and _cells(row) >= _cells(header) and any(map(_VALUE.fullmatch, row))


def looks_like_header(row: Row, usual: int) -> bool:
    is_full = extent(row) >= usual and _cells(row) * 2 > extent(row)
    return is_full and (usual == 1 or sum(1 for cell in row if _VALUE.fullmatch(cell)) * 2 < _cells(row))
