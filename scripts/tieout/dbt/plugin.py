"""The part of the plugin that reaches into dbt."""

import gc
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.clients.jinja import get_environment, template_cache
from dbt_common.invocation import get_invocation_id

from tieout.dbt import attempts
from tieout.macros import bytecode


class DbtPlugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        _speed_up_rendering()

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        command = getattr(get_flags(), "WHICH", "")  # type: ignore[no-untyped-call]
        if command in ("run", "build") and Path(creds.path).is_file():
            attempts.mark(Path(creds.path).resolve(), get_invocation_id())

    def unmark_attempt(self, warehouse: Path) -> None:
        attempts.unmark(warehouse, get_invocation_id())


@cache
def _speed_up_rendering() -> None:
    """dbt compiles each macro afresh in every command, and the collector walks all of dbt as the macros run."""
    known, get_template = template_cache.file_cache, template_cache.get_node_template
    dialect = f"dbt {version('dbt-common')}"

    def kept_if_ours(node: Any) -> Any:
        if node.macro_sql not in known and getattr(node, "package_name", None) == "tieout":
            known[node.macro_sql] = bytecode.template(get_environment(node), node.macro_sql, dialect)
        return get_template(node)

    template_cache.get_node_template = kept_if_ours  # type: ignore[method-assign]
    gc.freeze()
