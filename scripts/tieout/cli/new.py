"""`tieout new`: a reconciliation's sources, models and tests, written from two sample exports."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from tieout.base.terminal import say, show, show_table
from tieout.cli.arguments import choice_of, comparison_of
from tieout.planning.options import SIDES
from tieout.scaffold.all_tables import write_tables
from tieout.scaffold.reconciliation import write_reconciliation
from tieout.warehouse.project import find_project


def run(arguments: Namespace) -> int:
    project = find_project(arguments.project_dir)
    if arguments.all_tables:
        return _all_tables(project, arguments)
    folder, plan = write_reconciliation(project, arguments.name, comparison_of(arguments), Path())
    show(f"Wrote {os.path.relpath(folder)}, with these types:\n")
    rows = [[name, *(_described(plan.columns[side].get(name)) for side in SIDES)] for name in plan.headers]
    show_table([["column", "left", "right"], *rows])
    for name, label in () if arguments.shared_columns else plan.one_sided.items():
        say(
            f"tieout: warning: column '{name}' is in {label} only. "
            "The build stops until you give it one name on both sides or add it to ignore."
        )
    show(f"\nRead the types over, then run: dbt build --select +{arguments.name}__compared+")
    return 0


def _all_tables(project: Path, arguments: Namespace) -> int:
    if arguments.right is None and not (arguments.url_env or arguments.left_url_env or arguments.right_url_env):
        arguments.name, arguments.left, arguments.right = "tables", arguments.name, arguments.left
    folder, tables = write_tables(project, arguments.name, comparison_of(arguments), choice_of(arguments))
    rows = [[each.table, ", ".join(each.key) or "(whole rows)" * each.is_written, each.remark] for each in tables]
    show_table([["table", "key", ""], *rows])
    if folder.exists():
        show(f"\nWrote {os.path.relpath(folder)}. Read the types over, then run: dbt build --select {folder.name}")
    return 0 if all(each.is_written for each in tables) else 2


def _described(options: dict[str, Any] | None) -> str:
    if options is None:
        return "(missing)"
    settled = [f"{name} {options[name]!r}" for name in ("decimal_mark", "format", "timezone") if name in options]
    return ", ".join([options.get("type", "text"), *settled])
