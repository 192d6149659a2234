"""Fetches the rows with some keys from one side's table."""

import glob
import itertools
import time
from collections.abc import Sequence
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.sql import quoted
from tieout.repair.mapping import Mapping
from tieout.sources.databases.by_key import Cells, Stored, Table, UnfitKeyError, open_table
from tieout.sources.names import tidy
from tieout.sources.store.manifest import Manifest
from tieout.warehouse.scratch import Scratch
from tieout.watch.rules import Side, check_key

# Other keys wait meanwhile.
LOCK_SECONDS = 1


class Source:
    """Each fetch has a connection of its own, so nothing is held between batches and a failover needs no care."""

    def __init__(self, scratch: Scratch, side: Side, max_queries: float) -> None:
        self._scratch, self._side, self._target = scratch, side, side.target
        self._mapping = Mapping(side.target, scratch)
        self._names = [column["name"] for column in side.target.key]
        self._table = f"{side.target.side}_fetched"
        self._interval, self._next_query = 1 / max_queries, 0.0
        self._needed = [column for column in side.landed.columns if column.stored in side.fetching.columns]
        columns = ["_row bigint", "_fault varchar", "file_row_number bigint"]
        for column in self._needed:
            columns += [f"{column.stored} {column.type}", f"n{column.stored[1:]} boolean"]
        scratch.connection.execute(f"create table {self._table} ({', '.join(columns)})")

    @property
    def normalized(self) -> str:
        """The query for the fetched rows as the side's model reads them."""
        return f"with fetched_rows as (from {self._table}) from ({self._side.fetching.sql}\n)"

    def fetch(self, keys: Sequence[Cells]) -> None:
        """Fills the side's table. Unless every key was looked up, it raises."""
        self._scratch.connection.execute(f"create or replace table {self._table} as from {self._table} limit 0")
        self._add(self._spellings(keys))

    def _spellings(self, keys: Sequence[Cells]) -> list[Cells]:
        if not self._mapping.is_resolved:
            self._add([])
        rows = (dict(zip(self._names, key, strict=True)) for key in keys)
        spelt = (itertools.product(*(self._mapping.spellings(name, row) for name in self._names)) for row in rows)
        return list(dict.fromkeys(itertools.chain.from_iterable(spelt)))

    def _add(self, keys: list[Cells]) -> None:
        try:
            landed = self._land(keys)
        except UnfitKeyError:
            # Halving finds the key, which is then in no row.
            for half in (keys[: len(keys) // 2], keys[len(keys) // 2 :]) if len(keys) > 1 else ():
                self._add(half)
            return
        # An earlier lookup may have found the same row by another text, such as 007 for 7.
        stored = {tidy(self._mapping.stored(name).name) for name in self._names}
        key = [column.stored for column in self._needed if tidy(column.name) in stored]
        is_known = " and ".join(f"known.{part} is not distinct from found.{part}" for part in key)
        for path, manifest in landed:
            rows = f"select {self._columns(manifest)} from read_parquet(?, hive_partitioning = false)"
            new = f"select found.* from ({rows}) as found anti join {self._table} as known on {is_known}"
            self._scratch.rows(f"insert into {self._table} by name {new}", [glob.escape(str(path))])
            path.unlink()

    def _land(self, keys: list[Cells]) -> list[tuple[Path, Manifest]]:
        landed = []
        with open_table(self._target.options, self._target.project, read_only=True, lock_seconds=LOCK_SECONDS) as table:
            self._mapping.resolve(table.columns)
            check_key(self._target, self._mapping)
            stored = [self._mapping.stored(name) for name in self._names]
            for at, (match, group) in enumerate(
                table.grouped(stored, (key for key in keys if _fits(table, stored, key)))
            ):
                time.sleep(max(self._next_query - time.monotonic(), 0))
                self._next_query = time.monotonic() + self._interval
                path = self._scratch.folder / f"{self._table}_{at}.parquet"
                landed.append((path, table.fetch(match, group, path)))
        return landed

    def _columns(self, manifest: Manifest) -> str:
        """The compiled SQL knows columns by position, and the table may have gained or lost others since."""
        present, items = {column.name: column for column in manifest.columns}, []
        for column in self._needed:
            now = present.get(column.name)
            if now is None or now.type != column.type:
                raise TieoutError(
                    f"{self._target.place}: the column {column.name} has changed or gone. Run `dbt build` again."
                )
            items += [f"{quoted(now.stored)} as {column.stored}", f"{now.is_number or 'false'} as n{column.stored[1:]}"]
        return ", ".join(items)


def _fits(table: Table, columns: Sequence[Stored], key: Cells) -> bool:
    parts = [(column, part) for column, part in zip(columns, key, strict=True) if part is not None]
    return bool(parts) and all(table.can_hold(*part) for part in parts)
