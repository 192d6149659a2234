"""`tieout load`: the sources that have meta.tieout, from their files into PostgreSQL."""

from argparse import Namespace
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.terminal import counted, say, show
from tieout.cli.project import project_of


def run(arguments: Namespace) -> int:
    project = project_of(arguments)
    if (engine := project.configuration.engine) != "postgres":
        cure = "`dbt build` reads the files itself" if engine == "duckdb" else "Name another with --target"
        raise TieoutError(
            f"this loads into PostgreSQL, and the target '{project.configuration.target}' is not. {cure}."
        )
    # It imports PostgreSQL's driver, which comes with its adapter.
    from tieout.load.project import load_sources

    return 2 if load_sources(project, arguments.names, _show) else 0


def _show(name: str, table: str, record: dict[str, Any]) -> None:
    inputs = record["inputs"]
    files = f" from {counted(len(inputs), 'file')}" if record["landing"]["is_file"] else ""
    control = "controls passed" if all(file["control"] == "passed" for file in inputs) else "no control"
    show(f"{name}: {counted(record['receipt']['rows'], 'row')}{files} into {table}; {control}")
    for warning in record["warnings"]:
        say(f"tieout: warning: {name}: {warning}")
