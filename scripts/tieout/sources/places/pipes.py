"""Standard input, or a named pipe, which can be read only once."""

import os
import shutil
import stat
import sys
from typing import BinaryIO

from tieout.sources.places.nodes import CopiedFile, Copies, Folder

STANDARD_INPUT = "-"


def identity(path: str) -> tuple[int, int] | None:
    """The same for all names of one pipe, and None for what is none."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if path == STANDARD_INPUT or stat.S_ISFIFO(status.st_mode) else None


class PipedFile(CopiedFile):
    def __init__(self, path: str, folder: Folder, copies: Copies) -> None:
        self.name = "standard input" if path == STANDARD_INPUT else path
        self.folder, self.copies, self.promised, self.size = folder, copies, None, 0
        self._path, self.version, self.origin = path, f"pipe {path}", identity(path)

    def copy_to(self, target: BinaryIO) -> None:
        is_standard = self._path == STANDARD_INPUT
        with open(sys.stdin.fileno() if is_standard else self._path, "rb", closefd=not is_standard) as source:
            shutil.copyfileobj(source, target, 2**20)
        self.size = target.tell()
