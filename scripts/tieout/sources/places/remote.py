"""Files at a URL, through fsspec."""

import datetime
import posixpath
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO
from urllib.parse import SplitResult

from tieout.base.errors import TieoutError
from tieout.sources.places.archives import is_archive
from tieout.sources.places.nodes import CopiedFile, Copies, Folder, Node
from tieout.sources.places.services import SERVICES
from tieout.sources.store.folder import digest

Info = dict[str, Any]

_BLOCK = 16 * 2**20
_QUIET_SECONDS = 5
"""A file that was written more lately may be the start of an upload."""
_TICK_SECONDS = 1.1
"""SFTP gives times in whole seconds, so only after this long must a write show in the time."""
_REFUSALS = (
    "PermissionError",
    "PermissionDenied",
    "SFTPPermissionDenied",
    "Credentials",
    "Authentication",
    "RefreshError",
)


class Host:
    """A bucket or a server. A login is tried once, as a server may lock an account that fails often."""

    def __init__(self, url: SplitResult, prefix: str | None, copies: Copies) -> None:
        self.url, self.copies, self._prefix = url, copies, prefix
        self._service = SERVICES[url.scheme]
        self._lock = threading.Lock()
        self._filesystem: Any = None
        self._failure: str | None = None
        self.place = (self._service.extra, url.netloc, prefix)

    def root(self) -> Folder:
        # An Azure URL may have its container in the place of a user.
        top = "/" if self.url.scheme == "sftp" else f"{self.url.username or self.url.netloc}/"
        return RemoteFolder(f"{self.url.scheme}://{self.url.netloc}/", top, self)

    @contextmanager
    def asking(self) -> Iterator[Any]:
        with self._lock:
            if self._filesystem is None and not self._failure:
                try:
                    self._filesystem = self._service.connect(self.url, self._prefix)
                except Exception as error:
                    self._failure = self._explained(error)
        if self._failure:
            raise TieoutError(self._failure)
        try:
            yield self._filesystem
        except Exception as error:
            raise TieoutError(self._explained(error)) from None

    def uploads(self, pattern: str) -> list[str]:
        """What S3 is receiving in parts, which its listings leave out. One from before yesterday was given up."""
        if self._service.extra != "s3":
            return []
        since = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=1)
        found: Info = {}
        # To list them is a permission of its own, which few readers have.
        with self.asking() as s3, suppress(OSError):
            found = s3.call_s3("list_multipart_uploads", Bucket=self.url.netloc, Prefix=re.split(r"[*?[]", pattern)[0])
        from fsspec.utils import glob_translate

        wanted = re.compile("|".join(map(glob_translate, (pattern, posixpath.join(pattern, "**")))))
        uploads = (each for each in found.get("Uploads", ()) if each.get("Initiated", since) >= since)
        return [upload["Key"] for upload in uploads if wanted.match(upload["Key"])]

    def _explained(self, error: Exception) -> str:
        """A library's own words may quote a key, so only its kind of error is given."""
        kind = type(error).__name__
        if isinstance(error, TieoutError):
            return str(error)
        if isinstance(error, ImportError):
            return f"this kind of URL needs a package. Install tieout[{self._service.extra}]."
        if _is_refusal(error):
            credentials = self._service.credentials.format(self._prefix or self._service.prefix)
            return f"the login or the access was refused. Check {credentials}, and that they may list and read this."
        if isinstance(error, FileNotFoundError) or kind == "FileExpired":
            return "it was removed or replaced while it was read. Build again once the export is complete."
        return f"the server did not answer, or the transfer was cut ({kind}). Check the address, and try again."


def _is_refusal(error: Exception) -> bool:
    """Azure's SDK and gcsfs have one kind of error for most of HTTP's statuses. For a 403, gcsfs has only a word."""
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    is_forbidden = isinstance(error, OSError) and str(error).startswith("Forbidden")
    return status in (401, 403) or is_forbidden or any(word in type(error).__name__ for word in _REFUSALS)


class RemoteFolder(Folder):
    def __init__(self, name: str, path: str, host: Host) -> None:
        self.name, self._path, self._host = name, path, host
        self._listed: dict[str, Node] | None = None

    def children(self) -> dict[str, Node]:
        if self._listed is None:
            infos: list[Info] = []
            with self._host.asking() as filesystem, suppress(FileNotFoundError):
                infos = filesystem.ls(self._path, detail=True)
            nodes: dict[str, Node | None] = {}
            # A bucket may hold an object that stands for the folder, and one with the name of a folder beside it.
            for info in sorted(infos, key=lambda info: info["type"] == "directory"):
                folder, name = posixpath.split(posixpath.normpath(info["name"]))
                if folder == posixpath.normpath(self._path):
                    nodes[name] = self.child(name) if info["type"] == "link" else self._node(name, info)
            self._listed = {name: node for name, node in nodes.items() if node}
            self.unreachable = [name for name, node in nodes.items() if not node]
        return self._listed

    def child(self, name: str) -> Node | None:
        if self._listed is not None:
            return self._listed.get(name)
        with self._host.asking() as filesystem, suppress(FileNotFoundError):
            return self._node(name, filesystem.info(self._path + name))
        return None

    def toward(self, name: str) -> Node | None:
        if name == "~" and self._path == "/":
            return RemoteFolder(f"{self.name}~/", "./", self._host)
        return self.child(name) if is_archive(name) else self._node(name, {"type": "directory"})

    def _node(self, name: str, info: Info) -> Node:
        if info["type"] == "directory":
            return RemoteFolder(f"{self.name}{name}/", f"{self._path}{name}/", self._host)
        return RemoteFile(self.name + name, self._path + name, info, self, self._host)


class RemoteFile(CopiedFile):
    def __init__(self, name: str, path: str, info: Info, folder: Folder, host: Host) -> None:
        self.name, self.folder, self.size, self.copies = name, folder, info["size"], host.copies
        self._path, self._host, self._stamp = path, host, _stamp(info)
        self.origin = (host.place, posixpath.normpath(path))
        self.version = digest(self.origin, self._stamp)
        # Anyone may give a new file the old one's time, so without an ETag it is fetched and hashed in every command.
        self.promised = self.version if _etag(info) else None
        # An object with an ETag appears whole. Any other file may be growing.
        age = time.time() - info["mtime"].timestamp() if info.get("mtime") else 0
        wait = 0 if _etag(info) else min(max(_QUIET_SECONDS - age, _TICK_SECONDS), _QUIET_SECONDS)
        self._settled_at = time.monotonic() + wait

    def copy_to(self, target: BinaryIO) -> None:
        time.sleep(max(0, self._settled_at - time.monotonic()))
        with self._host.asking() as filesystem:
            with filesystem.open(self._path, "rb", cache_type="none") as source:
                shutil.copyfileobj(source, target, _BLOCK)
            if _stamp(filesystem.info(self._path)) != self._stamp:
                raise TieoutError("it is still being uploaded, as it changed while it was read. Build again later.")


def _etag(info: Info) -> str:
    return str(info.get("ETag") or info.get("etag") or "").strip('"')


def _stamp(info: Info) -> tuple[int, str]:
    return info["size"], _etag(info) or str(info.get("mtime"))
