"""What dbt's last command recorded in its target folder."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.dbt.configuration import configuration_of
from tieout.dbt.manifest import Manifest, is_microbatch, kind_of
from tieout.dbt.project import Project
from tieout.macros import Node

_CREATES = re.compile(r"\bcreate\s+(or\s+replace\s+)?(\w+\s+)?table\b", re.IGNORECASE)


class LastBuild:
    """dbt's last command, if that built whole tables on this target. Any other command overwrites its record."""

    def __init__(self, project: Project) -> None:
        self.results: dict[str, Any] = {}
        self.manifest: Manifest | None = None
        self._folder = folder = project.configuration.target_path
        with suppress(OSError, ValueError, KeyError, TypeError, TieoutError):
            run = json.loads((folder / "run_results.json").read_bytes())
            self._flags = flags = run["args"]
            is_build = flags["which"] in ("build", "run", "seed", "snapshot", "retry")
            if is_build and not (flags.get("empty") or flags.get("sample")) and _is_on_target(project, flags):
                self.results = {result["unique_id"]: result for result in run["results"]}
                manifest = Manifest(folder)
                hooks = [each["status"] for id_, each in self.results.items() if id_.startswith("operation.")]
                if manifest.metadata["invocation_id"] == run["metadata"]["invocation_id"] and "error" not in hooks:
                    self.manifest = manifest

    def statement(self, node: Node) -> str:
        """The last that any command tried for this node. It is written before it runs, so it may have failed."""
        path = Path(self._folder, "run", node["package_name"], node["original_file_path"])
        path = path if path.name == Path(node["path"]).name else path / node["path"]
        return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""

    def made_whole(self, node: Node) -> bool:
        """Whether it left nothing of an older table."""
        if is_microbatch(node):
            batches = (self.results[node["unique_id"]].get("batch_results") or {}).get("successful", [])
            is_from_start = bool(batches) and min(batches)[0][:10] <= str(node["config"]["begin"])[:10]
            return is_from_start and not self._flags.get("event_time_end")
        return kind_of(node) not in ("incremental", "snapshot", "seed") or bool(_CREATES.search(self.statement(node)))


def _is_on_target(project: Project, flags: dict[str, Any]) -> bool:
    own = project.configuration
    named = (
        flags.get("target") or configuration_of(project.folder, str(own.profiles_dir), None, project.variables).target
    )
    return named == own.target and flags.get("profile") in (None, own.profile)
