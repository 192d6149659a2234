"""Lands every file of a source, or its table."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.sources import databases, readers
from tieout.sources.landing.controls import controls_of
from tieout.sources.landing.export import Export, Part
from tieout.sources.landing.partitions import Partition, contradictions, partition_of
from tieout.sources.names import Names, check_header, pair
from tieout.sources.options import Options
from tieout.sources.places.delta import DeltaTable
from tieout.sources.places.finder import Finder
from tieout.sources.places.nodes import CHANGED, File, LocalFile
from tieout.sources.places.walk import blamed
from tieout.sources.store.folder import Store, digest
from tieout.sources.store.manifest import Manifest


def format_of(file: File, options: Options) -> str:
    return "delta" if isinstance(file, DeltaTable) else readers.format_of(Path(file.base_name), options)


def _unread_in(part: Part, options: Options) -> list[str]:
    manifest = part.landed.manifest
    # A hash shows only that the file is as it was sent, which may be after the cut.
    is_whole = options.trailer or any("SHA-256" not in control.figure for control in part.controls)
    return [*manifest.unread, *([manifest.may_be_cut] if manifest.may_be_cut and not is_whole else [])]


class Lander:
    """Lands exports for one dbt command, in which a file is hashed once and a table read once."""

    def __init__(self, store: Store, project: Path, *, is_brief: bool = False, shows_hashes: bool = True) -> None:
        """With `is_brief`, what is landed ends with the command."""
        self._is_brief, self._shows_hashes = is_brief, shows_hashes
        self._store = store
        self._project = project
        self.finder = Finder(store, project, takes_pipes=is_brief)
        self._tables: dict[Options, Part] = {}
        self.held: dict[str | None, Part] = {}
        """Rows in memory, by the path that stands for them."""

    def land(
        self,
        options: Options,
        wanted: Sequence[str] = (),
        hints: Sequence[str] = (),
        on_header: readers.OnHeader | None = None,
    ) -> Export:
        """`wanted` columns must be there. They and the `hints` show which row is the header."""
        if held := self.held.get(options.path):
            return Export([held], [f"{held.name}: {warning}" for warning in held.landed.manifest.warnings])
        if databases.reads(options):
            return Export([self.land_table(options)])
        parts: dict[tuple[Any, ...], Part] = {}
        found = self.finder.found(options)
        warnings, unread = [], list(found.unread)
        versions: dict[str, tuple[str, str]] = {}
        for file in found.files:
            name, partition = file.name, partition_of(file.name, str(options.path))
            with blamed(name):
                sha256 = self._sha256(file, found.files)
                part = self._land_file(file, sha256, options, partition, wanted, hints, on_header)
            first = parts.setdefault((part.sha256, *part.partition.items()), part)
            if first is not part:
                warnings.append(f"{name} has the same bytes as {first.name}, and counts once.")
                first.controls += [replace(control, file=first.name) for control in part.controls]
            warnings += [f"{name}: {warning}" for warning in part.landed.manifest.warnings]
            for column in () if part.landed.manifest.settlement else contradictions(part.landed, partition):
                warnings.append(
                    f"{name}: column '{column}' is not written as its folder's name has it. The file's values are read."
                )
            unread += [f"{name}: {sentence}" for sentence in _unread_in(part, options)]
            if first is part and (settlement := part.landed.manifest.settlement):
                warnings += [f"{name}: {warning}" for warning in settlement.warnings]
                for batch, content in settlement.versions.items():
                    other, expected = versions.setdefault(batch, (name, content))
                    if content != expected:
                        raise TieoutError(
                            f"{name}: its {batch} has other rows than that in {other}. Keep only the right file."
                        )
            hints = hints or part.landed.manifest.names
        return Export(list(parts.values()), warnings, unread)

    def hashes(self, options: Options) -> dict[str, str]:
        """Those of the source's files that can be opened."""
        found = {}
        with contextlib.suppress(TieoutError, OSError):
            for file in (files := self.finder.files(options) if options.path else []):
                if sha256 := self._sha256(file, files):
                    found[file.name] = sha256
        return found

    def _sha256(self, file: File, among: Sequence[File]) -> str | None:
        """None if it would not be shown, nor tell whether two files are one."""
        return file.sha256() if self._shows_hashes or len(among) > 1 or not isinstance(file, LocalFile) else None

    def _land_file(
        self,
        file: File,
        sha256: str | None,
        options: Options,
        partition: Partition,
        wanted: Sequence[str],
        hints: Sequence[str],
        on_header: readers.OnHeader | None,
    ) -> Part:
        reading = replace(options, format=format_of(file, options))
        if isinstance(file, DeltaTable):
            reading = replace(reading, delta_version=file.number)
        elif options.delta_version is not None or options.format == "delta":
            raise TieoutError("it is no Delta table. Name the folder that holds _delta_log, or remove that option.")
        expected = sorted({*wanted, *hints})
        # The reader stops at once on a missing column, but a folder or a nested column may yet supply the others.
        plain = [column for column in wanted if "." not in column and not Names(partition).find(column)]

        def read(target: Path) -> Manifest:
            manifest = readers.read(
                readers.Job(file.path(), target, reading, plain, expected, self._is_brief, on_header)
            )
            if file.has_changed() or (sha256 and file.sha256() != sha256):
                raise TieoutError(CHANGED)
            return manifest

        def suits(manifest: Manifest) -> bool:
            return "header_row" not in manifest.shape or len(pair(expected, manifest.names)) == len(expected)

        how = asdict(replace(reading, path=None, control_file=None, control=(), credentials_env=None))
        key = digest(sha256 or file.version, how, readers.REVISION)
        landed = self._store.fetch(key, digest(expected)[:8], suits, read)
        # A settlement file's columns are fixed, and one that is sent again is the same file in any folder.
        own = Names(landed.manifest.names)
        partition = {
            key: value for key, value in partition.items() if not (own.find(key) or landed.manifest.settlement)
        }
        part = Part(file.name, landed, file, sha256, partition=partition)
        part.offer(wanted)
        if not landed.manifest.is_sparse:
            check_header([column.name for column in part.columns], wanted, landed.manifest.shape.get("header_row"))
        part.controls = controls_of(file, landed.manifest, options)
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
