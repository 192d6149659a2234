"""`tieout explain`: where one row came from and what became of it. The SQL is in macros/queries."""

import json
from argparse import Namespace
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import duckdb

from tieout.base import terminal
from tieout.base.errors import TieoutError
from tieout.cli import explain_text
from tieout.cli.project import project_of
from tieout.close.folder import Folder
from tieout.macros import Node
from tieout.warehouse.connection import Warehouse
from tieout.warehouse.duck import DuckWarehouse

Answer = dict[str, Any]
Key = tuple[str | bool | None, ...]

_STATUS = {"matched": 0, "accounted_for": 0, "differs": 1, "unexplained": 1, "not_found": 1, "not_checked": 2}


def run(arguments: Namespace) -> int:
    with ExitStack() as stack:
        if (folder := Folder(Path(arguments.name))).exists:
            (warehouse, node), staleness = stack.enter_context(folder.opened()), None
        else:
            warehouse = stack.enter_context(project_of(arguments).open())
            node = warehouse.check(arguments.name).node
            staleness = warehouse.staleness(node)
        kind, question = str(warehouse.kind(node)), _Question(warehouse, node, arguments.key)
        ask = {"compare": _comparison, "stage_ledger": _ledger, "dispositions": _dispositions, "match": _match}[kind]
        found = ask(question)
    if question.has_drifted and _STATUS[found["verdict"]] == 0:
        found["verdict"] = "not_checked"
    warnings = ([staleness] if staleness else []) + question.warnings
    answer = {"name": question.name, "kind": kind, "key": question.named_key, **found, "warnings": warnings}
    for warning in warnings:
        terminal.say(f"warning: {warning}")
    if arguments.json:
        print(json.dumps(answer))
    else:
        explain_text.show(answer)
    return _STATUS[answer["verdict"]]


class _Question:
    """One key, asked of one model."""

    def __init__(self, warehouse: Warehouse, node: Node, words: list[str]) -> None:
        self.warehouse, self.has_drifted = warehouse, False
        self.name: str = node["name"].removesuffix("__compared").removesuffix("__matched")
        warehouse.reading(node)
        question = warehouse.macros.question(node)
        if not question:
            raise TieoutError(
                f"{self.name} was built on no records, so it has none to look up. Check its inputs and build again."
            )
        if not question["key"]:
            raise TieoutError(f"{self.name} has no key, so no row can be looked up. Give {node['name']} a `key`.")
        self.named_key = _named_key(self.name, [column["name"] for column in question["key"]], words)
        self.spec = question["spec"]
        with DuckWarehouse(duckdb.connect(), warehouse.project) as reader:
            self.key: Key = tuple(
                reader.macros.key_text(self.named_key[column["name"]], column["type"]) for column in question["key"]
            )
        self._queries = warehouse.macros.explain(node, question, self.key)
        self.warnings = [
            f"{column['name']} is {column['type']['name']}, which cannot hold "
            f"{terminal.value(self.named_key[column['name']])}."
            for column, text in zip(question["key"], self.key, strict=True)
            if text is False
        ]
        for query in self._queries["drift"]:
            for figure, built, now in warehouse.rows(query):
                self._drifted(f"{figure} was {built} at the build and is now {now}.")
        if "has_changed" in self._queries and warehouse.rows(self._queries["has_changed"])[0][0]:
            self._drifted("the rows with this key have changed since the build.")

    def ask(self, query: str) -> list[dict[str, Any]]:
        return self._in_order(self._queries[query]) if self._queries[query] else []

    @property
    def terms(self) -> dict[str, str]:
        """What each rule of a match asks for."""
        return dict(self._queries["terms"])

    def ask_stage(self, query: str, stage: dict[str, Any], keys: set[Key], new_keys: set[Key]) -> list[dict[str, Any]]:
        return self._in_order(self.warehouse.macros.stage(self.spec, stage, list(keys), list(new_keys))[query])

    def _in_order(self, sql: str) -> list[dict[str, Any]]:
        """Sorted here, as engines differ on where NULL and each letter go."""
        return sorted(self.warehouse.records(sql), key=lambda row: [(cell is None, cell) for cell in row.values()])

    def _drifted(self, sentence: str) -> None:
        self.has_drifted = True
        self.warnings.append(f"{sentence} Run `dbt build` again.")


def _named_key(name: str, columns: list[str], words: list[str]) -> dict[str, str]:
    """A word is COLUMN=VALUE only if it starts with a key column, because a value may hold `=` too."""
    named: dict[str, str] = {}
    plain = []
    for word in words:
        start, equals, value = word.partition("=")
        column = next((column for column in columns if equals and column.lower() == start.lower()), None)
        if column is None:
            plain.append(word)
        else:
            named[column] = value
    if len(words) != len(columns) or len(named) + len(plain) != len(columns):
        raise TieoutError(
            f"{name} has the key {', '.join(columns)}. Give one value for each column, in order or as COLUMN=VALUE."
        )
    return {column: named[column] if column in named else plain.pop(0) for column in columns}


def _comparison(question: _Question) -> Answer:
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


def _match(question: _Question) -> Answer:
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


def _ledger(question: _Question) -> Answer:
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


def _dispositions(question: _Question) -> Answer:
    rows, problems = question.ask("rows"), question.ask("problems")
    for row in rows:
        del row["step"]
    if question.spec["is_declared"] and not rows:
        question.warnings.append("received is a declared count, so a record with no exit leaves no trace.")
    return {"verdict": _accounting_verdict(bool(rows), problems), "rows": rows, "problems": problems}


def _accounting_verdict(is_found: bool, faults: Iterable[object]) -> str:
    return "not_found" if not is_found else "unexplained" if any(faults) else "accounted_for"
