"""What the files show of a check beyond its counts."""

from collections.abc import Mapping

from tieout.macros import Node
from tieout.report.about import describe
from tieout.report.check import Check
from tieout.report.cover import filing_in_project
from tieout.report.matches import MatchTables
from tieout.report.month import MonthTables
from tieout.report.tables import Tables
from tieout.warehouse.connection import Warehouse


def detail(
    warehouse: Warehouse,
    check: Check,
    node: Node,
    *,
    counts_only: bool,
    rest: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> None:
    """`rest` says how to get every row, and `labels` name the sides, where there is no project."""
    describe(warehouse, check, node, labels)
    kind = MatchTables if check.kind == "match" else Tables
    tables = kind(warehouse, node, counts_only=counts_only, rest=rest)
    if isinstance(tables, MatchTables) and (statement := tables.built("bank_reconciliation")):
        tables = MonthTables(warehouse, node, statement, counts_only=counts_only, rest=rest)
        filing = check.filing if rest else filing_in_project(warehouse, statement, tables.as_of)
        check.cover = tables.cover(filing, check.findings)
        check.record = check.record | {"inputs": tables.with_controls(check.record.get("inputs") or [])}
        check.about = {"Books": check.about["Left"], "Bank": check.about["Right"]}
        check.names = {"left": "books", "right": "bank"}
    check.tables, check.stake = tables.gather(), tables.stake
