"""Proves that two systems agree, or says exactly where they don't."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tieout.api import Diff, assert_agrees, diff
    from tieout.base.errors import TieoutError

__version__ = "0.1.0"
__all__ = ["Diff", "TieoutError", "assert_agrees", "diff"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The command and the plugin are in this package too, and need not wait for these."""
        if name not in __all__:
            raise AttributeError(f"module 'tieout' has no attribute '{name}'")
        from tieout import api

        return getattr(api, name)
