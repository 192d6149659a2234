"""What every form of the report shows of one check."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from tieout.base.terminal import counted
from tieout.report.cover import Cover
from tieout.runlog.chain import Record


class Look(NamedTuple):
    mark: str
    status: int


# Each has a word and a mark of its own, so that none depends on colour.
LOOKS = {
    "balanced": Look("✓", 0),
    "differed": Look("≠", 1),
    "refused": Look("⊘", 2),
    "broke": Look("✕", 2),
    "stale": Look("◷", 2),
    "unchecked": Look("?", 2),
}
OUTCOMES = (
    *("matched", "different", "failed_check", "left_only", "right_only", "open"),
    *("duplicate_key", "held", "null_key", "rejected", "not_checked", "dropped"),
)
_SOUND = ("matched", "not_checked", "dropped")
_UNCOMPARED = ("duplicate_key", "held", "null_key", "rejected")
KIND = "_tieout_kind"
WATCH_TERMS = ("checked", "repeats", "set_aside", "pending")


@dataclass
class Table:
    """A query, to which each form adds the `limit` that it can hold. The column KIND types the values beside it."""

    title: str
    sql: str
    total: int
    rest: str | None = None
    """How to get the rows that are not listed."""
    note: str | None = None
    """A statement's period."""
    style: str = "plain"
    accounts: list[str] | None = None
    """For the rows behind a statement, the columns that name a row's account."""
    group: str | None = None
    """A column that the page does not draw. Rows that share its value are shown together."""


class Advice(NamedTuple):
    flags: str
    effect: str
    """The rest of the sentence."""


@dataclass
class Check:
    name: str
    kind: str
    record: Record
    """As the macros judged it."""
    notes: list[str] = field(default_factory=list)
    breaks: dict[str, int] | None = None
    trend: list[Record] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What limits the verdict's worth, and so stands in its own line."""
    has_tables: bool = False
    """Whether the warehouse still holds the rows behind the verdict."""
    names: dict[str, str] = field(default_factory=dict)
    """Of the sides."""
    about: dict[str, str] = field(default_factory=dict)
    """What was compared, and how."""
    filing: dict[str, Any] = field(default_factory=dict)
    """Of a month: its `company`, `account` and `signature`, and the `changes` since that."""
    cover: Cover | None = None
    """Of a match with a bank statement."""
    stake: dict[str, Decimal] = field(default_factory=dict)
    change: str = ""
    """Since the last batch, as a sentence."""
    advice: Advice | None = None

    @property
    def verdict(self) -> str:
        return str(self.record["verdict"])

    @property
    def agrees(self) -> bool:
        return self.verdict == "balanced"

    @property
    def findings(self) -> list[dict[str, Any]]:
        """Each with its `code`, its `message` unless the counts describe it, and the `verdict` that it gives."""
        return list(self.record.get("findings") or ())

    @property
    def messages(self) -> list[str]:
        return [each["message"] for each in self.findings if each["message"]]

    @property
    def caveats(self) -> list[str]:
        return [warning if warning in self.messages else f"warning: {warning}" for warning in self.warnings]

    @property
    def rate(self) -> float | None:
        is_judged = self.verdict in ("balanced", "differed") and self.record.get("rows_checked")
        return self.record["discrepancies"] / self.record["rows_checked"] if is_judged else None

    def place(self, side: str) -> str:
        return f"in {self.names[side]}" if self.names else f"on the {side}"

    def in_words(self, term: str) -> str:
        is_one_sided = term in ("left_only", "right_only")
        return f"only {self.place(term.removesuffix('_only'))}" if is_one_sided else term.replace("_", " ")

    @property
    def title(self) -> str:
        return self.name if self.record.get("batch_id") is None else f"{self.name}, load {self.record['batch_id']}"

    @property
    def counts(self) -> dict[str, Any]:
        """Figures that broke or are stale must not be taken for tonight's."""
        return {} if self.verdict in ("broke", "stale") else self.record.get("counts") or {}

    @property
    def sides(self) -> dict[str, dict[str, int]]:
        return {
            side: {outcome: counts[outcome] for outcome in OUTCOMES if outcome in counts}
            for side, counts in self.counts.items()
            if side in ("left", "right")
        }

    @property
    def schema(self) -> dict[str, Any]:
        return dict(self.counts.get("schema", {}))

    @property
    def headline(self) -> str:
        return self._headline(lambda side: f"on the {side}")

    @property
    def headline_with_names(self) -> str:
        return self._headline(self.place)

    def _headline(self, place: Callable[[str], str]) -> str:
        return "; ".join([self._finding(place), *schema_findings(self.schema), *self.caveats])

    def _comparison(self, place: Callable[[str], str]) -> str:
        """A pair is counted once."""
        left = self.sides["left"]
        agreeing, differing = left.get("matched", 0), left.get("different", 0) + left.get("failed_check", 0)
        parts = [f"{counted(differing, 'pair')} {'differs' if differing == 1 else 'differ'}"] * bool(differing)
        for outcomes, how in ((("left_only", "right_only"), "only"), (_UNCOMPARED, "not compared")):
            counts = {side: sum(own.get(outcome, 0) for outcome in outcomes) for side, own in self.sides.items()}
            parts += [f"{counted(count, 'row')} {how} {place(side)}" for side, count in counts.items() if count]
        if unseen := self.record["discrepancies"] - sum(self._faults(side) for side in self.sides):
            parts.append(f"{counted(unseen, 'row')} rejected earlier")
        agree = f"{counted(agreeing, 'pair')} {'agrees' if agreeing == 1 else 'agree'}"
        return f"{', '.join(parts)}; {agree}" if parts else agree

    def _faults(self, side: str) -> int:
        return sum(count for outcome, count in self.sides[side].items() if outcome not in _SOUND)

    def _finding(self, place: Callable[[str], str]) -> str:
        if self.kind == "watch" and self.counts:
            return (
                f"{counted(self.record['discrepancies'], 'finding')} still open, "
                f"after {counted(self.counts['checked'], 'check')}"
            )
        if self.kind == "table":
            return f"it is {place(self.record['side'])} only"
        if not has_figures(self.record):
            return "nothing can be concluded"
        count, among = self.record["discrepancies"], self.record["rows_checked"]
        if self.kind == "all_tables":
            return f"{among - count:,} of the two sides' {counted(among, 'table')} have a model"
        if self.kind == "statement":
            return f"{self.counts['balanced']} of {among} balanced, {among - self.counts['clean']} with items to chase"
        if self.sides:
            return f"{count:,} of {among:,} rows need attention" if self.kind == "match" else self._comparison(place)
        return f"{count:,} unexplained, of {among:,} rows in"

    @property
    def sums(self) -> list[str]:
        """Each is an equation that holds."""
        counts = self.counts
        if self.sides:
            sums = [_equation(side, outcomes) for side, outcomes in self.sides.items()]
        elif "rows_in" in counts:
            terms = {"out": counts["rows_out"], "removed by rule": counts["by_rule"]}
            terms |= {
                "lost unexplained": counts["unexplained_removed"],
                "gained unexplained": -counts["unexplained_added"],
            }
            sums = [_equation("in", terms)]
        elif "records_in" in counts:
            sums = [
                _equation(
                    "received", {name: counts[name] for name in ("committed", "quarantined", "dropped", "unaccounted")}
                )
            ]
        elif "received" in counts:
            sums = [_equation("received", {term: counts[term] for term in WATCH_TERMS})]
            sums += [
                _equation(label, counts[name])
                for label, name in (("checked", "outcomes"), ("findings", "findings"))
                if counts[name]
            ]
        else:
            sums = []
        return sums + ([_equation("breaks", self.breaks)] if self.breaks else [])


def has_figures(record: Record) -> bool:
    """Whether its counts are tonight's. A check that left something unread has those of the rest."""
    is_partial = record.get("verdict") == "unchecked" and bool(record.get("rows_checked"))
    return is_partial or record.get("verdict") in ("balanced", "differed")


def schema_findings(schema: dict[str, Any]) -> list[str]:
    """In words, the columns that `shared_columns` could not compare."""
    findings = [
        f"{'columns' if names[1:] else 'column'} {', '.join(names)} on the {side} only"
        for side in ("left", "right")
        if (names := schema.get(f"{side}_only"))
    ]
    return findings + [f"column {name} is {a} against {b}" for name, (a, b) in schema.get("types", {}).items()]


def _equation(label: str, terms: dict[str, int]) -> str:
    parts = " ".join(f"{'-' if count < 0 else '+'} {abs(count):,} {name}" for name, count in terms.items() if count)
    return f"{label} {sum(terms.values()):,}" + (f" = {parts.removeprefix('+ ')}" if parts else "")


def exit_status(checks: Iterable[Check]) -> int:
    return max((LOOKS[check.verdict].status for check in checks), default=2)
