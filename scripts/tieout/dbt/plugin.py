"""The part of the plugin that reaches into dbt."""

import gc
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.clients import jinja
from dbt_common.invocation import get_invocation_id

from tieout.dbt import attempts
from tieout.macros import bytecode


class DbtPlugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        _speed_up_rendering()

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        # The macro `_shared_memory` looks here. It saves a fifth of a build of many checks.
        if get_invocation_id() not in getattr(creds, "tieout_memory", {}):
            creds.tieout_memory = {get_invocation_id(): {}}
        command = getattr(get_flags(), "WHICH", "")  # type: ignore[no-untyped-call]
        if command in ("run", "build") and Path(creds.path).is_file():
            attempts.mark(Path(creds.path).resolve(), get_invocation_id())

    def unmark_attempt(self, warehouse: Path) -> None:
        attempts.unmark(warehouse, get_invocation_id())


@cache
def _speed_up_rendering() -> None:
    """dbt compiles each macro afresh in every command, and the collector walks all of dbt as the macros run."""
    gc.freeze()
    try:
        templates, environment_of = jinja.template_cache, jinja.get_environment
        known, get_template = templates.file_cache, templates.get_node_template
    except AttributeError:
        return  # None of these is dbt's interface, and a build is only slower without them.
    dialect = f"dbt {version('dbt-common')}"

    def kept_if_ours(node: Any) -> Any:
        if getattr(node, "package_name", None) == "tieout" and node.macro_sql not in known:
            known[node.macro_sql] = bytecode.template(environment_of(node), node.macro_sql, dialect)
        return get_template(node)

    templates.get_node_template = kept_if_ours  # type: ignore[method-assign]
