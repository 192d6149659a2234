"""One HTML file that needs nothing else."""

import base64
import datetime
import hashlib
import itertools
import math
import re
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from tieout import __version__
from tieout.report import cells, month_text, statements, terms
from tieout.report.check import LOOKS, Check
from tieout.report.shown import Shown, words
from tieout.report.text import overall
from tieout.warehouse.connection import Warehouse

_PAGE = Path(__file__).parent / "page"
_MOST_BYTES = 7 * 10**6
_DRAWN_WHOLE = ("statement", "waterfall", "roll-forward")
_TREND_BATCHES = 30
_LEAST_RATE = 1e-5


@dataclass
class Page:
    anchor: str
    checks: list[Check]

    @property
    def verdict(self) -> str:
        return max((check.verdict for check in self.checks), key=lambda verdict: LOOKS[verdict].status)


def write(path: Path, warehouse: Warehouse, checks: list[Check], *, counts_only: bool) -> None:
    path.write_text(page(warehouse, checks, counts_only=counts_only), encoding="utf-8", newline="")


def page(warehouse: Warehouse, checks: list[Check], *, counts_only: bool) -> str:
    shown = _shared_out(warehouse, checks)
    script = (_PAGE / "report.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        cell=cells.cell, number=cells.number, words=words, anchor=_anchor, percent=_percent, height=_height
    )
    environment.tests.update(sum_line=statements.is_sum)
    return environment.get_template("report.html").render(
        pages=_pages(checks),
        batches=sorted({each["batch"] for check in checks for each in check.trend})[-_TREND_BATCHES:],
        looks=LOOKS,
        terms=terms,
        overall=overall(checks),
        counts_only=counts_only,
        shown_of=lambda table: shown[id(table)],
        records=lambda table: warehouse.records(table.sql),
        documents=statements.documents,
        month=month_text,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        made=f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M} UTC",
        version=__version__,
    )


def _shared_out(warehouse: Warehouse, checks: list[Check]) -> dict[int, Shown]:
    """By each table's identity. The shortest go first, and leave what they do not need to the longer."""
    listed = [(check, table) for check in checks for table in check.tables if table.style not in _DRAWN_WHOLE]
    shown, room = {}, _MOST_BYTES
    for done, (check, table) in enumerate(sorted(listed, key=lambda each: each[1].total)):
        shown[id(table)] = Shown(warehouse, check, table, room // (len(listed) - done))
        room -= shown[id(table)].size
    return shown


def _pages(checks: list[Check]) -> list[Page]:
    """An anchor comes from the name alone, so a link holds when the order changes."""
    pages = []
    for name, group in itertools.groupby(checks, key=lambda check: check.name):
        is_plain = _anchor(name) == name and name not in ("overview", "search")
        mark = "" if is_plain else "-" + hashlib.sha256(name.encode()).hexdigest()[:4]
        pages.append(Page(_anchor(name) + mark, list(group)))
    return pages


def _anchor(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip("-")


def _percent(rate: float) -> str:
    """Never 0% for something, nor 100% for less than all."""
    if 0 < rate < 0.0001 or 0.999 < rate < 1:
        return "<0.01%" if rate < 0.5 else ">99.9%"
    return f"{100 * rate:.{2 if rate < 0.01 else 1}f}%".replace(".0%", "%") if rate else "0%"


def _height(rate: float | None) -> int:
    """In percent, on one scale for every check and every report: each fifth is ten times the rate."""
    return round(max(100 - 100 * math.log(min(max(rate or 0, _LEAST_RATE), 1), _LEAST_RATE), 10))
