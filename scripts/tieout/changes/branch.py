"""The models that a branch changes, each paired with its relation in production."""

import graphlib
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.changes import elsewhere
from tieout.changes.production import Place, Production
from tieout.macros import Node
from tieout.planning.catalog import TablePair
from tieout.planning.options import SIDES, Reading
from tieout.planning.scope import Scope
from tieout.sources.landed.options import Options
from tieout.warehouse.project import Project
from tieout.warehouse.scratch import Scratch

_TESTS_OF_KEYS = {"unique": "column_name", "unique_combination_of_columns": "combination_of_columns"}
# Their tables name the run that built them. The results below them are compared.
_OF_ONE_RUN = ("compare", "match")


class Branch:
    def __init__(self, project: Project, state: Path | None, against: Project | None, select: Sequence[str]) -> None:
        self._project, self._production = project, Production(project, state, against)
        if against and against.configuration.server != project.configuration.server:
            raise TieoutError(
                f"the target '{against.configuration.target}' is on another server or engine, and one query must read "
                "both. Build the branch beside production, or use `tieout diff --all-tables`."
            )
        variables, former = json.dumps(project.variables, default=str), _manifest_in(state) if state else {}
        flags: list[str | Path] = ["--select", *(select or ["state:modified+" if state else "fqn:*"])]
        flags += ["--state", state] if state else []
        manifest, selected = project.parse(variables, *flags)
        self._nodes: dict[str, Node] = manifest["nodes"]
        self._new, self._old = (
            _models(manifest),
            _models(against.parse(variables)[0] if against and not former else former),
        )
        self._keys = _declared_keys(manifest)
        parents = {id_: node.get("depends_on", {}).get("nodes", []) for id_, node in self._nodes.items()}
        self._above: dict[str, set[str]] = {}
        for id_ in graphlib.TopologicalSorter(parents).static_order():
            self._above[id_] = {each for parent in parents.get(id_, ()) for each in (parent, *self._above[parent])}
        chosen = self._new.keys() & selected
        self._ids = sorted(chosen, key=lambda id_: (len(self._above[id_]), id_))
        if select and not self._ids:
            raise TieoutError(f"--select {' '.join(select)} matches no model that has a relation. Check it.")
        self._ids += [] if select else sorted(self._old.keys() - self._new.keys())
        self._last_run = _last_run(project.configuration.target_path)
        self._check_apart()

    @property
    def names(self) -> list[str]:
        """Of all models, modified or not."""
        return list(map(_name, (self._old | self._new).values()))

    @contextmanager
    def pairs(self, scope: Scope) -> Iterator[list[TablePair]]:
        """In the order of the graph."""
        if self._project.is_duckdb or not self._ids:
            yield [self._pair(id_, self._land) for id_ in self._ids]
            return
        with self._project.open(graph=False) as warehouse:
            yield [self._pair(id_, partial(elsewhere.land, warehouse, scope)) for id_ in self._ids]

    def origins(self, changed: Sequence[str]) -> dict[str, list[str]]:
        """For each of these models, those among them at or above it that have none of them above."""
        ids = {id_: _name(self._new[id_]) for id_ in self._ids if id_ in self._new}
        ids = {id_: name for id_, name in ids.items() if name in changed}
        first = [id_ for id_ in ids if not self._above[id_] & ids.keys()]
        return {name: [ids[each] for each in first if each in {id_, *self._above[id_]}] for id_, name in ids.items()}

    def _check_apart(self) -> None:
        """Against itself a branch would always agree, and its own manifest would show nothing as modified."""
        own = Place.of(self._project.configuration)
        for id_ in self._old.keys() & self._new.keys():
            old, new = self._old[id_], self._new[id_]
            is_alike = old["relation_name"].lower() == new["relation_name"].lower()
            if is_alike and (
                not self._project.is_duckdb
                or self._production.place_of(old).files.get(old["database"]) == own.files.get(new["database"])
            ):
                raise TieoutError(
                    f"{_name(new)} is {new['relation_name']} both in production and in this target, so it would be "
                    "compared with itself. Give --state production's manifest, or name its target with --against."
                )

    def _pair(self, id_: str, land: Callable[[Sequence[Node], TablePair, Scratch], None]) -> TablePair:
        nodes = {"left": self._old.get(id_), "right": self._new.get(id_)}
        name = _name(nodes["right"] or self._old[id_])
        if missing := next((side for side in SIDES if not nodes[side]), None):
            return TablePair(name, {}, missing=missing)
        pair = TablePair(name, {}, self._keys[id_], may_be_empty=True)

        def prepare(scratch: Scratch) -> None:
            self._check_built(id_, pair)
            land((self._old[id_], self._new[id_]), pair, scratch)

        pair.prepare = prepare
        return pair

    def _land(self, nodes: Sequence[Node], pair: TablePair, scratch: Scratch) -> None:
        places = (self._production.place_of(nodes[0]), Place.of(self._project.configuration))
        for side, node, place in zip(SIDES, nodes, places, strict=True):
            path, how = str(place.file_of(node)), {"format": "duckdb", "table": node["relation_name"]}
            scratch.service.lander.land_table(Options.parse({"path": path, **how}), partial(place.land, node))
            pair.readings[side] = Reading(path, side, {name: [value] for name, value in how.items()})

    def _check_built(self, id_: str, pair: TablePair) -> None:
        """A table that is left from an earlier build would pass for the branch's."""
        project = self._project
        mark = project.warehouse_path if project.is_duckdb else project.configuration.target_path / "run_results.json"
        built_at = mark.stat().st_mtime if project.is_duckdb or self._last_run else math.inf
        for each in sorted({id_, *self._above[id_]} & self._new.keys()):
            node, status = self._new[each], self._last_run.get(each)
            if status in ("error", "skipped"):
                raise TieoutError(
                    f"{_name(node)} {'failed' if status == 'error' else 'was skipped'} in the last build."
                )
            file = self._project.folder / node["original_file_path"]
            if each in self._ids and file.is_file() and file.stat().st_mtime > built_at:
                raise TieoutError(f"{file.name} has been edited since the last build. Build the branch again.")
        if id_ not in self._last_run and self._new[id_]["config"]["materialized"] != "view":
            if rebuilt := [
                _name(self._new[each]) for each in self._above[id_] & self._last_run.keys() & self._new.keys()
            ]:
                raise TieoutError(
                    f"{min(rebuilt)} has been built since, and this model has not. Build the whole branch."
                )
            pair.notes.append("The last dbt command did not build it.")


def _manifest_in(state: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((state / "manifest.json").read_bytes())
        manifest["nodes"].items()
    except (OSError, ValueError, KeyError, TypeError):
        raise TieoutError(
            f"{state} holds no manifest.json of dbt's. Copy it there from the target folder of production's build."
        ) from None
    return manifest


def _last_run(target: Path) -> dict[str, str]:
    """By id, the status of each node that the last command built."""
    path = target / "run_results.json"
    run = json.loads(path.read_bytes()) if path.is_file() else {"args": {}}
    is_build = run["args"].get("which") in ("build", "run", "retry")
    return {result["unique_id"]: result["status"] for result in run["results"]} if is_build else {}


def _models(manifest: Any) -> dict[str, Node]:
    return {
        id_: node
        for id_, node in manifest["nodes"].items()
        if node["resource_type"] == "model"
        and node["config"]["materialized"] != "ephemeral"
        and ((node["config"].get("meta") or {}).get("tieout") or {}).get("kind") not in _OF_ONE_RUN
    }


def _name(node: Node) -> str:
    return str(node["name"]) + (f"_v{node['version']}" if node.get("version") else "")


def _declared_keys(manifest: dict[str, Any]) -> dict[str, list[tuple[str, ...]]]:
    """By model: its unique_key, then its constraints, then its tests."""
    keys: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for node in sorted(manifest["nodes"].values(), key=lambda node: node["resource_type"] == "test"):
        for given in filter(None, _keys_in(node)):
            names = given.split(",") if isinstance(given, str) else given
            key, own = tuple(str(name).strip().strip('"`') for name in names), node.get("attached_node")
            keys[own or node["unique_id"]] += [key] * (key not in keys[own or node["unique_id"]])
    return keys


def _keys_in(node: Node) -> Iterator[str | list[str] | None]:
    if test := node.get("test_metadata"):
        if test["name"] in _TESTS_OF_KEYS and not node["config"].get("where"):
            yield test["kwargs"].get(_TESTS_OF_KEYS[test["name"]])
        return
    yield node["config"].get("unique_key")
    for kind in ("primary_key", "unique"):
        yield from (each.get("columns") for each in node.get("constraints", ()) if each["type"] == kind)
        for name, column in node.get("columns", {}).items():
            yield from ([name] for each in column.get("constraints", ()) if each["type"] == kind)
