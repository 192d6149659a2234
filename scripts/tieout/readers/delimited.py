"""CSV and its kin. Nothing is sniffed from types, which is how readers come to lose rows in silence.

The file is read in chunks of whole lines. pyarrow takes each chunk that is regular throughout; the
standard library's stricter, slower reader takes any other, row by row.
"""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tieout import limits
from tieout.errors import TieoutError
from tieout.landing.manifest import Manifest
from tieout.landing.names import squeeze
from tieout.readers import Job, wrong_encoding
from tieout.readers.grid import Fault, Grid, header_index, sample_size
from tieout.readers.header import extent, hits, looks_like_header

CHUNK_CHARACTERS = 2**19
_SEPARATORS = ",;\t|"

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


def read(job: Job) -> Manifest:
    with job.open_text() as text:
        head = _head(text, sample_size(job))
        if "\0" in "".join(head[:1]):
            raise wrong_encoding(job)
        declared = re.match(r'"?sep=([^\r\n])"?[,;\t]*\s*$', "".join(head[:1]), re.IGNORECASE)
        if declared:
            head[0] = "sep\n"
        separator = job.options.separator or (declared[1] if declared else _find_separator(job, head))
        dialect = _dialect(job, separator)
        sample = list(csv.reader(head, **dialect))
        if declared:
            sample[0] = []
        grid = Grid(job, sample, is_sheet=False)
        with grid.sink:
            number = _add_rows(grid, 0, "".join(head), text, dialect)
            while chunk := text.read(CHUNK_CHARACTERS):
                chunk += _line(text, len(chunk) - 1 - max(chunk.rfind("\n"), chunk.rfind("\r")))
                table = _regular_table(chunk, grid, dialect)
                if table is None:
                    number = _add_rows(grid, number, chunk, text, dialect)
                else:
                    number = _add_table(grid, number, table, len(job.options.trailer))
        return grid.manifest(separator=separator)


def _line(text: TextIO, begun: int = 0) -> str:
    line = text.readline(limits.LINE_CHARACTERS + 1)
    if begun + len(line) > limits.LINE_CHARACTERS:
        raise limits.too_long("a line")
    return line


def _head(text: TextIO, count: int) -> list[str]:
    lines: list[str] = []
    size = 0
    while len(lines) < count and size < limits.LINE_CHARACTERS // 2 and (line := _line(text)):
        lines.append(line if lines else line.removeprefix("\ufeff"))
        size += len(line)
    return lines


def _dialect(job: Job, separator: str) -> dict[str, Any]:
    quote = job.options.quote
    return {"delimiter": separator, "quotechar": quote or None, "quoting": csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE}


def _find_separator(job: Job, head: list[str]) -> str:
    """The one that shows the expected columns, and under which most rows are as wide as the header."""
    expected = set(map(squeeze, job.expected))

    def merit(separator: str) -> tuple[int, ...]:
        rows = list(csv.reader(head, **_dialect(job, separator)))
        try:
            index = header_index(job, rows)
        except TieoutError:
            index = max(range(len(rows)), key=lambda index: len(rows[index]), default=0)
        header = rows[index] if rows else []
        even = sum(extent(row) <= extent(header) <= len(row) for row in rows[index:] if row)
        is_split = extent(header) > 1 and looks_like_header(header, extent(header))
        splits_all = extent(header) > 1 and even == sum(1 for row in rows if row)
        return hits(header, expected), splits_all, is_split, even, -index, extent(header), len(header)

    return max("\t" + _SEPARATORS if job.options.format == "tsv" else _SEPARATORS, key=merit)


def _add_rows(grid: Grid, number: int, chunk: str, text: TextIO, dialect: dict[str, Any]) -> int:
    """Reads past the chunk only to finish a quoted cell. Returns the last row's number."""
    lines = io.StringIO(chunk, newline="").readlines()
    row_lines: list[str] = []

    def noted(source: Iterable[str]) -> Iterator[str]:
        size = 0
        for line in source:
            size = size + len(line) if row_lines else len(line)
            if size > limits.LINE_CHARACTERS:
                raise csv.Error
            row_lines.append(line)
            yield line

    reader = csv.reader(noted(itertools.chain(lines, iter(lambda: _line(text), ""))), strict=True, **dialect)
    while reader.line_num < len(lines):
        number += 1
        row_lines.clear()
        fault: Fault | None = None
        try:
            cells = next(reader)
        except csv.Error as error:
            if len(row_lines) > 1 or "expected after" not in str(error):
                raise TieoutError(
                    f"row {number} opens a quote that is not closed, so the rows after it cannot be told apart. "
                    "Mend that row or, if quotes are ordinary text here, set quote (--quote) to none."
                ) from None
            cells = next(csv.reader(row_lines, **dialect))
            fault = (
                "bad_quoting",
                f"text follows a closing quote - {row_lines[0].rstrip()}. If quotes are ordinary text here, set quote to none.",
            )
        grid.add(number, cells, fault)
    return number


def _regular_table(chunk: str, grid: Grid, dialect: dict[str, Any]) -> pa.Table | None:
    """The chunk as a table, if its quoting is sound and every row has the same, allowed, width."""
    separator, quote = dialect["delimiter"], dialect["quotechar"]
    # pyarrow would drop a byte order mark at the start of a chunk.
    if not grid.takes_columns or chunk.startswith("\ufeff"):
        return None
    data = chunk.encode()
    is_quoted = bool(quote) and quote in chunk
    if is_quoted:
        s, q = re.escape(separator), re.escape(quote)
        cell = rf"(?:{q}(?:[^{q}]|{q}{q})*{q}|[^{q}{s}\r\n][^{s}\r\n]*)?"
        if not pc.match_substring_regex(pa.scalar(data), rf"^{cell}(?:[{s}\r\n]{cell})*$").as_py():
            return None
    for count in (grid.width, grid.width + 1):
        names = [str(position) for position in range(count)]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    quote_char=quote if is_quoted else False,
                    newlines_in_values=is_quoted,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            continue
        is_spare_empty = count == grid.width or pc.max(pc.binary_length(table.column(grid.width))).as_py() == 0
        return table.select(names[: grid.width]) if grid.allows(count) and is_spare_empty else None
    return None


def _add_table(grid: Grid, number: int, table: pa.Table, trailer_rows: int) -> int:
    numbers = np.arange(number + 1, number + 1 + len(table))
    last = number + len(table)
    is_blank = np.ones(len(table), bool)
    for column in table.columns:
        if is_blank.any():
            is_blank &= pc.equal(pc.utf8_trim_whitespace(column), "").to_numpy()
    if is_blank.any():
        grid.sink.lines["blank"] += int(is_blank.sum())
        table, numbers = table.filter(~is_blank), numbers[~is_blank]
    # The last rows might be the trailer, which only the grid can tell.
    bulk = max(len(table) - trailer_rows, 0)
    if bulk:
        grid.release()
        grid.sink.add_columns(numbers[:bulk], table.slice(0, bulk).columns)
    for row_number, row in zip(numbers[bulk:], table.slice(bulk).to_pylist(), strict=True):
        grid.add(int(row_number), list(row.values()))
    return last
