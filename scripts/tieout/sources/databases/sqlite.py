"""SQLite, where any cell may hold any type."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from tieout.base.sql import backticked, quoted
from tieout.sources.databases import Job, query_failed
from tieout.sources.names import check_header
from tieout.sources.store.manifest import Manifest
from tieout.sources.store.sink import Sink

_CATALOG = """
    with stored as materialized (select name from sqlite_master where type = 'table' and rootpage > 0),
    keys (owner, name, position, part) as (
        select t.name, '', c.pk, c.name from stored as t, pragma_table_info(t.name) as c where c.pk > 0
        union all
        select t.name, i.name, c.seqno, c.name
        from stored as t, pragma_index_list(t.name) as i, pragma_index_info(i.name) as c
        where i."unique" and not i.partial and i.origin <> 'pk'
    )
    select 'main', true, t.name, k.name, k.part
    from sqlite_master as t left join keys as k on k.owner = t.name
    where t.type in ('table', 'view') and substr(t.name, 1, 7) <> 'sqlite_'
    order by t.name, k.name, k.position
"""


def read(job: Job) -> Manifest:
    try:
        with _connect(job.location) as connection:
            return land(connection.execute(f"select * from ({_strict(job.statement(quoted))})"), job.target)
    except sqlite3.Error as error:
        raise query_failed(error) from None


def catalog(location: str, schema: str | None) -> list[Any]:
    try:
        with _connect(location) as connection:
            return connection.execute(_CATALOG).fetchall()
    except sqlite3.Error as error:
        raise query_failed(error) from None


def _connect(location: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{Path(location).resolve().as_uri()}?mode=ro", uri=True))


def land(cursor: sqlite3.Cursor, target: Path) -> Manifest:
    names = [column[0] for column in cursor.description]
    check_header(names, [])
    with Sink(target, names, mixed=True) as sink:
        for number, row in enumerate(cursor, 1):
            sink.add(number, row)
    columns = [replace(column, is_binary=f"{column.is_number} is null") for column in sink.columns()]
    return Manifest(columns, dict(sink.lines))


def _strict(query: str) -> str:
    """SQLite takes a "name" that is no column for a string. It never does that with a `name`."""
    tokens = "|".join([r"'[^']*'", r"`[^`]*`", r"\[[^\]]*\]", r"--.*", r"/\*[\s\S]*?\*/", r'"((?:[^"]|"")*)"'])
    return re.sub(
        tokens, lambda token: token[0] if token[1] is None else backticked(token[1].replace('""', '"')), query
    )
