"""The landed files of a source, or its table, described as one export."""

import glob
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tieout.base.errors import TieoutError
from tieout.sources.landing import nested
from tieout.sources.landing.controls import Control
from tieout.sources.landing.partitions import Partition
from tieout.sources.names import Names, check_header, names_among, unused_name
from tieout.sources.places.nodes import File
from tieout.sources.store.folder import Landed, digest
from tieout.sources.store.manifest import BINARY_TEXT, LINE_KINDS, UNTYPED, Column


@dataclass
class Part:
    """One file of an export, or the table that stands for one."""

    name: str
    landed: Landed
    file: File | None = None
    sha256: str | None = None
    controls: list[Control] = field(default_factory=list)
    partition: Partition = field(default_factory=dict)
    """The values of the columns that only its folders' names hold."""

    def __post_init__(self) -> None:
        self.columns = list(self.landed.manifest.columns)
        self.constants: Partition = {}
        """The partition, by its columns' stored names."""
        for position, (name, value) in enumerate(self.partition.items(), 1):
            stored = unused_name(f"_folder_{position}", [column.stored for column in self.columns])
            self.columns.append(Column(name, stored, kind=UNTYPED))
            self.constants[stored] = value

    def offer(self, names: Sequence[str]) -> None:
        """Gains those of the names that it has in reserve: an unused column, or the fields of a nested one."""
        has = Names(column.name for column in self.columns)
        missing = [name for name in names if has.find(name) is None]
        asked = Names(missing)
        self.columns += [column for column in self.landed.manifest.unused if asked.find(column.name)]
        for column in [column for column in self.columns if not column.path]:
            if fields := nested.asked_of(column, missing):
                found = [each for each in nested.fields_of(self.landed, column, fields) if each not in self.columns]
                # A model may read the whole value beside its fields. If not, the fields take its place.
                index = self.columns.index(column)
                self.columns[index : index + 1] = [column, *found] if Names(names).find(column.name) else found
                check_header([each.name for each in self.columns], [])

    @property
    def statements(self) -> list[dict[str, Any]] | None:
        """None unless it is a settlement file."""
        settlement = self.landed.manifest.settlement
        return [asdict(statement) for statement in settlement.statements] if settlement else None


@dataclass
class Export:
    parts: list[Part]
    warnings: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """What its files hold and no reader took, each with its cure and no value. No check passes over these."""

    def __post_init__(self) -> None:
        self._gather()
        if len(self.parts) > 1:
            self.offer(list(self.columns))

    def offer(self, names: Sequence[str]) -> None:
        """Gains the columns that its parts have in reserve, where a model, another file or the other side has their
        names.
        """
        for part in self.parts:
            try:
                part.offer(names)
            except TieoutError as error:
                raise TieoutError(f"{part.name}: {error}") from None
        self._gather()

    def _gather(self) -> None:
        self.columns: dict[str, list[Column | None]] = {}
        """Each column, under the first spelling of its name, as every part has it."""
        self.titles: dict[str, str] = {}
        """Each as its header has it: a repeated name without the number that it gained."""
        for index, part in enumerate(self.parts):
            titles = {column.name: column.title or column.name for column in part.columns}
            known = names_among(titles, self.titles)
            for column in part.columns:
                name = known[column.name]
                self.titles.setdefault(name, titles[column.name])
                self.columns.setdefault(name, [None] * len(self.parts))[index] = column

    @property
    def control(self) -> str:
        """Of an export that a model was built from, which no file that fails its control allows."""
        return "passed" if all(part.controls for part in self.parts) else "none"

    @property
    def lines(self) -> dict[str, int]:
        return {kind: sum(part.landed.manifest.lines.get(kind, 0) for part in self.parts) for kind in LINE_KINDS}

    def type_of(self, name: str) -> str:
        """Files that disagree on a column's type are read as text, which loses nothing."""
        types = {column.type for column in self.columns[name] if column}
        return types.pop() if len(types) == 1 else "BLOB" if types == {"BLOB", BINARY_TEXT} else "VARCHAR"

    @property
    def has_nulls(self) -> bool:
        return all(part.landed.manifest.has_nulls for part in self.parts)

    def describe(self, wanted: Sequence[str]) -> dict[str, Any]:
        """The export as the macros take it."""
        if wanted:
            self.offer(wanted)
        for name in wanted if not any(part.landed.manifest.rows for part in self.parts) else ():
            if Names(self.columns).find(name) is None:
                self.columns[name] = [None] * len(self.parts)
        names = Names(self.columns)
        try:
            check_header(list(self.columns), wanted)
        except TieoutError as error:
            raise TieoutError(f"{self.parts[0].name}: {error}") from None
        types = {name: self.type_of(name) for name in self.columns}
        layouts: dict[str, dict[str, Any]] = {}
        for index, part in enumerate(self.parts):
            manifest = part.landed.manifest
            layout = {**self._cells(index, types), "is_copy": manifest.is_copy, "is_sparse": manifest.is_sparse}
            layout["marks"] = manifest.settlement.marks if manifest.settlement else {}
            layout |= {"view": part.landed.parquet.name} if part.landed.in_memory is not None else {}
            files = layouts.setdefault(digest(layout), {**layout, "files": []})["files"]
            files.append(
                {"name": part.name, "parquet": glob.escape(str(part.landed.parquet)), "constants": part.constants}
            )
        return {
            "columns": [{"name": name, "type": type_} for name, type_ in types.items()],
            "resolved": {name: names.find(name) for name in wanted},
            "layouts": list(layouts.values()),
            "controls": [
                asdict(replace(control, column=control.column and names.find(control.column)))
                for part in self.parts
                for control in part.controls
            ],
            "is_file": self.parts[0].file is not None,
            "is_settlement": self.parts[0].statements is not None,
            "statements": [statement for part in self.parts for statement in part.statements or ()],
            "warnings": self.warnings,
            "unread": self.unread,
        }

    def _cells(self, index: int, types: dict[str, str]) -> dict[str, Any]:
        """Where a part holds each column, and the fields that must first be taken out of nested ones."""
        part, cells, fields = self.parts[index], {}, {}
        for position, (name, columns) in enumerate(self.columns.items(), 1):
            if column := columns[index]:
                stored = column.stored
                if column.path:
                    stored = unused_name(f"_field_{position}", [each.stored for each in part.landed.manifest.columns])
                    fields[stored] = {"column": column.stored, "path": column.path}
                type_ = "BLOB" if types[name] == "BLOB" else column.type
                cells[name] = {"column": stored, "type": type_, "is_number": column.is_number}
                cells[name] |= {"is_binary": column.is_binary} if column.is_binary else {}
        return {"cells": cells, "fields": fields}
