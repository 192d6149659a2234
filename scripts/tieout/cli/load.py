"""`tieout load`: the sources that have meta.tieout, from their files into PostgreSQL."""

import json
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from tieout.base.errors import TieoutError, hint
from tieout.base.terminal import counted, progress, say, show
from tieout.cli.project import project_of
from tieout.macros import Node
from tieout.warehouse.scratch import Scratch


def run(arguments: Namespace) -> int:
    project = project_of(arguments)
    if (engine := project.configuration.engine) != "postgres":
        cure = "`dbt build` reads the files itself" if engine == "duckdb" else "Name another with --target"
        raise TieoutError(
            f"this loads into PostgreSQL, and the target '{project.configuration.target}' is not. {cure}."
        )
    # They import PostgreSQL's driver, which comes with its adapter.
    from tieout.load.source import load
    from tieout.load.table import ForeignTableError, Table

    with progress("Parsing the project"):
        manifest = project.parse(json.dumps(project.variables, default=str))[0]
    failed: list[str] = []
    with Scratch(project.folder) as scratch, project.driver_connection() as connection:
        sources = _chosen(scratch, manifest, arguments.names)
        if (batch := project.var("tieout_as_of")) is not None:
            scratch.variables["tieout_as_of"] = batch
        connection.commit()
        tables = {}
        # First, so that a load which is killed leaves none of them looking like tonight's.
        for name, source in sources.items():
            with _noting(name, failed):
                table = Table(connection, source["relation_name"])
                try:
                    table.note_failure({"failure": "did not finish"})
                    tables[name] = table
                except ForeignTableError:
                    # Such a source reads this very table when the target is DuckDB.
                    if arguments.names or not scratch.macros.node(source)["export"].get("url_env"):
                        raise
                    show(f"{name}: not loaded, as {table.name} is the warehouse's own")
        for name, table in tables.items():
            with _noting(name, failed):
                with progress(f"Loading {name}"):
                    record = load(scratch, sources[name], list(manifest["nodes"].values()), table)
                _show(name, table.name, record)
    return 2 if failed else 0


@contextmanager
def _noting(name: str, failed: list[str]) -> Iterator[None]:
    """As in a build, one bad export stops no other."""
    try:
        yield
    except (TieoutError, OSError, duckdb.Error) as error:
        failed.append(name)
        say(f"tieout: {name} was not loaded: {error}")


def _chosen(scratch: Scratch, manifest: dict[str, Any], names: list[str]) -> dict[str, Node]:
    sources = {
        f"{source['source_name']}.{source['name']}": source
        for source in manifest["sources"].values()
        if scratch.macros.node(source)["export"]
    }
    known = {*sources, *(source["source_name"] for source in sources.values())}
    for name in names:
        if name not in known:
            raise TieoutError(f"the project has no source '{name}' with meta.tieout.{hint(name, known)}")
    if not sources:
        raise TieoutError("the project has no source with meta.tieout, such as {path: exports/orders.csv}.")
    chosen = {name: source for name, source in sources.items() if not names or {name, source["source_name"]} & {*names}}
    owners: dict[str, str] = {}
    for name, source in chosen.items():
        if (owner := owners.setdefault(source["relation_name"], name)) != name:
            raise TieoutError(f"{owner} and {name} are both {source['relation_name']}. Give one another identifier.")
    return dict(sorted(chosen.items()))


def _show(name: str, table: str, record: dict[str, Any]) -> None:
    inputs = record["inputs"]
    files = f" from {counted(len(inputs), 'file')}" if record["landing"]["is_file"] else ""
    control = "controls passed" if all(file["control"] == "passed" for file in inputs) else "no control"
    show(f"{name}: {counted(record['receipt']['rows'], 'row')}{files} into {table}; {control}")
    for warning in record["warnings"]:
        say(f"tieout: warning: {name}: {warning}")
