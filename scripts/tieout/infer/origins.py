"""What a side's source is: which flags suit it, and whether the other side reads it too."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from tieout.sources import databases, readers
from tieout.sources.landing.export import Export
from tieout.sources.landing.lander import format_of
from tieout.sources.options import Options


class Suits(NamedTuple):
    words: str
    readers: tuple[str, ...]
    """Modules of tieout.sources.readers, or `database`."""


_REPORTS = tuple(f"settlement.{name}" for name in ("stripe", "adyen", "paypal", "shopify", "square"))
_STATEMENTS = tuple(f"settlement.{name}" for name in ("camt", "mt940", "mt942", "bai2", "ofx"))
_DELIMITED = Suits("delimited text, such as CSV", ("delimited", *_REPORTS))
_LINES = Suits("delimited and fixed-width text", (*_DELIMITED.readers, "fixed_width"))
_WORKBOOK = Suits("a workbook", ("xlsx", "xls", *_REPORTS))
_GRID = Suits("delimited text and workbooks", (*_LINES.readers, *_WORKBOOK.readers))
SUITS = {
    **dict.fromkeys(("separator", "quote", "escape", "quoting"), _DELIMITED),
    **dict.fromkeys(("header_row", "columns"), _GRID),
    **dict.fromkeys(("table", "query"), Suits("a database", ("database",))),
    "short_rows": _LINES,
    "widths": Suits("fixed-width text", ("fixed_width",)),
    "encoding": Suits("text files", (*_LINES.readers, "xls", "json_records", *_STATEMENTS)),
    "sheet": _WORKBOOK,
    "records": Suits("a JSON or OFX file", ("json_records", "settlement.ofx")),
}
"""The flags that some sources would ignore."""


def takes(export: Export, options: Options, name: str) -> bool:
    if export.parts[0].landed.in_memory is not None:
        return False
    if name not in SUITS or (name == "encoding" and options.control_file):
        return True
    modules = (
        readers.FORMATS[format_of(part.file, options)].module if part.file else "database" for part in export.parts
    )
    return any(module in SUITS[name].readers for module in modules)


def origins(export: Export, options: Options, project: Path) -> dict[Hashable, str]:
    """The name of each file or table, by what is equal wherever it is the same one."""
    if databases.reads(options):
        _, location = databases.driver(databases.__name__, options, project)
        place = re.sub(r"://.*@", "://", location) if "://" in location else _file(Path(location))
        return {(place, (options.table or "").lower(), options.query): export.parts[0].name}
    return {
        (part.file.origin, part.landed.manifest.shape.get("sheet"), options.records): part.name
        for part in export.parts
        if part.file
    }


def _file(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
