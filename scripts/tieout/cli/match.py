"""`tieout match`: a bank reconciliation from two exports, with no project."""

import json
from argparse import Namespace
from typing import Any

import yaml

from tieout.base.terminal import show
from tieout.cli import match_text
from tieout.cli.arguments import matching_of
from tieout.cli.options import options_of
from tieout.close.folder import Folder
from tieout.close.matching import Filing, Month
from tieout.close.plan import MatchPlan
from tieout.close.signing import Refusals
from tieout.infer.options import SIDES
from tieout.report import text
from tieout.report.check import Check, exit_status
from tieout.report.files import Files
from tieout.report.month import control_of
from tieout.warehouse.scratch import Scratch


def run(arguments: Namespace) -> int:
    if arguments.print_rules:
        with Scratch() as scratch:
            print(yaml.safe_dump(scratch.macros.items("bank_rules"), sort_keys=False, default_flow_style=None), end="")
        return 0
    month, files = Month(options_of(Filing, arguments)), options_of(Files, arguments)
    with Scratch() as scratch:
        plan, check = month.match(scratch, matching_of(arguments), files)
        if arguments.json:
            print(json.dumps(month.names | _described(scratch, plan, check)))
        elif arguments.markdown or files.counts_only:
            print((text.as_markdown if arguments.markdown else text.as_terminal)([check]))
        else:
            match_text.show_month(scratch, plan, check)
            if month.unsigned:
                _show_next(month.unsigned, month.refusals(check))
        month.write_report(plan, check, files)
    return exit_status([check])


def _show_next(out: Folder, refusals: Refusals) -> None:
    if not refusals.all:
        show(f"Wrote {out.path}. Next: tieout sign {out.path}.")
        return
    show("\n- ".join([f"Wrote {out.path}. It cannot be signed yet:", *refusals.all]))
    if refusals.unanswered:
        show(f"Next: tieout review {out.path} review.xlsx.")


def _described(scratch: Scratch, plan: MatchPlan, check: Check) -> dict[str, Any]:
    statement = "select currency, section, line, cast(amount as varchar) as amount, row_count, basis from statement"
    spec = scratch.macros.data("_spec_and_key", scratch.nodes["model.matched"])["spec"]
    return {
        "as_of": plan.as_of(),
        "verdict": check.verdict,
        "roles": plan.roles,
        **{side: check.counts.get(side, {}) for side in SIDES},
        "reasons": check.record["reasons"],
        "suggestions": scratch.rows("select count(distinct suggestion_id) from suggestions")[0][0],
        "statement": scratch.records(f"{statement} order by currency, position"),
        "balances": not any(each["code"] == "untied" for each in check.findings),
        "findings": check.findings,
        "control": {name: control_of(spec, name, side.export.control) for name, side in plan.sides.items()},
        "warnings": check.warnings,
        "notes": check.notes,
        "changes_since_signing": check.filing["changes"],
    }
