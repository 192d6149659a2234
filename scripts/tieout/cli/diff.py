"""`tieout diff`: a reconciliation that lasts for one command."""

import json
from argparse import Namespace
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress
from tieout.cli import all_tables, diff_text
from tieout.cli.arguments import comparison_of
from tieout.diff.advice import advice_for
from tieout.diff.models import RESULTS, build_compared, build_results, build_sides, notes_of, proposal
from tieout.diff.plan import Plan
from tieout.infer.keys import proposed_key
from tieout.report import results, text
from tieout.report.about import options_in_words
from tieout.report.check import exit_status
from tieout.report.files import write_files
from tieout.warehouse.scratch import Scratch


def run(arguments: Namespace) -> int:
    if arguments.all_tables:
        return all_tables.run(arguments)
    asked, out = comparison_of(arguments), Path(arguments.out) if arguments.out else None
    with Scratch() as scratch:
        with progress("Reading both sides"):
            plan = Plan(scratch, asked)
        if not asked.shared_columns:
            _check_columns_pair(plan)
        results.check_inputs_are_safe(plan.sides, out, [arguments.html, arguments.xlsx], RESULTS)
        with progress("Comparing"):
            options = plan.compare_options()
            build_sides(scratch, plan)
            compared = build_compared(scratch, options)
            found = build_results(scratch, compared)
            proposed = None if asked.key else proposed_key(scratch, plan.columns, plan.compare_options())
        notes = notes_of(plan) + proposal(proposed)
        if out:
            results.write_results(scratch, out, RESULTS)
        check = results.as_check(scratch, results.name_of(plan.sides), compared, plan.warnings, notes)
        if arguments.html or arguments.xlsx:
            rest = "tieout diff ... --out DIR"
            results.add_tables(
                scratch,
                check,
                compared,
                results.labels_of(plan.sides),
                counts_only=arguments.counts_only,
                rest=rest,
            )
        about = options_in_words(scratch.macros.spec(scratch.nodes["model.compared"]))
        # A tolerance would give a difference away.
        if (
            check.verdict == "differed"
            and not arguments.counts_only
            and (arguments.html or not (arguments.json or arguments.markdown))
        ):
            with progress("Looking for the flags that would settle it"):
                check.advice = advice_for(scratch, asked, plan, found)
        write_files(scratch, [check], html=arguments.html, xlsx=arguments.xlsx, counts_only=arguments.counts_only)
        if arguments.json:
            reading = {
                "control": {name: side.export.control for name, side in plan.sides.items()},
                "lines": {name: side.export.lines for name, side in plan.sides.items()},
                "proposed_key": proposed,
                "schema": check.schema,
                "agrees": check.agrees,
                "verdict": check.verdict,
                "findings": check.findings,
                "warnings": [f"{message}." for message in check.messages] + plan.warnings,
                "notes": notes_of(plan),
            }
            print(json.dumps(found | reading))
        elif arguments.markdown or arguments.counts_only:
            print((text.as_markdown if arguments.markdown else text.as_terminal)([check]))
        else:
            diff_text.show_result(scratch, plan, found, check, about)
    # Two empty sides do not agree, and are no trouble of the command's.
    return 1 if check.verdict == "refused" else exit_status([check])


def _check_columns_pair(plan: Plan) -> None:
    problems = [
        f"{next(iter(plan.headers[name]))} side: column '{name}' is in {label} only."
        for name, label in plan.one_sided.items()
    ]
    if problems:
        cure = "Pair each with --rename OLD=NEW, leave it out with --ignore, or compare the rest with --shared-columns."
        raise TieoutError("\n".join([*problems, cure]))
