"""A connection on which the macros run as they do under dbt."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, Self

from tieout.base.errors import TieoutError, hint
from tieout.base.sql import quoted
from tieout.macros import Macros, Node


@dataclass(frozen=True)
class Relation:
    identifier: str
    database: str = "scratch"
    schema: str = "main"
    is_cte: bool = False
    external: str | None = None

    def render(self) -> str:
        return self.external or ".".join(map(quoted, (self.database, self.schema, self.identifier)))

    def __str__(self) -> str:
        return self.render()


@dataclass(frozen=True)
class CheckModel:
    """A model that reaches a verdict."""

    name: str
    node: Node
    results: list[Node]
    above: list[Node]

    @property
    def selector(self) -> str:
        """Its name in dbt's --select."""
        return str(self.node.get("test_name", self.node["name"]))


def _fail(message: str) -> NoReturn:
    raise TieoutError(message.removeprefix(": "))


class Warehouse(ABC):
    """`nodes` and `sources` are dbt's graph, and `variables` its vars."""

    macros: Macros

    def __init__(self, project: Path) -> None:
        self.project = project
        self.nodes: dict[str, Node] = {}
        self.sources: dict[str, Node] = {}
        self.variables: dict[str, Any] = {}
        self.overtaken: Callable[[CheckModel, dict[str, Any]], str | None] = lambda check, status: None
        """What has happened to a check since the run in its status, of which the history knows nothing."""
        self._model: Node = {"name": "", "depends_on": {"nodes": []}}
        self._config: dict[str, Any] = {}
        self._context: dict[str, Any] = {
            "execute": True,
            "model": self._model,
            "this": SimpleNamespace(render=lambda: self._model.get("relation_name", "")),
            "config": lambda **settings: self._config.update(settings) or "",
            "graph": {"nodes": self.nodes, "sources": self.sources},
            "exceptions": {"raise_compiler_error": _fail, "warn": lambda _: None},
            "var": self.variables.get,
            "log": lambda *_, **__: "",
            "invocation_id": "scratch",
            "invocation_args_dict": {"project_dir": str(project)},
        }
        """Those of dbt's names that would stand for a node of a running command."""

    def __enter__(self) -> Self:
        return self

    @abstractmethod
    def __exit__(self, *_: object) -> None: ...

    @abstractmethod
    def fetch(self, sql: str, parameters: Sequence[Any] = ()) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """A query's names and rows, which must be read before the next query. A parameter stands for a `?`."""

    @abstractmethod
    def types_of(self, sql: str) -> dict[str, str]:
        """A query's columns, with their types in the driver's words."""

    def fetchable(self, value: str, type_name: str) -> str:
        """SQL for a value, in a form that the driver hands over unchanged."""
        return value

    def kept(self, name: str, sql: str) -> str:
        """What to write after `from` for a query that is read several times."""
        return f"({sql}\n) as kept"

    def load(self, manifest: dict[str, Any]) -> None:
        self.nodes.update(manifest["nodes"])
        self.sources.update(manifest["sources"])
        self.nodes.update({node["unique_id"]: node for node in self.macros.test_checks()})

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return list(self.fetch(sql, parameters)[1])

    def records(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        names, rows = self.fetch(sql, parameters)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def relation(self, node: Node) -> Relation:
        relation: Relation = self.macros.node(node)["relation"]
        return relation

    def reading(self, *nodes: Node) -> list[Relation]:
        """The nodes' relations, which macros may then take as if they were ref()s."""
        self._model["depends_on"] = {"nodes": [node["unique_id"] for node in nodes]}
        return [self.relation(node) for node in nodes]

    def meta(self, node: Node) -> dict[str, Any]:
        return dict(self.macros.node(node)["meta"])

    def kind(self, node: Node) -> str | None:
        """The macro that made the model."""
        return self.meta(node).get("kind")

    @cached_property
    def checks(self) -> dict[str, CheckModel]:
        return {name: CheckModel(name, **check) for name, check in self.macros.checks().items()}

    def check(self, name: str) -> CheckModel:
        exact = [check for check in self.checks.values() if name in (check.name, check.node["name"])]
        found = exact or [check for check in self.checks.values() if check.name.startswith(f"{name}__")]
        if len(found) == 1:
            return found[0]
        choices = f" Choose from: {', '.join(sorted(self.checks))}." if self.checks else ""
        raise TieoutError(
            f"the project has no reconciliation or ledger named '{name}'.{hint(name, self.checks) or choices}"
        )

    def owner(self, node: Node) -> CheckModel:
        """The check that this model is, or is a result of."""
        for check in self.checks.values():
            if node["unique_id"] in (each["unique_id"] for each in (check.node, *check.results)):
                return check
        raise TieoutError(f"{node['name']} is not made from a check. Pass its macro the ref() of one.")

    def results(self, check: Node, kind: str) -> list[Node]:
        return [node for node in self.owner(check).results if self.kind(node) == kind]

    def history(self, table: str, condition: str = "true", parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """Rows of one of the run log's tables or views; none before the first build."""
        relation = self.macros.history(table)
        return self.records(f"select * from {relation} where {condition}", parameters) if relation else []

    def latest_run(self) -> dict[str, Any]:
        return next(iter(self.history("tieout_runs", "true order by run_number desc limit 1")), {})

    def status(self, node: Node, batch: str | None = None) -> dict[str, Any] | None:
        """A model's row of tieout_status, for the newest batch or the one that is named."""
        query, own = self.macros.status(batch), [self.owner(node).name, node["name"]]
        rows = self.records(f"select * from ({query}) as latest where name = ? and model = ?", own) if query else []
        return rows[0] if rows else None

    def staleness(self, node: Node, batch: str | None = None) -> str | None:
        """Why a model's table cannot be taken for that of the leading run; None if it can."""
        status = self.status(node, batch)
        if status is None:
            return f"{node['name']} is in no logged run, so its age is unknown. Run `dbt build`."
        if status["is_current"]:
            overtaken = self.overtaken(self.owner(node), status)
            return overtaken and f"{node['name']} is stale: {overtaken}. Run `dbt build` again."
        endings = {
            "broke": "broke",
            "unfinished": "did not finish",
            "empty": "was built on no rows or a sample",
            "stale": "was not of today's inputs",
        }
        is_backfilled = status["latest_batch"] != status["batch"]
        ending = endings.get(
            status["verdict"], "was followed by an older batch" if is_backfilled else "did not build it"
        )
        return (
            f"{node['name']} is stale: the latest run, at {status['run_at']:%Y-%m-%d %H:%M} UTC, {ending}. "
            "Run `dbt build` again."
        )
