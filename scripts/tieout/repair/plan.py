"""A repair plan, as the warehouse holds it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.macros import Node
from tieout.repair.actions import Action
from tieout.repair.target import Spec
from tieout.warehouse.connection import Warehouse

FORMAT_VERSION = 1

_UNSOUND = {
    "broke": "the latest run broke",
    "refused": "the latest batch was refused",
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
            file.writelines(
                json.dumps({"format_version": FORMAT_VERSION, **self.about, **line}) + "\n" for line in self.lines()
            )
        partial.replace(path)


def read_plan(warehouse: Warehouse, name: str) -> Plan:
    node = _plan_node(warehouse, name)
    check = warehouse.owner(node)
    relation, _ = warehouse.reading(node, check.node)
    status, spec = warehouse.standing(node).status, warehouse.macros.data("_compared_spec", check.node)
    if not (status and spec and warehouse.columns(relation)):
        raise TieoutError(f"{node['name']} is not built. Run `dbt build`.")
    unusable = warehouse.staleness(node)
    withheld = [] if unusable else warehouse.macros.items("_withheld_repairs", node)
    if not unusable and status["verdict"] in _UNSOUND:
        unusable = (
            f"{node['name']} cannot be used: {_UNSOUND[status['verdict']]}. Mend that, and run `dbt build` again."
        )
    elif not unusable and warehouse.rows(f"select 1 from {relation} where run_id <> ? limit 1", [status["run_id"]]):
        unusable = f"{node['name']} is stale: the latest run did not make it. Run `dbt build` again."
    side = "left" if warehouse.meta(node)["options"].get("truth") == "right" else "right"
    return Plan(check.name, node, spec, side, status, actions_in(warehouse, node, spec), withheld, unusable)


def actions_in(warehouse: Warehouse, node: Node, spec: Spec) -> list[Action]:
    key = [column["name"] for column in spec["key"]]
    query = warehouse.macros.text(
        "_rows_by_key", spec, warehouse.relation(node), ["action", "values_before", "values_after", "reason"]
    )
    actions = [
        Action(
            action,
            dict(zip(key, texts, strict=True)),
            before and json.loads(before),
            after and json.loads(after),
            reason,
        )
        for *texts, action, before, after, reason in warehouse.rows(query)
    ]
    return sorted(actions, key=lambda action: action.action)


def unmasked(warehouse: Warehouse, node: Node, spec: Spec, side: str, writes: list[Action]) -> list[Action]:
    """The writes, with the sensitive values that the run saw: a row in which only those have changed is stale too."""
    names, width = [field["name"] for field in spec["fields"] if field["sensitive"]], len(spec["key"])
    if not names:
        return writes
    rows = warehouse.rows(warehouse.macros.text("_rows_by_key", spec, warehouse.relation(node), side=side))
    seen = {row[:width]: dict(zip(names, row[width:], strict=True)) for row in rows}
    return [
        replace(action, before=action.before | seen.get(tuple(action.key.values()), {})) if action.before else action
        for action in writes
    ]


def _plan_node(warehouse: Warehouse, name: str) -> Node:
    found = [
        node for node in warehouse.nodes.values() if node["name"] == name and warehouse.kind(node) == "repair_plan"
    ]
    found = found or warehouse.results(warehouse.check(name).node, "repair_plan")
    if not found:
        raise TieoutError(
            f"{name} has no repair plan. Add the model {{{{ tieout.repair_plan(ref('{name}__breaks')) }}}}."
        )
    if len(found) > 1:
        raise TieoutError(
            f"{name} has several repair plans. Name one of: {', '.join(sorted(node['name'] for node in found))}."
        )
    return found[0]
