"""The part of the plugin that reaches into dbt."""

from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.invocation import get_invocation_id

from tieout.dbt import attempts, rendering


class DbtPlugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        rendering.speed_up()

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        # The macro `_shared_memory` looks here. It saves a fifth of a build of many checks.
        if get_invocation_id() not in getattr(creds, "tieout_memory", {}):
            creds.tieout_memory = {get_invocation_id(): {}}
        command = getattr(get_flags(), "WHICH", "")  # type: ignore[no-untyped-call]
        if command in ("run", "build") and Path(creds.path).is_file():
            attempts.mark(Path(creds.path).resolve(), get_invocation_id())

    def unmark_attempt(self, warehouse: Path) -> None:
        attempts.unmark(warehouse, get_invocation_id())
