"""An alert as the JSON that each kind of webhook takes. With no items, it says that there is no report."""

import html
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from tieout.base.terminal import counted, shortened
from tieout.report.alert import Item
from tieout.report.check import LOOKS

Payload = dict[str, Any]

_HEADINGS = {
    "trouble": "Nothing can be concluded",
    "new": "New since the last batch",
    "recovered": "Recovered",
    "changed": "Changed",
    "unchanged": "Still differing",
}
_NO_REPORT = "the report could not be made, so nothing can be concluded"
_LINK = "Open the report"
# Slack takes 3,000 characters in a section, and Teams 28 KB in a message.
_SECTION_BYTES = 2800
_MOST_REASONS = 3


def as_json(items: list[Item], link: str | None) -> Payload:
    checks = [
        {
            "name": item.name,
            "kind": item.kind,
            "change": item.change,
            **asdict(item.now),
            "breaks": item.breaks,
            "new_breaks": item.new_breaks if item.breaks is not None else None,
            "before": item.before and asdict(item.before),
        }
        for item in items
    ]
    return {
        "title": _title(items),
        "status": max((LOOKS[item.now.verdict].status for item in items), default=2),
        "verdicts": Counter(item.now.verdict for item in items),
        "link": link,
        "checks": checks,
    }


def as_slack(items: list[Item], link: str | None) -> Payload:
    def section(kind: str, text: str) -> Payload:
        return {
            "type": "section",
            "text": {"type": kind, "text": text} | ({} if kind == "mrkdwn" else {"emoji": False}),
        }

    blocks = [{"type": "header", "text": {"type": "plain_text", "text": _title(items)}}]
    for heading, lines in _sections(items, lambda line: html.escape(line, quote=False), overhead=0):
        blocks += [section("mrkdwn", f"*{heading}*"), section("plain_text", "\n".join(lines))]
    if link:
        blocks.append(section("mrkdwn", f"<{html.escape(_encoded(link), quote=False)}|{_LINK}>"))
    return {"text": _title(items), "blocks": blocks, "unfurl_links": False}


def as_teams(items: list[Item], link: str | None) -> Payload:
    def plain(text: str) -> Payload:
        """Unlike a TextBlock, it is never read as Markdown."""
        return {"type": "RichTextBlock", "spacing": "Small", "inlines": [{"type": "TextRun", "text": text}]}

    body = [{"type": "TextBlock", "text": _title(items), "size": "Large", "weight": "Bolder", "wrap": True}]
    for heading, lines in _sections(items, str, overhead=len(json.dumps(plain("")))):
        body += [{"type": "TextBlock", "text": heading, "weight": "Bolder", "wrap": True}, *map(plain, lines)]
    card = {
        "type": "AdaptiveCard",
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "version": "1.2",
        "msteams": {"width": "Full"},
        "body": body,
        "actions": [{"type": "Action.OpenUrl", "title": _LINK, "url": _encoded(link)}] if link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


FORMS = {"slack": as_slack, "teams": as_teams, "json": as_json}


def _title(items: list[Item]) -> str:
    verdicts = Counter(item.now.verdict for item in items)
    overall = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in reversed(LOOKS) if verdicts[verdict])
    return f"tieout: {overall or _NO_REPORT}"


def _sections(items: list[Item], escaped: Callable[[str], str], overhead: int) -> Iterator[tuple[str, list[str]]]:
    """Each has its own room, so that many checks of one sort hide none of another."""
    for change, heading in _HEADINGS.items():
        listed = [item for item in items if item.change == change]
        if change == "unchanged":
            listed = [item for item in listed if item.now.verdict != "balanced"]
        lines: list[str] = []
        room = _SECTION_BYTES
        for line in map(escaped, map(_line, listed)):
            room -= len(json.dumps(line)) + overhead
            if room < 0:
                lines.append(f"{'and ' * bool(lines)}{len(listed) - len(lines):,} more in the report")
                break
            lines.append(line)
        if lines:
            yield f"{heading} ({len(listed):,})", lines


def _line(item: Item) -> str:
    now, before = item.now, item.before
    parts = [now.verdict + (f" in the batch {now.batch}" if now.batch else "")]
    if now.verdict == "differed":
        parts.append(f"{now.discrepancies:,} of {now.rows_checked:,} need attention")
        parts.append(", ".join(f"{rows:,} {outcome}" for outcome, rows in now.outcomes.items()))
        reasons = [f"{rows:,} {_inert(reason, 40)}" for reason, rows in list(now.reasons.items())[:_MOST_REASONS]]
        parts.append(f"reasons: {', '.join(reasons)}" if reasons else "")
    parts += [counted(item.new_breaks, "new break") if item.new_breaks else "", ", ".join(now.codes)]
    if before and item.change != "unchanged":
        figure = f" ({before.discrepancies:,})" if before.verdict == "differed" else ""
        parts.append(f"before: {before.verdict}{figure}")
    return f"{LOOKS[now.verdict].mark} {_inert(item.name, 80)}: {'; '.join(filter(None, parts))}"


def _inert(text: str, longest: int) -> str:
    """A space of no width breaks what a client may act on even in plain text: an address, a mention or a template."""
    return re.sub(r"[@<\]{]|:(?=/)|(?i:www)(?=\.)", "\\g<0>\u200b", shortened(text, longest))


def _encoded(link: str) -> str:
    return quote(link, safe="%/:?#[]@!$&'()*+,;=")
