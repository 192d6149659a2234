"""`tieout diff`: a reconciliation that lasts for one command."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from tieout.base.terminal import progress
from tieout.cli import all_tables
from tieout.cli.arguments import comparison_of
from tieout.cli.options import options_of
from tieout.comparison.advice import advice_for
from tieout.comparison.comparing import Wanted, compare_exports, notes_of
from tieout.comparison.plan import Plan
from tieout.comparison.text import explanation
from tieout.report import text
from tieout.report.check import Check, exit_status
from tieout.report.files import Files
from tieout.warehouse.scratch import Scratch


def run(arguments: Namespace) -> int:
    asked, files = comparison_of(arguments), options_of(Files, arguments)
    wanted = Wanted(files, Path(arguments.out) if arguments.out else None)
    if arguments.all_tables:
        return all_tables.run(arguments, asked, wanted)
    with Scratch(shows_hashes=bool(files.names)) as scratch:
        plan, compared = compare_exports(scratch, asked, wanted)
        check, found = compared.check, compared.found
        # A tolerance would give a difference away.
        shows_advice = not files.counts_only and (files.html or not (arguments.json or arguments.markdown))
        if check.verdict == "differed" and shows_advice:
            with progress("Looking for the flags that would settle it"):
                check.advice = advice_for(scratch, asked, plan, found)
        files.write(scratch, [check])
        if arguments.json:
            print(json.dumps(found | _described(plan, check)))
        elif arguments.markdown or files.counts_only:
            print((text.as_markdown if arguments.markdown else text.as_terminal)([check]))
        else:
            print(explanation(scratch, plan, compared))
    # Two empty sides do not agree, and are no trouble of the command's.
    return 1 if check.verdict == "refused" else exit_status([check])


def _described(plan: Plan, check: Check) -> dict[str, Any]:
    return {
        "control": {name: side.export.control for name, side in plan.sides.items()},
        "lines": {name: side.export.lines for name, side in plan.sides.items()},
        "agrees": check.agrees,
        "verdict": check.verdict,
        "findings": check.findings,
        "warnings": [f"{message}." for message in check.messages] + plan.warnings,
        "notes": notes_of(plan),
    }
