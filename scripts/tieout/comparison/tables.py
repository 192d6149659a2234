"""Compares many tables, one after another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import duckdb

from tieout.base.errors import TieoutError
from tieout.base.sql import quoted
from tieout.base.terminal import progress
from tieout.comparison.comparing import Compared, Wanted, compare
from tieout.comparison.options import Choice, Comparison
from tieout.comparison.pairs import TablePair, table_pairs
from tieout.comparison.scope import Scope
from tieout.comparison.table_plan import plan_table
from tieout.macros import finding
from tieout.report import one_off
from tieout.report.check import exit_status as check_status
from tieout.warehouse.scratch import Scratch

STATUSES = ("broke", "unchecked", "left_only", "right_only", "differs", "agrees")
"""The worst first."""


def compare_all_tables(scratch: Scratch, asked: Comparison, choice: Choice, wanted: Wanted) -> list[Compared]:
    pairs = table_pairs(scratch, asked, choice)
    scope = Scope(asked, [pair.name for pair in pairs])
    tables = compare_tables(scratch, pairs, scope, wanted)
    status = exit_status(tables)
    if status < 2:
        scope.check_all_used()
    if not (status or asked.allow_empty or any(table.found["left"] for table in tables)):
        raise TieoutError("every table is empty, so nothing was checked. If that is right, pass --allow-empty.")
    return tables


def compare_tables(scratch: Scratch, pairs: Sequence[TablePair], scope: Scope, wanted: Wanted) -> list[Compared]:
    """In the order of the pairs."""
    tables = []
    for number, pair in enumerate(pairs, 1):
        with progress(f"{number} of {len(pairs)}: {pair.name}", delay=0):
            try:
                if pair.unread:
                    raise TieoutError(pair.unread)
                tables.append(
                    _alone(scratch, pair, wanted) if pair.missing else _compared(scratch, pair, scope, wanted, number)
                )
            except (TieoutError, duckdb.Error, OSError) as error:
                check = one_off.without_table(scratch, pair.name, "compare", finding("error"))
                check.notes.append(str(error))
                tables.append(Compared(pair.name, check, found={"error": str(error)}))
    return tables


def worst_first(tables: Sequence[Compared]) -> list[Compared]:
    return sorted(tables, key=lambda table: (STATUSES.index(table.status), -table.check.record.get("discrepancies", 0)))


def exit_status(tables: Sequence[Compared]) -> int:
    return check_status(table.check for table in tables) if tables else 0


def write_report(scratch: Scratch, tables: Sequence[Compared], wanted: Wanted) -> None:
    wanted.files.write(scratch, [table.check for table in worst_first(tables)])


def _alone(scratch: Scratch, pair: TablePair, wanted: Wanted) -> Compared:
    side = "left" if pair.missing == "right" else "right"
    check = one_off.without_table(scratch, pair.name, "table", finding("one_sided"), side=side)
    check.notes, check.names = pair.notes, wanted.labels or {}
    return Compared(pair.name, check)


def _compared(scratch: Scratch, pair: TablePair, scope: Scope, wanted: Wanted, number: int) -> Compared:
    plan, options = plan_table(scratch, pair, scope)
    own = replace(wanted, out=wanted.out and wanted.out / quote(pair.name, safe=" ").replace(".", "%2E"))
    # The files are written last, and read each table's rows then.
    table = compare(scratch, plan, options, own, pair, f"compared_{number}" if wanted.files.names else "compared")
    if table.found["fields"]:
        table.causes = _causes(scratch, table.key, examples=wanted.examples)
    return table


def _causes(scratch: Scratch, key: list[str], *, examples: bool) -> list[dict[str, Any]]:
    texts = ", ".join(f"cast({quoted(name)} as varchar)" for name in key)
    example = f", min({{'key': [{texts}], 'left': left_value, 'right': right_value}}) as example" * examples
    return scratch.records(
        f"select field, pattern, count(*) as rows{example} from field_diffs group by all order by 3 desc, 1, 2"
    )
