"""The dbt-duckdb plugin. Enable it with `plugins: [{module: tieout.plugin}]` in the profile."""

import atexit
import shutil
import tempfile
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from tieout.dbt.plugin import DbtPlugin
from tieout.runlog import chain, publish
from tieout.sources.landing.service import Service, folder_beside


class Plugin(DbtPlugin):
    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        warehouse = conn.execute(
            "select path from duckdb_databases() where database_name = current_database()"
        ).fetchall()[0][0]
        if warehouse:
            folder = folder_beside(Path(warehouse))
            path = Path(warehouse).resolve()
            publish.register(conn, path, partial(self.unmark_attempt, path))
        else:
            folder = Path(tempfile.mkdtemp(prefix="tieout-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
        Service(folder, partial(_extend_chain, Path(warehouse).resolve()) if warehouse else None).register(conn)


def _extend_chain(warehouse: Path, connection: DuckDBPyConnection, table: str) -> list[str]:
    return chain.extend(chain.path_beside(warehouse), chain.stored_records(connection, table))
