"""A statement's lines as documents to sign: one for each account and currency."""

import itertools
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

Record = dict[str, Any]

_OWN = {"currency", "as_of", "position", "section", "line", "amount", "row_count", "basis", "balances"}
_OWN |= {"needs_chasing", "clean"}
_SUMS = ("ledger_balance", "bank_balance", "book_balance", "unexplained")


@dataclass
class Document:
    account: dict[str, Any]
    """The columns that name it."""
    currency: str | None
    lines: list[Record]

    @property
    def to_chase(self) -> Decimal:
        """A loss and a gain do not cancel."""
        return sum((abs(line["amount"]) for line in self.lines if line.get("needs_chasing")), Decimal())

    def part(self, line: Record) -> str:
        return part_of({**self.account, "currency": self.currency, "line": line["line"]}, list(self.account))


def account_columns(record: Record) -> list[str]:
    return [name for name in record if name not in _OWN]


def part_of(row: Record, accounts: list[str]) -> str:
    """The same for a line and for the rows behind it."""
    return "/".join(str(row[name]) for name in (*accounts, "currency", "line") if row[name] is not None)


def documents(lines: list[Record]) -> list[Document]:
    accounts = account_columns(lines[0])
    groups = itertools.groupby(lines, lambda line: ({name: line[name] for name in accounts}, line["currency"]))
    return [Document(account, currency, list(filter(_is_shown, own))) for (account, currency), own in groups]


def is_sum(line: Record) -> bool:
    return line["line"] in _SUMS or line["line"].startswith("adjusted")


def _is_shown(line: Record) -> bool:
    return bool(is_sum(line) or line["row_count"] or line["amount"])
