"""One repair of a project's reconciliation: its plan, the writes, and the build after them."""

from collections import Counter
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.dbt.project import Project
from tieout.repair import record, writer
from tieout.repair.plan import Plan, read_plan, unmasked
from tieout.repair.reconcile import Rebuild, reconcile
from tieout.repair.target import NotATableError, target_of


class Repair:
    """`report` and `is_done` follow each step."""

    def __init__(self, project: Project, name: str, out: str | None, *, applies: bool) -> None:
        """It writes nothing but the plan's file: to `out`, or beside the warehouse if no table can take the plan."""
        self._project = project
        self.report: dict[str, Any] = {"applied": False}
        # It is closed before anything is written, as it may be the target, and dbt needs it.
        with project.open() as warehouse:
            self.plan = plan = read_plan(warehouse, name)
            if plan.unusable:
                raise TieoutError("\n".join([plan.unusable, *plan.withheld]))
            try:
                target = target_of(warehouse, plan.spec, plan.side, project.warehouse_path)
            except NotATableError as error:
                target, self.report["not_a_table"] = None, str(error)
            self.actions = (
                unmasked(warehouse, plan.node, plan.spec, plan.side, plan.writes) if applies and target else []
            )
            self._rebuild = Rebuild.of(warehouse, plan, project.variables)
        self._target, self.is_done = target, not (plan.actions or plan.withheld)
        self.report |= {**plan.about, "target": target and target.place, **_planned(plan)}
        self.report["refusals"] = writer.refusals(target, plan.writes) if target and not applies else []
        if out or (applies and not target):
            path = Path(out or project.warehouse_path.with_name(f"{plan.node['name']}.jsonl"))
            plan.export(path)
            self.report["out"] = str(path)

    def apply(self) -> list[str]:
        """What became of each of `actions`."""
        if not (self._target and self.actions):
            return []
        plan, path = self.plan, record.path_beside(self._project.warehouse_path)
        decisions = record.apply_on_record(path, plan.about, self._target, self.actions)
        self.report |= {"applied": True, "decisions": Counter(decisions), "record": str(path)}
        self.is_done = "stale" not in decisions and len(self.actions) == len(plan.actions) and not plan.withheld
        return list(decisions)

    def reconcile(self) -> None:
        fresh, consistent = reconcile(self._project, self.plan, self._rebuild)
        after = {"run_id": fresh.status["run_id"], "consistent": consistent, "verdict": fresh.status["verdict"]}
        self.report["after"] = after | _planned(fresh)
        self.is_done = not (fresh.actions or fresh.withheld)


def _planned(plan: Plan) -> dict[str, Any]:
    return {"planned": Counter(action.action for action in plan.actions), "withheld": plan.withheld}
