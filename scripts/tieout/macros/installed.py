"""The macros that a dbt project has installed, which may be of another release than this package."""

from typing import Any

from tieout.macros.jinja import ENVIRONMENT, Namespace


def take_filters(filters: dict[str, Any]) -> None:
    """dbt's own. In a clone of this repository a user's macros are the package's too, and may use them."""
    ENVIRONMENT.filters.update(filters)


class Installed(Namespace):
    """For one `context` of dbt's, in a project that enables the plugin. The plugin lends all of them one memory."""

    pure = (*Namespace.pure, "_shared_memory")

    def __init__(self, context: dict[str, Any]) -> None:
        macros = context["tieout"]
        super().__init__(context, lambda name: macros[name].macro.macro_sql if name in macros else None)
