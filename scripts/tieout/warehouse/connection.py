"""A connection on which the macros run as they do under dbt."""

import datetime
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, Self

from tieout.base.errors import TieoutError, hint
from tieout.base.sql import quoted
from tieout.macros import Data, Macros, Node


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


@dataclass(frozen=True)
class Standing:
    """What the macros say of a model's freshness."""

    status: Data
    """Its row of tieout_status; empty if it was never built."""
    records: list[Data]
    """Of the run that leads."""
    verdict_causes: list[str]
    """Why that run's verdict no longer stands."""
    table_causes: list[str]
    """Why the model's table cannot be taken for that run's."""


def _fail(message: str) -> NoReturn:
    raise TieoutError(message.removeprefix(": "))


class Warehouse(ABC):
    """`nodes`, `sources` and `packages` are dbt's graph, `variables` its vars, and `given_vars` the command's own."""

    macros: Macros

    def __init__(self, project: Path) -> None:
        self.project = project
        self.nodes: dict[str, Node] = {}
        self.sources: dict[str, Node] = {}
        self.variables: dict[str, Any] = {}
        self.given_vars: dict[str, Any] = {}
        self.packages: dict[str, Data] = {}
        self.lost_build: datetime.datetime | None = None
        """When a build last died before it could be logged."""
        self.code_for_run: Callable[[Node, Data], Data] = lambda check, _: self.macros.data("_code_of_check", check)
        """A check's code today, as the vars of a run's record would make it."""
        self._standings: dict[tuple[Any, ...], Standing] = {}
        self._model: Node = {"name": "", "depends_on": {"nodes": []}}
        self._config: dict[str, Any] = {}
        self._context: dict[str, Any] = {
            "execute": True,
            "model": self._model,
            "this": SimpleNamespace(render=lambda: self._model.get("relation_name", "")),
            "config": lambda **settings: self._config.update(settings) or "",
            "graph": {"nodes": self.nodes, "sources": self.sources, "packages": self.packages},
            "exceptions": {"raise_compiler_error": _fail, "warn": lambda _: None},
            "var": self.variables.get,
            "log": lambda *_, **__: "",
            "invocation_id": "scratch",
            "invocation_args_dict": {"project_dir": str(project), "vars": self.given_vars},
            "env_var": os.environ.get,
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

    def load(self, manifest: dict[str, Any], packages: dict[str, Data], given_vars: Data) -> None:
        """`packages` have their `vars`, and gain their `macros`."""
        self.given_vars.update(given_vars)
        self.packages.update({name: package | {"macros": {}} for name, package in packages.items()})
        for macro in manifest["macros"].values():
            if macro["package_name"] in packages and macro["package_name"] != "tieout":
                self.packages[macro["package_name"]]["macros"][macro["name"]] = macro["macro_sql"]
        self.nodes.update(manifest["nodes"])
        self.sources.update(manifest["sources"])
        self.nodes.update({node["unique_id"]: node for node in self.macros.items("_tests_as_checks")})

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        return list(self.fetch(sql, parameters)[1])

    def records(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        names, rows = self.fetch(sql, parameters)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def quoted(self, name: str) -> str:
        return self.macros.text("_identifier", name)

    def literal(self, text: str) -> str:
        return self.macros.text("_literal", text)

    def columns(self, relation: Relation) -> list[str]:
        """None at all if it does not exist."""
        return [column["name"] for column in self.macros.items("_columns_of", relation)]

    def relation(self, node: Node) -> Relation:
        relation: Relation = self.macros.data("_about_node", node)["relation"]
        return relation

    def reading(self, *nodes: Node) -> list[Relation]:
        """The nodes' relations, which macros may then take as if they were ref()s."""
        self._model["depends_on"] = {"nodes": [node["unique_id"] for node in nodes]}
        return [self.relation(node) for node in nodes]

    def meta(self, node: Node) -> dict[str, Any]:
        return dict(self.macros.data("_about_node", node)["meta"])

    def kind(self, node: Node) -> str | None:
        """The macro that made the model."""
        return self.meta(node).get("kind")

    @cached_property
    def checks(self) -> dict[str, CheckModel]:
        return {name: CheckModel(name, **check) for name, check in self.macros.data("_checks_with_results").items()}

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

    def history_table(self, name: str) -> str:
        """One of the run log's tables or views; empty before the first build."""
        return self.macros.text("_history_if_built", name)

    def history(self, table: str, condition: str = "true", parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """Rows of one of the run log's tables or views; none before the first build."""
        relation = self.history_table(table)
        return self.records(f"select * from {relation} where {condition}", parameters) if relation else []

    def latest_run(self) -> dict[str, Any]:
        return next(iter(self.history("tieout_runs", "true order by run_number desc limit 1")), {})

    def standing(self, node: Node, batch: str | None = None, max_age: float | None = None) -> Standing:
        """For the newest batch, or the one that is named."""
        key = (node["unique_id"], batch, max_age)
        if key not in self._standings:
            self._standings[key] = self._standing(node, batch, max_age)
        return self._standings[key]

    def _standing(self, node: Node, batch: str | None, max_age: float | None) -> Standing:
        check, query = self.owner(node), self.macros.text("_status_query", batch)
        own = [check.name, node["name"]]
        rows = self.records(f"select * from ({query}) as latest where name = ? and model = ?", own) if query else []
        if not rows:
            never = [f"it has never been built{f' for the batch {batch}' if batch else ''}"]
            return Standing({}, [], never, never)
        records = self.history("tieout_runs", "name = ? and run_id = ?", [check.name, rows[0]["run_id"]])
        record = next(iter(records), {})
        seen = {"code": self.macros.data("_code_of_check", check.node), "lost": self.lost_build, "max_age": max_age}
        found = self.macros.data("_standing", check.node, rows[0], record, seen)
        # The graph is that of the latest run, whose vars may be others.
        if found["is_edited"]:
            seen["code"] = self.code_for_run(check.node, record)
            found = self.macros.data("_standing", check.node, rows[0], record, seen)
        return Standing(rows[0], records, found["verdict"], found["table"])

    def staleness(self, node: Node, batch: str | None = None) -> str | None:
        """Why a model's table cannot be taken for that of the leading run; None if it can."""
        causes = self.standing(node, batch).table_causes
        return f"{node['name']} is stale: {'; '.join(causes)}. Run `dbt build` again." if causes else None
