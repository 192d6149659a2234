"""From a ledger, a bank's export and the flags, the arguments of normalize and match. `match` runs them; `new` writes
them.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import duckdb

from tieout.base.errors import TieoutError
from tieout.base.sql import literal
from tieout.infer.column_types import number_type
from tieout.infer.options import SIDES, Reading
from tieout.infer.roles import Roles, directions, header_words, roles_of
from tieout.infer.side import Side
from tieout.sources.names import Names, unused_name
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_OWN_NAMES = (
    *("id", "date", "amount", "money_in", "money_out", "unsigned", "direction", "balance", "currency"),
    *("fee", "status", "account", "heading"),
)


@dataclass(frozen=True)
class Matching:
    left: Reading
    right: Reading
    headers: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """By side, or "" for both: the columns that the flags name for each role."""
    as_of: str | None = None
    negate: str | None = None
    rules: Any = "bank"
    where: Mapping[str, str] = field(default_factory=dict)
    opening: Mapping[str, str] = field(default_factory=dict)
    closing: Mapping[str, str] = field(default_factory=dict)


class MatchPlan:
    """Builds the tables `left` and `right`."""

    def __init__(self, scratch: Scratch, asked: Matching) -> None:
        self._scratch, self._asked = scratch, asked
        self.sides = {"left": Side(scratch, asked.left), "right": Side(scratch, asked.right)}
        self.roles: dict[str, Roles] = {}
        self.columns: dict[str, dict[str, dict[str, Any]]] = {}
        self.where = asked.where
        self._names: dict[str, dict[str, list[str]]] = {"text": {}, "reference": {}, "other_text": {}}
        codes = {name: self._land(name, side) for name, side in self.sides.items()}
        for name, side in self.sides.items():
            with side.blamed():
                self._check_has_rows(side)
            self.columns[name] = self._columns_of(name, side)
        self._settle_currencies(codes)
        left, right = self.sides.values()
        left.check_flags_applied(right)
        right.check_flags_applied(left)
        for name in SIDES:
            self._build(name)
        for name, other in (SIDES, SIDES[::-1]):
            self._check_has_transactions(name)
            if (columns := self._by_arithmetic(name, other)) != self.columns[name]:
                self.columns[name] = columns
                self._build(name)

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for side in self.sides.values() for warning in side.warnings))

    def match_options(self) -> dict[str, Any]:
        texts = {role: {side: names for side, names in sides.items() if names} for role, sides in self._names.items()}
        options = {
            **{role: role for role in ("id", "date", "amount", "currency") if role in self.columns["left"]},
            "text": texts["text"] or {side: [] for side in SIDES},
            "reference": texts["reference"],
            "other_text": texts["other_text"],
            "opening": dict(self._asked.opening),
            "closing": dict(self._asked.closing),
            "balance": {side: "balance" for side in SIDES if "balance" in self.columns[side]},
            "negate": self._asked.negate,
            "rules": self._asked.rules,
            # What only the bank has can be booked at once.
            "due": {"left": "30 days", "right": "0 days"},
        }
        return {name: value for name, value in options.items() if value}

    def settled(self, side: str, header: str) -> list[str]:
        """How a column's values were understood, in words."""
        columns = (options for options in self.columns[side].values() if options.get("from") == header)
        return [words for options in columns for words in self.sides[side].settled(header, options)]

    def as_of(self) -> str:
        """By default, the last day of either side."""
        days = " union all ".join(
            f"select cast(date as date) from {Relation(side)} where _outcome is distinct from 'dropped' "
            "or _reason = 'closing balance'"
            for side in SIDES
        )
        ((last,),) = self._scratch.rows(f"select cast(max(day) as varchar) from ({days}) as days (day)")
        if not (self._asked.as_of or last):
            raise TieoutError("no date of either side could be read. Check --date and --date-format.")
        return str(self._asked.as_of or last)

    def _build(self, name: str) -> None:
        side = self.sides[name]
        source, label = self._scratch.source(f"{name}_export", side.source), f"{side.label} ({name})"
        with side.blamed():
            try:
                self._scratch.build(
                    name, "transactions", source, label=label, columns=self.columns[name], where=self.where.get(name)
                )
            except duckdb.Error as error:
                if name not in self.where:
                    raise
                raise TieoutError(
                    f"--{name}-where cannot be run: {str(error).splitlines()[0]} Write a header in double quotes and a "
                    f"value in single ones. The columns are: {', '.join(side.headers)}."
                ) from None

    def _check_has_transactions(self, name: str) -> None:
        kept = f"select 1 from {Relation(name)} where _reason is distinct from 'where' limit 1"
        if not self._scratch.rows(kept):
            raise TieoutError(f"--{name}-where leaves no row of {self.sides[name].label}. Check its value.")

    def _by_arithmetic(self, name: str, other: str) -> dict[str, dict[str, Any]]:
        """The columns, less those whose headers the figures contradict."""
        columns, roles, rows = dict(self.columns[name]), self.roles[name], f"{Relation(name)} where _outcome is null"
        given = self._flagged(name)

        def fit(amount: str) -> int:
            """How many rows start from another's balance or, with no balance, have an amount of the other side."""
            turn = "-" * (self._asked.negate in SIDES)
            known = (
                f"balance - ({amount}) in (select balance from {rows})"
                if "balance" in columns
                else f"{turn}({amount}) in (select amount from {Relation(other)})"
            )
            return int(self._scratch.rows(f"select count(*) from {rows} and {known}")[0][0])

        if "direction" in roles and "direction" not in given and not self._says_debit_or_credit(name):
            turned, kept = fit("amount"), fit("unsigned")
            if turned == kept and self._scratch.rows(f"select 1 from {rows} and amount <> unsigned limit 1"):
                raise TieoutError(
                    f"{self.sides[name].label}: '{roles['direction'][0]}' may say which way the money went, or only "
                    f"what kind of row it is. Say which with --{name}-direction and its name, or none."
                )
            if kept > turned:
                columns["amount"] = columns.pop("unsigned")
                del columns["direction"], roles["direction"]
        if "fee" in roles and "fee" not in given and "balance" in columns:
            ((beside, within),) = self._scratch.rows(
                f"select count(*) filter (balance - amount in (select balance from {rows})), "
                f"count(*) filter (balance - fee - amount in (select balance from {rows})) "
                f"from {rows} and fee <> 0 and not _is_added and amount <> -fee"
            )
            if within > beside:
                del columns["fee"], roles["fee"]
                columns.pop("fee_as_read", None)
        return columns

    def _says_debit_or_credit(self, name: str) -> bool:
        """A type such as Payment may be a customer's, and so money in."""
        return not self.sides[name].values(self.roles[name]["direction"][-1]).first("lower(text) = 'payment'")

    def _land(self, name: str, side: Side) -> str | None:
        """Returns the currency that a flag gives as a code."""
        own, shared = (dict(self._asked.headers.get(each, {})) for each in (name, ""))
        codes = self._scratch.macros.data("_currency_spellings")["places"]
        named = [header for flags in (own, shared) for headers in flags.values() for header in headers]
        # A currency's code is in the rows, and would make one of them look like the header.
        side.source["layout"] = "report"
        side.land([header for header in named if header.upper() not in (*codes, "NONE")])
        side.warn()
        given = (own.get("currency") or shared.get("currency") or [""])[-1]
        is_code = given.upper() in codes and not Names(side.headers).find(given)
        for flags in (own, shared) if is_code else ():
            flags.pop("currency", None)
        self.roles[name] = roles_of(self._scratch, side, own, shared)
        if not given and "currency" in self.roles[name]:
            self._check_currency_fits(name, side, codes)
        # A code for both sides gives way to a column, so that rows in another currency stay apart.
        if is_code and "currency" in self._asked.headers.get(name, {}):
            self.roles[name].pop("currency", None)
        if (
            given.lower() not in ("", "none")
            and not is_code
            and "currency" not in self.roles[name]
            and name == "right"
            and "currency" not in self.roles["left"]
        ):
            raise TieoutError(f"--currency {given} is no column, and no code such as USD.")
        return given.upper() if is_code else None

    def _check_currency_fits(self, name: str, side: Side, codes: Collection[str]) -> None:
        """A column such as amount_eur is not in the currency of the column beside it."""
        roles = self.roles[name]
        for header in roles.get("amount", ()):
            *start, code = re.findall("[A-Z]+", header.upper()) or [""]
            if start and code in codes and side.values(roles["currency"][-1]).first(f"upper(text) <> {literal(code)}"):
                raise TieoutError(
                    f"{side.label}: '{header}' seems to be in {code}, and '{roles['currency'][-1]}' says otherwise. "
                    f"Say which holds, with --{name}-currency {code} or the column's name."
                )

    def _check_has_rows(self, side: Side) -> None:
        if not any(part.landed.manifest.rows for part in side.export.parts):
            raise TieoutError(f"{side.label} has no rows, so nothing can be reconciled. Export it again.")

    def _columns_of(self, name: str, side: Side) -> dict[str, dict[str, Any]]:
        roles = self.roles[name]

        def column(header: str, type_name: str = "text") -> dict[str, Any]:
            return {"from": header, **side.column_options(header, type_name)}

        row = "_file || ':' || _row" if side.export.parts[1:] else "_row"
        (day,) = roles["date"][-1:]
        has_times = side.values(day).most("contains(text, ':')") or side.values(day).first(
            r"regexp_matches(text, '^\d.*\d:\d')"
        )
        columns = {
            "id": column(roles["id"][-1]) if "id" in roles else {"sql": f"cast({row} as varchar)"},
            "date": column(day, "timestamp" if has_times else "date"),
        }
        amounts = {role: roles[role][-1] for role in ("amount", "in", "out", "balance", "fee") if role in roles}
        for header in amounts.values():
            if side.values(header).first(r"regexp_matches(text, '(?i)\d\s*[cd]r\.?$|^[cd]r\b')"):
                side.assume_flag("negative", header, "CR" if name == "left" else "DR")
        money = _money_type(number_type([(side, header) for header in amounts.values()], is_key=False))
        if "in" in amounts:
            # Some banks write one of the two with a minus.
            plus, minus = ("-+"[_has_signs(side, amounts[way]) == (way == "out")] for way in ("in", "out"))
            net = f"{plus.strip('+')}coalesce(money_in, 0) {minus} coalesce(money_out, 0)"
            columns |= {f"money_{way}": column(amounts[way], money) for way in ("in", "out")}
            columns["amount"] = {
                "sql": f"case when coalesce(money_in, money_out) is not null then {net} end",
                "type": money,
            }
        elif "direction" in roles:
            ways = [
                f"when regexp_full_match(lower(trim(direction)), '{directions(name, way)}') then {signed}"
                for way, signed in (("in", "unsigned"), ("out", "-abs(unsigned)"))
            ]
            columns |= {"unsigned": column(amounts["amount"], money), "direction": column(roles["direction"][-1])}
            columns["amount"] = {"sql": f"case {' '.join(ways)} end", "type": money}
        else:
            columns["amount"] = column(amounts["amount"], money)
        columns |= {"balance": column(amounts["balance"], money)} if "balance" in amounts else {}
        if "fee" in amounts and ("fee" in self._flagged(name) or "net" not in header_words(amounts.get("amount", ""))):
            columns["fee"] = column(amounts["fee"], money)
            if _has_signs(side, amounts["fee"]):
                columns |= {"fee_as_read": columns.pop("fee"), "fee": {"sql": "-fee_as_read", "type": money}}
        else:
            roles.pop("fee", None)
        columns |= {role: column(roles[role][-1]) for role in ("status", "account") if role in roles}
        columns |= {"currency": column(roles["currency"][-1]) | {"trim": True}} if "currency" in roles else {}
        for role, names in self._names.items():
            names[name] = []
            for header in roles.get(role, ()):
                is_ours = (
                    header.lower() in _OWN_NAMES or self._scratch.macros.data("_reserved_among", [header])["reserved"]
                )
                names[name].append(unused_name(f"{header}_", columns) if is_ours else header)
                columns[names[name][-1]] = column(header) if is_ours else side.column_options(header, "text")
        return columns

    def _flagged(self, name: str) -> set[str]:
        return {*self._asked.headers.get(name, {}), *self._asked.headers.get("", {})}

    def _settle_currencies(self, codes: dict[str, str | None]) -> None:
        """A side with no currency has the one that is given, or else the other side's only one."""
        for name, other in (SIDES, SIDES[::-1]):
            if "currency" in self.roles[name]:
                continue
            code = codes[name] or codes[other]
            if not code and "currency" in self.roles[other]:
                values = self.sides[other].values(self.roles[other]["currency"][-1])
                code = (values.first("true") or "").upper()
                if not values.all(f"upper(text) = {literal(code)}"):
                    raise TieoutError(
                        f"{self.sides[other].label} has several currencies, and {self.sides[name].label} names none. "
                        f"Give its code or its column with --{name}-currency."
                    )
            self.columns[name] |= {"currency": {"sql": literal(code), "type": "text"}} if code is not None else {}


def _money_type(name: str) -> str:
    return name if name.startswith("decimal") else "decimal(18,2)"


def _has_signs(side: Side, header: str) -> bool:
    """Whether a column that is of one direction writes its figures with a minus."""
    values, minus = side.values(header), "regexp_matches(text, '[-(−]')"
    return bool(values.first(f"{minus} and regexp_matches(text, '[1-9]')")) and values.all(
        f"{minus} or not regexp_matches(text, '[1-9]')"
    )
