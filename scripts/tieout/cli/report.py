"""`tieout report`: the verdicts of the latest runs, and what lies behind them."""

from argparse import Namespace

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress
from tieout.cli.options import options_of
from tieout.cli.project import project_of
from tieout.report import text
from tieout.report.alert import Item, item_of
from tieout.report.check import Check, exit_status
from tieout.report.detail import detail
from tieout.report.files import Files
from tieout.report.stakes import worst_first
from tieout.report.verdicts import checks_of
from tieout.report.watch import watch_check
from tieout.runlog.watch_log import path_beside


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
    with_tables = bool(files.names)
    with progress("Opening the warehouse"):
        warehouse = project.open()
    with warehouse:
        asked = [warehouse.check(name).name for name in arguments.names]
        groups: list[list[Check]] = []
        detailed = []
        for name, model in warehouse.checks.items():
            if asked and name not in asked:
                continue
            groups.append(list(checks_of(warehouse, model, arguments.max_age, arguments.batch)))
            if with_tables and groups[-1][0].has_tables:
                detailed.append((groups[-1][0], model.node))
            log = path_beside(project.warehouse_path, name)
            if watched := watch_check(warehouse, name, log, with_tables=with_tables, counts_only=arguments.counts_only):
                groups.append([watched])
        if not groups:
            raise TieoutError("the project has no reconciliation or ledger. Add one with `tieout new`.")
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
