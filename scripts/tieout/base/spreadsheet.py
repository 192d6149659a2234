"""Seeds that people open in a spreadsheet, which would run a cell such as =1+1."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_ESCAPED = "apostrophe_added"
"""The column that marks a changed row, for the macro that reads it back. Any other row's apostrophes are its own."""
FORMULA_START = r"([ \t\n\r\f]*[-+=@]|[\t\r])"
NUMBER = r"[-+]?[\d.,]+([eE][-+]?\d+)?"


def write_seed(path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    rows = [row if row.get(_ESCAPED) else _inert(row) for row in rows]
    names = list(dict.fromkeys([*columns, *(_ESCAPED for row in rows if row.get(_ESCAPED))]))
    # Python quotes a carriage return only if the lines end in one.
    has_return = any("\r" in str(cell) for row in rows for cell in row.values())
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, names, lineterminator="\r\n" if has_return else "\n")
        writer.writeheader()
        writer.writerows(rows)


def _inert(row: Mapping[str, Any]) -> Mapping[str, Any]:
    changed = {
        name: f"'{cell}"
        for name, cell in row.items()
        if isinstance(cell, str) and re.match(f"'*{FORMULA_START}", cell) and not re.fullmatch(NUMBER, cell)
    }
    return {**row, **changed, _ESCAPED: "yes"} if changed else row
