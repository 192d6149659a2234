"""The match that a command names: the folder of a `tieout match`, or a model of a project."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.base.errors import TieoutError
from tieout.close import inputs
from tieout.close.folder import Folder
from tieout.macros import Data, Node
from tieout.report.verdicts import arrivals
from tieout.runlog.chain import as_record
from tieout.warehouse.connection import Warehouse

if TYPE_CHECKING:
    from tieout.dbt.project import Project


@dataclass(frozen=True)
class Subject:
    warehouse: Warehouse
    node: Node
    findings: list[Data]
    folder: Folder | None = None
    changes: Callable[[], list[str]] = list
    """How a project's inputs differ from what was built. It reads them all again."""

    @property
    def name(self) -> str:
        return str(self.folder.path) if self.folder else self.warehouse.owner(self.node).name

    @property
    def as_of(self) -> str:
        return str(self.warehouse.macros.data("_spec_and_key", self.node)["spec"]["as_of"])

    def seed(self) -> Path:
        """The file of its decisions."""
        if self.folder:
            if self.folder.signature():
                raise TieoutError(f"{self.folder.path} is signed, and takes no more decisions.")
            return self.folder.decisions
        for node in self.warehouse.owner(self.node).above:
            is_own = node["resource_type"] == "seed" and node["unique_id"] in self.node["depends_on"]["nodes"]
            if is_own and "action" in self.warehouse.columns(self.warehouse.relation(node)):
                return self.warehouse.project / str(node["original_file_path"])
        raise TieoutError(f"{self.node['name']} reads no seed of decisions. Give it one with decisions=ref('...').")


@contextmanager
def opened(name: str, project: "Callable[[], Project]") -> Iterator[Subject]:
    """It refuses a folder that is not whole, and a project's match whose rows may no longer be its exports'."""
    if (folder := Folder(Path(name))).exists:
        folder.signature()
        folder.check_is_whole()
        with folder.opened() as (warehouse, node):
            warehouse.reading(node)
            yield Subject(warehouse, node, folder.manifest.get("findings", []), folder)
        return
    try:
        found = project()
    except TieoutError as error:
        raise TieoutError(f"{name} is no --out folder of a `tieout match`, and {error}") from None
    with found.open() as warehouse:
        check = warehouse.check(name)
        if warehouse.kind(check.node) != "match":
            raise TieoutError(f"{check.name} is no match. Name one, or the --out folder of a `tieout match`.")
        if stale := warehouse.staleness(check.node):
            raise TieoutError(stale)
        (record,) = map(as_record, warehouse.standing(check.node).records)
        if changed := arrivals(warehouse, check, record):
            raise TieoutError(f"{changed[0]} Run `dbt build` again.")
        warehouse.reading(check.node)
        changes = partial(inputs.changes_since_build, found, warehouse, check, record)
        yield Subject(warehouse, check.node, record.get("findings") or [], changes=changes)
