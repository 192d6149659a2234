"""`tieout new`: a reconciliation's sources, models and tests, written from two sample exports."""

import os
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.terminal import say, show, show_table
from tieout.cli.arguments import choice_of, comparison_of, matching_of
from tieout.cli.flags import ROLE_FLAGS
from tieout.cli.match_text import show_roles
from tieout.close.plan import MatchPlan
from tieout.comparison.options import Comparison
from tieout.dbt.project import find_project
from tieout.infer.options import SIDES, Reading, flag
from tieout.scaffold.all_tables import write_tables
from tieout.scaffold.bank import write_bank
from tieout.scaffold.files import new_folder
from tieout.scaffold.reconciliation import write_reconciliation
from tieout.scaffold.settlement import PROCESSORS, write_settlement
from tieout.warehouse.scratch import Scratch

MATCH_FLAGS = [
    *(side + name for side in ("", "left_", "right_") for name in (*ROLE_FLAGS, "where", "opening", "closing")),
    *("as_of", "negate", "rules", "company", "account"),
]


def run(arguments: Namespace) -> int:
    project = find_project(arguments.project_dir)
    if arguments.match:
        return _match(project, arguments)
    _refuse_unused(arguments, [*MATCH_FLAGS, "bank", "bank_format"], "is for --match. Add that, or remove it")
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


def _match(project: Path, arguments: Namespace) -> int:
    compares = [field.name for field in fields(Comparison) if field.name not in (*SIDES, "is_one_of_many")]
    _refuse_unused(arguments, [*compares, "all_tables", "include", "exclude"], "is not for --match. Remove it")
    folder, asked = new_folder(project, arguments.name), matching_of(arguments)
    with Scratch() as scratch, Scratch() as other:
        plan, notes = MatchPlan(scratch, asked), []
        if plan.sides["right"].options.format in PROCESSORS:
            bank = Reading(
                arguments.bank, "right", {"format": [arguments.bank_format]} if arguments.bank_format else {}
            )
            to_bank = MatchPlan(other, replace(asked, right=bank)) if arguments.bank else None
            notes = write_settlement(project, folder, plan, to_bank, asked.as_of)
        else:
            _refuse_unused(
                arguments,
                ["bank", "bank_format"],
                f"is for a processor's month, with --right-format {' or '.join(PROCESSORS)}",
            )
            names = {name: text for name in ("company", "account") if (text := getattr(arguments, name))}
            write_bank(project, folder, scratch, plan, asked.as_of, names)
        show(f"Wrote {os.path.relpath(folder)}, with these columns:\n")
        show_roles(plan)
    show("\n".join(["", *notes, "Read them over, then run: dbt build"]))
    return 0


def _refuse_unused(arguments: Namespace, names: list[str], why: str) -> None:
    for name in (name for name in names if getattr(arguments, name)):
        raise TieoutError(f"{flag(name)} {why}.")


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
    settled = [
        f"{name} {options[name]!r}" for name in ("like", "decimal_mark", "format", "timezone") if name in options
    ]
    return ", ".join([options.get("type", "text"), *settled])
