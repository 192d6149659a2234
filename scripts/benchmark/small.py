"""What tieout adds to a small build, against dbt alone."""

import json
import shutil
from functools import partial
from pathlib import Path

from benchmark.measure import BIN, Run, check, in_turns, measure, show_ratio
from benchmark.pairs import KEY, Pair
from benchmark.project import diff, write_project


def startup(root: Path, pair: Pair, folder: Path, rounds: int) -> None:
    empty, one, bare = (_project(root / name, pair, folder, count) for name, count in (("a", 0), ("b", 1), ("c", 0)))
    plain = _plain_twin(one, root / "d", folder)
    shutil.rmtree(bare / "dbt_packages")
    (bare / "packages.yml").unlink()
    runs = in_turns(
        {
            "empty dbt build": partial(_build, empty),
            "one reconciliation": partial(_build, one, 1),
            "as many plain models and tests": partial(_build, plain),
            "cold parse": partial(measure, BIN / "dbt", "parse", "--no-partial-parse", cwd=empty),
            "cold parse, no package": partial(measure, BIN / "dbt", "parse", "--no-partial-parse", cwd=bare),
            "tieout diff": partial(diff, pair, folder),
            "tieout --help": partial(measure, BIN / "tieout", "--help"),
        },
        rounds,
    )
    cpu = {name: run.cpu_seconds for name, run in runs.items()}
    show_ratio("one reconciliation's CPU against empty", cpu["one reconciliation"], cpu["empty dbt build"], 1.5)
    show_ratio("plain models' CPU against empty", cpu["as many plain models and tests"], cpu["empty dbt build"])
    show_ratio("cold parse's CPU against no package", cpu["cold parse"], cpu["cold parse, no package"], 1.7)


def thirty(root: Path, pair: Pair, folder: Path) -> None:
    empty, many = _project(root / "a", pair, folder, 0), _project(root / "b", pair, folder, 30)
    jobs = {
        "empty dbt build": partial(_build, empty),
        "thirty reconciliations": partial(_build, many, 30),
        "as many plain models and tests": partial(_build, _plain_twin(many, root / "c", folder)),
    }
    base, ours, floor = (run.cpu_seconds for run in in_turns(jobs, 1).values())
    show_ratio("thirty's CPU against empty", ours, base, 12)
    show_ratio("plain models' CPU against empty", floor, base)


def _project(project: Path, pair: Pair, folder: Path, count: int) -> Path:
    write_project(project, None, folder)
    if count:
        measure(BIN / "tieout", "new", "pair0", *pair.paths(folder), "--key", KEY, "--total", "amount", cwd=project)
    for number in range(1, count):
        (project / f"models/pair{number}").mkdir()
        for path in (project / "models/pair0").iterdir():
            name, text = (each.replace("pair0", f"pair{number}") for each in (path.name, path.read_text()))
            (project / f"models/pair{number}" / name).write_text(text)
    measure(BIN / "dbt", "parse", cwd=project)
    return project


def _plain_twin(original: Path, project: Path, folder: Path) -> Path:
    """The floor: a `select 1` for each of the project's models and tests."""
    write_project(project, None, folder)
    (project / "tests").mkdir()
    for node in json.loads((original / "target/manifest.json").read_text())["nodes"].values():
        if node["resource_type"] == "model":
            config = f"{{{{ config(materialized='{node['config']['materialized']}') }}}}"
            (project / f"models/{node['name']}.sql").write_text(f"{config} select 1 as one")
        elif node["resource_type"] == "test":
            (project / f"tests/{node['name']}.sql").write_text("select 1 as one where false")
    measure(BIN / "dbt", "parse", cwd=project)
    return project


def _build(project: Path, reconciliations: int = 0) -> Run:
    """The pair differs, so each reconciliation fails `no_differences`, and nothing else may."""
    shutil.rmtree(project / "warehouse.duckdb.landed", ignore_errors=True)
    for path in project.glob("warehouse.*"):
        path.unlink()
    run = measure(BIN / "dbt", "build", cwd=project, status=min(reconciliations, 1))
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    found = {status: sum(each["status"] == status for each in results) for status in ("fail", "error", "skipped")}
    check("dbt build", found, {"fail": reconciliations, "error": 0, "skipped": 0})
    return run
