"""Normalized values, back in the form that the target stores.

Nothing here is taken on trust: the writer reads each written row through normalize before it commits.
"""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pytz

from tieout.base.errors import TieoutError, UnreadableError
from tieout.repair.actions import Action, Values
from tieout.repair.target import Spec, Target
from tieout.sources.databases.by_key import Number, Stored
from tieout.sources.names import Names, squeeze
from tieout.warehouse.connection import Warehouse

_NUMBERS = ("integer", "decimal", "float")
_TEXTS = ("text", "any")


@dataclass
class _Column:
    compared: Spec
    options: Spec
    """normalize's, with every default filled in."""
    codes: dict[str | None, list[str | None]]
    """`map`, backwards."""
    units: str | int | None
    """`minor_units`: a number of places, a currency, or the column that holds one."""
    places: dict[str, int]
    """By currency."""
    stored: Stored | None = None


class Mapping:
    def __init__(self, target: Target, warehouse: Warehouse) -> None:
        self._target, self._warehouse = target, warehouse
        readings = warehouse.macros.data("_column_mappings", target.spec, target.columns)
        self._columns: dict[str, _Column] = {}
        for compared in (*target.key, *target.fields):
            own = readings[compared["name"]]
            if own is None:
                raise TieoutError(
                    f"{target.spec[target.side]['name']} does not list the column {compared['name']}, so its mapping "
                    "is not known. List it in columns, or add it to ignore, and run `dbt build` again."
                )
            codes, places = (
                self._codes(own["options"], own["meanings"]),
                warehouse.macros.data("_currency_spellings", own["processor"])["places"],
            )
            self._columns[compared["name"]] = _Column(compared, own["options"], codes, own["units"], places)
        self._names = Names(self._columns)
        self.is_resolved = False
        self._currencies = {
            name: holder for name, column in self._columns.items() if (holder := self._currency(column))
        }

    def changes(self, action: Action) -> Values:
        """The fields to write. An amount in minor units is written again when its currency changes."""
        after, before = action.after or {}, action.before or {}
        return {
            name: before[name] for name, holder in self._currencies.items() if holder in after and name in before
        } | after

    def refusals(self, actions: Iterable[Action]) -> list[str]:
        """A sentence for each column that these actions need, and that cannot be mapped back."""
        key = [column["name"] for column in self._target.key]
        needed: set[str] = set()
        for action in actions:
            needed.update(key, self.changes(action))
        if unknown := sorted(needed - self._columns.keys()):
            return [f"the column {name} is not compared, so it is never written" for name in unknown]
        causes = {name: self._obstacle(name) for name in self._columns if name in needed}
        return [
            f"the {'key ' * (name in key)}column {name} cannot be mapped back: {cause}"
            for name, cause in causes.items()
            if cause
        ]

    def resolve(self, available: Sequence[Stored]) -> None:
        """Finds each column's source in the open table."""
        stored = {column.name: column for column in available}
        names = Names(stored)
        for column in self._columns.values():
            column.stored = None if column.options["sql"] else stored.get(names.find(column.options["source"]) or "")
        for part in self._target.key:
            if self.stored(part["name"]).kind == "float":
                raise TieoutError(
                    f"the key column {part['name']} is a 32-bit float, which finds no row exactly. Use another key."
                )
        self.is_resolved = True

    def stored(self, name: str) -> Stored:
        column = self._columns[name]
        if column.stored is None:
            raise TieoutError(f"it has no column '{column.options['source']}'. Check {column.options['place']}.from.")
        return column.stored

    def has_one_spelling(self, name: str) -> bool:
        options = self._columns[name].options
        return not (self.why_unlistable(name) or any(options[option] for option in ("map", "null_if", "timezone")))

    def why_unlistable(self, name: str) -> str | None:
        """Why the stored values that are read as one value cannot be listed. It knows more once the table is open."""
        column = self._columns[name]
        options, type_ = column.options, column.options["type"]
        causes = {
            "it is computed by sql": options["sql"],
            "it is trimmed": options["trim"] or column.compared["trim"],
            "its letter case is ignored": column.compared["ignore_case"],
            "it is in minor units": options["minor_units"],
            f"it is stored as text and read as {type_['name']}, which can be spelt in many ways": (
                column.stored and column.stored.kind in _TEXTS and type_["family"] != "text"
            ),
        }
        return next((cause for cause, holds in causes.items() if holds), None)

    def spellings(self, name: str, row: Values) -> list[str | None]:
        """Every stored value that may be read as `row[name]`."""
        column, text = self._columns[name], row[name]
        codes = column.codes.get(_meaning(text, column.options["type"]["family"]), [])
        blanks = [None, "", *map(str, column.options["null_if"])] if text is None else []
        # A value that the map does not know stays as it is.
        return list(
            dict.fromkeys([self.encode(name, row), *codes, *blanks, *[text] * bool(codes), *[""] * (None in codes)])
        )

    def encode(self, name: str, row: Values) -> str | None:
        """What to store, for normalize to read `row[name]`."""
        column, stored, text = self._columns[name], self.stored(name), row[name]
        options, family = column.options, column.options["type"]["family"]
        if text is None:
            stand_ins = [*map(str, options["null_if"]), *column.codes.get(None, [])]
            is_taken = None in options["map"] or "" in options["map"]
            return stand_ins[0] if stand_ins and (stored.is_required or is_taken) else None
        if (meaning := _meaning(text, family)) in column.codes:
            code = column.codes[meaning][0]
            return "" if code is None and stored.is_required else code
        if family in _NUMBERS:
            # As a double, the 32-bit 0.1 is another number.
            is_widened = (
                column.compared[self._target.truth]["type"]["name"] == "float" and options["type"]["name"] == "double"
            )
            return self._number(name, repr(float(np.float32(text))) if is_widened else text, row)
        if family == "boolean" and stored.kind in ("number", "any"):
            return Number(int(text == "true"))
        if family in ("date", "timestamp", "timestamptz"):
            try:
                return _time(text, options, stored)
            except OverflowError:
                raise UnreadableError(
                    f"{name} is too near the year 1 or 9999 to be put in its zone. Mend that row."
                ) from None
        return text

    def _obstacle(self, name: str) -> str | None:
        column = self._columns[name]
        if column.compared["sensitive"]:
            return "it is sensitive, so the plan does not hold its values"
        if column.options["sql"]:
            return "it is computed by sql"
        if column.options["negative"]:
            return "its sign is written as DR or CR"
        if shared := next(
            (codes for meaning, codes in column.codes.items() if meaning is not None and len(codes) > 1), None
        ):
            return f"its map gives {' and '.join(map(repr, shared))} one meaning"
        for other, each in self._columns.items():
            if (
                other != name
                and not each.options["sql"]
                and squeeze(each.options["source"]) == squeeze(column.options["source"])
            ):
                return f"{other} is read from the same source column"
        if name not in self._currencies and isinstance(column.units, str) and column.units.upper() not in column.places:
            return "its minor_units depend on a currency that is not compared"
        return None

    def _codes(self, options: Spec, query: str) -> dict[str | None, list[str | None]]:
        meanings = [_spelt(meaning) for meaning in options["map"].values()]
        # A plan says true where a map may say Y.
        in_plan = dict(self._warehouse.rows(query, [meanings])) if meanings else {}
        codes: dict[str | None, list[str | None]] = {}
        for code, meaning in zip(options["map"], meanings, strict=True):
            known = codes.setdefault(_meaning(in_plan[meaning], options["type"]["family"]), [])
            if (spelt := _spelt(code) or None) not in known:
                known.append(spelt)
        return codes

    def _currency(self, column: _Column) -> str | None:
        return self._names.find(column.units) if isinstance(column.units, str) else None

    def _number(self, name: str, text: str, row: Values) -> str:
        column = self._columns[name]
        options, number = column.options, Decimal(text)
        if not number.is_finite():
            return text
        units = (row.get(self._currencies[name]) or "") if name in self._currencies else column.units
        places = column.places.get(units.strip().upper()) if isinstance(units, str) else units or 0
        if places is None:
            raise TieoutError(
                f"{name} is in minor units of a currency that is missing or not in ISO 4217. Mend the true side."
            )
        if places or options["type"]["family"] != "float":
            # Arithmetic would round to Python's 28 digits.
            sign, digits, exponent = number.as_tuple()
            whole, _, fraction = format(Decimal((sign, digits, int(exponent) + places)), "f").partition(".")
            scale = (options["type"]["scale"] or 0) if self.stored(name).kind == "text" and units is None else 0
            text = f"{whole}.{fraction.rstrip('0').ljust(scale, '0')}".rstrip(".")
        elif self.stored(name).kind == "number":
            text = format(number, "f").removesuffix(".0")
        return text.replace(".", options["decimal_mark"] or ".") if self.stored(name).kind == "text" else Number(text)


def _meaning(text: str | None, family: str) -> str | None:
    """One text for 1.50 and 1.5, as the two sides may have different scales."""
    return re.sub(r"(?:\.0*|(\.\d*[1-9])0*)$", r"\1", text) if text and family in _NUMBERS else text


def _spelt(value: object) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else Number(value) if isinstance(value, int) else str(value)


def _time(text: str, options: Spec, stored: Stored) -> str:
    # Python has no infinity, no year past 9999 and no nanoseconds. Such a text goes as it is.
    if not re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,6})?(\+00)?)?", text):
        return text
    clock = datetime.datetime.fromisoformat(text.removesuffix("+00"))
    if stored.kind == "timestamptz":
        return f"{clock}+00"
    local = clock.replace(tzinfo=datetime.UTC).astimezone(pytz.timezone(options["timezone"] or "UTC"))
    is_day = options["type"]["family"] == "date" and clock.time() == datetime.time()
    if stored.kind not in _TEXTS:
        return str(local.replace(tzinfo=None))
    # Only an offset tells apart the two hours that have one name in autumn.
    naive, zone = local.replace(tzinfo=None), pytz.timezone(options["timezone"] or "UTC")
    is_repeated = zone.localize(naive, is_dst=True) != zone.localize(naive, is_dst=False)
    needs_offset = is_repeated or (options["type"]["family"] == "timestamptz" and not options["timezone"])
    if not options["format"]:
        return str(clock.date() if is_day else local if needs_offset else naive)
    layout: str = options["format"][0]
    if not re.search("%-?[HI]", layout) and not is_day and (needs_offset or naive.time() != datetime.time()):
        layout += " %H:%M:%S" + ".%f" * bool(naive.microsecond) + "%z" * needs_offset
    return local.strftime(layout)
