"""Chooses among a project's sources, and loads each."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from tieout.base.errors import TieoutError, hint
from tieout.base.terminal import progress, say, show
from tieout.dbt.project import Project
from tieout.load.source import load
from tieout.load.table import ForeignTableError, Table
from tieout.macros import Data, Node
from tieout.warehouse.scratch import Scratch


def load_sources(project: Project, names: list[str], loaded: Callable[[str, str, Data], None]) -> list[str]:
    """Returns those that failed. Of each other, `loaded` is given the name, the table and the record."""
    with progress("Parsing the project"):
        manifest = project.parse(json.dumps(project.variables, default=str))[0]
    failed: list[str] = []
    with Scratch(project.folder) as scratch, project.driver_connection() as connection:
        sources = _chosen(scratch, manifest, names)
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
                    if names or not scratch.macros.data("_about_node", source)["export"].get("url_env"):
                        raise
                    show(f"{name}: not loaded, as {table.name} is the warehouse's own")
        for name, table in tables.items():
            with _noting(name, failed):
                with progress(f"Loading {name}"):
                    record = load(scratch, sources[name], list(manifest["nodes"].values()), table)
                loaded(name, table.name, record)
    return failed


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
        if scratch.macros.data("_about_node", source)["export"]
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
