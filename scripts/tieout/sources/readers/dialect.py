"""Splits lines into cells: by the standard's rules, with an escape character, or as a sloppy writer meant them."""

import contextlib
import csv
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tieout.base import limits
from tieout.sources.options import Options
from tieout.sources.readers.grid import Fault

Rows = Iterator[tuple[list[str], Fault | None]]
Allows = Callable[[int], bool]

_MOST_CHOICES = 500

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


class OpenQuoteError(Exception):
    """The end of a quoted cell cannot be found."""


class Dialect:
    def __init__(self, separator: str, options: Options) -> None:
        self.separator, self.quote = separator, options.quote
        self._escape = options.escape or ""
        self._is_loose = options.quoting == "loose" and bool(self.quote)
        self._csv: dict[str, Any] = {
            "delimiter": separator,
            "quotechar": self.quote or None,
            "quoting": csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            "escapechar": options.escape,
        }
        s, q, e = map(re.escape, (separator, self.quote, self._escape))
        # Before any other character the escape is text, so C:\temp stays whole.
        self._escaped = re.compile(rf"{e}([{q}{e}{s}\r\n])")
        self._any_escape = re.compile(rf"{e}([{q}{e}{s}\r\n])?")
        if self._is_loose:
            pair = rf"|{e}.|{e}\Z" if e else ""
            space = "" if separator == " " else " *+"
            end = rf"(?={s}|[\r\n]*\Z)"
            inside = rf"(?:[^{q}{e}]++|{q}{q}{pair})*+"
            patterns = (
                rf"(?:[^{s}{e}\r\n]++{pair})*+",
                rf"{space}{q}",
                rf"{space}{q}({inside}){q}{space}{end}",
                rf"{inside}\Z",
                rf"{q}{space}{end}",
                rf"{q}{space}{s}{space}{q}",
                rf"(?:^|[{s}\r\n]) +{q}",
            )
            self._bare, self._opening, self._sound, self._unclosed, self._closing, self._border, self._spaced = (
                re.compile(pattern, re.DOTALL) for pattern in patterns
            )

    def is_standard(self, chunk: str) -> bool:
        """Whether the text, if it is sound by the standard's rules, means here what it means by them."""
        if self._escape and self._escape in chunk:
            return False
        return not (self._is_loose and f" {self.quote}" in chunk and self._spaced.search(chunk))

    def sample(self, lines: Sequence[str]) -> list[list[str]]:
        """The first rows, as far as they can be told before the header is known."""
        if not self._is_loose:
            return list(csv.reader(map(self._for_csv, lines), **self._csv))
        rows = []
        with contextlib.suppress(OpenQuoteError):
            for cells, _ in self.rows(iter(lines), lambda _: True):
                rows.append(cells)
        return rows or list(csv.reader(lines, **self._csv))

    def rows(self, lines: Iterator[str], allows: Allows) -> Rows:
        """`allows` tells whether a record may have that many cells. No line is taken before its row is asked for."""
        return (self._loose_row(line, lines, allows) for line in lines) if self._is_loose else self._strict_rows(lines)

    def _for_csv(self, line: str) -> str:
        """The csv module would drop an escape that escapes nothing."""
        return self._any_escape.sub(lambda found: found[0] * (1 if found[1] else 2), line) if self._escape else line

    def _strict_rows(self, lines: Iterator[str]) -> Rows:
        taken: list[str] = []

        def noted() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield self._for_csv(line)

        reader = csv.reader(noted(), strict=True, **self._csv)
        while True:
            taken.clear()
            try:
                yield next(reader), None
            except StopIteration:
                return
            except csv.Error as error:
                if len(taken) > 1 or "expected after" not in str(error):
                    raise OpenQuoteError from None
                cure = "Set quoting (--quoting) to loose, or quote to none if quotes are ordinary text here"
                if not self._escape and f"\\{self.quote}" in taken[0]:
                    cure = "If a backslash escapes quotes here, set escape (--escape) to it"
                fault = "bad_quoting", f"text follows a closing quote - {taken[0].rstrip()}. {cure}."
                yield next(csv.reader([self._for_csv(taken[0])], **self._csv)), fault

    def _loose_row(self, text: str, lines: Iterator[str], allows: Allows) -> tuple[list[str], Fault | None]:
        """A sound cell is read by the standard.

        Any other may end at several places, and the row's width must tell which.
        """
        if self.quote not in text and not (self._escape and self._escape in text):
            return text.rstrip("\r\n").split(self.separator), None
        cells: list[str] = []
        position = 0
        while True:
            position = self._add_sound_cells(text, position, cells)
            if position > len(text):
                return cells, None
            if not self._goes_on(text, position, cells, allows):
                break
            text, position = self._closed(text[position:], lines), 0
        readings = self._readings(text, position, cells)
        fitting = [reading for reading in readings if allows(len(reading))]
        if len(fitting) == 1:
            return fitting[0], None
        ways = "in no way" if readings and not fitting else "in several ways"
        fault = "bad_quoting", f"its quotes give the columns {ways} - {text.rstrip()}. Mend that row."
        return readings[0] if readings else [*cells, text[position:].rstrip()], fault

    def _add_sound_cells(self, text: str, position: int, cells: list[str]) -> int:
        """Returns where the first unsound cell starts, or a position past the text."""
        while position <= len(text):
            if found := self._sound.match(text, position):
                cells.append(self._unquoted(found[1]))
            elif not self._opening.match(text, position) and (found := self._bare.match(text, position)):
                cells.append(self._unescaped(found[0]))
            else:
                break
            position = self._next_cell(text, found.end())
        return position

    def _next_cell(self, text: str, end: int) -> int:
        return end + 1 if text.startswith(self.separator, end) else len(text) + 1

    def _goes_on(self, text: str, position: int, cells: list[str], allows: Allows) -> bool:
        """Whether a cell holds the line's end. "TV 32"" does not, where ending it there gives the row its width."""
        inside = text.index(self.quote, position) + 1
        if not self._unclosed.match(text, inside):
            return False
        could_end = text.count(self.quote * 2, inside) % 2 and self._closing.search(text, inside)
        return not (could_end and any(allows(len(reading)) for reading in self._readings(text, position, cells)))

    def _closed(self, start: str, lines: Iterator[str]) -> str:
        """A quoted cell's lines, up to the one in which it closes."""
        parts = [start]
        for line in lines:
            parts.append(line)
            if not self._unclosed.match(line):
                if self._sound.match(text := "".join(parts)):
                    return text
                break
        raise OpenQuoteError

    def _readings(self, text: str, position: int, cells: list[str]) -> list[list[str]]:
        """The ways to read the rest of a line from an unsound cell, the shortest cells first.

        Empty if there are too many.
        """
        readings: list[list[str]] = []
        pending = [(position, list(cells))]
        tried = 0
        while pending:
            position, cells = pending.pop()
            position = self._add_sound_cells(text, position, cells)
            if position > len(text):
                readings.append(cells)
                continue
            choices = self._unsound_cells(text, position)
            if (tried := tried + len(choices)) > _MOST_CHOICES:
                return []
            pending += [(self._next_cell(text, end), [*cells, cell]) for end, cell in reversed(choices)]
        return readings

    def _unsound_cells(self, text: str, position: int) -> list[tuple[int, str]]:
        """Each end and value that a cell may have: "Big" Joe has its own quotes, and "3" pipe" is in quotes."""
        inside = text.index(self.quote, position) + 1
        border = self._border.search(text, inside)
        choices = {}
        for closing in self._closing.finditer(text, inside, border.end() - 1 if border else len(text)):
            choices[closing.end()] = self._unescaped(text[inside : closing.start()])
            if len(choices) > _MOST_CHOICES:
                break
        second = text.find(self.quote, inside)
        if (rest := self._bare.match(text, max(second, inside))) and rest.end() not in choices:
            choices[rest.end()] = self._unescaped(text[inside - 1 : rest.end()])
        return sorted(choices.items())

    def _unescaped(self, text: str) -> str:
        return self._escaped.sub(r"\1", text) if self._escape else text

    def _unquoted(self, text: str) -> str:
        if not self._escape:
            return text.replace(self.quote * 2, self.quote)
        return re.sub(f"{self._escaped.pattern}|{re.escape(self.quote * 2)}", lambda found: found[0][1], text)
