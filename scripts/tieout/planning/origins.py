"""What a side's source is: which flags suit it, and whether the other side reads it too."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from tieout.sources import databases, readers
from tieout.sources.landed.options import Options
from tieout.sources.landing.export import Export


class Suits(NamedTuple):
    words: str
    readers: tuple[str, ...]
    """Modules of tieout.sources.readers, or `database`."""


_REPORTS = ("settlement.stripe", "settlement.adyen")
_STATEMENTS = ("settlement.camt", "settlement.mt940", "settlement.bai2")
_DELIMITED = Suits("delimited text, such as CSV", ("delimited", *_REPORTS))
_GRID = Suits("delimited text and workbooks", ("delimited", "xlsx", *_REPORTS))
SUITS = {
    **dict.fromkeys(("separator", "quote", "escape", "quoting", "short_rows"), _DELIMITED),
    **dict.fromkeys(("header_row", "columns"), _GRID),
    **dict.fromkeys(("table", "query"), Suits("a database", ("database",))),
    "encoding": Suits("text files", (*_DELIMITED.readers, "json_records", *_STATEMENTS)),
    "sheet": Suits("a workbook", ("xlsx", *_REPORTS)),
    "records": Suits("a JSON file", ("json_records",)),
}
"""The flags that some sources would ignore."""


def takes(export: Export, options: Options, name: str) -> bool:
    if name not in SUITS or (name == "encoding" and options.control_file):
        return True
    return any(
        (readers.FORMATS[readers.format_of(part.path, options)].module if part.path else "database")
        in SUITS[name].readers
        for part in export.parts
    )


def origins(export: Export, options: Options, project: Path) -> dict[Hashable, str]:
    """The name of each file or table, by what is equal wherever it is the same one."""
    if databases.reads(options):
        _, location = databases.driver(databases.__name__, options, project)
        place = re.sub(r"://.*@", "://", location) if "://" in location else _file(Path(location))
        return {(place, (options.table or "").lower(), options.query): export.parts[0].name}
    return {
        (_file(part.path), part.landed.manifest.shape.get("sheet"), options.records): part.name
        for part in export.parts
        if part.path
    }


def _file(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
