"""A warehouse that lasts for one command, with the sources, models and tests that dbt would give it."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import duckdb
import pytz

from tieout.databases import quoted
from tieout.errors import TieoutError
from tieout.landing.service import Service
from tieout.macros import Macros

Node = dict[str, Any]


@dataclass(frozen=True)
class Relation:
    identifier: str
    database: str = "scratch"
    schema: str = "main"
    is_cte: bool = False
    external: None = None

    def render(self) -> str:
        return ".".join(map(quoted, (self.database, self.schema, self.identifier)))

    def __str__(self) -> str:
        return self.render()


def _fail(message: str) -> NoReturn:
    raise TieoutError(message.removeprefix(": "))


class Scratch:
    def __init__(self, project: Path = Path()) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="tieout-")
        self.project = project
        self.folder = folder = Path(self._folder.name)
        config: dict[str, Any] = {"autoinstall_known_extensions": False, "preserve_insertion_order": False}
        self.connection = duckdb.connect(folder / "scratch.duckdb", config=config)
        self.connection.execute("set enable_progress_bar = false; set time zone 'UTC'")
        self.service = Service(folder / "landed")
        self.service.register(self.connection)
        self.service.begin("scratch", project)
        self._nodes: dict[str, Node] = {}
        self._sources: dict[str, Node] = {}
        self._model: Node = {"name": "", "depends_on": {"nodes": []}}
        self._config: dict[str, Any] = {}
        self.macros: Macros = Macros(
            {
                "execute": True,
                "model": self._model,
                "this": SimpleNamespace(render=lambda: self._model.get("relation_name", "")),
                "config": lambda **settings: self._config.update(settings) or "",
                "graph": {"nodes": self._nodes, "sources": self._sources},
                "adapter": SimpleNamespace(dispatch=lambda name, namespace: self.macros.dispatch(name, namespace)),
                "api": {"Relation": {"create": lambda identifier, **_: Relation(identifier)}},
                "run_query": lambda sql: {"rows": self.rows(sql)},
                "exceptions": {"raise_compiler_error": _fail, "warn": lambda _: None},
                "flags": {"WHICH": "build", "EMPTY": False},
                "target": {"type": "duckdb", "plugins": [{"module": "tieout.plugin"}]},
                "modules": {"re": re, "pytz": pytz},
                "log": lambda *_, **__: "",
                "tojson": json.dumps,
                "fromjson": json.loads,
                "invocation_id": "scratch",
                "invocation_args_dict": {"project_dir": str(project)},
            }
        )

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()
        self._folder.cleanup()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()

    def source(self, name: str, options: dict[str, Any] | None = None) -> Relation:
        """An export or, with no options, a table of that name."""
        meta = {} if options is None else {"tieout": options}
        node = self._node(name, "source", [])
        self._sources[node["unique_id"]] = {**node, "source_name": "export", "identifier": name, "source_meta": {}, "meta": meta}
        return Relation(name)

    def compile(self, name: str, macro: str, *inputs: Relation, label: str | None = None, **options: Any) -> str:
        """The SQL of a model that is one call of a macro. `label` is what errors call the model."""
        node = self._node(name, "model", [*inputs, *(stage["model"] for stage in options.get("stages", []))])
        self._model.update(node, name="")
        self._config.clear()
        sql: str = self.macros[macro](*inputs, **options)
        self._nodes[node["unique_id"]] = {**node, "name": label or name, "config": dict(self._config)}
        return sql

    def build(self, name: str, macro: str, *inputs: Relation, label: str | None = None, **options: Any) -> Relation:
        sql = self.compile(name, macro, *inputs, label=label, **options)
        self.connection.execute(f"create or replace {self._config['materialized']} {Relation(name)} as {sql}")
        if "post_hook" in self._config:
            self.macros["_keep_landed"]()
        return Relation(name)

    def test(self, test: str, summary: Relation, **arguments: Any) -> list[tuple[Any, ...]]:
        """The rows that make a generic test fail."""
        parents = [summary, *arguments.get("outputs", [])]
        self._model.update(self._node(test, "test", parents), name="", attached_node=f"model.{summary.identifier}")
        return self.rows(self.macros[f"_{test}"](summary, **arguments))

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
