"""`tieout explain`: where one row came from and what became of it."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from tieout.base import terminal
from tieout.cli.project import project_of
from tieout.close.folder import Folder
from tieout.explain.answers import STATUSES, explain
from tieout.report.verdicts import arrivals
from tieout.runlog.chain import as_record

_VERDICTS = {
    "matched": "matched",
    "accounted_for": "is accounted for",
    "differs": "did not match",
    "unexplained": "is not accounted for",
    "not_found": "is in none of the inputs",
    "not_checked": "was not checked: it is outside the batch's slice, or the inputs have changed since the build",
}


def run(arguments: Namespace) -> int:
    if (folder := Folder(Path(arguments.name))).exists:
        with folder.opened() as (warehouse, node):
            answer = explain(warehouse, node, arguments.key, None)
    else:
        with project_of(arguments).open() as warehouse:
            model = warehouse.check(arguments.name)
            answer = explain(warehouse, model.node, arguments.key, warehouse.staleness(model.node))
            for record in warehouse.standing(model.node).records[:1]:
                answer["warnings"] += arrivals(warehouse, model, as_record(record))
    for warning in answer["warnings"]:
        terminal.say(f"warning: {warning}")
    if arguments.json:
        print(json.dumps(answer))
    else:
        _show(answer)
    return STATUSES[answer["verdict"]]


def _show(answer: dict[str, Any]) -> None:
    key = ", ".join(f"{column} {_value(text)}" for column, text in answer["key"].items())
    print(terminal.visible(f"{answer['name']}: {key} {_VERDICTS[answer['verdict']]}."))
    if answer["verdict"] == "not_found":
        return
    tables = {"compare": _comparison, "stage_ledger": _ledger, "dispositions": _dispositions, "match": _match}
    for table in tables[answer["kind"]](answer):
        if table[1:]:
            print()
            terminal.show_table(zip(*(column for column in zip(*table, strict=True) if any(column[1:])), strict=True))


def _value(text: str | None) -> str:
    """In full, because two long values may differ only at the end."""
    return "NULL" if text is None else f"'{text}'"


def _place(row: dict[str, Any]) -> str:
    return ", ".join(filter(None, [row["file"], None if row["row"] is None else f"row {row['row']}"]))


def _comparison(answer: dict[str, Any]) -> list[list[list[str]]]:
    rows = [
        [row["side"], _place(row), row["outcome"], row["reason"] or "", row["detail"] or ""] for row in answer["rows"]
    ]
    fields = [
        [field["field"], _value(field["left_value"]), _value(field["right_value"]), field["pattern"]]
        for field in answer["differences"]
    ]
    return [[["side", "from", "outcome", "reason", "detail"], *rows], [["field", "left", "right", "pattern"], *fields]]


def _match(answer: dict[str, Any]) -> list[list[list[str]]]:
    names = ["side", "id", "date", "amount", "text", "outcome", "reason", "decision_status"]
    rows = [[*(row[name] or "" for name in names), _place(row)] for row in answer["rows"]]
    nearest = [
        [each["rule"], each["other_id"], "; ".join(each["failed"]) or "nothing, but another row fits as well"]
        for each in answer["nearest"]
    ]
    return [
        [[*names, "from"], *rows],
        [["matched by", "which asks for"], *map(list, answer["rules"].items())],
        [["nearest rule", "with", "what failed"], *nearest],
    ]


def _ledger(answer: dict[str, Any]) -> list[list[list[str]]]:
    table = [["stage", "rows", "from", "what happened"]]
    for stage in answer["stages"]:
        lines = [[_place(event), _event(event)] for event in stage["events"]]
        told = {place for place, _ in lines}
        lines += [[place, ""] for place in dict.fromkeys(map(_place, stage["rows"])) if place and place not in told]
        for index, line in enumerate(lines or [["", ""]]):
            table.append(["", "", *line] if index else [stage["stage"], str(len(stage["rows"])), *line])
    return [table]


def _event(event: dict[str, Any]) -> str:
    change = (
        f" {event['field']} from {_value(event['old_value'])} to {_value(event['new_value'])}" if event["field"] else ""
    )
    return f"{event['action']}{change}: {event['reason']}"


def _dispositions(answer: dict[str, Any]) -> list[list[list[str]]]:
    rows = [
        [
            row["batch_id"] or "",
            row["disposition"] + (", masked" if row["masked"] else ""),
            _place(row),
            row["reason"] or "",
        ]
        for row in answer["rows"]
    ]
    problems = [[problem["batch_id"] or "", problem["problem"]] for problem in answer["problems"]]
    return [[["batch", "disposition", "from", "reason"], *rows], [["batch", "problem"], *problems]]
