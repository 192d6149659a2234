"""The models that a branch may have changed, each paired with its relation in production."""

import graphlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import duckdb

from tieout.base.errors import TieoutError
from tieout.changes import elsewhere
from tieout.changes.edits import Edits
from tieout.changes.evidence import Evidence
from tieout.changes.production import Place, Production
from tieout.comparison.options import Comparison
from tieout.comparison.pairs import TablePair
from tieout.comparison.scope import Scope
from tieout.dbt.last_build import LastBuild
from tieout.dbt.manifest import Manifest, kind_of, name_of, tieout_kind
from tieout.dbt.project import Project
from tieout.dbt.today import Today
from tieout.infer.options import SIDES, Reading
from tieout.macros import Node
from tieout.sources.names import Names
from tieout.sources.options import Options
from tieout.warehouse.duck import DuckWarehouse
from tieout.warehouse.scratch import Scratch

_TESTS_OF_KEYS = {"unique": "column_name", "unique_combination_of_columns": "combination_of_columns"}
# Their tables name the run that built them. The results below them are compared.
_OF_ONE_RUN = ("compare", "match")
_BUILT = ("model", "seed", "snapshot", "function")
_Types = Sequence[dict[str, str]]


class Branch:
    def __init__(
        self, project: Project, state: Path | None, against: Project | None, select: Sequence[str], asked: Comparison
    ) -> None:
        self._project, self._production = project, Production(project, state, against)
        if against and against.configuration.server != project.configuration.server:
            raise TieoutError(
                f"the target '{against.configuration.target}' is on another server or engine, and one query must read "
                "both. Build the branch beside production, or use `tieout diff --all-tables`."
            )
        self._then, last = self._production.manifest(), LastBuild(project)
        self._targets = self._production.targets()
        self._lacks: dict[str, str | None] = {}
        self._unchecked: dict[str, str | None] = {}
        self._doubts: dict[str, str | None] = {}
        flags = ["--state", str(state)] if state else []
        shown_state = os.path.relpath(state) if state else None
        wanted = (["state:modified"] if state else ["fqn:*"], select)
        with ExitStack() as stack:
            today = Today(project, stack, [["--select", *each, *flags] for each in wanted if each])
            self._now = now = today.manifest
            self._new, self._old = _tables(now), _tables(self._then)
            self._keys = _declared_keys(now)
            self._above: dict[str, set[str]] = {}
            for id_ in graphlib.TopologicalSorter({id_: now.parents(id_) for id_ in now.nodes}).static_order():
                self._above[id_] = {each for parent in now.parents(id_) for each in (parent, *self._above[parent])}
            # The flags serve every pull request, and most change only some of the models that they name.
            self.scope = Scope(asked, list(map(name_of, (self._old | self._new).values())))
            self._check_apart()
            self._examine(today, last, select, shown_state)

    def _examine(self, today: Today, last: LastBuild, select: Sequence[str], state: str | None) -> None:
        now, then = self._now, self._then
        readable = {id_: then.nodes[id_] for id_ in now.nodes.keys() & then.nodes.keys() if self._can_read(id_)}
        absent = {
            id_: node
            for id_, node in readable.items()
            if node.get("relation_name") and not today.has(now.nodes[id_]["relation_name"])
        }
        edits = Edits(self._project, today, then, absent, self._targets)
        unseen: dict[str, str] = {}
        modified: set[str] = set()
        for id_ in self._above:
            if id_ in today.selected[0] or modified.intersection(now.parents(id_)):
                modified.add(id_)
            elif now.nodes[id_]["resource_type"] in (*_BUILT, "source") and (edit := edits.of(id_)):
                modified.add(id_)
                unseen[id_] = f"dbt's state:modified leaves out {name_of(now.nodes[id_])}, but {edit}."
        chosen = self._new.keys() & (today.selected[1] if select else modified)
        self._ids = sorted(chosen, key=lambda id_: (len(self._above[id_]), id_))
        if select and not self._ids:
            raise TieoutError(f"--select {' '.join(select)} matches no model that has a relation. Check it.")
        since_build = (
            Edits(self._project, today, last.manifest, absent, self._targets[:1], readable) if last.manifest else None
        )
        with DuckWarehouse(duckdb.connect(), self._project.folder) as plain:
            evidence = Evidence(
                today,
                plain.macros,
                last,
                since_build=since_build,
                since_production=edits if state else None,
                state=state,
                stand_ins={id_: node for id_, node in readable.items() if id_ not in modified},
                left_out=self._left_out,
            )
            for id_ in (id_ for id_ in self._ids if id_ in self._old):
                if self._is_shared(id_):
                    name = name_of(self._new[id_])
                    self._lacks[id_] = f"this target shares {name} with production. Give each a schema of its own."
                elif lack := evidence.lack(id_):
                    whys = [unseen[each] for each in sorted({id_, *self._above[id_]} & unseen.keys())]
                    self._lacks[id_] = " ".join([lack, *whys[:1]])
                else:
                    self._unchecked[id_] = evidence.never_ran(id_)
                    self._doubts[name_of(self._new[id_])] = evidence.lack_for_a_pass(id_)
        self._ids += [] if select else sorted(self._old.keys() - self._new.keys())

    @contextmanager
    def pairs(self) -> Iterator[list[TablePair]]:
        """In the order of the graph."""
        if self._project.is_duckdb or not self._ids:
            yield [self._pair(id_, self._land) for id_ in self._ids]
            return
        with self._project.open(graph=False) as warehouse:
            yield [self._pair(id_, partial(elsewhere.land, warehouse, self.scope)) for id_ in self._ids]

    def doubted(self, name: str) -> TablePair | None:
        """What to take in place of a pair that agrees, if the evidence for it was enough only for a difference."""
        doubt = self._doubts.get(name)
        return TablePair(name, {}, unread=doubt) if doubt else None

    def origins(self, changed: Sequence[str]) -> dict[str, list[str]]:
        """For each of these models, those among them at or above it that have none of them above."""
        ids = {id_: name_of(self._new[id_]) for id_ in self._ids if id_ in self._new}
        ids = {id_: name for id_, name in ids.items() if name in changed}
        first = [id_ for id_ in ids if not self._above[id_] & ids.keys()]
        return {name: [ids[each] for each in first if each in {id_, *self._above[id_]}] for id_, name in ids.items()}

    def _check_apart(self) -> None:
        """Against itself a branch would always agree, and its own manifest would show nothing as modified.

        Targets may share a seed or a snapshot, as dbt's target_schema has them do.
        """
        for id_ in sorted(self._old.keys() & self._new.keys()):
            if (new := self._new[id_])["resource_type"] == "model" and self._is_shared(id_):
                raise TieoutError(
                    f"{name_of(new)} is {new['relation_name']} both in production and in this target, so it would be "
                    "compared with itself. Give --state production's manifest, or name its target with --against."
                )

    def _is_shared(self, id_: str) -> bool:
        return self._old[id_]["relation_name"].lower() == self._new[id_]["relation_name"].lower() and self._can_read(
            id_
        )

    def _can_read(self, id_: str) -> bool:
        """Whether the name of production's node means production's on this target too."""
        node = self._then.nodes[id_]
        if node["resource_type"] not in _BUILT or kind_of(node) == "ephemeral":
            return False
        if not self._project.is_duckdb:
            return True
        with suppress(TieoutError):
            own = Place.of(self._project.configuration).files.get(node["database"])
            return own is not None and own == self._production.place_of(node).files.get(node["database"])
        return False

    def _left_out(self, node: Node, columns: list[str]) -> set[str | None]:
        asked = self.scope.narrowed(name_of(node), {}, columns)
        # A tolerance that names no column is for all numbers, which a proof cannot do without.
        return set(map(Names(columns).find, [*asked.ignore, *(text.rpartition("=")[0] for text in asked.tolerance)]))

    def _pair(self, id_: str, land: Callable[[Sequence[Node], TablePair, Scratch], _Types]) -> TablePair:
        nodes = {"left": self._old.get(id_), "right": self._new.get(id_)}
        name = name_of(nodes["right"] or self._old[id_])
        if missing := next((side for side in SIDES if not nodes[side]), None):
            return TablePair(name, {}, missing=missing)
        if lack := self._lacks.get(id_):
            return TablePair(name, {}, unread=lack)
        pair = TablePair(name, {}, self._keys[id_], may_be_empty=True)
        pair.unchecked += filter(None, [self._unchecked[id_]])

        def prepare(scratch: Scratch) -> None:
            old, new = land((self._old[id_], self._new[id_]), pair, scratch)
            for column, type_ in new.items():
                if (former := Names(old).find(column)) and old[former] != type_:
                    pair.notes.append(f"column {column} was {old[former]} and is {type_}")

        pair.prepare = prepare
        return pair

    def _land(self, nodes: Sequence[Node], pair: TablePair, scratch: Scratch) -> _Types:
        places = (self._production.place_of(nodes[0]), Place.of(self._project.configuration))
        types: list[dict[str, str]] = [{}, {}]
        for side, node, place, own in zip(SIDES, nodes, places, types, strict=True):
            path, how = str(place.file_of(node)), {"format": "duckdb", "table": node["relation_name"]}
            scratch.service.lander.land_table(Options.parse({"path": path, **how}), partial(place.land, node, own))
            pair.readings[side] = Reading(path, side, {name: [value] for name, value in how.items()})
        return types


def _tables(manifest: Manifest) -> dict[str, Node]:
    return {
        id_: node
        for id_, node in manifest.nodes.items()
        if node["resource_type"] in ("model", "seed", "snapshot")
        and kind_of(node) != "ephemeral"
        and tieout_kind(node) not in _OF_ONE_RUN
    }


def _declared_keys(manifest: Manifest) -> dict[str, list[tuple[str, ...]]]:
    """By model: its unique_key, then its constraints, then its tests."""
    keys: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for node in sorted(manifest.nodes.values(), key=lambda node: node["resource_type"] == "test"):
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
