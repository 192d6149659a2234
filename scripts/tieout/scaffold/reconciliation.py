"""A reconciliation's sources, models and tests, written from two sample exports."""

from pathlib import Path
from typing import Any

from tieout.comparison.models import RESULTS, build_compared, build_sides
from tieout.comparison.options import Comparison
from tieout.comparison.plan import Plan
from tieout.scaffold.descriptions import describe_columns
from tieout.scaffold.files import (
    Line,
    as_yaml,
    inert,
    model,
    new_folder,
    normalize_call,
    source_options,
    write_folder,
)
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_LETTERS = {"left": "a", "right": "b"}
_GRAINS = {
    "a": "The left export, one row for each record.",
    "b": "The right export, one row for each record.",
    "compared": "Holds the options and the join. Query the models below it instead.",
    "left_only": "Rows of the left export that have no partner.",
    "right_only": "Rows of the right export that have no partner.",
    "field_diffs": "One row for each differing field of a pair.",
    "set_aside": "Rows that were not compared or failed a check, with the reason.",
    "breaks": "One row for each break, followed from night to night.",
    "summary": "Counts and totals for each side, outcome and reason.",
}


def write_reconciliation(project: Path, name: str, asked: Comparison, start: Path) -> tuple[Path, Plan]:
    """`start` is the folder from which the exports' paths are given."""
    folder = new_folder(project, name)
    with Scratch(start) as scratch:
        plan = Plan(scratch, asked, propose=True)
        columns, options = plan.columns, plan.compare_options()
        # A mistake in the flags should show now, not at the first build.
        workable = {**options, "ignore": [*options.get("ignore", []), *plan.one_sided]}
        build_sides(scratch, plan)
        build_compared(scratch, workable, dry_run=True)
        queries = {letter: f"from {Relation(side)}" for side, letter in _LETTERS.items()}
        queries["compared"] = scratch.compile("compared", "compare", *map(Relation, _LETTERS), **workable)
        built = {each: [row[0] for row in scratch.rows(f"describe {query}")] for each, query in queries.items()}
        names = scratch.macros.data("_reserved_among", options.get("key", []))
    results = [*RESULTS, *(["breaks"] if names["suit_breaks"] else [])]

    files = {
        f"{name}__{letter}.sql": f"{{{{ {normalize_call(name, letter, columns[side], all_columns=True)} }}}}\n"
        for side, letter in _LETTERS.items()
    }
    files[f"{name}__compared.sql"] = model("compare", [f"ref('{name}__a'), ref('{name}__b')"], options)
    files |= {f"{name}__{result}.sql": f"{{{{ tieout.{result}(ref('{name}__compared')) }}}}\n" for result in results}
    sources = {_LETTERS[side]: source_options(plan.sides[side].source, start, project) for side in _LETTERS}
    files[f"{name}.yml"] = _properties(name, results, sources, describe_columns(built, options, names["private"]))
    write_folder(folder, files)
    return folder, plan


def _properties(
    name: str, results: list[str], sources: dict[str, dict[str, Any]], columns: dict[str, dict[str, str]]
) -> str:
    outputs = [f"ref('{name}__{result}')" for result in RESULTS if result != "summary"]
    models: list[dict[str, Any]] = [
        {"name": f"{name}__{suffix}", "description": grain}
        for suffix, grain in _GRAINS.items()
        if suffix in ("a", "b", "compared", *results)
    ]
    models[-1]["data_tests"] = [
        {"tieout.not_refused": {"name": f"{name}__not_refused"}},
        {"tieout.count_parity": {"name": f"{name}__count_parity"}},
        {"tieout.no_differences": {"name": f"{name}__no_differences"}},
        {"tieout.conservation": {"name": f"{name}__conservation", "arguments": {"outputs": outputs}}},
    ]
    for each in models:
        described = columns[each["name"].removeprefix(f"{name}__")]
        each["columns"] = [Line(name=inert(column), description=text) for column, text in described.items()]
    tables = [
        {"name": letter, "description": f"The {side} export.", "config": {"meta": {"tieout": sources[letter]}}}
        for side, letter in _LETTERS.items()
    ]
    return as_yaml({"sources": [{"name": name, "tables": tables}]}, {"models": models})
