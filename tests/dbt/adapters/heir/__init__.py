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


class HeirAdapter(PostgresAdapter):
    ConnectionManager = Connections


Plugin = AdapterPlugin(HeirAdapter, Credentials, __path__[0], dependencies=["postgres"])
