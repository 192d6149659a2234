"""The project's code as it is now: parsed and compiled by dbt in this process, on a connection that only reads."""

import contextlib
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from dbt.adapters.factory import adapter_management, get_adapter, register_adapter
from dbt.cli.main import dbtRunner
from dbt.compilation import Compiler
from dbt.context.providers import generate_runtime_macro_context, generate_runtime_model_context
from dbt.mp_context import get_mp_context
from dbt_common.events.event_manager_client import cleanup_event_logger
from dbt_common.exceptions import DbtBaseException, DbtRuntimeError

from tieout.base.errors import TieoutError, UnavailableError
from tieout.base.process import temporary_folder
from tieout.base.sql import literal
from tieout.dbt.manifest import Manifest, Setting
from tieout.dbt.project import Project
from tieout.macros import Node

_Answer = TypeVar("_Answer")
_READS = re.compile(r"(\s|\(|--.*\n|/\*(?s:.*?)\*/)*+(select|with|from|show|describe|values)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Suppose:
    """In what a compilation departs from a full refresh of today's code on this target."""

    is_incremental: bool = False
    names: Mapping[str, Any] = field(default_factory=dict)
    """Other values for dbt's own names. Those for `target` are added to it."""
    deferred: Mapping[str, Node] = field(default_factory=dict)
    """By id, the nodes whose relations stand in."""
    code: Manifest | None = None
    """Another version of the models and macros."""
    nudged: Setting | None = None
    """One that is given another value, to see what depends on it."""


@dataclass
class Compiled:
    sql: str | None = None
    """None if it does not compile here."""
    settings: set[Setting] = field(default_factory=set)
    macros: set[str] = field(default_factory=set)
    """Those that ran, some of which dbt's parser cannot see."""


class _Compiler(Compiler):
    adjust: Callable[[dict[str, Any]], None]

    def _create_node_context(self, *arguments: Any) -> dict[str, Any]:
        context = super()._create_node_context(*arguments)
        self.adjust(context)
        return context


class Today:
    def __init__(self, project: Project, stack: contextlib.ExitStack, selections: Sequence[Sequence[str]]) -> None:
        """Each of the `selections` is flags of `dbt ls`. The user's target folder is left alone."""
        self._project, self._stack = project, stack
        self._folder = Path(stack.enter_context(temporary_folder()))
        stack.enter_context(contextlib.chdir(project.configuration.working_folder))
        self._parsed = self._dbt(None, "parse", "--write-json")
        self.manifest = Manifest(self._folder)
        listing = ("ls", "--no-write-json", "--output", "json", "--output-keys", "unique_id")
        self.selected = [
            {json.loads(line)["unique_id"] for line in self._dbt(self._parsed, *listing, *flags)}
            for flags in selections
        ]
        self._config = project.configuration.runtime()
        # dbt writes an ephemeral model's SQL even when told not to write.
        self._config.target_path = str(self._folder)
        scopes = [self._config.vars.vars, project.variables]
        scopes += [value for value in scopes[0].values() if isinstance(value, dict)]
        self.project_vars = [(name, str(value)) for scope in scopes for name, value in scope.items()]
        self._has: dict[str, bool] = {}
        self._connect()
        self.text_type: str = self._adapter.Column.translate_type("string")

    def compile(self, id_: str, suppose: Suppose) -> Compiled:
        found, compiler = Compiled(), _Compiler(self._config)
        compiler.adjust = lambda context: _adjust(context, suppose, found)
        # A macro may print, or fail in any way, as on a table that is not built.
        with self._supposing(id_, suppose), contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
            node = compiler.compile_node(self._parsed.nodes[id_], self._parsed, write=False)
            found.sql = node.compiled_code
        self._roll_back()
        return found

    def seed(self, id_: str) -> str | None:
        """A query for the rows of a seed's file, in the types that a new table would get."""
        node = self._parsed.nodes[id_]
        try:
            table = generate_runtime_model_context(node, self._config, self._parsed)["load_agate_table"]()
        except (DbtBaseException, OSError):
            return None
        columns = []
        for at, name in enumerate(table.column_names):
            type_ = node.config.column_types.get(name) or self._adapter.convert_type(table, at)
            columns.append(
                f"cast(cell_{at} as {type_}) as {self._adapter.quote_seed_column(name, node.config.quote_columns)}"
            )
        rows = ", ".join(
            f"({', '.join('null' if cell is None else literal(str(cell)) for cell in row)})"
            for row in table.rows or [[None] * len(columns)]
        )
        cells = ", ".join(f"cell_{at}" for at in range(len(columns)))
        return f"select {', '.join(columns)} from (values {rows}) as cells ({cells})" + " limit 0" * (not table.rows)

    def quote(self, name: str) -> str:
        return str(self._adapter.quote(name))

    def has(self, relation: str) -> bool:
        if relation not in self._has:
            self._has[relation] = bool(self.columns(f"select * from {relation}"))
        return self._has[relation]

    def columns(self, query: str) -> dict[str, str] | None:
        """With their types. None if the query fails."""
        return self._ask(
            f"select * from ({query}\n) as described limit 0",
            lambda cursor: {name: str(code) for name, code, *_ in cursor.description},
        )

    def count(self, query: str) -> int | None:
        return self._ask(query, lambda cursor: int(cursor.fetchall()[0][0]))

    def _ask(self, query: str, read: Callable[[Any], _Answer]) -> _Answer | None:
        """The engine's words are dropped, as they may quote a value."""
        try:
            with self._adapter.connections.exception_handler(query):
                return read(self._adapter.connections.add_query(query)[1])
        except (DbtBaseException, duckdb.Error):
            return None
        finally:
            self._roll_back()

    def _roll_back(self) -> None:
        connection = self._adapter.connections.get_thread_connection()
        if self._adapter.type() == "postgres":
            connection.handle.rollback()
            connection.handle.readonly, connection.transaction_open = True, False
        elif connection.transaction_open and self._project.is_duckdb:
            connection.handle.cursor().execute("rollback")
            connection.transaction_open = False

    def _dbt(self, parsed: Any, *arguments: str) -> Any:
        settings = self._project.configuration
        flags = {
            "project-dir": self._project.folder,
            "profiles-dir": settings.profiles_dir,
            "target": settings.target,
            "vars": json.dumps(self._project.variables, default=str),
            "target-path": self._folder,
            "log-path": self._folder,
            "log-level-file": "none",
        }
        command = [*arguments, *(f"--{name}={value}" for name, value in flags.items())]
        with contextlib.redirect_stdout(io.StringIO()):
            outcome = dbtRunner(parsed).invoke([*command, "--no-use-colors", "--no-send-anonymous-usage-stats"])
        cleanup_event_logger()
        if not outcome.success:
            raise TieoutError(f"dbt cannot parse the project:\n{outcome.exception}")
        return outcome.result

    def _connect(self) -> None:
        credentials: Any = self._config.credentials
        if self._project.is_duckdb:
            path = self._project.warehouse_path
            if path.is_file():
                # This waits for a lock, and explains one.
                self._project.open_file(graph=False).connection.close()
            else:
                duckdb.connect(path := self._folder / path.name).close()
            options = {**(credentials.config_options or {}), "access_mode": "read_only"}
            attached = [
                each
                for each in credentials.attach or ()
                if each.type not in (None, "duckdb") or ":" in each.path or Path(each.path).is_file()
            ]
            self._config.credentials = replace(credentials, path=str(path), config_options=options, attach=attached)
        self._stack.enter_context(adapter_management())
        register_adapter(self._config, get_mp_context())
        adapter: Any = get_adapter(self._config)
        adapter.set_macro_context_generator(generate_runtime_macro_context)
        adapter.set_macro_resolver(self._parsed)
        if self._project.is_duckdb:
            self._stack.callback(adapter.connections.close_all_connections)
        self._stack.enter_context(adapter.connection_named("tieout"))
        try:
            adapter.execute("select 1")
        except (DbtBaseException, duckdb.Error) as error:
            raise UnavailableError(f"the warehouse says: {' '.join(str(error).split())[:1000]}") from None
        execute = adapter.execute

        def only_read(sql: str, *arguments: Any, **named: Any) -> Any:
            if not _READS.match(sql):
                raise DbtRuntimeError("tieout only reads")
            return execute(sql, *arguments, **named)

        adapter.execute = only_read
        self._adapter = adapter
        self._roll_back()

    @contextlib.contextmanager
    def _supposing(self, id_: str, suppose: Suppose) -> Iterator[None]:
        """dbt compiles a node in place and only once, so it gets copies."""
        nodes = {}
        for each in (id_, *self.manifest.inlined(id_)):
            node = self._parsed.nodes[each]
            depends_on = replace(node.depends_on, macros=[], nodes=list(node.depends_on.nodes))
            nodes[each] = replace(node, extra_ctes=[], depends_on=depends_on)
            if suppose.code and (old := suppose.code.nodes.get(each)):
                nodes[each].raw_code = old["raw_code"]
                depends_on.nodes += suppose.code.parents(each)
        for each, other in suppose.deferred.items():
            place = {name: other[name] for name in ("database", "schema", "alias")}
            nodes[each] = replace(self._parsed.nodes[each], **place)
        with contextlib.ExitStack() as stack:
            for each, node in nodes.items():
                stack.callback(self._parsed.nodes.__setitem__, each, self._parsed.nodes[each])
                self._parsed.nodes[each] = node
            for each, old in suppose.code.macros.items() if suppose.code else ():
                if macro := self._parsed.macros.get(each):
                    stack.callback(setattr, macro, "macro_sql", macro.macro_sql)
                    macro.macro_sql = old["macro_sql"]
            yield


def _adjust(context: dict[str, Any], suppose: Suppose, found: Compiled) -> None:
    """The macros share this context, so they see the same."""
    for kind in ("var", "env_var"):
        context[kind] = _Watched(kind, context[kind], suppose, found)
    calls = context["context_macro_stack"]

    def push(macro: str) -> None:
        found.macros.add(macro)
        calls.call_stack.append(macro)

    calls.push = push
    is_incremental = suppose.is_incremental and context["model"]["config"]["materialized"] == "incremental"
    context.update(suppose.names, target={**context["target"], **suppose.names.get("target", {})})
    context.update(is_incremental=lambda: is_incremental, should_full_refresh=lambda: not suppose.is_incremental)
    context["flags"].WHICH = "build"


@dataclass
class _Watched:
    """Stands for `var` or `env_var`, and notes what is read."""

    kind: str
    read: Any
    suppose: Suppose
    found: Compiled

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        setting = Setting(self.kind, arguments[0] if arguments else named.get("var_name") or named["var"])
        self.found.settings.add(setting)
        value = self.read(*arguments, **named)
        if setting != self.suppose.nudged:
            return value
        if isinstance(value, bool) or not value:
            return not value
        return value + 1 if isinstance(value, int | float) else f"{value}1"

    def has_var(self, name: str) -> bool:
        self.found.settings.add(Setting(self.kind, name))
        return bool(self.read.has_var(name))
