"""Compares many tables, one after another, and keeps what each form of the report needs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import duckdb

from tieout.base.errors import TieoutError
from tieout.base.sql import quoted
from tieout.base.terminal import progress
from tieout.diff.models import RESULTS, build_compared, build_results, notes_of, proposal
from tieout.diff.pairs import TablePair
from tieout.diff.scope import Scope
from tieout.diff.table_plan import plan_table
from tieout.infer.keys import proposed_key
from tieout.infer.options import SIDES
from tieout.macros import finding
from tieout.report import results
from tieout.report.check import Check
from tieout.report.check import exit_status as check_status
from tieout.report.files import write_files
from tieout.report.verdicts import not_compared
from tieout.warehouse.scratch import Scratch

STATUSES = ("broke", "unchecked", "left_only", "right_only", "differs", "agrees")
"""The worst first."""
_WORDS = {"balanced": "agrees", "differed": "differs"}


@dataclass(frozen=True)
class Wanted:
    html: str | None = None
    xlsx: str | None = None
    out: str | None = None
    counts_only: bool = False
    examples: bool = False
    labels: dict[str, str] | None = None
    """For the sides, where their files' names would not do."""


@dataclass
class Compared:
    name: str
    check: Check
    key: list[str] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)
    causes: list[dict[str, Any]] = field(default_factory=list)
    """For each field and pattern, its `rows` and if wanted an `example`."""
    limits: list[str] = field(default_factory=list)
    """The notes that bear on the verdict's worth."""

    @property
    def status(self) -> str:
        """Its verdict, in the words of a list of tables."""
        side = self.check.record.get("side")
        return f"{side}_only" if side else _WORDS.get(self.check.verdict, self.check.verdict)

    def count(self, side: str, *outcomes: str) -> int:
        return sum(self.found.get(side, {}).get(outcome, 0) for outcome in outcomes)

    def as_json(self) -> dict[str, Any]:
        empty: dict[str, Any] = {"left": {}, "right": {}, "fields": {}, "schema": {}}
        said = {"findings": self.check.findings, "warnings": self.check.warnings, "notes": self.check.notes}
        return {"status": self.status, "key": self.key, **empty, **self.found, "causes": self.causes, **said}


def compare_tables(scratch: Scratch, pairs: Sequence[TablePair], scope: Scope, wanted: Wanted) -> list[Compared]:
    """In the order of the pairs."""
    tables = []
    for number, pair in enumerate(pairs, 1):
        with progress(f"{number} of {len(pairs)}: {pair.name}", delay=0):
            try:
                if pair.unread:
                    raise TieoutError(pair.unread)
                tables.append(
                    _alone(scratch, pair, wanted) if pair.missing else _compared(scratch, pair, scope, wanted, number)
                )
            except (TieoutError, duckdb.Error, OSError) as error:
                check = results.without_table(scratch, pair.name, "compare", finding("error"))
                check.notes.append(str(error))
                tables.append(Compared(pair.name, check, found={"error": str(error)}))
    return tables


def worst_first(tables: Sequence[Compared]) -> list[Compared]:
    return sorted(tables, key=lambda table: (STATUSES.index(table.status), -table.check.record.get("discrepancies", 0)))


def exit_status(tables: Sequence[Compared]) -> int:
    return check_status(table.check for table in tables) if tables else 0


def write_report(scratch: Scratch, tables: Sequence[Compared], wanted: Wanted) -> None:
    checks = [table.check for table in worst_first(tables)]
    write_files(scratch, checks, html=wanted.html, xlsx=wanted.xlsx, counts_only=wanted.counts_only)


def _alone(scratch: Scratch, pair: TablePair, wanted: Wanted) -> Compared:
    side = "left" if pair.missing == "right" else "right"
    check = results.without_table(scratch, pair.name, "table", finding("one_sided"), side=side)
    check.notes, check.names = pair.notes, wanted.labels or {}
    return Compared(pair.name, check)


def _compared(scratch: Scratch, pair: TablePair, scope: Scope, wanted: Wanted, number: int) -> Compared:
    plan, options = plan_table(scratch, pair, scope)
    out = Path(wanted.out, quote(pair.name, safe=" ").replace(".", "%2E")) if wanted.out else None
    results.check_inputs_are_safe(plan.sides, out, [wanted.html, wanted.xlsx], RESULTS)
    is_kept = bool(wanted.html or wanted.xlsx)
    compared = build_compared(scratch, options, f"compared_{number}" if is_kept else "compared")
    found = build_results(scratch, compared, RESULTS if out else ())
    key = options.get("key", [])
    # Some of the rows cannot show that a key is unique.
    found["proposed_key"] = None if key or pair.settled else proposed_key(scratch, plan.columns, plan.compare_options())
    if pair.settled:
        columns = "_left_outcome, _right_outcome, _row_count"
        scratch.rows(f"insert into {compared} ({columns}) values ('matched', 'matched', ?)", [pair.settled])
        for side in SIDES:
            found[side] = dict((Counter(found[side]) + Counter(matched=pair.settled)).most_common())
    notes = pair.notes + notes_of(plan) + proposal(found["proposed_key"])
    unproved = [finding("unproved", message) for message in pair.unchecked]
    check = results.as_check(scratch, pair.name, compared, plan.warnings, notes, unproved)
    found["schema"] = check.schema
    if check.verdict == "refused":
        raise TieoutError("both sides are empty, so nothing was checked. If that is right, pass --allow-empty.")
    if out:
        results.write_results(scratch, out, RESULTS)
    if is_kept:
        rest = "tieout diff ... --out DIR"
        results.add_tables(
            scratch,
            check,
            compared,
            wanted.labels or results.labels_of(plan.sides),
            counts_only=wanted.counts_only,
            rest=rest,
        )
    causes = _causes(scratch, key, examples=wanted.examples) if found["fields"] else []
    limits = pair.notes + not_compared(options)
    return Compared(pair.name, check, key, found, causes, limits)


def _causes(scratch: Scratch, key: list[str], *, examples: bool) -> list[dict[str, Any]]:
    texts = ", ".join(f"cast({quoted(name)} as varchar)" for name in key)
    example = f", min({{'key': [{texts}], 'left': left_value, 'right': right_value}}) as example" * examples
    return scratch.records(
        f"select field, pattern, count(*) as rows{example} from field_diffs group by all order by 3 desc, 1, 2"
    )
