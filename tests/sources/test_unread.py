"""What a path takes in and no reader took, and the word that settles each."""

import openpyxl
import pytest

from support.bank_files import ofx
from support.settlement_files import ADYEN, BATCHES
from tieout.base.errors import TieoutError
from tieout.sources.landing.lander import Lander
from tieout.sources.options import Options
from tieout.sources.readers.workbook import Workbook
from tieout.sources.store.folder import Store

ONE, TWO = "id,amount\n1,10.50\n", "id,amount\n2,7.25\n"
TABLE = "day,name,amount\n2026-03-01,Bo,2.50\n"
TRADE = "<BUYSTOCK><INVBUY><INVTRAN><FITID>T1<DTTRADE>20260504</INVTRAN><TOTAL>-500</INVBUY></BUYSTOCK>"


@pytest.fixture
def land(tmp_path):
    def export(path, *wanted, **options):
        return Lander(Store(tmp_path / "landed"), tmp_path).land(Options.parse({"path": path, **options}), wanted)

    return export


def places(export):
    return [sentence.partition(": ")[0] for sentence in export.describe([])["unread"]]


def save(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


@pytest.mark.parametrize(
    ("other", "path", "place", "narrower"),
    [
        ("t/b.csv.part", "t/*.csv", "t/b.csv.part", "t/a*.csv"),
        ("t/day=2/b.csv.crdownload", "t/**/*.csv", "t/day=2/b.csv.crdownload", "t/*.csv"),
        ("t/late/b.csv", "t/*", "t/late/", "t/*.csv"),
        ("t/b.csv/part-0.csv", "t/*.csv", "t/b.csv/", "t/a*.csv"),
        ("t/_b.csv", "t", "t/_b.csv", "t/[!_]*.csv"),
        ("t/day=2/.b.CSV.gz", "t", "t/day=2/.b.CSV.gz", "t/**/*.csv"),
        ("t/_late/b.csv", "t", "t/_late/b.csv", "t/*.csv"),
    ],
)
def test_a_file_that_is_passed_over(land, write, other, path, place, narrower):
    write("t/a.csv", ONE)
    write(other, TWO)
    export = land(path)
    assert (export.lines["record"], places(export)) == (1, [place])
    assert land(narrower).unread == []


def test_a_link_to_nothing_that_a_glob_matches(land, write, tmp_path):
    write("t/a.csv", ONE)
    (tmp_path / "t/b.csv").symlink_to("gone.csv")
    assert places(land("t/*.csv")) == places(land("t/**")) == ["t/b.csv"]
    assert land("t/a*.csv").unread == []


def test_what_tools_leave_in_a_folder_is_no_finding(land, write, tmp_path):
    for name in ("_SUCCESS", "_schema.json", ".a.csv.crc", "._a.csv", "~$a.csv", "__MACOSX/a.csv", ".git/a.csv"):
        write(f"t/{name}", "x")
    write("t/a.csv", ONE)
    write("t/_counts.csv", "rows=1")
    (tmp_path / "t/empty").mkdir()
    assert land("t", control_file="_counts.csv", control="rows={rows}").unread == []
    assert land("t/[ae]*").unread == []


@pytest.mark.parametrize(
    "above",
    [
        "Account,Currency,Balance\n123,EUR,many\n\n",
        "id,kind,branch,owner,note\n1,x,north,Ann,late\n2,y,south,Cy,early\n\n",
    ],
)
def test_cells_above_the_header(land, write, above):
    write("a.csv", above + TABLE)
    for _ in ("read", "landed before"):
        (sentence,) = land("a.csv", "amount").unread
        assert sentence.startswith("a.csv: row 1 ") and "header_row" in sentence
    assert land("a.csv", "amount", header_row=above.count("\n") + 1).unread == []


@pytest.mark.parametrize(
    "text",
    [
        f"Payments of March\n{TABLE}",
        f"Payments, March 2026,\n\n{TABLE}",
        f"Account:,123,EUR\nFrom:,2026-03-01,UTC\nTo:,2026-03-31,UTC\n\n{TABLE}",
        f"Account,123,\nFrom,March,\nTo,April,\n\n{TABLE}",
        "Payments of March\namount\n2.50\n",
    ],
)
def test_a_plain_title_is_no_finding(land, write, text):
    export = land(write("a.csv", text), "amount")
    assert (export.lines["record"], export.unread, export.warnings) == (1, [], [])


def test_a_processors_report_tells_of_its_other_sheets(land, tmp_path):
    rows = [line.split(",") for line in (ADYEN + BATCHES[7]).splitlines()]
    save(tmp_path / "a.xlsx", Batch=rows, Far=[*[[]] * 300, ["late", 5]])
    assert land("a.xlsx", format="adyen").unread == [
        "a.xlsx: these sheets are not read: Far. Name the one to read with sheet (--sheet)."
    ]
    assert land("a.xlsx", format="adyen", sheet="Batch").unread == []


def test_a_cover_sheet_holds_no_records(land, tmp_path):
    save(tmp_path / "a.xlsx", Cover=[["Export of March"], ["Confidential"]], Data=[["id", "amount"], [1, 2]])
    export = land("a.xlsx", "id")
    assert (export.unread, len(export.warnings)) == ([], 1)
    save(tmp_path / "b.xlsx", Pasted=[["1,2"]] * 6, Data=[["id", "amount"], [1, 2]])
    assert places(land("b.xlsx", "id")) == ["b.xlsx"]


def test_a_full_sheet_needs_a_count(land, write, tmp_path, monkeypatch):
    monkeypatch.setattr(Workbook, "last_row", 3)
    save(tmp_path / "a.xlsx", Data=[["id"], [1], [2]])
    export = land("a.xlsx")
    assert "ends on row 3" in export.unread[0]
    write("a.ctl", f"rows=2 {export.parts[0].sha256}")
    assert places(land("a.xlsx", control_file="a.ctl")) == ["a.xlsx"]
    assert land("a.xlsx", control_file="a.ctl", control="rows={rows}").unread == []


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (f"<INVSTMTRS><INVTRANLIST>{TRADE * 2}</INVTRANLIST></INVSTMTRS>", "securities of an investment account, 2"),
        ("<INVSTMTRS><INVPOSLIST></INVPOSLIST></INVSTMTRS>", "holdings"),
        ("<LOANSTMTRS><LOANSTMTTRN><TRNAMT>-9</LOANSTMTTRN></LOANSTMTRS>", "loan"),
    ],
)
def test_what_an_ofx_file_holds_beside_cash(land, write, other, words):
    write("a.ofx", ofx(1, 9, (4, 1, "A")).replace("</OFX>", f"\n{other}</OFX>"))
    export = land("a.ofx")
    (sentence,) = export.unread
    assert sentence.startswith("a.ofx: line 12: ") and words in sentence
    settled = land("a.ofx", records="STMTTRN")
    assert (export.lines["record"], settled.lines["record"], settled.unread) == (1, 1, [])
    with pytest.raises(TieoutError, match="can only be STMTTRN"):
        land("a.ofx", records="data")


def test_read_shows_them(tieout, write):
    write("t/a.csv", ONE)
    write("t/b.csv.part", TWO)
    (sentence,) = tieout("read", "t/*.csv", "--json").json["unread"]
    assert f"unread: {sentence}" in tieout("read", "t/*.csv").out
