"""Many tables as a project: a compare model for each, one that finds new tables, their sources and their tests."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress
from tieout.comparison.models import build_compared
from tieout.comparison.options import Choice, Comparison
from tieout.comparison.pairs import TablePair, table_pairs, whole_side
from tieout.comparison.scope import Scope
from tieout.comparison.table_plan import plan_table
from tieout.infer.keys import proposed_key
from tieout.infer.options import SIDES
from tieout.infer.side import Side
from tieout.scaffold.files import (
    Line,
    as_yaml,
    jinja,
    model,
    new_folder,
    normalize_call,
    placed,
    source_options,
    write_folder,
)
from tieout.sources.names import unused_name
from tieout.warehouse.scratch import Scratch


class Written(NamedTuple):
    table: str
    key: list[str]
    remark: str
    is_written: bool = True


def write_tables(project: Path, name: str, asked: Comparison, choice: Choice) -> tuple[Path, list[Written]]:
    folder = new_folder(project, name)
    files: dict[str, str] = {}
    sources: dict[str, list[Line]] = {side: [] for side in SIDES}
    written = []
    with Scratch() as scratch:
        pairs = table_pairs(scratch, asked, choice)
        scope = Scope(asked, [pair.name for pair in pairs])
        for number, pair in enumerate(pairs, 1):
            try:
                if pair.unread:
                    raise TieoutError(pair.unread)
                with progress(f"{number} of {len(pairs)}: {pair.name}", delay=0):
                    columns, options, remark = _alone(scratch, pair) if pair.missing else _paired(scratch, pair, scope)
            except (TieoutError, duckdb.Error) as error:
                written.append(Written(pair.name, [], f"not written: {error}", is_written=False))
                continue
            # A column that comes later is compared, and must then be masked.
            for secret in scope.secrets_to_come(pair.name, [*columns["left"], *columns["right"]]):
                columns = {side: columns[side] | {secret: {"strict": True}} for side in SIDES}
                options["fields"] = options.get("fields", {}) | {secret: {"sensitive": True}}
            plain = re.sub("[^a-z0-9]+", "_", pair.name.lower()).strip("_") or f"table_{number}"
            table = unused_name(plain, (each["name"] for each in sources["left"]))
            calls = [normalize_call(f"{name}_{side}", table, columns[side], "    ", all_columns=True) for side in SIDES]
            files[f"{name}_{table}__compared.sql"] = model("compare", calls, options)
            for side in SIDES:
                export = source_options(Side(scratch, pair.readings[side]).source, Path(), project)
                sources[side].append(Line(name=table, config={"meta": {"tieout": export}}))
            written.append(Written(pair.name, options.get("key", []), remark))
        if all(each.is_written for each in written):
            scope.check_all_used()
        readings = {"left": asked.left, "right": asked.right}
        wholes = {side: whole_side(scratch, readings[side], choice.schemas[side]) for side in SIDES}
    if files:
        places = [jinja(placed(wholes[side], Path(), project)) for side in SIDES]
        patterns: dict[str, Any] = {"include": list(choice.include), "exclude": list(choice.exclude)}
        patterns |= {"allow_empty": True} if asked.allow_empty else {}
        files[f"{name}_all_tables.sql"] = model("all_tables", places, patterns)
        tests = [Line(name=file.removesuffix(".sql"), data_tests=["tieout.agrees"]) for file in files]
        files["sources.yml"] = as_yaml(
            {"sources": [{"name": f"{name}_{side}", "tables": sources[side]} for side in SIDES]}
        )
        write_folder(folder, files | {"tests.yml": as_yaml({"models": tests})})
    return folder, written


def _paired(scratch: Scratch, pair: TablePair, scope: Scope) -> tuple[dict[str, Any], dict[str, Any], str]:
    plan, options = plan_table(scratch, pair, scope, propose=True)
    # A mistake in the flags should show now, not at the first build.
    build_compared(scratch, options, dry_run=True)
    proposed = None if options.get("key") else proposed_key(scratch, plan.columns, plan.compare_options())
    remarks = pair.notes + [f"key={proposed} is unique today, and would show which fields differ."] * bool(proposed)
    return plan.columns, options, " ".join(remarks)


def _alone(scratch: Scratch, pair: TablePair) -> tuple[dict[str, Any], dict[str, Any], str]:
    """Left out, it would let the project pass without it."""
    side = Side(scratch, pair.readings["left" if pair.missing == "right" else "right"])
    side.land([])
    reserved = scratch.macros.data("_reserved_among", side.headers)["reserved"]
    columns = {
        f"{name}_" if name in reserved else name: {"from": name} if name in reserved else {} for name in side.headers
    }
    remark = f"It is on the {side.name} only. Its model fails until the table is there, or you delete the model."
    return dict.fromkeys(SIDES, columns), {"shared_columns": True}, remark
