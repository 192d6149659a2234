"""The same models on Trino, from Parquet in a Hive catalog into Iceberg: checks the planted answer and the plan."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from trino.dbapi import connect

import servers
from benchmark.measure import BIN, Run, check, measure
from benchmark.pairs import Pair
from benchmark.project import sql_seconds, write_project
from tieout.base.package import ROOT

_TYPES = {"text": "varchar", "timestamp": "timestamp(6)"}


def build(project: Path, pair: Pair, folder: Path) -> Run:
    """The memory is that of dbt alone. The server's heap is 8 GB."""
    write_project(project, pair, folder)
    output = yaml.safe_load((ROOT / "profiles.yml").read_text())["tieout_examples"]["outputs"]["trino"]
    properties = yaml.safe_load((project / "models/pair.yml").read_text())
    properties["sources"][0]["database"] = "hive"
    (project / "models/pair.yml").write_text(yaml.safe_dump(properties))

    with servers.trino("8g", small=False, hive=True) as server:
        output |= {"host": "127.0.0.1", "port": server.port, "database": "iceberg"}
        profile = {project.name: {"target": "trino", "outputs": {"trino": output}}}
        (project / "profiles.yml").write_text(yaml.safe_dump(profile))
        cursor = connect("127.0.0.1", server.port, "tieout").cursor()

        def rows(query: str) -> Any:
            return cursor.execute(query).fetchall()

        rows("create schema hive.pair")
        columns = ", ".join(f"{name} {_TYPES.get(type_, type_)}" for name, (type_, _) in pair.columns.items())
        for side, path in zip("ab", pair.paths(folder), strict=True):
            # A Hive table is a whole folder.
            (place := project / f"table_{side}").mkdir()
            (place / path.name).hardlink_to(path)
            location = place.as_uri().replace("'", "''")
            rows(
                f"create table hive.pair.{side} ({columns}) with (format = 'PARQUET', external_location = '{location}')"
            )

        measure(BIN / "dbt", "parse", cwd=project)
        run = measure(BIN / "dbt", "build", cwd=project)
        run.sql_seconds = sql_seconds(project)
        counts = dict(
            rows(
                "select outcome, sum(row_count) from iceberg.tieout.pair__summary "
                "where side = 'left' or outcome = 'right_only' group by outcome"
            )
        )
        ((fields,),) = rows("select count(*) from iceberg.tieout.pair__field_diffs")
        results = json.loads((project / "target/run_results.json").read_text())["results"]
        (sql,) = [result["compiled_code"] for result in results if result["unique_id"].endswith(".pair__compared")]
        ((plan,),) = rows(f"explain {sql}")

    check("tieout on Trino", {name: counts.get(name, 0) for name in pair.answer}, pair.answer)
    check("field_diffs on Trino", {"different": fields}, pair.answer)
    (folder / "trino_plan.txt").write_text(plan)
    if "CrossJoin" in plan or not re.search(r"FullJoin\[criteria = \(", plan):
        raise SystemExit(f"compare's plan on Trino has a join with no key. It is in {folder / 'trino_plan.txt'}.")
    print("  the plan's joins all have a key")
    return run
