"""A user's dbt project, as the commands that read its warehouse find it."""

import datetime
import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import duckdb
import jinja2
import yaml

from tieout.cli.terminal import say
from tieout.errors import TieoutError, UnavailableError
from tieout.warehouse import Warehouse


def find_project(given: str | None) -> Path:
    given = given or os.environ.get("DBT_PROJECT_DIR")
    candidates = [Path(given).resolve()] if given else [Path.cwd(), *Path.cwd().parents]
    for folder in candidates:
        if (folder / "dbt_project.yml").is_file():
            return folder
    raise TieoutError(
        f"{candidates[0]} is not in a dbt project. Make one with `tieout init DIR`, or name one with --project-dir."
    )


class Project:
    def __init__(self, folder: Path, profiles_dir: str | None = None, target: str | None = None, variables: str = "{}") -> None:
        self.folder, self.variables = folder, _variables(variables)
        self.settings = _load(folder / "dbt_project.yml")
        given = profiles_dir or os.environ.get("DBT_PROFILES_DIR")
        default = folder if (folder / "profiles.yml").is_file() else Path.home() / ".dbt"
        self.profiles_dir = Path(given).resolve() if given else default
        self.profile_name = os.environ.get("DBT_PROFILE") or _rendered(self.settings.get("profile", ""))
        profile = _load(self.profiles_dir / "profiles.yml").get(self.profile_name) or {}
        self.target = target or os.environ.get("DBT_TARGET") or _rendered(profile.get("target", "default"))
        self.output: dict[str, Any] = profile.get("outputs", {}).get(self.target)
        if not self.output:
            raise TieoutError(
                f"{self.profiles_dir / 'profiles.yml'} has no target '{self.target}' in the profile '{self.profile_name}'. "
                "Check --profiles-dir and --target."
            )
        path = _rendered(self.output.get("path", ":memory:"))
        if _rendered(self.output.get("type", "")) != "duckdb" or path.startswith((":memory:", "md:")):
            raise TieoutError(f"the target '{self.target}' is no DuckDB file, which this command needs. Name one with --target.")
        self.warehouse_path = (folder / os.path.expanduser(path)).resolve()

    @classmethod
    def from_arguments(cls, arguments: Namespace) -> "Project":
        return cls(find_project(arguments.project_dir), arguments.profiles_dir, arguments.target, arguments.vars)

    def open(self, *, graph: bool = True, wait: bool = True) -> Warehouse:
        """The warehouse, read-only."""
        if not self.warehouse_path.is_file():
            raise TieoutError(f"{self.warehouse_path} does not exist. Run `dbt build` first.")
        attempts = (self.output.get("retries") or {}).get("connect_attempts", 6)
        connection = self._connect(int(_rendered(attempts)) if wait else 0)
        connection.execute("set file_search_path = ?", [str(self.folder)])
        warehouse = Warehouse(connection, self.folder, _rendered(self.output.get("schema", "main")))
        if graph:
            manifest = self._manifest(warehouse)
            warehouse.nodes.update(manifest["nodes"])
            warehouse.sources.update(manifest["sources"])
        return warehouse

    def dbt(self, *arguments: str | Path, profiles_dir: Path | None = None) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments, "--no-use-colors"]
        command += ["--project-dir", self.folder, "--profiles-dir", profiles_dir or self.profiles_dir, "--target", self.target]
        return subprocess.run([*command, "--no-send-anonymous-usage-stats"], cwd=self.folder, capture_output=True, text=True)

    def _connect(self, attempts: int) -> duckdb.DuckDBPyConnection:
        """Waits for a lock as dbt-duckdb does: by the profile's `retries`, twice as long each time."""
        waits = 0
        while True:
            try:
                return duckdb.connect(self.warehouse_path, read_only=True, config={"autoinstall_known_extensions": False})
            except duckdb.IOException as error:
                if not any(words in str(error) for words in ("Could not set lock", "already open in")):
                    raise TieoutError(str(error)) from None
                if waits >= attempts:
                    raise UnavailableError(f"{error}\nClose that client, or try again when the build is done.") from None
            if not waits:
                say(f"tieout: {self.warehouse_path.name} is open in another process. Waiting up to {2**attempts - 1} s.")
            time.sleep(2**waits)
            waits += 1

    def _manifest(self, warehouse: Warehouse) -> Any:
        """That of the latest run if it is still there and nothing was edited since, which spares dbt's start-up."""
        latest = warehouse.macros["_latest_run"]()
        path = self.folder / os.environ.get("DBT_TARGET_PATH", self.settings.get("target-path", "target")) / "manifest.json"
        manifest = json.loads(path.read_bytes()) if latest and path.is_file() else None
        if manifest and manifest["metadata"]["invocation_id"] == latest["run_id"] and not self._is_edited_since(manifest):
            return manifest
        with tempfile.TemporaryDirectory(prefix="tieout-") as folder:
            variables = json.dumps(self.variables | json.loads(latest.get("vars", "{}")), default=str)
            parsing = self.dbt("parse", "--target-path", folder, "--log-path", folder, "--vars", variables)
            if parsing.returncode:
                raise TieoutError(f"dbt cannot parse the project:\n{parsing.stdout.strip() or parsing.stderr.strip()}")
            return json.loads(Path(folder, "manifest.json").read_bytes())

    def _is_edited_since(self, manifest: Any) -> bool:
        started = datetime.datetime.fromisoformat(manifest["metadata"]["invocation_started_at"])
        own = [node for node in manifest["nodes"].values() if node["package_name"] == manifest["metadata"]["project_name"]]
        folders = {"models", "macros", *self.settings.get("model-paths", []), *self.settings.get("macro-paths", [])}
        paths = [self.folder / "dbt_project.yml", *(self.folder / node["original_file_path"] for node in own)]
        paths += [path for folder in folders for path in (self.folder / folder).rglob("*") if path.suffix in (".sql", ".yml")]
        return any(not path.exists() or path.stat().st_mtime > started.replace(tzinfo=datetime.UTC).timestamp() for path in paths)


def _variables(text: str) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(text))
    except (yaml.YAMLError, TypeError, ValueError):
        raise TieoutError("--vars must be a YAML dictionary, as in '{region: north}'.") from None


def _load(path: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        raise TieoutError(f"{path} is not valid YAML{f', at line {mark.line + 1}' if mark else ''}. Mend it.") from None


def _rendered(setting: object) -> str:
    def env_var(name: str, default: str | None = None) -> str:
        value = os.environ.get(name, default)
        if value is None:
            raise TieoutError(f"the profile reads the environment variable {name}, which is not set. Set it.")
        return value

    environment = jinja2.Environment()
    environment.filters["as_text"] = str
    return environment.from_string(str(setting)).render(env_var=env_var, var=lambda _, default=None: default)
