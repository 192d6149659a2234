"""The tables of a bank reconciliation, each with what a bookkeeper looks for first."""

from collections.abc import Mapping, Sequence
from typing import Any

from tieout.base.terminal import counted
from tieout.infer.options import SIDES
from tieout.macros import Data, Node
from tieout.report.cells import number
from tieout.report.cover import Cover
from tieout.report.listing import Listing, Order
from tieout.report.matches import MatchTables
from tieout.report.month_text import rule_phrases
from tieout.report.statements import account_columns
from tieout.warehouse.connection import Warehouse

Columns = dict[str, str]
"""SQL by heading."""

_SORTS = [f"_tieout_sort_{number}" for number in range(1, 4)]
_PLACE = {"_row": "_row", "_file": "_file"}
_SIDE = "case when _side = 'left' then 'books' else 'bank' end"


def control_of(spec: Data, side: str, own: str) -> str:
    """A side's checked balances stand in where its files have no control of their own."""
    return "passed" if own == "none" and spec["stated"]["checked"].get(side) else own


class MonthTables(MatchTables):
    def __init__(
        self, warehouse: Warehouse, node: Node, statement: Node, *, counts_only: bool, rest: str | None
    ) -> None:
        super().__init__(warehouse, node, counts_only=counts_only, rest=rest)
        self._lines = warehouse.relation(statement)
        self._queries = self._macros.data("_month_queries", node)
        self._spec, self._shown = self._queries["spec"], self._queries["shown"]
        self._every_row = f"({self._queries['rows']}) as every_row"
        self._accounts = account_columns(dict.fromkeys(self._warehouse.columns(self._lines)))
        self._by = dict(zip(self._accounts, self._spec["by_aliases"], strict=True))
        self._secrets = self._macros.items("_secret_columns", node)
        self.as_of: str = self._spec["as_of"]

    def cover(self, filing: Data, findings: list[Data]) -> Cover:
        listing = Listing(self._warehouse, f"select * from {self._lines}")
        lines = self._warehouse.records(listing.query([*self._accounts, "currency", "position"]))
        ties = all(line["balances"] for line in lines) and not any(each["code"] == "untied" for each in findings)
        if self._counts_only:
            return Cover(ties if lines else None)
        if self._spec["carried"]:
            first = self._macros.text("_first_day", self._spec)
        else:
            ((first,),) = self._warehouse.rows(
                f"select min(_date) from {self._every_row} where _outcome in ('matched', 'open')"
            )
        return Cover(ties if lines else None, lines, f"{first} to {self.as_of}" if first else self.as_of, filing)

    def with_controls(self, files: list[Data]) -> list[Data]:
        controlled = []
        for file in files:
            control = file["control"]
            for side in (side for side in SIDES if self._spec[side]["name"] == file["model"]):
                control = control_of(self._spec, side, control)
            controlled.append(file | {"control": control})
        return controlled

    def _rows(self) -> None:
        if not self._counts_only:
            order = [*self._accounts, "currency", "position"]
            lines = f"select * from {self._lines}"
            self._values("Bank reconciliation", lines, order=order, hidden=["position"], style="statement")
            self._unreadable()
            self._schedules()
            note = self._spec["carried"] and "It opens as the last month closed. A difference still to book is new."
            self._values("Roll-forward", self._result("roll_forward"), "roll_forward", style="roll-forward", note=note)
            self._brought_forward()
            self._open_items()
            self._suggestions()
            self._matched()
            self._left_out()
        self._by_rule()

    def _unreadable(self) -> None:
        rows = f"{self._every_row} where _outcome not in ('matched', 'open', 'dropped', 'not_checked')"
        if not self._warehouse.rows(f"select 1 from {rows} limit 1"):
            return
        why = """case _outcome when 'null_key' then 'it has no id' when 'duplicate_key' then 'another row has its id'
            else replace(_reason, '_', ' ') end"""
        source = f"(select * from {rows}) as unreadable"
        if faults := self._queries["faults"]:
            why = f"coalesce(_fault, {why})"
            source += f""" left join (
                select _side as _of, _file as _in, _row as _at, min(_detail) as _fault
                from ({faults}) as faults group by _side, _file, _row
            ) as details on _side = _of and coalesce(_file, '') = coalesce(_in, '') and _row = _at"""
        columns = {"side": _SIDE, "_file": "_file", "_row": "_row", "why": why} | self._described()
        self._listed("Unreadable rows", self._select(columns, source), "open_items", ["side", "_file", "_row"])

    def _schedules(self) -> None:
        """Each line's rows, and then their subtotal."""
        columns = {"line": "_line"} | self._described({"status": "_open_as"}) | {"amount": "_effect"}
        source = f"""({self._queries["behind"]}) as behind left join (
            select _side as _on, _id as _of, _reason as _open_as from {self._every_row} where _outcome = 'open'
        ) as statuses on _side = _on and _id = _of"""
        rows = self._select(columns, source)
        quoted = self._warehouse.quoted
        kept = {name: quoted(name) for name in ("line", "currency", *self._by)}
        sums = dict.fromkeys(columns, "null") | kept | {"text": "'Subtotal'", "amount": "sum(amount)"}
        both = f"{rows} union all {self._select(sums, f'({rows}) as items')} group by {', '.join(kept.values())}"
        sql = f"""select scheduled.*, places.place as {_SORTS[0]}, scheduled.side is null as {_SORTS[1]}
            from ({both}) as scheduled
            inner join (select distinct line, {quoted("position")} as place from {self._lines}) as places
                on scheduled.line = places.line"""
        order = [*self._by, "currency", *_SORTS[:2], "date"]
        self._listed("Schedules", sql, "open_items", order, style="schedules", accounts=self._accounts, group="side")

    def _brought_forward(self) -> None:
        if not self._spec["carried"]:
            return
        cleared = f"(select _n as _of, _partner, _last from {self._members()}) as cleared"
        source = f"{self._every_row} left join {cleared} on _n = _of where _is_carried"
        now = "case when _outcome = 'matched' then 'cleared' when _outcome = 'open' then 'still open' else _outcome end"
        columns = self._described() | {"now": now, "cleared on": "_last", "partner": "_partner"}
        sums = f"select {_SIDE}, {now}, count(*), sum(_amount) from {self._every_row} where _is_carried group by 1, 2"
        note = " ".join(
            f"{side.capitalize()}, {fate}: {counted(count, 'row')}"
            + (f" of {number(amount)}." if amount is not None and "amount" not in self._secrets else ".")
            for side, fate, count, amount in sorted(self._warehouse.rows(sums), reverse=True)
        )
        sql = self._select(columns, source, ["_outcome = 'matched'", "_side", "_n"])
        self._listed("Brought forward", sql, "matches", _SORTS, note=note)

    def _open_items(self) -> None:
        source, literal = self._every_row, self._warehouse.literal
        failed = literal("Nothing open on the other side is like it")
        if nearest := self._queries["nearest"]:
            other = f"{self._masked_id('other_id')} || case when _are_equal then ', of the same amount' else '' end"
            terms = f"coalesce(nullif(replace(failed, {literal(chr(10))}, '; '), ''), 'another row fits as well')"
            source += f""" left join (
                select _n as _of, 'Nearest is ' || {other} || ': ' || {terms} as _failed
                from ({nearest}) as nearest
            ) as tried on _n = _of"""
            failed = f"coalesce(_failed, {failed})"
        columns = self._described({"status": "_reason", "what failed": failed}) | {
            "age_days": self._shown["age"],
            "proposal": "_proposal",
            "not_searched_by": "_unsearched",
            "decision_status": "_decision_status",
        }
        sql = self._select(columns | _PLACE, f"{source} where _outcome = 'open'", ["_n"])
        self._listed("Open items", sql, "open_items", _SORTS[:1])

    def _suggestions(self) -> None:
        if not (node := self.built("suggestions")):
            return
        rank = self._warehouse.quoted("rank")
        source = f"""{self._every_row} inner join (
            select suggestion_id as _suggestion, {rank} as _rank, why as _why, difference as _by, side as _on, id as _of
            from {self._warehouse.relation(node)}
        ) as suggested on _side = _on and {self._shown["id"]} = _of
        where _outcome = 'open'"""
        line = "min(case when _side = 'right' then _n end) over (partition by _suggestion)"
        columns = self._described({"why": "_why", "rank": "_rank", "difference": "_by"})
        columns["suggestion"] = self._masked_id("_suggestion", f"cast({line} * 10 + _rank as bigint)")
        sql = self._select(columns, source, [line, "_rank", "_side"])
        self._listed("Suggestions", sql, "suggestions", [*_SORTS, "date"], group="suggestion")

    def _matched(self) -> None:
        literal = self._warehouse.literal
        phrases = rule_phrases(self._spec["rules"], self._queries["terms"], self._macros.items("bank_rules"))
        cases = " ".join(f"when {literal(name)} then {literal(phrase)}" for name, phrase in phrases.items())
        phrase = f"case _reason {cases} else replace(_reason, '_', ' ') end"
        columns = self._described({"matched by": phrase}) | {"partner": "_partner"}
        columns |= {"difference": "nullif(_difference, 0)", **_PLACE, "match": self._masked_id("_match_id", "_first")}
        sql = self._select(columns, self._members(), ["_first", "_member"])
        self._listed("Matched rows", sql, "matches", _SORTS[:2], group="match")

    def _left_out(self) -> None:
        columns = self._described({"why": "replace(_reason, '_', ' ')"}) | _PLACE
        rows = self._select(columns, f"{self._every_row} where _outcome in ('dropped', 'not_checked')")
        self._listed("Rows left out", rows, None, ["why", "side", "_file", "_row"])

    def _members(self) -> str:
        """Each with its `_partner`: the other side's first row and a count of the rest, or its own side's other row."""
        own, whole = self._shown["id"], "over (partition by _match)"
        across = "case when _side = 'left' then {} else {} end".format
        firsts = (f"min(case when _side = '{side}' then {own} end) {whole}" for side in ("right", "left"))
        more = across("_right_rows", "_left_rows") + " - 1"
        text = self._macros.text("_type_in_sql", "text")
        partner = f"""coalesce(
            {across(*firsts)}
                || case when {more} > 0 then ' and ' || cast({more} as {text}) || ' more' else '' end,
            nullif(min({own}) {whole}, {own}),
            nullif(max({own}) {whole}, {own})
        )"""
        return f"""(
            select m.*, {self._masked_id(partner)} as _partner, min(_n) {whole} as _first, max(_date) {whole} as _last
            from ({self._queries["members"]}) as m
        ) as members"""

    def _described(self, more: Mapping[str, str] = {}) -> Columns:
        """What a row is known by, with `more` before its id."""
        first = {"side": _SIDE, "date": "_date", "reference": self._shown["reference"], "text": self._shown["text"]}
        first |= {"amount": "_amount", "currency": "_currency"}
        return first | dict(more) | {"id": self._masked_id(self._shown["id"])} | self._by

    def _masked_id(self, sql: str, instead: str = "'***'") -> str:
        return instead if self._spec["id"]["name"].lower() in self._secrets else sql

    def _select(self, columns: Columns, source: str, sorts: Sequence[str] = ()) -> str:
        items = columns | dict(zip(_SORTS, sorts, strict=False))
        named = ", ".join(f"{sql} as {self._warehouse.quoted(name)}" for name, sql in items.items())
        return f"select {named} from {source}"

    def _listed(self, title: str, sql: str, kind: str | None, order: Order, **how: Any) -> None:
        telling = ("difference", "what failed", "why") if "amount" in self._secrets else ()
        self._values(title, sql, kind, order, is_masked=True, instead=dict.fromkeys(telling, "'***'"), **how)
