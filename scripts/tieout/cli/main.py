"""The command line. Nothing heavy is imported until a subcommand runs, so that --help is instant."""

import argparse
import importlib
import sys
from collections.abc import Callable, Sequence

from tieout import __version__
from tieout.base.errors import TieoutError
from tieout.base.process import is_stopping, outlasting_its_reader, tidy_on_signals
from tieout.base.terminal import say
from tieout.infer.options import flag

SOURCE_FLAGS = {
    "format": (
        "NAME",
        "csv, tsv, xlsx, xls, json, jsonl, parquet, ofx, sqlite, duckdb (by name); fixed, delta, "
        "stripe, adyen, paypal, shopify, square, camt052, camt053, camt054, mt940, mt942, bai2",
    ),
    "encoding": ("NAME", "the text encoding (default: utf-8)"),
    "separator": ("CHAR", "the cell separator, or 'tab' (default: found from the header)"),
    "quote": ("CHAR", "the quote character, or 'none' (default: \")"),
    "escape": ("CHAR", "the character that escapes a quote, as in '\\' (default: a quote is doubled)"),
    "quoting": ("HOW", "'loose' takes quotes as sloppy writers meant them (default: strict)"),
    "header_row": ("N", "the header's row, from 1, or 'none' (default: found)"),
    "columns": ("NAMES", "the columns of a file with no header, as in id,day,amount (default: column_1, ...)"),
    "short_rows": ("HOW", "'pad' takes missing cells at a row's end as empty (default: reject)"),
    "widths": ("N,N,...", "read fixed-width text, whose columns have these widths, as in 10,8,12"),
    "sheet": ("NAME", "the sheet of a workbook"),
    "records": ("PATH", "the dotted path to the array in a JSON object; in OFX, STMTTRN for cash alone"),
    "delta_version": ("N", "the Delta table's version (default: the latest)"),
    "trailer": ("TEMPLATE", "the last row, as in 'TOTAL,{rows},{total:amount}'; repeat for more rows"),
    "control_file": ("NAME", "a side file with control figures, as in '{file}.sha256'"),
    "control": ("TEMPLATE", "what the side file says, as in 'rows={rows}'; repeats"),
    "credentials_env": ("PREFIX", "how the variables with a URL's credentials start (default: AWS, SFTP, ...)"),
    "url_env": ("VARIABLE", "read a table, named in place of the file, from the database URL in this variable"),
    "table": ("NAME", "the table to read from a database"),
    "query": ("SQL", "the query to read from a database"),
}
VALUE_FLAGS = {
    "decimal_mark": ("[COLUMN=]MARK", "'.' or ',' (default: settled from the values)"),
    "date_format": ("[COLUMN=]FORMAT", "as in %%d/%%m/%%Y (default: settled from the values)"),
    "timezone": ("[COLUMN=]ZONE", "the zone of times that have no offset"),
    "repeated_hour": ("[COLUMN=]WHICH", "'earlier' or 'later', for the hour that comes twice in autumn"),
    "minor_units": ("COLUMN=UNITS", "amounts are in minor units: a number of places, a currency, or its column"),
    "negative": ("[COLUMN=]MARK", "'DR' or 'CR', whichever marks a negative amount"),
    "null_if": ("[COLUMN=]TEXT", "text that stands for no value"),
}
_COLUMN_FLAGS = {
    "key": ("COLUMN", "a column of the key (default: compare whole rows)"),
    "trim": ("COLUMN", "white space at the ends does not count"),
    "ignore_case": ("COLUMN", "letter case does not count"),
    "tolerance": ("COLUMN=BOUND", "as in amount=0.01 or 'paid_at=2 seconds'"),
    "relative_tolerance": ("COLUMN=SHARE", "as in weight=0.001"),
    "ignore": ("COLUMN", "leave a column out of the comparison"),
    "rename": ("OLD=NEW", "pair two columns whose headers differ"),
    "sensitive": ("COLUMN", "compare a column, but never show its values"),
    "total": ("COLUMN", "add a column up for each outcome"),
    "by": ("COLUMN", "split counts and totals by a column"),
}

ROLE_FLAGS = {
    "id": "identifies a row (default: found, or else the row's number)",
    "date": "the day of a row",
    "amount": "the amount, with money in positive",
    "debit": "with --credit, in place of --amount: money in on the left, and out on the right",
    "credit": "money out on the left, and in on the right",
    "direction": "says debit or credit, for an --amount with no sign",
    "text": "says who paid or was paid; repeats, with the name first",
    "reference": "an invoice or cheque number; repeats",
    "balance": "the running balance, which is then checked",
    "currency": "the currency's column, or its code",
    "fee": "money that is taken beside the amount",
    "status": "says that a row is not booked, as in pending",
}


def _add_reading_flags(command: argparse.ArgumentParser, sides: Sequence[str]) -> None:
    note = "Each also has a --left- and a --right- form, as in --left-encoding." if sides else None
    group = command.add_argument_group("reading", note)
    for name, (metavar, text) in {**SOURCE_FLAGS, **VALUE_FLAGS}.items():
        group.add_argument(flag(name), action="append", default=[], metavar=metavar, help=text)
        for side in sides:
            group.add_argument(
                flag(f"{side}_{name}"), action="append", default=[], metavar=metavar, help=argparse.SUPPRESS
            )


def _add_type_flag(group: "argparse._ActionsContainer") -> None:
    group.add_argument(
        "--type", action="append", default=[], metavar="COLUMN=TYPE", help="as in 'amount=decimal(18,2)'"
    )


def _add_sides(command: argparse.ArgumentParser) -> None:
    # With nargs="?", no flag could stand between the two.
    command.add_argument("left", metavar="LEFT", help="a file, or a glob in quotes").required = False
    command.add_argument("right", metavar="RIGHT", help="the same, for the other side").required = False
    _add_reading_flags(command, ("left", "right"))


def _add_matching(command: argparse.ArgumentParser) -> None:
    note = "The left side is the books, and the right the bank. Each also has a --left- and a --right- form."
    group = command.add_argument_group("matching", note)
    for side in ("", "left_", "right_"):
        for name, text in ROLE_FLAGS.items():
            group.add_argument(
                flag(side + name), action="append", metavar="COLUMN", help=argparse.SUPPRESS if side else text
            )
        for name, text in (("opening", "the balance before the first row"), ("closing", "the balance on the last day")):
            group.add_argument(flag(side + name), metavar="AMOUNT", help=argparse.SUPPRESS if side else text)
        text = "only the rows for which this holds, such as those of one account"
        group.add_argument(flag(side + "where"), metavar="SQL", help=argparse.SUPPRESS if side else text)
    for name in ("company", "account"):
        group.add_argument(flag(name), metavar="NAME", help=f"the {name}, to head the statement")
    group.add_argument("--as-of", metavar="DAY", help="the last day that counts (default: the last of either side)")
    group.add_argument(
        "--negate", action="append", choices=["left", "right"], help="a side on which money in is negative; repeats"
    )
    group.add_argument("--rules", metavar="FILE", help="a YAML list of rules (default: those of a bank)")


def _add_comparison(command: argparse.ArgumentParser) -> None:
    _add_sides(command)
    group = command.add_argument_group("comparing", "A flag that takes a column may be repeated.")
    _add_type_flag(group)
    for name, (metavar, text) in _COLUMN_FLAGS.items():
        group.add_argument(flag(name), action="append", default=[], metavar=metavar, help=text)
    group.add_argument(
        "--duplicates", choices=["set_aside", "pair"], help="what to do under a repeated key (default: set_aside)"
    )
    group.add_argument("--allow-empty", action="store_true", help="two empty sides agree")
    group.add_argument(
        "--shared-columns", action="store_true", help="compare the columns that meet; each other one is a finding"
    )
    group = command.add_argument_group("many tables", "A flag then takes TABLE.COLUMN, or a COLUMN of any table.")
    group.add_argument(
        "--all-tables",
        action="store_true",
        help="LEFT and RIGHT are SQLite or DuckDB files or folders; with --url-env, schemas, or left out",
    )
    for name, text in (("include", "only the tables that match"), ("exclude", "not the tables that match")):
        group.add_argument(flag(name), action="append", default=[], metavar="PATTERN", help=f"{text}, as in 'tmp_*'")
    group.add_argument("--schema", metavar="NAME", help="only this schema; also --left-schema and --right-schema")
    for side in ("left", "right"):
        group.add_argument(f"--{side}-schema", help=argparse.SUPPRESS)


def _add_report_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reporting")
    printed = group.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print the counts as JSON")
    printed.add_argument("--markdown", action="store_true", help="print the counts as Markdown, for a CI job's summary")
    group.add_argument("--html", metavar="FILE", help="also write a report as one HTML file")
    group.add_argument("--xlsx", metavar="FILE", help="also write a report as a workbook")
    group.add_argument("--counts-only", action="store_true", help="leave every key and value out")


def _add_alert_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("posting an alert, which holds counts and codes only")
    group.add_argument("--notify-env", metavar="VARIABLE", help="post to the webhook whose URL this variable holds")
    group.add_argument(
        "--notify-format", choices=("slack", "teams", "json"), help="the kind of webhook (default: by the URL's host)"
    )
    group.add_argument(
        "--notify-on",
        choices=("always", "change"),
        help="with change, stay silent unless something changed or is in trouble (default: always)",
    )
    group.add_argument("--notify-link", metavar="URL", help="where the report is (default: the GitHub Actions run)")


def _add_project_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("finding the warehouse, as dbt does")
    group.add_argument("--project-dir", metavar="DIR", help="the dbt project (default: the one around this folder)")
    group.add_argument("--profiles-dir", metavar="DIR", help="the folder of profiles.yml")
    group.add_argument("--target", metavar="NAME", help="the profile's target")
    group.add_argument(
        "--vars", metavar="YAML", default="{}", help="the build's own --vars, of which only tieout's are logged"
    )


def _between(least: float, most: float, read: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := read(text)) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}")
        return value

    return number


def _add_watch_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("messages")
    inbox = group.add_mutually_exclusive_group(required=True)
    inbox.add_argument("--stdin", action="store_true", help="read JSON Lines from standard input")
    inbox.add_argument("--subject", help="consume this subject of a NATS JetStream stream")
    inbox.add_argument("--resume-repairs", action="store_true", help="read none: lift the stop on repairs, and exit")
    group.add_argument(
        "--key-path", action="append", default=[], metavar="[COLUMN=]PATH", help="as in data.order.id; repeats"
    )
    group.add_argument(
        "--url-env", default="NATS_URL", metavar="VARIABLE", help="holds the broker's URL (default: NATS_URL)"
    )
    group.add_argument("--consumer", metavar="NAME", help="the durable consumer (default: tieout-NAME)")
    group.add_argument("--publish", metavar="SUBJECT", help="also publish each finding there")

    group, seconds = command.add_argument_group("checking"), _between(0, 86_400)
    group.add_argument("--final", metavar="SQL", help="as in \"status <> 'pending'\"; other records are left for later")
    for name, read, default, metavar, text in [
        ("final_within", seconds, 3600, "SECONDS", "how long a record may take to become final"),
        ("delay", seconds, 15, "SECONDS", "the wait before a message's record is checked"),
        (
            "recheck",
            seconds,
            None,
            "SECONDS",
            "the wait before a disagreement is checked again (default: 1, or a shorter delay)",
        ),
        ("batch_size", _between(1, 50_000, int), 5000, "N", "the most keys in a round"),
        ("max_queries", _between(0.01, 1000), 10, "N", "the most lookups a second, on each side"),
        ("max_pending", _between(1, 1_000_000, int), 100_000, "N", "the most messages held in memory"),
    ]:
        text += "" if default is None else f" (default: {default})"
        group.add_argument(flag(name), type=read, default=default, metavar=metavar, help=text)

    group = command.add_argument_group("repairing")
    group.add_argument(
        "--repair", action="store_true", help="write the true side's values to the other, then check again"
    )
    group.add_argument(
        "--allow-deletes", action="store_true", help="with --repair, also delete rows that the true side lacks"
    )
    text = "stop repairing when more than this share of the latest keys disagree (default: 10)"
    group.add_argument(
        "--max-bad",
        type=_between(0, 100, lambda text: float(text.removesuffix("%"))),
        default=10,
        metavar="PERCENT",
        help=text,
    )


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="tieout",
        description="Proves that two systems agree, or says exactly where they don't.",
        epilog="The exit status is 0 for agreement, 1 for differences and 2 for trouble.",
    )
    root.add_argument("--version", action="version", version=f"tieout {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, text: str) -> argparse.ArgumentParser:
        # An abbreviation that works today would stop working when a flag is added.
        return commands.add_parser(name, help=text, description=text, allow_abbrev=False)

    diff = add("diff", "compare two exports or two databases, with no project")
    diff.add_argument("--out", metavar="DIR", help="write every result table there, as Parquet and CSV")
    _add_report_flags(diff)
    _add_comparison(diff)

    changes = add("changes", "show what a branch does to the data of the models that it changes")
    changes.add_argument("--state", metavar="DIR", help="the folder of production's manifest.json")
    changes.add_argument("--against", metavar="TARGET", help="the profile's target that is production")
    changes.add_argument(
        "--select", action="extend", nargs="+", metavar="SELECTOR", help="as in dbt (default: state:modified+)"
    )
    for name in ("key", "ignore", "sensitive"):
        text = "a column of the key (default: the project's)" if name == "key" else _COLUMN_FLAGS[name][1]
        changes.add_argument(flag(name), action="append", default=[], metavar="[MODEL.]COLUMN", help=text)
    changes.add_argument("--tolerance", action="append", default=[], metavar="[MODEL.]COLUMN=BOUND", help="as in diff")
    printed = changes.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print the counts as JSON")
    printed.add_argument("--markdown", action="store_true", help="print a comment for the pull request")
    changes.add_argument("--html", metavar="FILE", help="also write a report as one HTML file")
    changes.add_argument("--values", action="store_true", help="show keys and values too (default: counts only)")
    _add_project_flags(changes)

    match = add("match", "reconcile a cash ledger with a bank's export, with no project")
    match.add_argument("--out", metavar="DIR", help="write the month there, as Parquet and CSV")
    match.add_argument("--after", metavar="DIR", help="the --out of the month before, whose open items are carried")
    match.add_argument("--decisions", metavar="FILE", help="what people decided (default: decisions.csv in --out)")
    match.add_argument("--accounts", metavar="FILE", help="the journal's accounts, by line")
    match.add_argument("--print-rules", action="store_true", help="print the bank rules as YAML, and exit")
    _add_report_flags(match)
    _add_matching(match)
    _add_sides(match)

    for name, text in {
        "review": "write a match's suggestions to a workbook",
        "decide": "turn the suggestions that a workbook accepts into decisions",
        "sign": "close a month, so that the next can start from it",
    }.items():
        command = add(name, text)
        command.add_argument("name", metavar="NAME", help="the --out folder of `tieout match`, or a project's match")
        if name != "sign":
            command.add_argument("file", metavar="FILE", help="the workbook, as in review.xlsx")
        for role in ("prepared", "approved") if name != "review" else ():
            command.add_argument(f"--{role}-by", metavar="NAME", required=name == "sign", help=f"who {role} it")
        if name == "sign":
            command.add_argument("--despite", metavar="REASON", help="sign a month that ties and looks like a mistake")
        _add_project_flags(command)

    read = add("read", "show how an export is understood")
    read.add_argument("file", metavar="FILE", help="a file, or a glob in quotes")
    read.add_argument("--json", action="store_true", help="print the figures as JSON")
    _add_type_flag(read)
    _add_reading_flags(read, ())

    init = add("init", "make a dbt project for reconciliations")
    init.add_argument("folder", metavar="DIR")
    init.add_argument(
        "--upgrade", action="store_true", help="only replace the project's copy of the macros with this version's"
    )

    new = add("new", "write a reconciliation's sources, models and tests from two sample exports")
    new.add_argument("name", metavar="NAME")
    new.add_argument("--project-dir", metavar="DIR", help="the dbt project (default: the one around this folder)")
    new.add_argument("--match", action="store_true", help="write a bank reconciliation, or a processor's month")
    new.add_argument("--bank", metavar="FILE", help="for a processor's month, the bank's statement or export")
    new.add_argument("--bank-format", metavar="NAME", help="its format, as in camt053")
    _add_comparison(new)
    _add_matching(new)

    load = add("load", "load the sources that have meta.tieout from their files into PostgreSQL")
    load.add_argument("names", metavar="SOURCE", nargs="*", help="only these, as SOURCE or SOURCE.TABLE (default: all)")
    _add_project_flags(load)

    report = add("report", "show the verdicts of the latest build")
    report.add_argument("names", metavar="NAME", nargs="*", help="only these checks (default: all)")
    report.add_argument(
        "--max-age", type=float, default=36, metavar="HOURS", help="older results are stale (default: 36)"
    )
    report.add_argument("--batch", metavar="AS_OF", help="the verdicts of this batch (default: the newest)")
    _add_report_flags(report)
    _add_alert_flags(report)
    _add_project_flags(report)

    explain = add("explain", "say where one row came from and what became of it")
    explain.add_argument("name", metavar="NAME", help="a check, or the --out folder of `tieout match`")
    explain.add_argument(
        "key", metavar="KEY", nargs="+", help="a value for each key column, in order or as COLUMN=VALUE"
    )
    explain.add_argument("--json", action="store_true", help="print the answer as JSON")
    _add_project_flags(explain)

    verify = add("verify", "check the run log's chain, and that a run can be reproduced")
    verify.add_argument(
        "run", metavar="RUN", nargs="?", help="a run to build again: its number, the start of its id, or 'latest'"
    )
    verify.add_argument("--json", action="store_true", help="print the findings as JSON")
    _add_project_flags(verify)

    repair = add("repair", "show a reconciliation's repair plan, or write it to the target")
    repair.add_argument("name", metavar="NAME", help="a reconciliation, or its repair plan's model")
    repair.add_argument("--apply", action="store_true", help="write the plan to the target table, then reconcile again")
    repair.add_argument("--no-reconcile", action="store_true", help="with --apply, do not reconcile again")
    repair.add_argument("--out", metavar="FILE", help="write the plan there, as JSON Lines")
    repair.add_argument("--json", action="store_true", help="print the plan and what was done as JSON")
    _add_project_flags(repair)

    watch = add("watch", "check changed records within seconds, by a reconciliation's rules")
    watch.add_argument("name", metavar="NAME", help="a reconciliation of two database tables")
    watch.add_argument("--json", action="store_true", help="print each finding as a line of JSON")
    _add_watch_flags(watch)
    _add_project_flags(watch)
    return root


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv`, the process is the command's own."""
    if argv is not None:
        return _run(argv)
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
