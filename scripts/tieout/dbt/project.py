"""A user's dbt project, as the commands that read its warehouse find it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import yaml
from dbt.adapters.factory import get_adapter_package_names
from dbt.config.runtime import RuntimeConfig
from dbt.context.base import generate_base_context
from dbt_common.clients.jinja import get_template
from dbt_common.exceptions import DbtBaseException

from tieout.base.errors import TieoutError, UnavailableError
from tieout.base.process import temporary_folder
from tieout.base.terminal import say
from tieout.dbt import attempts
from tieout.dbt.configuration import configuration_of, no_file
from tieout.dbt.parsed import written_manifest
from tieout.macros import Data, Node
from tieout.warehouse.connection import Warehouse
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
        self._parsed: dict[str | None, Any] = {}
        """Manifests, by run and by vars."""

    @property
    def is_duckdb(self) -> bool:
        return self.configuration.engine == "duckdb"

    def open(self, *, graph: bool = True) -> Warehouse:
        """The warehouse, to read."""
        if self.is_duckdb:
            return self.open_file(graph=graph)
        from tieout.dbt.adapter import AdapterWarehouse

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

    @contextmanager
    def driver_connection(self) -> Iterator[Any]:
        """The one under dbt's adapter."""
        from tieout.dbt.adapter import connected

        with connected(self.configuration.runtime()) as adapter:
            yield adapter.connections.get_thread_connection().handle

    def var(self, name: str) -> str | None:
        """From --vars or dbt_project.yml, rendered."""
        given = (self.configuration.runtime().vars.vars | self.variables).get(name)
        if given is None:
            return None
        context = generate_base_context(self.variables)
        return str(get_template(str(given), context).render(context))

    def _with_graph(self, warehouse: _Opened) -> _Opened:
        with ExitStack() as stack:
            stack.enter_context(warehouse)
            self._parsed.clear()
            self._load(warehouse, warehouse.latest_run())
            warehouse.lost_build = attempts.last_lost(self.warehouse_path)
            warehouse.code_for_run = self._code_for_run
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

    def _load(self, warehouse: Warehouse, run: Data) -> None:
        runtime = self._runtime
        internal = get_adapter_package_names(runtime.credentials.type)
        packages = {
            name: {"vars": package.vars.vars, "is_root": name == runtime.project_name}
            for name, package in runtime.load_dependencies().items()
            if name not in internal
        }
        warehouse.load(self._manifest(run), packages, self.variables)

    @cached_property
    def _runtime(self) -> RuntimeConfig:
        try:
            runtime = self.configuration.runtime()
            runtime.load_dependencies()
        except DbtBaseException as error:
            raise TieoutError(f"dbt cannot parse the project:\n{error}") from None
        return runtime

    def _code_for_run(self, check: Node, record: Data) -> Data:
        with DuckWarehouse(duckdb.connect(), self.folder) as parsed:
            self._load(parsed, record)
            return parsed.macros.data("_code_of_check", parsed.nodes.get(check["unique_id"], check))

    def _manifest(self, run: Data) -> Any:
        """The project as it is now, with a run's vars. That run's own manifest spares dbt's start-up, if it will do."""
        variables = json.dumps(self.variables | json.loads(run.get("vars") or "{}"), default=str)
        if run.get("run_id") not in self._parsed:
            written, has_same_env = written_manifest(
                self._runtime, self.configuration.target_path, run.get("run_id", "")
            )
            try:
                if not has_same_env and variables not in self._parsed:
                    self._parsed[variables] = self.parse(variables)[0]
            except TieoutError:
                # The files are the build's, so what parsing lacks is a variable that only the build had.
                if not written:
                    raise
            self._parsed[run.get("run_id")] = self._parsed.get(variables, written)
        return self._parsed[run.get("run_id")]

    def parse(self, variables: str, *selection: str | Path) -> tuple[Any, list[str]]:
        """The manifest and, given the flags of a `selection`, the ids of its nodes."""
        listing = ["ls", *selection, "--quiet", "--output", "json", "--output-keys", "unique_id"]
        with temporary_folder() as folder:
            places = ["--target-path", folder, "--log-path", folder, "--vars", variables]
            parsing = self.dbt(*(listing if selection else ["parse"]), *places)
            if parsing.returncode:
                raise TieoutError(f"dbt cannot parse the project:\n{parsing.stdout.strip() or parsing.stderr.strip()}")
            listed = (json.loads(line) for line in parsing.stdout.splitlines() if line.startswith('{"unique_id"'))
            return json.loads(Path(folder, "manifest.json").read_bytes()), [node["unique_id"] for node in listed]


def _run_dbt(folder: Path, arguments: list[str | Path]) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments]
    command += ["--no-use-colors", "--no-send-anonymous-usage-stats"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def _variables(text: str) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(text))
    except (yaml.YAMLError, TypeError, ValueError):
        raise TieoutError("--vars must be a YAML dictionary, as in '{region: north}'.") from None
