"""Stripe's and Adyen's less common rows, and their reports as a spreadsheet saves them."""

import datetime
from decimal import Decimal

import pytest

from support.settlement_files import ADYEN, BATCHES, STRIPE, entries, figures, read
from tieout.sources.readers.settlement import spellings

__all__ = ["entries", "read"]

PAYOUTS = "payout_id,effective_at,currency,gross,fee,net,reporting_category,description\n"
SUMMARY = "reporting_category,currency,count,gross,fee,net\ncharge,usd,9,500,15,485\nrefund,usd,1,-30,0,-30\n"


def test_a_positive_payout_is_drawn_from_the_bank(read):
    rows = "txn_1,2026-05-01,usd,-80,0,-80,refund,\ntxn_2,2026-05-02,usd,80,0,80,payout,\n"
    assert read("stripe", STRIPE + rows).json["payouts"] == {"USD": "80.00"}
    assert read("stripe", STRIPE + rows.splitlines()[1]).json["payouts"] == {"USD": "80.00"}


def test_the_report_of_payouts_has_the_banks_signs(entries):
    rows = "po_1,2026-05-01,usd,50,0,50,payout,\npo_2,2026-05-02,usd,-8,0,-8,payout,\n"
    rows += "po_1,2026-05-03,usd,-50,0,-50,payout_reversal,\n"
    assert entries("stripe", {"a.csv": PAYOUTS + rows}, "net") == [(-50,), (8,), (50,)]


def test_a_positive_payout_that_foots_its_batch_is_paid_out(entries):
    rows = "txn_1,2026-05-01,usd,10,1,9,charge,po_1\ntxn_2,2026-05-02,usd,9,0,9,payout,po_1\n"
    rows += "txn_3,2026-05-03,usd,-4,0,-4,refund,po_2\ntxn_4,2026-05-04,usd,4,0,4,payout,po_2\nTotal,,usd,1,1,0,,\n"
    assert entries("stripe", {"a.csv": STRIPE + rows}, "net") == [(9,), (-9,), (-4,), (4,)]


def test_the_export_of_one_payout(entries):
    header = "Type,ID,Created,Amount,Currency,Converted Amount,Fees,Net,Converted Currency\n"
    files = {
        "a.csv": f"{header}Charge,ch_1,2026-05-01 10:00,100,usd,92,2.92,89.08,eur\n"
        "Refund,ch_1,2026-05-02 10:00,-5,eur,-5,0,-5,eur\n",
        "b.csv": (
            f"{header}Refund,ch_1,2026-05-09 10:00,-5,eur,-5,0,-5,eur\nStripe "
            "Fee,,2026-05-09 10:00,-1,eur,-1,0,-1,eur\n"
        ),
    }
    assert entries(
        "stripe", files, "kind, currency, gross, original_currency, original_amount", "_outcome is null"
    ) == [
        ("sale", "EUR", 92, "USD", 100),
        *[("refund", "EUR", -5, "EUR", -5)] * 2,
        ("fee", "EUR", -1, "EUR", -1),
    ]


def test_a_list_of_payments_is_not_taken_for_what_settled(entries):
    rows = "ch_1,10,0.00,usd,1,Paid\nch_2,10,0.00,usd,0,Failed\nch_3,10,4.00,usd,1,Paid\n"
    assert entries("stripe", {"a.csv": "id,Amount,Amount Refunded,Currency,Fee,Status\n" + rows}, "_reason") == [
        (None,),
        *[("not_settled",)] * 2,
    ]


def test_kinds_in_the_balance_history(entries):
    rows = {
        "adjustment,du_1,": "chargeback",
        "adjustment,ch_1,Chargeback withdrawal for ch_1": "chargeback",
        "Adjustment,,Chargeback reversal for ch_1": "chargeback",
        "adjustment,re_1,": "refund",
        "adjustment,,Goodwill": "other",
        "charge,ch_2,Dispute handbook": "sale",
        "topup,tu_1,": "payout",
    }
    content = "id,Type,Source,Description,Net,Currency\n" + "".join(
        f"txn_{n},{row},5,usd\n" for n, row in enumerate(rows)
    )
    assert entries("stripe", {"a.csv": content}, "kind") == [(kind,) for kind in rows.values()]


def test_a_summarys_total_is_its_control(read):
    result = read("stripe", SUMMARY + "total,usd,10,470,15,455\n")
    assert (figures(result), result.json["lines"]["trailer"]) == ((2, {"USD": "455.00"}, "passed"), 1)
    assert read("stripe", SUMMARY + "total,usd,11,480,15,465\n").json["control"] == "failed"
    assert read("stripe", SUMMARY + "charge,eur,1,9,1,8\ntotal,usd,10,470,15,455\n").json["control"] == "none"


def test_adyens_payments_to_others_its_corrections_and_a_payout_that_came_back(read, entries, scratch):
    rows = [
        "P2,W-1,2026-05-05,PaidOut,M2,EUR,10.00,,1,EUR,10.20,,.20",
        "P2,W-1,2026-05-06,PaidOutReversed,M2,EUR,,10.00,1,EUR,,10.00,",
        ",,2026-05-06,ManualCorrected,By support,,,,,EUR,1.00,,",
        ",,2026-05-06,ManualCorrected,By support,,,,,EUR,,3.00,",
        ",,2026-05-06,BankInstructionReturned,TX7XT batch 7,,,,,EUR,,42.10,",
        ",,2026-05-07,MerchantPayout,TX8XT batch 8,,,,,EUR,43.90,,",
    ]
    content = ADYEN + BATCHES[7] + "".join(f"{row},8\n" for row in rows)
    result = read("adyen", content)
    assert (figures(result), result.err) == ((6, {"EUR": "43.90"}, "passed"), "")
    assert entries("adyen", {"0": content}, "kind, reference, gross::double", "batch = '8'") == [
        *(("debit", "W-1", -10), ("debit", "W-1", 10), ("debit", None, -1), ("credit", None, 3)),
        *(("payout", "TX7XT", 42.1), ("payout", "TX8XT", -43.9)),
    ]
    batches = scratch.build("batches", "payouts", scratch.relation(scratch.nodes["model.entries"]))
    assert scratch.rows(f"select amount::double from {batches} order by booked_on") == [(42.1,), (-42.1,), (43.9,)]


def test_money_paid_in_to_adyen_is_cash(read, entries, scratch):
    payin = ",,2026-05-02 03:00:00,MerchantPayin,Top-up,,,,,EUR,,20.00,,8\n"
    content = ADYEN + "P1,A-1,2026-05-01 09:00:00,Refunded,R1,EUR,40.00,,1,EUR,40.00,,,8\n" + payin * 2
    result = read("adyen", content)
    assert (figures(result), result.json["payouts"]) == ((1, {"EUR": "-40.00"}, "passed"), {"EUR": "40.00"})
    entries("adyen", {"0": content}, "net")
    batches = scratch.build("batches", "payouts", scratch.relation(scratch.nodes["model.entries"]))
    assert scratch.rows(f"select amount from {batches}") == [(-20,), (-20,)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        *[
            (text, {}, "-1234.5")
            for text in ("(1,234.50)", "($1,234.50)", "$ (1,234.50)", "-$1,234.50", "1234.50-", "−1234.5")
        ],
        *[(text, {}, "1234.5") for text in ("1.234,50 €", "1\u00a0234,50", "CHF 1'234.50", "+1234,5")],
        ("$ -", {}, "0"),
        ("1,234,567", {}, "1234567"),
        ("1,23,456.00", {}, "123456"),
        ("6.7E-03", {}, "0.0067"),
        ("0,125", {}, "0.125"),
        ("1.234", {}, "1.234"),
        ("1,234", {"beside": "0,50"}, "1.234"),
        ("1,234", {"beside": "2,399.33"}, "1234"),
        ("1.234", {"beside": "2.399,33"}, "1234"),
        ("-8.000E+01", {}, "-80"),
        ("1,234", {"is_whole": True}, "1234"),
        ("1.234", {"beside": "0,50", "is_whole": True}, "1234"),
        ("1.234", {"beside": "0,50"}, None),
        *[
            (text, {}, None)
            for text in ("1,234", "(-5)", "(5", "--5", "1.2E+07", "12 34", "1,2,3", "$", "###", "5%", "٣")
        ],
    ],
)
def test_amounts(text, options, expected):
    marks = spellings.marks_in(options.get("beside", ""))
    assert spellings.amount(text, marks, is_whole="is_whole" in options) == (expected and Decimal(expected))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["46143.375", "46143,99999999", "46144"], ["2026-05-01", "2026-05-02", "2026-05-02"]),
        (["5/1/2026 9:00", "5/14/2026 3:00:00 PM"], ["2026-05-01", "2026-05-14"]),
        (["01.05.2026 09:00", "14.05.2026 15:00"], ["2026-05-01", "2026-05-14"]),
        (["1-May-26", "May 2, 2026", "2026/5/3"], ["2026-05-01", "2026-05-02", "2026-05-03"]),
        (["5/1/2026 9:00", "5/2/2026 9:00"], ["unclear_date_order"] * 2),
        (["14/5/2026", "5/14/2026", "5/1/2026"], ["unclear_date_order"] * 3),
        (["14/05/26"], ["unclear_date_order"]),
    ],
)
def test_dates(entries, written, expected):
    content = STRIPE + "".join(f'txn_{n},"{text}",usd,(5.00),$-,(5.00),refund,\n' for n, text in enumerate(written))
    assert entries("stripe", {"a.csv": content}, "coalesce(_reason, cast(booked_on as text))") == [
        (day,) for day in expected
    ]


def test_a_batch_with_serial_dates_is_reported_on_its_last_day(entries):
    content = BATCHES[7].replace("2026-05-01 09:00:00", "46143.375").replace("2026-05-04 03:00:00", "46146.125")
    assert (
        entries("adyen", {"a.csv": ADYEN + content}, "reported_on, paid_out_on")
        == [(datetime.date(2026, 5, 4),) * 2] * 3
    )


@pytest.mark.parametrize("written", ["1128.0", '"1,128"', "1\u00a0128"])
def test_a_batch_number_saved_as_a_figure(entries, written):
    assert entries("adyen", {"a.csv": ADYEN + BATCHES[7].replace(",7\n", f",{written}\n")}, "batch") == [("1128",)] * 3


def test_references_that_a_spreadsheet_shortened_cannot_match(entries, read):
    content = ADYEN + BATCHES[7].replace("A-1", "8.81477E+15")
    assert "row 2: a spreadsheet has cut Merchant Reference to '8.81477E+15'" in read("adyen", content).err
    assert entries("adyen", {"0": content}, "reference", "kind <> 'payout'") == [(None,), (None,)]
