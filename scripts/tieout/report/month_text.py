"""A month's rules, findings and signature in words, for the page and the workbook alike."""

import datetime
from collections import Counter
from typing import Any

from tieout.base.terminal import counted
from tieout.report import terms
from tieout.report.check import Check
from tieout.report.cover import Cover

PROSE = ("text", "what failed", "matched by", "why")
"""The columns that hold sentences."""
_DECISIONS = {"manual_match": "A person's decision", "write_off": "A person's decision, despite a difference"}
_BANK_RULES = {
    "reference": "Same amount and reference",
    "name": "Same amount and name, close in date",
    "reversed by reference": "A posting and its reversal, with one reference",
    "repeated reference": "Same amount and reference, in order of date",
    "several references": "One bank line quotes these references, and is their sum",
    "parts of one reference": "Parts of one reference, with equal sums",
    "one payment for several": "One payment for one party's rows of a day",
    "deposit of one kind": "A deposit of a day's rows of one kind",
    "deposit": "A deposit of a day's rows",
    "deposit after a weekend": "A deposit of the rows of a weekend and the day before",
    "recurring": "A recurring amount of one party, in order of date",
    "booked in a later month": "A bank line of an earlier month, now booked under its name",
    "name, further apart": "Same amount and name, further apart in date",
    "short name": "Same amount, and a name that the bank cut short",
    "booked a month late": "A bank line of an earlier month, now booked",
    "no name at the bank": "Same amount, close in date, and the bank names nobody",
    "no name in the books": "Same amount, close in date, and the books name nobody",
    "reversed by name": "A row and its reversal, with one name",
    "one payment for several days": "One payment for one party's rows of several days",
}
_SHAPE = ("similar", "unnamed", "group", "pick", "combine", "offset", "tolerance")


def rule_phrases(rules: list[dict[str, Any]], asked: dict[str, str], bank: list[dict[str, Any]]) -> dict[str, str]:
    """A bank rule's phrase is only for a rule of its shape. Any other is told by what it has `asked` for."""

    def shape(rule: dict[str, Any], has_clue: object) -> tuple[object, ...]:
        return rule["name"], bool(has_clue), bool(rule.get("within")), *map(rule.get, _SHAPE)

    known = [shape(rule, rule.get("find") or rule.get("similar")) for rule in bank]
    phrases = {name: f"{name}: {words}" for name, words in asked.items()}
    for rule in rules:
        if rule["name"] in _BANK_RULES and not rule["plain_on"] and shape(rule, rule["on"]) in known:
            phrases[rule["name"]] = _BANK_RULES[rule["name"]]
    return phrases | _DECISIONS


def tone(check: Check, cover: Cover) -> str:
    """The verdict whose colour the page takes. Late rows alone do not make a month that ties look like a failure."""
    if not cover.ties:
        return "unchecked" if cover.ties is None else "differed"
    return "refused" if cover.changes or any(each["code"] != "rows" for each in check.findings) else "balanced"


def attention(check: Check) -> str | None:
    if not (count := check.record.get("discrepancies")):
        return None
    reasons: Counter[str] = sum(map(Counter, (check.record.get("reasons") or {}).values()), Counter())
    late = {name: rows for name, rows in reasons.most_common() if name in terms.STATUSES and name != "not_yet_due"}
    parts = [f"{rows:,} {name.replace('_', ' ')}" for name, rows in late.items()]
    parts += [f"{rest:,} not read"] if (rest := count - sum(late.values())) > 0 else []
    return f"{counted(count, 'row')} {'needs' if count == 1 else 'need'} attention: {', '.join(parts)}."


def findings(check: Check) -> list[str]:
    """All but the rows that need attention."""
    found = [each["message"] or each["code"].replace("_", " ") for each in check.findings if each["code"] != "rows"]
    return [f"{text[0].upper()}{text[1:]}." for text in dict.fromkeys([*found, *check.caveats])]


def signed_on(signature: dict[str, Any]) -> str | None:
    """A project's first signatures have no time."""
    if not signature.get("signed_at"):
        return None
    return f"{datetime.datetime.fromisoformat(str(signature['signed_at'])).astimezone(datetime.UTC):%Y-%m-%d %H:%M} UTC"


def overrides(signature: dict[str, Any]) -> list[str]:
    """The refusals that `--despite` set aside."""
    return [str(each.get("message") if isinstance(each, dict) else each) for each in signature.get("overridden") or ()]


def facts(check: Check, cover: Cover) -> list[tuple[str, str]]:
    """The head of the page, as rows."""
    signature = cover.signature
    said = [
        ("Result", cover.heading),
        ("Company", cover.filing.get("company")),
        ("Account", cover.filing.get("account")),
        ("Period", cover.period),
        *check.about.items(),
        ("Prepared by", signature.get("prepared_by")),
        ("Approved by", signature.get("approved_by")),
        ("Signed", signed_on(signature) if signature else cover.period and "This statement is not signed."),
        ("Signed despite", signature.get("despite")),
        *(("Overridden", text) for text in overrides(signature)),
        *(("Finding", text) for text in (attention(check), *findings(check))),
        *(("Changed since signing", text) for text in cover.changes),
    ]
    return [(label, str(text)) for label, text in said if text]
