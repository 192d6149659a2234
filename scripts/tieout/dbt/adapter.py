"""Any other warehouse, through dbt's own adapter. There the macros run in dbt's own context, and so find the
expressions that a project or a package supplies."""

import contextlib
import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from dbt.adapters.factory import adapter_management, get_adapter, register_adapter
from dbt.config.runtime import RuntimeConfig
from dbt.context.providers import generate_runtime_macro_context
from dbt.mp_context import get_mp_context
from dbt.parser.manifest import ManifestLoader
from dbt_common.exceptions import DbtBaseException

from tieout.base.errors import TieoutError
from tieout.macros import Macros
from tieout.warehouse.connection import Warehouse


@contextmanager
def _explained() -> Iterator[None]:
    """dbt has taken its secrets out of the message."""
    try:
        yield
    except DbtBaseException as error:
        raise TieoutError(f"the warehouse says: {' '.join(str(getattr(error, 'msg', error)).split())[:1000]}") from None


@contextmanager
def connected(config: RuntimeConfig) -> Iterator[Any]:
    """dbt's adapter, with a connection open. What is not committed is rolled back."""
    with _explained(), adapter_management():
        register_adapter(config, get_mp_context())
        adapter: Any = get_adapter(config)
        adapter.set_macro_context_generator(generate_runtime_macro_context)
        adapter.set_macro_resolver(ManifestLoader.load_macros(config, adapter.connections.set_query_header))
        with adapter.connection_named("tieout"):
            # A Spark session keeps its tables in the folder in which it starts.
            with contextlib.chdir(config.project_root):
                adapter.execute("select 1")
            yield adapter


class _InDbt:
    """The package's macros, with some of dbt's names replaced."""

    def __init__(self, adapter: Any, names: dict[str, Any]) -> None:
        macros = adapter.get_macro_resolver()
        if "macro.tieout.compare" not in macros.macros:
            raise TieoutError("the project does not have the dbt package tieout. Run `dbt deps`.")
        any_macro = macros.macros["macro.tieout.compare"]
        self.context = generate_runtime_macro_context(any_macro, adapter.config, macros, "tieout")
        self.context.update(names)

    def macro(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            if name not in self.context["tieout"]:
                raise TieoutError("the project's dbt package is older than this command. Upgrade it.")
            with _explained():
                return self.context["tieout"][name](*arguments, **named)

        return call


class AdapterWarehouse(Warehouse):
    """It only reads."""

    def __init__(self, config: RuntimeConfig) -> None:
        super().__init__(Path(config.project_root))
        with ExitStack() as stack:
            self._adapter = stack.enter_context(connected(config))
            if self._adapter.type() == "postgres":
                _keep_far_times_as_text(self._adapter.connections.get_thread_connection().handle)
            # A macro that would make a table on its way does so only in a build.
            names = self._context | {"flags": {"WHICH": "test", "EMPTY": False}}
            in_dbt = _InDbt(self._adapter, names)
            self.macros = Macros(in_dbt.context, in_dbt.macro)
            self.macros.call("_prepare_session")
            self._stack = stack.pop_all()

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def fetch(self, sql: str, parameters: Sequence[Any] = ()) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        pieces = sql.rsplit("?", len(parameters))
        literals = [
            *(str(each) if isinstance(each, int) else self.literal(each) for each in parameters),
            "",
        ]
        cursor = self._run("".join(piece + literal for piece, literal in zip(pieces, literals, strict=True)))
        types = self._types(cursor)
        return list(types), self._rows(cursor, list(types.values()))

    def types_of(self, sql: str) -> dict[str, str]:
        return self._types(self._run(f"select * from ({sql}\n) as described limit 0"))

    def _run(self, sql: str) -> Any:
        with _explained():
            return self._adapter.connections.add_query(sql)[1]

    def _types(self, cursor: Any) -> dict[str, str]:
        name_of = self._adapter.connections.data_type_code_to_name
        # Not every driver has a name for each of its types.
        types = {}
        for name, code, *_ in cursor.description:
            types[name] = str(code)
            with contextlib.suppress(LookupError, DbtBaseException):
                types[name] = name_of(code)
        return types

    def _rows(self, cursor: Any, types: list[str]) -> Iterator[tuple[Any, ...]]:
        # pyspark gives an instant in this machine's time, with no zone.
        are_local = [self._adapter.type() == "spark" and name.lower() == "timestamp" for name in types]
        with _explained(), self._adapter.connections.exception_handler("fetching"):
            # dbt-trino's fetchmany throws away all rows after its first batch.
            for row in cursor.fetchall() or ():
                yield tuple(map(_as_duckdb_gives, row, are_local))


def _keep_far_times_as_text(connection: Any) -> None:
    """psycopg2 fails on a year that Python lacks, and gives an infinity as the last day of 9999."""
    from psycopg2 import extensions

    def read(usual: Any, text: str | None, cursor: Any) -> Any:
        return usual(text, cursor) if re.fullmatch(r"\d{4}-[^B]*", text or "") else text

    for usual in (extensions.PYDATE, extensions.PYDATETIME, extensions.PYDATETIMETZ):
        extensions.register_type(extensions.new_type(usual.values, usual.name, partial(read, usual)), connection)


def _as_duckdb_gives(value: Any, is_local: bool) -> Any:
    if isinstance(value, datetime.datetime) and (is_local or value.tzinfo):
        return value.astimezone(datetime.UTC)
    return bytes(value) if isinstance(value, memoryview | bytearray) else value
