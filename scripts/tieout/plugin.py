"""The dbt-duckdb plugin. Enable it with `plugins: [{module: tieout.plugin}]` in the profile."""

import atexit
import shutil
import tempfile
from pathlib import Path

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from tieout import chain, publish
from tieout.landing.service import Service, folder_beside


class Plugin(BasePlugin):
    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        warehouse = conn.execute("select path from duckdb_databases() where database_name = current_database()").fetchall()[0][0]
        if warehouse:
            folder = folder_beside(Path(warehouse))
            publish.register(conn, Path(warehouse).resolve())
        else:
            folder = Path(tempfile.mkdtemp(prefix="tieout-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
        Service(folder, chain.path_beside(Path(warehouse).resolve()) if warehouse else None).register(conn)
