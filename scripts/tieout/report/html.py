"""One HTML file that needs nothing else."""

import base64
import datetime
import hashlib
import itertools
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from tieout import __version__
from tieout.report import cells
from tieout.report.check import KIND, LOOKS, Check, Table
from tieout.report.text import overall
from tieout.warehouse.connection import Warehouse

_PAGE = Path(__file__).parent / "page"
_MOST_ROWS = 1000
_MOST_BYTES = 7 * 10**6
_BYTES_ROUND_A_CELL = 24
_SIDES = {"left_value": "right_value", "right_value": "left_value"}


def write(path: Path, warehouse: Warehouse, checks: list[Check], *, counts_only: bool) -> None:
    share = _MOST_BYTES // max(sum(len(check.tables) for check in checks), 1)
    script = (_PAGE / "report.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(cell=cells.cell, number=cells.number, words=_words)
    page = environment.get_template("report.html").render(
        checks=checks,
        pages=[list(group) for _, group in itertools.groupby(checks, key=lambda check: check.name)],
        looks=LOOKS,
        overall=overall(checks),
        counts_only=counts_only,
        listing=lambda table: _listing(warehouse, table, share),
        records=lambda table: warehouse.records(table.sql),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        made=f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M} UTC",
        version=__version__,
    )
    path.write_text(page, encoding="utf-8", newline="")


def _words(name: str) -> str:
    return name.strip("_").replace("_", " ")


def _listing(warehouse: Warehouse, table: Table, share: int) -> dict[str, Any]:
    """As many rows as fit this table's share of the file. A column with no value in any of them is left out."""
    records = warehouse.records(f"{table.sql} limit {_MOST_ROWS}")
    is_whole = len(records) == table.total
    names = [
        name
        for name in records[0]
        if name != KIND and (name in _SIDES or not is_whole or any(record[name] is not None for record in records))
    ]
    rows = []
    for record in records:
        row = [_cell(table, record, name) for name in names]
        share -= sum(len(cell.encode()) + _BYTES_ROUND_A_CELL for cell in row)
        if share < 0:
            break
        rows.append(row)
    numbers = [any(cells.is_number(record[name]) for record in records) for name in names]
    return {"names": names, "numbers": numbers, "rows": rows}


def _cell(table: Table, record: dict[str, Any], name: str) -> Markup:
    if table.style == "differences" and name in _SIDES:
        return cells.marked(record[name], record[_SIDES[name]])
    # NULL is worth showing only where it is a user's value.
    is_own = table.style not in ("rows", "differences") or name == "delta" or name.startswith("_")
    return Markup() if record[name] is None and is_own else cells.cell(record[name])
