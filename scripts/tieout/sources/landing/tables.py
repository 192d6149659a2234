"""The tables of a database or of a folder of exports, paired by name with those of another."""

import glob
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.sources import databases, readers
from tieout.sources.databases.catalog import Listed, tables_of
from tieout.sources.names import pair
from tieout.sources.options import Options
from tieout.sources.places import walk
from tieout.sources.places.archives import is_archive
from tieout.sources.places.delta import LOG
from tieout.sources.places.finder import Finder
from tieout.sources.places.nodes import File, Folder, Node

Partners = tuple[Listed | None, Listed | None]

_SUFFIXES = {suffix for known in readers.FORMATS.values() for suffix in known.suffixes}


def tables_in(options: Options, schema: str | None, finder: Finder, project: Path) -> list[Listed]:
    """No two have one name."""
    if folder := None if options.url_env else finder.folder(options):
        tables = list(_exports_in(folder, options))
    elif options.url_env or databases.reads(options):
        tables = tables_of(options, project, schema)
    else:
        raise TieoutError(
            f"{options.path} is no folder, zip, SQLite or DuckDB file. Name one, or a server with --url-env."
        )
    claims = Counter(name for table in tables for name in {table.name, table.full_name})
    return [
        replace(table, name=table.full_name, stem=table.name) if claims[table.name] > 1 else table for table in tables
    ]


def paired(lefts: Sequence[Listed], rights: Sequence[Listed]) -> list[Partners]:
    left, right = ({table.name: table for table in tables} for tables in (lefts, rights))
    partners = {name: name for name in left if name in right}
    partners |= pair([name for name in left if name not in partners], [name for name in right if name not in partners])
    taken = set(partners.values())
    found: list[Partners] = [(table, right.get(partners.get(name, ""))) for name, table in left.items()]
    return found + [(None, table) for name, table in right.items() if name not in taken]


def matches(name: str, pattern: str) -> bool:
    return name.lower() == pattern.lower() or fnmatchcase(name.lower(), pattern.lower())


def is_named(tables: Iterable[Listed | None], patterns: Sequence[str]) -> bool:
    names = [name for table in tables if table for name in (table.name, table.full_name, table.stem) if name]
    return any(matches(name, pattern) for name in names for pattern in patterns)


def is_chosen(tables: Partners, include: Sequence[str], exclude: Sequence[str]) -> bool:
    return is_named(tables, include or ["*"]) and not is_named(tables, exclude)


def _exports_in(folder: Folder, options: Options) -> Iterator[Listed]:
    """A file is a table, and so is a zip file, a Delta table or a folder of files in one format. So is whatever else
    may hold data, as one that cannot be read.
    """

    def suffix_of(file: File) -> str | None:
        path = Path(file.base_name)
        own = "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:])
        return own if options.format or options.widths or own.lower().removesuffix(".gz") in _SUFFIXES else None

    def unread(name: str, why: str = "its name shows no format. Name one with --format") -> Listed:
        return Listed(name, name, {"path": folder.name + name}, stem=Path(name).stem, unread=why)

    children = folder.children()
    files = [node for node in children.values() if isinstance(node, File)]
    exports = {file.name for file in walk.without_side_files(files, [], options)}
    for name in filter(walk.is_data, folder.unreachable):
        yield unread(name, "it is a link to nothing, or no plain file. Mend it")
    for name, node in sorted(children.items()):
        whole = {"path": node.name.rstrip("/")}
        if name.startswith((".", "~$", "__MACOSX")) or (isinstance(node, File) and node.name not in exports):
            continue
        if is_archive(name) or (isinstance(node, Folder) and LOG in node.children()):
            yield Listed(name[:-4] if is_archive(name) else name, name, whole)
        elif isinstance(node, Folder):
            parts = [part for part in walk.descendants([node], walk.is_data) if isinstance(part, File)]
            kinds = {suffix_of(part) or ".zip" * is_archive(part.name) for part in parts}
            # Several known formats are several tables. Anything else is for the folder's reader to read or refuse.
            if len(kinds) > 1 and not kinds & {"", ".zip"}:
                for each in sorted(kinds):
                    yield Listed(name, f"{name}/*{each}", {"path": f"{glob.escape(whole['path'])}/**/*{each}"})
            elif any(kinds) or (parts and options.format):
                yield Listed(name, name, whole)
            elif any(map(_may_hold_data, walk.descendants([node], lambda name: not name.startswith(".")))):
                yield unread(name)
        elif not _may_hold_data(node):
            continue
        elif (suffix := suffix_of(node)) is None:
            yield unread(name)
        else:
            yield Listed(name.removesuffix(suffix), name, whole)


def _may_hold_data(node: Node) -> bool:
    """Spark's empty marks start with an underscore, but so may an export."""
    if not isinstance(node, File):
        return False
    return walk.is_data(node.base_name) or (node.base_name.startswith("_") and node.size > 0)
