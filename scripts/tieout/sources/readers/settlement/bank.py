"""What banks' statements share: lines between an opening and a closing balance."""

import calendar
import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import NamedTuple

from tieout.base import limits
from tieout.sources.readers import Job
from tieout.sources.readers.settlement.book import ZERO, Book, Entry, fingerprint, money
from tieout.sources.store.manifest import Statement

_NO_REFERENCE = {"", "NONREF", "NOTPROVIDED", "NOT PROVIDED", "NOREF"}


class Balance(NamedTuple):
    amount: Decimal
    day: str | None


@dataclass
class Line:
    row: int
    entry: Entry
    others: list[str | None]
    fault: tuple[str, str] | None = None
    is_booked: bool = True
    is_dated: bool = True
    """False if it has no booking date of its own."""


@dataclass
class Edition:
    """One of several reports of an account's day. `_superseded_editions` decides which count."""

    id: str
    subject: list[str | None]
    """The account, currency and day."""
    rank: int | None
    """Higher for one that is more final."""
    sent: str
    action: str | None
    """'correction', 'deletion' or 'test'."""


@dataclass
class Page:
    """A statement, or one page of it. Its balances are by currency."""

    account: str | None = None
    name: str | None = None
    number: int | None = None
    page: int | None = None
    day: str | None = None
    is_final: bool = True
    is_continued: bool = False
    edition: Edition | None = None
    sent: str | None = None
    """When the bank wrote it, in ISO's form."""
    period: tuple[str | None, str | None] = (None, None)
    intraday: str | None = None
    """'report' or 'notification', for what comes before the statement. `_intraday_rows` decides what counts."""
    opening: dict[str, Balance] = field(default_factory=dict)
    closing: dict[str, Balance] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)

    @property
    def title(self) -> str:
        page = f", page {self.page}," if (self.page or 0) > 1 else ""
        return f"{self.intraday or 'statement'} {self.name or '(no id)'}{page} of {self.account or '(no account)'}"


class BankBook(Book):
    def __init__(self, job: Job, others: list[str]) -> None:
        super().__init__(job, others)
        self._pages: dict[str, list[str]] = {}
        self._has_intraday = False

    def add_page(self, page: Page) -> bool:
        """Returns whether the page has the balances to be checked by."""
        booked: defaultdict[str, list[Line]] = defaultdict(list)
        for line in page.lines:
            if line.is_booked and line.entry.net is not None:
                booked[str(line.entry.currency)].append(line)
        for line in page.lines:
            line.entry.account, line.entry.batch = page.account, page.name
        identities = self._add_intraday(page) if page.intraday else self._add_final(page, booked)
        currencies = dict.fromkeys([*page.opening, *page.closing, *booked])
        is_checked = any(currency in page.opening for currency in page.closing)
        for currency in currencies:
            lines = booked[currency]
            opening, closing = page.opening.get(currency), page.closing.get(currency)
            moved = sum((line.entry.net or ZERO for line in lines), ZERO)
            if opening and closing:
                figure = f"the opening balance plus the entries of {page.title} in {currency}"
                self.control("closing balance", figure, closing.amount, opening.amount + moved)
            elif is_checked and lines:
                self.control("lack of a balance", f"the number of entries in {currency} in {page.title}", 0, len(lines))
            if not page.intraday and (opening or closing or not is_checked):
                self.statement(_statement(page, currency, lines, identities))
        if not currencies and not page.intraday:
            self.statement(_statement(page, None, [], {}))
        return is_checked

    def _add_final(self, page: Page, booked: dict[str, list[Line]]) -> dict[int, str]:
        identities = self._identities(page, booked)
        edition = page.edition.id if page.edition else None
        for line in page.lines:
            identity = identities[id(line)]
            self.add(line.row, line.entry, identity, line.others, line.fault, is_booked=line.is_booked, edition=edition)
        return identities

    def _add_intraday(self, page: Page) -> dict[int, str]:
        """Here a row's identity is its place in its message, so that only a message sent again repeats it."""
        if not self._has_intraday:
            self._has_intraday = True
            self.statement(Statement("intraday", None, None, None, None))
        prints = [fingerprint(line.is_booked, *_facts(line)) for line in page.lines]
        written = (page.sent, page.period, page.opening) if page.intraday == "report" else None
        message = fingerprint(page.account, page.name, page.number, page.page, written, prints)
        starts, ends = page.period
        identities = {id(line): fingerprint(message, place) for place, line in enumerate(page.lines)}
        for line, content in zip(page.lines, prints, strict=True):
            opening, closing = (each.get(str(line.entry.currency)) for each in (page.opening, page.closing))
            sighting = {
                "kind": page.intraday,
                "message": message,
                "page": page.page,
                "sent": page.sent or "",
                "content": content,
                "is_dated": line.is_dated,
                "starts": starts,
                "ends": ends,
                "opening": opening and money(opening.amount),
                "closing": closing and money(closing.amount),
            }
            identity, is_booked = identities[id(line)], line.is_booked
            self.add(line.row, line.entry, identity, line.others, line.fault, is_booked=is_booked, sighting=sighting)
        return identities

    def _identities(self, page: Page, booked: dict[str, list[Line]]) -> dict[int, str]:
        """Its day's opening balance tells a line that is sent again from an equal one in the next statement."""
        starts = {
            (currency, day): start
            for currency, lines in booked.items()
            if currency in page.opening
            for day, start, _ in _days(page.opening[currency].amount, lines)
        }
        prints = []
        for line in page.lines:
            entry = line.entry
            start = starts.get((str(entry.currency), entry.booked_on or ""))
            prints.append(fingerprint(page.account, start, line.is_booked, *_facts(line)))
        edition = page.edition.id if page.edition else None
        whole = fingerprint(
            page.account, page.name, page.number, page.page, page.opening, page.closing, edition, prints
        )
        if whole not in self._pages or not page.opening:
            self._pages[whole] = [self.identify(each, edition=edition) for each in prints]
        return dict(zip(map(id, page.lines), self._pages[whole], strict=True))


def _facts(line: Line) -> tuple[object, ...]:
    entry = line.entry
    return entry.entry_id, entry.booked_on, entry.currency, entry.net, entry.reference, entry.description, line.fault


def _days(opening: Decimal, lines: list[Line]) -> list[tuple[str, Decimal, list[Line]]]:
    """Each day, the balance at its start, and its lines."""
    by_day: defaultdict[str, list[Line]] = defaultdict(list)
    for line in lines:
        by_day[line.entry.booked_on or ""].append(line)
    days = []
    for day in sorted(by_day):
        days.append((day, opening, by_day[day]))
        opening += sum(line.entry.net or ZERO for line in by_day[day])
    return days


def _statement(page: Page, currency: str | None, lines: list[Line], identities: dict[int, str]) -> Statement:
    opening, closing = page.opening.get(currency or ""), page.closing.get(currency or "")
    days = _days(opening.amount if opening else ZERO, lines)
    prints = [fingerprint(sorted(identities[id(line)] for line in day_lines)) for _, _, day_lines in days]
    # An opening balance may be dated the day before the statement's first.
    before = opening.day if opening and opening.day != str(datetime.date.max) else None
    after = str(datetime.date.fromisoformat(before) + datetime.timedelta(1)) if before else None
    return Statement(
        "statement",
        page.account,
        page.name,
        page.number,
        (closing and closing.day) or page.day or (days[-1][0] if days else None) or None,
        currency=currency,
        page=page.page,
        opening=money(opening.amount) if opening else None,
        closing=money(closing.amount) if closing else None,
        days=prints,
        is_final=page.is_final,
        is_continued=page.is_continued,
        edition=asdict(page.edition) if page.edition else None,
        opened_on=min(filter(None, [after, *(day for day, _, _ in days)]), default=None),
        sent=page.sent,
    )


def tally(lines: list[Line], kind: str | None = None) -> tuple[int, Decimal]:
    """The number and the unsigned sum of the credits, the debits or both."""
    nets = [line.entry.net or ZERO for line in lines if kind in (None, line.entry.kind)]
    return len(nets), sum(map(abs, nets), ZERO)


def bank_entry(
    entry: Entry, net: Decimal, *, is_credit: bool, original: tuple[str | None, Decimal | None] = (None, None)
) -> None:
    entry.kind = "credit" if is_credit else "debit"
    entry.settle(net, original=original)


def reference(*texts: str | None) -> str | None:
    """The first that is not a bank's word for none."""
    return next((text.strip() for text in texts if text and text.strip().upper() not in _NO_REFERENCE), None)


def joined(*texts: str | None) -> str | None:
    return " ".join(" ".join(dict.fromkeys(filter(None, texts))).split()) or None


def short_date(text: str) -> str | None:
    """YYMMDD. Banks that count 30 days to every month write 30 February, which is taken as the month's last day."""
    try:
        month = datetime.datetime.strptime(text[:4], "%y%m").date()
        last = calendar.monthrange(month.year, month.month)[1]
        return (
            month.replace(day=min(int(text[4:]), last)).isoformat() if len(text) == 6 and int(text[4:]) <= 31 else None
        )
    except ValueError:
        return None


def lines_of(job: Job) -> Iterator[tuple[int, str]]:
    with job.open_text() as text:
        for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
            if len(line) > limits.LINE_CHARACTERS:
                raise limits.too_long(f"line {number}")
            yield number, line.removeprefix("\ufeff").rstrip("\r\n")
