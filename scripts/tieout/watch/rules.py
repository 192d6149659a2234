"""A reconciliation as it was last built. This is all that the watcher takes from the warehouse."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from tieout.base.errors import TieoutError
from tieout.macros import Node
from tieout.repair.mapping import Mapping
from tieout.repair.target import NotATableError, Spec, Target, changed_since, target_of
from tieout.sources.landing.fetching import Fetching
from tieout.sources.landing.service import Service, folder_beside
from tieout.sources.store.manifest import Manifest
from tieout.warehouse.duck import DuckWarehouse

SIDES = ("left", "right")

# dbt's graph does not say which of breaks' arguments a seed was, but its columns do.
_DECISION_COLUMNS = {"accepted": {"accepted_by", "until"}, "migrations": {"starts", "ends"}}


@dataclass(frozen=True)
class Side:
    target: Target
    meta: dict[str, Any]
    fetching: Fetching
    """What dbt compiled for the side's model, reading fetched rows in place of the whole source."""
    landed: Manifest
    """The source's columns, as that SQL expects them."""


@dataclass(frozen=True)
class Rules:
    name: str
    spec: Spec
    sides: dict[str, Side]
    decisions: dict[str, pa.Table]
    """By argument of the macro `breaks`."""
    most_deletes: dict[str, float]
    """By the side that a repair plan mends, what its max_deletes allows."""
    forbidden: dict[str, dict[str, str]]
    """By the side to mend, the reason for each action that the build's findings rule out."""

    @property
    def key(self) -> list[str]:
        return [column["name"] for column in self.spec["key"]]


def read_rules(warehouse: DuckWarehouse, name: str, warehouse_path: Path) -> Rules:
    check = warehouse.check(name)
    name, node = check.name, check.node
    if warehouse.kind(node) != "compare":
        raise TieoutError(f"{name} is not made by tieout.compare. Name a reconciliation of two database tables.")
    spec = warehouse.macros.data("_compared_spec", node)
    if not spec["key"]:
        raise TieoutError(f"{name} has no key, so a message cannot name a record. Set compare's key.")
    sides = {side: _side(warehouse, name, spec, side, warehouse_path) for side in SIDES}
    guards = warehouse.macros.data("_repair_limits", node, spec, warehouse.results(node, "repair_plan"))
    return Rules(
        name,
        spec,
        sides,
        _decisions(warehouse, node),
        guards["most_deletes"] or {"right": math.inf},
        guards["forbidden"],
    )


def check_key(target: Target, mapping: Mapping) -> None:
    for column in target.key:
        family = column["type"]["family"]
        cause = mapping.why_unlistable(column["name"]) or (
            family in ("float", "json", "blob", "other") and f"it is {family}"
        )
        if cause:
            raise TieoutError(
                f"the key column {column['name']} of {target.spec[target.side]['name']} "
                "cannot be mapped back to its source: "
                f"{cause}. A row could look missing, so watch a reconciliation that reads the key as it is stored."
            )


def _side(warehouse: DuckWarehouse, name: str, spec: Spec, side: str, warehouse_path: Path) -> Side:
    model = spec[side]["name"]
    try:
        target = target_of(warehouse, spec, side, warehouse_path)
        if target.name:
            raise NotATableError(f"{model} is read from a table of the warehouse, which would have to stay locked")
    except NotATableError as error:
        raise TieoutError(
            f"{error}. To be watched, a side must normalize a source with meta.tieout and a table."
        ) from None
    if place := changed_since(warehouse, spec[side]["id"], name, spec["batch"]["run_id"]):
        raise TieoutError(f"the options of {place} have changed since {name} was built. Run `dbt build` again.")
    check_key(target, Mapping(target, warehouse))
    node = warehouse.nodes[spec[side]["id"]]
    filed = Service(folder_beside(warehouse_path)).fetching(node["relation_name"])
    if filed is None:
        raise TieoutError(f"the SQL that dbt compiled for {model} is not beside the warehouse. Run `dbt build` again.")
    fetching, landed = filed
    if fetching is None:
        raise TieoutError(
            f"{model} has SQL of its own round normalize, which may change a key. Use the options sql and drop."
        )
    return Side(target, warehouse.meta(node), fetching, landed)


def _decisions(warehouse: DuckWarehouse, check: Node) -> dict[str, pa.Table]:
    found: dict[str, pa.Table] = {}
    for node in warehouse.results(check, "breaks"):
        for parent in set(node["depends_on"]["nodes"]) - {check["unique_id"]}:
            relation = warehouse.relation((warehouse.nodes | warehouse.sources)[parent])
            table = warehouse.connection.sql(f"select * from {relation}").to_arrow_table()
            names = {name.lower() for name in table.column_names}
            found |= {argument: table for argument, columns in _DECISION_COLUMNS.items() if columns <= names}
    return found
