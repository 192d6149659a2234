"""OFX and QFX downloads."""

import re
from decimal import Decimal

import pytest

from support.bank_files import control, counted, ofx, transaction
from support.settlement_files import entries, figures, gaps, read

__all__ = ["entries", "read"]

PLAIN = ofx(1, 9, (4, "-3.20", "F1", "<NAME>Café &amp; B&NOTT<MEMO>1 < 2"))
CLOSED = re.sub(r"<(\w+)>((?:[^<\n]|< )+)", r"<\1>\2</\1>", PLAIN[PLAIN.index("<OFX>") :])


def test_every_form_gives_the_same_row(entries):
    card = PLAIN.replace("STMTRS", "CCSTMTRS").replace("BANKACCTFROM", "CCACCTFROM")
    forms = [
        PLAIN.encode("cp1252"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("</STMTTRN>", "").replace("\n", "\r\n").encode(),
        re.sub(r"</?\w+>", lambda tag: f"\n{tag[0].lower()}", PLAIN).encode(),
        PLAIN.replace("-3.20", "-3,2").replace("20260504", "20260504233000.000[-8:PST]").encode(),
        PLAIN.replace("<MEMO>", "<BANKACCTTO><ACCTID>9</BANKACCTTO><CHECKNUM><MEMO>").encode(),
        card.encode(),
        f'<?xml version="1.0" encoding="ISO-8859-1"?><?OFX OFXHEADER="200"?>{CLOSED}'.encode("latin-1"),
        CLOSED.replace("1 < 2", "<![CDATA[1 < 2]]><!-- <TRNAMT>1 -->").replace("<BALAMT>", "<BALAMT/>").encode(),
    ]
    files = {str(n): form.replace(b"111", b"%d" % n) for n, form in enumerate(forms)}
    assert entries("ofx", files, "account, booked_on::text, net, currency, description, _outcome") == [
        (str(n), "2026-05-04", Decimal("-3.2"), "USD", "Café & B&NOTT 1 < 2", None) for n in range(len(forms))
    ]


def test_the_cash_of_an_investment_account(entries, read):
    cash = f"<INVBANKTRAN>{transaction(5, '-40.00', 'A1')}<SUBACCTFUND>CASH</INVBANKTRAN>"
    trade = "<INCOME><INVTRAN><FITID>T1<MEMO>Dividend</INVTRAN><TOTAL>3<CURRENCY><CURSYM>EUR</CURRENCY></INCOME>"
    account = (
        "<OFX><INVSTMTRS><CURDEF>USD<INVACCTFROM><BROKERID>example.com<ACCTID>7</INVACCTFROM>"
        "<INVTRANLIST><DTSTART>20260501<DTEND>20260531{}</INVTRANLIST><INVPOSLIST></INVPOSLIST></INVSTMTRS></OFX>"
    )
    for lines, figure in (("", (0, {})), (cash, (1, {"USD": "-40.00"}))):
        result = read("ofx", account.format(lines))
        assert (figures(result), result.json["unread"]) == ((*figure, "none"), [])
    files = {"0": account.format(trade + cash.replace("</STMTTRN>", "") + trade)}
    assert entries("ofx", files, "account, currency, net, description") == [("7", "USD", -40, "Bakery")]


def corrects(fitid, action):
    return f"<CORRECTFITID>{fitid}<CORRECTACTION>{action}"


DOWNLOADS = {
    "overlap": ([ofx(1, 5, (4, 1, "A")), ofx(3, 9, (4, 1, "A", "<NAME>Reworded"), (4, 1, "B"))], [1, 1]),
    "one FITID for all": ([ofx(1, 5, (4, 1, "A"), (4, 1, "A"), (4, 2, "A"))], [1, 1, 2]),
    "numbered from 1": ([ofx(1, 5, (4, 1, "1")), ofx(6, 9, (7, 1, "1"))], [1, 1]),
    "no FITID": ([ofx(1, 5, (4, 1, "")), ofx(1, 9, (4, 1, ""), (4, 1, ""))], [1, 1]),
    "twice in a file": ([ofx(1, 5, (4, 1, "A")) * 2], [1]),
    "replaced": ([ofx(1, 5, (4, 1, "A")), ofx(6, 9, (4, 2, "B", corrects("A", "REPLACE")))], [2]),
    "replaced in place": ([ofx(1, 5, (4, 1, "A")), ofx(6, 9, (4, 2, "A", corrects("A", "REPLACE")))], [2]),
    "deleted": ([ofx(1, 5, (4, 1, "A"), (4, 3, "C")), ofx(6, 9, (4, 1, "B", corrects("A", "DELETE")))], [3]),
    "a tip is added": ([ofx(1, 5, (4, -10, "A")), ofx(1, 9, (4, -12, "A"))], [-12]),
    "dated anew": ([ofx(1, 5, (4, 1, "A")), ofx(1, 9, (5, 1, "A"))], [1]),
    "pending": ([ofx(1, 5, (4, 1, "A"), "<STMTTRNP><DTTRAN>20260505<TRNAMT>-9</STMTTRNP>")], [1]),
    "balances follow on": ([ofx(1, 5, (4, 1, "A"), balance=11), ofx(6, 9, (7, 2, "B"), balance=13)], [1, 2]),
    "twice in a day": ([ofx(1, 4, (4, 1, "A"), balance=11), ofx(1, 4, (4, -1, "B"), (4, 1, "A"), balance=10)], [-1, 1]),
    "a later balance": (
        [ofx(1, 5, (4, 1, "A"), balance=99).replace("F>20260505", "F>20260520"), ofx(6, 9, balance=13)],
        [1],
    ),
}


def test_each_transaction_counts_once(entries, scratch):
    assert counted(entries, "ofx", DOWNLOADS) == {name: nets for name, (_, nets) in DOWNLOADS.items()}
    assert gaps(scratch) == []


def test_the_ledger_balance_shows_a_missing_download(read):
    result = read("ofx", ofx(1, 3, (2, 1, "A"), balance=11), ofx(7, 9, (7, 2, "C"), balance=20))
    assert figures(result) == (2, {"USD": "3.00"}, "none")
    (gap,) = result.json["gaps"]
    assert "opens at 18.00 USD" in gap


def test_currencies_and_bad_values(entries):
    lines = [
        (4, "-10.005", "A", "<CURRENCY><CURRATE>3.3<CURSYM>KWD</CURRENCY><CHECKNUM>12"),
        (4, "-11", "B", "<ORIGCURRENCY><CURRATE>1.1<CURSYM>EUR</ORIGCURRENCY><CHECKNUM>000"),
        (4, "1,234", "C"),
        (4, "-", "D"),
        (4, "1", "E", "<TRNAMT>2"),
        (32, "1", "F"),
    ]
    select = "currency, net, original_currency, reference, _reason"
    assert entries("ofx", {"a": ofx(1, 9, *lines)}, select) == [
        ("KWD", Decimal("-10.005"), "KWD", "12", None),
        ("USD", -11, "EUR", None, None),
        *[("USD", None, None, None, "not_a_number")] * 3,
        ("USD", None, None, None, "not_a_date"),
    ]


@pytest.mark.parametrize("content", [PLAIN.partition("20<FITID>")[0], PLAIN[:-7], PLAIN[:-90] + PLAIN], ids=range(3))
def test_a_cut_file_fails(tmp_path, content):
    assert control(tmp_path, "ofx", content) == "failed"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (PLAIN.replace("0<SEVERITY>INFO", "15500<SEVERITY>ERROR<MESSAGE>Wrong PIN"), "error 15500 Wrong PIN"),
        (PLAIN.replace("STMTRS", "LOANSTMTRS"), "no bank or credit-card statement"),
        (PLAIN.replace("<STMTTRN>", ""), "an amount is in no STMTTRN"),
        (f"<OFX>{transaction(4, 1, 'A')}</OFX>", "in no STMTRS"),
        ("<html>Please log in</html>", "no OFX file"),
    ],
    ids=range(5),
)
def test_what_is_no_statement(read, content, words):
    read("ofx", content).fails_with(words)


def test_match_needs_no_options(tieout, write, tmp_path):
    write("books.csv", "id,date,amount,text\n1,2026-05-04,-3.20,Cafe\n")
    write("bank.qfx", PLAIN)
    balances = "--closing", "96.80"
    assert tieout("match", "books.csv", "bank.qfx", "--as-of", "2026-05-31", "--out", "may", *balances).status == 0
    assert "F1" in (tmp_path / "may/matches.csv").read_text()


def test_a_ledger_balance_is_the_banks_closing_and_no_control(tieout, write):
    write("books.csv", "id,date,amount,text\n1,2026-05-04,-3.20,Bakery\n")
    write("bank.qfx", ofx(1, 31, (4, "-3.20", "F1"), balance="96.80"))
    found = tieout("match", "books.csv", "bank.qfx", "--as-of", "2026-05-31", "--left-opening", "100", "--json").json
    assert (found["balances"], found["control"]["right"]) == (True, "none")
