"""Lands, of a model and its production relation on another engine, the rows that are not plainly the same."""

import itertools
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from tieout.base.errors import TieoutError
from tieout.base.sql import quoted
from tieout.comparison.pairs import TablePair
from tieout.comparison.scope import Scope
from tieout.infer.options import SIDES, Reading
from tieout.macros import Data, Node
from tieout.sources import names
from tieout.sources.databases import duckdb_file
from tieout.sources.options import Options
from tieout.sources.store.manifest import Manifest
from tieout.warehouse.connection import Warehouse
from tieout.warehouse.scratch import Scratch

_ROWS_AT_ONCE = 50_000
_MOST_DIGITS = 38


def land(
    warehouse: Warehouse, scope: Scope, nodes: Sequence[Node], pair: TablePair, scratch: Scratch
) -> list[dict[str, str]]:
    """Returns the types of each side's columns."""
    sides = {
        side: warehouse.macros.data("_column_texts", warehouse.relation(node))
        for side, node in zip(SIDES, nodes, strict=True)
    }
    for side in sides.values():
        if not side["types"]:
            raise TieoutError(f"{side['relation']} does not exist. Build it first.")
    asked = scope.narrowed(pair.name, {}, [name for side in sides.values() for name in side["types"]])
    # Names are paired as the comparison will pair them.
    partners = names.pair(*(list(side["types"]) for side in sides.values()))
    known = names.Names(partners)
    ignored = set(map(known.find, asked.ignore))
    shared = {name: other for name, other in partners.items() if name not in ignored}
    keys = [[known.find(name) or name for name in key] for key in ([asked.key] if asked.key else pair.keys)]
    query = warehouse.macros.text("_unsettled_rows", sides, shared, [key for key in keys if shared.keys() >= set(key)])
    path = scratch.folder / "unsettled.duckdb"
    path.unlink(missing_ok=True)
    with duckdb.connect(path, config={"autoinstall_known_extensions": False}) as connection:
        _keep(connection, *warehouse.fetch(query))
        settled = set()
        for name, side in sides.items():
            how = {"format": "duckdb", "table": name}
            part = scratch.service.lander.land_table(
                Options.parse({"path": str(path), **how}), partial(_land, connection, side, name == "left")
            )
            part.name = str(side["relation"])
            pair.readings[name] = Reading(str(path), name, {option: [value] for option, value in how.items()})
            settled.add(warehouse.rows(f"select count(*) from {side['relation']}")[0][0] - part.landed.manifest.rows)
    if len(settled) > 1:
        raise TieoutError("a relation changed while it was read. Try again when its build is done.")
    (pair.settled,) = settled
    return [{name: type_["name"] for name, type_ in side["types"].items()} for side in sides.values()]


def _keep(connection: duckdb.DuckDBPyConnection, columns: list[str], rows: Any) -> None:
    schema = pa.schema([("is_left", pa.bool_()), *((name.lower(), pa.string()) for name in columns[1:])])
    connection.from_arrow(schema.empty_table()).create("texts")
    while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        connection.from_arrow(pa.table(list(map(list, zip(*batch, strict=True))), schema=schema)).insert_into("texts")


def _land(connection: duckdb.DuckDBPyConnection, side: Data, is_left: bool, target: Path) -> Manifest:
    types = side["types"]
    items = [f"{_typed(f'cell_{at}', type_)} as {quoted(name)}" for at, (name, type_) in enumerate(types.items(), 1)]
    manifest = duckdb_file.land(connection, f"(select {', '.join(items)} from texts where is_left = {is_left})", target)
    for column, type_ in zip(manifest.columns, types.values(), strict=True):
        if type_["family"] == "decimal" and column.type == "VARCHAR":
            column.kind, column.is_number = "number", "true"
    manifest.has_nulls = True
    return manifest


def _typed(cell: str, type_: Data) -> str:
    """What DuckDB would round, or does not know, stays text."""
    is_wide = type_["family"] == "decimal" and not 0 < (type_["precision"] or 0) <= _MOST_DIGITS
    if is_wide or type_["family"] == "other":
        return cell
    if type_["family"] in ("date", "timestamp", "timestamptz"):
        # DuckDB would pass over the BC that PostgreSQL writes last.
        cell = rf"regexp_replace({cell}, '^([\d-]+)(.*) BC', '\1 (BC)\2')"
    return f"unhex({cell})" if type_["family"] == "blob" else f"cast({cell} as {type_['name']})"
