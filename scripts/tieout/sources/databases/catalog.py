"""The tables and views of a database, with the keys that it declares.

Each database's module has `catalog(location, schema)`, which returns a row for each column of each unique index, the
primary key's first, and one for a table with none: (schema, whether it is the default, table, index, column).
"""

import itertools
from dataclasses import dataclass
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.sql import backticked, quoted
from tieout.sources import databases
from tieout.sources.options import Options


@dataclass(frozen=True)
class Listed:
    name: str
    full_name: str
    """One that no other table of its side has."""
    options: dict[str, str]
    """What a source needs to read it, beside the database's own options."""
    keys: tuple[tuple[str, ...], ...] = ()
    any_row: str | None = None
    """In a database, a query for one of its rows."""
    stem: str | None = None
    """A shorter name that patterns may use, though others share it."""
    unread: str | None = None
    """Why it cannot be read, and the cure."""


def tables_of(options: Options, project: Path, schema: str | None) -> list[Listed]:
    """With no `schema`, those of every schema, so that none is passed over."""
    module, location = databases.driver(databases.__name__, options, project)
    rows = module.catalog(location, schema)
    chosen = [row for row in rows if row[0] == schema] or [
        row for row in rows if not schema or row[0].lower() == schema.lower()
    ]
    if schema and not chosen:
        known = ", ".join(sorted({row[0] for row in rows}))
        raise TieoutError(f"no table is in a schema '{schema}'." + f" Choose from: {known}." * bool(known))
    quote = backticked if module.__name__.endswith("mysql") else quoted
    listed = []
    for (own, is_default, table), columns in itertools.groupby(chosen, lambda row: tuple(row[:3])):
        indexes = (tuple(row[4] for row in index) for _, index in itertools.groupby(columns, lambda row: row[3]))
        parts = [table] if is_default else [own, table]
        has_dot, spelt = any("." in part for part in parts), ".".join(map(quote, parts))
        how = {"query": f"select * from {spelt}"} if has_dot else {"table": ".".join(parts)}
        # An index on an expression has no column's name.
        full_name = ".".join(quoted(part) if {".", '"'} & set(part) else part for part in parts)
        name, keys = table if schema else ".".join(parts), tuple(filter(all, indexes))
        listed.append(Listed(name, full_name, how, keys, f"select 1 as one from {spelt} limit 1"))
    return listed
