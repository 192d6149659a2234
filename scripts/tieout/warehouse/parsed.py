"""Whether the manifest that dbt last wrote is of the project as it is now. Only content can show that."""

import json
import os
from pathlib import Path
from typing import Any

import msgpack
from dbt.artifacts.resources.base import FileHash
from dbt.config.runtime import RuntimeConfig
from dbt.constants import DEFAULT_ENV_PLACEHOLDER, PARTIAL_PARSE_FILE_NAME
from dbt.parser.read_files import ReadFilesFromFileSystem
from dbt_common.exceptions import DbtBaseException


def written_manifest(config: RuntimeConfig, target: Path, run_id: str) -> tuple[Any, bool]:
    """That run's manifest, or None if a file has changed; and whether the variables that it read are the same."""
    try:
        manifest = json.loads((target / "manifest.json").read_bytes())
        saved = msgpack.unpackb((target / PARTIAL_PARSE_FILE_NAME).read_bytes(), strict_map_key=False)
        projects = config.load_dependencies()
        reader = ReadFilesFromFileSystem(projects)
        reader.read_files()  # type: ignore[no-untyped-call]
    except (OSError, ValueError, DbtBaseException):
        return None, False
    now = {name: file.checksum.checksum for name, file in reader.files.items()}
    for name, project in projects.items():
        now[name] = FileHash.from_contents(Path(project.project_root, "dbt_project.yml").read_text()).checksum
    then = {name: file["checksum"]["checksum"] for name, file in saved["files"].items()}
    then |= {name: each["checksum"] for name, each in saved["state_check"]["project_hashes"].items()}
    # A later parse may have noted its files and written no manifest.
    is_its = saved["metadata"]["generated_at"] <= manifest["metadata"]["generated_at"]
    if not (is_its and manifest["metadata"]["invocation_id"] == run_id and now == then):
        return None, False
    return manifest, all(
        os.environ.get(name, DEFAULT_ENV_PLACEHOLDER) == was for name, was in saved["env_vars"].items()
    )
