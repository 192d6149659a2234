"""`tieout match`: a bank reconciliation from two exports, with no project."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

import yaml

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress, say, show
from tieout.cli import match_text
from tieout.cli.arguments import matching_of
from tieout.close import folder, inputs
from tieout.close.folder import Folder
from tieout.close.month import Books, build_month, earlier_entries
from tieout.close.plan import MatchPlan
from tieout.close.signing import Refusals, despite_in_words, refusals_of
from tieout.close.since_signing import changes_since_signing
from tieout.infer.options import SIDES
from tieout.macros import Data, finding
from tieout.report import results, text
from tieout.report.check import Check, exit_status
from tieout.report.files import write_files
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch


def run(arguments: Namespace) -> int:
    out = Folder(Path(arguments.out)) if arguments.out and not arguments.print_rules else None
    signature = out.signature() if out else None
    if out and out.has_cut_signature:
        say(f"tieout: warning: the signature in {out.path} was cut short, so the month is not signed.")
    if out and not signature:
        out.begin()
    with Scratch() as scratch:
        if arguments.print_rules:
            print(yaml.safe_dump(scratch.macros.bank_rules(), sort_keys=False, default_flow_style=None), end="")
            return 0
        read, decided = _files(scratch, arguments), out.decided() if out else {}
        books = _books(arguments, out)
        names = _names(arguments, out, books.after)
        with progress("Reading both sides"):
            plan = MatchPlan(scratch, matching_of(arguments))
        read = {name: inputs.of_export(side, scratch.service.lander) for name, side in plan.sides.items()} | read
        results.check_inputs_are_safe(
            plan.sides, out.path if out else None, [arguments.html, arguments.xlsx], (*folder.RESULTS, "matched")
        )
        with progress("Matching"):
            build_month(scratch, plan, books)
        changes = _renamed(signature, names) + changes_since_signing(scratch, out) if out and signature else []
        changed = f"the month has changed since it was signed, and {arguments.out} stays as signed"
        check = _as_check(scratch, plan, [finding("closed_month", changed)] if changes else [])
        check.filing = names | {"signature": signature, "changes": changes}
        if signature and not changes and not arguments.counts_only:
            check.notes.append(f"It is as {signature['prepared_by']} and {signature['approved_by']} signed it.")
            check.notes += despite_in_words(signature)
        elif out and not signature:
            out.write(scratch, names | {"inputs": read, "decided": decided, "findings": check.findings})
        if arguments.json:
            print(json.dumps(names | _described(scratch, plan, check) | {"changes_since_signing": changes}))
        elif arguments.markdown or arguments.counts_only:
            print((text.as_markdown if arguments.markdown else text.as_terminal)([check]))
        else:
            match_text.show_month(scratch, plan, check, changes)
            if out and not signature:
                matched = scratch.nodes["model.matched"]
                _show_next(out, refusals_of(scratch, matched, check.findings, names["account"], books.after))
        if arguments.html or arguments.xlsx:
            rest = "tieout match ... --out DIR"
            results.add_tables(
                scratch,
                check,
                Relation("matched"),
                results.labels_of(plan.sides),
                counts_only=arguments.counts_only,
                rest=rest,
            )
        write_files(scratch, [check], html=arguments.html, xlsx=arguments.xlsx, counts_only=arguments.counts_only)
    return exit_status([check])


def _books(arguments: Namespace, out: Folder | None) -> Books:
    after = Folder(Path(arguments.after)) if arguments.after else None
    if after and out and after.path.resolve() == out.path.resolve():
        raise TieoutError("--out would overwrite the month in --after. Name a new folder.")
    if after and not after.signature():
        after.check_is_whole()
        say(f"tieout: warning: {arguments.after} is not signed, so it may yet change.")
    kept = out.decisions if out and out.decisions.is_file() else None
    return Books(
        after=after,
        decisions=Path(arguments.decisions) if arguments.decisions else kept,
        accounts=Path(arguments.accounts) if arguments.accounts else None,
    )


def _files(scratch: Scratch, arguments: Namespace) -> dict[str, Data]:
    """The inputs beside the two exports."""
    paths = {name: getattr(arguments, name) for name in ("decisions", "accounts", "rules")}
    paths |= {"after": arguments.after and Path(arguments.after, "closing.parquet")}
    return {name: inputs.of_file(Path(path), scratch.service.lander) for name, path in paths.items() if path}


def _names(arguments: Namespace, *months: Folder | None) -> dict[str, str | None]:
    """Each as it is given, or else as the first of the months has it."""
    kept = [vars(arguments), *(month.names for month in months if month)]
    return {
        name: next((each[name] for each in kept if each[name] is not None), "").strip() or None for name in folder.NAMES
    }


def _renamed(signature: Data, names: dict[str, str | None]) -> list[str]:
    signed = {name: signature[name] for name in names if signature.get(name)}
    return [f"the {name} was {then} and is {names[name]}" for name, then in signed.items() if then != names[name]]


def _show_next(out: Folder, refusals: Refusals) -> None:
    if not refusals.all:
        show(f"Wrote {out.path}. Next: tieout sign {out.path}.")
        return
    show("\n- ".join([f"Wrote {out.path}. It cannot be signed yet:", *refusals.all]))
    if refusals.unanswered:
        show(f"Next: tieout review {out.path} review.xlsx.")


def _as_check(scratch: Scratch, plan: MatchPlan, more: list[Data]) -> Check:
    check = results.as_check(scratch, results.name_of(plan.sides), Relation("matched"), plan.warnings, [], more)
    check.record["batch"] = plan.as_of()
    counts = "select status, count(distinct coalesce(decision, id)) from decisions"
    for status, count in scratch.rows(
        f"{counts} where status not in ('applied', 'closed_month') group by 1 order by 1"
    ):
        check.warnings.append(f"decisions that are not applied, as {status}: {count:,}")
    check.notes += earlier_entries(scratch)
    return check


def _described(scratch: Scratch, plan: MatchPlan, check: Check) -> dict[str, Any]:
    statement = "select currency, section, line, cast(amount as varchar) as amount, row_count, basis from statement"
    checked = scratch.macros.question(scratch.nodes["model.matched"])["spec"]["stated"]["checked"]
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
        "control": {name: "passed" if checked.get(name) else side.export.control for name, side in plan.sides.items()},
        "warnings": check.warnings,
        "notes": check.notes,
    }
