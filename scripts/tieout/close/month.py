"""Builds a bank reconciliation in a scratch warehouse."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.close.folder import Folder
from tieout.planning.matching import MatchPlan
from tieout.planning.options import SIDES, Reading
from tieout.planning.side import Side
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_MOST_CHANGES = 20
_BYTES_A_ROW = 5000


@dataclass(frozen=True)
class Books:
    """What a month needs beside its two exports."""

    after: Folder | None = None
    decisions: Path | None = None
    accounts: Path | None = None


def build_month(scratch: Scratch, plan: MatchPlan, books: Books) -> None:
    """As the tables `matched`, `summary`, `decisions` and the folder's results."""
    # DuckDB would keep every rule's rows in memory to the end, although it costs no time to let them spill.
    scratch.spill_beyond(
        _BYTES_A_ROW * sum(scratch.rows(f"select count(*) from {Relation(side)}")[0][0] for side in SIDES)
    )
    options = plan.match_options() | {"as_of": plan.as_of()}
    if books.after:
        options["carried"] = books.after.load(scratch, "closing", "carried")
    if books.decisions:
        options["decisions"] = _seed(scratch, "decided", books.decisions)
    matched = scratch.build("matched", "match", *map(Relation, SIDES), **options)
    outputs = [scratch.build(name, name, matched) for name in ("matches", "open_items")]
    scratch.check_conserved(scratch.build("summary", "summary", matched), outputs)
    for name in ("suggestions", "decisions"):
        scratch.build(name, name, matched)
    statement = scratch.build("statement", "bank_reconciliation", matched)
    scratch.build("closing", "closing", statement)
    scratch.build("journal", "journal", matched, accounts=books.accounts and _seed(scratch, "accounts", books.accounts))


def changes_since_signing(scratch: Scratch, folder: Folder) -> list[str]:
    """How the month that has just been built differs from the signed one, in words."""
    signed = folder.load(scratch, "closing", "signed")
    options: dict[str, Any] = {"key": ["side_", "id"], "shared_columns": True}
    for name, table in (("then", signed), ("now", Relation("closing"))):
        scratch.rows(f"create table {Relation(name)} as select * rename (side as side_) from {table}")
    compared = scratch.build("since_signing", "compare", scratch.source("then"), scratch.source("now"), **options)
    fields, gone, new = (scratch.build(name, name, compared) for name in ("field_diffs", "left_only", "right_only"))
    rows = scratch.rows(
        f"select side_, id, concat(field, ' was ', left_value, ' and is ', right_value) from {fields} "
        f"union all select side_, id, 'is gone' from {gone} "
        f"union all select side_, id, 'is new' from {new} order by all"
    )
    changes = [f"{side} {row}: {change}" for side, row, change in rows]
    return changes[:_MOST_CHANGES] + [f"and {len(changes) - _MOST_CHANGES:,} more"] * (len(changes) > _MOST_CHANGES)


def _seed(scratch: Scratch, name: str, path: Path) -> Relation:
    """A file that a person keeps, read as any export is."""
    side = Side(scratch, Reading(str(path)))
    side.land([])
    columns: dict[str, Any] = {header: {} for header in side.headers}
    for header in (header for header in side.headers if header.lower() in ("decided_on", "as_of")):
        columns[header] = side.column_options(header, "date")
    table = scratch.build(
        name, "normalize", scratch.source(f"{name}_file", side.source), label=str(path), columns=columns
    )
    for row, detail in scratch.rows(f"select _row, _detail from {table} where _outcome is not null order by 1 limit 1"):
        raise TieoutError(f"{path}, row {row}: {detail}")
    return table
