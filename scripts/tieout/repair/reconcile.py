"""Builds a reconciliation again after a repair, to see what it achieved."""

import json
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from tieout.errors import TieoutError
from tieout.project import Project
from tieout.repair.actions import Action
from tieout.repair.plan import Plan, read_plan
from tieout.warehouse import Warehouse


@dataclass(frozen=True)
class Rebuild:
    models: list[str]
    variables: dict[str, Any]

    @classmethod
    def of(cls, warehouse: Warehouse, plan: Plan, given: dict[str, Any]) -> "Rebuild":
        """The same batch with the same vars, so that the repair is no second sighting of anything."""
        owner = warehouse.macros["_owner"]
        nodes = [node for node in warehouse.nodes.values() if warehouse.kind(node) and owner(node) == owner(plan.node)]
        runs = warehouse.history("tieout_runs", "run_id = ?", [plan.status["run_id"]])
        logged = json.loads(runs[0]["vars"] or "{}") if runs else {}
        return cls([node["name"] for node in nodes], {**given, **logged, "tieout_as_of": plan.status["batch"]})


def reconcile(project: Project, plan: Plan, rebuild: Rebuild) -> tuple[Plan, int]:
    """The new plan, and how many of the old one's keys are now consistent."""
    selection = ["--select", *(f"+{model}" for model in rebuild.models), "--indirect-selection", "buildable"]
    build = project.dbt("build", *selection, "--vars", json.dumps(rebuild.variables, default=str))
    with project.open() as warehouse:
        fresh = read_plan(warehouse, plan.node["name"])
        if fresh.status["run_id"] == plan.status["run_id"] or fresh.unusable:
            said = "\n".join((build.stdout.strip() or build.stderr.strip()).splitlines()[-20:])
            raise TieoutError(f"the repair is committed, but reconciling again failed. {fresh.unusable or ''}\n{said}")
        return fresh, len(plan.writes) - _unsettled(warehouse, fresh, plan.writes)


def _unsettled(warehouse: Warehouse, plan: Plan, actions: list[Action]) -> int:
    """How many of the keys compare still sets apart. Breaks cannot say: a batch that is built again forgets its own."""
    macros, spec = warehouse.macros, plan.spec
    texts, keys = {}, []
    for at, column in enumerate(spec["key"]):
        texts[f"key_{at}"] = pa.array([action.key[column["name"]] for action in actions], pa.string())
        keys.append(
            f"unhex(r.key_{at})" if column["type"]["family"] == "blob" else macros["_cast"](f"r.key_{at}", column["type"])
        )
    warehouse.connection.register("repaired", pa.table(texts))
    pairs = zip(macros["_key_ids"](spec, keys), macros["_key_ids"](spec, macros["_kept_keys"](spec)), strict=True)
    query = f"""
        select count(*) from repaired as r
        semi join (
            select * from {warehouse.relation(warehouse.nodes[macros["_owner"](plan.node)])}
            where coalesce(_left_outcome, _right_outcome) not in ('matched', 'dropped')
        ) on {" and ".join(f"({ours}) is not distinct from ({theirs})" for ours, theirs in pairs)}
    """
    return int(warehouse.rows(query)[0][0])
