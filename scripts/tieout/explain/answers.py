"""The answer for one key, by the kind of check."""

from collections.abc import Iterable
from typing import Any

from tieout.explain.question import Key, Question
from tieout.macros import Node
from tieout.warehouse.connection import Warehouse

Answer = dict[str, Any]

STATUSES = {"matched": 0, "accounted_for": 0, "differs": 1, "unexplained": 1, "not_found": 1, "not_checked": 2}


def explain(warehouse: Warehouse, node: Node, words: list[str], staleness: str | None) -> Answer:
    kind, question = str(warehouse.kind(node)), Question(warehouse, node, words)
    ask = {"compare": _comparison, "stage_ledger": _ledger, "dispositions": _dispositions, "match": _match}[kind]
    found = ask(question)
    if question.has_drifted and STATUSES[found["verdict"]] == 0:
        found["verdict"] = "not_checked"
    warnings = ([staleness] if staleness else []) + question.warnings
    return {"name": question.name, "kind": kind, "key": question.named_key, **found, "warnings": warnings}


def _comparison(question: Question) -> Answer:
    rows = question.ask("rows")
    outcomes = {row["outcome"] for row in rows}
    if "not_checked" in outcomes:
        verdict = "not_checked"
    elif outcomes - {"matched", "dropped"}:
        verdict = "differs"
    elif outcomes:
        verdict = "matched" if "matched" in outcomes else "accounted_for"
    else:
        verdict = "not_checked" if question.has_drifted else "not_found"
    for row in rows:
        if question.has_drifted and row["outcome"] == "matched":
            row.update(outcome="not_checked", reason=None)
    differences = [
        row | {"delta": None if row["delta"] is None else f"{row['delta']:f}"} for row in question.ask("differences")
    ]
    return {"verdict": verdict, "rows": rows, "differences": differences}


def _match(question: Question) -> Answer:
    rows = sorted(question.ask("rows"), key=lambda row: not row["is_asked"])
    outcomes = {row["outcome"] for row in rows if row["is_asked"]}
    if outcomes - {"matched", "dropped", "not_checked"}:
        verdict = "differs"
    else:
        verdict = next(iter(sorted(outcomes - {"dropped"})), "accounted_for" if outcomes else "not_found")
    rules = {
        row["reason"]: question.terms.get(row["reason"], "a decision") for row in rows if row["outcome"] == "matched"
    }
    nearest = [row | {"failed": row["failed"].splitlines()} for row in question.ask("nearest")]
    return {"verdict": verdict, "rows": rows, "rules": rules, "nearest": nearest}


def _ledger(question: Question) -> Answer:
    spec, key = question.spec, question.key
    # A stage may change the key, so each has its own set of those that the row goes by.
    keys = [{key} for _ in spec["stages"]]

    def follow(stage: Any) -> list[dict[str, Any]]:
        before, after = keys[stage["position"] - 1], keys[stage["position"]]
        events = question.ask_stage("events", stage, before | {key}, after) if stage["position"] else []
        ends = [(event["action"], _take_key(event, "old_key"), _take_key(event, "new_key")) for event in events]
        moves = {(old, new) for action, old, new in ends if action == "changed" and old != new}
        before.update(old for old, new in moves if new in after)
        after.update((before - {old for old, _ in moves}) | {new for _, new in moves})
        return events

    if not question.ask_stage("rows", spec["stages"][0], {key}, {key}):
        for stage in reversed(spec["stages"][1:]):
            keys[stage["position"] - 1] |= keys[stage["position"]]
            follow(stage)
    stages = []
    for stage in spec["stages"]:
        events = follow(stage)
        rows = question.ask_stage("rows", stage, {key}, keys[stage["position"]])
        stages.append({"position": stage["position"], "stage": stage["name"], "rows": rows, "events": events})
    unexplained = (event["reason"] == "unexplained" for stage in stages for event in stage["events"])
    return {"verdict": _accounting_verdict(any(stage["rows"] for stage in stages), unexplained), "stages": stages}


def _take_key(event: dict[str, Any], start: str) -> Key:
    return tuple(event.pop(name) for name in list(event) if name.startswith(start))


def _dispositions(question: Question) -> Answer:
    rows, problems = question.ask("rows"), question.ask("problems")
    for row in rows:
        del row["step"]
    if question.spec["is_declared"] and not rows:
        question.warnings.append("received is a declared count, so a record with no exit leaves no trace.")
    return {"verdict": _accounting_verdict(bool(rows), problems), "rows": rows, "problems": problems}


def _accounting_verdict(is_found: bool, faults: Iterable[object]) -> str:
    return "not_found" if not is_found else "unexplained" if any(faults) else "accounted_for"
