"""Lands every file of a source, or its table, and describes them as one export."""

import contextlib
import glob
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.sources import databases, readers
from tieout.sources.landed.manifest import BINARY_TEXT, LINE_KINDS, UNTYPED, Column, Manifest
from tieout.sources.landed.names import Names, check_header, pair, unused_name
from tieout.sources.landed.options import Options
from tieout.sources.landed.store import Landed, Store, digest, sha256_of
from tieout.sources.landing import nested
from tieout.sources.landing.controls import Control, controls_of
from tieout.sources.landing.partitions import Partition, contradictions, partition_of


@dataclass
class Part:
    """One file of an export, or the table that stands for one."""

    name: str
    landed: Landed
    path: Path | None = None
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
        for index, part in enumerate(self.parts):
            known = pair([column.name for column in part.columns], list(self.columns))
            for column in part.columns:
                self.columns.setdefault(known.get(column.name, column.name), [None] * len(self.parts))[index] = column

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
            "is_file": self.parts[0].path is not None,
            "is_settlement": self.parts[0].statements is not None,
            "statements": [statement for part in self.parts for statement in part.statements or ()],
            "warnings": self.warnings,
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
        return {"cells": cells, "fields": fields}


class Lander:
    """Lands exports for one dbt command, in which a file is hashed once and a table read once."""

    def __init__(self, store: Store, project: Path, *, may_link: bool = False) -> None:
        self._may_link = may_link
        self._store = store
        self._project = project
        self._hashes: dict[tuple[Any, ...], str] = {}
        self._tables: dict[Options, Part] = {}

    def land(self, options: Options, wanted: Sequence[str] = (), hints: Sequence[str] = ()) -> Export:
        """`wanted` columns must be there. They and the `hints` show which row is the header."""
        if databases.reads(options):
            return Export([self.land_table(options)])
        parts: dict[tuple[Any, ...], Part] = {}
        warnings = []
        versions: dict[str, tuple[str, str]] = {}
        for name in self.files(str(options.path)):
            try:
                partition = partition_of(name, str(options.path))
                part = self._land_file(name, options, partition, wanted, hints)
            except TieoutError as error:
                raise type(error)(f"{name}: {error}") from None
            except OSError as error:
                raise TieoutError(
                    f"{name}: {error.strerror or error}. Check the file, and that the disk has room."
                ) from None
            first = parts.setdefault((part.sha256, *part.partition.items()), part)
            if first is not part:
                warnings.append(f"{name} has the same bytes as {first.name}, and counts once.")
                first.controls += [replace(control, file=first.name) for control in part.controls]
            warnings += [f"{name}: {warning}" for warning in part.landed.manifest.warnings]
            for column in () if part.landed.manifest.settlement else contradictions(part.landed, partition):
                warnings.append(
                    f"{name}: column '{column}' is not written as its folder's name has it. The file's values are read."
                )
            if unread := part.landed.manifest.shape.get("unread_sheets"):
                warnings.append(
                    f"{name}: these sheets are not read: {', '.join(unread)}. "
                    "Name the one to read with sheet (--sheet)."
                )
            if first is part and (settlement := part.landed.manifest.settlement):
                warnings += [f"{name}: {warning}" for warning in settlement.warnings]
                for batch, content in settlement.versions.items():
                    other, expected = versions.setdefault(batch, (name, content))
                    if content != expected:
                        raise TieoutError(
                            f"{name}: its {batch} has other rows than that in {other}. Keep only the right file."
                        )
            hints = hints or part.landed.manifest.names
        return Export(list(parts.values()), warnings)

    def sha256(self, path: Path) -> str:
        state = _state(path)
        if state not in self._hashes:
            self._hashes[state] = sha256_of(path)
        return self._hashes[state]

    def hashes(self, options: Options) -> dict[str, str]:
        """Those of the source's files that can be opened."""
        found = {}
        with contextlib.suppress(TieoutError, OSError):
            for name in self.files(options.path) if options.path else ():
                found[name] = self.sha256(self._project / name)
        return found

    def files(self, pattern: str) -> list[str]:
        pattern = os.path.expanduser(pattern)
        if (self._project / pattern).is_file():
            return [pattern]
        if (self._project / pattern).is_dir():
            raise TieoutError(f"{pattern} is a folder. Name its files, as in '{pattern.rstrip('/')}/*.csv'.")
        found = glob.glob(pattern, root_dir=self._project, recursive=True)
        # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
        names = sorted(
            name for name in found if (self._project / name).is_file() and not Path(name).name.startswith("~$")
        )
        if not names:
            problem = "no file matches this glob" if glob.has_magic(pattern) else "no such file"
            start = "" if os.path.isabs(pattern) else f", which starts from {self._project.resolve()}"
            raise TieoutError(f"{pattern}: {problem}. Check the path{start}.")
        return names

    def _land_file(
        self, name: str, options: Options, partition: Partition, wanted: Sequence[str], hints: Sequence[str]
    ) -> Part:
        path = self._project / name
        format_name = readers.format_of(path, options)
        state, sha256 = _state(path), self.sha256(path)
        expected = sorted({*wanted, *hints})
        # The reader stops at once on a missing column, but a folder or a nested column may yet supply the others.
        plain = [column for column in wanted if "." not in column and not Names(partition).find(column)]

        def read(target: Path) -> Manifest:
            job = readers.Job(path, target, replace(options, format=format_name), plain, expected, self._may_link)
            manifest = readers.read(job)
            if _state(path) != state:
                raise TieoutError("it changed while it was read. Build again once the export is complete.")
            return manifest

        def suits(manifest: Manifest) -> bool:
            return "header_row" not in manifest.shape or len(pair(expected, manifest.names)) == len(expected)

        how = asdict(replace(options, path=None, format=format_name, control_file=None, control=()))
        landed = self._store.fetch(digest(sha256, how, readers.REVISION), digest(expected)[:8], suits, read)
        # A settlement file's columns are fixed, and one that is sent again is the same file in any folder.
        own = Names(landed.manifest.names)
        partition = {
            key: value for key, value in partition.items() if not (own.find(key) or landed.manifest.settlement)
        }
        part = Part(name, landed, path, sha256, partition=partition)
        part.offer(wanted)
        if not landed.manifest.is_sparse:
            check_header([column.name for column in part.columns], wanted, landed.manifest.shape.get("header_row"))
        part.controls = controls_of(name, path, sha256, landed.manifest, options)
        return part

    def land_table(self, options: Options, read: Callable[[Path], Manifest] | None = None) -> Part:
        """`read` is for a caller that has a connection of its own."""
        if options not in self._tables:
            name = f"{options.table or 'the query'} in {options.path or options.url_env}"
            try:
                landed = self._store.add(read or partial(databases.read, options, self._project))
            except TieoutError as error:
                raise TieoutError(f"{name}: {error}") from None
            self._tables[options] = Part(name, landed)
        return self._tables[options]


def _state(path: Path) -> tuple[Any, ...]:
    status = path.stat()
    return (path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
