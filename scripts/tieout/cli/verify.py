"""`tieout verify`: is the run log whole, and does a run give the same results when it is built again?"""

import json
from argparse import Namespace
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.terminal import counted, say, show
from tieout.cli.project import project_of
from tieout.dbt.project import Project
from tieout.runlog import chain
from tieout.runlog.chain import Record
from tieout.sources.landing.since_build import differences
from tieout.verify.rebuild import rebuild
from tieout.warehouse.connection import Warehouse

_VERSIONS = {
    "tieout_version": "tieout",
    "dbt_version": "dbt",
    "engine_version": "the engine",
    "git_commit": "the git commit",
}


def run(arguments: Namespace) -> int:
    project = project_of(arguments)
    if not project.is_duckdb:
        return _in_place(project, arguments)
    path = chain.path_beside(project.warehouse_path)
    with project.open_file(graph=False) as warehouse:
        if not warehouse.latest_run():
            raise TieoutError(f"{project.warehouse_path.name} has no run log. Run `dbt build` first.")
        records = list(chain.stored_records(warehouse.connection, warehouse.macros.history("tieout_runs")))
    if not path.is_file():
        raise TieoutError(
            f"{path} is missing. Restore it, or add the plugin to the profile, and the next build writes it."
        )
    findings: dict[str, Any] = {"chain": chain.check(path, iter(records)), "checks": []}
    if arguments.run:
        logged = _records_of(arguments.run, records)
        say(f"Building run {logged[0]['run_number']} again, in a scratch warehouse.")
        variables = {**project.variables, **logged[0]["vars"], "tieout_as_of": logged[0]["batch"]}
        variables["tieout_slice"] = {
            each["name"]: each["shard"] or (None if each["window_start"] else "all") for each in logged
        }
        rebuilt = rebuild(project, sorted({record["name"] for record in logged}), variables)
        findings["checks"] = [_compared(record, rebuilt.get(name)) for name, record in _by_name(logged).items()]
    findings["agrees"] = not findings["chain"]["problems"] and all(check["agrees"] for check in findings["checks"])
    if arguments.json:
        print(json.dumps(findings))
    else:
        _show(path.name, findings)
    return 0 if findings["agrees"] else 1


def _in_place(project: Project, arguments: Namespace) -> int:
    """Another engine has no chain, and nothing is built there. Its tables can still be held against the log."""
    with project.open() as warehouse:
        rows = warehouse.history("tieout_runs", "true order by run_number")
        if not rows:
            raise TieoutError(f"the target '{project.configuration.target}' has no run log. Run `dbt build` first.")
        records = list(map(chain.as_record, rows))
        standing = _by_name([record for record in records if _was_tried(record)])
        checks = []
        for name, record in sorted(
            (_by_name(_records_of(arguments.run, records)) if arguments.run else standing).items()
        ):
            if standing[name]["run_id"] != record["run_id"]:
                raise TieoutError(
                    f"{name} has been built since that run, and only on DuckDB can a run be built again. "
                    "Leave --run out, to check the tables as they stand."
                )
            if name in warehouse.checks or arguments.run:
                checks.append(_as_it_stands(warehouse, record))
    agrees = bool(checks) and all(check["agrees"] for check in checks)
    if arguments.json:
        print(json.dumps({"chain": None, "checks": checks, "agrees": agrees}))
    else:
        show("Not checked: the log itself, which has a chain only on DuckDB. Nothing was built again.")
        _show_checks(checks)
    return 0 if agrees else 1


def _as_it_stands(warehouse: Warehouse, record: Record) -> dict[str, Any]:
    node = warehouse.checks[record["name"]].node if record["name"] in warehouse.checks else None
    if node is None:
        changed = ["the project no longer has it"]
    elif not record["digest"]:
        changed = [f"the run broke, at {', '.join(record['failures'])}, and has no results"]
    elif not warehouse.macros.columns(warehouse.relation(node)) or warehouse.macros.digest(node) != record["digest"]:
        changed = [f"{node['name']} no longer holds the rows that the run logged"]
    else:
        changed = []
    return {"name": record["name"], "agrees": not changed, "changed": changed}


def _records_of(run: str, records: list[Record]) -> list[Record]:
    if run == "latest":
        ids = {records[-1]["run_id"]}
    else:
        ids = {record["run_id"] for record in records if str(record["run_number"]) == run}
        ids = ids or {record["run_id"] for record in records if len(run) >= 6 and record["run_id"].startswith(run)}
    if len(ids) != 1:
        raise TieoutError(
            f"'{run}' names {counted(len(ids), 'run')}. Give a run_number or run_id from tieout_runs, or 'latest'."
        )
    found = [record for record in records if record["run_id"] in ids and _was_tried(record)]
    if not found:
        raise TieoutError(f"run {run} checked nothing, so it has no results to reproduce. Name another.")
    return found


def _was_tried(record: Record) -> bool:
    return bool(record["verdict"] != "unchecked" or record["rows_checked"])


def _by_name(records: list[Record]) -> dict[str, Record]:
    """The batches of one dispositions model share a digest."""
    return {record["name"]: record for record in records}


def _compared(then: Record, now: Record | None) -> dict[str, Any]:
    if now is None:
        return {"name": then["name"], "agrees": False, "changed": ["the project no longer has it"]}
    changed = [*_changed_inputs(then, now), *_changed_code(then, now)]
    changed += [
        f"{label} was {then[name]} and is {now[name]}" for name, label in _VERSIONS.items() if then[name] != now[name]
    ]
    for record, label in ((then, "the run"), (now, "the new build")):
        if not record["digest"]:
            changed.append(f"{label} broke, at {', '.join(record['failures'])}, and has no results")
    agrees = bool(then["digest"]) and then["digest"] == now["digest"]
    if not (agrees or changed):
        changed.append("no file, code or version did, so a source table has, or a model depends on the time")
    return {"name": then["name"], "agrees": agrees, "changed": changed}


def _changed_inputs(then: Record, now: Record) -> list[str]:
    old, new = ({file["file"]: file["sha256"] for file in record["inputs"]} for record in (then, now))
    return [f"the input {name} {change}" for name, change in differences(old, new).items()]


def _changed_code(then: Record, now: Record) -> list[str]:
    old, new = then["code"], now["code"]
    return [
        f"the code or options of {name} changed"
        for name in sorted(old | new)
        if name not in old
        or name not in new
        or any(new[name].get(part, value) != value for part, value in old[name].items())
    ]


def _show(file: str, findings: dict[str, Any]) -> None:
    log = findings["chain"]
    if log["problems"]:
        show("\n".join(f"{file}: {problem}" for problem in log["problems"]))
    else:
        show(
            f"{file}: the chain of {counted(log['records'], 'record')} is whole. "
            f"Its last line has the SHA-256 {log['head']}."
        )
    _show_checks(findings["checks"])


def _show_checks(checks: list[dict[str, Any]]) -> None:
    for check in checks:
        show(f"{check['name']}: " + ("the results agree." if check["agrees"] else "the results do NOT agree."))
        for change in check["changed"]:
            show(f"  {change}")
