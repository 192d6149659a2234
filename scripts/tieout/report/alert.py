"""What an alert says of each check. Notes, warnings and batch ids may quote the data, so none is taken."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from tieout.base.terminal import counted
from tieout.report.check import LOOKS, OUTCOMES, Check
from tieout.runlog import chain
from tieout.runlog.chain import Record
from tieout.warehouse.connection import Warehouse

_FAULTS = [outcome for outcome in OUTCOMES if outcome not in ("matched", "not_checked", "dropped")]
_RUNS_SEEN = 20


@dataclass
class Finding:
    """One run of a check, in counts and codes."""

    verdict: str
    batch: str | None = None
    rows_checked: int | None = None
    discrepancies: int | None = None
    outcomes: dict[str, int] = field(default_factory=dict)
    reasons: dict[str, int] = field(default_factory=dict)
    codes: list[str] = field(default_factory=list)

    @property
    def gist(self) -> tuple[Any, ...]:
        """Without the rows that agree, whose number changes every night."""
        return self.verdict, self.discrepancies, self.outcomes, self.codes


@dataclass
class Item:
    name: str
    kind: str
    now: Finding
    before: Finding | None = None
    breaks: dict[str, int] | None = None
    new_breaks: int = 0

    @property
    def change(self) -> str:
        now, before = self.now, self.before
        if LOOKS[now.verdict].status == 2:
            return "trouble"
        if now.verdict == "differed":
            if not before or before.verdict != "differed" or self.new_breaks:
                return "new"
            if (now.discrepancies or 0) > (before.discrepancies or 0):
                return "new"
        elif before and before.verdict != "balanced":
            return "recovered"
        # The same files again prove nothing of tonight, so that is said each time.
        is_same = now.gist == before.gist if before else not now.codes
        return "unchanged" if is_same and "stuck" not in now.codes else "changed"

    @property
    def in_words(self) -> str:
        """For the report, which shows the verdict itself beside it."""
        now, before = self.now, self.before
        if not now.batch or not before:
            return "Its first batch." if now.batch else ""
        then = "an earlier run" if before.batch == now.batch else before.batch
        news = f" {counted(self.new_breaks, 'new break')}." if self.new_breaks else ""
        if now.verdict == before.verdict == "differed" and now.discrepancies != before.discrepancies:
            more = (now.discrepancies or 0) - (before.discrepancies or 0)
            trend, count = ("Worse", "more") if more > 0 else ("Better", "fewer")
            return f"{trend}: {counted(abs(more), f'{count} row')} to look at than in {then}.{news}"
        if now.verdict == before.verdict:
            return f"The same count as before.{news}" if now.verdict == "differed" else "As before."
        verb = "" if before.verdict in ("broke", "differed") else "was "
        return f"{'Recovered' if now.verdict == 'balanced' else 'New'}: it {verb}{before.verdict} in {then}.{news}"


def item_of(warehouse: Warehouse, checks: list[Check]) -> Item:
    """Of one check, which has a verdict for each of its batch ids if it is dispositions."""
    first = checks[0]
    now = _finding([check.record for check in checks])
    item = Item(first.name, first.kind, now, breaks=first.breaks)
    if now.batch:
        number = first.record["run_number"]
        last_batch = _runs(warehouse, first.name, "batch < ?", [now.batch], 1)
        this_batch = _runs(warehouse, first.name, "batch = ? and run_number < ?", [now.batch, number], _RUNS_SEEN)
        item.new_breaks = _new_breaks(warehouse, first) if first.breaks else 0
        # Nobody knows which run was last posted. A batch that broke and was built again has recovered.
        for before in (next(iter(last_batch), None), *this_batch):
            item.before = before
            if item.change != "unchanged":
                break
    return item


def _runs(warehouse: Warehouse, name: str, condition: str, parameters: list[Any], most: int) -> list[Finding]:
    """The latest first."""
    condition = f"name = ? and {warehouse.macros.text('_was_tried')} and {condition}"
    condition += " order by batch desc, run_number desc"
    rows = warehouse.history("tieout_runs", f"{condition} limit {most}", [name, *parameters])
    runs = (
        warehouse.history("tieout_runs", "name = ? and run_id = ?", [name, run_id])
        for run_id in dict.fromkeys(row["run_id"] for row in rows)
    )
    return [_finding(list(map(chain.as_record, run))) for run in runs]


def _new_breaks(warehouse: Warehouse, check: Check) -> int:
    """The same count of discrepancies may be of other rows."""
    ((count,),) = warehouse.rows(
        f"select count(*) from {warehouse.history_table('tieout_findings')} where name = ? and run_id = ? "
        "and status in ('new', 'confirmed') and first_seen = cast(batch as timestamp)",
        [check.name, check.record["run_id"]],
    )
    return int(count)


def _finding(records: list[Record]) -> Finding:
    verdict = max((record["verdict"] for record in records), key=lambda verdict: LOOKS[verdict].status)
    finding = Finding(verdict, records[0].get("batch"))
    if verdict != "stale":
        finding.codes = sorted({code for record in records for code in _codes(record)})
    if verdict not in ("balanced", "differed"):
        return finding
    outcomes, reasons = Counter[str](), Counter[str]()
    for record in records:
        for side in ("left", "right"):
            counts = record["counts"].get(side, {})
            outcomes.update({f"{side}.{outcome}": counts[outcome] for outcome in _FAULTS if counts.get(outcome)})
        for name, tally in (record.get("reasons") or {}).items():
            by_side = isinstance(tally, dict)
            reasons.update({f"{name}.{code}": rows for code, rows in tally.items()} if by_side else {name: tally})
    finding.rows_checked = sum(record["rows_checked"] for record in records)
    finding.discrepancies = sum(record["discrepancies"] for record in records)
    finding.outcomes, finding.reasons = dict(outcomes), dict(reasons.most_common())
    return finding


def _codes(record: Record) -> list[str]:
    refusals, standing = record.get("refusals") or [], record.get("standing")
    holds = {
        "overridden": refusals and record.get("override"),
        "stuck": standing == "stuck",
        "late": standing == "late",
        "partial": record.get("shard") or record.get("window_start"),
        "columns_differ": (record.get("counts") or {}).get("schema"),
        "control_failed": any(file.get("control") == "failed" for file in record.get("inputs") or []),
        "warning": record.get("warnings"),
    }
    codes = [code for code, is_so in holds.items() if is_so]
    codes += [".".join(filter(None, (refusal["side"], refusal["reason"]))) for refusal in refusals]
    codes += [each["code"] for each in record.get("findings") or [] if each["message"]]
    failures = record.get("failures") if record["verdict"] == "broke" else None
    # A test's name is made of its arguments, which may be values.
    return codes + [f"dbt_{how}" for how in (failures or {}).values()]
