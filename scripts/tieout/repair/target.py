"""The table behind one side of a reconciliation, and how that side reads it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.sources import databases
from tieout.sources.options import Options
from tieout.warehouse.connection import Warehouse
from tieout.warehouse.duck import DuckWarehouse

Spec = dict[str, Any]


class NotATableError(TieoutError):
    """The side is read from something in which a row cannot be found by its key."""


@dataclass(frozen=True)
class Target:
    options: Options
    """The source's `meta.tieout`."""
    project: Path
    spec: Spec
    """That of the compare model."""
    side: str
    columns: dict[str, Any]
    """normalize's argument, as is `drop`."""
    drop: dict[str, str] | None = None
    name: tuple[str, ...] = ()
    """For a table of the warehouse, its schema and name."""

    @property
    def key(self) -> list[Spec]:
        return list(self.spec["key"])

    @property
    def fields(self) -> list[Spec]:
        return list(self.spec["fields"])

    @property
    def truth(self) -> str:
        return "left" if self.side == "right" else "right"

    @property
    def place(self) -> str:
        return f"{self.options.table} in {self.options.path or self.options.url_env}"


def target_of(warehouse: Warehouse, spec: Spec, side: str, warehouse_path: Path) -> Target:
    if "sql" in spec[side]:
        raise TieoutError(f"{spec[side]['name']} is read inside compare. Give its normalize a model of its own.")
    graph = warehouse.nodes | warehouse.sources
    node = source = graph.get(spec[side]["id"])
    if node is None:
        raise TieoutError(f"{spec[side]['name']} is no longer in the project. Run `dbt build` again.")
    if warehouse.kind(node) == "normalize":
        mapping = _restored(warehouse.meta(node).get("mapping")) or {}
        parents = node["depends_on"]["nodes"]
        source = graph[parents[0]] if len(parents) == 1 else node
    else:
        types = {column["name"]: column["type"] for column in spec[side]["columns"]}
        columns = {
            name: {"type": type_["name"], "keep_empty": type_["family"] == "text"} for name, type_ in types.items()
        }
        mapping = {"columns": columns, "drop": None}
    if source is None or source["resource_type"] != "source":
        raise NotATableError(f"{node['name']} is not one source, read by normalize")
    if not mapping.get("columns"):
        raise NotATableError(f"the columns of {node['name']} are not known while dbt parses")

    name: tuple[str, ...] = ()
    if not isinstance(warehouse, DuckWarehouse):
        raise NotATableError("tieout writes to a table only from a DuckDB target")
    if given := warehouse.macros.data("_about_node", source)["export"]:
        options = Options.parse(given)
        if not (databases.reads(options) and options.table):
            raise NotATableError(f"{node['name']} is read from {'a query' if options.query else 'files'}")
    else:
        relation = warehouse.relation(source)
        name = (relation.schema, relation.identifier)
        is_table = (
            "select 1 from duckdb_tables() where lower([database_name, "
            "schema_name, table_name]::text) = lower(?::text[]::text)"
        )
        if relation.external or not warehouse.rows(is_table, [[relation.database, *name]]):
            raise NotATableError(f"{node['name']} is read from something other than a table of the warehouse")
        options = Options(path=str(warehouse_path), format="duckdb", table=".".join(name))
    return Target(options, warehouse.project, spec, side, mapping["columns"], mapping["drop"], name)


def changed_since(warehouse: Warehouse, side: str, name: str, run_id: str) -> str | None:
    """The model or source whose options are not the run's. Values must go back by the mapping that they came by."""
    node = warehouse.nodes.get(side)
    runs = warehouse.history("tieout_runs", "run_id = ? and name = ?", [run_id, name])
    if not (node and runs and warehouse.kind(node) == "normalize"):
        return None
    return next(iter(warehouse.macros.items("_remapped_since", node, json.loads(runs[0]["code"] or "{}"))), None)


def _restored(value: Any) -> Any:
    """Undoes the macro `_storable`."""
    if isinstance(value, dict):
        return {key: _restored(item) for key, item in value["pairs"]}
    return [_restored(item) for item in value] if isinstance(value, list) else value
