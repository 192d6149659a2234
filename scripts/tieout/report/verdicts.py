"""Each check's verdict, from the run log."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.process import temporary_folder
from tieout.macros import Node, finding
from tieout.report.check import Check
from tieout.runlog import chain
from tieout.runlog.chain import Record
from tieout.sources import databases
from tieout.sources.options import Options
from tieout.sources.places.finder import Finder, is_url
from tieout.sources.store.folder import Store
from tieout.warehouse.connection import CheckModel, Warehouse

_TREND_BATCHES = 30
_FILES_NAMED = 5


def checks_of(warehouse: Warehouse, model: CheckModel, max_age: float, batch: str | None = None) -> Iterator[Check]:
    """One, or for dispositions one for each batch."""
    name, node = model.name, model.node
    kind, standing = str(warehouse.kind(node)), warehouse.standing(node, batch, max_age)
    trend = _trend(warehouse, name)
    rows = sorted(
        standing.records, key=lambda row: (row["verdict"] == "balanced", row["batch_id"] is None, row["batch_id"])
    )
    records = list(map(chain.as_record, rows))
    if causes := standing.verdict_causes:
        notes = [f"Stale: {'; '.join(causes)}.", f"Run `dbt build --select +{model.selector}+`."]
        for record in records or [{}]:
            stale = warehouse.macros.data(
                "_judged", record | {"findings": [finding("stale", cause) for cause in causes]}
            )
            yield Check(name, kind, stale, notes, trend=trend)
        return
    arrived = [] if standing.table_causes else arrivals(warehouse, model, records[0])
    # A test's table may have moved with an upgrade.
    has_tables = not standing.table_causes and ("test_name" not in node or warehouse.columns(warehouse.relation(node)))
    for record in records:
        check = Check(name, kind, record, notes_on(record) + arrived, trend=trend)
        if check.verdict == "broke":
            check.notes.append(_cure_of_broken(check, model))
        check.warnings = _warnings(record, standing.status)
        check.has_tables = bool(check.counts and has_tables)
        if breaks := check.has_tables and current_result(warehouse, node, "breaks", batch):
            counts = f"select status, count(*) from {warehouse.relation(breaks)} where status <> 'cleared'"
            check.breaks = dict(sorted(warehouse.rows(f"{counts} group by status")))
        if check.counts and kind == "compare":
            check.notes += not_compared(warehouse.meta(node)["options"])
            if tolerated := record["reasons"]["left"].get("within_tolerance"):
                check.notes.append(f"Pairs that agree only within a tolerance: {tolerated:,}.")
        if kind == "stage_ledger" and check.verdict == "differed" and check.has_tables:
            stages = f"select {warehouse.quoted('position')}, stage from {warehouse.relation(node)}"
            _, first = min(warehouse.rows(f"{stages} where not balanced"))
            check.notes.insert(0, f"The first unexplained stage is {first}.")
        yield check


def _cure_of_broken(check: Check, model: CheckModel) -> str:
    """The run log keeps no error's text, as that may quote a value."""
    build = f"`dbt build --select +{model.selector}+`"
    if {each["code"] for each in check.findings if each["verdict"] == "broke"} == {"not_conserved"}:
        return f"Its results do not add up to its inputs, as when only some were built. Run {build}."
    return f"dbt's log has the cause. Mend it, and run {build}."


def _trend(warehouse: Warehouse, name: str) -> list[Record]:
    """The worst record of each of the latest batches, the oldest first."""
    rates = warehouse.history_table("tieout_rates")
    if not rates:
        return []
    rank = "row_number() over (partition by batch order by verdict = 'balanced', rate desc nulls last)"
    ranked = f"select rates.*, {rank} as worst from {rates} as rates where name = ?"
    latest = f"select * from ({ranked}) as ranked where worst = 1 order by batch desc limit {_TREND_BATCHES}"
    return [row | {"rate": row["rate"] and float(row["rate"])} for row in reversed(warehouse.records(latest, [name]))]


def current_result(warehouse: Warehouse, check: Node, kind: str, batch: str | None = None) -> Node | None:
    """The check's model of that kind, if it has one that the leading run built."""
    return next((node for node in warehouse.results(check, kind) if not warehouse.staleness(node, batch)), None)


def arrivals(warehouse: Warehouse, model: CheckModel, record: Record) -> list[str]:
    """Files whose content the build did not read. They cast no doubt on its verdict."""
    read = {file["sha256"] for file in record["inputs"] or ()}
    found = []
    with temporary_folder() as folder:
        finder = Finder(Store(Path(folder)), warehouse.project)
        for given in filter(
            None, (warehouse.macros.data("_about_node", source)["export"] for source in model.above if read)
        ):
            options = Options.parse(given).dated(record["batch"])
            # A report needs no credentials, and so looks at no URL.
            with contextlib.suppress(TieoutError):
                files = [] if databases.reads(options) or is_url(str(options.path)) else finder.files(options)
                found += [file.name for file in files if file.sha256() not in read]
    names = ", ".join(found[:_FILES_NAMED]) + (f" and {len(found) - _FILES_NAMED} more" if found[_FILES_NAMED:] else "")
    return [f"New or changed since the build, and not checked: {names}."] if found else []


def _warnings(record: Record, status: dict[str, Any]) -> list[str]:
    warnings = list(record.get("warnings") or [])
    if status["latest_batch"] != status["batch"] and record["verdict"] != "broke":
        warnings.append(
            f"the tables are of the batch {status['latest_batch']}, built since ({status['latest_verdict']})"
        )
    return warnings


def not_compared(options: dict[str, Any]) -> list[str]:
    ignored = options.get("ignore")
    return (
        [f"Not compared: {', '.join(map(str, ignored)) if isinstance(ignored, list | tuple) else ignored}."]
        if ignored
        else []
    )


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
