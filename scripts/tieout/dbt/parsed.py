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


def parse_notes(target: Path, metadata: dict[str, Any]) -> dict[str, Any]:
    """The hashes of files and vars, and the variables, that dbt noted for the manifest in a folder; empty if none."""
    try:
        saved = msgpack.unpackb((target / PARTIAL_PARSE_FILE_NAME).read_bytes(), strict_map_key=False)
        # A later parse may have written no manifest.
        is_its = saved["metadata"]["generated_at"] <= metadata["generated_at"]
        return {name: saved[name] for name in ("files", "state_check", "env_vars") if is_its}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def written_manifest(config: RuntimeConfig, target: Path, run_id: str) -> tuple[Any, bool]:
    """That run's manifest, or None if a file has changed; and whether the variables that it read are the same."""
    try:
        manifest = json.loads((target / "manifest.json").read_bytes())
        notes = parse_notes(target, manifest["metadata"]) if manifest["metadata"]["invocation_id"] == run_id else {}
        if not notes or _noted_hashes(notes) != _hashes(config):
            return None, False
    except (OSError, ValueError, DbtBaseException):
        return None, False
    variables = notes["env_vars"].items()
    return manifest, all(os.environ.get(name, DEFAULT_ENV_PLACEHOLDER) == value for name, value in variables)


def _noted_hashes(notes: dict[str, Any]) -> dict[str, str]:
    files = {name: file["checksum"]["checksum"] for name, file in notes["files"].items()}
    return files | {name: each["checksum"] for name, each in notes["state_check"]["project_hashes"].items()}


def _hashes(config: RuntimeConfig) -> dict[str, str]:
    projects = config.load_dependencies()
    reader = ReadFilesFromFileSystem(projects)
    reader.read_files()  # type: ignore[no-untyped-call]
    return {name: file.checksum.checksum for name, file in reader.files.items()} | {
        name: FileHash.from_contents(Path(project.project_root, "dbt_project.yml").read_text()).checksum
        for name, project in projects.items()
    }
