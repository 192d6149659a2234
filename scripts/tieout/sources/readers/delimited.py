"""CSV and its kin. Nothing is sniffed from types, which is how readers come to lose rows in silence.

The file is read in chunks of whole lines. pyarrow takes each chunk that is regular throughout; the
Dialect's stricter, slower reader takes any other, row by row.
"""

import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.names import squeeze
from tieout.sources.options import NO_HEADER
from tieout.sources.readers import Job, wrong_encoding
from tieout.sources.readers.dialect import Dialect, OpenQuoteError
from tieout.sources.readers.grid import Grid, are_blank, header_index, sample_size
from tieout.sources.readers.header import commonest, extent, hits, looks_like_header
from tieout.sources.readers.shapes import values_in
from tieout.sources.store.manifest import Manifest

CHUNK_CHARACTERS = 2**18
_MOST_GROWTH = 16
LEAST_BLOCK_BYTES = 2**19
_SEPARATORS = ",;\t|"

# Once a block this large is freed, glibc stops handing the memory of each chunk back, to be faulted in again.
bytes(30 * 2**20)


def read(job: Job) -> Manifest:
    with job.open_text() as text:
        head = _head(text, sample_size(job))
        if "\0" in "".join(head[:1]):
            raise wrong_encoding(job)
        declared = re.match(r'"?sep=([^\r\n])"?[,;\t]*\s*$', "".join(head[:1]), re.IGNORECASE)
        if declared:
            head[0] = "sep\n"
        separator = job.options.separator or (declared[1] if declared else _find_separator(job, head))
        dialect = Dialect(separator, job.options)
        sample = dialect.sample(head)
        if declared:
            sample[0] = []
        grid = Grid(job, sample, separator=separator)
        if job.on_header:
            job.on_header(grid.sink.names)
        with grid.sink:
            number = _add_rows(grid, 0, "".join(head), text, dialect)
            size = CHUNK_CHARACTERS
            while chunk := text.read(size):
                chunk += _line(text, len(chunk) - 1 - max(chunk.rfind("\n"), chunk.rfind("\r")))
                table = _regular_table(chunk, grid, dialect)
                # Large chunks are quicker, unless one bad row sends them to the slow reader.
                size = CHUNK_CHARACTERS if table is None else min(size * 2, CHUNK_CHARACTERS * _MOST_GROWTH)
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


def _find_separator(job: Job, head: list[str]) -> str:
    """The one that shows the expected columns, and under which most rows are as wide as the header."""
    expected = set(map(squeeze, job.expected))

    def by_header(separator: str) -> tuple[int, ...]:
        rows = Dialect(separator, job.options).sample(head)
        try:
            index = header_index(job, rows)
        except TieoutError:
            index = max(range(len(rows)), key=lambda index: len(rows[index]), default=0)
        header = rows[index] if rows else []
        even = sum(extent(row) <= extent(header) <= len(row) for row in rows[index:] if row)
        is_split = extent(header) > 1 and looks_like_header(header, extent(header))
        splits_all = extent(header) > 1 and even == sum(1 for row in rows if row)
        # A report's rows are of any width, and its records show by their dates and figures.
        records = sum(values_in(row) > 1 for row in rows) if job.options.layout == "report" else 0
        return hits(header, expected), records, splits_all, is_split, even, -index, extent(header), len(header)

    def by_records(separator: str) -> tuple[int, ...]:
        rows = [row for row in Dialect(separator, job.options).sample(head) if extent(row)]
        widths = [len(row) for row in rows]
        usual = commonest(widths)
        has_columns = commonest(map(extent, rows)) <= len(job.options.columns) <= usual
        even = sum(width > 1 for width in widths) if job.options.short_rows == "pad" else widths.count(usual)
        # A comma on every line may be a decimal mark, where no other separator is likely to be text.
        return has_columns, usual > 1, even, usual > 1 and separator != ",", usual

    merit = by_records if job.options.header_row == NO_HEADER else by_header
    separators = "\t" + _SEPARATORS if job.options.format == "tsv" else _SEPARATORS
    return max((each for each in separators if each not in (job.options.quote, job.options.escape)), key=merit)


def _add_rows(grid: Grid, number: int, chunk: str, text: TextIO, dialect: Dialect) -> int:
    """Reads past the chunk only to finish a quoted cell. Returns the last row's number."""
    lines = io.StringIO(chunk, newline="").readlines()
    taken = row_size = 0

    def counted(source: Iterable[str]) -> Iterator[str]:
        nonlocal taken, row_size
        for line in source:
            taken, row_size = taken + 1, row_size + len(line)
            if row_size > limits.LINE_CHARACTERS:
                raise OpenQuoteError
            yield line

    rows = dialect.rows(counted(itertools.chain(lines, iter(lambda: _line(text), ""))), grid.allows)
    while taken < len(lines):
        number, row_size = number + 1, 0
        try:
            cells, fault = next(rows)
        except OpenQuoteError:
            raise TieoutError(
                f"row {number} opens a quote that is not closed, so the rows after it cannot be told apart. Mend that "
                "row, or set escape (--escape) if a character escapes quotes, "
                "or quote (--quote) to none if they are text."
            ) from None
        grid.add(number, cells, fault)
    return number


def _regular_table(chunk: str, grid: Grid, dialect: Dialect) -> pa.Table | None:
    """The chunk as a table, if its quoting is sound and every row has the same, allowed, width."""
    separator, quote = dialect.separator, dialect.quote
    # pyarrow would drop a byte order mark at the start of a chunk.
    if chunk.startswith("\ufeff") or not dialect.is_standard(chunk):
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
                pyarrow.csv.ReadOptions(column_names=names, block_size=_block_size(data)),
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


def _block_size(data: bytes) -> int:
    """A block for each core. None ends in a carriage return: pyarrow would drop a line feed next, even in quotes."""
    least: int = max(len(data) // pa.cpu_count() + 1, LEAST_BLOCK_BYTES)
    return next(size for size in itertools.count(least) if b"\r" not in data[size - 1 :: size])


def _add_table(grid: Grid, number: int, table: pa.Table, trailer_rows: int) -> int:
    numbers = np.arange(number + 1, number + 1 + len(table))
    last = number + len(table)
    is_blank = np.ones(len(table), bool)
    for column in table.itercolumns():
        is_blank &= are_blank(column).to_numpy()
        if not is_blank.any():
            break
    if is_blank.any():
        grid.sink.lines["blank"] += int(is_blank.sum())
        table, numbers = table.filter(~is_blank), numbers[~is_blank]
    # The last rows might be the trailer, which only the grid can tell.
    bulk = max(len(table) - trailer_rows, 0)
    if bulk:
        grid.add_columns(numbers[:bulk], table.slice(0, bulk).columns)
    for at in range(bulk, len(table)):
        grid.add(int(numbers[at]), [column[at].as_py() for column in table.columns])
    return last
