"""Builds a bank reconciliation in a scratch warehouse."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.sql import literal
from tieout.base.terminal import counted
from tieout.close.folder import Folder
from tieout.close.plan import MatchPlan
from tieout.infer.options import SIDES, Reading
from tieout.infer.side import Side
from tieout.macros import Data
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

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


def earlier_entries(scratch: Scratch, carried: Data | None) -> list[str]:
    """What only a person can confirm of the last month's journal."""
    if not carried:
        return []
    ((taken, repeated),) = scratch.rows(
        f"""select
            (select count(*) from matches where rule = 'posted in the closed month' and id <> 'opening difference'),
            (select count(distinct entry) from journal, statement where date <= {literal(carried["as_of"])}
                and statement.line = 'book_balance' and basis like 'the last month%')"""
    )
    notes = []
    if taken:
        rows = counted(taken, "carried row")
        notes.append(f"The books' opening has moved by just what {rows} needed, which counts as posted.")
    if repeated:
        rows = counted(repeated, "row")
        notes.append(f"The journal repeats {rows} of a closed month. If posted there, give --left-closing.")
    return notes


def _seed(scratch: Scratch, name: str, path: Path) -> Relation:
    """A file that a person keeps, read as any export is."""
    side = Side(scratch, Reading(str(path)))
    side.land([])
    columns: dict[str, Any] = {header: {} for header in side.headers}
    # A spreadsheet rewrites both columns alike, and a month's last day shows whether the day comes first.
    dated: dict[str, Any] = {}
    for header in sorted((each for each in side.headers if each.lower() in ("as_of", "decided_on")), key=str.lower):
        try:
            dated = side.column_options(header, "date")
        except TieoutError:
            if "format" not in dated:
                raise TieoutError(
                    f"{path}: the dates under {header} could have the day or the month first. Write them as 2026-03-31."
                ) from None
        columns[header] = dated
    table = scratch.build(
        name, "normalize", scratch.source(f"{name}_file", side.source), label=str(path), columns=columns
    )
    for row, detail in scratch.rows(f"select _row, _detail from {table} where _outcome is not null order by 1 limit 1"):
        raise TieoutError(f"{path}, row {row}: {detail}")
    return table
