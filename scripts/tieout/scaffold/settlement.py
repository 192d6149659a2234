"""A processor's month as a project: from the ledger to its report and, if it is given, to the bank."""

import re
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.base.sql import literal, quoted
from tieout.close.plan import MatchPlan
from tieout.infer.roles import KIND, header_words
from tieout.scaffold.bank import as_of_option, side_model, write_month
from tieout.scaffold.files import Code, model

PROCESSORS = ("stripe", "adyen", "paypal", "shopify", "square")
_RECEIPT = "regexp_matches(lower({}), 'cash.?receipt|payout|transfer|deposit')"
_OF_THE_ORDER = "kind not in ('fee', 'reserve')"
_SALES_RULES = [
    {"name": "by reference", "on": ["reference"], "pick": "oldest"},
    # A fee or a hold may name its order too.
    {"name": "split capture", "on": ["reference"], "group": "right", "where": {"right": _OF_THE_ORDER}},
    {"name": "rounding", "on": ["reference"], "tolerance": 0.05},
]
# Square's export has its own ids, and none of the order.
_BY_AMOUNT = {"name": "amount and date", "within": "1 day"}
_RESULTS = {
    "matches": "Each member of a match of sales, with the rule that made it.",
    "open_items": "Sales that are in no match.",
    "write_offs": "Matches of sales with a difference.",
    "suggestions": "Candidates for the processor's open rows.",
    "summary": "Counts and totals of the sales.",
}


def write_settlement(
    project: Path, folder: Path, plan: MatchPlan, bank: MatchPlan | None, as_of: str | None
) -> list[str]:
    """`plan` is of the ledger and the report, and `bank` of the ledger and the bank. Returns what to tell the user."""
    name, ledger = folder.name, plan.sides["left"]

    def ref(suffix: str) -> Code:
        return Code(f"ref('{name}__{suffix}')")

    if "reference" not in plan.roles["left"]:
        raise TieoutError(f"{ledger.label}: no column looks like the order's reference. Name it with --left-reference.")
    columns, reference = plan.columns["left"], plan.roles["left"]["reference"][0]
    columns["reference"] = {"from": reference}
    for own in [own for own in columns if own != "reference" and own.lower() == "reference"]:
        del columns[own]
    kinds = (header for header in ledger.headers if re.fullmatch(KIND, header_words(header)))
    kind = next((header for header in kinds if ledger.values(header).first(_RECEIPT.format("text"))), None)
    if kind and kind not in columns:
        columns[kind] = {}
    is_receipt = f"coalesce({_RECEIPT.format(quoted(kind))}, false)" if kind else None
    common = {"currency": "currency", **as_of_option(as_of)}
    sales = {
        "id": {"left": "id", "right": "entry_id"},
        "date": {"left": "date", "right": "booked_on"},
        "amount": {"left": "amount", "right": "gross"},
        "known_on": {"right": "reported_on"},
        "where": ({"left": f"not {is_receipt}"} if kind else {}) | {"right": "kind not in ('payout', 'transfer')"},
        "rules": _SALES_RULES + [_BY_AMOUNT] * (plan.sides["right"].options.format == "square"),
        "due": "2 business days",
        "decisions": ref("decided"),
    }
    models = {
        "ledger": ("The clearing account's postings.", side_model(name, "ledger", plan, "left")),
        "processor": ("The processor's records.", _processor_model(name, plan)),
        "gaps": ("Batches that are missing.", model("gaps", [ref("processor")], {})),
        "fees": ("Fees by kind of record.", model("fees", [ref("processor")], {})),
        "batches": ("One row for each payout.", model("payouts", [ref("processor")], {})),
        "sales": (
            "The ledger against the processor.",
            model("match", [ref("ledger"), ref("processor")], sales | common),
        ),
        **{result: (grain, model(result, [ref("sales")], {})) for result, grain in _RESULTS.items()},
    }
    outputs = [str(ref(result)) for result in ("matches", "open_items", "write_offs")]
    tests: dict[str, Any] = {
        "gaps": ["tieout.no_gaps"],
        "summary": [{"tieout.conservation": {"arguments": {"outputs": outputs}}}],
    }
    sources = {"ledger": ledger.source, "processor": plan.sides["right"].source}
    notes = [f"Postings whose {kind} speaks of a payout, a transfer or a cash receipt are taken for cash."] * bool(kind)
    if bank:
        models |= _bank_models(name, bank, str(plan.sides["right"].options.format), is_receipt, common)
        tests["statement"] = ["tieout.balances", {"tieout.clean": {"config": {"severity": "warn"}}}]
        sources["bank"] = bank.sides["right"].source
    else:
        notes.append("There is no statement, as that needs the bank's side too. Give it with --bank FILE.")
    write_month(project, folder, models, tests, sources, {})
    return notes


def _processor_model(name: str, plan: MatchPlan) -> str:
    """With what the flags say of a report that leaves its currency or the order of its dates open."""
    read, columns = plan.columns["right"], {}
    if "sql" in read["currency"]:
        columns["currency"] = {"sql": read["currency"]["sql"]}
    if "format" in read["date"]:
        columns["booked_on"] = {"format": read["date"]["format"]}
    return model("entries", [f"source('{name}', 'processor')"], {"columns": columns} if columns else {})


def _bank_models(
    name: str, bank: MatchPlan, processor: str, is_receipt: str | None, common: dict[str, Any]
) -> dict[str, tuple[str, str]]:
    def ref(suffix: str) -> Code:
        return Code(f"ref('{name}__{suffix}')")

    options = bank.match_options()
    texts = [column for role in ("text", "reference") for column in options.get(role, {}).get("right", ())]
    bank.columns["right"]["all_text"] = {"sql": f"concat_ws(' ', {', '.join(map(quoted, texts)) or 'null'})"}
    is_ours = f"contains(lower(all_text), {literal(processor)})"
    by_reference = {"name": "by reference", "find": {"left": "reference", "in": "all_text"}}
    payouts = {
        "id": {"left": "entry_id", "right": "id"},
        "date": {"left": "booked_on", "right": "date"},
        "amount": "amount",
        "where": {"right": is_ours},
        "rules": [
            by_reference,
            {"name": "amount and date", "combine": "left", "within": ["0 business days", "3 business days"]},
        ],
    }
    legs = {"sales": ref("sales"), "payouts": ref("payouts")}
    models = {
        "bank": ("The bank's lines.", side_model(name, "bank", bank, "right")),
        "payouts": ("The payouts against the bank.", model("match", [ref("batches"), ref("bank")], payouts | common)),
    }
    if is_receipt:
        receipts = {
            **{role: role for role in ("id", "date", "amount")},
            "negate": "left",
            "where": {"left": is_receipt, "right": is_ours},
            "rules": [by_reference, {"name": "amount and date", "within": "3 business days"}],
        }
        models["receipts"] = (
            "The ledger's cash against the bank.",
            model("match", [ref("ledger"), ref("bank")], receipts | common),
        )
        legs["receipts"] = ref("receipts")
    return models | {
        "lines": ("The rows behind each line of the statement.", model("statement_lines", [], legs)),
        "statement": ("The ledger's balance, explained.", model("settlement_statement", [ref("lines")], {})),
    }
