"""Has dbt run the package's macros in plain Jinja, where the plugin is enabled. They get dbt's own context."""

import threading
from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from dbt_common.clients import jinja
from dbt_common.utils.jinja import get_dbt_macro_name

from tieout.base.process import collect_seldom
from tieout.macros.installed import Installed, take_filters

_current = threading.local()
"""A thread renders one model, test or hook at a time."""


def _module(name: str, usual: Callable[[], Any], vars: dict[str, Any], **options: Any) -> Any:
    """What dbt takes a macro from, each time that it calls one."""
    if getattr(_current, "context", None) is not vars:
        plugins = vars.get("execute") and vars["target"].get("plugins")
        is_enabled = any(plugin["module"] == "tieout.plugin" for plugin in plugins or ())
        _current.context, _current.macros = vars, Installed(vars) if is_enabled else None
    if _current.macros is None:
        return usual().make_module(vars=vars, **options)
    return SimpleNamespace(**{get_dbt_macro_name(name): _current.macros[name]})


@cache
def speed_up() -> None:
    collect_seldom()
    try:
        templates = jinja.template_cache
        get_template = templates.get_node_template
        take_filters(jinja.TEXT_FILTERS)
    except AttributeError:
        return  # None of these is dbt's interface, and a build is only slower without them.

    def plain_if_ours(node: Any) -> Any:
        if getattr(node, "package_name", None) != "tieout" or not node.macro_sql.startswith("{% macro "):
            return get_template(node)
        return SimpleNamespace(make_module=partial(_module, node.name, partial(get_template, node)))

    templates.get_node_template = plain_if_ours  # type: ignore[method-assign]
