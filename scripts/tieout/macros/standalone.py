"""The macros without dbt, so that a one-off command need not wait for it to start.

They are given the few of dbt's names that they use. A test holds their SQL to be the SQL that dbt compiles.
"""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2

from tieout.base import package
from tieout.macros.jinja import ENVIRONMENT, Macro, Namespace

_PACKAGE = package.ROOT / "macros"
_QUERIES = Path(__file__).parent / "queries"
_MACRO = re.compile(r"\{% macro (\w+)\(.*?\{%-? endmacro %\}", re.DOTALL)


@functools.cache
def _sources(folder: Path) -> dict[str, str]:
    texts = (path.read_text(encoding="utf-8") for path in folder.rglob("*.sql"))
    return {found[1]: found[0] for text in texts for found in _MACRO.finditer(text)}


def _source_of(name: str) -> str | None:
    return _sources(_QUERIES).get(name) or _sources(_PACKAGE).get(name)


@functools.cache
def _hook(text: str) -> jinja2.Template:
    return ENVIRONMENT.from_string(text)


class Standalone(Namespace):
    """`installed` gives the dbt package's macros as dbt has them. Then only the commands' own queries run here."""

    def __init__(self, context: dict[str, Any], installed: Callable[[str], Macro] | None = None) -> None:
        self._installed = installed
        self._results: dict[str, Any] = {}
        results = {"store_result": self._store_result, "load_result": self._results.get}
        super().__init__({**results, **context, "adapter": SimpleNamespace(dispatch=self.dispatch)}, _source_of)

    def __getattr__(self, name: str) -> Macro:
        if self._installed and name not in _sources(_QUERIES):
            return self._installed(name)
        return super().__getattr__(name)

    def _store_result(self, name: str, response: Any, table: Any = None) -> None:
        self._results[name] = {"response": response, "table": table}

    def forget(self, *but: str) -> None:
        """Empties the macros' memory, which dbt keeps for one node, of all but these topics."""
        kept = {topic: self["_remembered"](topic) for topic in but}
        self.context["store_result"]("tieout", kept)

    def render(self, text: str) -> str:
        return _hook(text).render(self.context)

    def dispatch(self, name: str, _package: str) -> Macro:
        return self[f"duckdb__{name}" if f"duckdb__{name}" in _sources(_PACKAGE) else f"default__{name}"]
