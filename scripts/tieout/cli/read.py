"""`tieout read`: how an export is understood."""

import json
from argparse import Namespace
from typing import Any

from tieout.base.terminal import shortened, show, show_table
from tieout.cli import read_settlement
from tieout.cli.arguments import reading_of
from tieout.infer.column_types import choose_types
from tieout.infer.options import assignments
from tieout.infer.side import Side, no_column
from tieout.sources.names import Names, unused_name
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_MOST_REJECTED = 10


def run(arguments: Namespace) -> int:
    with Scratch() as scratch:
        side = Side(scratch, reading_of(arguments))
        types = assignments("type", arguments.type)
        side.land([name for name, _ in types])
        side.warn()
        side.check_value_flags()
        reading = _reading(scratch, side, _columns(scratch, side, types))
        side.check_flags_applied()
    if arguments.json:
        print(json.dumps(reading))
    else:
        _show(reading)
    return 1 if reading["control"] == "failed" else 0


def _columns(scratch: Scratch, side: Side, types: list[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    stated = {}
    for name, type_name in types:
        if not (header := Names(side.headers).find(name)):
            raise no_column("--type", name, side.headers)
        stated[header] = type_name
    columns: dict[str, dict[str, Any]] = {}
    names = scratch.macros.names(side.headers)
    common = names["entry_columns"] if side.landing["is_settlement"] else {}
    for header in side.headers:
        type_name = stated.get(header) or common.get(header, {}).get("type")
        # ISO 20022 allows five places, which `entries` takes only where `columns` says so.
        type_name = "decimal(24,5)" if header in common and type_name == common["net"]["type"] else type_name
        type_name = type_name or choose_types(scratch.macros, [(side, header)], is_key=False, propose=False)[0]
        name = unused_name(header, [*side.headers, *columns]) if header in names["reserved"] else header
        columns[name] = {"from": header, **side.column_options(header, type_name)}
    return columns


def _controls(
    scratch: Scratch, side: Side, columns: dict[str, dict[str, Any]]
) -> tuple[list[dict[str, Any]], list[str]]:
    """And the gaps among its statements."""
    totalled = {control["column"] for control in side.landing["controls"] if control["column"]}
    by_header = {options["from"]: options for options in columns.values()}
    marks = {
        header: (by_header[header] if "type" in by_header[header] else side.column_options(header, "double")).get(
            "decimal_mark"
        )
        for header in totalled
    }
    found = scratch.macros.controls(side.landing, marks)
    names = ("file", "origin", "figure", "stated", "found", "holds")
    return [
        {name: control[name] for name in (*names, *(["difference"] if control["difference"] else []))}
        for control in found["controls"]
    ], found["gaps"]


def _reading(scratch: Scratch, side: Side, columns: dict[str, dict[str, Any]]) -> dict[str, Any]:
    controls, gaps = _controls(scratch, side, columns)
    lines = side.export.lines
    totals: dict[str, str] = {}
    rejected: list[tuple[Any, ...]] = []
    settlement: dict[str, Any] = {}
    if columns:
        # The figures of a file that fails its control are shown too, so it is read as if it had none.
        scratch.service.supplied[str(Relation("rows"))] = lambda wanted: side.export.describe(wanted) | {"controls": []}
        rows = scratch.build("rows", "normalize", scratch.source("export", side.source), columns=columns)
        if side.landing["is_settlement"]:
            scratch.store(rows)
        read = scratch.macros.totals(rows, list(columns))
        count, totals = read["count"], read["totals"]
        if side.landing["is_settlement"]:
            settlement = read_settlement.figures(scratch, rows) | {"gaps": gaps}
            count += sum(settlement["dropped"].values())
        lines["rejected"], lines["record"] = lines["record"] + lines["rejected"] - count, count
        for name in () if settlement else read["mixed"]:
            del totals[name]
            side.warn(f"'{name}' has amounts in several currencies, and so no total.")
        place = "_file, _row" if side.landing["is_file"] else "null, null"
        rejected = scratch.rows(
            f"select {place}, _reason, _detail from {rows} where _outcome "
            f"= 'rejected' order by all limit {_MOST_REJECTED}"
        )
    return {
        "records": lines["record"],
        "rejected": lines["rejected"],
        "totals": totals,
        "control": "none" if not controls else "passed" if all(control["holds"] for control in controls) else "failed",
        "controls": controls,
        "unread": side.export.unread,
        "lines": lines,
        "columns": [
            {"name": options["from"], "type": "text"} | {key: options[key] for key in options if key != "from"}
            for options in columns.values()
        ],
        "files": [
            {"file": part.name, "sha256": part.sha256, "rows": part.landed.manifest.rows, **part.landed.manifest.shape}
            for part in side.export.parts
        ],
        "first_rejected": [dict(zip(("file", "row", "reason", "detail"), row, strict=True)) for row in rejected],
        **settlement,
    }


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
        read_settlement.show_figures(reading)
    else:
        _show_columns(reading)
    show()
    _show_checks(reading)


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
