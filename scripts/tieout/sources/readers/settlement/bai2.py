"""BAI2: a file (01 to 99) of groups (02 to 98) of accounts (03 to 49) of transactions (16)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from tieout.base.errors import TieoutError
from tieout.sources.readers import Job
from tieout.sources.readers.settlement.bank import (
    Balance,
    BankBook,
    Edition,
    Line,
    Page,
    bank_entry,
    joined,
    lines_of,
    reference,
    short_date,
)
from tieout.sources.readers.settlement.book import Entry, UnreadableError, exponents, fingerprint
from tieout.sources.store.manifest import Manifest

_CODE = re.compile(r"\s*(01|02|03|16|49|88|98|99),(.*)")
# Some banks put several records on a line. Text may hold slashes too, so what follows must look like a record.
_NEXT = re.compile(r"(?<=/)\s*(?=16,\d{3},|(?:49|98|99),[-+]?\d+,\d|0[23],[^,]*,\w*,\d*,)|(?<=/)\s+(?=88,)")
_END = re.compile(r"/[ ,]*$")
_LEVELS = {"01": "file", "02": "group", "03": "account"}
_TRAILERS = {"99": "file", "98": "group", "49": "account"}
# By the as-of-date modifier: two interim reports, the final one of the same day, and that of the day after.
_RANKS = {"1": 1, "3": 1, "4": 2, "2": 3}
_ACTIONS = {"2": "deletion", "3": "correction", "4": "test"}


@dataclass
class _Record:
    row: int
    code: str
    parts: list[str]
    """Its own text, then that of each 88 record that continues it."""


@dataclass
class _Level:
    name: str
    row: int
    total: int = 0
    records: int = 0
    members: int = 0


class _Fields:
    """A record's fields, taken in order. Those that a record leaves off at its end are empty."""

    def __init__(self, record: _Record) -> None:
        self._parts = [_END.sub("", part.rstrip()) for part in reversed(record.parts)]

    def take(self) -> str:
        if not self._parts:
            return ""
        value, comma, rest = self._parts.pop().partition(",")
        if comma:
            self._parts.append(rest)
        return value.strip()

    def has_group(self) -> bool:
        """Passes over commas that end a line, which would otherwise shift the fields of the next."""
        while self._parts and not self._parts[-1].strip(" ,"):
            self._parts.pop()
        return bool(self._parts)

    def amount(self) -> int | None:
        text = self.take()
        if text and not re.fullmatch(r"[-+]?[0-9]{1,24}", text):
            raise UnreadableError("not_a_number", f"'{text}' is not a whole number of minor units.")
        return int(text) if text else None

    def funds(self) -> tuple[str, str | None]:
        """The funds type, with the fields that it inserts. Returns it and the value date."""
        funds_type = self.take().upper()
        count = 2 * min(self.amount() or 0, 999) if funds_type == "D" else {"S": 3, "V": 2}.get(funds_type, 0)
        inserted = [self.take() for _ in range(count)]
        return funds_type, short_date(inserted[0]) if funds_type == "V" else None

    def text(self) -> str | None:
        return joined(" ".join(reversed(self._parts)).strip(" ,"))


class _Reader:
    def __init__(self, book: BankBook) -> None:
        self._book = book
        self._open: list[_Level] = []
        self._page: Page | None = None
        self._day: str | None = None
        self._sent = self._modifier = ""
        self._action: str | None = None
        self._group_currency = self._currency = "USD"

    def take(self, record: _Record) -> None:
        fields = _Fields(record)
        name = _LEVELS.get(record.code) or _TRAILERS.get(record.code)
        depth = [*_LEVELS.values(), None].index(name) + (record.code in _TRAILERS)
        self.close(depth)
        if len(self._open) < depth:
            missing = list(_LEVELS)[len(self._open)]
            raise TieoutError(
                f"line {record.row}: a {record.code} record has no {missing} record before it. Check format."
            )
        if record.code in _LEVELS:
            if self._open:
                self._open[-1].members += 1
            self._open.append(_Level(str(name), record.row))
        for level in self._open:
            level.records += len(record.parts)
        try:
            if record.code == "01":
                _, _, day, time, number = (fields.take() for _ in range(5))
                self._sent = f"{day} {time:0>4} {number:0>18}"
            elif record.code == "02":
                self._group(record, fields)
            elif record.code == "03":
                self._account(fields)
            elif record.code == "16" and self._page:
                self._page.lines.append(self._transaction(record, fields))
            elif record.code in _TRAILERS:
                self._trailer(record, fields)
        except UnreadableError as error:
            self._book.control(
                f"{record.code} record", f"a figure on line {record.row}", "a number", f"this: {error.args[1]}"
            )

    def close(self, depth: int) -> None:
        """Whatever is still open below this depth has lost its trailer."""
        while len(self._open) > depth:
            level = self._pop()
            self._book.control(
                "trailer", f"the control total of the {level.name} from line {level.row}", "missing", level.total
            )

    def _pop(self) -> _Level:
        if self._page:
            self._book.add_page(self._page)
            self._page = None
        return self._open.pop()

    def _count(self, amount: int | None) -> Decimal:
        for level in self._open:
            level.total += amount or 0
        return Decimal(amount or 0).scaleb(-exponents().get(self._currency, 2))

    def _group(self, record: _Record, fields: _Fields) -> None:
        _, _, status, day, _, currency, self._modifier = (fields.take() for _ in range(7))
        self._day, self._group_currency = short_date(day), currency.upper() or "USD"
        if not self._day:
            raise TieoutError(
                f"line {record.row}: the group's date is '{day}', and must be YYMMDD. Ask for the file again."
            )
        self._action = _ACTIONS.get(status)
        if self._action == "test":
            self._book.warn(f"line {record.row}: this group is a test, so its transactions do not count.")

    def _account(self, fields: _Fields) -> None:
        self._page = page = Page(account=fields.take(), name=self._day, day=self._day)
        self._currency = fields.take().upper() or self._group_currency
        edition = fingerprint(page.account, self._currency, self._day, self._sent, self._action, self._modifier)
        page.edition = Edition(
            edition, [page.account, self._currency, self._day], _RANKS.get(self._modifier), self._sent, self._action
        )
        while fields.has_group():
            code, amount = fields.take(), fields.amount()
            balance = Balance(self._count(amount), self._day)
            fields.take()
            fields.funds()
            if code in ("010", "015") and amount is not None:
                (page.opening if code == "010" else page.closing)[self._currency] = balance

    def _transaction(self, record: _Record, fields: _Fields) -> Line:
        code = fields.take()
        line = Line(record.row, Entry(record_type=code, booked_on=self._day, currency=self._currency), [None])
        entry, line.is_booked = line.entry, self._action != "test"
        try:
            amount = self._count(fields.amount())
            line.others[0], entry.value_on = fields.funds()
            entry.entry_id = entry.processor_reference = reference(fields.take())
            entry.reference, entry.description = reference(fields.take()), fields.text()
            number = int(code) if re.fullmatch("[0-9]{3}", code) else 0
            is_credit = 100 <= number <= 399 or 920 <= number <= 959
            if is_credit or 400 <= number <= 699 or number >= 960:
                bank_entry(entry, amount if is_credit else -amount, is_credit=is_credit)
            elif amount:
                raise UnreadableError(
                    "unknown_direction", f"type code '{code}', for {amount}, is neither a credit nor a debit."
                )
            else:
                entry.kind = "other"
                entry.settle(amount)
        except UnreadableError as error:
            line.fault = error.args
        return line

    def _trailer(self, record: _Record, fields: _Fields) -> None:
        level = self._pop()
        members = {"file": "groups", "group": "accounts"}.get(level.name)
        figures = {"control total": level.total, **({f"number of {members}": level.members} if members else {})}
        for figure, found in {**figures, "number of records": level.records}.items():
            stated = fields.amount()
            place = f"the {figure} of the {level.name} from line {level.row}"
            self._book.control(f"{record.code} record", place, "missing" if stated is None else stated, found)


def read(job: Job) -> Manifest:
    book = BankBook(job, ["funds_type"])
    reader = _Reader(book)
    with book.sink:
        for record in _records(job):
            reader.take(record)
        reader.close(0)
    return book.manifest()


def _records(job: Job) -> Iterator[_Record]:
    record = None
    for number, line in lines_of(job):
        for text in _NEXT.split(line.strip("\x1a\0")):
            coded = _CODE.fullmatch(text)
            if coded and coded[1] != "88":
                if record:
                    yield record
                record = _Record(number, coded[1], [coded[2]])
            elif record and coded:
                record.parts.append(coded[2])
            elif record and text.strip():
                # Text with a line break in it.
                record.parts[-1] += f" {text}"
    if record is None:
        raise TieoutError("it has no 01 record, so it is no BAI2 file. Check format and encoding.")
    yield record
