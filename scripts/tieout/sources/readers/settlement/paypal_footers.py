"""The controls of PayPal's settlement report: the counts, totals and balances of its sections, its file and itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from tieout.base.errors import TieoutError
from tieout.sources.readers.settlement import spellings
from tieout.sources.readers.settlement.book import ZERO, Book, UnreadableError, money
from tieout.sources.store.manifest import Statement

FOOTER_CELLS = 19
"""The row type, a currency, four totals, six balances with their sides, and a count."""
_TOTALS = ("gross credits", "gross debits", "fee credits", "fee debits")


def signed(side: str, text: str, places: int) -> Decimal:
    digits = spellings.serial(text) or "0"
    if not re.fullmatch(r"[0-9]{1,18}", digits) or (side.upper() not in ("CR", "DR") and int(digits)):
        raise UnreadableError(
            "not_a_number",
            f"'{text}', marked '{side}', is no amount in minor units with CR or DR. "
            "Use the report as it was downloaded.",
        )
    return Decimal(-int(digits) if side.upper() == "DR" else int(digits)).scaleb(-places)


@dataclass
class _Tally:
    rows: Counter[str] = field(default_factory=Counter)
    totals: defaultdict[str, list[Decimal]] = field(default_factory=lambda: defaultdict(lambda: [ZERO] * len(_TOTALS)))
    footed: set[str] = field(default_factory=set)


class Footers:
    """A long report is split into files, so a section or the report may have begun in an earlier one."""

    def __init__(self, book: Book, places: Mapping[str, int], day: Callable[[str], str]) -> None:
        self._book, self._places, self._day = book, places, day
        self.account: str | None = None
        self._closed_on = ""
        self._open: dict[str, _Tally] = {}
        """By the first letter of their row types: the report, the file and the section."""
        self._last = ""
        self._is_part = False

    def add(self, currency: str, gross: Decimal, fee: Decimal) -> None:
        self._last = "SB"
        for tally in self._open.values():
            tally.rows[currency] += 1
            tally.totals[currency][gross < 0] += abs(gross)
            tally.totals[currency][2 + (fee < 0)] += abs(fee)

    def meet(self, number: int, row_type: str, cells: list[str]) -> None:
        """Any row but the body's, without its type."""
        self._last, scope = row_type, row_type[0]
        try:
            if row_type in ("RH", "FH", "SH"):
                self._close(scope)
                self._open[scope] = _Tally()
                if row_type == "SH":
                    _, end, self.account, *_ = [*cells, "", "", ""]
                    self._closed_on = self._day(end)
            elif row_type != "CH" and scope not in self._open:
                self._is_part = True
            elif row_type != "CH":
                self._check(f"{row_type} row, row {number},", scope, cells)
        except UnreadableError as error:
            raise TieoutError(f"row {number}: {error.args[1]}") from None
        if row_type in ("SC", "RC", "FF"):
            self._close(scope, is_counted=True)
        if row_type == "RC":
            self._close("S")

    def finish(self) -> None:
        if self._last != "FF":
            raise TieoutError("it does not end with its file footer (FF). It may be cut short: download it again.")
        for scope, tally in list(self._open.items()):
            self._is_part |= not tally.footed
            self._close(scope, is_counted=True)
        if self._is_part:
            self._book.is_checked_throughout = False
            self._book.warn(
                "it is one file of a split report, whose totals cannot be checked file by file. "
                "Join the report's files into one, in their order."
            )

    def _close(self, scope: str, *, is_counted: bool = False) -> None:
        """A currency with no footer is stated to have no rows."""
        tally = self._open.pop(scope, None)
        if tally and (tally.footed or not is_counted):
            for currency in sorted(tally.rows.keys() - tally.footed):
                self._book.control(f"lack of a {scope}F row", f"the number of {currency} rows", 0, tally.rows[currency])

    def _check(self, origin: str, scope: str, cells: list[str]) -> None:
        tally = self._open[scope]
        count, found = int(signed("CR", cells[-1] if cells else "none", 0)), tally.rows.total()
        if len(cells) > len(_TOTALS) + 1:
            currency = cells[0].upper()
            tally.footed.add(currency)
            for figure, text, total in zip(_TOTALS, cells[1:], tally.totals[currency], strict=False):
                stated = signed("CR", text, self._places[currency])
                self._book.control(origin, f"the {figure} in {currency}", stated, total)
            if scope == "S":
                self._check_balances(origin, currency, cells[len(_TOTALS) + 1 : -1], tally.totals[currency])
            # The count beside a currency may be its own or that of all.
            found = found if count == found else tally.rows[currency]
        self._book.control(origin, "the number of rows", count, found)

    def _check_balances(self, origin: str, currency: str, cells: list[str], totals: list[Decimal]) -> None:
        """The available balance comes first, then the total one, which includes what is held. One must add up."""
        figures = [signed(*pair, self._places[currency]) for pair in zip(cells[:8:2], cells[1:8:2], strict=False)]
        pairs = list(zip(figures[::2], figures[1::2], strict=False))
        if not any(figures) or not pairs:
            return
        net = totals[0] - totals[1] + totals[2] - totals[3]
        opening, closing = next((pair for pair in pairs if pair[0] + net == pair[1]), pairs[0])
        self._book.control(origin, f"the closing balance in {currency}", closing, opening + net)
        if spellings.is_iso(day := self._closed_on):
            opening, closing = pairs[0]
            self._book.statement(
                Statement("statement", self.account, day, None, day, currency, None, money(opening), money(closing))
            )
