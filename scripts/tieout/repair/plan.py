"""A repair plan, as the warehouse holds it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tieout.databases import quoted
from tieout.errors import TieoutError
from tieout.repair.actions import Action
from tieout.repair.target import Spec, changed_since
from tieout.warehouse import Node, Warehouse

FORMAT_VERSION = 1

_UNSOUND = {
    "broke": "the latest run broke",
    "refused": "the latest batch was refused",
    "unfinished": "the latest run did not finish",
    "empty": "the latest run was on no rows or a sample",
}


@dataclass
class Plan:
    name: str
    node: Node
    spec: Spec
    side: str
    """The one to repair."""
    status: dict[str, Any]
    """Its row in tieout_status."""
    actions: list[Action]
    withheld: list[str]
    unusable: str | None
    """Why it must not be acted on."""

    @property
    def writes(self) -> list[Action]:
        return [action for action in self.actions if action.action != "reprocess"]

    @property
    def about(self) -> dict[str, str]:
        return {"name": self.name, "run_id": self.status["run_id"], "batch": self.status["batch"]}

    def lines(self) -> Iterator[dict[str, object]]:
        return (action.as_json() | {"reason": action.reason} for action in self.actions)

    def export(self, path: Path) -> None:
        # Whoever reads the file must never find half a plan.
        partial = path.with_name(f".{path.name}.partial")
        with partial.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"format_version": FORMAT_VERSION, **self.about, **line}) + "\n" for line in self.lines())
        partial.replace(path)


def read_plan(warehouse: Warehouse, name: str) -> Plan:
    macros = warehouse.macros
    node = _plan_node(warehouse, name)
    compared = warehouse.nodes[macros["_owner"](node)]
    relation, compared_relation = warehouse.reading(node, compared)
    statuses = warehouse.history("tieout_status", "model = ?", [node["name"]])
    spec = macros["_spec_of"](compared_relation, compared)
    if not (statuses and spec and macros["_exists"](relation)):
        raise TieoutError(f"{node['name']} is not built. Run `dbt build`.")
    status = statuses[0]
    unusable = warehouse.staleness(node)
    withheld = [] if unusable else list(macros["_withheld_notes"](node))
    if not unusable and status["verdict"] in _UNSOUND:
        unusable = f"{node['name']} cannot be used: {_UNSOUND[status['verdict']]}. Mend that, and run `dbt build` again."
    elif not unusable and warehouse.rows(f"select 1 from {relation} where run_id <> ? limit 1", [status["run_id"]]):
        unusable = f"{node['name']} is stale: the latest run did not make it. Run `dbt build` again."
    side = side_to_repair(warehouse, node)
    if not unusable and (place := changed_since(warehouse, spec[side]["id"], macros["_name_of"](compared), status["run_id"])):
        unusable = f"the plan is stale: the options of {place} have changed since it was made. Run `dbt build` again."
    return Plan(macros["_name_of"](compared), node, spec, side, status, actions_in(warehouse, node, spec), withheld, unusable)


def side_to_repair(warehouse: Warehouse, node: Node) -> str:
    return "left" if warehouse.macros["_meta_of"](node)["options"].get("truth") == "right" else "right"


def actions_in(warehouse: Warehouse, node: Node, spec: Spec) -> list[Action]:
    key = [column["name"] for column in spec["key"]]
    rows = warehouse.rows(
        f"select action, values_before, values_after, reason, {key_texts(warehouse, node, spec)} "
        f"from {warehouse.relation(node)} as p order by action, {', '.join(f'p.{quoted(column)}' for column in key)}"
    )
    return [
        Action(action, dict(zip(key, texts, strict=True)), before and json.loads(before), after and json.loads(after), reason)
        for action, before, after, reason, *texts in rows
    ]


def key_texts(warehouse: Warehouse, node: Node, spec: Spec) -> str:
    """SQL for the key of a model named p, as text."""
    macros, key = warehouse.macros, [column["name"] for column in spec["key"]]
    types = {column["name"].lower(): column["type"] for column in macros["_columns_of"](warehouse.relation(node))}
    return ", ".join(macros["_as_text"](f"p.{quoted(name)}", types[name.lower()]) for name in key)


def unmasked(warehouse: Warehouse, node: Node, spec: Spec, side: str, writes: list[Action]) -> list[Action]:
    """The writes, with the sensitive values that the run saw: a row in which only those have changed is stale too."""
    macros = warehouse.macros
    fields, key = [field for field in spec["fields"] if field["sensitive"]], [column["name"] for column in spec["key"]]
    if not fields:
        return writes

    def value(column: Spec, form: str) -> str:
        return str(macros[form](column, side, macros["_value"](column, side, "t")))

    joined = " and ".join(
        f"{macros['_exact'](value(column, '_common'), column['type'])} is not distinct from p.{quoted(column['name'])}"
        for column in spec["key"]
    )
    texts = ", ".join(macros["_as_text"](value(field, "_aligned"), field[side]["aligned_type"]) for field in fields)
    target = warehouse.relation((warehouse.nodes | warehouse.sources)[spec[side]["id"]])
    rows = warehouse.rows(
        f"select {key_texts(warehouse, node, spec)}, {texts} "
        f"from {warehouse.relation(node)} as p inner join {target} as t on {joined}"
    )
    seen = {row[: len(key)]: dict(zip((field["name"] for field in fields), row[len(key) :], strict=True)) for row in rows}
    return [
        replace(action, before=action.before | seen.get(tuple(action.key.values()), {})) if action.before else action
        for action in writes
    ]


def _plan_node(warehouse: Warehouse, name: str) -> Node:
    plans = [node for node in warehouse.nodes.values() if warehouse.kind(node) == "repair_plan"]
    found = [node for node in plans if node["name"] == name]
    if not found:
        check = warehouse.check(name)
        found = [node for node in plans if warehouse.macros["_owner"](node) == check["unique_id"]]
    if not found:
        raise TieoutError(f"{name} has no repair plan. Add the model {{{{ tieout.repair_plan(ref('{name}__breaks')) }}}}.")
    if len(found) > 1:
        raise TieoutError(f"{name} has several repair plans. Name one of: {', '.join(sorted(node['name'] for node in found))}.")
    return found[0]
