"""From a source's path to its files."""

import glob
import os
import re
import threading
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tieout.base.errors import TieoutError
from tieout.sources.options import Options
from tieout.sources.places import pipes, walk
from tieout.sources.places.archives import is_archive
from tieout.sources.places.delta import DeltaTable
from tieout.sources.places.nodes import Copies, File, Folder, LocalFile, LocalFolder, Node
from tieout.sources.places.remote import Host
from tieout.sources.places.services import SERVICES
from tieout.sources.store.folder import Store


def is_url(path: str) -> bool:
    return "://" in path


class Found(NamedTuple):
    files: list[File]
    unread: list[str]
    """What the path takes in too and may hold rows, each with its cure."""


class Finder:
    """For one command, which sees a URL as it was at its first look."""

    def __init__(self, store: Store, project: Path, *, takes_pipes: bool = False) -> None:
        self._project, self._copies, self._takes_pipes = project, Copies(store), takes_pipes
        self._hosts: dict[tuple[str, str, str | None], Host] = {}
        self._fetched: dict[Options, Found | str] = {}
        self._locks: dict[Options, threading.Lock] = {}

    def files(self, options: Options) -> list[File]:
        return self.found(options).files

    def found(self, options: Options) -> Found:
        """Files at a URL are hashed by now, and were all there before and after that."""
        if not is_url(str(options.path)):
            return self.listed(options)
        with self._locks.setdefault(options, threading.Lock()):
            if options not in self._fetched:
                try:
                    self._fetched[options] = self._fetch(options)
                except TieoutError as error:
                    self._fetched[options] = str(error)
        if isinstance(found := self._fetched[options], str):
            raise TieoutError(found)
        return found

    def listed(self, options: Options) -> Found:
        """As they are now. Nothing is fetched, unless it says what the files are."""
        if self._takes_pipes and pipes.identity(str(options.path)):
            here = LocalFolder("", self._project, self._copies)
            return Found([pipes.PipedFile(str(options.path), here, self._copies)], [])
        unread: list[str] = []
        pattern, nodes = str(options.path), self._nodes(options, unread)
        # Beside files, the folders that a glob matches are no part of the export.
        is_plain = pattern.endswith("**") or any(isinstance(node, File) and not is_archive(node.name) for node in nodes)
        tables = [node for node in nodes if isinstance(node, File) or not is_plain]
        if is_plain and not pattern.endswith("**"):
            unread += walk.beside_files([node for node in nodes if isinstance(node, Folder)])
        files: list[File] = []
        for node in tables:
            if folder := walk.as_folder(node, self._copies):
                files += walk.table_in(folder, options, self._copies, unread)
            elif isinstance(node, File):
                files.append(node)
        if not files:
            problem = "no file matches this glob" if glob.has_magic(pattern) else "no such file"
            problem = "it holds no file with data" if tables else problem
            is_whole = is_url(pattern) or os.path.isabs(os.path.expanduser(pattern))
            start = "" if is_whole else f", which starts from {self._project.resolve()}"
            raise TieoutError(f"{pattern}: {problem}. Check the path{start}.")
        return Found(sorted(files, key=lambda file: file.name), sorted(set(unread)))

    def _nodes(self, options: Options, unread: list[str]) -> list[Node]:
        """The files and folders that the path itself names."""
        pattern = str(options.path)
        if is_url(pattern):
            host, inside = self._host(options)
            root, parts = host.root(), inside.split("/")
        else:
            path = os.path.expanduser(pattern).replace(os.sep, "/")
            anchor = path[: len(Path(path).anchor)]
            root, parts = LocalFolder(anchor, self._project / anchor, self._copies), path[len(anchor) :].split("/")
        parts = [part for part in parts if part]
        # A name such as "orders [1].csv" is no glob.
        plain = (
            ("[" in pattern or "?" in pattern)
            and "*" not in pattern
            and walk.match(root, [*map(glob.escape, parts)], self._copies, unread)
        )
        return plain or walk.match(root, parts, self._copies, unread)

    def folder(self, options: Options) -> Folder | None:
        """The one folder or zip file that the path names."""
        nodes = self._nodes(options, [])
        return walk.as_folder(nodes[0], self._copies) if len(nodes) == 1 else None

    def local(self, path: Path) -> LocalFile:
        return LocalFile(str(path), path, LocalFolder("", path.parent, self._copies), self._copies)

    def _fetch(self, options: Options) -> Found:
        host, inside = self._host(options)
        with walk.blamed(str(options.path)):
            uploads = host.uploads(inside.rstrip("/"))
        for key in uploads:
            raise walk.unfinished(host.root().name + key)
        copied = len(self._copies.paths)
        files, unread = self.listed(options)
        walk.together(_hash, [each for file in files for each in _pieces(file)])
        # A Delta table's log says what is whole, and it may go on while one version is read.
        if len(self._copies.paths) > copied and not isinstance(files[0], DeltaTable):
            then, now = ({(file.name, file.version) for file in each} for each in (files, self.listed(options).files))
            for name, _ in sorted(then ^ now):
                raise TieoutError(
                    f"{name} came, went or changed while the export was read, so that is still being uploaded. "
                    "Build again once it is complete."
                )
        return Found(files, unread)

    def _host(self, options: Options) -> tuple[Host, str]:
        # A question mark is a wildcard here, and no query.
        scheme, place, inside = re.findall(r"(?s)^(.*?)://([^/]*)/?(.*)", str(options.path))[0]
        if scheme not in SERVICES:
            raise TieoutError(
                f"a path's URL must start with one of {', '.join(f'{each}://' for each in SERVICES)}. "
                "For a database, put the URL in an environment variable, and name that with url_env (--url-env)."
            )
        key = (scheme, place, options.credentials_env)
        if key not in self._hosts:
            self._hosts.setdefault(key, Host(urlsplit(f"{scheme}://{place}"), options.credentials_env, self._copies))
        return self._hosts[key], inside


def _pieces(file: File) -> list[File]:
    return [*file.data.values()] if isinstance(file, DeltaTable) else [file]


def _hash(file: File) -> None:
    with walk.blamed(file.name):
        file.sha256()
