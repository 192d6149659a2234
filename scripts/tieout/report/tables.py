"""The tables behind a verdict, in SQL that every engine takes.

They come from the check's own table, so they are there whichever result models a project has.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any

from tieout.macros import Node
from tieout.report.check import KIND, Table
from tieout.report.listing import Down, Listing, Order
from tieout.report.stakes import Stake, added_up, by_currency
from tieout.report.verdicts import current_result
from tieout.sources.names import unused_name
from tieout.warehouse.connection import Warehouse

_SHOWN_OF_EACH = 100
_FIRST, _SECOND = "_tieout_sort_1", "_tieout_sort_2"
"""Columns that a table is sorted by, and does not show."""


class Tables:
    def __init__(self, warehouse: Warehouse, node: Node, *, counts_only: bool, rest: str | None = None) -> None:
        self._warehouse, self._macros, self._node = warehouse, warehouse.macros, node
        self._counts_only = counts_only
        self._rest = f"dbt test --store-failures --select {node['test_name']}" if "test_name" in node else rest
        self._tables: list[Table] = []
        self.stake: Stake = {}
        (self._relation,) = warehouse.reading(node)

    def gather(self) -> list[Table]:
        """Those of the method that is named after the check's kind, if there is one."""
        getattr(self, f"_{self._warehouse.kind(self._node)}", lambda: None)()
        return self._tables

    def _compare(self) -> None:
        quoted = self._warehouse.quoted
        self._add("Columns that differ", self._result("schema_diffs"))
        stakes = self._macros.data("_stake_queries", self._node)
        differences = self._warehouse.kept(f"{self._node['unique_id']} differences", stakes["differences"])
        self._causes(stakes, differences)
        self._totals(stakes["spec"])
        self._breaks()
        if not self._counts_only:
            keys = [column["name"] for column in stakes["spec"]["key"]]
            listing = Listing(self._warehouse, f"select * from {differences}")
            shown = ", ".join(map(quoted, [*keys, "field", "left_value", "right_value", "delta"]))
            rank = f"row_number() over (partition by field, pattern order by {listing.sorts([Down('_stake'), *keys])})"
            self._values(
                "Differing values",
                f"select {shown}, case when delta is not null then _unit end as {quoted(unused_name('unit', keys))}, "
                f"pattern, _kind as {KIND}, {rank} as {_FIRST} from {listing.source}",
                "field_diffs",
                [_FIRST, "field", "pattern"],
                style="differences",
            )
        for title, kind in (("Only on the left", "left_only"), ("Only on the right", "right_only")):
            self._values(title, self._result(kind), kind, style="rows")
        self._set_aside([column["name"] for column in stakes["spec"]["key"]])
        if not self._rest:
            self._add(
                "Coverage",
                "select side, shard, batch, age_days, source_rows, rows_verified, "
                "cast(floor(1000 * share_of_source) * 0.1 as decimal(4, 1)) as percent_of_source "
                f"from ({self._result('coverage')}) as coverage",
            )

    def _set_aside(self, keys: list[str]) -> None:
        """The first of each side and outcome lead, so that a list which is cut short has some of all."""
        if self._counts_only:
            return
        aside = Listing(self._warehouse, self._result("set_aside"))
        rank = f"row_number() over (partition by _side, _outcome order by {aside.sorts([*keys, *aside.names])})"
        sorts = f"{rank} > {_SHOWN_OF_EACH} as {_FIRST}, _outcome = 'dropped' as {_SECOND}"
        rows = f"select listed.*, {sorts} from {aside.source}"
        self._values("Set aside", rows, "set_aside", [_FIRST, _SECOND, "_outcome", *keys], style="rows")

    def _causes(self, stakes: dict[str, Any], differences: str) -> None:
        quoted = self._warehouse.quoted
        items, groups = ["field", "pattern", f"count(*) as {quoted('rows')}"], "field, pattern"
        order: list[str | Down] = [Down(_FIRST), "field", "pattern"]
        if is_staked := bool(stakes["spec"]["totals"]) and not self._counts_only:
            split = unused_name(", ".join(stakes["groups"]), ("field", "pattern", "rows", "at stake", "in"))
            items += [f"_group as {quoted(split)}"] if stakes["groups"] else []
            items += [f"sum(_stake) as {quoted('at stake')}", f"_stake_of as {quoted('in')}"]
            groups += ", _group, _stake_of"
            order.insert(1, Down("at stake"))
        causes = (
            f"(select field, pattern, _stake, _stake_of, _group, _currency from {differences} {stakes['whole_rows']}) "
            "as causes"
        )
        sums = f"select {', '.join(items)}, sum(count(*)) over (partition by field, pattern) as {_FIRST}"
        self._add("Differences by cause", f"{sums} from {causes} group by {groups}", order, style="causes")
        if is_staked:
            self._stake_of_comparison(causes, stakes["spec"]["totals"][0]["name"])

    def _stake_of_comparison(self, causes: str, total: str) -> None:
        """Rows that were not compared are mostly on both sides, and count on the side where they weigh more."""
        counting = f"field in ({self._warehouse.literal(total)}, '(whole row)', '(left row)', '(right row)')"
        sums = f"select _currency, pattern, sum(_stake) as stake from {causes} where {counting}"
        heaviest = f"select _currency, max(stake) from ({sums} group by _currency, field, pattern) as sums"
        rows = self._warehouse.rows(f"{heaviest} group by _currency, pattern")
        self.stake = added_up((total if unit in (None, "NULL") else unit, stake) for unit, stake in rows)

    def _totals(self, spec: dict[str, Any]) -> None:
        quoted = self._warehouse.quoted
        totals = {column["name"]: f"total_{column['name']}" for column in spec["totals"]}
        measures = {unused_name("rows", totals): "row_count", **totals}
        groups = ", ".join(["outcome", "reason", *(quoted(column["name"]) for column in spec["by"] + spec["splits"])])
        sums = [
            f"sum(case when side = '{side}' then {quoted(column)} end) as {quoted(f'{side} {name}')}"
            for name, column in measures.items()
            for side in ("left", "right")
        ]
        sorts = f"outcome in ('matched', 'dropped', 'not_checked') as {_FIRST}, sum(row_count) as {_SECOND}"
        query = f"select {groups}, {', '.join(sums)}, {sorts} from ({self._result('summary')}) as summary"
        self._values("Totals", f"{query} group by {groups}", order=[_FIRST, Down(_SECOND)])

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
                f"count(case when age_days {test} then 1 end) as {self._warehouse.quoted(name)}"
                for name, test in buckets.items()
            )
            self._add("Age of breaks", f"select status, outcome, {ages} from {breaks} group by status, outcome")
            hidden = ["confirmed_at", "cleared_at", "is_churn", "other_key", "accepted_until"]
            hidden += self._macros.data("_reserved_among")["private"]
            self._values("Breaks", f"select * from {breaks}", "breaks", [Down("age_days")], hidden=hidden)

    def _stage_ledger(self) -> None:
        money = (
            ""
            if self._counts_only or "total" in self._macros.items("_secret_columns", self._node)
            else "total, unexplained_total, "
        )
        figures = f"stage, row_count, by_rule, unexplained, unexplained_changed, {money}balanced"
        position = self._warehouse.quoted("position")
        stages = f"select {figures}, {position} as {_FIRST} from {self._relation}"
        self._add("Stages", stages, [_FIRST], style="waterfall")
        if money and "total_by_currency" in self._warehouse.columns(self._relation):
            self._totals_by_currency()
        if money:
            faulty = self._warehouse.records(f"select * from {self._relation} where not balanced")
            name = self._warehouse.meta(self._node).get("total")
            self.stake = by_currency(stage.get("unexplained_by_currency") for stage in faulty) or added_up(
                (name, stage["unexplained_total"]) for stage in faulty
            )
        if trail := current_result(self._warehouse, self._node, "audit_trail"):
            unexplained = f"select * from {self._warehouse.relation(trail)} where reason = 'unexplained'"
            hidden = ("content", "old_value", "new_value", "reason")
            self._values("Unexplained rows", unexplained, "audit_trail", hidden=hidden, is_masked=True)

    def _totals_by_currency(self) -> None:
        columns = f"{self._warehouse.quoted('position')}, stage, total_by_currency, unexplained_by_currency"
        records = []
        for position, stage, *texts in self._warehouse.rows(f"select {columns} from {self._relation}"):
            totals, unexplained = (json.loads(text or "{}") for text in texts)
            records += [
                {"stage": stage, "currency": currency, "total": totals.get(currency)}
                | {"unexplained total": unexplained.get(currency), _FIRST: f"{position:06}"}
                for currency in totals | unexplained
            ]
        if records:
            self._add("Totals by currency", self._macros.text("_records_as_rows", records), [_FIRST])

    def _dispositions(self) -> None:
        if review := current_result(self._warehouse, self._node, "unaccounted"):
            problems = f"select * from {self._warehouse.relation(review)}"
            self._values("Records with a problem", problems, "unaccounted", is_masked=True)

    def _statement(self) -> None:
        position, rows = map(self._warehouse.quoted, ("position", "rows"))
        if self._counts_only:
            counts = f"select line, sum(row_count) as {rows}, min({position}) as {_FIRST} from {self._relation}"
            self._add("Rows by line", f"{counts} where row_count > 0 group by line", [_FIRST])
            return
        parents = filter(None, map(self._warehouse.nodes.get, self._node["depends_on"]["nodes"]))
        lines = next(
            self._warehouse.relation(node) for node in parents if self._warehouse.kind(node) == "statement_lines"
        )
        as_of = self._warehouse.standing(self._node).status.get("batch")
        ((first,),) = self._warehouse.rows(f"select min({self._warehouse.quoted('date')}) from {lines}")
        period = f"As of {as_of}" + (f", with rows from {first}" if first else "")
        figures = "account, currency, section, line, amount, row_count, needs_chasing, balances, clean"
        statement = f"select {figures}, {position} as {_FIRST} from {self._relation}"
        self._add("Statement", statement, ["account", "currency", _FIRST], style="statement", note=period)
        behind = f"select behind.*, line in ('ledger_balance', 'transaction_fees') as {_FIRST} from {lines} as behind"
        self._add(
            "Rows behind the lines", behind, [_FIRST, "line"], rest=f"select * from {lines}", accounts=["account"]
        )
        self.stake = added_up(
            self._warehouse.rows(f"select currency, amount from {self._relation} where needs_chasing")
        )

    def _result(self, kind: str) -> str:
        return f"{self._macros.text(kind, self._relation)}\n"

    def _values(self, title: str, sql: str, kind: str | None = None, order: Order = (), **how: Any) -> None:
        """A table that shows keys or values. `kind` is the result model that has all its rows."""
        if self._counts_only:
            return
        node = None if self._rest or not kind else current_result(self._warehouse, self._node, kind)
        to_add = f"{{{{ tieout.{kind or 'summary'}(ref('{self._node['name']}')) }}}} -- as a new model"
        rest = self._rest or (f"select * from {self._warehouse.relation(node)}" if node else to_add)
        self._add(title, sql, order, rest=rest, **how)

    def _add(
        self,
        title: str,
        sql: str,
        order: Order = (),
        *,
        hidden: Collection[str] = (),
        instead: Mapping[str, str] = {},
        is_masked: bool = False,
        rest: str | None = None,
        **how: Any,
    ) -> None:
        if total := self._warehouse.rows(f"select count(*) from ({sql}\n) as counted")[0][0]:
            listing, secrets = (
                Listing(self._warehouse, sql),
                self._macros.items("_secret_columns", self._node) if is_masked else [],
            )
            masks = {name: "'***'" for name in listing.names if name.lower() in secrets}
            query = listing.query(order, hidden, {**instead, **masks})
            self._tables.append(Table(title, query, total, rest, **how))
