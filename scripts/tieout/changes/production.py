"""Finds the file that holds a production relation, and reads a model's rows as its own target would."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import duckdb

from tieout.base.errors import TieoutError
from tieout.base.sql import literal, quoted
from tieout.dbt.configuration import Configuration, configuration_of
from tieout.dbt.manifest import Manifest
from tieout.dbt.project import Project
from tieout.macros import Node
from tieout.sources.databases import duckdb_file
from tieout.sources.store import manifest as landed


@dataclass(frozen=True)
class Place:
    files: dict[str, Path] = field(hash=False)
    """By their names in SQL. A view may read any of them."""
    folder: Path

    @classmethod
    def of(cls, target: Configuration) -> "Place":
        return cls({**target.attached, target.database: target.warehouse}, target.working_folder)

    def file_of(self, node: Node) -> Path:
        path = self.files.get(node["database"])
        if not path or not path.is_file():
            raise TieoutError(f"the database {path or node['database']} does not exist. Build it, or fetch it, first.")
        return path

    def land(self, node: Node, types: dict[str, str], target: Path) -> landed.Manifest:
        """Fills in the `types` of its columns."""
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            for name, path in self.files.items():
                connection.execute(f"attach {literal(path)} as {quoted(name)} (read_only, type duckdb)")
            connection.execute(f"use {quoted(node['database'])}")
            connection.execute("set file_search_path = ?", [str(self.folder)])
            try:
                types.update(row[:2] for row in connection.execute(f"describe {node['relation_name']}").fetchall())
                return duckdb_file.land(connection, node["relation_name"], target)
            except duckdb.CatalogException as error:
                raise TieoutError(f"{str(error).splitlines()[0]} Build it first.") from None
            except (duckdb.Error, OSError) as error:
                # Its words may quote a value.
                raise TieoutError(
                    f"reading {node['relation_name']} fails with {type(error).__name__}. Select from it to see why."
                ) from None


class Production:
    """A manifest names each relation's database, but not the file that it is in."""

    def __init__(self, project: Project, state: Path | None, against: Project | None) -> None:
        self._project, self._state, self._against = project, state, against

    def manifest(self) -> Manifest:
        """With no --state, that of today's code on production's target."""
        if self._against and not self._state:
            return Manifest(content=self._against.parse(json.dumps(self._project.variables, default=str))[0])
        try:
            return Manifest(self._state)
        except (OSError, ValueError, KeyError, TypeError):
            raise TieoutError(
                f"{self._state} holds no manifest.json of dbt's. Copy it there from the target folder of production's "
                "build."
            ) from None

    def targets(self) -> list[dict[str, str]]:
        """dbt's `target` as production may have had it, which no manifest says. This one's is first."""
        own = self._project.configuration
        known = {each.target: each for each in (own, *self._other_targets)}
        return [
            {"name": name, "target_name": name}
            | ({"schema": each.schema, "database": each.database} if (each := known.get(name)) else {})
            for name in dict.fromkeys([own.target, *own.targets, "prod", "default"])
        ]

    def place_of(self, node: Node) -> Place:
        if self._against:
            return Place.of(self._against.configuration)
        name, own = node["database"], Place.of(self._project.configuration)
        if self._state and (fetched := self._state / f"{name}.duckdb").is_file():
            return Place(own.files | {name: fetched}, own.folder)
        targets = {
            target.warehouse: target
            for target in self._other_targets
            if target.database == name and node["schema"].startswith(target.schema) and target.warehouse.is_file()
        }
        if len(targets) == 1:
            return Place.of(*targets.values())
        if not targets and name in own.files:
            return own
        if not targets and (beside := self._project.warehouse_path.with_name(f"{name}.duckdb")).is_file():
            return Place({name: beside}, own.folder)
        owners = "several targets" if targets else "no target"
        raise TieoutError(
            f"production is in a database '{name}', which is the file of {owners}. "
            f"Name the target with --against, or put {name}.duckdb beside the manifest."
        )

    @cached_property
    def _other_targets(self) -> list[Configuration]:
        own, found = self._project.configuration, []
        for target in set(own.targets) - {own.target}:
            # One may need variables that are not set here.
            with suppress(TieoutError):
                found.append(
                    configuration_of(self._project.folder, str(own.profiles_dir), target, self._project.variables)
                )
        return found
