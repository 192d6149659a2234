"""A zip file, as a folder. No name in it is ever used on this disk."""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.places.nodes import CHANGED, CopiedFile, Copies, File, Folder, Node
from tieout.sources.store.folder import digest

_ENCRYPTED = 0x1


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


class _Inside(Folder):
    def __init__(self, name: str) -> None:
        self.name = name
        self.nodes: dict[str, Node] = {}

    def children(self) -> dict[str, Node]:
        return self.nodes


class Archive(_Inside):
    def __init__(self, file: File, copies: Copies) -> None:
        super().__init__(f"{file.name}/")
        self.file, self.copies = file, copies
        if file.archive:
            raise TieoutError("it is a zip file inside another. Unpack the outer one.")
        self.seal = file.seal()
        members = copies.store.recall(digest(self.seal, "members"), self._members)
        for stored, size in members:
            # Windows PowerShell writes backslashes.
            *folders, name = [part for part in stored.replace("\\", "/").split("/") if part not in ("", ".", "..")] or [
                "_"
            ]
            folder: Node = self
            for part in folders:
                if isinstance(folder, _Inside):
                    folder = folder.nodes.setdefault(part, _Inside(f"{folder.name}{part}/"))
            if not isinstance(folder, _Inside) or name in folder.nodes:
                raise TieoutError(f"it holds two things named {stored}. Pack it again, with one.")
            folder.nodes[name] = _Member(self, folder, name, stored, size)

    def _members(self) -> list[tuple[str, int]]:
        with _explained(), zipfile.ZipFile(self.file.path()) as packed:
            members = [member for member in packed.infolist() if not member.filename.endswith(("/", "\\"))]
        if self.file.has_changed():
            raise TieoutError(CHANGED)
        limits.check_archive(len(members), self.file.size, sum(member.file_size for member in members))
        return [(member.filename, member.file_size) for member in members]

    def unpack(self, stored: str, target: BinaryIO) -> None:
        with _explained():
            packed = self.copies.open_zip(self.file.path(), self.file.version)
            if self.file.has_changed():
                raise TieoutError(CHANGED)
            if packed.getinfo(stored).flag_bits & _ENCRYPTED:
                raise TieoutError("it needs a password. Unpack it first.")
            with packed.open(stored) as source:
                shutil.copyfileobj(source, target)


class _Member(CopiedFile):
    def __init__(self, archive: Archive, folder: Folder, name: str, stored: str, size: int) -> None:
        self.name, self.folder, self.size, self.archive = folder.name + name, folder, size, archive.file
        self.version, self.origin = digest(archive.file.version, stored), (archive.file.origin, stored)
        self.copies, self._unpack, self._stored = archive.copies, archive.unpack, stored
        self.promised = digest(archive.seal, stored)

    def copy_to(self, target: BinaryIO) -> None:
        self._unpack(self._stored, target)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except NotImplementedError:
        raise TieoutError("it is packed by a method other than deflate, bzip2 or LZMA. Unpack it first.") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeError):
        raise TieoutError("it is not a whole zip file. It may be cut short: export it again.") from None
