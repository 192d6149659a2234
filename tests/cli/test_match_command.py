"""`tieout match`, and a month's way through `review`, `decide` and `sign`."""

import csv
import random
import re
import shlex
import shutil
from decimal import Decimal

import openpyxl
import pytest

from benchmark.months import STYLES, Months, scores
from support import manual
from support.project import ROOT, Project, run_dbt

LEDGER = """Entry,Date,Payee,Reference,Debit,Credit
0,2026-03-01,Opening balance,,1000.00,
1,2026-03-02,Ash Joinery Ltd,INV-4101,200.00,
2,2026-03-03,=Oak Haulage,INV-4102,310.00,
3,2026-03-30,Elm Opticians,7001,,45.00
"""
BANK = """Date,Description,Amount,Balance
2026-03-31,SERVICE CHARGE,-5.00,1502.50
2026-03-05,FPI OAK HAULAGE 4102,307.50,1507.50
2026-03-03,FPI ASH JOINERY,200.00,1200.00
"""
APRIL_LEDGER = (
    "Entry,Date,Payee,Reference,Debit,Credit\n1,2026-04-02,Bank charges,,,5.00\n2,2026-04-02,Oak Haulage,,,2.50\n"
)
APRIL_BANK = "Date,Description,Amount,Balance\n2026-04-06,CHEQUE 007001,-45.00,1457.50\n"
PEOPLE = ("--prepared-by", "preparer", "--approved-by", "controller")


def lines_of(found):
    return {row["line"]: Decimal(row["amount"]) for row in found["statement"] if Decimal(row["amount"])}


def records(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def answer(path, **cells):
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    for name, value in cells.items():
        book.active.cell(2, header.index(name) + 1, value)
    book.save(path)


@pytest.fixture
def march(write):
    return write("ledger.csv", LEDGER), write("bank.csv", BANK)


@pytest.mark.parametrize(
    "style", ["british", *(pytest.param(name, marks=pytest.mark.slow) for name in ("german", "american"))]
)
def test_two_months_in_a_banks_style(tieout, tmp_path, style):
    months = Months(STYLES[style], 900, seed=5)
    for month, day, carried in ((3, "2026-03-31", ["--opening", "5000"]), (4, "2026-04-30", ["--after", "3"])):
        books, bank = (
            sum(row.amount for row in rows if row.day.month <= month) for rows in (months.books, months.bank)
        )
        flags = "--as-of", day, f"--right-closing={bank + 5000}", "--out", month, "--json"
        found = tieout("match", *months.write(tmp_path, month), *flags, *carried).json
        precision, recall, with_suggestions = scores(tmp_path / str(month), months.links(month), months.links())
        assert (precision >= 0.99, recall >= 0.95, with_suggestions >= 0.98) == (True, True, True)
        lines = lines_of(found)
        assert (lines["book_balance"] - 5000, lines["bank_balance"] - 5000) == (books, bank)
        assert "unexplained" not in lines and found["warnings"] == []


@pytest.mark.slow
def test_row_order_changes_nothing(tieout, tmp_path):
    paths = Months(STYLES["american"], 600, seed=2).write(tmp_path, 3)
    results = []
    for out in ("sorted", "shuffled"):
        assert tieout("match", *paths, "--out", out, "--closing", "5000").status == 1
        tables = [
            records(tmp_path / out / f"{name}.csv") for name in ("matches", "suggestions", "statement", "journal")
        ]
        results.append([[row | {"_row": ""} for row in rows] for rows in tables])
        for path in paths:
            header, *lines = path.read_text(encoding="utf-8").splitlines()
            path.write_text("\n".join([header, *random.Random(1).sample(lines, len(lines))]), encoding="utf-8")
    assert results[0] == results[1] and all(results[0])


@pytest.mark.slow
def test_from_two_files_to_the_next_month(tieout, march, write, tmp_path):
    command = (
        "match",
        *march,
        "--out",
        "march",
        "--json",
        "--accounts",
        write("accounts.csv", "line,account\nfees,7900\n"),
    )
    found = tieout(*command, "--html", "march.html", "--xlsx", "march.xlsx").json
    assert (found["roles"]["left"]["in"], found["control"]["right"], found["notes"]) == (["Debit"], "passed", [])
    assert lines_of(found)["other_receipts"] == Decimal("307.50")
    assert "a fee of 2.50 taken off" in (tmp_path / "march.html").read_text()
    assert "amounts differ by 2.50" in tieout("explain", "march", "2").out

    assert tieout("review", "march", "review.xlsx").status == 0
    assert openpyxl.load_workbook(tmp_path / "review.xlsx").active["H2"].data_type == "s"
    answer(tmp_path / "review.xlsx", accept="Yes", right_amount=310)
    tieout("decide", "march", "review.xlsx", *PEOPLE).fails_with("row 2", "right_amount was edited")
    answer(tmp_path / "review.xlsx", right_amount=307.5)
    tieout("decide", "march", "review.xlsx", "--prepared-by", "one", "--approved-by", "ONE").fails_with(
        "another person"
    )
    tieout("review", "march", "review.xlsx").fails_with("holds answers")
    write("ledger.csv", LEDGER.replace("03-03,=Oak", "03-04,=Oak"))
    tieout(*command)
    tieout("decide", "march", "review.xlsx", *PEOPLE).fails_with("has changed")
    write("ledger.csv", LEDGER)
    tieout(*command)
    assert "Added 1 decision" in tieout("decide", "march", "review.xlsx", *PEOPLE).out
    assert "nothing new" in tieout("decide", "march", "review.xlsx", *PEOPLE).out
    tieout("sign", "march", *PEOPLE).fails_with("decisions.csv is new since the match")

    assert lines_of(tieout(*command).json) == {
        "bank_balance": Decimal("1502.50"),
        "outstanding_payments": -45,
        "adjusted_bank_balance": Decimal("1457.50"),
        "book_balance": 1465,
        "fees": -5,
        "differences": Decimal("-2.50"),
        "adjusted_book_balance": Decimal("1457.50"),
    }
    journal = [
        (row["entry"], row["account"], row["debit"], row["credit"]) for row in records(tmp_path / "march/journal.csv")
    ]
    assert journal == [
        ("1", "Bank", "", "2.50"),
        ("1", "Suspense", "2.50", ""),
        ("2", "7900", "5.00", ""),
        ("2", "Bank", "", "5.00"),
    ]
    assert tieout("sign", "march", *PEOPLE).status == 0

    signed = (tmp_path / "march/statement.csv").read_bytes()
    write("ledger.csv", LEDGER.replace(",45.00", ",54.00"))
    assert "left 3: amount was -45.00 and is -54.00" in tieout(*command).json["changes_since_signing"]
    assert (tmp_path / "march/statement.csv").read_bytes() == signed

    april = ("match", "april_ledger.csv", write("april_bank.csv", APRIL_BANK), "--after", "march", "--json")
    write("april_ledger.csv", APRIL_LEDGER)
    outcome = tieout(*april)
    assert (outcome.status, outcome.json["left"], outcome.json["right"]) == (0, {"matched": 3}, {"matched": 3})
    # An export of the year to date has March again, and one row of it is no longer as it was signed.
    write(
        "april_ledger.csv",
        LEDGER.replace("200.00", "20.00")
        + APRIL_LEDGER.partition("\n")[2].replace("\n2,", "\n12,").replace("1,", "11,", 1),
    )
    found = tieout(*april).json
    assert (found["reasons"]["left"]["closed_month"], found["balances"]) == (2, False)
    assert "1 row of the books new or changed in the month that closed on 2026-03-31" in found["warnings"]
    write("march/closing.csv", "")
    tieout(*april).fails_with("closing.csv changed after the month was signed")


def test_the_unexplained_difference_is_not_plugged(tieout, march):
    outcome = tieout("match", *march, "--left-closing", "1465.01", "--out", "march", "--json")
    assert (outcome.status, lines_of(outcome.json)["unexplained"]) == (1, Decimal("-0.01"))
    tieout("sign", "march", *PEOPLE).fails_with("unexplained difference")


@pytest.mark.parametrize(
    ("bank", "words"),
    [
        (
            BANK.replace("2026-03-05,FPI OAK HAULAGE 4102,307.50,1507.50\n", ""),
            ["running balance", "row 2 of bank.csv"],
        ),
        (BANK.replace(",1507.50", ",").replace("307.50", "370.50"), ["running balance", "does not add up on"]),
        ("Date,Day,Text,Amount\n2026-03-03,2026-03-04,x,1\n", ["right side", "'Date' or 'Day'", "--right-date"]),
        ("Date,Text,Gross,Tax\n2026-03-03,x,1.50,0.20\n", ["'Gross' or 'Tax'", "--right-amount"]),
        ("Date,Text,Amount,Debit,Credit\n2026-03-03,x,1,,1\n", ["'Amount', or 'Credit' and 'Debit'"]),
        ("Date,Text,Amount\n03/04/2026,x,1\n", ["day or the month first"]),
        (
            "Date,Text,Amount,Currency\n2026-03-03,x,1,EUR\n2026-03-03,x,1,USD\n",
            ["several currencies", "--left-currency"],
        ),
        ("Date,Text,Amount EUR,Currency\n2026-03-03,x,1,USD\n", ["seems to be in EUR", "--right-currency EUR"]),
        ("Date,Text,Amount\n", ["has no rows"]),
    ],
)
def test_it_stops_rather_than_guess(tieout, march, write, bank, words):
    write("bank.csv", bank)
    tieout("match", *march).fails_with(*words)


@pytest.mark.parametrize(
    "bank",
    [
        "When,Who,Debit,Credit\n2026-03-31,SERVICE CHARGE,-5.00,\n2026-03-03,FPI ASH JOINERY,,200.00\n",
        "Date,Text,Amount\n2026-03-31,SERVICE CHARGE,5.00 DR\n2026-03-03,FPI ASH JOINERY,200.00 CR\n",
    ],
)
def test_signs_as_banks_write_them_under_rules_of_ones_own(tieout, march, write, bank):
    write("bank.csv", bank)
    rules = tieout("match", "--print-rules").out
    kept = re.search(r"- name: name\n(?:  .*\n)*", rules)[0].replace("name: name", "name: mine")
    found = tieout("match", *march, "--rules", write("rules.yml", kept), "--right-closing", "1195", "--json").json
    assert (found["reasons"]["right"]["mine"], lines_of(found)["fees"]) == (1, -5)


@pytest.mark.slow
def test_the_same_as_a_project(tieout, march, write, tmp_path):
    project = Project(tmp_path)
    project.save()
    assert tieout("new", "cash", *march, "--match", "--as-of", "2026-03-31").status == 0

    def build(*flags):
        process, results = run_dbt(tmp_path, "build", *flags)
        assert {result["status"] for result in results.values()} <= {"success", "pass", "warn"}, process.stdout[-3000:]
        assert flags or ("WARN=0" in process.stdout) == (tieout("report").status == 0)
        return dict(project.sql("select line, amount from cash__statement where amount <> 0"))

    assert build() == lines_of(tieout("match", *march, "--json").json)
    assert "matched by" in tieout("explain", "cash", "1").out
    assert tieout("report", "--html", "report.html").status == 1
    assert "outstanding payments" in (tmp_path / "report.html").read_text()
    tieout("review", "cash", "review.xlsx")
    answer(tmp_path / "review.xlsx", accept="x")
    write("bank.csv", BANK + "\n")
    tieout("decide", "cash", "review.xlsx", *PEOPLE).fails_with("changed since the build")
    write("bank.csv", BANK)
    assert tieout("decide", "cash", "review.xlsx", *PEOPLE).status == 0
    assert build()["differences"] == Decimal("-2.50")
    assert "carried=ref('cash__closed_2026_03_31')" in tieout("sign", "cash", *PEOPLE).out

    write("ledger.csv", APRIL_LEDGER)
    write("bank.csv", APRIL_BANK)
    matched = tmp_path / "models/cash/cash__matched.sql"
    matched.write_text(matched.read_text().replace("decisions=", "carried=ref('cash__closed_2026_03_31'), decisions="))
    project.model("cash/cash__statement", "{{ tieout.bank_reconciliation(ref('cash__matched')) }}")
    assert set(build("--vars", "{tieout_as_of: 2026-04-30}").values()) == {Decimal("1457.50")}


@pytest.mark.slow
def test_a_processors_month_as_a_project(tieout, tmp_path):
    project = Project(tmp_path)
    project.save()
    shutil.copytree(ROOT / "exports/settlement", tmp_path / "exports")
    written = tieout(
        *("new", "shop", "exports/ledger.csv", "exports/adyen/*.csv", "--match", "--right-format", "adyen"),
        *("--bank", "exports/bank_*.xml", "--bank-format", "camt053", "--as-of", "2026-03-31"),
        *("--left-amount", "amount_eur", "--left-currency", "EUR"),
    )
    assert written.status == 0, written.err
    process, results = run_dbt(tmp_path, "build")
    assert {result["status"] for result in results.values()} == {"success", "pass", "warn"}, process.stdout[-3000:]
    lines = dict(project.sql("select line, amount from shop__statement"))
    total = sum(
        Decimal(row["amount_eur"]) for row in records(tmp_path / "exports/ledger.csv") if row["posted_on"] < "2026-04"
    )
    assert (lines["ledger_balance"], lines["unexplained"]) == (total, 0)
    assert lines["transaction_fees"] < 0 < lines["cash_in_transit"]


@pytest.mark.slow
def test_the_manuals_page(tieout, tmp_path):
    shutil.copytree(ROOT / "exports/bank", tmp_path, dirs_exist_ok=True)
    for command in manual.examples((ROOT / "docs/bank.md").read_text()):
        if isinstance(command, manual.File):
            (tmp_path / command.path).write_text(command.text)
            continue
        outcome = tieout(*shlex.split(command.line)[1:])
        assert outcome.status < 2, outcome.err
        assert manual.shows(command.shown, outcome.out), outcome.out
        if command.line.startswith("tieout review"):
            answer(tmp_path / "review.xlsx", accept="yes")
    assert (tmp_path / "march/signed.json").is_file()
