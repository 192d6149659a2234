"""Runs the package's macros in Jinja alone, so that a one-off command need not wait for dbt to start.

The macros are given the few of dbt's names that they use. A test holds the SQL that comes out to
be the SQL that dbt compiles.
"""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import jinja2

from tieout.base import package
from tieout.macros import bytecode

_PACKAGE = package.ROOT / "macros"
_QUERIES = Path(__file__).parent / "queries"
_MACRO = re.compile(r"\{% macro (\w+)(\(.*?\{%-? endmacro %\})", re.DOTALL)
_OF_A_DICT = frozenset(dir(dict))


class _Context(jinja2.runtime.Context):
    def call(self, function: Any, /, *arguments: Any, _loop_vars: Any = None, **named: Any) -> Any:
        """Jinja would first ask each function whether it wants the context, and none of ours does."""
        return function(*arguments, **named)


class _Environment(jinja2.Environment):
    context_class = _Context

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Most are keys, which Jinja finds only after it has caught an error."""
        if type(obj) is dict and attribute in obj and attribute not in _OF_A_DICT:
            return obj[attribute]
        return super().getattr(obj, attribute)


_ENVIRONMENT = _Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
# Their answers rest on their arguments alone, and a wide table asks for them by the ten thousand.
_PURE = ("_identifier", "_is_reserved", "_type")
_MOST_ANSWERS = 2**15


class _Return(Exception):  # noqa: N818
    """How dbt's return() leaves a macro."""


def _return(value: Any) -> NoReturn:
    raise _Return(value)


@functools.cache
def _sources(folder: Path) -> dict[str, str]:
    texts = (path.read_text(encoding="utf-8") for path in folder.rglob("*.sql"))
    return {name: body for text in texts for name, body in _MACRO.findall(text)}


@functools.cache
def _template(folder: Path, name: str) -> jinja2.Template:
    # Jinja does not export a name that starts with an underscore.
    return bytecode.template(_ENVIRONMENT, "{% macro run" + _sources(folder)[name])


@functools.cache
def _hook(text: str) -> jinja2.Template:
    return _ENVIRONMENT.from_string(text)


class Namespace:
    """What the macros call `tieout`. Each is compiled when it is first called.

    `installed` gives the dbt package's macros as dbt has them. Then only the commands' own queries run here.
    """

    def __init__(self, context: dict[str, Any], installed: Callable[[str], Callable[..., Any]] | None = None) -> None:
        self._installed = installed
        self._results: dict[str, Any] = {}
        results = {"store_result": self._store_result, "load_result": self._results.get}
        self.context = {**_ENVIRONMENT.globals, **results, **context, "tieout": self, "return": _return}
        self.context["adapter"] = SimpleNamespace(dispatch=self.dispatch)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        folder = _QUERIES if name in _sources(_QUERIES) else _PACKAGE
        if folder == _PACKAGE and self._installed:
            return self._installed(name)
        if name not in _sources(folder):
            raise AttributeError(name)
        macro = functools.cache(lambda: vars(_template(folder, name).make_module(self.context, shared=True))["run"])

        def call(*arguments: Any, **named: Any) -> Any:
            try:
                return macro()(*arguments, **named)
            except _Return as returned:
                return returned.args[0]

        kept = functools.lru_cache(_MOST_ANSWERS)(call) if name in _PURE else call
        setattr(self, name, kept)
        return kept

    def __getitem__(self, name: str) -> Callable[..., Any]:
        macro: Callable[..., Any] = getattr(self, name)
        return macro

    def _store_result(self, name: str, response: Any, table: Any = None) -> None:
        self._results[name] = {"response": response, "table": table}

    def forget(self, *but: str) -> None:
        """Empties the macros' memory, which dbt keeps for one node, of all but these topics."""
        kept = {topic: self["_remembered"](topic) for topic in but}
        self.context["store_result"]("tieout", kept)

    def render(self, text: str) -> str:
        return _hook(text).render(self.context)

    def dispatch(self, name: str, _package: str) -> Callable[..., Any]:
        return self[f"duckdb__{name}" if f"duckdb__{name}" in _sources(_PACKAGE) else f"default__{name}"]
