"""The reports that are files, for `tieout report` and `tieout diff` alike."""

from argparse import Namespace
from pathlib import Path

from tieout.cli.terminal import progress
from tieout.report.check import Check
from tieout.warehouse import Warehouse


def write_files(arguments: Namespace, warehouse: Warehouse, checks: list[Check]) -> None:
    # Rows are listed in the order of their query, also through the limit round it.
    warehouse.rows("set preserve_insertion_order = true")
    if arguments.html:
        from tieout.report import html

        with progress(f"Writing {arguments.html}"):
            html.write(_place(arguments.html), warehouse, checks, counts_only=arguments.counts_only)
    if arguments.xlsx:
        from tieout.report import workbook

        with progress(f"Writing {arguments.xlsx}"):
            workbook.write(_place(arguments.xlsx), warehouse, checks)


def _place(name: str) -> Path:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)
