"""One module for each database, with two functions: `read(job: Job) -> Manifest`, and `catalog`.

Each streams one read-only statement, which is one snapshot. The connection string is a secret, and
no message may hold any part of it. Only the package `by_key` changes a database.

A session keeps its own time zone, on which views, defaults and triggers depend. Instants land in UTC all the same.
"""

import importlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from tieout.base.errors import TieoutError, UnavailableError
from tieout.sources.options import Options
from tieout.sources.store.manifest import Manifest

_MODULES = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
    "duckdb": "duckdb_file",
}
_SUFFIXES = {".sqlite": "sqlite", ".sqlite3": "sqlite", ".db": "sqlite", ".duckdb": "duckdb", ".ddb": "duckdb"}


@dataclass(frozen=True)
class Job:
    location: str = field(repr=False)
    """A server's URL, or a file's path."""
    options: Options
    target: Path

    def statement(self, quote: Callable[[str], str]) -> str:
        if self.options.query:
            return self.options.query.strip().rstrip(";") + "\n"
        return "select * from " + ".".join(map(quote, str(self.options.table).split(".")))


def reads(options: Options) -> bool:
    return bool(options.url_env or _file_scheme(options))


def read(options: Options, project: Path, target: Path) -> Manifest:
    if not (options.table or options.query):
        raise TieoutError("say what to read, with table (--table) or query (--query).")
    if options.trailer or options.control_file:
        raise TieoutError("trailer and control_file are for exported files, and would not be checked. Remove them.")
    module, location = driver(__name__, options, project)
    manifest: Manifest = module.read(Job(location, options, target))
    manifest.has_nulls = True
    return manifest


def driver(package: str, options: Options, project: Path) -> tuple[ModuleType, str]:
    """The package's module for a source's database, and that database's URL or path."""
    scheme, location = _locate(options)
    if scheme in _SUFFIXES.values():
        if "://" in location:
            raise TieoutError("a database file must be on this disk. Fetch it first.")
        location = str(project / os.path.expanduser(location))
        if not os.path.isfile(location):
            raise UnavailableError("there is no such database file. Check its path.")
    name = _MODULES[scheme]
    try:
        return importlib.import_module(f"{package}.{name}"), location
    except ModuleNotFoundError as error:
        raise TieoutError(
            f"the driver {error.name} is not installed. Install tieout with its extra: tieout[{name}]."
        ) from None


def cannot_connect(error: Exception) -> TieoutError:
    """A driver's own words may quote the password, so only their gist is passed on."""
    said = str(error).lower()
    if re.search("certificate|ssl (is|was) required", said):
        return TieoutError(
            "the server has no TLS, or a certificate was not accepted. Check the URL's host and its ssl options."
        )
    causes = {
        "the server refused the user or password": ("authentication", "access denied", "password", "role "),
        "the server has no such database": ("does not exist", "unknown database"),
        "the server did not answer": ("refused", "timed out", "timeout", "can't connect", "translate host"),
    }
    cause = next(
        (cause for cause, signs in causes.items() if any(sign in said for sign in signs)), "the connection failed"
    )
    kind = TieoutError if "password" in cause or isinstance(error, ValueError) else UnavailableError
    return kind(f"{cause}. Check the URL in that variable, with any special character in its password percent-encoded.")


def query_failed(error: Exception) -> TieoutError:
    said = str(error).strip().partition("\n")[0]
    return TieoutError(f"the database says: {said}. Check table or query.")


def _file_scheme(options: Options) -> str | None:
    if options.format:
        return options.format if options.format in _SUFFIXES.values() else None
    return _SUFFIXES.get(Path(options.path or "").suffix.lower())


def _locate(options: Options) -> tuple[str, str]:
    if not options.url_env:
        return str(_file_scheme(options)), str(options.path)
    url = os.environ.get(options.url_env, "").strip()
    if not url:
        raise TieoutError("that environment variable is not set. Set it to the database's URL.")
    scheme, _, rest = url.partition("://")
    # SQLAlchemy's URLs name a driver too, as in mysql+pymysql.
    scheme = scheme.partition("+")[0].lower()
    if scheme not in _MODULES or not rest:
        raise TieoutError(
            "that variable must hold a URL that starts with postgresql://, mysql://, mariadb://, sqlite:/// or duckdb:///."
        )
    return scheme, rest.removeprefix("/") if scheme in _SUFFIXES.values() else f"{_MODULES[scheme]}://{rest}"
