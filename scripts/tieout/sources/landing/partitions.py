"""Columns that are held by the names of folders, as in day=2026-03-01/part-0.parquet."""

import glob
import itertools
import os
import re
from pathlib import PurePath
from urllib.parse import unquote

from tieout.base.sql import quoted
from tieout.sources.names import Names, distinct
from tieout.sources.store.folder import Landed
from tieout.sources.store.query import rows_of

Partition = dict[str, str | None]

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_of(name: str, pattern: str) -> Partition:
    """Folders above the glob's first wildcard say where the table is, and are no part of it."""
    parts = PurePath(os.path.expanduser(pattern)).parts
    fixed = list(itertools.takewhile(lambda part: not glob.has_magic(re.sub(r"\[[*?[]\]", "", part)), parts))
    folders = () if PurePath(name).parts == parts else PurePath(name).parts[len(fixed) : -1]
    folders = tuple(re.sub(r"(?i)\.zip$", "", folder) for folder in folders)
    pairs = [found.groups() for folder in folders if (found := re.fullmatch("([^=]+)=(.*)", folder, re.DOTALL))]
    keys = distinct([_unescaped(key) for key, _ in pairs])
    return {key: None if value == _NULL else _unescaped(value) for key, (_, value) in zip(keys, pairs, strict=True)}


def contradictions(landed: Landed, partition: Partition) -> list[str]:
    """The columns that the file has too, with another value than its folder gives."""
    columns = {column.name: column for column in landed.manifest.columns}
    found = []
    for key, value in partition.items():
        if column := columns.get(Names(columns).find(key) or ""):
            stored = quoted(column.stored)
            same = (
                f"coalesce(cast({stored} as varchar), '') = coalesce($1, "
                f"'') or {stored} = try(cast_to_type($1, {stored}))"
            )
            is_sound = landed.manifest.is_copy or "_fault is null"
            if rows_of(
                landed.parquet, f"select 1 from landed where {is_sound} and ({same}) is not true limit 1", [value]
            ):
                found.append(column.name)
    return found


def _unescaped(text: str) -> str:
    """Writers escape with % alone, so a plus is a plus."""
    return unquote(text, errors="backslashreplace")
