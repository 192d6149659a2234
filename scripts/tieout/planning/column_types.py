"""Chooses the type in which each side reads a column."""

from collections.abc import Sequence

from tieout.macros import Macros
from tieout.planning.side import Side
from tieout.sources.landed.manifest import UNTYPED

Found = Sequence[tuple[Side, str]]
"""A column, as each side that has it and its header there."""

_HAS_NANOSECONDS = r"regexp_matches(text, ':\d\d[.,]\d{6}0*[1-9]')"
_MEETING = {
    frozenset({"date", "timestamp"}): "timestamp",
    frozenset({"number", "double"}): "double",
    frozenset({"number", "float"}): "float",
    frozenset({"float", "double"}): "double",
    frozenset({"number", "boolean"}): "boolean",
}


def choose_types(macros: Macros, found: Found, *, is_key: bool, propose: bool) -> list[str]:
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
        name = number_type(texts, is_key=is_key)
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
    return None


def number_type(found: Found, *, is_key: bool) -> str:
    """Wide enough for every digit that occurs, with room to grow."""
    marks = [None if is_key else side.column_options(header, "double").get("decimal_mark") for side, header in found]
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
    if any(values.has_offsets() for values in columns):
        return "timestamptz"
    return "timestamp" if any(values.first("contains(text, ':')") for values in columns) else "date"
