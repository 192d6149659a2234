"""Pairs the tables of two databases, schemas or folders of exports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tieout.base.errors import TieoutError, hint
from tieout.comparison.options import NO_SCHEMA, Choice, Comparison
from tieout.infer.options import SIDES, Reading
from tieout.infer.side import Side
from tieout.sources import databases
from tieout.sources.databases.catalog import Listed
from tieout.sources.landing.tables import is_chosen, is_named, paired, tables_in
from tieout.sources.options import Options
from tieout.warehouse.scratch import Scratch


@dataclass
class TablePair:
    name: str
    readings: dict[str, Reading]
    """Both sides have one, also where the table is `missing`."""
    keys: Sequence[Sequence[str]] = ()
    """Those that either side declares, the best first."""
    missing: str | None = None
    enforced: Sequence[Sequence[str]] = ()
    """The keys that both databases keep unique."""
    may_be_empty: bool = False
    """A table with no rows is a fact, where an export with none may be a fault."""
    prepare: Callable[[Scratch], None] = lambda scratch: None
    """Lands what the usual readers cannot, or says why the pair cannot be compared."""
    notes: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    unread: str | None = None
    """Why it is no table that could be compared, and the cure."""
    settled: int = 0
    """Pairs that their own engine found the same, and that were not landed."""


def table_pairs(scratch: Scratch, asked: Comparison, choice: Choice) -> list[TablePair]:
    readings = {"left": asked.left, "right": asked.right}
    left, right = (_listed(scratch, readings[side], choice.schemas[side]) for side in SIDES)
    for pattern in (*choice.include, *choice.exclude):
        if not is_named([*left, *right], [pattern]):
            names = [table.name for table in (*left, *right)]
            raise TieoutError(f"no table matches '{pattern}'.{hint(pattern, names)} Check the pattern.")
    chosen = [tables for tables in paired(left, right) if is_chosen(tables, choice.include, choice.exclude)]
    if not chosen:
        raise TieoutError("there is no table to compare. Check both sides, --include and --exclude.")
    return [_pair_of(readings, dict(zip(SIDES, tables, strict=True))) for tables in chosen]


def whole_side(scratch: Scratch, reading: Reading, schema: str | None) -> dict[str, str]:
    """The options that name a side's database or folder, and its `schema`."""
    options = {name: value for name, value in Side(scratch, reading).source.items() if name != "table"}
    if _is_url(reading) and reading.label != NO_SCHEMA:
        schema = schema or reading.label
    return options | ({"schema": schema} if schema else {})


def _pair_of(readings: dict[str, Reading], tables: dict[str, Listed | None]) -> TablePair:
    present = [table for table in tables.values() if table]
    keys = [[tuple(name.lower() for name in key) for key in table.keys] for table in present]
    return TablePair(
        present[0].name,
        {side: _reading_of(readings[side], table, present[0]) for side, table in tables.items()},
        list(dict.fromkeys(key for table in present for key in table.keys)),
        missing=next((side for side, table in tables.items() if table is None), None),
        enforced=[key for key, folded in zip(present[0].keys, keys[0], strict=True) if folded in keys[-1]],
        may_be_empty=not any("path" in table.options for table in present),
        unread=next((f"{table.unread}, or leave it out with --exclude." for table in present if table.unread), None),
    )


def _reading_of(whole: Reading, table: Listed | None, other: Listed) -> Reading:
    """A table that is missing would be named as the `other` is."""
    if table and "path" in table.options:
        return replace(whole, label=table.options["path"])
    if not (table or _is_url(whole) or databases.reads(Options(whole.label, _format(whole)))):
        name = Path(other.options.get("path", f"{other.name}.csv")).name
        return replace(whole, label=f"{whole.label.rstrip('/')}/{name}")
    options = table.options if table else {"table": other.name}
    label = (table or other).name if _is_url(whole) else whole.label
    return replace(whole, label=label, own={**whole.own, **{name: [value] for name, value in options.items()}})


def _format(reading: Reading) -> str | None:
    given = reading.own.get("format") or reading.shared.get("format")
    return given[-1] if given else None


def _is_url(reading: Reading) -> bool:
    return "url_env" in {**reading.own, **reading.shared}


def _listed(scratch: Scratch, reading: Reading, schema: str | None) -> list[Listed]:
    side = Side(scratch, reading)
    with side.blamed():
        if {"table", "query"} & {*reading.own, *reading.shared}:
            raise TieoutError("--table and --query name one table. With --all-tables, choose with --include.")
        schema = whole_side(scratch, reading, schema).get("schema")
        return tables_in(side.dated_options(), schema, scratch.service.lander.finder, scratch.project)
