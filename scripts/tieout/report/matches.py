"""The tables behind a match."""

from tieout.macros import Node
from tieout.report.listing import Down
from tieout.report.stakes import added_up
from tieout.report.tables import Tables
from tieout.report.verdicts import current_result


class MatchTables(Tables):
    def built(self, kind: str) -> Node | None:
        """A result that takes arguments of its own, or long to work out."""
        if self._rest:
            return next(iter(self._warehouse.results(self._node, kind)), None)
        return current_result(self._warehouse, self._node, kind)

    def _match(self) -> None:
        if not self._counts_only and "amount" not in self._macros.items("_secret_columns", self._node):
            late = f"({self._result('open_items')}) as items where status <> 'not_yet_due'"
            self.stake = added_up(
                self._warehouse.rows(f"select currency, sum(abs(open_amount)) from {late} group by currency")
            )
        self._rows()
        self._as_built("Journal", "journal")
        for title, kind in (
            ("Write-offs", "write_offs"),
            ("Exchange differences", "exchange_differences"),
            ("Decisions", "decisions"),
        ):
            self._values(title, self._result(kind), kind, is_masked=True)

    def _rows(self) -> None:
        self._by_rule()
        unshown = ("debit", "credit", "age_bucket", "likely_duplicate", "fingerprint")
        self._values(
            "Open items", self._result("open_items"), "open_items", [Down("age_days")], hidden=unshown, is_masked=True
        )
        self._as_built("Suggestions", "suggestions")
        self._values("Roll-forward", self._result("roll_forward"), "roll_forward", is_masked=True)

    def _by_rule(self) -> None:
        summary = f"({self._result('summary')}) as summary where outcome <> 'not_checked'"
        counts = f"select side, outcome, reason, sum(row_count) as {self._warehouse.quoted('rows')} from {summary}"
        by_rule = f"{counts} group by side, outcome, reason" if self._counts_only else f"select * from {summary}"
        self._add("By rule and status", by_rule, is_masked=True)

    def _as_built(self, title: str, kind: str) -> None:
        if node := self.built(kind):
            rows = f"select * from {self._warehouse.relation(node)}"
            self._values(title, rows, kind, hidden=["fingerprint"], is_masked=True)
