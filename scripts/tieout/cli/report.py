"""`tieout report`: the verdicts of the latest runs, and what lies behind them."""

from argparse import Namespace

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress
from tieout.cli.options import options_of
from tieout.cli.project import project_of
from tieout.report import text
from tieout.report.alert import Item, item_of
from tieout.report.check import exit_status
from tieout.report.detail import detail
from tieout.report.files import Files
from tieout.report.gather import gather
from tieout.report.stakes import worst_first


def run(arguments: Namespace) -> int:
    if arguments.notify_env is None:
        if arguments.notify_format or arguments.notify_link or arguments.notify_on:
            raise TieoutError("an alert needs --notify-env, which names the variable that holds the webhook's URL.")
        return _report(arguments, None)
    from tieout.cli.notify import notify

    items: list[Item] = []
    try:
        status = _report(arguments, items)
    finally:
        # Also when there is no report, as silence would be taken for a good night.
        is_posted = notify(arguments, items)
    return status if is_posted else 2


def _report(arguments: Namespace, items: list[Item] | None) -> int:
    """Adds to `items` what an alert says, as soon as the verdicts are known."""
    project, files = project_of(arguments), options_of(Files, arguments)
    with progress("Opening the warehouse"):
        warehouse = project.open()
    with warehouse:
        groups, detailed = gather(
            warehouse, project.warehouse_path, arguments.names, files, arguments.max_age, arguments.batch
        )
        checks = worst_first(groups)
        # First, so that a file which cannot be written costs no verdict.
        print(
            (text.as_json if arguments.json else text.as_markdown if arguments.markdown else text.as_terminal)(checks)
        )
        for group in groups if items is not None or arguments.html else ():
            item = item_of(warehouse, group)
            group[0].change = item.in_words
            if items is not None:
                items.append(item)
        for check, node in detailed:
            with progress(f"Reading {check.name}"):
                detail(warehouse, check, node, counts_only=arguments.counts_only)
        checks = worst_first(groups)
        files.write(warehouse, checks)
    return exit_status(checks)
