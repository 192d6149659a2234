"""The dbt-duckdb plugin. Enable it with `plugins: [{module: tieout.plugin}]` in the profile."""

import atexit
import gc
import shutil
import tempfile
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.clients.jinja import get_environment, template_cache
from dbt_common.invocation import get_invocation_id
from duckdb import DuckDBPyConnection

from tieout.history import chain, publish
from tieout.macros import bytecode
from tieout.sources.landing.service import Service, folder_beside
from tieout.warehouse import attempts


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        _speed_up_rendering()

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        command = getattr(get_flags(), "WHICH", "")  # type: ignore[no-untyped-call]
        if command in ("run", "build") and Path(creds.path).is_file():
            attempts.mark(Path(creds.path).resolve(), get_invocation_id())

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        warehouse = conn.execute(
            "select path from duckdb_databases() where database_name = current_database()"
        ).fetchall()[0][0]
        if warehouse:
            folder = folder_beside(Path(warehouse))
            path = Path(warehouse).resolve()
            publish.register(conn, path, lambda: attempts.unmark(path, get_invocation_id()))
        else:
            folder = Path(tempfile.mkdtemp(prefix="tieout-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
        Service(folder, partial(_extend_chain, Path(warehouse).resolve()) if warehouse else None).register(conn)


def _extend_chain(warehouse: Path, connection: DuckDBPyConnection, table: str) -> list[str]:
    return chain.extend(chain.path_beside(warehouse), chain.stored_records(connection, table))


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
