"""The fields of a struct or map as columns with dotted names, which is how the JSON reader gives an object's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import duckdb

from tieout.base import limits
from tieout.base.sql import quoted
from tieout.sources.names import fold
from tieout.sources.store.folder import Landed
from tieout.sources.store.manifest import Column
from tieout.sources.store.query import rows_of


def asked_of(column: Column, names: Sequence[str]) -> list[str]:
    """What follows the column's name in those names that could be fields of it."""
    if not column.type.startswith(("STRUCT(", "MAP(")) or column.type.endswith("]"):
        return []
    size = len(column.name) + 1
    return [name[size:] for name in names if fold(name[:size]) == fold(f"{column.name}.")]


def fields_of(landed: Landed, column: Column, asked: Sequence[str]) -> list[Column]:
    """Every field, at any depth. A map of plain values also has the `asked` keys, as a key that no row has is empty."""
    return list(_fields(landed, column, duckdb.sqltype(column.type), asked))


def _fields(landed: Landed, column: Column, type_: Any, asked: Sequence[str]) -> Iterator[Column]:
    inner = dict(type_.children) if type_.id in ("struct", "map") else {}
    if type_.id == "map" and inner["key"] == "VARCHAR":
        value = quoted(column.stored) + "".join(f"[${position}]" for position in range(1, len(column.path) + 1))
        query = f"select distinct unnest(map_keys({value})) from landed order by 1 limit {limits.COLUMNS + 1}"
        keys = [key for (key,) in rows_of(landed.rows, query, column.path)]
        limits.check_columns(len(keys))
        if not column.path and inner["value"].id not in ("struct", "map"):
            known = set(map(fold, keys))
            keys += [key for key in asked if fold(key) not in known]
        inner = dict.fromkeys(keys, inner["value"])
    elif type_.id != "struct":
        yield replace(column, type=str(type_))
        return
    for key, field_type in inner.items():
        yield from _fields(
            landed, replace(column, name=f"{column.name}.{key}", title="", path=[*column.path, key]), field_type, asked
        )
