"""The watch log: JSON Lines beside the warehouse, which need no lock on it."""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tieout.base import journal

FORMAT_VERSION = 1
AGREEMENTS = ("matched", "dropped", "absent")

Line = dict[str, Any]


def path_beside(warehouse: Path, name: str) -> Path:
    return warehouse.with_name(f"{warehouse.name}.watch") / f"{name}.jsonl"


class Log:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.watch_id = path, str(uuid.uuid4())
        self._common = {"format_version": FORMAT_VERSION, "watch_id": self.watch_id, "name": name}
        path.parent.mkdir(exist_ok=True)
        # A broken source opens a finding for every key. A database with no name spills to a temporary file.
        self._index = sqlite3.connect("")
        self._index.execute("create table open (key text primary key)")
        self._note(self._earlier())

    def is_open(self, key: dict[str, str | None]) -> bool:
        """Whether the latest word on a key is a disagreement."""
        return bool(self._index.execute("select 1 from open where key = ?", [json.dumps(key)]).fetchone())

    def append(self, lines: list[Line]) -> None:
        journal.append(self.path, self._common, lines)
        self._note(lines)

    def _note(self, lines: Iterable[Line]) -> None:
        with self._index:
            for line in lines:
                if "outcome" in line:
                    agrees = line["outcome"] in AGREEMENTS
                    statement = "delete from open where key = ?" if agrees else "insert or ignore into open values (?)"
                    self._index.execute(statement, [json.dumps(line["key"])])

    def _earlier(self) -> Iterator[Line]:
        with self.path.open("a+b") as file:
            file.seek(0)
            yield from (journal.parsed(line) for line in file if b'"outcome"' in line)
