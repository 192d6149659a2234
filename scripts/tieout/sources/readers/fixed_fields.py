"""Cuts a fixed-width line into cells, and tells one that only lost its last blanks from one that is cut or shifted."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from tieout.base.errors import TieoutError
from tieout.sources.readers.grid import Fault
from tieout.sources.readers.header import commonest
from tieout.sources.readers.shapes import filled

_TO_LAST_DIGIT = re.compile(r".*\d", re.DOTALL)
_FIGURE = re.compile(r"[^\w\s]* ?\d[\d.,'’]*(?:[-+)]| ?[CD]R)?")
# These are as long in every record.
_DATE_OR_ZERO_FILLED = re.compile(
    r"(?:\d{4}-\d\d-\d\d|\d\d[-/.]\d\d[-/.]\d{4})(?:[T ]\d\d:\d\d(?::\d\d)?)?"
    r"|(?:19|20)\d\d[01]\d[0-3]\d|[-+]?0\d+(?:[.,]\d+)?[-+]?"
)


class Fields:
    def __init__(self, widths: Sequence[int]) -> None:
        self.width = sum(widths)
        self.starts = [0, *accumulate(widths[:-1])]
        self.spans = [slice(start, stop) for start, stop in pairwise([*self.starts, None])]
        """The last takes whatever follows it, so that no text is dropped."""

    def cells(self, line: str) -> list[str]:
        return [line[span].strip() for span in self.spans]

    def overflows(self, line: str) -> bool:
        return bool(line[self.width :].strip())


class Fit:
    """Judges each record's line by the first ones."""

    def __init__(self, fields: Fields, sample: Sequence[str], *, pads: bool) -> None:
        self.fields, self._pads = fields, pads
        longer = [line for line in sample if fields.overflows(line)]
        if len(longer) > max(len(sample) // 2, 1):
            raise TieoutError(
                f"widths add up to {fields.width} characters, but most of its lines are longer, up to "
                f"{max(len(line.rstrip()) for line in longer)}. Set widths (--widths) to cover every column, with the "
                "gaps between them. If only one side has fixed widths, use --left-widths or --right-widths."
            )
        self._usual = commonest(map(len, sample))
        self._least = _padded_length(sample, fields.width)
        """How long a line is at least, if the file has kept its last blanks."""
        self._flush = [(span, end) for span in fields.spans if (end := _flush_end([line[span] for line in sample]))]
        self._short_count = self._short_row = self._unended_row = 0

    def fault(self, number: int, line: str, *, is_ended: bool) -> Fault | None:
        if len(line) == self.fields.width and len(line) == self._usual:
            return None
        if self.fields.overflows(line):
            return "too_many_cells", (
                f"text beyond the {self.fields.width} characters of widths - {line!r}. "
                "Mend the line, or add a width for that text. If it is a trailer, set trailer."
            )
        if "\t" in line:
            return "too_few_cells", f"a tab hides where the columns are - {line!r}. Save the file with spaces."
        is_long = len(line) > max(self._usual, self.fields.width)
        if self._is_out_of_line(line):
            return "too_many_cells" if is_long else "too_few_cells", (
                f"a figure does not end where the others of its column do - {line!r}. The line may be cut short or "
                "shifted: export it again. Widths count characters, not bytes. If it is a trailer, set trailer."
            )
        if self._pads or is_long:
            return None
        if len(line) < self._least or (line.endswith(" ") and len(line) < min(self._usual, self.fields.starts[-1])):
            return "too_few_cells", (
                f"{len(line)} characters, where other lines have {max(self._usual, self._least)} - {line!r}. "
                "The line may be cut short. If it only lacks blanks, set short_rows (--short-rows) to pad. "
                "If it is a trailer, set trailer."
            )
        if len(line) < self.fields.width and not self._least and not self._ends_flush(line):
            self._short_count, self._short_row = self._short_count + 1, number
            self._unended_row = 0 if is_ended else number
        return None

    def unread(self) -> list[str]:
        """Where blanks are trimmed, nothing in a line shows that it is whole."""
        number = self._short_row if self._short_count == 1 else self._unended_row
        return [
            f"row {number} is shorter than widths, and is read as if only blanks were missing. "
            "If it is not cut short, set short_rows (--short-rows) to pad."
        ] * bool(number)

    def _is_out_of_line(self, line: str) -> bool:
        for span, end in self._flush:
            cell = line[span]
            if _end(cell) not in (0, end) or (cell and len(cell) < end and not cell.strip(" -+($€£")):
                return True
        return False

    def _ends_flush(self, line: str) -> bool:
        return any(span.stop is None and _end(line[span]) == end for span, end in self._flush[-1:])


def _padded_length(sample: Sequence[str], width: int) -> int:
    """That of the lines that end in blanks, unless it is a stray line's or many are shorter. Otherwise 0."""
    lengths = [min(len(line), width) for line in sample if line.endswith(" ")]
    length = commonest(lengths)
    is_kept = sum(len(line) < length for line in sample) <= max(len(sample) // 10, 1)
    return length if is_kept and (length == width or lengths.count(length) > 1) else 0


def _end(cell: str) -> int:
    """Where its digits end, as a sign may follow them."""
    digits = _TO_LAST_DIGIT.match(cell)
    return digits.end() if digits else 0


def _flush_end(cells: Sequence[str]) -> int:
    """Where every figure of a column ends, if its form shows that to be no chance. Otherwise 0."""
    figures = [cell for cell in cells if _end(cell)]
    end = commonest(map(_end, figures))
    flush = [cell for cell in figures if _end(cell) == end]
    if not flush or len(figures) - len(flush) > max(len(figures) // 10, 1) or len(flush) * 2 < filled(cells):
        return 0
    values = [cell.strip() for cell in flush]
    indents = {len(cell) - len(cell.lstrip()) for cell in flush}
    # One blank before each may be the gap between two columns.
    is_right_aligned = (len(indents) > 1 or max(indents) > 1) and all(map(_FIGURE.fullmatch, values))
    return end if is_right_aligned or all(map(_DATE_OR_ZERO_FILLED.fullmatch, values)) else 0
