"""Builds checks from a clean start, in a scratch warehouse that leaves the project's own untouched."""

import json
from pathlib import Path
from typing import Any

import duckdb
import yaml

from tieout.base.errors import TieoutError
from tieout.base.process import temporary_folder
from tieout.base.sql import literal, quoted
from tieout.dbt.project import Project
from tieout.runlog import chain
from tieout.warehouse.connection import CheckModel, Warehouse


def rebuild(project: Project, names: list[str], variables: dict[str, Any]) -> dict[str, chain.Record]:
    """The scratch run's records, by name."""
    with temporary_folder() as name:
        folder = Path(name)
        # The file's name is the database's, which the compiled SQL holds.
        path = folder / project.warehouse_path.name
        with project.open_file() as warehouse:
            checks = [check for check in warehouse.checks.values() if check.name in names]
            table = warehouse.history_table("tieout_runs")
            tables = _source_tables(warehouse, checks)
        if not checks:
            return {}
        _copy(tables, project.warehouse_path, path)
        settings = project.configuration
        attached = [{**database, "read_only": True} for database in settings.output.get("attach", [])]
        profile = {"outputs": {settings.target: {**settings.output, "path": str(path), "attach": attached}}}
        (folder / "profiles.yml").write_text(yaml.safe_dump({settings.profile: profile}), encoding="utf-8")
        building = project.dbt(
            *("build", "--select", *(f"+{check.selector}" for check in checks), "--indirect-selection", "empty"),
            *("--vars", json.dumps(variables, default=str), "--target-path", folder, "--log-path", folder),
            profiles_dir=folder,
        )
        if not chain.path_beside(path).is_file():
            raise TieoutError(f"dbt logged no run:\n{building.stdout.strip() or building.stderr.strip()}")
        with duckdb.connect(path, read_only=True) as connection:
            return {record["name"]: record for record in chain.stored_records(connection, table)}


def _source_tables(warehouse: Warehouse, checks: list[CheckModel]) -> set[tuple[str, str]]:
    """The sources that were loaded into the warehouse itself. No build could make them again."""
    ((database,),) = warehouse.rows("select current_database()")
    tables = set()
    for node in (node for check in checks for node in check.above):
        if node["config"].get("materialized") == "external":
            raise TieoutError(
                f"{node['name']} is an external model, whose file a second build would overwrite. Make it a table."
            )
        relation = warehouse.relation(node) if node["resource_type"] == "source" else None
        if relation and relation.database == database and not relation.external and warehouse.columns(relation):
            tables.add((relation.schema, relation.identifier))
    return tables


def _copy(tables: set[tuple[str, str]], original: Path, scratch: Path) -> None:
    with duckdb.connect() as connection:
        for path, how in ((original, f"{quoted(original.stem)} (read_only)"), (scratch, "_scratch")):
            connection.execute(f"attach {literal(path)} as {how}")
        for schema, table in tables:
            name = f"{quoted(schema)}.{quoted(table)}"
            connection.execute(f"create schema if not exists _scratch.{quoted(schema)}")
            connection.execute(f"create table _scratch.{name} as select * from {quoted(original.stem)}.{name}")
