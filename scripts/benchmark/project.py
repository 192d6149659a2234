"""tieout as a user runs it: a project made by `tieout init`, and a whole `dbt build` with its tests."""

import json
import shutil
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb
import yaml

from benchmark.measure import BIN, Run, check, json_of, measure
from benchmark.pairs import KEY, Pair

_RESULTS = ("left_only", "right_only", "field_diffs", "set_aside")


def write_project(
    project: Path, pair: Pair | None, folder: Path, memory_limit: str | None = None, more_options: str = ""
) -> None:
    """With no pair, the project is empty. `more_options` are compare's."""
    shutil.rmtree(project, ignore_errors=True)
    measure(BIN / "tieout", "init", project)
    shutil.rmtree(project / "models/example")
    if memory_limit:
        with (project / "profiles.yml").open("a") as profile:
            profile.write(f"        memory_limit: {memory_limit}\n")
    if pair is None:
        return
    columns = {name: {"type": type_} for name, (type_, _) in pair.columns.items()}
    models = {side: f"normalize(source('pair', '{side}'), columns={columns})" for side in "ab"}
    options = f"key='{KEY}', totals=['amount'], by=['currency']{more_options}"
    models["compared"] = f"compare(ref('pair__a'), ref('pair__b'), {options})"
    models |= {result: f"{result}(ref('pair__compared'))" for result in (*_RESULTS, "summary")}
    tests: list[Any] = [
        {"tieout.count_parity": {"config": {"severity": "warn"}}},
        {"tieout.no_differences": {"config": {"severity": "warn"}}},
        {"tieout.conservation": {"arguments": {"outputs": [f"ref('pair__{result}')" for result in _RESULTS]}}},
    ]
    write_models(project, models, pair.paths(folder), [{"name": "pair__summary", "data_tests": tests}])


def write_models(project: Path, calls: dict[str, str], paths: Sequence[Path], described: Sequence[Any] = ()) -> None:
    """A model `pair__NAME` for each call of a macro. The two files are the tables `a` and `b` of the source `pair`."""
    for name, call in calls.items():
        (project / f"models/pair__{name}.sql").write_text(f"{{{{ tieout.{call} }}}}\n")
    tables = [
        {"name": side, "config": {"meta": {"tieout": {"path": str(path)}}}}
        for side, path in zip("ab", paths, strict=True)
    ]
    properties = {"sources": [{"name": "pair", "tables": tables}], "models": list(described)}
    (project / "models/pair.yml").write_text(yaml.safe_dump(properties))


def diff(pair: Pair, folder: Path, *flags: str | Path) -> Run:
    run = measure(BIN / "tieout", "diff", *pair.paths(folder), "--key", KEY, "--json", *flags, status=1)
    found = json_of(run)
    check("tieout diff", {name: (found["left"] | found["right"]).get(name, 0) for name in pair.answer}, pair.answer)
    return run


def build(project: Path, pair: Pair) -> Run:
    """With no warehouse and nothing landed, but parsed before, as a nightly project is."""
    shutil.rmtree(project / "warehouse.duckdb.landed", ignore_errors=True)
    (project / "warehouse.duckdb").unlink(missing_ok=True)
    measure(BIN / "dbt", "parse", cwd=project)
    run = measure(BIN / "dbt", "build", cwd=project)
    run.sql_seconds = sql_seconds(project)
    with duckdb.connect(project / "warehouse.duckdb", read_only=True) as connection:
        counts = dict(
            connection.execute(
                "select outcome, sum(row_count) from pair__summary where "
                "side = 'left' or outcome = 'right_only' group by 1"
            ).fetchall()
        )
        ((fields,),) = connection.execute("select count(*) from pair__field_diffs").fetchall()
    check("tieout", {name: counts.get(name, 0) for name in pair.answer}, pair.answer)
    check("tieout's field_diffs", {"different": fields}, pair.answer)
    return run


def sql_seconds(project: Path) -> float:
    """The time during which any model or test was executing. Landing is part of compiling."""
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    steps = [step for result in results for step in result["timing"] if step["name"] == "execute"]
    spans = sorted(
        tuple(datetime.fromisoformat(step[edge]).timestamp() for edge in ("started_at", "completed_at"))
        for step in steps
    )
    total = reached = 0.0
    for start, end in spans:
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total
