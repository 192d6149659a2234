"""The commands and their flags, laid out as --help shows them."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tieout import __version__
from tieout.infer.options import flag

_COMMANDS = {
    "most people start with": {
        "diff": "compare two exports or two databases, with no project",
        "match": "reconcile a cash ledger with a bank's export, with no project",
        "read": "show how an export is understood",
    },
    "closing a month": {
        "review": "write a match's suggestions to a workbook",
        "decide": "turn the suggestions that a workbook accepts into decisions",
        "sign": "close a month, so that the next can start from it",
    },
    "setting up a dbt project": {
        "init": "make a dbt project for reconciliations",
        "new": "write a reconciliation's models and tests from two sample exports",
        "load": "load a project's exports into PostgreSQL",
    },
    "after a dbt build": {
        "report": "show the verdicts of the latest build",
        "explain": "say where one row came from and what became of it",
        "changes": "show what a branch does to the data of the models that it changes",
        "verify": "check the run log's chain, and that a run can be reproduced",
    },
    "keeping a copy right": {
        "repair": "show a reconciliation's repair plan, or write it to the target",
        "watch": "check changed records within seconds, by a reconciliation's rules",
    },
}
# For each command that has many flags, those that its help shows first.
_MOST_NEEDED = {
    "diff": ("--key", "--ignore", "--tolerance", "--rename", "--all-tables", "--html", "--out"),
    "match": ("--out", "--after", "--as-of", "--opening", "--closing", "--html", "--xlsx"),
    "read": ("--format", "--encoding", "--separator", "--header-row", "--sheet"),
    "decide": ("--prepared-by", "--approved-by"),
    "sign": ("--prepared-by", "--approved-by"),
    "new": ("--key", "--ignore", "--tolerance", "--all-tables", "--match"),
    "report": ("--html", "--xlsx", "--json", "--markdown"),
    "changes": ("--state", "--against", "--select", "--key", "--html"),
    "repair": ("--apply", "--out"),
    "watch": ("--stdin", "--subject", "--resume-repairs", "--key-path", "--delay", "--repair"),
}

SOURCE_FLAGS = {
    "format": (
        "NAME",
        "csv, tsv, xlsx, xls, json, jsonl, parquet, arrow, ofx, sqlite, duckdb (by name); fixed, delta, "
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
    "tolerance": ("COLUMN=BOUND", "a difference that does not count, as in amount=0.01 or 'paid_at=2 seconds'"),
    "relative_tolerance": ("COLUMN=SHARE", "a share that does not count, as in weight=0.001"),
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


@dataclass
class _Group:
    """The flags of one job. Each is listed under the job's heading, unless it is among those that most people need."""

    command: "_Command"
    own: "argparse._ArgumentGroup"

    def add(self, name: str, text: str, metavar: str | None = None, **options: Any) -> None:
        self._listing(name).add_argument(name, help=text, metavar=metavar, **options)

    def add_repeated(self, name: str, text: str, metavar: str) -> None:
        self.add(name, text, metavar, action="append", default=[])

    def add_switch(self, name: str, text: str) -> None:
        self._listing(name).add_argument(name, help=text, action="store_true")

    def exclusive(self, first: str, required: bool = False) -> "argparse._MutuallyExclusiveGroup":
        """For flags of which only one may be given. They are listed where the first belongs."""
        return self._listing(first).add_mutually_exclusive_group(required=required)

    def _listing(self, name: str) -> "argparse._ArgumentGroup":
        return self.command.first if name in self.command.most_needed else self.own


class _Command:
    def __init__(self, commands: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, usage: str) -> None:
        (text,) = (texts[name] for texts in _COMMANDS.values() if name in texts)
        # An abbreviation that works today would stop working when a flag is added.
        self.parser = commands.add_parser(
            name, usage=f"%(prog)s {usage} [flags]", description=text, allow_abbrev=False, add_help=False
        )
        self.parser.add_argument("-h", "--help", action="help", help=argparse.SUPPRESS)
        self.operands = self.parser.add_argument_group("arguments")
        self.first = self.parser.add_argument_group("most people need")
        self.most_needed = _MOST_NEEDED.get(name, ())

    def group(self, title: str, note: str | None = None) -> _Group:
        return _Group(self, self.parser.add_argument_group(title, note))


def _add_sides(command: _Command, *, takes_pipes: bool = False) -> None:
    # With nargs="?", no flag could stand between the two.
    left = "a file, or a glob in quotes" + "; - is standard input" * takes_pipes
    command.operands.add_argument("left", metavar="LEFT", help=left).required = False
    command.operands.add_argument("right", metavar="RIGHT", help="the same, for the other side").required = False


def _add_reading(command: _Command, sides: Sequence[str] = ("left", "right")) -> None:
    note = "Each also has a --left- and a --right- form, as in --left-encoding." if sides else None
    files, values = command.group("reading files", note), command.group("reading numbers and dates", note)
    controls, places = (
        command.group("checking that a file is whole", note),
        command.group("reading from a server", note),
    )
    groups = dict.fromkeys(VALUE_FLAGS, values)
    groups |= dict.fromkeys(("trailer", "control_file", "control"), controls)
    groups |= dict.fromkeys(("credentials_env", "url_env", "table", "query"), places)
    for name, (metavar, text) in (SOURCE_FLAGS | VALUE_FLAGS).items():
        group = groups.get(name, files)
        group.add_repeated(flag(name), text, metavar)
        for side in sides:
            group.add_repeated(flag(f"{side}_{name}"), argparse.SUPPRESS, metavar)


def _add_type(group: _Group) -> None:
    group.add_repeated("--type", "a column's type, as in 'amount=decimal(18,2)'", "COLUMN=TYPE")


def _add_comparison(command: _Command) -> None:
    # Only Python has a way to give these.
    command.parser.set_defaults(checks={})
    group = command.group("comparing", "A flag that takes a column may be repeated.")
    _add_type(group)
    for name, (metavar, text) in _COLUMN_FLAGS.items():
        group.add_repeated(flag(name), text, metavar)
    group.add("--duplicates", "what to do under a repeated key (default: set_aside)", choices=["set_aside", "pair"])
    group.add_switch("--allow-empty", "two empty sides agree")
    group.add_switch("--shared-columns", "compare the columns that meet; each other one is a finding")

    group = command.group("comparing all tables", "A flag then takes TABLE.COLUMN, or a COLUMN of any table.")
    group.add_switch(
        "--all-tables",
        "compare every table of two SQLite or DuckDB files or folders; with --url-env, name two schemas or none",
    )
    group.add_repeated("--include", "only the tables that match, as in 'tmp_*'", "PATTERN")
    group.add_repeated("--exclude", "not the tables that match, as in 'tmp_*'", "PATTERN")
    group.add("--schema", "only this schema; also --left-schema and --right-schema", "NAME")
    for side in ("left", "right"):
        group.add(f"--{side}-schema", argparse.SUPPRESS)


def _add_matching(command: _Command) -> _Group:
    group = command.group("matching", "The left side is the books, and the right the bank.")
    roles = command.group("saying which column is which", "Each also has a --left- and a --right- form.")
    for name, text in ROLE_FLAGS.items():
        roles.add(flag(name), text, "COLUMN", action="append")
        for side in ("left", "right"):
            roles.add(flag(f"{side}_{name}"), argparse.SUPPRESS, "COLUMN", action="append")
    for name, metavar, text in [
        ("opening", "AMOUNT", "the balance before the first row"),
        ("closing", "AMOUNT", "the balance on the last day"),
        ("where", "SQL", "only the rows for which this holds, such as those of one account"),
    ]:
        group.add(flag(name), f"{text}; also --left-{name} and --right-{name}", metavar)
        for side in ("left", "right"):
            group.add(flag(f"{side}_{name}"), argparse.SUPPRESS, metavar)
    for name in ("company", "account"):
        group.add(flag(name), f"the {name}, to head the statement", "NAME")
    group.add("--as-of", "the last day that counts (default: the last of either side)", "DAY")
    group.add("--negate", "a side on which money in is negative; repeats", action="append", choices=["left", "right"])
    group.add("--rules", "a YAML list of rules (default: those of a bank)", "FILE")
    return group


def _add_printing(group: _Group, markdown: str) -> None:
    printed = group.exclusive("--json")
    printed.add_argument("--json", action="store_true", help="print the counts as JSON")
    printed.add_argument("--markdown", action="store_true", help=markdown)


def _add_reporting(command: _Command) -> _Group:
    group = command.group("reporting")
    group.add("--html", "also write a report as one HTML file", "FILE")
    group.add("--xlsx", "also write a report as a workbook", "FILE")
    _add_printing(group, "print the counts as Markdown, for a CI job's summary")
    group.add_switch("--counts-only", "leave every key and value out")
    return group


def _add_project(command: _Command) -> None:
    group = command.group("finding the warehouse, as dbt does")
    group.add("--project-dir", "the dbt project (default: the one around this folder)", "DIR")
    group.add("--profiles-dir", "the folder of profiles.yml", "DIR")
    group.add("--target", "the profile's target", "NAME")
    group.add("--vars", "the build's own --vars, of which only tieout's are logged", "YAML", default="{}")


def _diff(command: _Command) -> None:
    _add_sides(command, takes_pipes=True)
    _add_comparison(command)
    _add_reporting(command).add("--out", "write every result table there, as Parquet and CSV", "DIR")
    _add_reading(command)


def _match(command: _Command) -> None:
    _add_sides(command)
    group = command.group("going from month to month")
    group.add("--out", "write the month there, as Parquet and CSV", "DIR")
    group.add("--after", "the --out of the month before, whose open items are carried", "DIR")
    group.add("--decisions", "what people decided (default: decisions.csv in --out)", "FILE")
    group.add("--accounts", "the journal's accounts, by line", "FILE")
    _add_matching(command).add_switch("--print-rules", "print the bank rules as YAML, and exit")
    _add_reporting(command)
    _add_reading(command)


def _read(command: _Command) -> None:
    command.operands.add_argument("file", metavar="FILE", help="a file, or a glob in quotes; - is standard input")
    group = command.group("showing")
    group.add_switch("--json", "print the figures as JSON")
    _add_type(group)
    _add_reading(command, ())


def _add_month(command: _Command, has_workbook: bool) -> None:
    text = "the --out folder of `tieout match`, or a project's match"
    command.operands.add_argument("name", metavar="NAME", help=text)
    if has_workbook:
        command.operands.add_argument("file", metavar="FILE", help="the workbook, as in review.xlsx")


def _add_signers(command: _Command, required: bool) -> _Group:
    group = command.group("signing")
    for role in ("prepared", "approved"):
        group.add(f"--{role}-by", f"who {role} it", "NAME", required=required)
    return group


def _review(command: _Command) -> None:
    _add_month(command, has_workbook=True)
    _add_project(command)


def _decide(command: _Command) -> None:
    _add_month(command, has_workbook=True)
    _add_signers(command, required=False)
    _add_project(command)


def _sign(command: _Command) -> None:
    _add_month(command, has_workbook=False)
    _add_signers(command, required=True).add("--despite", "sign a month that ties and looks like a mistake", "REASON")
    _add_project(command)


def _init(command: _Command) -> None:
    command.operands.add_argument("folder", metavar="DIR", help="the project's folder")
    text = "only replace the project's copy of the macros with this version's"
    command.group("upgrading").add_switch("--upgrade", text)


def _new(command: _Command) -> None:
    command.operands.add_argument("name", metavar="NAME", help="the reconciliation's name")
    _add_sides(command)
    group = command.group("what to write")
    group.add("--project-dir", "the dbt project (default: the one around this folder)", "DIR")
    group.add("--bank", "for a processor's month, the bank's statement or export", "FILE")
    group.add("--bank-format", "its format, as in camt053", "NAME")
    _add_comparison(command)
    group.add_switch("--match", "write a bank reconciliation, or a processor's month")
    _add_matching(command)
    _add_reading(command)


def _load(command: _Command) -> None:
    text = "only these, as SOURCE or SOURCE.TABLE (default: all that have meta.tieout)"
    command.operands.add_argument("names", metavar="SOURCE", nargs="*", help=text)
    _add_project(command)


def _report(command: _Command) -> None:
    command.operands.add_argument("names", metavar="NAME", nargs="*", help="only these checks (default: all)")
    group = _add_reporting(command)
    group.add("--max-age", "older results are stale (default: 36)", "HOURS", type=float, default=36)
    group.add("--batch", "the verdicts of this batch (default: the newest)", "AS_OF")

    group = command.group("posting an alert, which holds counts and codes only")
    group.add("--notify-env", "post to the webhook whose URL this variable holds", "VARIABLE")
    group.add("--notify-format", "the kind of webhook (default: by the URL's host)", choices=("slack", "teams", "json"))
    text = "with change, stay silent unless something changed or is in trouble (default: always)"
    group.add("--notify-on", text, choices=("always", "change"))
    group.add("--notify-link", "where the report is (default: the GitHub Actions run)", "URL")
    _add_project(command)


def _explain(command: _Command) -> None:
    command.operands.add_argument("name", metavar="NAME", help="a check, or the --out folder of `tieout match`")
    text = "a value for each key column, in order or as COLUMN=VALUE"
    command.operands.add_argument("key", metavar="KEY", nargs="+", help=text)
    command.group("reporting").add_switch("--json", "print the answer as JSON")
    _add_project(command)


def _changes(command: _Command) -> None:
    group = command.group("comparing")
    group.add("--state", "the folder of production's manifest.json", "DIR")
    group.add("--against", "the profile's target that is production", "TARGET")
    group.add("--select", "the models, as in dbt (default: state:modified+)", "SELECTOR", action="extend", nargs="+")
    group.add_repeated("--key", "a column of the key (default: the project's)", "[MODEL.]COLUMN")
    for name in ("ignore", "sensitive", "tolerance"):
        metavar, text = _COLUMN_FLAGS[name]
        group.add_repeated(flag(name), text, f"[MODEL.]{metavar}")

    group = command.group("reporting")
    group.add("--html", "also write a report as one HTML file", "FILE")
    _add_printing(group, "print a comment for the pull request")
    group.add_switch("--values", "show keys and values too (default: counts only)")
    _add_project(command)


def _verify(command: _Command) -> None:
    text = "a run to build again: its number, the start of its id, or 'latest'"
    command.operands.add_argument("run", metavar="RUN", nargs="?", help=text)
    command.group("reporting").add_switch("--json", "print the findings as JSON")
    _add_project(command)


def _repair(command: _Command) -> None:
    command.operands.add_argument("name", metavar="NAME", help="a reconciliation, or its repair plan's model")
    group = command.group("repairing")
    group.add_switch("--apply", "write the plan to the target table, then reconcile again")
    group.add_switch("--no-reconcile", "with --apply, do not reconcile again")
    group.add("--out", "write the plan there, as JSON Lines", "FILE")
    group.add_switch("--json", "print the plan and what was done as JSON")
    _add_project(command)


def _between(least: float, most: float, read: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := read(text)) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}")
        return value

    return number


def _watch(command: _Command) -> None:
    command.operands.add_argument("name", metavar="NAME", help="a reconciliation of two database tables")
    group = command.group("messages")
    inbox = group.exclusive("--stdin", required=True)
    inbox.add_argument("--stdin", action="store_true", help="read JSON Lines from standard input")
    inbox.add_argument("--subject", help="or consume this subject of a NATS JetStream stream")
    inbox.add_argument("--resume-repairs", action="store_true", help="or read none: lift the stop on repairs, and exit")
    group.add_repeated("--key-path", "where a message has the key, as in data.order.id; repeats", "[COLUMN=]PATH")
    group.add("--url-env", "holds the broker's URL (default: NATS_URL)", "VARIABLE", default="NATS_URL")
    group.add("--consumer", "the durable consumer (default: tieout-NAME)", "NAME")
    group.add("--publish", "also publish each finding there", "SUBJECT")
    group.add_switch("--json", "print each finding as a line of JSON")

    group, seconds = command.group("checking"), _between(0, 86_400)
    group.add("--final", "as in \"status <> 'pending'\"; other records are left for later", "SQL")
    text = "the wait before a disagreement is checked again (default: 1, or a shorter delay)"
    group.add("--recheck", text, "SECONDS", type=seconds)
    for name, read, default, metavar, text in [
        ("--final-within", seconds, 3600, "SECONDS", "how long a record may take to become final"),
        ("--delay", seconds, 15, "SECONDS", "the wait before a message's record is checked"),
        ("--batch-size", _between(1, 50_000, int), 5000, "N", "the most keys in a round"),
        ("--max-queries", _between(0.01, 1000), 10, "N", "the most lookups a second, on each side"),
        ("--max-pending", _between(1, 1_000_000, int), 100_000, "N", "the most messages held in memory"),
    ]:
        group.add(name, f"{text} (default: {default})", metavar, type=read, default=default)

    group, percent = command.group("repairing"), _between(0, 100, lambda text: float(text.removesuffix("%")))
    group.add_switch("--repair", "write the true side's values to the other, then check again")
    group.add_switch("--allow-deletes", "with --repair, also delete rows that the true side lacks")
    text = "stop repairing when more than this share of the latest keys disagree (default: 10)"
    group.add("--max-bad", text, "PERCENT", type=percent, default=10)
    _add_project(command)


def parser() -> argparse.ArgumentParser:
    sections = [
        "\n".join([f"{job}:", *(f"  {name:9}{text}" for name, text in texts.items())])
        for job, texts in _COMMANDS.items()
    ]
    root = argparse.ArgumentParser(
        prog="tieout",
        usage="%(prog)s COMMAND ...",
        description="\n\n".join(["Proves that two systems agree, or says exactly where they don't.", *sections]),
        epilog="`tieout COMMAND --help` lists a command's flags.\n"
        "The exit status is 0 for agreement, 1 for differences and 2 for trouble.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    root.add_argument("--version", action="version", version=f"tieout {__version__}")
    commands = root.add_subparsers(
        prog="tieout", dest="command", required=True, metavar="COMMAND", help=argparse.SUPPRESS
    )
    _diff(_Command(commands, "diff", "LEFT RIGHT"))
    _match(_Command(commands, "match", "LEFT RIGHT"))
    _read(_Command(commands, "read", "FILE"))
    _review(_Command(commands, "review", "NAME FILE"))
    _decide(_Command(commands, "decide", "NAME FILE"))
    _sign(_Command(commands, "sign", "NAME --prepared-by NAME --approved-by NAME"))
    _init(_Command(commands, "init", "DIR"))
    _new(_Command(commands, "new", "NAME LEFT RIGHT"))
    _load(_Command(commands, "load", "[SOURCE ...]"))
    _report(_Command(commands, "report", "[NAME ...]"))
    _explain(_Command(commands, "explain", "NAME KEY [KEY ...]"))
    _changes(_Command(commands, "changes", "[--state DIR] [--against TARGET]"))
    _verify(_Command(commands, "verify", "[RUN]"))
    _repair(_Command(commands, "repair", "NAME"))
    _watch(_Command(commands, "watch", "NAME (--stdin | --subject SUBJECT | --resume-repairs)"))
    return root
