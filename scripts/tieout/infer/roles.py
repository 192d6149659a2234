"""Which column of a ledger or a bank's export plays which part, from the flags, or else the headers and values."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from tieout.base.errors import TieoutError
from tieout.infer.options import flag
from tieout.infer.side import NUMBERS, TIMES, Side, no_column
from tieout.sources.names import Names
from tieout.warehouse.scratch import Scratch

Roles = dict[str, list[str]]
"""The headers that play each part. Money comes as `amount`, perhaps with a `direction`, or as `in` and `out`."""

_DAY = "(date|dt|day|on|at|datum|tag|fecha|time|timestamp)"
_DEBIT, _CREDIT = "(debits?|dr|soll|debet|debe)", "(credits?|cr|haben|haber)"
_IN = "(money ?in|paid ?in|cash ?in|in|inflows?|deposits?|receipts?|received|additions|eingang|einnahmen?|bij)"
_OUT = "(money ?out|paid ?out|cash ?out|out|outflows?|withdrawals?|payments?|spent|disbursements?|ausgang|ausgaben?|af)"
_MONEY = "(amount|amt|betrag|umsatz|montant|importe|bedrag|value|sum)"
_NUMBER = "( ?(no|nr|num|number|id|ref))?"
# For each part, patterns of whole headers, the likeliest first. Two headers that fit one pattern are two readings.
_HEADERS = {
    "date": [
        f"(post|posted|posting|booked|booking|buchungs?|completed|cleared|comptabilisation) ?{_DAY}?|{_DAY} posted",
        f"{_DAY}|((transaction|trans|txn|entry|gl|document|doc|beleg|payment) ?{_DAY})|{_DAY} (d )?operation",
        f"(value|effective) {_DAY}|valuta|wertstellung",
    ],
    "balance": [
        "((running|ledger|closing|current|account|end) )?(balance|bal|saldo|kontostand|solde)"
        "( (after|na|nach|apres).*)?"
    ],
    "amount": [f"((transaction|txn|signed|net|payment) )?{_MONEY}|net"],
    **{
        name: [f"({_MONEY} )?{words}( {_MONEY})?"]
        for name, words in {"debit": _DEBIT, "credit": _CREDIT, "in": _IN, "out": _OUT}.items()
    },
    "currency": ["(currency|ccy|curr?|wahrung|waehrung|devise|moneda)( code)?"],
    "fee": ["((total|bank|transaction) )?(fees?|charges?|gebuhr(en)?|frais)( amount)?"],
    "status": ["((transaction|booking|payment) )?(status|state)|info"],
    "account": [
        "((gl|bank|ledger) )?(account|acct)( name)?|auftragskonto|konto|rekening|compte",
        "((gl|bank|ledger) )?(account|acct) ?(number|num|no|nr|code|id)|iban",
        "product",
    ],
    "id": [
        "id|((entry|transaction|trans|txn|line|row|bank|statement|journal|je|gl|fit|unique) ?"
        "(id|no|nr|number|key))|entry"
    ],
}
_SEVERAL = {
    "reference": [
        f"(check|cheque|chq|chk)( or slip)?{_NUMBER}",
        f"((our|your|payment|customer|bank|order|merchant|end to end) )?(reference|ref|referenz|referencia){_NUMBER}",
        f"(invoice|inv|document|doc|voucher|beleg|rechnungs?|piece|serial){_NUMBER}"
        "|num|no|nr|number|beleg(nummer|feld 1)",
    ],
    "text": [
        ".*\\b(counter ?party|payee|payer|party|name|vendor|supplier|customer|contact|beneficiary|merchant|partner"
        "|empfanger|auftraggeber|begunstigter|tiers|naam)\\b.*",
        ".*\\b(description|desc|details?|narrative|narration|particulars|memo|text|purpose|remittance|notes?|comments?"
        "|verwendungszweck|buchungstext|libelle|concepto|omschrijving)\\b.*",
    ],
}
KIND = "((transaction|payment|entry) )?(type|kind|method|source|category)"
_NOT_TEXT = r".*\b(account|acct|iban|bic|id|file)\b.*"
_NO_NAME = r".*\b(type|kind|method|source|category|split|class|code|status|state|\w*(soort|art|typ))"
_NONE = "none"
_DIRECTIONS = {
    "debit": "d|dr|db|dbit|debit|s|soll",
    "credit": "c|cr|crdt|credit|h|haben",
    "in": "in|bij|deposit|receipt",
    "out": "out|af|withdrawal|payment",
}
_ENTRY_ROLES = {
    "id": ["entry_id"],
    "date": ["booked_on"],
    "amount": ["net"],
    "text": ["counterparty", "description"],
    "reference": ["reference"],
    "currency": ["currency"],
    "account": ["account"],
}


def directions(side: str, *ways: str) -> str:
    """The pattern of a direction column's words for money `in` or `out`."""
    return "|".join(words for name, words in _DIRECTIONS.items() if _way(side, name) in ways)


def roles_of(
    scratch: Scratch, side: Side, own: Mapping[str, Sequence[str]], shared: Mapping[str, Sequence[str]]
) -> Roles:
    """`own` and `shared` have the headers that the flags give, by role."""
    with side.blamed():
        return _Proposal(scratch, side, own, shared).roles


def _way(side: str | None, role: str) -> str:
    """Money in is a debit in the books, and a credit at the bank."""
    return (
        {"debit": "in", "credit": "out"}.get(role, role)
        if side == "left"
        else {"debit": "out", "credit": "in"}.get(role, role)
    )


def header_words(header: str) -> str:
    """Without accents, or a currency such as the one in 'Amount (USD)'."""
    plain = (
        unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)).encode("ascii", "ignore").decode()
    )
    words = " ".join(re.findall("[a-z0-9]+", re.sub(r"\(.*\)", "", plain).lower()))
    return re.sub(" (in )?(usd|eur|gbp|chf|cad|aud|nzd)$", "", words)


class _Proposal:
    def __init__(
        self, scratch: Scratch, side: Side, own: Mapping[str, Sequence[str]], shared: Mapping[str, Sequence[str]]
    ) -> None:
        self._macros, self._side, self.roles = scratch.macros, side, Roles()
        known = Names(side.headers)
        for role in {*own, *shared}:
            # A flag for both sides may name what only one has, except where each needs its own.
            names = own.get(role) or [
                name
                for name in shared[role]
                if known.find(name) or name.lower() == _NONE or role in ("id", "date", "amount")
            ]
            for name in names:
                if name.lower() == _NONE and not known.find(name) and role not in ("date", "amount"):
                    self.roles[role] = []
                    continue
                if not (header := known.find(name)):
                    raise no_column(flag(f"{side.name}_{role}" if role in own else role), name, side.headers)
                self.roles.setdefault(_way(side.name, role), []).append(header)
        if side.landing["is_settlement"]:
            self.roles = {role: headers for role, headers in (_ENTRY_ROLES | self.roles).items() if headers}
            return
        self._one("date", self._is_date, is_needed=True)
        self._one("balance", self._is_number)
        self._money()
        self._one("fee", self._is_number, takes_first=True)
        # In the books, a status says whether a row has cleared, and it is booked either way.
        if side.name == "right":
            self._one("status", lambda _: True, takes_first=True)
        self._one("account", lambda _: True, takes_first=True)
        self._one("currency", self._is_currency)
        self._one("id", lambda header: side.values(header).are_distinct(), takes_first=True)
        self._texts()

    @property
    def _free(self) -> list[str]:
        taken = {header for headers in self.roles.values() for header in headers}
        return [header for header in self._side.headers if header not in taken]

    def _named(self, pattern: str) -> list[str]:
        return [header for header in self._free if re.fullmatch(pattern, header_words(header))]

    def _one(
        self, role: str, suits: Callable[[str], bool], *, is_needed: bool = False, takes_first: bool = False
    ) -> None:
        """By its header or, if it `is_needed`, as the only column whose values suit."""
        if (name := _way(self._side.name, role)) in self.roles:
            return
        for pattern in [*_HEADERS[role], *[".*"] * is_needed]:
            named = self._named(pattern)
            # A column with the right name is taken even so, and its bad cells are then rejected one by one.
            is_plain = len(named) == 1 and pattern != ".*" and role not in ("id", "currency", "fee")
            if found := named if is_plain else list(filter(suits, named)):
                if found[1:] and not takes_first:
                    raise TieoutError(
                        f"{self._side.label}: the {role} could be {' or '.join(map(repr, found))}. "
                        f"Say which with {self._flag(role)}."
                    )
                self.roles[name] = found[:1]
                return
        if is_needed:
            raise TieoutError(
                f"{self._side.label}: no column looks like the {role}. Name it with {self._flag(role)}. "
                f"The columns are: {', '.join(self._side.headers)}."
            )

    def _money(self) -> None:
        if "amount" not in self.roles:
            given = dict(self.roles)
            for role in ("debit", "credit", "in", "out"):
                self._one(role, self._is_number)
            found = {way: self.roles[way] for way in ("in", "out") if way in self.roles}
            if len(found) == 2:
                if not given.keys() & found.keys() and (amounts := list(filter(self._is_number, self._named(_MONEY)))):
                    raise TieoutError(
                        f"{self._side.label}: the amount could be {amounts[0]!r}, or {found['in'][0]!r} and "
                        f"{found['out'][0]!r}. Say which with {self._flag('amount')}, or with {self._flag('debit')} "
                        f"and {self._flag('credit')}."
                    )
                return
            if given.keys() & found.keys():
                raise TieoutError(f"{self._flag('debit')} and {self._flag('credit')} go together. Give both.")
            self.roles = given
            self._one("amount", self._is_number, is_needed=True)
        if self.roles.keys() & {"in", "out"}:
            raise TieoutError(f"give {self._flag('amount')}, or else a debit and a credit column, and not both.")
        if not self._side.values(self.roles["amount"][0]).first("regexp_matches(text, '[-(−]')"):
            is_direction = f"regexp_full_match(lower(text), '{directions('left', 'in', 'out')}')"
            for header in () if "direction" in self.roles else self._free:
                if (values := self._side.values(header)).first("true") and values.all(is_direction):
                    self.roles["direction"] = [header]
                    break

    def _texts(self) -> None:
        for role, patterns in _SEVERAL.items():
            for pattern in () if role in self.roles else patterns:
                named = self._named(pattern)
                kept = [
                    header for header in named if role != "text" or not re.fullmatch(_NOT_TEXT, header_words(header))
                ]
                self.roles[role] = self.roles.get(role, []) + kept
                if role == "text" and pattern == patterns[-1]:
                    has_words = "regexp_matches(text, '\\pL{3} ')"
                    self.roles[role] = self.roles[role] or [
                        header for header in self._free if self._side.values(header).first(has_words)
                    ]
                    # It tells a day's cheques from its transfers. At the bank it would be taken for a name.
                    self.roles[role] += self._named(KIND) if self._side.name == "left" and self.roles[role] else []
        self.roles["other_text"] = list(filter(self._may_name, self._free))
        self.roles = {role: headers for role, headers in self.roles.items() if headers}

    def _may_name(self, header: str) -> bool:
        """Or else its rows would pass for ones that name nobody, which match on their amounts alone."""
        values = self._side.values(header)
        return (
            not re.fullmatch(_NO_NAME, header_words(header))
            and values.most(r"regexp_matches(text, '(^|[^\pL\d])\pL{3,}($|[^\pL\d])')")
            and not (values.is_constant(least=5) or self._is_date(header) or self._is_number(header))
        )

    def _family(self, header: str) -> str | None:
        name = self._side.stored_type(header) or self._side.kind(header)
        return "decimal" if name == "number" else self._macros.type(name)["family"] if name else None

    def _is_date(self, header: str) -> bool:
        values = self._side.values(header)
        return self._family(header) in TIMES or values.are_mostly_dates(
            or_compact=bool(re.search(rf"\b{_DAY}\b", header_words(header)))
        )

    def _is_number(self, header: str) -> bool:
        values = self._side.values(header)
        return self._family(header) in NUMBERS or values.are_numbers(mostly=True)

    def _is_currency(self, header: str) -> bool:
        values = self._side.values(header)
        return bool(values.first("true")) and values.all("regexp_full_match(text, '[A-Za-z]{3}')")

    def _flag(self, role: str) -> str:
        return flag(f"{self._side.name}_{'amount' if role in ('in', 'out') else role}")
