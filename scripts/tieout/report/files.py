"""The reports that are files, for `tieout report` and `tieout diff` alike."""

from pathlib import Path

from tieout.base.terminal import progress
from tieout.report.check import Check
from tieout.warehouse.connection import Warehouse


def write_files(
    warehouse: Warehouse, checks: list[Check], *, html: str | None, xlsx: str | None, counts_only: bool
) -> None:
    if html:
        from tieout.report.html import write as write_page

        with progress(f"Writing {html}"):
            write_page(_place(html), warehouse, checks, counts_only=counts_only)
    if xlsx:
        from tieout.report.workbook import write as write_workbook

        with progress(f"Writing {xlsx}"):
            write_workbook(_place(xlsx), warehouse, checks)


def _place(name: str) -> Path:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)
