"""`tieout read`: how an export is understood."""

import json
from argparse import Namespace
from typing import Any

from tieout.base.terminal import shortened, show, show_table
from tieout.cli.arguments import reading_of
from tieout.read.export import read_export


def run(arguments: Namespace) -> int:
    reading = read_export(reading_of(arguments), arguments.type)
    if arguments.json:
        print(json.dumps(reading))
    else:
        _show(reading)
    return 1 if reading["control"] == "failed" else 0


def _show(reading: dict[str, Any]) -> None:
    for file in reading["files"]:
        shape = [
            f"{name.replace('_', ' ')} {file[name]!r}"
            for name in ("sheet", "header_row", "separator")
            if file.get(name)
        ]
        shape += ["no header"] if file.get("header_row", 1) is None else []
        show(f"{file['file']}: {', '.join(shape) or 'read whole'}")
    show(
        "lines: "
        + ", ".join(
            f"{count:,} {kind}" for kind, count in reading["lines"].items() if count or kind in ("record", "rejected")
        )
    )
    show()
    if "gaps" in reading:
        _show_settlement(reading)
    else:
        _show_columns(reading)
    show()
    _show_checks(reading)


def _show_settlement(reading: dict[str, Any]) -> None:
    rows = [
        [row["currency"] or "", row["kind"], row["record_type"] or "", f"{row['records']:,}", row["net"]]
        for row in reading["types"]
    ]
    show_table([["currency", "kind", "record type", "rows", "net"], *rows], [3, 4])
    show()
    totals = ", ".join(f"{currency} {net}" for currency, net in reading["totals"].items())
    show(f"{reading['records']:,} records, payouts aside: {totals or 'no amounts'}")
    show(f"columns: {', '.join(column['name'] for column in reading['columns'])}")
    for reason, count in reading["dropped"].items():
        show(f"dropped: {count:,} {reason.replace('_', ' ')}")
    for gap in reading["gaps"]:
        show(f"gap: {gap}")


def _show_columns(reading: dict[str, Any]) -> None:
    rows = [
        [
            column["name"],
            column["type"],
            reading["totals"].get(column["name"], ""),
            ", ".join(f"{key} {column[key]!r}" for key in list(column)[2:]),
        ]
        for column in reading["columns"]
    ]
    show_table([["column", "type", "total", ""], *rows], [2])


def _show_checks(reading: dict[str, Any]) -> None:
    for row in reading["first_rejected"]:
        place = f"{row['file']}, row {row['row']}: " if row["file"] else ""
        show(f"rejected: {place}{shortened(row['detail'], 200)}")
    for sentence in reading["unread"]:
        show(f"unread: {sentence}")
    for control in reading["controls"]:
        verdict = "passed" if control["holds"] else "FAILED"
        show(
            f"control {verdict}: {control['file']}: {control['figure']} is {control['found']}, "
            f"and its {control['origin']} says {control['stated']}"
            + (f", a difference of {control['difference']}" if "difference" in control else "")
        )
    if not reading["controls"]:
        show("control: none, so it is unchecked whether the export is complete")
