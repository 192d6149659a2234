"""Any file or table as entries, by naming its columns."""

import datetime
from decimal import Decimal

import pytest

from support.engines import ENGINES_AT_LENGTH, build_in_turn, on_engine, port_of
from support.project import call, ref, table
from support.settlement_files import entries
from tieout.base.errors import TieoutError

__all__ = ["entries"]

EUR = {"currency": {"sql": "'EUR'"}}
BANK = {"booked_on": {"from": "Date", "format": "%d/%m/%Y"}, "net": {"from": "Amount"}, **EUR}
LINES = "Date,Amount,Description\n02/03/2026,10.50,Ada\n02/03/2026,10.50,Ada\n03/03/2026,-4,Rent\n"


def test_a_day_an_amount_and_a_currency_are_enough(entries):
    select = "entry_id, kind, description, reported_on, gross, fee, original_currency, original_amount, batch, _outcome"
    rows = entries("csv", {"a.csv": LINES}, select, columns=BANK)
    assert [row[1:] for row in rows] == [
        *[("credit", "Ada", datetime.date(2026, 3, 2), 10.5, 0, "EUR", 10.5, None, None)] * 2,
        ("debit", "Rent", datetime.date(2026, 3, 3), -4, 0, "EUR", -4, None, None),
    ]
    ids = [row[0] for row in rows]
    longer = "Export of March\n\n" + LINES.replace("\n", "\n01/03/2026,1,Bob\n", 1).replace(",-4,", ",-4.00,")
    assert len(set(ids)) == 3
    assert [row[0] for row in entries("csv", {"a.csv": longer}, "entry_id", columns=BANK)][1:] == ids


def test_amounts_follow_from_any_two(entries):
    files = {"a.csv": 'Day,G,F,N,Minus\n2026-03-02,"10,00","0,30","9,70","-0,30"\n'}
    gross = {"gross": {"from": "G", "decimal_mark": ","}}
    minus = {"minus": {"type": "decimal(9,2)", "decimal_mark": ","}, "fee": {"sql": "-minus"}}
    for named in (
        gross | {"fee": "F"},
        gross | {"net": "N"},
        gross | {"fee": "F", "net": "N"},
        gross | minus,
        {"Net": {"from": "n", "decimal_mark": ","}, "fee": "F"},
    ):
        columns = {"booked_on": "Day", **EUR, **named}
        assert entries("csv", files, "gross, fee, net", columns=columns) == [(10, Decimal("0.3"), Decimal("9.7"))]


def test_rows_that_are_no_entries_are_rejected(entries):
    rows = ["2026-03-02,eur,10,1,9", "2026-03-02,EUR,,,-9", "2026-03-02,EUR,10,-1,9", ",EUR,1,0,1"]
    rows += ["2026-03-02,,1,0,1", "2026-03-02,EUR,,,", "2026-03-02,EUR,1,x,1", "2026-03-02,EUR"]
    files = {"a.csv": "Booked On,Currency,Gross,Fee,Net\n" + "\n".join(rows)}
    reasons = ["amount_mismatch", "no_date", "no_currency", "no_amount", "not_a_number", "too_few_cells"]
    assert entries("csv", files, "coalesce(_reason, currency || ' ' || gross::int)") == [
        (each,) for each in ("EUR 10", "EUR -9", *reasons)
    ]
    assert entries("csv", files, "fee, _outcome", "_row = 4", columns={"fee": False}) == [(1, None)]


def test_credit_and_debit_columns(entries):
    files = {"a.csv": "Date,In,Out\n2026-03-02,5,\n2026-03-02,,7\n2026-03-02,0,2\n2026-03-02,,-7\n"}
    columns = {"booked_on": "Date", "credit": "In", "debit": "Out", **EUR}
    assert entries("csv", files, "coalesce(_reason, net::int::text)", columns=columns) == [
        (each,) for each in ("5", "-7", "-2", "negative_amount")
    ]


def test_drop_sees_what_is_worked_out_but_not_what_is_unread(entries):
    files = {"a.csv": LINES + "04/03/2026,x,Bad\n04/03/2026,,Notice\nTotal,17,Sum\n"}
    drop = {"out": "kind = 'debit'", "empty": "gross is null", "total": "description = 'Sum'"}
    assert entries("csv", files, "_reason", columns=BANK, drop=drop) == [
        (each,) for each in (None, None, "out", "not_a_number", "empty", "total")
    ]


def test_only_rows_with_an_id_are_repeats(entries):
    header = "Id,Date,Amount,Payout,State\n"
    files = {
        "a.csv": header + "1,02/03/2026,5,,ok\n1,03/03/2026,-5,,ok\n2,03/03/2026,7,,held\n,03/03/2026,9,,ok\n",
        "b.csv": header + "1,02/03/2026,5,P,ok\n2,03/03/2026,7,P,ok\n2,03/03/2026,7,P,ok\n,03/03/2026,9,,ok\n",
    }
    columns = BANK | {"entry_id": "Id", "batch": "Payout"}
    rows = entries("csv", files, "_reason, entry_id", columns=columns, drop={"held": "State = 'held'"})
    assert [reason for reason, _ in rows] == ["repeated", None, "held", *[None] * 5]
    ids = [name for reason, name in rows if not reason]
    assert len(set(ids)) == 6 and ids[2:4] == ["1", "2"]


@pytest.mark.parametrize(
    ("header", "columns", "message"),
    [
        ("Text", {}, r"without the day, .*; the amount, .*; the currency, .* has: Date, Amount, Text\."),
        ("Text", {"booked_on": "Date", "debit": "Amount", **EUR}, "both credit and debit"),
        ("Text", BANK | {"reference": "Txet"}, "no column 'Txet'"),
        ("Text", BANK | {"reference": {"trim": True}}, "no column 'reference'"),
        ("Text", BANK | {"refrence": "Text"}, "Did you mean 'reference'"),
        ("Text", BANK | {"fees": "Text"}, "Did you mean 'fee'"),
        ("Text", BANK | {"value_date": "Text"}, "Did you mean 'value_on'"),
        ("Text", BANK | {"reference": {"form": "Text"}}, "no option 'form'"),
        ("Fees", BANK, "no column 'fee', but has 'Fees'"),
        ("Text", BANK | {"kind": {"from": "Text", "map": {"P": "payuot"}}}, "Did you mean 'payout'"),
        ("Text", BANK | {"original_amount": "Text"}, "without original_currency"),
        ("Text", BANK | {"net": {"from": "Amount", "type": "double"}}, r"net\.type is 'double'"),
    ],
)
def test_what_is_missing_or_misspelt_is_refused(entries, header, columns, message):
    with pytest.raises(TieoutError, match=message):
        entries("csv", {"a.csv": f"Date,Amount,{header}\n02/03/2026,1,2\n"}, "net", columns=columns)


@pytest.mark.parametrize("engine", ENGINES_AT_LENGTH)
def test_a_statement_from_formats_that_nobody_knows(engine, request, tmp_path):
    port = port_of(request, engine)
    project = on_engine(tmp_path, engine, port, schema="own_entries")
    sources = {
        "ledger": (
            "day,order_no,total 2026-03-02,A,100 2026-03-02,B,20 2026-03-02,B,20 2026-03-30,C,50",
            {"booked_on": "day", "reference": "order_no", "gross": "total"},
        ),
        "processor": (
            "Day,What,Order,Charged,Cost,Paid 02/03/2026,Sale,A,100,3,04/03/2026 02/03/2026,Card,B,20,1,04/03/2026 "
            "02/03/2026,Card,B,20,1,04/03/2026 03/03/2026,Rent,,-10,,04/03/2026 30/03/2026,Sale,C,50,2,",
            {
                "booked_on": {"from": "Day", "format": "%d/%m/%Y"},
                "kind": {"from": "What", "map": {"Rent": "fee"}},
                **{"reference": "Order", "gross": "Charged", "fee": "Cost", "paid_out_on": "Paid"},
            },
        ),
        "bank": ("Day,Received,Spent 2026-03-05,125,", {"booked_on": "Day", "credit": "Received", "debit": "Spent"}),
    }
    for name, (text, columns) in sources.items():
        header, *rows = (line.split(",") for line in text.split())
        project.model(f"raw_{name}", table(dict.fromkeys(header, "text"), rows))
        # Spark's local metastore holds no view of more than 32,700 characters.
        stored = "{{ config(materialized='table') }}" * (engine == "spark")
        project.model(name, call("entries", ref(f"raw_{name}"), columns=columns | EUR) + stored)
    common = {"id": "entry_id", "date": "booked_on", "currency": "currency"}
    by_reference = [{"name": "by reference", "on": ["reference"], "pick": "oldest"}]
    project.model("sales", call("match", ref("ledger"), ref("processor"), amount="gross", rules=by_reference, **common))
    project.model("batches", call("payouts", ref("processor")))
    near = {"amount": {"left": "amount", "right": "net"}, "rules": [{"name": "near", "within": "2 days"}]}
    project.model("paid", call("match", ref("batches"), ref("bank"), **near, **common))
    project.model("lines", call("statement_lines", ref("sales"), ref("paid")))
    project.model("month", call("settlement_statement", ref("lines")))
    [(results, tables)] = build_in_turn(project, [{"tieout_as_of": "2026-03-31"}], skip="^(?!month|processor)")
    assert not {name: result["message"] for name, result in results.items() if result["status"] == "error"}
    assert {row["line"]: Decimal(row["amount"]) for row in tables["month"]} == {
        **{"ledger_balance": 190, "transaction_fees": -7, "invoice_fees": -10, "cash_not_booked": -125},
        **{"adjusted_balance": 48, "not_paid_out": 48, "unexplained": 0},
    }
    assert {(row["record_type"], row["kind"]) for row in tables["processor"]} == {
        ("Sale", "sale"),
        ("Card", "other"),
        ("Rent", "fee"),
    }
