"""tieout repair: shows a repair plan, or applies it and reconciles again."""

import json
from argparse import Namespace
from typing import Any

from tieout.base.terminal import counted, say, show, show_table, value
from tieout.cli.project import project_of
from tieout.repair.actions import Action, Values
from tieout.repair.plan import Plan
from tieout.repair.repairing import Repair

_SHOWN = 20


def run(arguments: Namespace) -> int:
    repair = Repair(project_of(arguments), arguments.name, arguments.out, applies=arguments.apply)
    if not arguments.json:
        _show_plan(repair.plan, repair.report, arguments.apply)
    lines = list(repair.plan.lines()) if arguments.json else []
    try:
        if decisions := repair.apply():
            for line, decision in zip(
                (line for line in lines if line["action"] != "reprocess"), decisions, strict=False
            ):
                line["decision"] = decision
            if not arguments.json:
                stale = [action for action, each in zip(repair.actions, decisions, strict=True) if each == "stale"]
                _show_decisions(repair.report, stale)
            if not arguments.no_reconcile:
                say("Reconciling again...")
                repair.reconcile()
                if not arguments.json:
                    _show_after(repair.report["after"], len(decisions))
    finally:
        # A caller must learn of a commit even if the build after it fails.
        if arguments.json and (repair.report["applied"] or not repair.actions):
            print(json.dumps(repair.report | {"actions": lines}))
    return 0 if repair.is_done else 1


def _summary(planned: dict[str, int]) -> str:
    return ", ".join(f"{count:,} to {action}" for action, count in planned.items()) or "nothing planned"


def _values(values: Values) -> str:
    return ", ".join(f"{name}={value(text)}" for name, text in values.items())


def _change(action: Action) -> str:
    if action.action == "update":
        before = action.before or {}
        return ", ".join(
            f"{name}: {value(before.get(name))} -> {value(text)}" for name, text in (action.after or {}).items()
        )
    return action.reason or _values(action.after or action.before or {})


def _show_plan(plan: Plan, report: dict[str, Any], applies: bool) -> None:
    show(
        f"{plan.name}, batch {report['batch']}: "
        f"{_summary(report['planned'])} for {report['target'] or plan.spec[plan.side]['name']}."
    )
    show_table([f"  {action.action}", _values(action.key), _change(action)] for action in plan.actions[:_SHOWN])
    if len(plan.actions) > _SHOWN:
        show(f"  and {len(plan.actions) - _SHOWN:,} more, in {plan.node['name']}")
    for note in plan.withheld:
        show(note)
    for refusal in report["refusals"]:
        show(f"--apply would refuse: {refusal}.")
    if "not_a_table" in report:
        show(f"The target is not a table: {report['not_a_table']}.")
    if "out" in report:
        show(f"The plan is in {report['out']}.")
    elif plan.writes and not applies and not report["refusals"]:
        show(
            "Nothing was changed. "
            f"--apply writes {'this to the table' if report['target'] else 'the plan as JSON Lines'}."
        )


def _show_decisions(report: dict[str, Any], stale: list[Action]) -> None:
    counts = report["decisions"]
    show(f"Committed: {counts['write']:,} written, {counts['already_done']:,} already done, {counts['stale']:,} stale.")
    for action in stale[:_SHOWN]:
        show(f"  left alone, as it has changed since the plan: {_values(action.key)}")
    show(f"The record is in {report['record']}.")


def _show_after(after: dict[str, Any], planned: int) -> None:
    show(
        f"Now consistent: {after['consistent']:,} of {counted(planned, 'key')}. "
        f"Verdict: {after['verdict']}; {_summary(after['planned'])}."
    )
    for note in after["withheld"]:
        show(note)
