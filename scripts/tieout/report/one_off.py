"""What `diff` and `match` report and write of a check in a scratch warehouse."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.spreadsheet import FORMULA_START, NUMBER
from tieout.base.sql import literal, quoted
from tieout.infer.side import Side
from tieout.macros import Data
from tieout.report.about import side_names
from tieout.report.check import Check
from tieout.report.detail import detail
from tieout.report.files import Files
from tieout.sources.places.nodes import LocalFile
from tieout.warehouse.connection import Relation, Warehouse
from tieout.warehouse.scratch import Scratch


def as_check(
    scratch: Scratch, name: str, table: Relation, warnings: Iterable[str], notes: list[str], more: Sequence[Data] = ()
) -> Check:
    """`warnings` are the plan's, which are in the flags' words, and `more` the command's own findings."""
    node = scratch.nodes[f"model.{table.identifier}"]
    record = scratch.macros.data("_unlogged_record", node, more)
    check = Check(name, str(scratch.kind(node)), record, list(notes))
    check.warnings = check.messages + [warning.removesuffix(".") for warning in warnings]
    return check


def without_table(warehouse: Warehouse, name: str, kind: str, found: Data, **facts: Any) -> Check:
    """A check that has this one finding."""
    return Check(name, kind, warehouse.macros.data("_judged", {"findings": [found], **facts}))


def add_tables(
    scratch: Scratch, check: Check, table: Relation, labels: Mapping[str, str], files: Files, command: str
) -> None:
    """Those that the files show."""
    if files.names:
        node, rest = scratch.nodes[f"model.{table.identifier}"], f"tieout {command} ... --out DIR"
        detail(scratch, check, node, counts_only=files.counts_only, rest=rest, labels=labels)


def name_of(sides: Mapping[str, Side]) -> str:
    return " against ".join(side_names(labels_of(sides)).values())


def labels_of(sides: Mapping[str, Side]) -> dict[str, str]:
    return {name: side.label for name, side in sides.items()}


def check_inputs_are_safe(sides: Mapping[str, Side], out: Path | None, files: Files, results: Iterable[str]) -> None:
    tables = [out / f"{result}.{suffix}" for result in results for suffix in ("csv", "parquet") if out]
    written = {path.resolve() for path in (*tables, *map(Path, files.names))}
    for name, part in ((name, part) for name, side in sides.items() for part in side.export.parts):
        if isinstance(part.file, LocalFile) and part.file.path().resolve() in written:
            raise TieoutError(
                f"{name} side: the results would overwrite the input {part.name}. Write them somewhere else."
            )


def write_results(scratch: Scratch, folder: Path, results: Iterable[str]) -> None:
    """Parquet is exact. CSV is for spreadsheets, so text that one would run as a formula gains an apostrophe."""
    folder.mkdir(parents=True, exist_ok=True)

    def inert(text: str) -> str:
        is_formula = f"regexp_matches({text}, '^{FORMULA_START}') and not regexp_full_match({text}, '{NUMBER}')"
        return f"case when {is_formula} then '''' || {text} else {text} end"

    for result in results:
        table = Relation(result)
        names = scratch.columns(table)
        rows = f"(select * from {table} order by all)"
        titles = scratch.rows(f"select {inert('name')} from unnest(?) as names (name)", [names])
        cells = [
            f"{inert(f'cast({quoted(name)} as varchar)')} as {quoted(title)}"
            for name, (title,) in zip(names, titles, strict=True)
        ]
        scratch.rows("set preserve_insertion_order = true")
        scratch.rows(f"copy {rows} to {literal((folder / f'{result}.parquet').resolve())} (format parquet)")
        scratch.rows(
            f"copy (select {', '.join(cells)} from {rows}) to "
            f"{literal((folder / f'{result}.csv').resolve())} (format csv)"
        )
