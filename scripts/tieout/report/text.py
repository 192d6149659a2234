"""The forms that hold counts only: for a terminal, a CI job's summary and an alert."""

import json
import re
from collections import Counter

from tieout.base.terminal import visible
from tieout.report.check import LOOKS, Check, exit_status


def overall(checks: list[Check]) -> str:
    verdicts = Counter(check.verdict for check in checks)
    return ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in reversed(LOOKS) if verdicts[verdict])


def as_terminal(checks: list[Check]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{check.verdict.upper():<10}{visible(check.title)}: {visible(check.headline)}")
        lines += [f"{'':<12}{visible(line)}" for line in (*check.sums, *check.notes)]
    return "\n".join([*lines, "", f"{overall(checks)}."])


def as_markdown(checks: list[Check]) -> str:
    lines = [
        f"## tieout: {overall(checks)}",
        "",
        "| Verdict | Check | Batch | Found | Counts |",
        "|---|---|---|---|---|",
    ]
    for check in checks:
        verdict = check.verdict if check.verdict == "balanced" else f"**{check.verdict.upper()}**"
        cells = [
            f"{LOOKS[check.verdict].mark} {verdict}",
            inert(check.title),
            inert(check.record.get("batch", "")),
            "<br>".join(map(inert, [check.headline, *check.notes])),
            "<br>".join(map(inert, check.sums)),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def inert(text: str) -> str:
    """No markup, link or mention. An underscore between letters is none of them."""
    return re.sub(r"[\\`*\[\]<>|&~$#@!]|:(?=\S)|(?<=www)\.|(?<![^\W_])_+|_+(?![^\W_])", _entities, visible(text))


def _entities(found: re.Match[str]) -> str:
    return "".join(f"&#{ord(letter)};" for letter in found[0])


def as_json(checks: list[Check]) -> str:
    described = [
        {
            "name": check.name,
            "kind": check.kind,
            "verdict": check.verdict,
            **{name: check.record.get(name) for name in ("batch", "batch_id", "run_id", "run_at", "standing")},
            **{
                name: check.record.get(name) if check.counts else None
                for name in ("rows_checked", "discrepancies", "reasons")
            },
            "counts": check.counts,
            "schema": check.schema,
            "breaks": check.breaks,
            "findings": check.findings,
            "warnings": check.warnings,
            "notes": check.notes,
        }
        for check in checks
    ]
    return json.dumps(
        {"status": exit_status(checks), "verdicts": Counter(check.verdict for check in checks), "checks": described}
    )
