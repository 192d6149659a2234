"""Questions about one column's text, asked with the macros' own notion of a number and a date."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.terminal import value
from tieout.warehouse.scratch import Scratch

_NUMERIC_DATE = r"^\d\d?([-/.])\d\d?([-/.])(\d{4}|\d\d)(?:\D|$)"
_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d{1,20})?"
_ISO_TIME = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?"
_HAS_OFFSET = r"regexp_matches(lower(text), ':.*(z|utc|gmt|[-+]\d\d(:?\d\d)?)( bc)?$')"
# Forms with one likely reading, which a model still does not take unless it is told to.
_LONE_FORMATS = ("%Y%m%d", "%d-%b-%y", "%d %b %y")


@dataclass(frozen=True)
class Digits:
    whole: int
    places: int
    places_written: int


class Values:
    def __init__(
        self,
        scratch: Scratch,
        cells: Callable[[], dict[str, Any]],
        negative: str | None,
        copy: str | None,
        *,
        masked: bool,
    ) -> None:
        """`copy` names a table to ask in place of the export."""
        self._negative, self._copy = negative, copy
        self._firsts: dict[str, str | None] = {}
        self._shown = (lambda _: "a value") if masked else value
        # Most columns are asked nothing, and their SQL is never written.
        self._scratch, self._macros, self._cells = scratch, scratch.macros, cache(cells)

    @property
    def _rows(self) -> str:
        rows = str(self._cells()["rows"])
        return self._scratch.copy_of(rows, self._copy) if self._copy else rows

    @property
    def _questions(self) -> Any:
        return self._macros.kept("_cell_questions", self._negative)

    def _ask(self, query: str) -> list[tuple[Any, ...]]:
        return self._scratch.rows(f"with cells as (from {self._rows}) {query}")

    def _are_plain(self) -> bool:
        """Most columns are written as a program writes them. The patterns for every other spelling are slow."""
        return not self._negative and self.all(f"regexp_full_match(text, '{_PLAIN_NUMBER}')")

    def _are_iso(self) -> bool:
        return self.all(f"regexp_full_match(text, '{_ISO_TIME}')")

    @property
    def are_bare_numbers(self) -> bool:
        return self.all(self._questions["is_bare"])

    def first(self, condition: str) -> str | None:
        if condition not in self._firsts:
            rows = self._scratch.rows(f"select text from {self._rows} where {condition} limit 1")
            self._firsts[condition] = rows[0][0] if rows else None
        return self._firsts[condition]

    def all(self, condition: str) -> bool:
        return self.first(f"({condition}) is not true") is None

    def most(self, condition: str) -> bool:
        """A report's headings and totals stand in its columns too."""
        query = f"select count(*) filter ({condition}) * 2 > count(*) from {self._rows}"
        return bool(self._scratch.rows(query)[0][0])

    def is_constant(self, least: int) -> bool:
        """Whether there are at least so many values, and all are one."""
        query = f"select count(*) >= {least} and count(distinct text) = 1 from {self._rows}"
        return bool(self._scratch.rows(query)[0][0])

    def has_misspelt(self, family: str) -> bool:
        """Whether `strict` would refuse a cell."""
        conditions = self._questions["is_misspelt"]
        return self._has(conditions.get("decimal" if family in ("integer", "float") else family, conditions["other"]))

    def has_bytes(self) -> bool:
        return self._has("class = 'bytes'")

    def has_only_bytes(self) -> bool:
        return not self._has("class <> 'bytes'")

    def _has(self, condition: str) -> bool:
        return bool(self._scratch.rows(f"select 1 from {self._cells()['written']} where {condition} limit 1"))

    def decimal_mark(self, place: str, flag: str) -> str | None:
        """The mark that the values leave no doubt about; None if no value has one."""
        if self.are_bare_numbers:
            return None
        shows = self._questions["shows"]
        by_point, by_comma = self.first(shows["point"]), None if self._are_plain() else self.first(shows["comma"])
        cure = f"Set decimal_mark to '.' or ',' with {flag}."
        if by_point and by_comma:
            raise TieoutError(
                f"{place}: {self._shown(by_point)} has a decimal point, {self._shown(by_comma)} a decimal comma. {cure}"
            )
        if by_point or by_comma:
            return "." if by_point else ","
        if unclear := self.first(shows["either"]):
            raise TieoutError(
                f"{place}: the mark in {self._shown(unclear)} is for decimals "
                f"or thousands; no other value tells. {cure}"
            )
        return None

    def date_formats(self, place: str, flag: str) -> list[str]:
        """The formats that the values need and leave no doubt about."""
        if self._are_iso():
            return []
        formats = [format_ for format_ in _LONE_FORMATS if self.first(self._is_date([format_]))]
        day_first, month_first = self._orders()
        if not day_first:
            return formats
        is_by_day, is_by_month = map(self._is_date, (day_first, month_first))
        by_day = self.first(f"{is_by_day} and not {is_by_month}")
        by_month = self.first(f"{is_by_month} and not {is_by_day}")
        cure = f"Set format to '{day_first[0]}' or '{month_first[0]}' with {flag}."
        if by_day and by_month:
            raise TieoutError(
                f"{place}: {self._shown(by_day)} has the day first, "
                f"but {self._shown(by_month)} has the month first. {cure}"
            )
        if by_day or by_month:
            return formats + (day_first if by_day else month_first)
        if unclear := self.first(is_by_day):
            raise TieoutError(
                f"{place}: {self._shown(unclear)} could have the day or the "
                f"month first, and no other value tells. {cure}"
            )
        return formats

    def are_numbers(self, *, mostly: bool = False) -> bool:
        """Codes that only look like numbers, such as 007, +4930123, 12E3, 18+ and PEN100, are not."""
        if not mostly and self._are_plain():
            return True
        shapes = r"^(0\d|\+\d+$|\d+\+$|\d{16,}$|[A-Z]{3}-?\d+$|\d+-?[A-Z]{3}$)|\d[eE]\d"
        is_code = f"not is_number and regexp_matches(text, '{shapes}')"
        return (self.most if mostly else self.all)(f"not ({is_code}) and {self._questions['is_numeric']}")

    def are_distinct(self) -> bool:
        """Whether there are values, and none twice."""
        return bool(
            self._scratch.rows(f"select count(*) > 0 and count(*) = count(distinct text) from {self._rows}")[0][0]
        )

    def are_dates(self) -> bool:
        return self.all(self._is_date([*_LONE_FORMATS[1:], *itertools.chain(*self._orders())], or_clear=True))

    def are_mostly_dates(self, *, or_compact: bool) -> bool:
        formats = [*_LONE_FORMATS[not or_compact :], *itertools.chain(*self._orders())]
        return self.most(self._is_date(formats, or_clear=True))

    def _is_date(self, formats: Sequence[str], *, or_clear: bool = False) -> str:
        return str(self._macros.kept("_text_is_date", tuple(formats), or_clear))

    def currency_signs(self) -> dict[str, str]:
        """How each currency is written, by the name under which the macros know it."""
        found = [] if self.are_bare_numbers or self._are_plain() else self._ask(self._questions["currencies"])
        return {name: sign for name, sign in found if name}

    def have_commas(self) -> bool:
        return not self._are_plain() and bool(self.first("contains(text, ',')"))

    def has_offsets(self) -> bool:
        return not self._are_iso() and bool(self.first(_HAS_OFFSET))

    def lack_offsets(self) -> bool:
        return bool(self.first(f"not {_HAS_OFFSET} and regexp_matches(text, '\\d')"))

    def digits(self, mark: str | None) -> Digits:
        is_bare = self.are_bare_numbers or (mark == "." and self._are_plain())
        return Digits(*(count or 0 for count in self._ask(self._questions["digits"]["bare" if is_bare else mark])[0]))

    def convert_back(self, type_name: str) -> bool:
        """Whether every value is just what its type would print, so that 007 is not taken for 7."""
        return self.all(self._macros.type(type_name)["is_spelt_so"])

    def _orders(self) -> tuple[list[str], list[str]]:
        """The day-first and the month-first formats with the separators and years that occur."""
        shape = f"regexp_extract(text, '{_NUMERIC_DATE}', ['one', 'two', 'year'])"
        shapes = self._scratch.rows(
            f"select distinct s.one, s.two, length(s.year) from (select {shape} as s from {self._rows}) "
            "where s.one <> '' order by all"
        )
        years = {2: "%y", 4: "%Y"}
        return (
            [f"%d{one}%m{two}{years[length]}" for one, two, length in shapes],
            [f"%m{one}%d{two}{years[length]}" for one, two, length in shapes],
        )
