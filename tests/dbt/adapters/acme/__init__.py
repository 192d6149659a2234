"""An adapter that tieout does not know, on DuckDB. dbt finds it because `tests` is on the path."""

from dataclasses import dataclass

from dbt.adapters.base import AdapterPlugin
from dbt.adapters.duckdb import DuckDBAdapter, DuckDBConnectionManager, DuckDBCredentials


@dataclass
class Credentials(DuckDBCredentials):
    @property
    def type(self):
        return "acme"


class Connections(DuckDBConnectionManager):
    TYPE = "acme"


class AcmeAdapter(DuckDBAdapter):
    ConnectionManager = Connections


Plugin = AdapterPlugin(AcmeAdapter, Credentials, __path__[0], dependencies=["duckdb"])
