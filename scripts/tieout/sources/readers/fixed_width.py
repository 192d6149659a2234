"""Fixed-width text. Blanks around a value are padding, and a width counts characters."""

import io
import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TextIO

import pyarrow as pa

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.readers import Job, wrong_encoding
from tieout.sources.readers.fixed_fields import Fields, Fit
from tieout.sources.readers.fixed_heading import Heading
from tieout.sources.readers.grid import Grid, sample_size
from tieout.sources.store.manifest import Manifest

CHUNK_CHARACTERS = 2**19
# A byte order mark, a form feed and Ctrl-Z take up no column.
_MARKS = "\ufeff\f\x1a"


def read(job: Job) -> Manifest:
    options = job.options
    if not options.widths:
        raise TieoutError("fixed-width text needs its columns' widths. Set widths (--widths), as in 10,8,12.")
    if options.columns and len(options.columns) != len(options.widths):
        raise TieoutError(
            f"columns has {len(options.columns)} names for {len(options.widths)} widths. Give each width a name."
        )
    fields = Fields(options.widths)
    with job.open_text() as text:
        lines = _lines(job, text, fields.width)
        head = _head(lines, sample_size(job))
        sample = [line.strip("\n").strip(_MARKS) for line in head]
        _refuse_delimited(sample)
        heading = Heading(job, fields, sample)
        grid = Grid(replace(job, options=replace(options, header_row=heading.header_row)), heading.rows)
        body = [line for line in sample[grid.header_row :] if line.strip() and not heading.kind_of(line)]
        fit = Fit(fields, body[: max(len(body) - len(options.trailer), 0)], pads=options.short_rows == "pad")
        with grid.sink:
            last = _add_lines(grid, heading, fit, itertools.chain(head, lines), len(options.trailer))
    manifest = grid.manifest()
    manifest.warnings += heading.warnings
    manifest.unread += heading.unread + fit.unread()
    if last:
        manifest.lines["trailer"], manifest.shape["last_row"] = len(last), last[-1][0]
        manifest.trailer = [
            [(cell, False) for cell in _trailer_cells(fields, line, template)]
            for (_, line), template in zip(last, options.trailer, strict=False)
        ]
    return manifest


def _lines(job: Job, text: TextIO, width: int) -> Iterator[str]:
    """Each ends with a line feed, unless the file stops within it."""
    is_ebcdic = b"\x15".decode(job.options.encoding, "ignore") == "\x85"
    line_end = re.compile("\r\n?|\r?\x85" if is_ebcdic else "\r\n?")
    chunk = text.read(max(CHUNK_CHARACTERS, 2 * width + 2)).removeprefix("\ufeff")
    if "\0" in chunk[:2] and not is_ebcdic:
        raise wrong_encoding(job)
    unbroken = line_end.sub("\n", chunk).rstrip("\n\x1a")
    if "\n" not in unbroken and len(unbroken.rstrip()) > width:
        yield from _unbroken_lines(chunk, text, width, "\r\n\x1a" + "\x85" * is_ebcdic)
        return
    rest = ""
    while chunk:
        following = text.read(CHUNK_CHARACTERS)
        if chunk.endswith("\r") and following.startswith("\n"):
            chunk = chunk[:-1]
        lines = io.StringIO(rest + line_end.sub("\n", chunk), newline="\n").readlines()
        if lines and len(lines[0]) > limits.LINE_CHARACTERS:
            raise limits.too_long("a line")
        rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        yield from lines
        chunk = following
    if rest.strip(_MARKS):
        yield rest


def _unbroken_lines(chunk: str, text: TextIO, width: int, ends: str) -> Iterator[str]:
    """A mainframe writes its records end to end, with nothing between them."""
    while True:
        following = text.read(CHUNK_CHARACTERS)
        chunk += following
        whole = len(chunk.rstrip(ends)) // width * width
        if "\n" in chunk[:whole] or (not following and chunk[whole:].rstrip(ends)):
            raise TieoutError(
                f"it has no line ends, and is no whole number of records of {width} characters. "
                "It may be cut short. If not, widths (--widths) must cover a whole record, with any filler."
            )
        yield from (chunk[start : start + width] + "\n" for start in range(0, whole, width))
        if not following:
            return
        chunk = chunk[whole:][: width + CHUNK_CHARACTERS]


def _head(lines: Iterator[str], count: int) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == count or size > limits.LINE_CHARACTERS:
            break
    return head


def _refuse_delimited(sample: Sequence[str]) -> None:
    """Widths that were meant for the other side would cut it into nonsense."""
    lines = [line for line in sample if line.strip()]
    if any("  " in line for line in lines[:1]):
        return
    for separator in ",;\t|":
        places = {(line.find(separator), line.rfind(separator)) for line in lines}
        if (-1, -1) not in places and len(places) > 1:
            raise TieoutError(
                f"its cells are separated by {separator!r}, and have no fixed widths. Remove widths, or give it to the "
                "other side alone with --left-widths or --right-widths."
            )


def _add_lines(grid: Grid, heading: Heading, fit: Fit, lines: Iterator[str], trailers: int) -> list[tuple[int, str]]:
    """Returns the trailer's lines, which need not keep to the widths."""
    held: deque[tuple[int, str, bool]] = deque()
    numbers: list[int] = []
    rows: list[Sequence[str]] = []
    batch = CHUNK_CHARACTERS // (fit.fields.width + 8 * grid.width) + 1

    def write() -> None:
        if rows:
            grid.add_columns(numbers, [pa.chunked_array([cells], pa.string()) for cells in zip(*rows, strict=True)])
            numbers.clear()
            rows.clear()

    is_new_page = False
    for number, written in enumerate(lines, 1):
        line = written.removesuffix("\n").strip(_MARKS)
        is_new_page = is_new_page or written.startswith("\f")
        if not line.strip():
            grid.sink.lines["blank"] += 1
        elif number <= grid.header_row:
            grid.sink.lines["header" if number == grid.header_row else "title"] += 1
        elif kind := heading.kind_of(line, is_new_page=is_new_page):
            grid.sink.lines[kind] += 1
        else:
            is_new_page = written.endswith("\f\n")
            held.append((number, line, written.endswith("\n")))
            if len(held) > trailers:
                number, line, is_ended = held.popleft()
                if fault := fit.fault(number, line, is_ended=is_ended):
                    write()
                    grid.sink.add(number, fit.fields.cells(line), fault)
                else:
                    numbers.append(number)
                    rows.append(fit.fields.cells(line))
                    if len(rows) == batch:
                        write()
    write()
    return [(number, line) for number, line, _ in held]


def _trailer_cells(fields: Fields, line: str, template: str) -> list[str]:
    """The whole line for a template of one cell; its words if it has one for each; else its columns."""
    cells = re.split(r",(?![^{]*\})", template)
    if len(cells) == 1:
        return [line]
    words = line.split() if " " in line.strip() else line.split(",")
    return words if all(cells) and len(words) == len(cells) else fields.cells(line)
