"""Compares a branch's models with production's."""

from collections.abc import Sequence

from tieout.changes.branch import Branch
from tieout.changes.comment import not_compared, rows_changed
from tieout.comparison.comparing import Compared, Wanted
from tieout.comparison.pairs import TablePair
from tieout.comparison.tables import compare_tables
from tieout.warehouse.scratch import Scratch


def compare_models(scratch: Scratch, branch: Branch, pairs: Sequence[TablePair], wanted: Wanted) -> list[Compared]:
    tables = compare_tables(scratch, pairs, branch.scope, wanted)
    for at, table in enumerate(tables):
        if table.status == "agrees" and (pair := branch.doubted(table.name)):
            (tables[at],) = compare_tables(scratch, [pair], branch.scope, wanted)
    origins = branch.origins([table.name for table in tables if table.status in ("differs", "right_only")])
    for table in tables:
        table.found["first_in"] = origins.get(table.name, [])
        table.found["rows_changed"], table.found["not_compared"] = rows_changed(table), not_compared(table)
        if first := table.found["first_in"]:
            table.check.about["First changed in"] = ", ".join(first)
    return tables
