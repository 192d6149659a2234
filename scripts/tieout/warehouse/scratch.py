"""A warehouse that lasts for one command, with the sources, models and tests that dbt would give it."""

from pathlib import Path
from typing import Any

import duckdb

from tieout.base.errors import TieoutError
from tieout.base.process import temporary_folder
from tieout.base.sql import quoted
from tieout.macros import Node
from tieout.sources.databases import frames
from tieout.sources.landing.export import Part
from tieout.sources.landing.service import Service
from tieout.sources.store.folder import Landed
from tieout.warehouse.connection import Relation
from tieout.warehouse.duck import DuckWarehouse

_BYTES_A_THREAD = 600 * 10**6


class Scratch(DuckWarehouse):
    def __init__(self, project: Path = Path(), *, in_memory: bool = False, shows_hashes: bool = True) -> None:
        """Without `shows_hashes`, a file is not hashed for the record alone."""
        self._folder = temporary_folder()
        self.folder = folder = Path(self._folder.name)
        config: dict[str, Any] = {"autoinstall_known_extensions": False, "preserve_insertion_order": False}
        # It would hold a second copy of what the system has cached.
        config["enable_external_file_cache"] = False
        # In memory, DuckDB would spill rows into the working folder.
        config["temp_directory"] = str(folder / "spilled")
        connection = duckdb.connect(":memory:" if in_memory else folder / "scratch.duckdb", config=config)
        if in_memory:
            connection.execute("attach ':memory:' as scratch; use scratch")
        else:
            connection.execute("pragma disable_checkpoint_on_shutdown")
        # On a wide table this one takes longer than all the others, and gains nothing.
        connection.execute("set disabled_optimizers = 'projection_pullup'")
        super().__init__(connection, project, has_plugin=True)
        self._copies: dict[str, str] = {}
        self.service = Service(folder / "landed", is_scratch=True, shows_hashes=shows_hashes)
        self.service.register(self.connection)
        self.service.begin("scratch", project)

    def __exit__(self, *_: object) -> None:
        with self._folder:
            super().__exit__()

    def clear(self) -> None:
        """Forgets its exports and models, so that the next comparison costs what the first did. Tables stay."""
        self.nodes.clear()
        self.sources.clear()
        self.service.clear(self.project)

    def source(self, name: str, options: dict[str, Any] | None = None) -> Relation:
        """An export or, with no options, a table of that name."""
        meta = {} if options is None else {"tieout": options}
        node = self._node(name, "source", [])
        self.sources[node["unique_id"]] = {
            **node,
            "source_name": "export",
            "identifier": name,
            "source_meta": {},
            "meta": meta,
        }
        return Relation(name)

    def hold(self, name: str, frame: object) -> None:
        """Makes rows of this process the export with the path `name`."""
        rows, manifest = frames.hold(frame)
        view = f"held_{len(self.service.lander.held)}"
        self.connection.register(view, rows)
        self.service.lander.held[name] = Part(name, Landed(Path(view), manifest, rows))

    def release_inputs(self) -> None:
        """For one that is kept for its results: lets go of the exports, and of its threads."""
        for part in self.service.lander.held.values():
            self.connection.unregister(part.landed.parquet.name)
        self.service.clear(self.project)
        self.connection.execute("set threads = 1")

    def model(self, name: str, meta: dict[str, Any] | None = None) -> Relation:
        """A model whose table the caller makes."""
        node = self._node(name, "model", [])
        self.nodes[node["unique_id"]] = {**node, "config": {"meta": {"tieout": meta or {}}}}
        return Relation(name)

    def compile(self, name: str, macro: str, *inputs: Relation, label: str | None = None, **options: Any) -> str:
        """The SQL of a model that is one call of a macro. `label` is what errors call the model."""
        node = self._node(name, "model", _relations_in([*inputs, *options.values()]))
        self._model.update(node, name="")
        self._config.clear()
        sql = self.macros.text(macro, *inputs, **options)
        if macro == "compare":
            self.macros.forget()
        self.nodes[node["unique_id"]] = {**node, "name": label or name, "config": dict(self._config)}
        return sql

    def build(self, name: str, macro: str, *inputs: Relation, label: str | None = None, **options: Any) -> Relation:
        sql = self.compile(name, macro, *inputs, label=label, **options)
        self.connection.execute(f"create or replace {self._config['materialized']} {Relation(name)} as {sql}")
        if hook := self._config.get("post_hook"):
            self.macros.run_hook(hook if isinstance(hook, str) else hook["sql"])
        return Relation(name)

    def store(self, view: Relation) -> None:
        """Makes a view a table, for one that many queries will read."""
        self.rows(f"create table _stored as from {view}; drop view {view}")
        self.rows(f"alter table _stored rename to {quoted(view.identifier)}")

    def copy_of(self, query: str, name: str) -> str:
        """A table of its rows, which replaces the last of that name."""
        if self._copies.get(name) != query:
            self.kept(name, f"from {query}")
            self._copies[name] = query
        return quoted(name)

    def spill_beyond(self, size: int) -> None:
        """Lowers the memory that DuckDB may use to so many bytes, or to what its threads need."""
        ((threads, limit),) = self.rows(
            "select current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
        )
        self.rows(f"set memory_limit = '{min(max(size, threads * _BYTES_A_THREAD), limit)}B'")

    def test(self, test: str, summary: Relation, **arguments: Any) -> list[tuple[Any, ...]]:
        """The rows that make a generic test fail."""
        parents = _relations_in([summary, *arguments.values()])
        self._model.update(self._node(test, "test", parents), name="", attached_node=f"model.{summary.identifier}")
        return self.rows(self.macros.text(f"_{test}", summary, **arguments))

    def check_conserved(self, summary: Relation, outputs: list[Relation]) -> None:
        if unbalanced := self.test("conservation", summary, outputs=outputs):
            raise TieoutError(
                f"the results do not add up, so they are withheld: {unbalanced}. "
                "If no file was changing, please report this."
            )

    def _node(self, name: str, kind: str, parents: list[Relation]) -> Node:
        ids = [f"{parent_kind}.{parent.identifier}" for parent in parents for parent_kind in ("source", "model")]
        relation = Relation(name)
        return {
            "unique_id": f"{kind}.{name}",
            "resource_type": kind,
            "name": name,
            "alias": name,
            "database": relation.database,
            "schema": relation.schema,
            "relation_name": relation.render(),
            "depends_on": {"nodes": ids},
            "config": {},
        }


def _relations_in(value: Any) -> list[Relation]:
    if isinstance(value, dict | list):
        return [
            found for item in (value.values() if isinstance(value, dict) else value) for found in _relations_in(item)
        ]
    return [value] if isinstance(value, Relation) else []
