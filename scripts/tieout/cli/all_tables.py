"""`tieout diff --all-tables`: two databases, schemas or folders, table by table."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence

from tieout.base.terminal import counted, show, show_table
from tieout.cli.arguments import choice_of
from tieout.comparison.comparing import Compared, Wanted
from tieout.comparison.options import Comparison
from tieout.comparison.tables import STATUSES, compare_all_tables, exit_status, worst_first, write_report
from tieout.infer.options import SIDES
from tieout.report import text
from tieout.report.check import OUTCOMES, schema_findings
from tieout.warehouse.scratch import Scratch

_MOST_FIELDS = 5


def run(arguments: Namespace, asked: Comparison, wanted: Wanted) -> int:
    with Scratch(shows_hashes=bool(wanted.files.names)) as scratch:
        tables = compare_all_tables(scratch, asked, choice_of(arguments), wanted)
        if arguments.json:
            print(as_json(tables))
        elif arguments.markdown:
            print(text.as_markdown([table.check for table in worst_first(tables)]))
        else:
            show_tables(tables)
        write_report(scratch, tables, wanted)
    return exit_status(tables)


def as_json(tables: Sequence[Compared]) -> str:
    described = {table.name: table.as_json() for table in worst_first(tables)}
    return json.dumps({"agrees": not exit_status(tables), "tables": described})


def show_tables(tables: Sequence[Compared], noun: str = "table") -> None:
    """One line for each, the worst first."""
    rows = []
    for table in worst_first(tables):
        sizes = [table.count(side, *OUTCOMES) if side in table.found else "" for side in SIDES]
        key = ", ".join(table.key) or ("(whole rows)" if "left" in table.found else "")
        rows.append([table.status, table.name, *sizes, key, _found(table)])
    show_table([["status", noun, "left", "right", "key", "found"], *rows], [2, 3])
    counts = Counter(table.status for table in tables)
    words = {status: status.removesuffix("s") if counts[status] > 1 else status for status in STATUSES}
    tally = ", ".join(f"{counts[status]:,} {word}" for status, word in words.items() if counts[status])
    show(f"\n{counted(len(tables), noun)}: {tally}.")


def _found(table: Compared) -> str:
    if "left" not in table.found:
        return " ".join(table.found.get("error", "").split())
    fields = list(table.found["fields"])
    named = ", ".join(fields[:_MOST_FIELDS] + ["..."] * (len(fields) > _MOST_FIELDS))
    findings = [f"{count:,} different ({named})"] if (count := table.count("left", "different")) else []
    for outcome in OUTCOMES[2:]:
        if count := sum(table.count(side, outcome) for side in SIDES):
            findings.append(f"{count:,} {outcome}")
    findings += schema_findings(table.found["schema"])
    if table.found["proposed_key"] and table.status == "differs":
        findings.append(f"try --key {table.name}.{','.join(table.found['proposed_key'])}")
    limits = [note.removesuffix(".") for note in table.limits]
    return "; ".join(findings + limits + table.check.caveats)
