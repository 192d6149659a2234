"""Runs one comparison, and gathers what each form of its report needs."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress
from tieout.comparison.models import RESULTS, build_compared, build_results, build_sides
from tieout.comparison.options import Comparison
from tieout.comparison.pairs import TablePair
from tieout.comparison.plan import Plan
from tieout.infer.keys import proposed_key
from tieout.infer.options import SIDES
from tieout.macros import finding
from tieout.report import one_off
from tieout.report.check import Check
from tieout.report.files import Files
from tieout.report.verdicts import not_compared
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_WORDS = {"balanced": "agrees", "differed": "differs"}


@dataclass(frozen=True)
class Wanted:
    files: Files
    out: Path | None = None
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


def compare_exports(scratch: Scratch, asked: Comparison, wanted: Wanted) -> tuple[Plan, Compared]:
    """Leaves every result table in the scratch warehouse."""
    with progress("Reading both sides"):
        plan = Plan(scratch, asked)
    if not asked.shared_columns:
        _check_columns_pair(plan)
    with progress("Comparing"):
        options = plan.compare_options()
        build_sides(scratch, plan)
        return plan, compare(scratch, plan, options, wanted)


def compare(
    scratch: Scratch,
    plan: Plan,
    options: dict[str, Any],
    wanted: Wanted,
    pair: TablePair | None = None,
    table: str = "compared",
) -> Compared:
    """The sides must be built. `pair` is for one of many tables, of which only the wanted results are built."""
    one_off.check_inputs_are_safe(plan.sides, wanted.out, wanted.files, RESULTS)
    compared = build_compared(scratch, options, table)
    found = build_results(scratch, compared, RESULTS if wanted.out or not pair else ())
    key, settled = options.get("key", []), pair.settled if pair else 0
    # Some of the rows cannot show that a key is unique.
    found["proposed_key"] = None if key or settled else proposed_key(scratch, plan.columns, options)
    if settled:
        _add_settled(scratch, compared, found, settled)
    name, said = (pair.name, pair.notes) if pair else (one_off.name_of(plan.sides), [])
    unproved = [finding("unproved", message) for message in (pair.unchecked if pair else ())]
    notes = said + notes_of(plan) + _proposal(found["proposed_key"])
    check = one_off.as_check(scratch, name, compared, plan.warnings, notes, unproved)
    found["schema"] = check.schema
    if pair and check.verdict == "refused":
        raise TieoutError("both sides are empty, so nothing was checked. If that is right, pass --allow-empty.")
    if wanted.out:
        one_off.write_results(scratch, wanted.out, RESULTS)
    one_off.add_tables(scratch, check, compared, wanted.labels or one_off.labels_of(plan.sides), wanted.files, "diff")
    return Compared(name, check, key, found, limits=said + not_compared(options))


def notes_of(plan: Plan) -> list[str]:
    return not_compared(plan.compare_options()) + plan.notes


def _proposal(key: list[str] | None) -> list[str]:
    cure = "is unique on both sides: as --key, it would show which fields differ."
    return [f"Whole rows were compared. {', '.join(key)} {cure}"] if key else []


def _add_settled(scratch: Scratch, compared: Relation, found: dict[str, Any], rows: int) -> None:
    """Rows that agreed on their server, and were not fetched."""
    columns = "_left_outcome, _right_outcome, _row_count"
    scratch.rows(f"insert into {compared} ({columns}) values ('matched', 'matched', ?)", [rows])
    for side in SIDES:
        found[side] = dict((Counter(found[side]) + Counter(matched=rows)).most_common())


def _check_columns_pair(plan: Plan) -> None:
    problems = [
        f"{next(iter(plan.headers[name]))} side: column '{name}' is in {label} only."
        for name, label in plan.one_sided.items()
    ]
    if problems:
        cure = "Pair each with --rename OLD=NEW, leave it out with --ignore, or compare the rest with --shared-columns."
        raise TieoutError("\n".join([*problems, cure]))
