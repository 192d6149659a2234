"""Where a project's warehouse is. dbt resolves that itself, from its own flags, variables and profile."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from click import ClickException
from dbt.cli.flags import Flags
from dbt.cli.main import parse
from dbt.config.profile import read_profile
from dbt.config.runtime import RuntimeConfig, load_profile, load_project
from dbt.flags import set_flags
from dbt_common.context import set_invocation_context
from dbt_common.events.event_manager_client import cleanup_event_logger
from dbt_common.exceptions import DbtBaseException

from tieout.base.errors import TieoutError
from tieout.base.terminal import say

_DEFAULT_ATTEMPTS = 6


@dataclass(frozen=True)
class Configuration:
    profiles_dir: Path
    profile: str
    target: str
    output: dict[str, Any]
    """The target as the profile spells it, so with no secret from the environment."""
    working_folder: Path
    """Where dbt was run, which is where its relative paths start."""
    engine: str
    server: tuple[Any, ...]
    """The same for two targets on one server."""
    runtime: Callable[[], RuntimeConfig]
    warehouse: Path
    """DuckDB's file. For another engine no file, but the name from which those beside it are made."""
    database: str
    attached: dict[str, Path]
    """The other DuckDB files that the target reads, by their names in SQL."""
    targets: list[str]
    schema: str
    connect_attempts: int
    target_path: Path


def configuration_of(
    folder: Path, profiles_dir: str | None, target: str | None, variables: dict[str, Any]
) -> Configuration:
    try:
        flags = _flags(folder, profiles_dir, target, variables)
        profile = load_profile(str(folder), flags.VARS, flags.PROFILE, flags.TARGET)
        project = load_project(str(folder), False, profile, flags.VARS)
    except (DbtBaseException, ClickException) as error:
        raise TieoutError(f"dbt cannot read the project's configuration: {_without_quotes(error)}") from None
    credentials: Any = profile.credentials
    is_duckdb = credentials.type == "duckdb"
    if is_duckdb and credentials.path.startswith((":memory:", "md:", "motherduck:")):
        raise no_file(profile.target_name)
    path = Path(os.path.expanduser(credentials.path) if is_duckdb else f"{profile.target_name}.{credentials.type}")
    working_folder = _working_folder(folder, path)
    retries = credentials.retries if is_duckdb else None

    def runtime() -> RuntimeConfig:
        set_flags(flags)  # type: ignore[no-untyped-call]
        return RuntimeConfig.from_parts(project, profile, flags)

    outputs = read_profile(flags.PROFILES_DIR)[profile.profile_name]["outputs"]
    return Configuration(
        profiles_dir=Path(flags.PROFILES_DIR).resolve(),
        profile=profile.profile_name,
        target=profile.target_name,
        output=outputs[profile.target_name],
        working_folder=working_folder,
        engine=credentials.type,
        server=(credentials.type, getattr(credentials, "host", None), getattr(credentials, "port", None)),
        runtime=runtime,
        warehouse=(working_folder / path).resolve(),
        database=credentials.database,
        attached={
            each.alias or Path(each.path).stem: (working_folder / each.path).resolve()
            for each in (credentials.attach if is_duckdb else None) or ()
            if each.type in (None, "duckdb") and (working_folder / each.path).is_file()
        },
        targets=list(outputs),
        schema=credentials.schema,
        connect_attempts=retries.connect_attempts if retries else _DEFAULT_ATTEMPTS,
        target_path=folder / project.target_path,
    )


def no_file(target: str) -> TieoutError:
    return TieoutError(f"the target '{target}' is no DuckDB file, which this command needs. Name one with --target.")


def _flags(folder: Path, profiles_dir: str | None, target: str | None, variables: dict[str, Any]) -> Any:
    set_invocation_context(os.environ)
    # Otherwise dbt's warnings would be printed among the results.
    cleanup_event_logger()
    given = {
        "project-dir": folder,
        "profiles-dir": profiles_dir,
        "target": target,
        "vars": json.dumps(variables, default=str),
    }
    # dbt looks for profiles in the folder that it is run in. Unless this one has some to spare, that was the project's.
    is_projects = (folder / "profiles.yml").is_file() and (
        _is_a_project(Path.cwd()) or not Path("profiles.yml").exists()
    )
    context = parse.make_context(
        "parse",
        [f"--{name}={value}" for name, value in given.items() if value],
        default_map={"profiles_dir": str(folder)} if is_projects else {},
    )
    flags = Flags(context)
    set_flags(flags)  # type: ignore[no-untyped-call]
    return flags


def _working_folder(project: Path, warehouse: Path) -> Path:
    """This folder if dbt, run here, has made the warehouse; otherwise the project's."""
    here = Path.cwd().resolve()
    if here == project or warehouse.is_absolute() or not (here / warehouse).is_file():
        return project
    if (project / warehouse).is_file():
        if _is_a_project(here):
            return project
        say(f"tieout: reading {here / warehouse}, as dbt would from here. For the one in {project}, run this there.")
    return here


def _is_a_project(folder: Path) -> bool:
    return (folder / "dbt_project.yml").is_file()


def _without_quotes(error: Exception) -> str:
    """A YAML error goes on to quote the lines around it, which may hold a password."""
    return " ".join(str(error).partition("-----")[0].split())
