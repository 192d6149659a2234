"""A bank reconciliation as a page and a workbook."""

import json
import re
import shutil
from decimal import Decimal
from html import unescape
from pathlib import Path

import openpyxl
import pytest

from support import warm
from support.engines import SERVERS_AT_LENGTH, on_engine, port_of
from support.project import ROOT, Project, call, ref, results_in, run_dbt, table
from tieout.report.cover import Cover

MARCH = ("match", "ledger.csv", "bank.csv", "--as-of", "2026-03-31")
APRIL = ("match", "ledger_april.csv", "bank_april.csv", "--as-of", "2026-04-30", "--after", "march")
FILES = ("--html", "r.html", "--xlsx", "r.xlsx")
PEOPLE = ("--prepared-by", "Ann <Ames>", "--approved-by", "=Bo Birk")
OPENING = "100,2026-03-01,Opening balance,,,12000.00,\n"
NAMES = ("--company", "Larch & Sons", "--account", "Current 4471")


@pytest.fixture(autouse=True)
def exports(tmp_path):
    shutil.copytree(ROOT / "exports/bank", tmp_path, dirs_exist_ok=True)


def words(pattern="<main>.*</main>"):
    found = re.search(pattern, Path("r.html").read_text(encoding="utf-8"), re.DOTALL)[0]
    return " ".join(unescape(re.sub("<[^>]+>", " ", found)).split())


def heading():
    return words('<h1 tabindex="-1"><a.*?</h1>')


def sheets(path="r.xlsx"):
    found = {}
    for sheet in openpyxl.load_workbook(path):
        header, *rows = sheet.values
        found[sheet.title.lstrip("0123456789 ")] = [dict(zip(header, row, strict=True)) for row in rows]
    return found


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def test_every_row_is_there_with_its_partner_or_what_failed(tieout):
    assert tieout(*MARCH, *FILES, *NAMES).status == 1
    assert heading() == "Larch & Sons, Current 4471 ✓ Ties at 15,356.50"
    assert 'class="page month balanced"' in Path("r.html").read_text()
    assert "2 rows need attention: 2 settled short" in words() and "This statement is not signed." in words()
    book = sheets()
    matched = {(row["side"], row["id"]): (row["partner"], row["matched by"]) for row in book["Matched rows"]}
    assert len(matched) == 10
    assert matched["books", "107"] == ("6", "Same amount and reference")
    assert matched["bank", "4"] == ("103 and 1 more", "One payment for one party's rows of a day")
    assert {row["id"]: (row["reference"], row["what failed"]) for row in book["Open items"]} == {
        "102": ("INV-04102", "Nearest is 3: the amounts differ by 15.00"),
        "3": (None, "Nearest is 102: the amounts differ by 15.00"),
        "108": ("7002", "Nothing open on the other side is like it"),
        "109": ("INV-04105", "Nothing open on the other side is like it"),
        "7": (None, "Nothing open on the other side is like it"),
    }
    assert [(row["text"], row["amount"]) for row in book["Schedules"] if row["line"] == "deposits_in_transit"] == [
        ("Pennant Haulage LLC, Invoice paid", 1310),
        ("Ashgrove Joinery Ltd, Invoice paid", 300),
        ("Subtotal", 1610),
    ]
    assert [row["id"] for row in book["Rows left out"]] == ["100"]
    assert all(
        text in words() for text in ("Subtotal: deposits in transit 1,610.00", "CHEQUE 007001", "103 and 1 more")
    )


def test_a_rule_of_ones_own_is_told_by_its_terms(tieout, write):
    rules = write("rules.yml", "- {name: reference, within: 10 days}\n- {name: name, similar: true, tolerance: 20}")
    tieout(*MARCH, *FILES, "--rules", rules)
    assert {row["matched by"] for row in sheets()["Matched rows"]} == {
        "reference: equal amounts, a date within 10 days",
        "name: amounts within 20, a name in common",
    }


@pytest.mark.parametrize(
    ("change", "flags", "head", "said"),
    [
        ((OPENING, ""), (), "? No statement", "--left-closing"),
        ((OPENING, ""), ("--left-closing", "14070.51"), "✕ Does not tie: -0.01 unexplained", "balance 15,356.51"),
        (("109,2026-03-31", "109,2026-03-41"), (), "✕ Does not tie", "books ledger.csv 11 date"),
    ],
    ids=["no balance", "a difference", "an unreadable row"],
)
def test_a_month_that_does_not_tie_says_why(tieout, change, flags, head, said):
    edit("ledger.csv", *change)
    found = tieout(*MARCH, *FILES, *flags, "--json").json
    assert head in heading() and said in words()
    assert all(each["message"].lower() in words().lower() for each in found["findings"] if each["message"])
    assert sheets()["Filing"][0]["is"].startswith(head[2:])


@pytest.mark.slow
def test_a_signed_month_and_the_next(tieout):
    tieout(*MARCH, "--out", "march", *NAMES)
    tieout("review", "march", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    book.active.cell(2, [cell.value for cell in book.active[1]].index("accept") + 1, "yes")
    book.save("review.xlsx")
    tieout("decide", "march", "review.xlsx", *PEOPLE)
    tieout(*MARCH, "--out", "march")
    assert tieout("sign", "march", *PEOPLE, "--despite", "Seen by the owner").status == 0

    tieout(*MARCH, "--out", "march", *FILES)
    signed = r"Prepared by Ann <Ames> Approved by =Bo Birk Signed \d{4}-.{11} UTC Signed despite Seen by the owner"
    assert re.search(signed, words())
    march = sheets()
    assert next(iter(march)) == "Filing"
    assert [row["file"] for row in march["Input files"] if row["control"] == "passed"] == ["bank.csv"]
    assert {row["what"]: row["is"] for row in march["Filing"]}["Approved by"] == "=Bo Birk"

    tieout(*MARCH, "--out", "march", *FILES, "--counts-only")
    assert heading().endswith("✓ Ties")
    assert not re.search(r"Ames|Birk|owner|Larch|4471|Pennant|7002|\d\.\d\d\b", words() + str(sheets()))

    tieout(*APRIL, *FILES)
    april = sheets()
    ends = [
        [(row["side"], row[f"{end}_rows"], row[f"{end}_amount"]) for row in month["Roll-forward"]]
        for end, month in (("closing", march), ("opening", april))
    ]
    assert ends[0] == ends[1] == [("left", 2, 205), ("right", 1, -9)]
    assert [(row["amount"], row["now"]) for row in april["Brought forward"]] == [
        (amount, "cleared") for amount in (-95, 300, -15, -9)
    ]
    assert "Period 2026-04-01 to 2026-04-30" in words() and "Books, cleared: 2 rows of 205.00." in words()

    edit("ledger.csv", "Fenwick Nurseries", "Fenwick Farms")
    tieout(*MARCH, "--out", "march", *FILES)
    assert re.search("Changed since signing .*Fenwick Farms.*This statement is not signed", words())
    assert "Prepared by" not in [row["what"] for row in sheets()["Filing"]]


def test_a_signature_stands_only_for_its_figures():
    filing = {"signature": {"prepared_by": "a", "statement": {"fees": "-9.00", "interest": None}}}
    same, other = (
        Cover(True, [{"line": "fees", "amount": Decimal(amount)}], filing=filing) for amount in ("-9.0", "-8.00")
    )
    assert (same.signature, same.changes) == (filing["signature"], [])
    assert (other.signature, other.changes) == ({}, ["Fees: signed as -9.00, and now -8.00"])
    assert Cover(None, filing=filing).signature == {}


def test_a_page_says_what_it_leaves_out_and_its_subtotals_hold(tieout, monkeypatch):
    monkeypatch.setattr("tieout.report.shown._MOST_OF_A_MONTH", 1)
    tieout(*MARCH, *FILES)
    assert "Only 1 of 10 rows are listed and searched." in words()
    assert re.search("Only 1 of 2 rows are listed.*Subtotal: deposits in transit 1,610.00", words())
    assert len(sheets()["Matched rows"]) == 10


@pytest.mark.slow
def test_a_projects_month_is_signed_while_its_figures_are(tieout, tmp_path):
    Project(tmp_path).save()
    assert tieout("new", "cash", *MARCH[1:], "--match", *NAMES).status == 0
    run_dbt(tmp_path, "build")
    assert tieout("sign", "cash", *PEOPLE, "--despite", "Asked the bank").status == 0
    assert tieout("report", *FILES).status == 1
    assert heading() == "Larch & Sons, Current 4471 ✓ Ties at 15,356.50"
    assert re.search("Prepared by Ann <Ames> .* Signed despite Asked the bank Overridden: ", words())

    edit("bank.csv", "-9.00,13841.50", "-8.00,13842.50")
    run_dbt(tmp_path, "build")
    tieout("report", *FILES)
    assert re.search("Fees: signed as -9.00, and now -8.00.*This statement is not signed", words())


def workbook_on(engine, folder, port):
    project = on_engine(folder / engine, engine, port, schema="month")
    columns = {"id": "text", "day": "date", "amount": "decimal(9,2)", "payee": "text", "card": "text", "ref": "text"}
    books = [
        ["L1", "2026-03-02", "10.00", "Ash Joinery", "4111", "4101"],
        ["L2", "2026-03-03", "1254.00", "Oak Haulage", None, "4102"],
        ["L3", "2026-03-30", "-7.00", "Elm Nurseries", None, None],
    ]
    bank = [
        ["B1", "2026-03-03", "10.00", "ASH 4101", None, None],
        ["B2", "2026-03-04", "1245.00", "X 4102", None, None],
    ]
    later = [["L4", "2026-04-02", "5.00", "Yew", None, None], [None, "2026-04-02", "6.00", "Fir", None, None]]
    options = {"id": "id", "amount": "amount", "date": "day", "text": ["payee", "card"], "reference": {"left": "ref"}}
    options["rules"] = [{"name": "reference", "find": True, "within": "30 days"}]
    for name, rows in {"books": books, "bank": bank, "later": later}.items():
        project.model(name, table(columns, rows))
    project.model("paid", table(columns, [["B3", "2026-04-02", "-7.00", "ELM", None, None]]))
    project.reconcile("cards", *[table(columns, books)] * 2, results=[], key="id", fields={"card": {"sensitive": True}})
    project.model("march", call("match", ref("books"), ref("bank"), **options, as_of="2026-03-31"))
    project.model("march_lines", call("bank_reconciliation", ref("march"), closing={"left": 1257, "right": 1255}))
    project.model("march_ideas", call("suggestions", ref("march")))
    project.model("closed", call("closing", ref("march_lines")))
    options |= {"rules": [{"name": "near", "within": "5 days"}], "as_of": "2026-04-30"}
    project.model("april", call("match", ref("later"), ref("paid"), f"carried={ref('closed')}", **options))
    project.model("april_lines", call("bank_reconciliation", ref("april"), closing={"right": 1248}))
    project.save()
    commands = [["build"], ["tieout", "report", "march", "april", "--xlsx", "r.xlsx", "--html", "r.html"]]
    # A DuckDB file stays open in the process that built it.
    for group in [[each] for each in commands] if engine == "duckdb" else [commands]:
        process = warm.run(project.folder, *group, env=project.env)
        if group[0] == ["build"]:
            built = results_in(project.folder / "target/results_0.json").values()
            assert {result["status"] for result in built} == {"success"}, process.stdout[-3000:]
    answer = json.loads((project.folder / f"target/results_{len(group) - 1}.json").read_text())
    assert answer["status"] == 1, answer
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(project.folder / "r.xlsx")}


@pytest.mark.servers
@pytest.mark.parametrize("engine", SERVERS_AT_LENGTH)
def test_two_months_read_the_same_on_every_engine(request, tmp_path, engine):
    expected = workbook_on("duckdb", tmp_path, None)
    assert workbook_on(engine, tmp_path, port_of(request, engine)) == expected
    titles = {title.partition(" ")[2] for title in expected}
    assert {"Matched rows", "Suggestions", "Brought forward", "Unreadable rows", "Schedules"} <= titles
    assert "Ash Joinery, ***" in str(expected) and "4111" not in str(expected)
