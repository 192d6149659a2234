"""Months of a cash ledger and its bank, in the styles of several banks, each with the links that were planted."""

import csv
import datetime
import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

_SYLLABLES = (
    "bar",
    "cor",
    "dun",
    "el",
    "fen",
    "gal",
    "hol",
    "ing",
    "kir",
    "lor",
    "mar",
    "nor",
    "os",
    "pen",
    "quin",
    "ros",
)
_TRADES = (
    "Joinery",
    "Haulage",
    "Bäckerei",
    "Opticians",
    "& Sons",
    "Nurseries",
    "Electrical Wholesale",
    "Veterinary Clinic",
)
_SUFFIXES = ("Ltd", "Limited", "GmbH", "Inc.", "LLC", "", "plc", "S.A.R.L.")
_TOWNS = ("LEEDS", "PORTLAND OR", "KASSEL", "DUBLIN")
_ROUND = tuple(map(Decimal, ("50.00", "120.00", "250.00", "1000.00")))
_CENT = Decimal("0.01")


@dataclass
class Row:
    day: datetime.date
    amount: Decimal
    kind: str
    group: int | None
    party: str = ""
    reference: str = ""
    id: str = ""


@dataclass(frozen=True)
class Style:
    """A text is a template of `party`, `reference`, `digits`, `trace` and `town`, by the kind of row."""

    books: dict[str, Callable[[Row, str], object]]
    bank: dict[str, Callable[[Row, str], object]]
    memos: dict[str, str]
    texts: dict[str, tuple[str, ...]]
    invoice: str
    spell: Callable[[str], str]
    separator: str = ","
    is_newest_first: bool = False


def _money(way: int, comma: bool = False) -> Callable[[Row, str], str]:
    def write(row: Row, _: str) -> str:
        text = f"{row.amount * (way or 1):,}" if row.amount * way >= 0 else ""
        return text.translate(str.maketrans(",.", ".,")) if comma else text

    return write


def _ascii(name: str) -> str:
    return name.replace("ä", "ae").upper()


STYLES = {
    "british": Style(
        {
            "Ref": lambda row, _: row.reference,
            "Date": lambda row, _: f"{row.day:%d/%m/%Y}",
            "Contact": lambda row, _: row.party,
            "Details": lambda _, text: text,
            "Received": _money(1),
            "Spent": _money(-1),
            "Line ID": lambda row, _: row.id,
        },
        {
            "Txn ID": lambda row, _: row.id,
            "Date": lambda row, _: f"{row.day:%d %b %Y}",
            "Narrative": lambda _, text: text,
            "Paid out": _money(-1),
            "Paid in": _money(1),
        },
        {"deposit": "Takings", "cheque": "Chq", "void": "Cancelled", "fee": "Bank charges"},
        {
            "receipt": ("FPI {party} {reference}", "BGC {party}", "{party} REF{digits} FP {trace}"),
            "payment": ("FPO {party} {trace}", "DD {party}", "CARD 4421 {party} {town}"),
            "cheque": ("CHQ {digits}", "CHEQUE NO. 00{digits}"),
            "deposit": ("COUNTER CREDIT {town} {trace}",),
            "fee": ("TOTAL CHARGES",),
        },
        "SI-{:05}",
        lambda name: _ascii(name)[:18],
        is_newest_first=True,
    ),
    "german": Style(
        {
            "Nr": lambda row, _: row.reference,
            "ID": lambda row, _: row.id,
            "Belegdatum": lambda row, _: f"{row.day:%d.%m.%Y}",
            "Buchungstext": lambda row, text: " - ".join(filter(None, [row.party, text])),
            "Soll": _money(1, comma=True),
            "Haben": _money(-1, comma=True),
        },
        {
            "ID": lambda row, _: row.id,
            "Buchungstag": lambda row, _: f"{row.day:%d.%m.%Y}",
            "Wertstellung": lambda row, _: f"{row.day + datetime.timedelta(1):%d.%m.%Y}",
            "Verwendungszweck": lambda _, text: text,
            "Betrag (EUR)": _money(0, comma=True),
        },
        {"cheque": "Scheck", "void": "Storno", "fee": "Gebühren"},
        {
            "receipt": ("SEPA-GUTSCHRIFT {party} EREF+{trace} SVWZ+RG {reference}", "Gutschrift {party} Danke"),
            "payment": ("SEPA-Überweisung {party} IBAN DE{trace}", "LASTSCHRIFT {party} MREF+M{trace}"),
            "cheque": ("Scheck Nr. {digits}",),
            "deposit": ("Bareinzahlung Filiale {town}",),
            "fee": ("Kontoführungsentgelt",),
        },
        "RE/2026/{:04}",
        lambda name: _ascii(name)[:27],
        separator=";",
    ),
    "american": Style(
        {
            "Trans No": lambda row, _: row.id,
            "Date": lambda row, _: f"{row.day:%Y-%m-%d}",
            "Num": lambda row, _: row.reference,
            "Name": lambda row, _: row.party,
            "Amount": _money(0),
        },
        {
            "Transaction Number": lambda row, _: row.id,
            "Posting Date": lambda row, _: f"{row.day:%m/%d/%Y}",
            "Details": lambda _, text: text,
            "Amount": lambda row, _: abs(row.amount),
            "DR/CR": lambda row, _: "CR" if row.amount > 0 else "DR",
        },
        {},
        {
            "receipt": ("ORIG CO NAME:{party} ORIG ID:{trace} DESC:{digits}", "Zelle from {party} Conf# x{trace}k"),
            "payment": ("{party} DES:BILLPAY ID:{trace} WEB", "SQ *{party} {town}"),
            "cheque": ("Check {digits}",),
            "deposit": ("REMOTE ONLINE DEPOSIT # 1",),
            "fee": ("MONTHLY MAINTENANCE FEE",),
        },
        "{}",
        lambda name: _ascii(name).replace(" ", "")[:14],
    ),
}


@dataclass
class Months:
    """March and April 2026. `crowd` more receipts share one amount, each from a party of its own."""

    style: Style
    events: int
    seed: int = 0
    crowd: int = 0
    books: list[Row] = field(default_factory=list)
    bank: list[Row] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._random, self._groups = random.Random(self.seed), itertools.count()
        self._invoices, self._cheques = itertools.count(4100), itertools.count(200_100)
        stems = ("".join(parts).title() for size in (2, 3, 4) for parts in itertools.product(_SYLLABLES, repeat=size))
        count = self.events // 8 + self.crowd + 40
        names = [
            f"{stem} {trade}"
            for stem in itertools.islice(stems, count // 3)
            for trade in self._random.sample(_TRADES, 4)
        ]
        self._random.shuffle(names)
        self._strangers, self._parties = (
            names[:20],
            [f"{name} {self._random.choice(_SUFFIXES)}".strip() for name in names[20:]],
        )
        days = [
            day for step in range(61) if (day := datetime.date(2026, 3, 1) + datetime.timedelta(step)).weekday() < 5
        ]
        makers = {
            self._receipt: 40,
            self._payment: 22,
            self._cheque: 14,
            self._several: 5,
            self._void: 1,
            self._short: 1.2,
        }
        makers |= {self._swapped: 0.5, self._decoy: 1.5}
        for make in self._random.choices(list(makers), list(makers.values()), k=self.events):
            make(self._random.choice(days), self._random.choice(self._parties[self.crowd :]))
        for party in self._parties[: self.crowd]:
            self._link("receipt", [Row(days[3], Decimal("9.99"), "receipt", None, party)], 2)
        for day in days:
            self._deposit(day)
        for party, day in itertools.product(self._parties[-3:], days[::5]):
            self._link("payment", [Row(day, Decimal("-89.00"), "payment", None, party)], 3)
        self.bank += [Row(day, Decimal("-7.50"), "fee", None) for day in days[10::22]]
        for prefix, rows in (("L", self.books), ("B", self.bank)):
            self._random.shuffle(rows)
            rows.sort(key=lambda row: row.day)
            for number, row in enumerate(rows):
                row.id = f"{prefix}{number}"

    def links(self, month: int | None = None) -> set[tuple[str, str]]:
        """All, or those that the month completes."""
        books = defaultdict(list)
        for row in (row for row in self.books if row.group is not None):
            books[row.group].append(row.id)
        lines = (row for row in self.bank if month in (None, row.day.month) and row.group is not None)
        return {(own, row.id) for row in lines for own in books[row.group or 0]}

    def write(self, folder: Path, month: int, opening: Decimal = Decimal("5000.00")) -> tuple[Path, Path]:
        style, paths = self.style, (folder / f"ledger_{month}.csv", folder / f"bank_{month}.csv")
        books = [
            self._cells(style.books, row, style.memos.get(row.kind, "")) for row in self.books if row.day.month == month
        ]
        balances = itertools.accumulate((row.amount for row in self.bank), initial=opening)
        write_balance = _money(0, comma=style.separator == ";")
        bank = [
            self._cells(style.bank, row, self._text(row))
            | {"Balance": write_balance(Row(row.day, balance, "", None), "")}
            for row, balance in zip(self.bank, itertools.islice(balances, 1, None), strict=True)
            if row.day.month == month
        ]
        for path, rows in zip(paths, (books, bank[:: -1 if style.is_newest_first else 1]), strict=True):
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]), delimiter=style.separator)
                writer.writeheader()
                writer.writerows(rows)
        return paths

    def _cells(self, columns: dict[str, Callable[[Row, str], object]], row: Row, text: str) -> dict[str, Any]:
        return {header: cell(row, text) for header, cell in columns.items()}

    def _text(self, row: Row) -> str:
        chance = random.Random(row.id)
        return chance.choice(self.style.texts[row.kind]).format(
            party=self.style.spell(row.party),
            reference=row.reference,
            digits=row.reference.replace("/", "-").rpartition("-")[2].lstrip("0"),
            trace=chance.randrange(10**9, 10**10),
            town=chance.choice(_TOWNS),
        )

    def _amount(self) -> Decimal:
        return (
            self._random.choice(_ROUND)
            if self._random.random() < 0.12
            else self._random.randrange(900, 400_000) * _CENT
        )

    def _sale(self, day: datetime.date, party: str, kind: str = "receipt") -> Row:
        return Row(day, self._amount(), kind, None, party, self.style.invoice.format(next(self._invoices)))

    def _link(self, kind: str, rows: list[Row], most_days: int, amount: Decimal | None = None) -> None:
        group, day = (
            next(self._groups),
            max(row.day for row in rows) + datetime.timedelta(self._random.randint(0, most_days)),
        )
        for row in rows:
            row.group = group
        self.books += rows
        day += datetime.timedelta({5: 2, 6: 1}.get(day.weekday(), 0))
        total = amount or sum((row.amount for row in rows), Decimal(0))
        self.bank.append(Row(day, total, kind, group, rows[0].party, rows[0].reference if not rows[1:] else ""))

    def _receipt(self, day: datetime.date, party: str) -> None:
        self._link("receipt", [self._sale(day, party)], 3)

    def _payment(self, day: datetime.date, party: str) -> None:
        self._link("payment", [Row(day, -self._amount(), "payment", None, party)], 3)

    def _written(self, day: datetime.date, party: str) -> Row:
        return Row(day, -self._amount(), "cheque", None, party, str(next(self._cheques)))

    def _cheque(self, day: datetime.date, party: str) -> None:
        self._link("cheque", [self._written(day, party)], 25)

    def _several(self, day: datetime.date, party: str) -> None:
        """Half are booked on one day, and half on several."""
        size, spread = self._random.choice([(self._random.randint(2, 7), 0), (self._random.randint(2, 4), 6)])
        days = [max(day - datetime.timedelta(self._random.randint(0, spread)), day.replace(day=1)) for _ in range(size)]
        self._link("payment", [Row(each, -self._amount(), "payment", None, party) for each in days], 3)

    def _deposit(self, day: datetime.date) -> None:
        count = self._random.randint(0, 14)
        if rows := [self._sale(day, self._random.choice(self._parties), "deposit") for _ in range(count * (count > 1))]:
            self._link("deposit", rows, 2)

    def _void(self, day: datetime.date, party: str) -> None:
        cheque = self._written(day, party)
        self.books += [cheque, Row(day + datetime.timedelta(1), -cheque.amount, "void", None, party, cheque.reference)]

    def _short(self, day: datetime.date, party: str) -> None:
        sale = self._sale(day, party)
        self._link("receipt", [sale], 3, sale.amount - min(Decimal(15), sale.amount / 10).quantize(_CENT))

    def _swapped(self, day: datetime.date, party: str) -> None:
        cheque = self._written(day, party)
        cheque.amount = Decimal("-1482.60") - self._random.randrange(9) * 1000
        self._link("cheque", [cheque], 9, cheque.amount + 54)

    def _decoy(self, day: datetime.date, party: str) -> None:
        """A receipt that never arrives, and a stranger's of the same amount and day."""
        self.books.append(sale := self._sale(day, party))
        self.bank.append(Row(day, sale.amount, "receipt", None, self._random.choice(self._strangers)))


def links_in(rows: Iterable[dict[str, Any]], group: str) -> set[tuple[str, str]]:
    """Of the rows of matches or suggestions, which `group` holds together."""
    members: dict[str, dict[str, list[str]]] = defaultdict(lambda: {"left": [], "right": []})
    for row in rows:
        members[row[group]][row["side"]].append(row["id"])
    return {link for sides in members.values() for link in itertools.product(sides["left"], sides["right"])}


def scores(
    out: Path, planted: set[tuple[str, str]], true: set[tuple[str, str]] | None = None
) -> tuple[float, float, float]:
    """Precision, recall, and recall with the first suggestions. `true` has the links of other months too."""
    matches, suggestions = (
        list(csv.DictReader((out / f"{name}.csv").read_text(encoding="utf-8").splitlines()))
        for name in ("matches", "suggestions")
    )
    found, first = (
        links_in(matches, "match_id"),
        links_in((row for row in suggestions if row["rank"] == "1"), "suggestion_id"),
    )
    return (
        len(found & (true or planted)) / len(found),
        len(found & planted) / len(planted),
        len((found | first) & planted) / len(planted),
    )
