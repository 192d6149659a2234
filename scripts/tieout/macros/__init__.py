"""The only way from Python to the macros, by name: the dbt package's, and the commands' own in `queries`."""

from collections.abc import Callable
from functools import cache
from typing import Any

from tieout.macros.standalone import Standalone

Data = dict[str, Any]
Node = dict[str, Any]


def finding(code: str, message: str | None = None) -> Data:
    """What a command hands to the macros, which alone turn it into a verdict."""
    return {"code": code, "message": message and message.removesuffix(".")}


class Macros:
    """`context` holds the few of dbt's names that the macros use. Or it is dbt's own, with the macros `installed`."""

    def __init__(self, context: Data, installed: Callable[[str], Callable[..., Any]] | None = None) -> None:
        self.namespace = Standalone(context, installed)
        self.kept = cache(self.call)
        """For a macro that looks at its arguments alone, and is asked the same of each column."""

    def call(self, macro: str, /, *arguments: Any, **options: Any) -> Any:
        try:
            return self.namespace[macro](*arguments, **options)
        finally:
            # Here the graph and the tables change between calls. But none is dropped, and a spec goes with its table.
            self.namespace.forget("specs", "relations")

    def forget(self) -> None:
        """All that the macros remember, for when a comparison is replaced."""
        self.namespace.forget()

    # For these three, a macro's none is an empty answer.
    def data(self, macro: str, /, *arguments: Any, **options: Any) -> Data:
        return dict(self.call(macro, *arguments, **options) or {})

    def items(self, macro: str, /, *arguments: Any, **options: Any) -> list[Any]:
        return list(self.call(macro, *arguments, **options) or ())

    def text(self, macro: str, /, *arguments: Any, **options: Any) -> str:
        return str(self.call(macro, *arguments, **options) or "")

    def type(self, spelling: str) -> Data:
        return dict(self.kept("_about_type", spelling))

    def run_hook(self, text: str) -> None:
        self.namespace.render(text)
