"""The folder of landed files. A file's name is a hash of its content and of how it was read."""

import hashlib
import json
import os
import re
import shutil
import threading
import time
import uuid
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from tieout import __version__
from tieout.sources.store.manifest import Manifest

_Answer = TypeVar("_Answer")
_KEYED = "?" * 32 + "-*"
_NOTES_LAST_SECONDS = 40 * 86400
"""Unused. That outlasts the time between two builds of a monthly check."""


@dataclass(frozen=True)
class Landed:
    parquet: Path
    manifest: Manifest
    in_memory: pa.Table | None = None
    """The rows of one that has no file. `parquet` is then the name under which DuckDB knows them."""

    @property
    def rows(self) -> Path | pa.Table:
        return self.parquet if self.in_memory is None else self.in_memory


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps([__version__, *parts], sort_keys=True).encode()).hexdigest()[:32]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._in_use: set[str] = set()
        self._lock = threading.Lock()
        self._landing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def forget_use(self) -> None:
        """A new dbt command has begun, and only the warehouse's models hold files now."""
        self._in_use.clear()
        for note in self.folder.glob("notes/*"):
            with suppress(OSError):
                if note.stat().st_mtime < time.time() - _NOTES_LAST_SECONDS:
                    note.unlink()

    def fetch(
        self, key: str, variant: str, suits: Callable[[Manifest], bool], read: Callable[[Path], Manifest]
    ) -> Landed:
        """What is landed under `key` and suits the caller; failing that, what `read` lands as `variant`."""
        with self._use(key):
            for described in sorted(self.folder.glob(f"{key}-*.json")):
                landed = _load(described)
                if landed and (described.stem == f"{key}-{variant}" or suits(landed.manifest)):
                    return landed
            with self._scratch() as scratch:
                return self._publish(scratch, f"{key}-{variant}", read(scratch))

    def add(self, read: Callable[[Path], Manifest]) -> Landed:
        """Lands a source whose content is known only once it has been read."""
        with self._scratch() as scratch:
            manifest = read(scratch)
            key = digest(sha256_of(scratch), asdict(manifest))
            with self._use(key):
                return self._publish(scratch, f"{key}-0", manifest)

    def find(self, name: str) -> Landed | None:
        return _load((self.folder / name).with_suffix(".json"))

    def write_json(self, name: str, content: Any) -> None:
        with self._scratch() as scratch:
            scratch.write_text(json.dumps(content), encoding="utf-8")
            os.replace(scratch, self.folder / name)

    def recall(self, key: str, work_out: Callable[[], _Answer]) -> _Answer:
        """What an earlier command noted of a file, so that it need not be fetched again."""
        note = self.folder / "notes" / key
        with suppress(OSError, ValueError):
            noted: _Answer = json.loads(note.read_bytes())
            os.utime(note)
            return noted
        self.note(key, answer := work_out())
        return answer

    def note(self, key: str, answer: Any) -> None:
        (self.folder / "notes").mkdir(parents=True, exist_ok=True)
        self.write_json(f"notes/{key}", answer)

    def temporary(self, suffix: str, owner: object) -> Path:
        """A name for a file or folder that is removed with its owner."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._use(key := uuid.uuid4().hex):
            path = self.folder / f"{key}-copy{suffix}"
        weakref.finalize(owner, _remove, path)
        return path

    def has_unused(self) -> bool:
        """Whether it holds anything that this command has not asked for."""
        return any(path.name[:32] not in self._in_use for path in self.folder.glob(_KEYED))

    def clear_unless_named_in(self, text: str) -> None:
        """Deletes the landed files, and the remains of killed runs, whose key is not in the text."""
        named = set(re.findall("([0-9a-f]{32})-", text))
        with self._lock:
            for path in self.folder.glob(_KEYED):
                key = path.name[:32]
                if key not in self._in_use and key not in named:
                    _remove(path)

    def _publish(self, scratch: Path, stem: str, manifest: Manifest) -> Landed:
        # The manifest comes last, so a landing that was cut short is never found.
        parquet = self.folder / f"{stem}.parquet"
        os.replace(scratch, parquet)
        self.write_json(f"{stem}.json", {"bytes": parquet.stat().st_size, "manifest": asdict(manifest)})
        return Landed(parquet, manifest)

    @contextmanager
    def _use(self, key: str) -> Iterator[None]:
        with self._lock:
            self._in_use.add(key)
            landing = self._landing[key]
        with landing:
            yield

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        self.folder.mkdir(parents=True, exist_ok=True)
        key = uuid.uuid4().hex
        path = self.folder / f"{key}-partial"
        with self._use(key):
            try:
                yield path
            finally:
                path.unlink(missing_ok=True)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def _load(described: Path) -> Landed | None:
    parquet = described.with_suffix(".parquet")
    try:
        content = json.loads(described.read_text(encoding="utf-8"))
        is_whole = parquet.stat().st_size == content["bytes"]
    except (OSError, ValueError):
        return None
    return Landed(parquet, Manifest.from_json(content["manifest"])) if is_whole else None
