"""A Delta table at one version, as one file of an export."""

import hashlib
import posixpath
from collections.abc import Iterable
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.sources.places.nodes import Copies, File, Folder, LocalFolder
from tieout.sources.readers import delta
from tieout.sources.store.folder import digest

LOG = "_delta_log"


class DeltaTable(File):
    def __init__(self, folder: Folder, files: Iterable[File], wanted: int | None, copies: Copies) -> None:
        """`files` are all below the folder, those of other versions too."""
        self.name, self.folder, self._copies = folder.name.rstrip("/") or ".", folder, copies
        below = {file.name.removeprefix(folder.name): file for file in files}
        self._log = {name: file for name, file in below.items() if name.startswith(f"{LOG}/")}
        log_seal = digest(sorted((name, file.seal()) for name, file in self._log.items()), wanted)
        self.number, live = copies.store.recall(log_seal, lambda: delta.snapshot(self._laid_out(self._log), wanted))
        if missing := [name for name in live if name not in below]:
            raise TieoutError(
                f"version {self.number} needs {missing[0]}, which is not in the table's folder. "
                "It may have been vacuumed: read a later version, or copy the whole table."
            )
        marks = [name for name in below if posixpath.basename(name).startswith("deletion_vector_")]
        self.data = {name: below[name] for name in live}
        self._marks = {name: below[name] for name in marks}
        # The commit says which rows are deleted, and the files are there in case one was changed behind its back.
        commit = f"{LOG}/{self.number:020}.json"
        self._defining = self.data | ({commit: below[commit]} if commit in below else self._log)
        self.version = digest(self.number, sorted(file.version for file in self._defining.values()))
        self.origin = (self.number, *(file.origin for _, file in sorted(self._defining.items())))
        self.size = sum(file.size for file in self.data.values())

    def path(self) -> Path:
        return self._laid_out(self._log | self.data | self._marks)

    def sha256(self) -> str:
        lines = (f"{file.sha256()}  {name}\n" for name, file in sorted(self._defining.items()))
        return hashlib.sha256("".join(lines).encode()).hexdigest()

    def has_changed(self) -> bool:
        return any(file.has_changed() for file in self.data.values())

    def _laid_out(self, files: dict[str, File]) -> Path:
        if isinstance(self.folder, LocalFolder):
            return self.folder.path
        root = self._copies.store.temporary("", owner=self._copies)
        for name, file in files.items():
            if ".." in name.split("/"):
                raise TieoutError(f"{name} lies outside the table. Copy the table again.")
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).hardlink_to(file.path())
        return root
