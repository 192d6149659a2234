"""What heads a month's page: whose it is, whether it ties, and who signed it."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from tieout.macros import Node
from tieout.report.cells import number
from tieout.warehouse.connection import Warehouse

Record = dict[str, Any]


@dataclass
class Cover:
    ties: bool | None
    """None if there is no statement."""
    lines: list[Record] = field(default_factory=list)
    period: str | None = None
    filing: Record = field(default_factory=dict)

    @property
    def word(self) -> str:
        return {True: "Ties", False: "Does not tie", None: "No statement"}[self.ties]

    @property
    def heading(self) -> str:
        figures = [
            number(line["amount"]) + f" {line['currency']}" * bool(line["currency"])
            for line in self.lines
            if (line["line"] == "adjusted_bank_balance" if self.ties else line["line"] == "unexplained")
        ]
        if not figures:
            return self.word
        return f"Ties at {', '.join(figures)}" if self.ties else f"Does not tie: {', '.join(figures)} unexplained"

    @property
    def title(self) -> str:
        return ", ".join(str(name) for name in map(self.filing.get, ("company", "account")) if name)

    @property
    def signature(self) -> Record:
        """Empty unless it stands for what is on the page."""
        return {} if self.changes or not self.ties else self.filing.get("signature") or {}

    @property
    def changes(self) -> list[str]:
        """Since it was signed."""
        signed = (self.filing.get("signature") or {}).get("statement")
        if not signed:
            return list(self.filing.get("changes") or ())
        then = {line: Decimal(amount or 0) for line, amount in signed.items()}
        now = {line["line"]: line["amount"] or Decimal() for line in self.lines}
        figures = [
            f"{line.replace('_', ' ').capitalize()}: signed as {number(was)}, and now {number(amount)}"
            for line in (now | then if now else ())
            if (was := then.get(line, Decimal())) != (amount := now.get(line, Decimal()))
        ]
        said = [*figures, *(self.filing.get("changes") or ())]
        return said or ["The statement that was signed tied, and this is not it."] * (not self.ties)


def filing_in_project(warehouse: Warehouse, statement: Node, as_of: str) -> Record:
    """From the statement's `meta`, and that of the seed that `tieout sign` wrote."""
    seed = f"{warehouse.owner(statement).name}__closed_{as_of.replace('-', '_')}"
    seeds = (node for node in warehouse.nodes.values() if (node["resource_type"], node["name"]) == ("seed", seed))
    meta = statement["config"].get("meta") or {}
    return {
        "company": meta.get("company"),
        "account": meta.get("account"),
        "signature": next(((node["config"].get("meta") or {}).get("signed") for node in seeds), None),
    }
