"""Holds the run log against its chain, and a logged run against its results today."""

from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.terminal import counted, say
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


def verify(project: Project, run: str | None) -> dict[str, Any]:
    """What is wrong with the `chain`, which only DuckDB has, and with the `checks`; and whether all `agrees`."""
    return _built_again(project, run) if project.is_duckdb else _in_place(project, run)


def _built_again(project: Project, run: str | None) -> dict[str, Any]:
    path = chain.path_beside(project.warehouse_path)
    with project.open_file(graph=False) as warehouse:
        if not warehouse.latest_run():
            raise TieoutError(f"{project.warehouse_path.name} has no run log. Run `dbt build` first.")
        if not path.is_file():
            raise TieoutError(
                f"{path} is missing. Restore it, or add the plugin to the profile, and the next build writes it."
            )
        log = chain.check(path, chain.stored_records(warehouse.connection, warehouse.history_table("tieout_runs")))
        logged = _tried(warehouse, run) if run else []
    checks = []
    if logged:
        say(f"Building run {logged[0]['run_number']} again, in a scratch warehouse.")
        variables = {**project.variables, **logged[0]["vars"], "tieout_as_of": logged[0]["batch"]}
        variables["tieout_slice"] = {
            each["name"]: each["shard"] or (None if each["window_start"] else "all") for each in logged
        }
        rebuilt = rebuild(project, sorted({record["name"] for record in logged}), variables)
        checks = [_compared(record, rebuilt.get(name)) for name, record in _by_name(logged).items()]
    return {"chain": log, "checks": checks, "agrees": not log["problems"] and all(check["agrees"] for check in checks)}


def _in_place(project: Project, run: str | None) -> dict[str, Any]:
    """Another engine has no chain, and nothing is built there. Its tables can still be held against the log."""
    with project.open() as warehouse:
        if not warehouse.latest_run():
            raise TieoutError(f"the target '{project.configuration.target}' has no run log. Run `dbt build` first.")
        standing, checks = _by_name(_tried(warehouse)), []
        for name, record in sorted((_by_name(_tried(warehouse, run)) if run else standing).items()):
            if standing[name]["run_id"] != record["run_id"]:
                raise TieoutError(
                    f"{name} has been built since that run, and only on DuckDB can a run be built again. "
                    "Leave --run out, to check the tables as they stand."
                )
            if name in warehouse.checks or run:
                checks.append(_as_it_stands(warehouse, record))
    return {"chain": None, "checks": checks, "agrees": bool(checks) and all(check["agrees"] for check in checks)}


def _as_it_stands(warehouse: Warehouse, record: Record) -> dict[str, Any]:
    node = warehouse.checks[record["name"]].node if record["name"] in warehouse.checks else None
    if node is None:
        changed = ["the project no longer has it"]
    elif not record["digest"]:
        changed = [f"the run broke, at {', '.join(record['failures'])}, and has no results"]
    elif (
        not warehouse.columns(warehouse.relation(node))
        or warehouse.macros.text("_digest_of_check", node) != record["digest"]
    ):
        changed = [f"{node['name']} no longer holds the rows that the run logged"]
    else:
        changed = []
    return {"name": record["name"], "agrees": not changed, "changed": changed}


def _tried(warehouse: Warehouse, run: str | None = None) -> list[Record]:
    """The records of the checks that looked at something, in one run or in all."""
    ids = [_run_id(warehouse, run)] if run else []
    condition = warehouse.macros.text("_was_tried") + " and run_id = ?" * len(ids)
    rows = warehouse.history("tieout_runs", f"{condition} order by run_number, run_id, name, batch_id", ids)
    records = list(map(chain.as_record, rows))
    if run and not records:
        raise TieoutError(f"run {run} checked nothing, so it has no results to reproduce. Name another.")
    return records


def _run_id(warehouse: Warehouse, run: str) -> str:
    runs = sorted(warehouse.rows(f"select distinct run_number, run_id from {warehouse.history_table('tieout_runs')}"))
    ids = {id_ for number, id_ in runs if str(number) == run} if run != "latest" else {runs[-1][1]}
    ids = ids or {id_ for _, id_ in runs if len(run) >= 6 and id_.startswith(run)}
    if len(ids) != 1:
        raise TieoutError(
            f"'{run}' names {counted(len(ids), 'run')}. Give a run_number or run_id from tieout_runs, or 'latest'."
        )
    return str(ids.pop())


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
