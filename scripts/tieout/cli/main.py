"""The command line. Nothing heavy is imported until a subcommand runs, so that --help is instant."""

import importlib
import sys
from collections.abc import Sequence

from tieout.base.errors import TieoutError
from tieout.base.process import collect_seldom, is_stopping, outlasting_its_reader, tidy_on_signals
from tieout.base.terminal import say
from tieout.cli.flags import parser


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv`, the process is the command's own."""
    if argv is not None:
        return _run(argv)
    collect_seldom()
    sys.stdout = outlasting_its_reader(sys.stdout, ends_command=sys.argv[1:2] == ["watch"])
    sys.stderr = outlasting_its_reader(sys.stderr)
    with tidy_on_signals():
        return _run(sys.argv[1:])


def _run(argv: Sequence[str]) -> int:
    arguments = parser().parse_args(argv)
    import duckdb

    try:
        status: int = importlib.import_module(f"tieout.cli.{arguments.command}").run(arguments)
    except Exception as error:
        if is_stopping():
            raise
        if isinstance(error, TieoutError | OSError | duckdb.Error):
            say(f"tieout: {error}")
        else:
            sys.excepthook(*sys.exc_info())
        # Python's own status for a crash is 1, which would read as "the sides differ".
        return 2
    return status
