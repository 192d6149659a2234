"""Runs macros in plain Jinja, in which a call takes a fraction of what it takes in dbt's sandbox."""

import functools
import hashlib
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import jinja2

Macro = Callable[..., Any]

_OF_A_DICT = frozenset(dir(dict))
_MOST_ANSWERS = 2**15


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


ENVIRONMENT = _Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])


class _Return(Exception):  # noqa: N818
    """How dbt's return() leaves a macro."""


def _return(value: Any) -> NoReturn:
    raise _Return(value)


@functools.cache
def _bytecode() -> jinja2.BytecodeCache:
    """Compiling the macros is a third of a small command's time, so Jinja keeps what it compiled for the next."""
    return jinja2.FileSystemBytecodeCache()


@functools.cache
def _template(source: str) -> jinja2.Template:
    # Jinja does not export a name that starts with an underscore.
    text = "{% macro run" + source[source.index("(") :]
    name = hashlib.sha256(f"{jinja2.__version__} {text}".encode()).hexdigest()
    environment = ENVIRONMENT.overlay(loader=jinja2.DictLoader({name: text}), bytecode_cache=_bytecode())
    template = environment.get_template(name)
    # A namespace's context has them, and Jinja would list them again for each.
    template.globals = {}
    return template


class Namespace:
    """What the macros call `tieout`. Each is compiled when it is first called."""

    pure: tuple[str, ...] = ("_identifier", "_is_reserved", "_type")
    """Their answers rest on their arguments alone, and a wide table asks for them by the ten thousand."""

    def __init__(self, context: Mapping[str, Any], source_of: Callable[[str], str | None]) -> None:
        self._source_of = source_of
        self.context = {**ENVIRONMENT.globals, **context, "tieout": self, "return": _return}

    def __getattr__(self, name: str) -> Macro:
        if (source := self._source_of(name)) is None:
            raise AttributeError(name)
        macro = functools.cache(lambda: vars(_template(source).make_module(self.context, shared=True))["run"])

        def call(*arguments: Any, **named: Any) -> Any:
            try:
                return macro()(*arguments, **named)
            except _Return as returned:
                return returned.args[0]

        kept = functools.lru_cache(_MOST_ANSWERS)(call) if name in self.pure else call
        setattr(self, name, kept)
        return kept

    def __getitem__(self, name: str) -> Macro:
        macro: Macro = getattr(self, name)
        return macro
