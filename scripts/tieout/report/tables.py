"""The tables behind a verdict.

They come from the check's own table, so they are there whichever result models a project has.
"""

from typing import Any

from tieout.base.sql import literal, quoted
from tieout.macros import Node
from tieout.report.check import KIND, Table
from tieout.report.verdicts import current_result
from tieout.warehouse.connection import Relation, Warehouse

_TOTALS_BY_CURRENCY = """
    select stage, currency, totals[currency] as total, unexplained[currency] as "unexplained total"
    from (
        select
            position, stage,
            total_by_currency::json::map(varchar, varchar) as totals,
            unexplained_by_currency::json::map(varchar, varchar) as unexplained,
            unnest(list_distinct(map_keys(totals) || map_keys(unexplained))) as currency
        from (select * exclude (unexplained) from {})
    )
    order by position, currency
"""


class Tables:
    def __init__(self, warehouse: Warehouse, node: Node, *, counts_only: bool, rest: str | None = None) -> None:
        """`rest` says how to get every row where there is no project to query."""
        self._warehouse, self._macros, self._node = warehouse, warehouse.macros, node
        self._counts_only = counts_only
        self._rest = f"dbt test --store-failures --select {node['test_name']}" if "test_name" in node else rest
        self._tables: list[Table] = []
        (self._relation,) = warehouse.reading(node)

    def gather(self) -> list[Table]:
        """Those of the method that is named after the check's kind, if there is one."""
        getattr(self, f"_{self._warehouse.kind(self._node)}", lambda: None)()
        return self._tables

    def _compare(self) -> None:
        self._add("Columns that differ", self._result("schema_diffs"))
        differences = quoted(f"{self._node['unique_id']} differences")
        stakes = self._macros.stakes(self._node, differences)
        self._warehouse.rows(f"create or replace temporary table {differences} as {stakes['differences']}")
        spec = stakes["spec"]
        keys = "".join(f"{quoted(column['name'])}, " for column in spec["key"])
        causes, groups = "field, pattern, count(*) as rows", "field, pattern"
        if is_staked := bool(spec["totals"]) and not self._counts_only:
            split = ", ".join(stakes["groups"])
            causes += (
                f", _group as {quoted(split)}" if split else ""
            ) + ', sum(_stake) as "at stake", _stake_of as "in"'
            groups += ", _group, _stake_of"
        self._add(
            "Differences by cause",
            f"select {causes} from ({stakes['causes']}) group by {groups} "
            "order by sum(count(*)) over (partition by field, pattern) desc, "
            f"{'sum(_stake) desc, ' * is_staked}{groups}",
            note=(
                "For a total's own field, the stake is the difference. "
                "Otherwise it is the rows' total, a pair's on the left."
            )
            * is_staked,
        )
        self._totals(spec)
        self._breaks()
        self._values(
            "Differing values",
            f"select {keys}field, left_value, right_value, delta, pattern, _kind as {KIND} from {differences} "
            f"order by row_number() over (partition by field, pattern order by _stake desc, {keys}1), field, pattern",
            "field_diffs",
            style="differences",
        )
        for title, kind in (
            ("Only on the left", "left_only"),
            ("Only on the right", "right_only"),
            ("Set aside", "set_aside"),
        ):
            order = "_outcome = 'dropped', columns(*)" if kind == "set_aside" else "all"
            self._values(title, f"select * from ({self._result(kind)}) order by {order}", kind, "rows")
        self._add(
            "Coverage",
            "select side, shard, batch, age_days, source_rows, rows_verified, "
            "(floor(1000 * share_of_source) / 10)::decimal(4, "
            f"1) as percent_of_source from ({self._result('coverage')})"
            f" where {'false' if self._rest else 'true'} order by side, shard",
        )

    def _totals(self, spec: dict[str, Any]) -> None:
        measures = {"rows": "row_count", **{column["name"]: f"total_{column['name']}" for column in spec["totals"]}}
        groups = ["outcome", "reason", *(quoted(column["name"]) for column in spec["by"] + spec["splits"])]
        sums = [
            f"sum({quoted(column)}) filter (where side = '{side}') as {quoted(f'{side} {name}')}"
            for name, column in measures.items()
            for side in ("left", "right")
        ]
        items = ", ".join(groups + sums)
        order = "outcome in ('matched', 'dropped', 'not_checked'), sum(row_count) desc, " + ", ".join(groups)
        totals = f"select {items} from ({self._result('summary')}) group by {', '.join(groups)} order by {order}"
        self._values("Totals", totals)

    def _breaks(self) -> None:
        if node := None if self._rest else current_result(self._warehouse, self._node, "breaks"):
            breaks = f"{self._warehouse.relation(node)} where status <> 'cleared'"
            buckets = {
                "today": "= 0",
                "1 to 6 days": "between 1 and 6",
                "7 to 29 days": "between 7 and 29",
                "30 or more": ">= 30",
            }
            ages = ", ".join(
                f"count(*) filter (where age_days {test}) as {quoted(name)}" for name, test in buckets.items()
            )
            self._add("Age of breaks", f"select status, outcome, {ages} from {breaks} group by all order by all")
            hidden = [
                *self._macros.names()["private"],
                "confirmed_at",
                "cleared_at",
                "is_churn",
                "other_key",
                "accepted_until",
            ]
            shown = f"columns(lambda name: name not in ({', '.join(map(literal, hidden))}))"
            self._values("Breaks", f"select {shown} from {breaks} order by age_days desc, columns(*)", "breaks")

    def _stage_ledger(self) -> None:
        money = "" if self._counts_only or "total" in self._macros.secrets(self._node) else "total, unexplained_total, "
        figures = f"stage, row_count, by_rule, unexplained, unexplained_changed, {money}balanced"
        self._add("Stages", f"select {figures} from {self._relation} order by position", style="waterfall")
        if money and "total_by_currency" in self._macros.columns(self._relation):
            self._add("Totals by currency", _TOTALS_BY_CURRENCY.format(self._relation))
        if trail := current_result(self._warehouse, self._node, "audit_trail"):
            shown = f"select * exclude (content, old_value, new_value, reason) from {self._warehouse.relation(trail)}"
            self._values(
                "Unexplained rows", self._masked(f"{shown} where reason = 'unexplained' order by all"), "audit_trail"
            )

    def _dispositions(self) -> None:
        if review := current_result(self._warehouse, self._node, "unaccounted"):
            problems = self._masked(f"select * from {self._warehouse.relation(review)} order by all")
            self._values("Records with a problem", problems, "unaccounted")

    def _match(self) -> None:
        if statement := self._built("bank_reconciliation"):
            lines = "select * exclude (as_of, position, section, balances) replace (replace(line, '_', ' ') as line)"
            self._values("Bank reconciliation", f"{lines} from {statement} order by currency, position")
        summary = f"({self._result('summary')}) where outcome <> 'not_checked'"
        shown = "side, outcome, reason, sum(row_count) as rows" if self._counts_only else "*"
        self._add("By rule and status", self._masked(f"select {shown} from {summary} group by all order by all"))
        unshown = "debit, credit, age_bucket, likely_duplicate, fingerprint"
        items = f"select * exclude ({unshown}) from ({self._result('open_items')}) order by age_days desc, columns(*)"
        self._values("Open items", self._masked(items), "open_items")
        for title, kind, shown in (
            ("Suggestions", "suggestions", "* exclude (fingerprint)"),
            ("Journal", "journal", "*"),
        ):
            if table := self._built(kind):
                self._values(title, self._masked(f"select {shown} from {table} order by all"), kind)
        for title, kind in (
            ("Write-offs", "write_offs"),
            ("Exchange differences", "exchange_differences"),
            ("Decisions", "decisions"),
            ("Roll-forward", "roll_forward"),
        ):
            self._values(title, self._masked(f"select * from ({self._result(kind)}) order by all"), kind)

    def _statement(self) -> None:
        if self._counts_only:
            counts = f"select line, sum(row_count) as rows from {self._relation} where row_count > 0 group by line"
            self._add("Rows by line", f"{counts} order by min(position)")
            return
        figures = "account, currency, section, line, amount, row_count, needs_chasing, balances, clean"
        self._add(
            "Statement",
            f"select {figures} from {self._relation} order by account, currency, position",
            style="statement",
        )
        parents = filter(None, map(self._warehouse.nodes.get, self._node["depends_on"]["nodes"]))
        lines = next(
            self._warehouse.relation(node) for node in parents if self._warehouse.kind(node) == "statement_lines"
        )
        rows = f"select * from {lines} order by line in ('ledger_balance', 'transaction_fees'), line, columns(*)"
        self._add("Rows behind the lines", rows, rest=f"select * from {lines}")

    def _built(self, kind: str) -> Relation | None:
        """A result that takes arguments of its own, or long to work out."""
        if self._rest:
            node = next(iter(self._warehouse.results(self._node, kind)), None)
        else:
            node = current_result(self._warehouse, self._node, kind)
        return self._warehouse.relation(node) if node else None

    def _result(self, kind: str) -> str:
        return f"{self._macros.model(kind, self._relation)}\n"

    def _masked(self, sql: str) -> str:
        secrets = self._macros.secrets(self._node)
        names = [name for name, *_ in self._warehouse.rows(f"describe {sql}") if name.lower() in secrets]
        masks = ", ".join(f"'***' as {quoted(name)}" for name in names)
        return f"select * replace ({masks}) from ({sql})" if names else sql

    def _values(self, title: str, sql: str, kind: str | None = None, style: str = "plain", note: str = "") -> None:
        """A table that shows keys or values. `kind` is the result model that has all its rows."""
        if self._counts_only:
            return
        node = None if self._rest or not kind else current_result(self._warehouse, self._node, kind)
        to_add = f"{{{{ tieout.{kind or 'summary'}(ref('{self._node['name']}')) }}}} -- as a new model"
        self._add(
            title,
            sql,
            self._rest or (f"select * from {self._warehouse.relation(node)}" if node else to_add),
            note,
            style,
        )

    def _add(
        self, title: str, sql: str, rest: str | None = None, note: str | None = None, style: str = "plain"
    ) -> None:
        if total := self._warehouse.rows(f"select count(*) from ({sql})")[0][0]:
            self._tables.append(Table(title, sql, total, rest, note or None, style))
