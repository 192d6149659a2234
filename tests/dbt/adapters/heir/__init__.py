"""An adapter that inherits PostgreSQL's macros, as Redshift's does."""

from dataclasses import dataclass

from dbt.adapters.base import AdapterPlugin
from dbt.adapters.postgres import PostgresAdapter, PostgresConnectionManager, PostgresCredentials


@dataclass
class Credentials(PostgresCredentials):
    @property
    def type(self):
        return "heir"


class Connections(PostgresConnectionManager):
    TYPE = "heir"


class Adapter(PostgresAdapter):
    ConnectionManager = Connections


Plugin = AdapterPlugin(Adapter, Credentials, __path__[0], dependencies=["postgres"])
