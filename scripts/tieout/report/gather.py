"""The checks of a project that a report is about."""

from collections.abc import Sequence
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.macros import Node
from tieout.report.check import Check
from tieout.report.files import Files
from tieout.report.verdicts import checks_of
from tieout.report.watch import watch_check
from tieout.runlog.watch_log import path_beside
from tieout.warehouse.connection import Warehouse


def gather(
    warehouse: Warehouse, path: Path, names: Sequence[str], files: Files, max_age: float, batch: str | None
) -> tuple[list[list[Check]], list[tuple[Check, Node]]]:
    """A group for each model and each watcher; and those checks whose tables the files will show."""
    asked, with_tables = [warehouse.check(name).name for name in names], bool(files.names)
    groups, detailed = [], []
    for name, model in warehouse.checks.items():
        if asked and name not in asked:
            continue
        groups.append(list(checks_of(warehouse, model, max_age, batch)))
        if with_tables and groups[-1][0].has_tables:
            detailed.append((groups[-1][0], model.node))
        log = path_beside(path, name)
        if watched := watch_check(warehouse, name, log, with_tables=with_tables, counts_only=files.counts_only):
            groups.append([watched])
    if not groups:
        raise TieoutError("the project has no reconciliation or ledger. Add one with `tieout new`.")
    return groups, detailed
