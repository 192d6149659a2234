"""Writes a reader's rows as text Parquet, in memory that does not grow with the file."""

import datetime
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from decimal import Decimal
from operator import length_hint
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from tieout.sources.store.manifest import Column

_ROW_GROUP_BYTES = 32 * 2**20
_PYTHON_BYTES = 16 * 2**20
_BYTES_PER_CELL = 64
_USUAL_KINDS: dict[type, str] = {str: "text", int: "number", float: "number", Decimal: "number"}


class Typed(NamedTuple):
    """A value's exact text, and the kind of value that the source says it is."""

    text: str
    kind: str


class Json(str):
    """A cell that is the text of a JSON value."""


def typed(value: Any) -> Typed:
    if kind := _USUAL_KINDS.get(type(value)):
        return Typed(str(value), kind)
    match value:
        case Json():
            return Typed(str(value), "json")
        case bool():
            return Typed(str(value).lower(), "boolean")
        case int() | float() | Decimal():
            return Typed(str(value), "number")
        case datetime.datetime():
            return Typed(value.isoformat(" "), "timestamp")
        case datetime.date():
            return Typed(value.isoformat(), "date")
        case datetime.time():
            return Typed(value.isoformat(), "time")
        case bytes():
            return Typed(value.hex(), "text")
    return Typed(str(value), "text")


class Sink:
    """With `mixed`, cells may be Python values of any type, and each column notes which were numbers (NULL: bytes).

    A file that `is_brief` is read once or twice, which does not repay compressing it.
    """

    def __init__(self, target: Path, names: Sequence[str], *, mixed: bool = False, is_brief: bool = False) -> None:
        self.lines: Counter[str] = Counter()
        self.names = names
        self._mixed = mixed
        self._kinds: list[set[str]] = [set() for _ in names]
        positions = range(1, len(names) + 1)
        self._schema = pa.schema(
            [("_row", pa.int64()), ("_fault", pa.string())]
            + [(f"c{position}", pa.string()) for position in positions]
            + [(f"n{position}", pa.bool_()) for position in positions if mixed]
        )
        # A small dictionary keeps codes compact, and is soon given up for a column of unique values.
        self._writer = pq.ParquetWriter(
            target,
            self._schema,
            dictionary_pagesize_limit=2**15,
            write_batch_size=2**13,
            write_statistics=["_row", "_fault"],
            compression="none" if is_brief else "snappy",
        )
        self._background = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._rows: list[Sequence[Any]] = []
        self._row_bytes = 0
        self._tables: list[pa.Table] = []
        self._table_bytes = 0

    def __enter__(self) -> "Sink":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        with self._writer, self._background:
            if error_type is None:
                self._convert_rows()
                self._write()
                self._wait()

    def add(self, number: int, cells: Sequence[Any], fault: tuple[str, str] | None = None) -> None:
        """One row, with a cell for each column. A `fault` is the reason and detail for rejecting it."""
        self.lines["rejected" if fault else "record"] += 1
        row = [number, fault and "|".join(fault), *cells]
        self._rows.append(row)
        self._row_bytes += _BYTES_PER_CELL * len(row) + sum(map(length_hint, row))
        if self._row_bytes > _PYTHON_BYTES:
            self._convert_rows()

    def add_columns(self, numbers: Any, columns: Sequence[pa.Array | pa.ChunkedArray]) -> None:
        """Many sound rows of text at once."""
        self.lines["record"] += len(numbers)
        self._convert_rows()
        self._buffer([pa.array(numbers, pa.int64()), pa.nulls(len(numbers), pa.string()), *columns])

    def columns(self, declared: Sequence[str] = ()) -> list[Column]:
        """`declared` are the columns' kinds, from a source that has a schema."""
        if declared:
            return [
                Column(
                    name, f"c{position}", kind=kind, is_number="true" if kind in ("number", "double", "float") else None
                )
                for position, (name, kind) in enumerate(zip(self.names, declared, strict=True), 1)
            ]
        return [
            Column(name, f"c{position}", kind=_one_kind(kinds), is_number=f"n{position}" if self._mixed else None)
            for position, (name, kinds) in enumerate(zip(self.names, self._kinds, strict=True), 1)
        ]

    def _convert_rows(self) -> None:
        if self._rows:
            columns: list[Sequence[Any]] = list(zip(*self._rows, strict=True))
            if self._mixed and self.names:
                texts, are_numbers = zip(*map(_as_text, columns[2:], self._kinds), strict=True)
                columns[2:] = *texts, *are_numbers
            self._buffer([pa.array(cells, field.type) for cells, field in zip(columns, self._schema, strict=True)])
            self._rows, self._row_bytes = [], 0

    def _buffer(self, arrays: list[Any]) -> None:
        self._tables.append(pa.Table.from_arrays(arrays, schema=self._schema))
        self._table_bytes += self._tables[-1].get_total_buffer_size()
        if self._table_bytes > _ROW_GROUP_BYTES:
            self._write()

    def _write(self) -> None:
        """While the reader goes on with the next row group."""
        if self._tables:
            self._wait()
            self._writing = self._background.submit(self._writer.write_table, pa.concat_tables(self._tables))
            self._tables, self._table_bytes = [], 0

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()


def _as_text(cells: Sequence[Any], kinds: set[str]) -> tuple[Sequence[str | None], Sequence[bool | None]]:
    """One column's texts, and which were numbers. `kinds` gains those of its values."""
    usual = {_USUAL_KINDS.get(type_) for type_ in set(map(type, cells)) - {NoneType}}
    if usual <= {"text"}:
        kinds.update(["text"] * any(cells))
        return cells, [False] * len(cells)
    if usual == {"number"}:
        kinds.add("number")
        return [None if cell is None else str(cell) for cell in cells], [cell is not None for cell in cells]
    values = [(None, "") if cell is None else typed(cell) for cell in cells]
    kinds.update(kind for text, kind in values if text)
    are_numbers = (
        None if type(cell) is bytes else kind == "number" for cell, (_, kind) in zip(cells, values, strict=True)
    )
    return [text for text, _ in values], list(are_numbers)


def _one_kind(kinds: set[str]) -> str | None:
    if kinds == {"date", "timestamp"}:
        return "timestamp"
    return next(iter(kinds)) if len(kinds) == 1 and kinds != {"text"} else None
