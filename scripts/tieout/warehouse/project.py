"""A user's dbt project, as the commands that read its warehouse find it."""

import datetime
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import yaml

from tieout.base.errors import TieoutError, UnavailableError
from tieout.base.terminal import say
from tieout.warehouse import attempts
from tieout.warehouse.configuration import configuration_of, no_file
from tieout.warehouse.connection import CheckModel, Warehouse
from tieout.warehouse.duck import DuckWarehouse

_Opened = TypeVar("_Opened", bound=Warehouse)


def find_project(given: str | None) -> Path:
    given = given or os.environ.get("DBT_ENGINE_PROJECT_DIR") or os.environ.get("DBT_PROJECT_DIR")
    candidates = [Path(given).resolve()] if given else [Path.cwd(), *Path.cwd().parents]
    for folder in candidates:
        if (folder / "dbt_project.yml").is_file():
            return folder
    raise TieoutError(
        f"{candidates[0]} is not in a dbt project. Make one with `tieout init DIR`, or name one with --project-dir."
    )


class Project:
    def __init__(
        self, folder: Path, profiles_dir: str | None = None, target: str | None = None, variables: str = "{}"
    ) -> None:
        self.folder, self.variables = folder, _variables(variables)
        self.configuration = configuration_of(folder, profiles_dir, target, self.variables)
        self.warehouse_path = self.configuration.warehouse
        self._parsed: dict[str, Any] = {}

    @property
    def is_duckdb(self) -> bool:
        return self.configuration.engine == "duckdb"

    def open(self, *, graph: bool = True) -> Warehouse:
        """The warehouse, to read."""
        if self.is_duckdb:
            return self.open_file(graph=graph)
        from tieout.warehouse.adapter import AdapterWarehouse

        warehouse = AdapterWarehouse(self.configuration.runtime())
        return self._with_graph(warehouse) if graph else warehouse

    def open_file(self, *, graph: bool = True, wait: bool = True) -> DuckWarehouse:
        """For a command that runs only on DuckDB."""
        if not self.is_duckdb:
            raise no_file(self.configuration.target)
        if not self.warehouse_path.is_file():
            raise TieoutError(f"{self.warehouse_path} does not exist. Run `dbt build` first.")
        connection = self._connect(self.configuration.connect_attempts if wait else 0)
        connection.execute("set file_search_path = ?", [str(self.configuration.working_folder)])
        warehouse = DuckWarehouse(connection, self.folder, self.configuration.schema)
        return self._with_graph(warehouse) if graph else warehouse

    def adapter(self) -> AbstractContextManager[Any]:
        """dbt's own, connected."""
        from tieout.warehouse.adapter import connected

        return connected(self.configuration.runtime())

    def _with_graph(self, warehouse: _Opened) -> _Opened:
        with ExitStack() as stack:
            stack.enter_context(warehouse)
            self._parsed.clear()
            warehouse.load(self._manifest(warehouse.latest_run()))
            warehouse.overtaken = partial(self._overtaken, warehouse)
            stack.pop_all()
        return warehouse

    def dbt(self, *arguments: str | Path, profiles_dir: Path | None = None) -> subprocess.CompletedProcess[str]:
        settings = self.configuration
        places: list[str | Path] = [
            "--project-dir",
            self.folder,
            "--profiles-dir",
            profiles_dir or settings.profiles_dir,
        ]
        return _run_dbt(settings.working_folder, [*arguments, *places, "--target", settings.target])

    def _connect(self, tries: int) -> duckdb.DuckDBPyConnection:
        """Waits for a lock as dbt-duckdb does: by the profile's `retries`, twice as long each time."""
        waits = 0
        while True:
            try:
                return duckdb.connect(
                    self.warehouse_path, read_only=True, config={"autoinstall_known_extensions": False}
                )
            except duckdb.IOException as error:
                if not any(words in str(error) for words in ("Could not set lock", "already open in")):
                    raise TieoutError(str(error)) from None
                if waits >= tries:
                    raise UnavailableError(
                        f"{error}\nClose that client, or try again when the build is done."
                    ) from None
            if not waits:
                say(f"tieout: {self.warehouse_path.name} is open in another process. Waiting up to {2**tries - 1} s.")
            time.sleep(2**waits)
            waits += 1

    def _overtaken(self, warehouse: Warehouse, check: CheckModel, status: dict[str, Any]) -> str | None:
        lost = attempts.last_lost(self.warehouse_path)
        if lost and lost > status["run_at"]:
            return f"a build at {lost:%Y-%m-%d %H:%M} UTC died before it could be logged"
        # Options may depend on vars and variables that only the build had, so an untouched project is not asked.
        if not self._is_touched_since(status["run_at"]):
            return None
        for run in warehouse.history(
            "tieout_runs", "run_id = ? and name = ? limit 1", [status["run_id"], status["name"]]
        ):
            manifest = self._manifest(run)
            with DuckWarehouse(duckdb.connect(), self.folder) as parsed:
                parsed.load(manifest)
                node = parsed.nodes.get(check.node["unique_id"], check.node)
                edits = parsed.macros.edits(node, json.loads(run["code"] or "{}"))["anywhere"]
            if edits:
                return (
                    f"the code or options of {', '.join(edits)} have changed "
                    "since the build, or its --vars are missing here"
                )
        return None

    def _manifest(self, run: dict[str, Any]) -> Any:
        """The project as it is now, with a run's vars. That run's own manifest spares dbt's start-up, if it will do."""
        variables = json.dumps(self.variables | json.loads(run.get("vars") or "{}"), default=str)
        if variables not in self._parsed:
            self._parsed[variables] = self._written_manifest(run) or self.parse(variables)[0]
        return self._parsed[variables]

    def _written_manifest(self, run: dict[str, Any]) -> Any:
        path = self.configuration.target_path / "manifest.json"
        manifest = json.loads(path.read_bytes()) if run and path.is_file() else None
        if not manifest or manifest["metadata"]["invocation_id"] != run["run_id"]:
            return None
        started = datetime.datetime.fromisoformat(manifest["metadata"]["invocation_started_at"])
        return None if self._is_touched_since(started) else manifest

    def parse(self, variables: str, *selection: str | Path) -> tuple[Any, list[str]]:
        """The manifest and, given the flags of a `selection`, the ids of its nodes."""
        listing = ["ls", *selection, "--quiet", "--output", "json", "--output-keys", "unique_id"]
        with tempfile.TemporaryDirectory(prefix="tieout-") as folder:
            places = ["--target-path", folder, "--log-path", folder, "--vars", variables]
            parsing = self.dbt(*(listing if selection else ["parse"]), *places)
            if parsing.returncode:
                raise TieoutError(f"dbt cannot parse the project:\n{parsing.stdout.strip() or parsing.stderr.strip()}")
            listed = (json.loads(line) for line in parsing.stdout.splitlines() if line.startswith('{"unique_id"'))
            return json.loads(Path(folder, "manifest.json").read_bytes()), [node["unique_id"] for node in listed]

    def _is_touched_since(self, moment: datetime.datetime) -> bool:
        """A folder's time shows a file that was removed, and ctime an edit whose mtime was set back."""
        folders = self.configuration.code_folders
        paths = [self.folder / "dbt_project.yml", *filter(Path.exists, folders)]
        paths += [path for folder in folders for path in folder.rglob("*") if path.exists()]
        since = moment.replace(tzinfo=datetime.UTC).timestamp()
        return any(max(status.st_mtime, status.st_ctime) > since for status in map(Path.stat, paths))


def _run_dbt(folder: Path, arguments: list[str | Path]) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments]
    command += ["--no-use-colors", "--no-send-anonymous-usage-stats"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def _variables(text: str) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(text))
    except (yaml.YAMLError, TypeError, ValueError):
        raise TieoutError("--vars must be a YAML dictionary, as in '{region: north}'.") from None
