"""Builds a reconciliation again after a repair, to see what it achieved."""

import json
from dataclasses import dataclass
from typing import Any

from tieout.base.errors import TieoutError
from tieout.dbt.project import Project
from tieout.repair.actions import Action
from tieout.repair.judge import register_actions
from tieout.repair.plan import Plan, read_plan
from tieout.warehouse.connection import Warehouse
from tieout.warehouse.duck import DuckWarehouse


@dataclass(frozen=True)
class Rebuild:
    models: list[str]
    variables: dict[str, Any]

    @classmethod
    def of(cls, warehouse: Warehouse, plan: Plan, given: dict[str, Any]) -> "Rebuild":
        """The same batch with the same vars, so that the repair is no second sighting of anything."""
        check = warehouse.owner(plan.node)
        nodes = [check.node, *check.results]
        runs = warehouse.history("tieout_runs", "run_id = ?", [plan.status["run_id"]])
        logged = json.loads(runs[0]["vars"] or "{}") if runs else {}
        return cls([node["name"] for node in nodes], {**given, **logged, "tieout_as_of": plan.status["batch"]})


def reconcile(project: Project, plan: Plan, rebuild: Rebuild) -> tuple[Plan, int]:
    """The new plan, and how many of the old one's keys are now consistent."""
    selection = ["--select", *(f"+{model}" for model in rebuild.models), "--indirect-selection", "buildable"]
    build = project.dbt("build", *selection, "--vars", json.dumps(rebuild.variables, default=str))
    with project.open_file() as warehouse:
        fresh = read_plan(warehouse, plan.node["name"])
        if fresh.status["run_id"] == plan.status["run_id"] or fresh.unusable:
            said = "\n".join((build.stdout.strip() or build.stderr.strip()).splitlines()[-20:])
            raise TieoutError(f"the repair is committed, but reconciling again failed. {fresh.unusable or ''}\n{said}")
        return fresh, len(plan.writes) - _unsettled(warehouse, fresh, plan.writes)


def _unsettled(warehouse: DuckWarehouse, plan: Plan, actions: list[Action]) -> int:
    """How many of the keys compare still sets apart. Breaks cannot say: a batch that is built again forgets its own."""
    register_actions(warehouse, plan.spec, actions)
    queries = warehouse.macros.data(
        "_action_queries", plan.spec, plan.side, compared=warehouse.relation(warehouse.owner(plan.node).node)
    )
    return int(warehouse.rows(queries["unsettled"])[0][0])
