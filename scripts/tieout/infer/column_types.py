"""Chooses the type and the options with which each side reads a column."""

from collections.abc import Sequence
from typing import Any

from tieout.infer.side import TIMES, Side
from tieout.macros import Macros
from tieout.sources.store.manifest import BINARY_TEXT, UNTYPED

Found = Sequence[tuple[Side, str]]
"""A column, as each side that has it and its header there."""

_HAS_NANOSECONDS = r"regexp_matches(text, ':\d\d[.,]\d{6}0*[1-9]')"
# PostgreSQL's times end in the year 294276, and DuckDB's in 294247.
_IS_TOO_LATE = "text[7] = '-' and text >= '294247'"
_NUMBER_KINDS = ("number", "double", "float")
_AS_LIKE = {"type": "like"}
_MEETING = {
    frozenset({"date", "timestamp"}): "timestamp",
    frozenset({"number", "double"}): "double",
    frozenset({"number", "float"}): "float",
    frozenset({"float", "double"}): "double",
    frozenset({"number", "boolean"}): "boolean",
}


def options_for(found: Found, types: Sequence[str]) -> list[dict[str, Any]]:
    return [side.column_options(header, name) for (side, header), name in zip(found, types, strict=True)]


def choose_options(
    macros: Macros, found: Found, *, is_key: bool, is_measured: bool, propose: bool
) -> list[dict[str, Any]]:
    """normalize's options for a column of both sides. `is_measured` says that a tolerance or a total needs its type."""
    if not all(side.export.has_nulls and side.kind(header) != UNTYPED for side, header in found):
        return options_for(found, choose_types(macros, found, is_key=is_key, propose=propose))
    types = choose_types(macros, found, is_key=is_key, propose=propose, strict=True)
    family = macros.type(types[0])["family"]
    kinds = [_declared(macros, side, header) for side, header in found]
    is_spelt = any(side.spells_numbers(header) for side, header in found)
    like = None
    if not any(kinds) and family not in TIMES and not (is_measured or is_spelt):
        # That both sides' text looks like numbers makes it none.
        types, family = ["text"] * len(found), "text"
    if family == "text" and not all(side.stored_type(header) for side, header in found):
        if _are_bytes(found):
            return [options | {"like": "blob"} for options in options_for(found, types)]
        if not is_key and "text" in kinds and (kind := next((k for k in kinds if k in _NUMBER_KINDS), None)):
            name = number_type(found, is_key=False, strict=True) if kind == "number" else kind
            if name != "text" and not _doubt(name, found, is_key=False):
                types, like = [name] * len(found), name
    elif family not in ("text", "json") and not is_spelt:
        like = next(
            (
                name
                for (side, header), name in zip(found, types, strict=True)
                if not side.stored_type(header) and side.values(header).has_misspelt(family)
            ),
            None,
        )
    if like and is_key:
        types, like = ["text"] * len(found), None
    like = None if is_measured else like
    # A project must be ready for bytes that come later. One comparison need not look for them in every cell.
    strict = types[0] != "text" or propose or any(side.may_hold_bytes(header) for side, header in found)
    readings = [
        side.column_options(header, like or name, strict=strict)
        for (side, header), name in zip(found, types, strict=True)
    ]
    if like and all("strict" in options for options in readings):
        return [{_AS_LIKE.get(key, key): value for key, value in each.items() if key != "strict"} for each in readings]
    return readings


def _declared(macros: Macros, side: Side, header: str) -> str | None:
    return macros.type(name)["name"] if (name := side.stored_type(header)) else side.kind(header)


def _are_bytes(found: Found) -> bool:
    """Parquet's binary that is all text may be either, and is what the other side is."""
    sure = [(side, header) for side, header in found if side.export.type_of(header) != BINARY_TEXT]
    return any(side.may_hold_bytes(header) and side.values(header).has_bytes() for side, header in sure) and all(
        side.values(header).has_only_bytes() for side, header in sure
    )


def choose_types(macros: Macros, found: Found, *, is_key: bool, propose: bool, strict: bool = False) -> list[str]:
    """Text stays text unless a source gives it a type or, with `propose`, every value suggests one."""
    stored = [macros.type(name) if (name := side.stored_type(header)) else None for side, header in found]
    if all(stored):
        are_text = [type_["name"] == "text" or type_.get("is_text") for type_ in stored if type_]
        names = [type_["name"] for type_ in stored if type_]
        return ["text"] * len(names) if "text" in names and all(are_text) else names
    given = next(filter(None, stored), None)
    texts = [column for column, type_ in zip(found, stored, strict=True) if not type_]
    kinds = {kind for side, header in texts if (kind := _kind(side, header))}
    if given and kinds == {"json"} and given["is_nested"]:
        name = "json"
    elif (
        given
        and given["name"].endswith("_ns")
        and any(side.values(header).first(_HAS_NANOSECONDS) for side, header in texts)
    ):
        name = given["name"]
    elif given:
        name = "text" if given["family"] in ("other", "blob") else given["name"].removesuffix("_ns")
        name = "timestamp" if name == "date" and "timestamp" in kinds else name
    elif kinds == {"timestamp", "timestamptz"}:
        # The side with no zone is rejected until it is given one.
        name = "timestamptz"
    elif kinds:
        name = next(iter(kinds)) if len(kinds) == 1 else _MEETING.get(frozenset(kinds), "text")
    else:
        name = _proposed(texts) if propose and not is_key else "text"
    if name == "number":
        name = number_type(texts, is_key=is_key, strict=strict)
    if name != "text" and (doubt := _doubt(name, texts, is_key=is_key)):
        found[0][0].warn(f"'{found[0][1]}' is compared as text, because {doubt}. --type says otherwise.")
        name = "text"
    return [type_["name"] if type_ and name != "text" else name for type_ in stored]


def _kind(side: Side, header: str) -> str | None:
    kind = side.kind(header)
    return None if kind == UNTYPED else kind


def _doubt(name: str, texts: Found, *, is_key: bool) -> str | None:
    """Why the values do not suit the type that their sources suggest, if they do not."""
    for side, header in texts:
        values, kind = side.values(header), _kind(side, header)
        if is_key and kind in (None, "text") and not values.convert_back(name):
            return f"{side.label} does not write this key as a {name} would be written"
        if (
            kind == "number"
            and name not in ("double", "float")
            and not values.are_bare_numbers
            and values.first("lower(ltrim(text, '-')) in ('nan', 'inf', 'infinity')")
        ):
            return f"{side.label} has NaN or an infinity in it"
        if kind == "timestamp" and values.first(_HAS_NANOSECONDS):
            return f"{side.label} has times finer than a microsecond"
        if kind and name.startswith("timestamp") and values.first(_IS_TOO_LATE):
            return f"{side.label} has times after the year 294246"
    return None


def number_type(found: Found, *, is_key: bool, strict: bool = False) -> str:
    """Wide enough for every digit that occurs, with room to grow."""
    marks = [
        None if is_key else side.column_options(header, "double", strict=strict).get("decimal_mark")
        for side, header in found
    ]
    digits = [side.values(header).digits(mark) for (side, header), mark in zip(found, marks, strict=True)]
    whole, places = max(each.whole for each in digits), max(each.places for each in digits)
    if places or max(each.places_written for each in digits) > 1:
        places = max(places, 2)
    if whole + places > 38:
        return "text"
    if not places and whole <= 18:
        return "bigint"
    return f"decimal({18 if whole + places <= 15 else 38},{places})"


def _proposed(found: Found) -> str:
    columns = [values for side, header in found if (values := side.values(header)).first("true")]
    if not columns:
        return "text"
    if all(values.all("lower(text) in ('true', 'false', 'yes', 'no', 'y', 'n')") for values in columns):
        return "boolean"
    if all(values.are_numbers() for values in columns):
        return "number" if len({sign for values in columns for sign in values.currency_signs()}) <= 1 else "text"
    if not all(values.are_dates() for values in columns):
        return "text"
    if not any(values.first("contains(text, ':')") for values in columns):
        return "date"
    name = "timestamptz" if any(values.has_offsets() for values in columns) else "timestamp"
    return name + "_ns" * any(values.first(_HAS_NANOSECONDS) for values in columns)
