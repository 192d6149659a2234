"""The common shape of settlement files, and where a reader writes it."""

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa

from tieout.macros import Macros
from tieout.sources.names import squeeze, unused_name
from tieout.sources.readers import Job
from tieout.sources.store import query
from tieout.sources.store.manifest import Manifest, Settlement, Statement
from tieout.sources.store.sink import Sink

ZERO = Decimal(0)
BY_SIGN = "credit or debit"
"""Stands for the kind of a row that is one of those, by its net."""
_MOST_WARNINGS = 5


class UnreadableError(Exception):
    """Rejects one row. Its arguments are the reason and the detail."""


@dataclass(slots=True)
class Entry:
    entry_id: str | None = None
    account: str | None = None
    batch: str | None = None
    record_type: str | None = None
    kind: str | None = None
    reference: str | None = None
    event_reference: str | None = None
    processor_reference: str | None = None
    counterparty: str | None = None
    description: str | None = None
    booked_on: str | None = None
    value_on: str | None = None
    reported_on: str | None = None
    paid_out_on: str | None = None
    currency: str | None = None
    gross: Decimal | None = None
    fee: Decimal | None = None
    net: Decimal | None = None
    original_currency: str | None = None
    original_amount: Decimal | None = None

    def settle(
        self, net: Decimal, fee: Decimal = ZERO, original: tuple[str | None, Decimal | None] = (None, None)
    ) -> None:
        """The gross is always derived, so that a row that does not add up cannot hide the difference in its fee."""
        self.net, self.fee = net, ZERO if self.kind in ("fee", "reserve") else fee
        self.gross = net + self.fee
        currency, amount = original
        is_foreign = currency and amount is not None and currency != self.currency
        self.original_currency, self.original_amount = original if is_foreign else (self.currency, self.gross)


class Step(NamedTuple):
    """A booked row beside a running balance."""

    moment: int
    """Counts up with time. Rows that share one may be in any order."""
    row: int
    amount: Decimal
    balance: Decimal | None


COLUMNS = [field.name for field in fields(Entry)]
AMOUNTS = ("gross", "fee", "net", "original_amount")
DATES = ("booked_on", "value_on", "reported_on", "paid_out_on")
_cells_of = attrgetter(*COLUMNS)
_MARKS = ["_identity", "_unbooked", "_edition", "_sighting"]


def money(amount: Decimal) -> str:
    """One spelling for each value, with at least two places."""
    whole, _, places = f"{amount or ZERO:f}".partition(".")
    return f"{whole}.{places.rstrip('0'):0<2}"


def fingerprint(*facts: object) -> str:
    texts = [money(fact) if isinstance(fact, Decimal) else fact or None for fact in facts]
    return hashlib.blake2b(repr(texts).encode(), digest_size=16).hexdigest()


@functools.cache
def exponents(processor: str | None = None) -> dict[str, int]:
    return dict(Macros({}).data("_currency_spellings", processor)["places"])


class Book:
    """`others` are the file's own columns, which follow the common ones."""

    def __init__(self, job: Job, others: Sequence[str]) -> None:
        self._names = [*_MARKS, *COLUMNS]
        taken = set(map(squeeze, self._names))
        for name in others:
            self._names.append(unused_name(f"{job.options.format}_{name}", others) if squeeze(name) in taken else name)
        self.sink = Sink(job.target, self._names)
        self._found = Settlement(marks={})
        self._copies: Counter[tuple[str | None, str]] = Counter()
        self._unknown: Counter[str] = Counter()
        self._warnings = 0
        self.is_checked_throughout = True

    def identify(self, *facts: object, edition: str | None = None) -> str:
        """What a row shares with its repeats elsewhere.

        Equal rows of one file and edition are numbered, so all survive.
        """
        identity = fingerprint(*facts)
        self._copies[edition, identity] += 1
        copy = self._copies[edition, identity]
        return identity if copy == 1 else fingerprint(identity, copy)

    def add(
        self,
        row: int,
        entry: Entry,
        identity: str,
        others: Sequence[str | None],
        fault: tuple[str, str] | None = None,
        *,
        is_booked: bool = True,
        edition: str | None = None,
        sighting: dict[str, Any] | None = None,
    ) -> None:
        """`sighting` tells the macros of the intraday report or the download that shows the row."""
        entry.entry_id = entry.entry_id or identity[:16]
        entry.reported_on = entry.reported_on or entry.booked_on
        if entry.kind == BY_SIGN:
            entry.kind = "debit" if (entry.net or ZERO) < 0 else "credit"
        if entry.kind == "other" and not fault:
            self._unknown[entry.record_type or "(none)"] += 1
        cells = [money(cell) if type(cell) is Decimal else cell or None for cell in _cells_of(entry)]
        marks = [identity, None if is_booked else "not_booked", edition, json.dumps(sighting) if sighting else None]
        self.sink.add(row, [*marks, *cells, *others], fault)

    def control(self, origin: str, figure: str, stated: Decimal | int | str, found: Decimal | int | str) -> None:
        texts = [money(value) if isinstance(value, Decimal) else str(value) for value in (stated, found)]
        control = {"origin": origin, "figure": figure, "stated": texts[0], "found": texts[1]}
        if isinstance(stated, Decimal) and isinstance(found, Decimal) and stated != found:
            control["difference"] = money(abs(stated - found))
        self._found.controls.append(control)

    def running_balance(self, origin: str, currency: str, steps: Sequence[Step]) -> None:
        """Its control is the row where it breaks, or else the last that could be held against another."""
        stated = [(step.row, step.balance) for step in steps if step.balance is not None]
        self.is_checked_throughout &= bool(stated) or not steps
        if len(stated) < 2:
            return
        columns = {
            "position": range(len(steps)),
            "moment": [step.moment for step in steps],
            "place": [f"row {step.row}" for step in steps],
            "amount": [money(step.amount) for step in steps],
            "balance": [None if step.balance is None else money(step.balance) for step in steps],
        }
        with query.database().cursor() as connection:
            connection.register("steps", pa.table(columns))
            macros = Macros({"run_query": lambda sql: {"rows": connection.execute(sql).fetchall()}, "zip": zip})
            fault = macros.data("_balance_of_steps", "steps")["fault"]
        row, balance = stated[-1]
        fault = fault or {"place": f"row {row}", "stated": balance, "found": balance}
        self.control(origin, f"the {currency} on {fault['place']}", Decimal(fault["stated"]), Decimal(fault["found"]))

    def statement(self, statement: Statement) -> None:
        self._found.statements.append(replace(statement, position=len(self._found.statements)))

    def version(self, name: str, content: str) -> None:
        """Something that another file may repeat, but not change."""
        self._found.versions[name] = content

    def warn(self, warning: str) -> None:
        self._warnings += 1
        if self._warnings <= _MOST_WARNINGS:
            self._found.warnings.append(warning)

    def manifest(self, lines: dict[str, int] | None = None, **more: Any) -> Manifest:
        found = self._found
        if self._warnings > _MOST_WARNINGS:
            found.warnings.append(f"{self._warnings - _MOST_WARNINGS:,} more warnings like these.")
        if self._unknown:
            types = ", ".join(f"{name} ({count:,})" for name, count in self._unknown.most_common(20))
            found.warnings.append(f"these record types are unknown, and kept with the kind 'other': {types}.")
        if not self.is_checked_throughout:
            # Controls that cover a part of a file may fail it, but not pass it.
            found.controls = [control for control in found.controls if control["stated"] != control["found"]]
        columns = self.sink.columns()
        found.marks = {column.name: column.stored for column in columns[: len(_MARKS)]}
        for column in columns:
            column.kind = "number" if column.name in AMOUNTS else "date" if column.name in DATES else None
            column.is_number = "true" if column.name in AMOUNTS else None
        counts = {**(lines or {}), **{kind: self.sink.lines[kind] for kind in ("record", "rejected")}}
        return Manifest(columns[len(_MARKS) :], counts, is_sparse=True, settlement=found, **more)
