"""PayPal's, Shopify's and Square's reports. The files are invented."""

import csv
import datetime
import io
import itertools
from decimal import Decimal

import openpyxl
import pytest

from support.project import Project, run_dbt
from support.settlement_files import entries, figures, read
from tieout.base.errors import TieoutError
from tieout.sources.readers.settlement import paypal_events

__all__ = ["entries", "read"]

ACTIVITY = """Date,Time,Name,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Invoice Number,Balance,Balance Impact
03/13/2026,09:00:00,Ada,Express Checkout Payment,Completed,USD,"1,200.00",-35.10,"1,164.90",A1,O-1,"1,174.90",Credit
03/13/2026,09:30:00,Bob,General Authorization,Pending,USD,70.00,0.00,70.00,A2,O-2,"1,174.90",Memo
03/13/2026,10:00:00,Cy,Website Payment,Pending,USD,30.00,-1.00,29.00,A3,O-3,"1,174.90",Memo
03/14/2026,11:00:00,Di,Website Payment,Completed,EUR,50.00,-2.00,48.00,A4,O-4,48.00,Credit
03/14/2026,11:00:00,,General Currency Conversion,Completed,EUR,-48.00,0.00,-48.00,A5,O-4,0.00,Debit
03/14/2026,11:00:00,,General Currency Conversion,Completed,USD,51.00,0.00,51.00,A6,O-4,"1,225.90",Credit
03/15/2026,08:00:00,Ada,Payment Refund,Completed,USD,-100.00,2.90,-97.10,A7,O-1,"1,128.80",Debit
03/15/2026,14:00:00,,Payment Hold,Pending,USD,-25.00,0.00,-25.00,A8,O-1,"1,103.80",Debit
03/16/2026,07:00:00,,General Withdrawal,Pending,USD,"-1,000.00",0.00,"-1,000.00",A9,,103.80,Debit
"""
STL = """"RH",2026/03/14 02:00:00 -0700,"A","M1",011,
"FH",01
"SH",2026/03/13 00:00:00 -0700,2026/03/13 23:59:59 -0700,"M1",""
"CH","Transaction ID","Invoice ID","Transaction Event Code","Transaction Completion Date",\
"Transaction  Debit or Credit","Gross Transaction Amount","Gross Transaction Currency",\
"Fee Debit or Credit","Fee Amount","Fee Currency"
"SB","A1","O-1","T0006",2026/03/13 09:00:00 -0700,"CR",120000,"USD","DR",3510,"USD"
"SB","B2","O-1","T1107",2026/03/13 10:00:00 -0700,"DR",1000,"USD","CR",29,"USD"
"SB","B3","O-5","T0007",2026/03/13 11:00:00 -0700,"CR",500000,"JPY","DR",22000,"JPY"
"SB","B4","","T0400",2026/03/13 12:00:00 -0700,"DR",100000,"USD","",,""
"SF","USD",120000,101000,29,3510,"CR",1000,"CR",16519,"CR",1000,"CR",16519,"CR",0,"CR",0,3
"SF","JPY",500000,0,0,22000,"CR",0,"CR",478000,"CR",0,"CR",478000,"CR",0,"CR",0,1
"SC",4
"RF",4
"RC",4
"FF",4
"""
SHOPIFY = """Transaction Date,Type,Order,Payout Status,Payout Date,Payout ID,Amount,Fee,Net,\
Presentment Amount,Presentment Currency,Currency
2026-03-13 09:00:00 -0400,charge,#1,paid,2026-03-16,880011223344,1200.00,35.10,1164.90,1100.00,EUR,USD
2026-03-13 10:00:00 -0400,refund,#1,paid,2026-03-16,880011223344,-12.00,0.00,-12.00,11.00,EUR,USD
2026-03-13 11:00:00 -0400,chargeback,#0,paid,2026-03-16,880011223344,-40.00,15.00,-55.00,40.00,USD,USD
2026-03-14 12:00:00 -0400,reserved_funds,,paid,2026-03-16,880011223344,-97.90,0.00,-97.90,,,USD
2026-03-17 09:00:00 -0400,charge,#2,pending,2026-03-19,,20.00,1.00,19.00,20.00,USD,USD
"""
SQUARE = """Deposit Date,Payment Date,Type,Transaction ID,Payment ID,Collected,Fees,Deposited,Deposit ID,Location
03/16/26,03/13/26,Charge,O-1,p1,"$1,200.00",-$35.10,"$1,164.90",D1,Quay
03/16/26,03/14/26,Refund,O-1,p1,-$10.00,$0.29,-$9.71,D1,Quay
03/16/26,03/14/26,Held Funds,,,($155.19),$0.00,($155.19),D1,Quay
03/18/26,03/17/26,Refund,O-1,p1,-$10.00,$0.29,-$9.71,D2,Quay
"""
AMOUNTS = "coalesce(_reason, concat_ws(' ', kind, reference, currency, gross::double, fee::double))"


def texts(rows):
    return [text for (text,) in rows]


def without(text, *columns):
    rows = list(csv.reader(io.StringIO(text)))
    kept = io.StringIO()
    csv.writer(kept).writerows(
        [cell for cell, name in zip(row, rows[0], strict=True) if name not in columns] for row in rows
    )
    return kept.getvalue()


def payouts(scratch):
    built = scratch.build("paid", "payouts", scratch.relation(scratch.nodes["model.entries"]))
    return scratch.rows(f"select reference, booked_on::text, currency, amount::double from {built} order by all")


@pytest.mark.parametrize("lacking", [(), ("Balance Impact",), ("Balance",), ("Balance", "Balance Impact", "Net")])
def test_paypals_activity(entries, scratch, lacking):
    assert texts(entries("paypal", {"a.csv": without(ACTIVITY, *lacking)}, AMOUNTS)) == [
        *("sale O-1 USD 1200.0 35.1", "not_booked", "not_booked", "sale O-4 EUR 50.0 2.0"),
        *("conversion EUR -48.0 0.0", "conversion USD 51.0 0.0", "refund O-1 USD -100.0 -2.9"),
        *("reserve USD -25.0 0.0", "payout A9 USD -1000.0 0.0"),
    ]
    assert payouts(scratch) == [("A9", "2026-03-16", "USD", 1000)]


def test_the_running_balance_is_the_control(read):
    header, *rows = ACTIVITY.splitlines(True)
    for order in (rows, rows[::-1], sorted(rows, key=lambda row: row[20:])):
        assert figures(read("paypal", header + "".join(order))) == (6, {"EUR": "0.00", "USD": "1093.80"}, "passed")
    result = read("paypal", header + "".join(row for row in rows if ",A7," not in row))
    assert [(each["stated"], each["found"]) for each in result.json["controls"] if not each["holds"]] == [
        ("1103.80", "1200.90")
    ]
    assert read("paypal", without(ACTIVITY, "Balance")).json["control"] == "none"


@pytest.mark.parametrize("minutes", ["123456", "112233", "122223", "111111", [""] * 6])
def test_any_row_lost_between_two_others_breaks_the_balance(entries, minutes):
    nets = (10, 20, -30, 10, 5, -15)
    rows = [
        f"2026-03-13,{minute and '10:0' + minute},Website Payment,USD,{net},{balance}\n"
        for minute, net, balance in zip(minutes, nets, itertools.accumulate(nets), strict=True)
    ]
    header = "Date,Time,Type,Currency,Amount,Balance\n"
    for order in (rows, rows[::-1]):
        assert entries("paypal", {"a.csv": header + "".join(order)}, "_outcome") == [(None,)] * 6
    for lost in range(1, 5):
        with pytest.raises(TieoutError, match=r"a\.csv: its Balance column gives the USD on row"):
            entries("paypal", {"a.csv": header + "".join(rows[:lost] + rows[lost + 1 :])}, "net")


@pytest.mark.parametrize(
    ("rows", "control"),
    [
        (["10:00,100,1100", "11:00,50,750", "11:00,-50,700"], "failed"),
        (["10:00,100,1100", "10:00,50,750", "10:00,-50,700"], "failed"),
        (["10:00,100,1100", "11:00,50,1150", "11:00,0,999", "11:00,5,1155"], "failed"),
        ([",-10,0", ",-20,0"], "failed"),
        (["10:00,100,1100", "11:00,5,1155", "11:00,50,", "12:00,1,1156"], "passed"),
        (["10:00,100,", "11:00,50,"], "none"),
        (["10:00,100,", "11:00,50,150"], "none"),
    ],
)
def test_the_balance_passes_only_as_one_chain_that_was_checked(read, rows, control):
    text = "Date,Type,Currency,Time,Amount,Balance\n" + "".join(f"2026-03-13,Payment,USD,{row}\n" for row in rows)
    assert read("paypal", text).json["control"] == control


def test_the_balance_decides_on_a_pending_row(entries):
    rows = ["10:00,Website Payment,Completed,USD,10,10", "11:00,Website Payment,Pending,USD,5,15"]
    rows += ["12:00,General Withdrawal,Pending,USD,-15,15", "13:00,Mobile Payment,Completed,USD,-3,12"]
    text = "Date,Time,Type,Status,Currency,Amount,Balance\n" + "".join(f"2026-03-13,{row}\n" for row in rows)
    assert texts(entries("paypal", {"a.csv": text}, "coalesce(_reason, kind)")) == [
        "sale",
        "sale",
        "not_booked",
        "debit",
    ]


def test_a_german_download_whose_dates_need_a_format(entries):
    text = "Datum,Typ,Währung,Brutto,Gebühr,Netto\n" + '02/03/2026,Website-Zahlung,EUR,"1.200,00","-3,00","1.197,00"\n'
    assert entries("paypal", {"a.csv": text}, "_outcome") == [("rejected",)]
    select, columns = "kind, reported_on, net, _outcome", {"booked_on": {"format": "%d/%m/%Y"}}
    assert entries("paypal", {"a.csv": text}, select, columns=columns) == [
        ("sale", datetime.date(2026, 3, 2), 1197, None)
    ]


def test_paypals_words():
    kinds = {
        "reserve": "Account Hold for Open Authorization|Cancellation of Hold for Dispute Resolution|Payment Release",
        "fee": "Chargeback Fee|Fee Reversal|Payment Fee",
        "chargeback": "Chargeback Reversal|Payment Reversal",
        "payout": "Bank Deposit to PP Account|User Initiated Withdrawal|Auto-sweep|Allgemeine Abbuchung",
        "memo": "Void of Authorization|Order|Shopping Cart Item|Invoice Sent",
        "other": "General Account Correction",
    }
    translated = {
        "reserve": "Rückbuchung allgemeiner Einbehaltung|Freigegebene Zahlung"
        "|Suspension de compte pour autorisation en cours|Annulation de suspension de compte standard",
        "fee": "Rückbuchungsgebühr|Frais de rétrofacturation",
        "chargeback": "Rückbuchung|Rétrofacturation|Annulation de paiement",
        "refund": "Rückzahlung|Remboursement de paiement",
        "conversion": "Allgemeine Währungsumrechnung|Conversion de devise standard",
        "payout": "Rückbuchung von ACH-Abbuchung|Rückbuchung von ACH-Gutschrift|Allgemeine Gutschrift auf Kreditkarte"
        "|Überweisung als Zahlungsquelle|Zahlung per PayPal-Käuferkredit|Virement standard"
        "|Approvisionnement de paiement par Crédit des acheteurs PayPal",
        "memo": "Anforderung gesendet|Autorisation standard",
        "sale": "Handyzahlung|Paiement préapprouvé d'un utilisateur de facture de paiement|Paiement d'abonnement",
    }
    for kind, names in (*kinds.items(), *translated.items()):
        assert {paypal_events.kind("", name) for name in names.split("|")} == {kind}


@pytest.mark.parametrize("lacking", [(), ("Impact sur le solde",), ("Solde",), ("Solde", "Impact sur le solde")])
def test_a_french_download(entries, lacking):
    text = (
        "Date,Heure,Type,État,Devise,Avant commission,Commission,Net,Numéro de facture,Solde,Impact sur le solde\n"
        '13/03/2026,09:00,Paiement express,Terminé,EUR,"1 200,00","-3,00","1 197,00",O-1,"1 197,00",Crédit\n'
        '13/03/2026,10:00,Paiement express,Refusé,EUR,"5,00","0,00","5,00",O-2,"1 197,00",Mémo\n'
        '13/03/2026,11:00,Paiement express,En attente,EUR,"6,00","0,00","6,00",O-3,"1 197,00",Mémo\n'
        '14/03/2026,09:00,Virement standard,En attente,EUR,"-97,00","0,00","-97,00",,"1 100,00",Débit\n'
    )
    assert texts(entries("paypal", {"a.csv": without(text, *lacking)}, AMOUNTS)) == [
        *("sale O-1 EUR 1200.0 3.0", "not_booked", "not_booked", "payout EUR -97.0 0.0")
    ]


def test_a_status_that_is_not_known_needs_the_balance(entries):
    text = "Date,Time,Type,Status,Currency,Amount,Balance\n" + "".join(
        f"2026-03-13,{time},Website Payment,{status},USD,5,{balance}\n"
        for time, status, balance in (("10:00", "Completed", 5), ("11:00", "Odd", 5), ("12:00", "Odd", 10))
    )
    assert entries("paypal", {"a.csv": text}, "_reason") == [(None,), ("not_booked",), (None,)]
    assert entries("paypal", {"a.csv": without(text, "Balance")}, "_reason")[1:] == [("unknown_status",)] * 2


def detail_report(*rows):
    """A row is its id, its event code, its side, its cents and its status."""
    header = (
        "CH,Transaction ID,Invoice ID,PayPal Reference ID,PayPal Reference ID Type,Transaction Event Code,"
        "Transaction Initiation Date,Transaction Completion Date,Transaction Debit or Credit,Gross Transaction Amount,"
        "Gross Transaction Currency,Fee Debit or Credit,Fee Amount,Fee Currency,Transactional Status\n"
    )
    body = "".join("SB,{},,,,{},2026/03/13 09:00:00 -0700,,{},{},USD,,,,{}\n".format(*row.split()) for row in rows)
    footers = "".join(f"{name},{len(rows)}\n" for name in ("SF", "SC", "RF", "RC", "FF"))
    return "".join(STL.splitlines(True)[:3]) + header + body + footers


def test_the_detail_report_lists_what_moved_no_money(entries, read):
    rows = ["A T0006 CR 10000 S", "B T0006 CR 5000 D", "C T0006 CR 2000 P", "D T0006 CR 700 V", "E T1107 DR 700 S"]
    report = detail_report(*rows, "F T1300 CR 900 S", "G T0400 DR 100 P", "H T1107 DR 300 D", "G T0400 DR 100 S")
    result = read("paypal", report)
    assert (figures(result), result.json["payouts"]) == ((3, {"USD": "100.00"}, "passed"), {"USD": "-1.00"})
    assert result.json["dropped"] == {"not_booked": 4, "repeated": 1}
    later_file = "FH,02\n" + "".join(report.splitlines(True)[4:])
    assert read("paypal", later_file).json["totals"] == {"USD": "100.00"}
    files = {"0": detail_report("C T0006 CR 2000 P"), "1": detail_report("C T0006 CR 2000 S", "I T0006 CR 1 Q")}
    assert entries("paypal", files, "_reason") == [("not_booked",), (None,), ("unknown_status",)]


def test_the_settlement_report(entries, read, write, tmp_path):
    expected = ["sale O-1 USD 1200.0 35.1", "refund O-1 USD -10.0 -0.29", "sale O-5 JPY 5000.0 220.0"]
    expected.append("payout B4 USD -1000.0 0.0")
    result = read("paypal", STL)
    assert figures(result) == (3, {"JPY": "4780.00", "USD": "1155.19"}, "passed")
    assert sum(result.json["lines"].values()) == len(STL.splitlines())
    workbook = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(STL)):
        workbook.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    workbook.save(tmp_path / "in/1.xlsx")
    assert texts(entries("paypal", {}, AMOUNTS)) == expected + ["repeated"] * 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"FF",4\n', "", "cut short"),
        ('"SC",4', '"SC",5', "SC row, row 11, gives the number of rows as 5, but the file has 4"),
        ('"DR",1000,', '"CR",1000,', "gross credits in USD as 1200.00, but the file has 1210.00"),
        ('"DR",3510,', '"DR",35.10,', "fee debits in USD as 35.10, but the file has 0.00"),
        ("16519", "16500", "closing balance in USD as 165.00, but the file has 165.19"),
        (STL.splitlines(True)[9], "", "number of JPY rows as 0, but the file has 1"),
    ],
)
def test_a_settlement_report_that_was_changed(entries, old, new, message):
    with pytest.raises(TieoutError, match=message):
        entries("paypal", {"a.csv": STL.replace(old, new)}, "net")


def test_a_missing_day_and_a_split_report(read):
    later = STL.replace("03/13", "03/15").replace('"SB","', '"SB","X')
    assert "opens at 10.00 USD, but statement 2026-03-13 closed at 165.19" in " ".join(
        read("paypal", STL, later).json["gaps"]
    )
    lines = STL.splitlines(True)
    first, second = "".join(lines[:6]) + "FF,2\n", "".join(["FH,02\n", lines[3], *lines[6:-1], "FF,2\n"])
    whole = (3, {"JPY": "4780.00", "USD": "1155.19"})
    assert figures(read("paypal", first, second)) == (*whole, "none")
    assert figures(read("paypal", first + second, first + second)) == (*whole, "passed")


def test_a_payment_counts_once_in_paypals_reports(entries):
    cleared = (
        ACTIVITY.splitlines(True)[0] + "03/18/2026,10:00:00,Cy,Website Payment,Completed,USD,30,-1,29,A3,,9,Credit"
    )
    files = {"a.csv": ACTIVITY, "b.csv": STL, "c.csv": cleared}
    assert entries("paypal", files, "entry_id, _reason", "entry_id in ('A1', 'A3')") == [
        *[("A1", None), ("A3", "not_booked")],
        *[("A1", "repeated"), ("A3", None)],
    ]


def test_shopify(entries, scratch):
    assert texts(entries("shopify", {"a.csv": SHOPIFY}, f"{AMOUNTS} || ' ' || original_amount::double")) == [
        *("sale #1 USD 1200.0 35.1 1100.0", "refund #1 USD -12.0 0.0 -11.0", "chargeback #0 USD -40.0 15.0 -40.0"),
        *("reserve USD -97.9 0.0 -97.9", "sale #2 USD 20.0 1.0 20.0"),
    ]
    assert payouts(scratch) == [("880011223344", "2026-03-16", "USD", 1000)]
    later = SHOPIFY.replace("pending,2026-03-19,", "paid,2026-03-20,99")
    assert entries("shopify", {"b.csv": later}, "_row", "_outcome is null") == [(row,) for row in range(2, 7)]
    assert payouts(scratch)[1:] == [("99", "2026-03-20", "USD", 19)]


def test_only_what_a_shopify_customer_paid_has_the_orders_number(entries):
    kinds = {
        "sale #1": "charge shop_cash_credit shop_cash_credit_reversal",
        "refund #1": "refund shop_cash_refund_debit refund_failure",
        "chargeback #1": "dispute_reversal seller_protection_credit",
        "fee": "tax_adjustment_debit marketplace_sales_tax import_tax_refund customs_duty chargeback_fee referral_fee "
        "shop_cash_campaign_billing_debit shipping_other_carrier_charge_adjustment",
        "reserve": "chargeback_hold risk_withdrawal",
        "debit": "lending_capital_refund shopify_collective_debit",
        "other": "adjustment",
    }
    expected = {name: kind for kind, names in kinds.items() for name in names.split()}
    text = "Transaction Date,Type,Order,Net,Currency\n" + "".join(f"2026-03-13,{name},#1,-1,USD\n" for name in expected)
    assert dict(entries("shopify", {"a.csv": text}, "record_type, concat_ws(' ', kind, reference)")) == expected


def test_an_older_shopify_export_names_no_payout_or_currency(entries, scratch):
    files = {"a.csv": without(SHOPIFY, "Payout ID", "Currency")}
    assert set(entries("shopify", files, "currency")) == {("XXX",)}
    entries("shopify", files, "net", columns={"currency": {"sql": "'CAD'"}})
    assert payouts(scratch) == [("2026-03-16", "2026-03-16", "CAD", 1000)]


def test_square(entries, scratch):
    header, *rows = SQUARE.splitlines(True)
    files = {"a.csv": header + "".join(rows[:3]), "b.csv": header + "".join(rows[2:])}
    assert texts(entries("square", files, AMOUNTS)) == [
        *("sale O-1 USD 1200.0 35.1", "refund O-1 USD -10.0 -0.29", "reserve USD -155.19 0.0"),
        *("repeated", "refund O-1 USD -10.0 -0.29"),
    ]
    assert payouts(scratch) == [("D1", "2026-03-16", "USD", 1000), ("D2", "2026-03-18", "USD", -9.71)]


def test_squares_currency_and_a_total_row(read):
    pounds = SQUARE.replace("$", "£").replace("Deposited", "Transferred").replace("Deposit ", "Transfer ")
    assert figures(read("square", pounds)) == (4, {"GBP": "990.29"}, "none")
    assert figures(read("square", pounds + "Total,,,,,,,990.29,,\n")) == (4, {"GBP": "990.29"}, "passed")
    assert read("square", pounds + "Total,,,,,,,990.00,,\n").json["control"] == "failed"
    assert figures(read("square", SQUARE.replace("$", "")))[1] == {"XXX": "990.29"}


def test_a_currency_must_be_a_code(entries):
    assert entries("shopify", {"a.csv": SHOPIFY.replace("EUR,USD", "EUR,$", 1)}, "_reason")[0] == ("no_currency",)


@pytest.mark.slow
def test_a_cost_that_names_an_order_does_not_break_its_match(tieout, write, tmp_path):
    project = Project(tmp_path)
    project.save()
    write("ledger.csv", "Id,Date,Reference,Amount,Currency\nL1,2026-03-13,O-1,60,USD\n")
    reports = {
        "shopify": (
            "Transaction Date,Type,Order,Net,Currency",
            *("charge", "shop_cash_credit", "tax_adjustment_debit"),
        ),
        "paypal": ("Date,Type,Invoice Number,Net,Currency", "Website Payment", "Mobile Payment", "Partner Fee"),
    }
    for name, (header, *types) in reports.items():
        rows = (f"2026-03-13,{type_},O-1,{net},USD" for type_, net in zip(types, (50, 10, -4), strict=True))
        write(f"{name}.csv", "\n".join((header, *rows)))
        flags = ("--match", "--right-format", name, "--as-of", "2026-03-31")
        assert tieout("new", name, "ledger.csv", f"{name}.csv", *flags).status == 0
    process, _ = run_dbt(tmp_path, "build", "--select", *(f"+{name}__matches" for name in reports))
    for name in reports:
        assert project.sql(f"select rule from {name}__matches") == [("split capture",)] * 3, process.stdout[-3000:]


@pytest.mark.slow
def test_a_month_with_each_processor_as_a_project(tieout, write, tmp_path):
    project = Project(tmp_path)
    project.save()
    months = {
        "paypal": (ACTIVITY, "O-1", -100, [], {"conversions": 51, "reserve": 25, "not_paid_out": Decimal("93.8")}),
        "shopify": (SHOPIFY, "#1", -12, [], {"chargebacks": -40, "not_in_ledger": 20, "not_paid_out": 19}),
        "square": (SQUARE.replace("O-1", "T1"), "O-1", -10, ["--right-currency", "CAD"], {"not_in_ledger": -10}),
    }
    for name, (report, order, refund, flags, _) in months.items():
        code = "CAD" if flags else "USD"
        postings = f"L1,2026-03-13,{order},1200,{code}\nL2,2026-03-13,{order},{refund},{code}\n"
        write(f"{name}/ledger.csv", "Id,Date,Reference,Amount,Currency\n" + postings)
        write(f"{name}/bank.csv", f"Date,Amount,Description\n2026-03-17,1000.00,{name} transfer\n")
        write(
            f"{name}/report.csv",
            report,
        )
        written = tieout(
            *("new", name, f"{name}/ledger.csv", f"{name}/report.csv", "--match", "--right-format", name),
            *("--bank", f"{name}/bank.csv", "--as-of", "2026-03-31", *flags),
        )
        assert written.status == 0, written.err
    process, results = run_dbt(tmp_path, "build", "--select", *(f"+{name}__statement" for name in months))
    assert {result["status"] for result in results.values()} <= {"success", "pass", "warn"}, process.stdout[-3000:]
    for name, (*_, expected) in months.items():
        lines = dict(project.sql(f"select line, amount from {name}__statement where currency <> 'EUR'"))
        expected |= {"cash_not_booked": -1000, "unexplained": 0}
        assert {line: lines.get(line) for line in expected} == expected
