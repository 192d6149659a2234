"""The run log's copy as JSON Lines, in which each line carries the SHA-256 of the line before."""

import datetime
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from tieout.base.journal import parsed

Record = dict[str, Any]

_JSON_COLUMNS = ("counts", "reasons", "failures", "inputs", "code", "vars", "refusals", "warnings", "findings")
_FIRST = "0" * 64


def path_beside(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name}.runs.jsonl")


def identity(record: Record) -> tuple[Any, ...]:
    return (record.get("run_id"), record.get("name"), record.get("batch_id"))


def stored_records(connection: DuckDBPyConnection, table: str) -> Iterator[Record]:
    cursor = connection.execute(f"select * from {table} order by run_number, run_id, name, batch_id")
    names = [column[0] for column in cursor.description]
    while rows := cursor.fetchmany(1000):
        for row in rows:
            yield as_record(dict(zip(names, row, strict=True)))


def as_record(row: dict[str, Any]) -> Record:
    return {name: _as_json(name, value) for name, value in row.items()}


def extend(path: Path, records: Iterator[Record]) -> list[str]:
    """Appends what the file lacks, and so also what a killed run left out. Returns warnings."""
    with path.open("a+b") as file:
        file.seek(0)
        known, last, previous, size = set(), None, _FIRST, 0
        for line in _whole_lines(file):
            last = identity(parsed(line))
            known.add(last)
            previous, size = _hash(line), size + len(line)
        # A write that was cut short never became a line, and its record is still in the warehouse.
        file.truncate(size)
        is_continued = last is None
        for record in records:
            is_continued |= identity(record) == last
            if identity(record) not in known:
                line = json.dumps({**record, "previous": previous}).encode() + b"\n"
                file.write(line)
                previous = _hash(line)
        file.flush()
        os.fsync(file.fileno())
    if is_continued:
        return []
    return [
        f"history was lost: the warehouse lacks the last run in {path.name}. Restore the warehouse if you have a copy."
    ]


def check(path: Path, records: Iterator[Record]) -> dict[str, Any]:
    """The file against itself and against the warehouse, which alone vouches for the last line."""
    stored = {identity(record): _content(record) for record in records}
    problems, previous, count, alone = [], _FIRST, 0, 0
    with path.open("rb") as file:
        for count, line in enumerate(_whole_lines(file), 1):
            record = parsed(line)
            if not record:
                problems.append(f"line {count} is no record.")
            elif record.pop("previous", None) != previous:
                problems.append(
                    f"line {count} does not follow from the line before: one was changed, removed or put in."
                )
            content = stored.pop(identity(record), None)
            alone += content is None
            if content not in (None, _content(record)):
                problems.append(f"line {count} is not what tieout_runs holds: one of the two was changed.")
            previous = _hash(line)
    if alone:
        problems.append(
            f"tieout_runs lacks {alone} of the file's records: they were deleted, or the warehouse was replaced."
        )
    if stored:
        problems.append(
            f"the file lacks {len(stored)} of the records in tieout_runs: it was cut short, or a build was killed."
        )
    return {"records": count, "head": previous, "problems": problems}


def _whole_lines(file: Iterator[bytes]) -> Iterator[bytes]:
    return (line for line in file if line.endswith(b"\n"))


def _hash(line: bytes) -> str:
    return hashlib.sha256(line.rstrip(b"\r\n")).hexdigest()


def _content(record: Record) -> bytes:
    """A column that a later format adds is NULL in earlier records, and missing from their lines."""
    return hashlib.sha256(
        json.dumps({name: value for name, value in record.items() if value is not None}).encode()
    ).digest()


def _as_json(name: str, value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return f"{value.isoformat()}Z"
    if isinstance(value, datetime.date):
        return value.isoformat()
    return json.loads(value) if name in _JSON_COLUMNS and value else value
