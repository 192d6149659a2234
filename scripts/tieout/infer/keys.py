"""What the rows of the views `left` and `right` say of a key."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.base.sql import quoted
from tieout.infer.options import SIDES
from tieout.macros import Data
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_SAMPLE_ROWS = 10_000
_COLUMNS_TRIED = {1: 100, 2: 8, 3: 5}
"""By the number of a key's columns."""
_MOST_FULL_SCANS = 6
_KEY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|code|no|nr|num|number|ref|reference|sku|uuid)$)|[a-z](Id|ID|No|Key|Code)$"
)


class Flaws(NamedTuple):
    has_nulls: bool
    has_repeats: bool


def flaws_of(scratch: Scratch, key: Sequence[str], *, is_unique: bool = False) -> Flaws:
    """`is_unique` spares the search for repeats, where the databases allow none."""
    found = [scratch.rows(f"select {_flaws(key, is_unique=is_unique)} from {_rows(side)}")[0] for side in SIDES]
    return Flaws(*map(any, zip(*found, strict=True)))


def proposed_key(scratch: Scratch, columns: Data, options: Data) -> list[str] | None:
    """Columns that are whole and unique in all rows of each side, and pair at least half of the smaller one.

    `columns` are normalize's, by side, and `options` are compare's.
    """
    candidates = _candidates(scratch, columns, options)
    for key in itertools.islice(_unique_in_samples(scratch, candidates), _MOST_FULL_SCANS):
        values = [f"select {', '.join(map(quoted, key))} from {_rows(side)}" for side in SIDES]
        counts = ", ".join(f"(select count(*) from ({query}))" for query in (*values, " intersect ".join(values)))
        if not any(flaws_of(scratch, key)):
            ((left, right, shared),) = scratch.rows(f"select {counts}")
            if shared and 2 * shared >= min(left, right):
                return list(key)
    return None


def _candidates(scratch: Scratch, columns: Data, options: Data) -> list[str]:
    """Those named like a key come first. An amount that happens to be unique identifies nothing."""
    names = []
    for name in columns["left"].keys() & columns["right"].keys() - set(options.get("ignore", ())):
        readings = [columns[side][name] for side in SIDES]
        types = [scratch.macros.type(each.get("type") or each.get("like", "text")) for each in readings]
        is_fit = all(each["family"] not in ("float", "json", "other") and not each["scale"] for each in types)
        is_secret = options.get("fields", {}).get(name, {}).get("sensitive")
        if is_fit and not is_secret and scratch.macros.call("_types_meet", *(each["name"] for each in types)):
            names.append(name)
    order = list(columns["left"])
    return sorted(names, key=lambda name: (not _KEY_NAME.search(name), order.index(name)))


def _unique_in_samples(scratch: Scratch, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """A sample only rules keys out. Those of columns that are all named like keys come before any other."""
    named = [name for name in names if _KEY_NAME.search(name)]
    unique: list[tuple[str, ...]] = []
    for columns, (size, most) in itertools.product((named, names), _COLUMNS_TRIED.items()):
        keys = [key for key in itertools.combinations(columns[:most], size) if key not in unique]
        for side in SIDES:
            if not keys:
                break
            tests = ", ".join(f"true in ({_flaws(key)})" for key in keys)
            flawed = scratch.rows(f"select [{tests}] from (from {_rows(side)} limit {_SAMPLE_ROWS})")[0][0]
            keys = [key for key, is_flawed in zip(keys, flawed, strict=True) if not is_flawed]
        unique += keys
        yield from keys


def _flaws(key: Sequence[str], *, is_unique: bool = False) -> str:
    names = list(map(quoted, key))
    is_null = " or ".join(f"{name} is null" for name in names)
    has_repeats = "false" if is_unique else f"count(distinct row({', '.join(names)})) < count(*)"
    return f"count(*) filter ({is_null}) > 0, {has_repeats}"


def _rows(side: str) -> str:
    return f"(from {Relation(side)} where _outcome is null)"
