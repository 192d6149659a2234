"""The reports that are files."""

from dataclasses import dataclass
from pathlib import Path

from tieout.base.terminal import progress
from tieout.report.check import Check
from tieout.warehouse.connection import Warehouse


@dataclass(frozen=True)
class Files:
    html: str | None = None
    xlsx: str | None = None
    counts_only: bool = False

    @property
    def names(self) -> list[str]:
        return [name for name in (self.html, self.xlsx) if name]

    def write(self, warehouse: Warehouse, checks: list[Check]) -> None:
        if self.html:
            from tieout.report.html import write as write_page

            with progress(f"Writing {self.html}"):
                write_page(_place(self.html), warehouse, checks, counts_only=self.counts_only)
        if self.xlsx:
            from tieout.report.workbook import write as write_workbook

            with progress(f"Writing {self.xlsx}"):
                write_workbook(_place(self.xlsx), warehouse, checks)


def _place(name: str) -> Path:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)
