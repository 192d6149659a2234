"""What a month was made from, and whether that is still as it was."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from glob import has_magic
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.base.errors import TieoutError
from tieout.base.process import temporary_folder
from tieout.infer.side import Side
from tieout.macros import Data
from tieout.sources import databases
from tieout.sources.landing.lander import Lander
from tieout.sources.landing.service import Service, folder_beside
from tieout.sources.landing.since_build import differences, listing
from tieout.sources.options import Options
from tieout.sources.places.finder import is_url
from tieout.sources.store.folder import Store, sha256_of
from tieout.warehouse.connection import CheckModel, Warehouse

if TYPE_CHECKING:
    from tieout.dbt.project import Project


def of_export(side: Side, lander: Lander) -> Data:
    """As it was read: a file that has come or changed since is not vouched for."""
    parts = side.export.parts
    if databases.reads(side.options):
        return _placed(side.source | {"path": side.options.path}) | {"rows": sha256_of(parts[0].landed.parquet)}
    read = {part.name: part.sha256 for part in parts}
    repeats = {name: sha256 for name, sha256 in lander.hashes(side.options).items() if sha256 in read.values()}
    return _of_files(
        side.source | {"path": side.options.path, "control_file": side.options.control_file}, repeats | read
    )


def of_file(path: Path, lander: Lander) -> Data:
    """To be taken before it is read, so that an edit in between shows as a change."""
    source = {"path": str(path)}
    return _of_files(source, dict(lander.hashes(Options.parse(source))))


def _of_files(source: Data, hashes: Data) -> Data:
    placed = _placed(source)
    if placed["start"]:
        hashes = {os.path.relpath(name, _split(source["path"])[0]): sha256 for name, sha256 in hashes.items()}
    return placed | {"files": hashes}


def _placed(source: Data) -> Data:
    """A path on this disk becomes the folder to `start` from, and the rest."""
    if not source["path"] or is_url(source["path"]):
        return {"start": None, "source": source}
    start, rest = _split(source["path"])
    return {"start": str(start.resolve()), "source": source | {"path": rest}}


def _split(pattern: str) -> tuple[Path, str]:
    """Before the first part that is a glob, an archive or the last."""
    parts = Path(os.path.expanduser(pattern)).parts
    depth = 0
    while depth < len(parts) - 1 and not has_magic(parts[depth]) and Path(*parts[: depth + 1]).is_dir():
        depth += 1
    # The rest is read from its folder, where a leading tilde would be somebody's home.
    return Path(*parts[:depth]), f"./{Path(*parts[depth:]).as_posix()}"


def places(inputs: Sequence[Data], then: Path, now: Path) -> list[Path]:
    """Where each input starts today, for a month's folder that was at `then`. They have come with it, unless they are
    not there and it has left them behind.
    """
    moved = [Path(os.path.normpath(now / os.path.relpath(each["start"] or ".", then))) for each in inputs]
    are_there = [_is_at(each, place) for each, place in zip(inputs, moved, strict=True)]
    is_copy = then.exists() and any(are_there)
    return [
        place if is_there or is_copy else Path(each["start"] or ".")
        for each, place, is_there in zip(inputs, moved, are_there, strict=True)
    ]


def _is_at(described: Data, place: Path) -> bool:
    names = described.get("files") or [described["source"]["path"]]
    return bool(described["start"]) and any(
        (place / step).exists() for name in names for step in (Path(name), *Path(name).parents[:-1])
    )


def changes(described: Data, place: Path) -> list[str]:
    options = Options.parse(described["source"])
    with fresh_lander(place) as lander:
        if "rows" in described:
            return _changes_to_table(options, lander, described["rows"])
        now = lander.hashes(options)
    if not described["start"]:
        return in_words(differences(described["files"], now))
    found = differences(described["files"], {os.path.normpath(name): sha256 for name, sha256 in now.items()})
    return in_words({os.path.relpath(place / name): change for name, change in found.items()})


def _changes_to_table(options: Options, lander: Lander, sha256: str) -> list[str]:
    try:
        part = lander.land_table(options)
    except TieoutError as error:
        return [f"an input cannot be read ({str(error).removesuffix('.')})"]
    return [f"{part.name} has changed"] * (sha256_of(part.landed.parquet) != sha256)


def changes_since_build(project: "Project", warehouse: Warehouse, check: CheckModel, record: Data) -> list[str]:
    """In a project, where the run's record has the files, and a model's receipt the tables that it landed."""
    then = {each["file"]: each["sha256"] for each in record["inputs"] or () if each["sha256"]}
    now: dict[str, str] = {}
    exports = {
        node["unique_id"]: given
        for node in check.above
        if (given := warehouse.macros.data("_about_node", node)["export"])
    }
    with fresh_lander(warehouse.project) as lander:
        for given in exports.values():
            now |= listing(Options.parse(given).dated(record["batch"]), lander)
    # A file that came twice is on record once.
    found = in_words(
        differences(then, {name: now[name] for name in now if name in then or now[name] not in then.values()})
    )
    tables = {source: given for source, given in exports.items() if databases.reads(Options.parse(given))}
    for node in check.above if tables and project.is_duckdb else ():
        if own := [tables[source] for source in node.get("depends_on", {}).get("nodes", ()) if source in tables]:
            request = {"invocation": "sign", "project": warehouse.project, "model": node["relation_name"]}
            service = Service(folder_beside(project.warehouse_path))
            receipt = service.ask("receipt", request | {"exports": own, "as_of": record["batch"]})
            found += receipt["changes"] if receipt else [f"the receipt of {node['name']} has gone"]
    if record["digest"] and record["digest"] != warehouse.macros.text("_digest_of_check", check.node):
        found.append(f"the table {check.node['name']} has changed")
    return found


def in_words(found: dict[str, str]) -> list[str]:
    return [f"{name} {change.replace('has other content', 'has changed')}" for name, change in found.items()]


@contextmanager
def fresh_lander(start: Path) -> Iterator[Lander]:
    with temporary_folder() as folder:
        yield Lander(Store(Path(folder)), start)
