"""Each check's verdict, from the run log."""

from collections.abc import Iterator
from typing import Any

from tieout import chain
from tieout.chain import Record
from tieout.report.check import Check
from tieout.warehouse import Node, Warehouse

_TREND_BATCHES = 30
_ENDINGS = {"unfinished": "The last build did not finish.", "empty": "The last build ran on no rows, or on a sample."}


def checks_of(warehouse: Warehouse, name: str, node: Node, max_age: float) -> Iterator[Check]:
    """One, or for dispositions one for each batch."""
    kind = str(warehouse.kind(node))
    statuses = warehouse.history("tieout_status", "name = ? and model = ?", [name, node["name"]])
    if not statuses:
        yield Check(name, kind, "stale", notes=["It has never been built."])
        return
    status = statuses[0]
    trend = warehouse.history(
        "tieout_rates",
        "name = ? qualify row_number() over (partition by batch order by verdict = 'balanced', rate desc) = 1 "
        f"order by batch desc limit {_TREND_BATCHES}",
        [name],
    )[::-1]
    rows = warehouse.history(
        "tieout_runs", "name = ? and run_id = ? order by verdict = 'balanced', batch_id", [name, status["run_id"]]
    )
    if not rows:
        yield Check(name, kind, "stale", notes=[_ENDINGS[status["verdict"]]], trend=trend)
    for record in map(chain.as_record, rows):
        check = Check(name, kind, record["verdict"], record, notes_on(record), trend=trend)
        if status["age_hours"] > max_age:
            check.verdict = "stale"
            check.notes = [f"The last build was {status['age_hours']:.0f} hours ago, with the verdict {record['verdict']}."]
        elif breaks := check.counts and current_result(warehouse, node, "breaks"):
            counts = f"select status, count(*) from {warehouse.relation(breaks)} where status <> 'cleared' group by 1 order by 1"
            check.breaks = dict(warehouse.rows(counts))
        if check.counts and kind == "compare":
            check.notes += not_compared(warehouse.macros["_meta_of"](node)["options"])
        if kind == "stage_ledger" and check.verdict == "differed":
            first = warehouse.rows(f"select arg_min(stage, position) from {warehouse.relation(node)} where not balanced")[0][0]
            check.notes.insert(0, f"The first unexplained stage is {first}.")
        yield check


def current_result(warehouse: Warehouse, check: Node, kind: str) -> Node | None:
    """The check's model of that kind, if it has one that the latest run built."""
    for node in warehouse.macros["_tieout_models"]():
        if (
            warehouse.kind(node) == kind
            and warehouse.macros["_owner"](node) == check["unique_id"]
            and not warehouse.staleness(node)
        ):
            found: Node = node
            return found
    return None


def not_compared(options: dict[str, Any]) -> list[str]:
    ignored = options.get("ignore")
    return [f"Not compared: {', '.join(map(str, ignored)) if isinstance(ignored, list | tuple) else ignored}."] if ignored else []


def notes_on(record: Record) -> list[str]:
    notes = [f"{refusal['message'][0].upper()}{refusal['message'][1:]}." for refusal in record.get("refusals") or []]
    if record.get("refusals") and record["override"]:
        notes.append(f"The refusal was overridden: {record['override']}")
    elif record["verdict"] == "refused" and not notes:
        notes.append("There were no rows to check.")
    if record["verdict"] == "broke":
        notes.append("Failed: " + ", ".join(f"{name} ({how})" for name, how in record["failures"].items()) + ".")
    if record.get("standing") == "stuck":
        notes.append("Stuck export: the input files are those of an earlier batch.")
    elif record.get("standing") == "late":
        notes.append("This batch is older than the latest.")
    if record.get("shard"):
        notes.append(f"Only shard {record['shard']} of {record['shards']} was checked.")
    elif record.get("window_start"):
        notes.append(f"Only rows from {record['window_start']} on were checked.")
    if changed := (record.get("counts") or {}).get("unexplained_changed"):
        notes.append(f"Values changed unexplained: {changed:,}.")
    if problems := (record.get("counts") or {}).get("problems"):
        notes.append(f"Records with a problem: {problems:,}.")
    return notes
