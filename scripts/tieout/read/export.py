"""An export's lines, columns, totals and controls, as a build would find them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from tieout.infer.column_types import choose_types
from tieout.infer.options import Reading, assignments
from tieout.infer.side import Side, no_column
from tieout.sources.names import Names, unused_name
from tieout.sources.readers.settlement.book import money
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_MOST_REJECTED = 10


def read_export(asked: Reading, type_flags: Sequence[str]) -> dict[str, Any]:
    with Scratch() as scratch:
        side = Side(scratch, asked)
        types = assignments("type", type_flags)
        side.land([name for name, _ in types])
        side.warn()
        side.check_value_flags()
        reading = _reading(scratch, side, _columns(scratch, side, types))
        side.check_flags_applied()
    return reading


def _columns(scratch: Scratch, side: Side, types: list[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    stated = {}
    for name, type_name in types:
        if not (header := Names(side.headers).find(name)):
            raise no_column("--type", name, side.headers)
        stated[header] = type_name
    columns: dict[str, dict[str, Any]] = {}
    names = scratch.macros.data("_reserved_among", side.headers)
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
    found = scratch.macros.data("_controls_and_gaps", side.landing, marks)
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
        read = scratch.macros.data("_read_totals", rows, list(columns))
        count, totals = read["count"], read["totals"]
        if side.landing["is_settlement"]:
            settlement = _settlement_figures(scratch, rows) | {"gaps": gaps}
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


def _settlement_figures(scratch: Scratch, rows: Relation) -> dict[str, Any]:
    """Payouts are left out of `records` and `totals`, as they only pay the other rows out."""
    types = scratch.records(
        f"select currency, kind, record_type, count(*) as records, sum(net) as net from {rows} "
        "where _outcome is null group by all order by all"
    )
    sums: dict[str, dict[str, Decimal]] = {"totals": {}, "payouts": {}}
    for row in types:
        by_currency = sums["payouts" if row["kind"] == "payout" else "totals"]
        by_currency[row["currency"]] = by_currency.get(row["currency"], 0) + row["net"]
    return {
        "records": sum(row["records"] for row in types if row["kind"] != "payout"),
        **{name: {currency: money(net) for currency, net in by_currency.items()} for name, by_currency in sums.items()},
        "types": [row | {"net": money(row["net"])} for row in types],
        "dropped": dict(
            scratch.rows(f"select _reason, count(*) from {rows} where _outcome = 'dropped' group by all order by all")
        ),
    }
