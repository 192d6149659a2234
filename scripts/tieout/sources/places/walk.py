"""From a glob to what it matches, and from a folder to the files of its table."""

import fnmatch
import glob
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar

from tieout.base.errors import TieoutError
from tieout.sources.options import Options
from tieout.sources.places.archives import Archive, is_archive
from tieout.sources.places.delta import LOG, DeltaTable
from tieout.sources.places.nodes import Copies, File, Folder, LocalFolder, Node

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_REQUESTS_AT_ONCE = 8
_DEEPEST = 64
# Spark's rule, which keeps a partition such as _day=1; Excel's lock file; and what file managers leave.
_NO_DATA = re.compile(r"(?is)\..*|_[^=]*|~\$.*|.*_\$folder\$|thumbs\.db|desktop\.ini|.*\.(crc|md5|sha1|sha256|sha512)")
# Of those, what may as well be a file of data or a folder of them.
_HIDDEN = re.compile(r"(?is)(?!\._|__macosx$|.*_\$folder\$$)[._].*")
_UNFINISHED = re.compile(r"(?is)(.+)\.(?:filepart|part|partial|crdownload|tmp|_copying_)")
_OR_GLOB = "or name the files to read with a glob that leaves it out"
_OTHER_TABLES = {".hoodie": "Hudi", "_spark_metadata": "Spark streaming"}


@contextmanager
def blamed(name: str) -> Iterator[None]:
    try:
        yield
    except TieoutError as error:
        raise type(error)(f"{name}: {error}") from None
    except OSError as error:
        raise TieoutError(f"{name}: {error.strerror or error}. Check the file, and that the disk has room.") from None


def together(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """A request spends its time waiting."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        return list(pool.map(work, items))


def unfinished(name: str) -> TieoutError:
    return TieoutError(
        f"{name} is still being uploaded. Build again once it is complete, or remove it if it was given up."
    )


def is_data(name: str) -> bool:
    return not _NO_DATA.fullmatch(name)


def match(root: Folder, parts: Sequence[str], copies: Copies, unread: list[str]) -> list[Node]:
    """As Python's glob, but a part that ends in .zip enters it, and a folder that cannot be listed is an error.

    `unread` gains what should match and cannot be read.
    """
    nodes: Sequence[Node | None] = [root]
    for position, part in enumerate(parts, 1):
        may_enter = position > 1 and is_archive(parts[position - 2])
        steps = (node for node in nodes if node and (may_enter or isinstance(node, Folder)))
        folders = [folder for node in steps if (folder := as_folder(node, copies))]
        if part == "**":
            nodes = [*folders, *descendants(folders, lambda name: not name.startswith("."))]
            nodes = [node for node in nodes if isinstance(node, Folder) or position == len(parts)]
            for folder in (node for node in nodes if isinstance(node, Folder) and position == len(parts)):
                _matching(folder, "*", unread)
        elif glob.has_magic(part):
            nodes = [node for folder in _listed(folders) for node in _matching(folder, part, unread)]
        else:
            nodes = together(partial(_step, part, position == len(parts)), folders)
    return list({node.name: node for node in nodes if node}.values())


def _step(name: str, is_last: bool, folder: Folder) -> Node | None:
    with blamed(folder.name + name):
        return folder.child(name) if is_last else folder.toward(name)


def _matching(folder: Folder, pattern: str, unread: list[str]) -> list[Node]:
    children = folder.children()
    hidden = ("~$",) if pattern.startswith(".") else ("~$", ".")
    names = [name for name in children if not name.startswith(hidden)]
    for name in names:
        if (found := _UNFINISHED.fullmatch(name)) and fnmatch.fnmatch(found[1], pattern):
            if not isinstance(folder, LocalFolder):
                raise unfinished(folder.name + name)
            unread.append(f"{folder.name}{name}: by its name it is not finished. Wait for it, remove it, {_OR_GLOB}.")
    for name in fnmatch.filter(folder.unreachable, pattern):
        if not name.startswith(hidden):
            unread.append(f"{folder.name}{name}: it is a link to nothing, or no plain file. Mend it, {_OR_GLOB}.")
    return [children[name] for name in fnmatch.filter(names, pattern)]


def _listed(folders: Sequence[Folder]) -> Sequence[Folder]:
    def ask(folder: Folder) -> None:
        with blamed(folder.name):
            folder.children()

    together(ask, folders)
    return folders


def as_folder(node: Node, copies: Copies) -> Folder | None:
    if isinstance(node, Folder):
        return node
    with blamed(node.name):
        return Archive(node, copies) if is_archive(node.name) else None


def descendants(folders: Sequence[Folder], takes: Callable[[str], bool]) -> list[Node]:
    found: list[Node] = []
    for _ in range(_DEEPEST):
        level = [node for folder in _listed(folders) for name, node in folder.children().items() if takes(name)]
        found += level
        if not (folders := [node for node in level if isinstance(node, Folder)]):
            return found
    raise TieoutError(f"{folders[0].name} is over {_DEEPEST} folders deep. Remove the link that leads round in a ring.")


def beside_files(folders: Sequence[Folder]) -> list[str]:
    """What to say of the folders that a glob matches beside files."""
    return [
        f"{folder.name}: this folder is not read, as the glob matches files too. "
        f"To read it, add ** to the glob; {_OR_GLOB}."
        for folder in folders
        if is_data(PurePosixPath(folder.name).name) and any(_files_below([folder]))
    ]


def _files_below(nodes: Sequence[Node]) -> list[File]:
    below = descendants([node for node in nodes if isinstance(node, Folder)], is_data)
    return [node for node in (*nodes, *below) if isinstance(node, File) and node.size]


def _suffix(file: File) -> str:
    return PurePosixPath(file.name.lower().removesuffix(".gz")).suffix


def _hidden(folders: Iterable[Folder]) -> list[File]:
    """Those that are passed over for the first letter of their name, or of their folder's."""
    named = ((name, node) for folder in folders for name, node in folder.children().items() if not is_data(name))
    # Tools keep their own copies in folders such as .git and .snapshot.
    return _files_below(
        [node for name, node in named if _HIDDEN.fullmatch(name) and (isinstance(node, File) or name[0] == "_")]
    )


def table_in(folder: Folder, options: Options, copies: Copies, unread: list[str]) -> list[File]:
    """Every file below it that holds data. None is passed over for a name that is merely unknown."""
    if LOG in _listed([folder])[0].children():
        below = [
            node for node in descendants([folder], lambda name: not name.startswith(".")) if isinstance(node, File)
        ]
        with blamed(folder.name):
            return [DeltaTable(folder, below, options.delta_version, copies)]
    nodes = descendants([folder], is_data)
    files: list[File] = []
    for node in (folder, *nodes):
        if isinstance(node, Folder):
            _check_is_plain(node)
        elif _UNFINISHED.fullmatch(node.base_name):
            raise unfinished(node.name)
        else:
            inner = as_folder(node, copies)
            files += table_in(inner, options, copies, unread) if inner else [node]
    files = without_side_files(files, [node for node in nodes if isinstance(node, File)], options)
    # Spark leaves an empty part for a task that had no rows. Without its mark, such a file may be a failed export.
    if "_SUCCESS" in folder.children():
        files = [file for file in files if file.size] or files
    kinds = {_suffix(file): file for file in files}
    if len(kinds) > 1 and not options.format:
        (suffix, one), (_, other), *_ = sorted(kinds.items())
        raise TieoutError(
            f"{folder.name} holds files of several kinds, such as {one.base_name} and {other.base_name}. "
            f"Name those to read, as in '{folder.name}**/*{suffix}', or set format (--format) to read them all."
        )
    hidden = _hidden(node for node in (folder, *nodes) if isinstance(node, Folder))
    unread += [
        f"{file.name}: it is passed over for the '_' or '.' that starts a name. Rename that, {_OR_GLOB}."
        for file in without_side_files(hidden, files, options)
        if _suffix(file) and _suffix(file) in kinds
    ]
    return files


def _check_is_plain(folder: Folder) -> None:
    names = folder.children()
    for name in filter(is_data, folder.unreachable):
        raise TieoutError(f"{folder.name}{name} is a link to nothing, or no plain file. Mend it, or remove it.")
    if "_temporary" in names:
        raise unfinished(f"{folder.name}_temporary")
    if LOG in names:
        raise TieoutError(f"{folder.name} is a Delta table. Name that folder by itself.")
    for name in _OTHER_TABLES.keys() & names:
        raise TieoutError(
            f"{folder.name} is a {_OTHER_TABLES[name]} table, whose files may hold rows that do not count. Export it."
        )


def side_file_name(file: File, options: Options) -> str:
    name = file.base_name
    return str(options.control_file).replace("{file}", name).replace("{stem}", PurePosixPath(name).stem)


def without_side_files(files: list[File], others: Iterable[File], options: Options) -> list[File]:
    beside = {file.folder.name + side_file_name(file, options) for file in (*files, *others) if options.control_file}
    return [file for file in files if file.name not in beside]
