"""Files and folders, the same wherever they are."""

import os
import re
import threading
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO, TypeVar

from tieout.base.errors import TieoutError
from tieout.sources.store.folder import Store, digest, sha256_of

_Answer = TypeVar("_Answer")

CHANGED = "it changed while it was read. Build again once the export is complete."


class Folder(ABC):
    name: str
    """As the user would write it, with a last slash unless it is the project's folder."""
    unreachable: Sequence[str] = ()
    """The names that `children` left out."""

    @abstractmethod
    def children(self) -> dict[str, "Node"]: ...

    def child(self, name: str) -> "Node | None":
        return self.children().get(name)

    def toward(self, name: str) -> "Node | None":
        """A step on the way to something else, which need not be looked at by itself."""
        return self.child(name)


class File(ABC):
    name: str
    folder: Folder
    version: str
    """Shows a change within one command. It may rest on a time, and so vouches for nothing in the next."""
    origin: Hashable
    """The same however its name is spelt."""
    size: int
    archive: "File | None" = None
    """The zip file that holds it."""

    @property
    def base_name(self) -> str:
        return PurePosixPath(self.name).name

    @abstractmethod
    def path(self) -> Path:
        """Its bytes on this disk, for the rest of the command."""

    @abstractmethod
    def sha256(self) -> str: ...

    @abstractmethod
    def has_changed(self) -> bool:
        """Since it was found."""

    def seal(self) -> str:
        """The same in another command only if its bytes are."""
        return self.sha256()

    def text(self, encoding: str) -> str:
        return self.path().read_text(encoding=encoding, errors="replace")


Node = File | Folder


class Copies:
    """What one command has learnt of its files, and the copies that it had to make."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.hashes: dict[str, str] = {}
        self.paths: dict[str, Path] = {}
        self.locks: dict[str, threading.Lock] = {}
        self.open_zip = lru_cache(8)(lambda path, version: zipfile.ZipFile(path))
        """Opening one reads the list of all its members, so it stays open from one to the next."""


class LocalFile(File):
    def __init__(self, name: str, path: Path, folder: Folder, copies: Copies) -> None:
        self.name, self.folder, self._path, self._hashes = name, folder, path, copies.hashes
        status = path.stat()
        self.version, self.origin, self.size = _version(path, status), (status.st_dev, status.st_ino), status.st_size

    def path(self) -> Path:
        return self._path

    def sha256(self) -> str:
        if self.version not in self._hashes:
            self._hashes[self.version] = sha256_of(self._path)
        return self._hashes[self.version]

    def has_changed(self) -> bool:
        return _version(self._path, self._path.stat()) != self.version


def _version(path: Path, status: os.stat_result) -> str:
    return digest(str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class LocalFolder(Folder):
    def __init__(self, name: str, path: Path, copies: Copies) -> None:
        self.name, self.path, self._copies = name, path, copies

    def children(self) -> dict[str, Node]:
        names = os.listdir(self.path) if self.path.is_dir() else ()
        found = {name: child for name in names if (child := self.child(name))}
        self.unreachable = [name for name in names if name not in found]
        return found

    def child(self, name: str) -> Node | None:
        path = self.path / name
        if path.is_dir():
            return LocalFolder(f"{self.name}{name}/", path, self._copies)
        return LocalFile(self.name + name, path, self, self._copies) if path.is_file() else None


class CopiedFile(File):
    """One that must be fetched or unpacked to be read. That is put off while the store knows the answer."""

    copies: Copies
    promised: str | None
    """Its seal, if that is known without its bytes."""

    @abstractmethod
    def copy_to(self, target: BinaryIO) -> None: ...

    def path(self) -> Path:
        copies = self.copies
        with copies.locks.setdefault(self.version, threading.Lock()):
            if self.version not in copies.paths:
                # The readers tell a format, and gzip, by the suffixes.
                path = copies.store.temporary(re.findall(r"(?:\.\w{1,12}){0,2}$", self.base_name)[0], owner=copies)
                with path.open("wb") as target:
                    self.copy_to(target)
                if (size := path.stat().st_size) != self.size:
                    raise TieoutError(
                        f"{size:,} bytes came, and it was listed with {self.size:,}. The transfer was cut, or it is "
                        "still being uploaded. Build again once it is complete."
                    )
                copies.hashes[self.version], copies.paths[self.version] = sha256_of(path), path
                if self.promised:
                    copies.store.note(self.promised, copies.hashes[self.version])
        return copies.paths[self.version]

    def sha256(self) -> str:
        def of_copy() -> str:
            self.path()
            return self.copies.hashes[self.version]

        return self.copies.hashes.get(self.version) or self._recall(self.promised, of_copy)

    def seal(self) -> str:
        return self.promised or self.sha256()

    def has_changed(self) -> bool:
        return False

    def text(self, encoding: str) -> str:
        return self._recall(self.promised and digest(self.promised, encoding), partial(super().text, encoding))

    def _recall(self, key: str | None, work_out: Callable[[], _Answer]) -> _Answer:
        return self.copies.store.recall(key, work_out) if key else work_out()
