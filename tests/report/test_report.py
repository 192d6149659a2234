"""`tieout report` on a project with every verdict, and the same reports from `tieout diff`."""

import datetime
import html
import re
import sys
import time

import openpyxl
import pytest

from support.project import Project, call, query_file, ref, run_dbt, table
from tieout.base import terminal
from tieout.report import cells, workbook, xlsx

SECRET, KEY, VALUE = "hush@example.com", "key-4711", "value-0815"
WAGE = "917.25"
HOSTILE = "<img src=x onerror=alert(1)>|[a](b) \x1b[31m"
COLUMNS = {"id": "text", "email": "text", "note": "text", "amount": "decimal(9,2)", "currency": "text"}
LEFT = [
    [KEY, SECRET, VALUE, "10", "EUR"],
    ["2", "a", "x", "5", "USD"],
    ["3", SECRET, "x", "7", "EUR"],
    ["4", "a", "x", "1", "EUR"],
]
RIGHT = [[KEY, "other", "changed", "-10", "EUR"], ["2", "a", "x", "-5", "USD"], ["4", "a", "x", "1", "EUR"]]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report"))
    one = "select 1 as id"
    options = {"key": "id", "totals": "amount", "fields": {"email": {"sensitive": True}}, "ignore": "spare"}
    sides = [table(COLUMNS | {"spare": "text"}, [[*row, "x"] for row in rows]) for rows in (LEFT, RIGHT)]
    project.reconcile("pay", *sides, results=["breaks"], **options)
    project.reconcile("same", one, one, results=[], key="id")
    project.reconcile("short", one, f"{one} where false", results=[], key="id")
    project.reconcile("forced", one, f"{one} where false", results=[], key="id", override={"2026-03-01": HOSTILE})
    project.reconcile("error", "select {{ var('cell', 1) }} as id", one, results=[], key="id")
    project.reconcile("typo", one, one, results=[], key="id", fields={"id": 0.01})
    wages = [f"select 1 as id, {wage} as wage" for wage in (WAGE, 0)]
    project.reconcile("wages", *wages, results=[], key="id", fields={"wage": {"sensitive": True}})
    project.model(
        "paid", call("stage_ledger", "[{'model': ref('wages__a')}, {'model': ref('wages__b')}]", key="id", total="wage")
    )
    project.model("paid_trail", call("audit_trail", ref("paid")))
    project.reconcile("never", one, one, results=[], key="id")
    project.model(
        "flow",
        call("stage_ledger", "[{'model': ref('pay__a')}, {'model': ref('pay__b')}]", key="email", total="amount"),
    )
    project.model("trail", call("audit_trail", ref("flow")))
    project.dbt("build", "--select", "+error__compared")
    project.dbt("build", "--exclude", "+never__compared", "--vars", "{tieout_as_of: 2026-03-01, cell: oops}")
    return project


@pytest.fixture
def report(project, tieout):
    return lambda *arguments: tieout("report", *arguments, "--project-dir", project.folder)


def test_the_terminal_has_a_verdict_for_each_and_counts_that_add_up(report):
    outcome = report()
    assert re.findall(r"(?m)^([A-Z]+) +(\w+):", outcome.out) == [
        ("BROKE", "error"),
        ("STALE", "never"),
        ("REFUSED", "short"),
        ("BROKE", "typo"),
        ("DIFFERED", "flow"),
        ("DIFFERED", "forced"),
        ("DIFFERED", "paid"),
        ("DIFFERED", "wages"),
        ("DIFFERED", "pay"),
        ("BALANCED", "same"),
    ]
    assert "left 4 = 1 matched + 2 different + 1 left_only\n" in outcome.out
    assert "breaks 3 = 3 new\n" in outcome.out
    assert "Not compared: spare." in outcome.out
    assert "The right side, short__b, has no rows." in outcome.out
    assert "\x1b" not in outcome.out


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["same"], 0),
        (["same", "pay"], 1),
        (["short"], 2),
        (["error"], 2),
        (["never"], 2),
        (["same", "--max-age", "-1"], 2),
    ],
)
def test_the_status_follows_the_verdict(report, arguments, status):
    assert report(*arguments).status == report(*arguments, "--markdown").status == status


def test_a_check_that_broke_shows_nothing_of_the_night_before(report, tmp_path):
    outcome = report("error", "--json", "--html", "r.html")
    assert '"verdict": "broke"' in outcome.out and '"counts": {}' in outcome.out
    assert "matched" not in (tmp_path / "r.html").read_text().partition("<main>")[2]


def test_markdown_holds_no_markup_of_the_users(report):
    row = report("forced", "--markdown").out.splitlines()[-1].replace("<br>", "")
    assert row.count("|") == 6 and not set("<[\x1b") & set(row)
    assert HOSTILE[:35] in html.unescape(row)


def texts(folder):
    book = openpyxl.load_workbook(folder / "r.xlsx")
    return [(folder / "r.html").read_text(), str([list(sheet.values) for sheet in book])]


def test_secrets_are_nowhere_and_values_only_in_full_files(report, tmp_path):
    for form in ([], ["--markdown"], ["--json"]):
        assert not re.search(f"{SECRET}|{KEY}|{VALUE}", report(*form).out)
    report("--html", "r.html", "--xlsx", "r.xlsx")
    assert [(SECRET in text, WAGE in text, KEY in text) for text in texts(tmp_path)] == [(False, False, True)] * 2
    report("--html", "r.html", "--xlsx", "r.xlsx", "--counts-only")
    for text in texts(tmp_path):
        assert "sign" in text and not re.search(rf"{SECRET}|{KEY}|{VALUE}|EUR|20\.00", text)


def test_the_results_file_keeps_secrets_too(project):
    results = project.folder / "tieout.results.duckdb"
    published = [query_file(results, f"from {name}") for name in ("trail", "paid", "paid_trail")]
    assert all(published) and not re.search(f"{SECRET}|{WAGE}", str(published))


def test_a_file_that_cannot_be_written_costs_no_verdict(report, tmp_path):
    outcome = report("same", "--html", tmp_path)
    assert (outcome.status, outcome.out[:8]) == (2, "BALANCED")


@pytest.mark.slow
def test_what_came_after_the_last_good_build_is_not_passed_over(tieout, tmp_path):
    tieout("init", ".")
    run_dbt(tmp_path, "build")
    assert tieout("report").status == 0
    tieout("new", "later", "exports/example/ledger.csv", "exports/example/billing.csv", "--key", "invoice")
    assert "STALE     later" in tieout("report").out
    (tmp_path / "exports/example/ledger.csv").unlink()
    run_dbt(tmp_path, "build", "--select", "example__a")
    assert tieout("report", "example").out.startswith("BROKE")
    (tmp_path / "models/typo.sql").write_text("{{ ref('nope') }}")
    tieout("report").fails_with("cannot parse")


def test_money_at_stake_keeps_currencies_apart(tieout, write, tmp_path):
    left = write("a.csv", "id,amount,currency,__op\n1,10,EUR,c\n2,5,USD,c\n3,5000,JPY,c\n4,7,EUR,u\n")
    right = write("b.csv", "id,amount,currency,__op\n1,-10,EUR,c\n2,-5,USD,c\n3,50,USD,c\n5,8,USD,u\n")
    tieout("diff", left, right, "--key", "id", "--total", "amount", "--type", "amount=integer", "--xlsx", "r.xlsx")
    sheets = {sheet.title[2:]: list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx")}
    assert [row[:5] for row in sheets["Differences by cause"][1:]] == [
        ("amount", "sign", 1, "EUR", 20),
        ("amount", "sign", 1, "USD", 10),
        ("amount", "scale", 1, "JPY", 5000),
        ("currency", "other", 1, "JPY", 5000),
        ("(whole row)", "right_only", 1, "USD", 8),
        ("(whole row)", "left_only", 1, "EUR", 7),
    ]
    assert dict(zip(*sheets["Only on the left"], strict=True))["__op"] == "u"


def test_what_excel_would_round_stays_text(tieout, write, tmp_path):
    left, right = (
        write("a.csv", "id,n,t\n1,0.30000000000000004,9999-12-31 23:59:59.999999\n"),
        write("b.csv", "id,n,t\n1,0.3,\n"),
    )
    tieout("diff", left, right, "--key", "id", "--type", "n=double", "--type", "t=timestamp", "--xlsx", "r.xlsx")
    rows = next(sheet for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") if "Differing" in sheet.title).values
    assert [row[2:4] for row in rows][1:] == [("0.30000000000000004", 0.3), ("9999-12-31 23:59:59.999999", None)]


def test_a_workbook_holds_what_its_writer_would_change(tmp_path):
    first_day = datetime.datetime(1900, 1, 1, 12)
    with xlsx.writing(tmp_path / "r.xlsx") as book:
        book.add(
            "Sheet", ["=a", "b", "c", "d", "e"], [["<r><t>x</t></r>", 8.2, first_day, "http://a.example", True]], 9
        )
    header, row = openpyxl.load_workbook(tmp_path / "r.xlsx").active
    assert [cell.value for cell in row] == ["<r><t>x</t></r>", 8.2, str(first_day), "http://a.example", True]
    assert (header[0].data_type, header[0].quotePrefix, row[3].hyperlink) == ("s", True, None)


def test_a_time_finer_than_excels_stays_text(tmp_path):
    times = [datetime.datetime(2026, 12, 31, 23, 59, 59, fraction) for fraction in (999_000, 999_999)]
    with xlsx.writing(tmp_path / "r.xlsx") as book:
        book.add("Sheet", ["a", "b"], [times], 9)
    _, (coarse, fine) = openpyxl.load_workbook(tmp_path / "r.xlsx").active
    assert (coarse.value, coarse.number_format, fine.value) == (times[0], "yyyy-mm-dd h:mm:ss.000", str(times[1]))


def test_a_workbook_that_cannot_be_saved_is_one_line(tieout, write, tmp_path):
    (tmp_path / "r.xlsx").mkdir()
    tieout("diff", write("a.csv", "id\n1\n"), write("b.csv", "id\n2\n"), "--xlsx", "r.xlsx").fails_with("r.xlsx")


def test_a_workbook_has_real_values_and_no_formula(tieout, write, tmp_path, monkeypatch):
    rows = "id,day,amount,note\n12345678901234567,2026-03-01,1234.50,=1+1\n2,2026-03-02,1.00,a\x01b\n"
    left, right = (
        write("a.csv", rows + "3,2026-03-03,1.00,\n"),
        write("b.csv", "id,day,amount,note\n3,2026-03-04,2.50,\n"),
    )
    types = ["--type", "id=bigint", "--type", "day=date", "--type", "amount=decimal(9,2)"]
    assert tieout("diff", left, right, "--key", "id", *types, "--xlsx", "r.xlsx").status == 1
    sheets = {sheet.title[2:]: sheet for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx")}
    assert [row[:4] for row in sheets["Only on the left"].values][1:] == [
        (2, datetime.datetime(2026, 3, 2), 1, "a\\x01b"),
        ("12345678901234567", datetime.datetime(2026, 3, 1), 1234.5, "=1+1"),
    ]
    assert sheets["Only on the left"]["D3"].data_type == "s"
    assert [row[2:5] for row in sheets["Differing values"].values][1] == (1, 2.5, 1.5)
    monkeypatch.setattr(workbook, "MOST_ROWS", 1)
    assert "only 1 of these 2 rows" in tieout("diff", left, right, "--key", "id", "--xlsx", "r.xlsx").err
    assert "CUT SHORT" in str(list(openpyxl.load_workbook(tmp_path / "r.xlsx")["Sheets"].values))


def test_a_long_list_is_cut_and_says_so(tieout, write, tmp_path):
    left = write("a.csv", "id,v\n" + "".join(f"{n},{'a' * 5000}{n}\n" for n in range(1500)) + "x,Rare\n")
    right = write("b.csv", "id,v\n" + "".join(f"{n},{'a' * 5000}b\n" for n in range(1500)) + "x,RARE\n")
    tieout("diff", left, right, "--key", "id", "--html", "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "Only 1,000 of 1,501 rows are listed" in page and "--out DIR" in page
    assert "R<mark>ARE</mark>" in page and len(page) < 10**6


@pytest.mark.parametrize(
    ("left", "right", "flags", "advice"),
    [
        ("1,Graz ,10.0\n2,LINZ,5", "1,Graz,10.00\n2,Linz,5", ["--key", "id"],
         "--type 'amount=decimal(38,2)' --ignore-case town --trim town makes all 2 rows agree."),
        ("a ,x,1\nb,x,2\nb,x,2\nc,x,3", "a,x,1\nb,x,2\nb,x,2\nc,x,7", ["--key", "id"],
         "--trim id --duplicates pair makes 3 more rows agree, and leaves 1 on the left and 1 on the right."),
        ("1,Graz ,1", "1,Graz,1", [], "--trim town makes the one row agree."),
        ("1,x,10.01", "1,x,10.02", ["--key", "id", "--type", "amount=decimal(9,2)"], "--tolerance amount=0.01 makes"),
        ("1,Graz ,1", "1,Graz,7", ["--key", "id"], None),
    ],
)  # fmt: skip
def test_diff_names_the_flags_that_would_settle_it(tieout, write, left, right, flags, advice):
    sides = [write(name, f"id,town,amount\n{rows}\n") for name, rows in (("a.csv", left), ("b.csv", right))]
    lines = [line for line in tieout("diff", *sides, *flags).out.splitlines() if line.startswith("--")]
    assert [line[: len(advice or "")] for line in lines] == ([advice] if advice else [])


def test_a_page_names_its_sides_and_units_and_lists_both_sides_set_aside(tieout, write, tmp_path):
    repeats = "".join(f"r{number // 2},1,EUR,2026-03-01 10:00:00\n" for number in range(2400))
    sides = [
        write(name, f"id,amount,currency,at\n{row}\n{repeats}")
        for name, row in (("shop.csv", "1,5,EUR,2026-03-01 10:00:00"), ("books.csv", "1,8,EUR,2026-03-01 10:00:07"))
    ]
    types = ("--type", "amount=decimal(9,2)", "--type", "at=timestamp")
    tieout("diff", *sides, "--key", "id", "--total", "amount", *types, "--html", "r.html")
    page = " ".join(
        html.unescape(re.sub("<[^>]*>", " ", (tmp_path / "r.html").read_text().partition("<main>")[2])).split()
    )
    for words in (
        "1 pair differs, 2,400 rows not compared in shop.csv, 2,400 rows not compared in books.csv; 0 pairs agree",
        "At stake: 2,403.00 EUR",
        "Key id (rows with a repeated key are set aside)",
        "3.00 EUR",
        "7 seconds",
        "books.csv duplicate_key",
        "Its key is on several rows",
    ):
        assert words in page


def test_columns_may_be_named_like_the_reports_own(tieout, write, tmp_path):
    sides = [write(name, f"Unit,line,in,rows\na,7,x,{rows}\n") for name, rows in (("a.csv", 1), ("b.csv", 3))]
    types = ("--type", "line=bigint", "--type", "rows=integer")
    how = ("--key", "Unit", "--by", "line,in", "--total", "rows", *types, "--html", "r.html", "--xlsx", "r.xlsx")
    assert tieout("diff", *sides, *how).status == 1
    totals = next(sheet for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") if "Totals" in sheet.title)
    assert list(totals.values)[1][-4:] == (1, 1, 1, 3)


def test_diff_reports_its_own_verdict(tieout, write):
    same, empty = write("a.csv", "id\n1\n"), write("e.csv", "id\n")
    assert "| ✓ balanced |" in tieout("diff", same, same, "--markdown").out
    assert tieout("diff", empty, empty, "--counts-only").out.startswith("REFUSED")
    tieout("diff", same, same, "--html", same).fails_with("would overwrite")


@pytest.mark.parametrize(
    ("text", "other", "shown"),
    [
        ("154.20", "145.20", "1<mark>54</mark>.20"),
        ("a b", "ab", "a<mark>[·]</mark>b"),
        ("a\u200b", "a", "a<mark>[U+200B]</mark>"),
        ("a\u3164", "a", "a<mark>[U+3164]</mark>"),
        ("aa", "aaa", "aa<mark></mark>"),
        ("<b> x ", "<b> y ", "&lt;b&gt; <mark>x</mark>[·]"),
    ],
)
def test_the_differing_part_is_marked(text, other, shown):
    assert re.sub(r"<span[^>]*>(.*?)</span>", r"[\1]", str(cells.marked(text, other))) == shown


def test_long_work_shows_progress_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    shown = ""
    with terminal.progress("Comparing"):
        while "Comparing... 1 s" not in shown:
            time.sleep(0.1)
            shown += capsys.readouterr().err
    assert capsys.readouterr().err.endswith("\r\x1b[K")
