"""Pairs the tables of two databases, schemas or folders of exports."""

import glob
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from tieout.base.errors import TieoutError, hint
from tieout.base.terminal import say
from tieout.planning.options import NO_SCHEMA, SIDES, Choice, Comparison, Reading
from tieout.planning.side import Side
from tieout.sources import databases, readers
from tieout.sources.databases.catalog import Listed, tables_of
from tieout.sources.landed.names import pair
from tieout.sources.landed.options import Options
from tieout.sources.places import walk
from tieout.sources.places.archives import is_archive
from tieout.sources.places.delta import LOG
from tieout.sources.places.nodes import File, Folder
from tieout.warehouse.scratch import Scratch

_SUFFIXES = {suffix for known in readers.FORMATS.values() for suffix in known.suffixes}


@dataclass
class TablePair:
    name: str
    readings: dict[str, Reading]
    """Both sides have one, also where the table is `missing`."""
    keys: Sequence[Sequence[str]] = ()
    """Those that either side declares, the best first."""
    missing: str | None = None
    enforced: Sequence[Sequence[str]] = ()
    """The keys that both databases keep unique."""
    may_be_empty: bool = False
    """A table with no rows is a fact, where an export with none may be a fault."""
    prepare: Callable[[Scratch], None] = lambda scratch: None
    """Lands what the usual readers cannot, or says why the pair cannot be compared."""
    notes: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    settled: int = 0
    """Pairs that their own engine found the same, and that were not landed."""


def matches(name: str, pattern: str) -> bool:
    return name.lower() == pattern.lower() or fnmatchcase(name.lower(), pattern.lower())


def table_pairs(scratch: Scratch, asked: Comparison, choice: Choice) -> list[TablePair]:
    readings = {"left": asked.left, "right": asked.right}
    listed = {side: _listed(scratch, readings[side], choice.schemas[side]) for side in SIDES}
    left, right = ({table.name: table for table in listed[side]} for side in SIDES)
    partners = {name: name for name in left if name in right}
    partners |= pair([name for name in left if name not in partners], [name for name in right if name not in partners])
    found = [(table, right.get(partners.get(name, ""))) for name, table in left.items()]
    alone = [(None, table) for name, table in right.items() if name not in partners.values()]
    for pattern in (*choice.include, *choice.exclude):
        if not any(matches(name, pattern) for name in (*left, *right)):
            raise TieoutError(f"no table matches '{pattern}'.{hint(pattern, [*left, *right])} Check the pattern.")
    pairs = []
    for tables in (*found, *alone):
        names = [table.name for table in tables if table]
        is_in, is_out = (
            any(matches(name, pattern) for name in names for pattern in patterns)
            for patterns in (choice.include or ["*"], choice.exclude)
        )
        if is_in and not is_out:
            pairs.append(_pair_of(readings, dict(zip(SIDES, tables, strict=True))))
    if not pairs:
        raise TieoutError("there is no table to compare. Check both sides, --include and --exclude.")
    return pairs


def _pair_of(readings: dict[str, Reading], tables: dict[str, Listed | None]) -> TablePair:
    present = [table for table in tables.values() if table]
    keys = [[tuple(name.lower() for name in key) for key in table.keys] for table in present]
    return TablePair(
        present[0].name,
        {side: _reading_of(readings[side], table, present[0]) for side, table in tables.items()},
        list(dict.fromkeys(key for table in present for key in table.keys)),
        missing=next((side for side, table in tables.items() if table is None), None),
        enforced=[key for key, folded in zip(present[0].keys, keys[0], strict=True) if folded in keys[-1]],
        may_be_empty=not any("path" in table.options for table in present),
    )


def _reading_of(whole: Reading, table: Listed | None, other: Listed) -> Reading:
    """A table that is missing would be named as the `other` is."""
    if table and "path" in table.options:
        return replace(whole, label=table.options["path"])
    if not (table or _is_url(whole) or databases.reads(Options(whole.label, _format(whole)))):
        name = Path(other.options.get("path", f"{other.name}.csv")).name
        return replace(whole, label=f"{whole.label.rstrip('/')}/{name}")
    options = table.options if table else {"table": other.name}
    label = (table or other).name if _is_url(whole) else whole.label
    return replace(whole, label=label, own={**whole.own, **{name: [value] for name, value in options.items()}})


def _format(reading: Reading) -> str | None:
    given = reading.own.get("format") or reading.shared.get("format")
    return given[-1] if given else None


def _is_url(reading: Reading) -> bool:
    return "url_env" in {**reading.own, **reading.shared}


def _listed(scratch: Scratch, reading: Reading, schema: str | None) -> list[Listed]:
    side = Side(scratch, reading)
    with side.blamed():
        if {"table", "query"} & {*reading.own, *reading.shared}:
            raise TieoutError("--table and --query name one table. With --all-tables, choose with --include.")
        options = side.dated_options()
        if _is_url(reading):
            return tables_of(
                options, scratch.project, schema or (None if reading.label == NO_SCHEMA else reading.label)
            )
        if folder := scratch.service.lander.finder.folder(options):
            return _exports_in(folder, options)
        if databases.reads(options):
            return tables_of(options, scratch.project, schema)
        raise TieoutError(
            f"{reading.label} is no folder, zip, SQLite or DuckDB file. Name one, or a server with --url-env."
        )


def _exports_in(folder: Folder, options: Options) -> list[Listed]:
    """A file is a table, and so is a zip file, a Delta table or a folder of files in one format."""

    def suffix_of(file: File) -> str | None:
        path = Path(file.base_name)
        own = "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:])
        return own if options.format or options.widths or own.lower().removesuffix(".gz") in _SUFFIXES else None

    found: list[tuple[str, str]] = []
    unread = []
    for name, node in sorted(folder.children().items()):
        if name.startswith((".", "~$", "__MACOSX")):
            continue
        whole = node.name.rstrip("/")
        if is_archive(name) or (isinstance(node, Folder) and LOG in node.children()):
            found.append((name[:-4] if is_archive(name) else name, whole))
        elif isinstance(node, Folder):
            parts = [part for part in walk.descendants([node], walk.is_data) if isinstance(part, File)]
            kinds = {suffix_of(part) or ".zip" * is_archive(part.name) for part in parts}
            # Several known formats are several tables. Anything else is for the folder's reader to read or refuse.
            if len(kinds) > 1 and not kinds & {"", ".zip"}:
                found += [(name, f"{glob.escape(whole)}/**/[!._]*{each}") for each in sorted(kinds)]
            elif any(kinds):
                found.append((name, whole))
            else:
                unread.append(name)
        elif (suffix := suffix_of(node)) is None:
            unread.append(name)
        else:
            found.append((name.removesuffix(suffix), whole))
    if unread:
        place = folder.name.rstrip("/") or "."
        say(f"tieout: warning: {place} also holds {', '.join(unread)}, in no format that is known by its name.")
    # Two files with one stem are two tables.
    counts = Counter(name for name, _ in found)
    return [Listed(name + Path(path).suffix * (counts[name] > 1), {"path": path}) for name, path in found]
