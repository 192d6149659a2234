"""Workbooks of Excel 97-2003, and what else is sent under their name."""

import datetime
import gzip

import openpyxl
import pytest
import xlwt
from openpyxl.utils.datetime import MAC_EPOCH

from support.landed import read_rows
from tieout.base.errors import TieoutError
from tieout.sources.landing.lander import Lander
from tieout.sources.options import Options
from tieout.sources.store.folder import Store

CELLS = [
    ("007", "General", "007"),
    ("Zoë 日本", "@", "Zoë 日本"),
    (10, "General", "10"),
    (-1234.5, "#,##0.00", "-1234.5"),
    (0.07, "0%", "0.07"),
    (12.5, '0.00 "days"', "12.5"),
    (123456789012345, "0", "123456789012345"),
    (1e20, "General", "1e+20"),
    (True, "General", "true"),
    (False, "General", "false"),
    ("#DIV/0!", "General", "#DIV/0!"),
    (None, "0.00", None),
    (datetime.date(2026, 3, 4), "M/D/YY", "2026-03-04"),
    (datetime.date(2026, 12, 25), "dd.mm.yyyy", "2026-12-25"),
    (datetime.datetime(2026, 3, 4, 23, 59, 59), "yyyy-mm-dd hh:mm:ss", "2026-03-04 23:59:59"),
    (datetime.datetime(2026, 3, 4), "yyyy-mm-dd hh:mm", "2026-03-04 00:00:00"),
    (datetime.time(9, 30), "h:mm", "09:30:00"),
    (1.5, "[h]:mm:ss", "36:00:00"),
]


def save_xls(path, sheets, *, from_1904=False):
    """A cell is a value, or that and its number format."""
    book = xlwt.Workbook()
    book.dates_1904 = from_1904
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for number, row in enumerate(rows):
            for position, cell in enumerate(row):
                if not isinstance(cell, tuple):
                    sheet.write(number, position, cell)
                elif cell[0] == "#DIV/0!":
                    sheet.row(number).set_cell_error(position, cell[0])
                else:
                    sheet.write(number, position, cell[0], xlwt.easyxf(num_format_str=cell[1]))
    book.save(path)
    return path


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_sheet_gives_the_rows_that_it_would_as_xlsx(tmp_path, from_1904):
    rows = [["Ledger"], [], ["id", "value"], *([number, cell[:2]] for number, cell in enumerate(CELLS))]
    book = openpyxl.Workbook()
    book.epoch = MAC_EPOCH if from_1904 else book.epoch
    for number, row in enumerate(rows, 1):
        for position, cell in enumerate(row, 1):
            value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
            book.active.cell(number, position, value).number_format = number_format
    book.save(tmp_path / "a.xlsx")
    expected = ["id", "value"], [[str(number), cell[2]] for number, cell in enumerate(CELLS)]
    assert read_rows(save_xls(tmp_path / "a.xls", {"Data": rows}, from_1904=from_1904)) == expected
    assert read_rows(tmp_path / "a.xlsx") == expected


def test_a_sheet_is_chosen_by_its_name_or_its_columns(tmp_path):
    path = save_xls(tmp_path / "a.xls", {"Empty": [], "Data": [["id"], [1]], "Notes": [["note"], ["late"]]})
    assert read_rows(path, ["id"]) == (["id"], [["1"]])
    assert read_rows(path, sheet="notes") == (["note"], [["late"]])
    with pytest.raises(TieoutError, match="any of the sheets Data, Notes"):
        read_rows(save_xls(tmp_path / "b.xls", {"Data": [["id"], [1]], "Notes": [["note"]]}))


def test_a_sheet_that_fills_the_last_row_may_have_lost_others(tmp_path):
    save_xls(tmp_path / "a.xls", {"Data": [["id"], [1], *[[]] * (2**16 - 3), [2]]})
    (sentence,) = Lander(Store(tmp_path / "landed"), tmp_path).land(Options.parse({"path": "a.xls"})).unread
    assert "row 65,536" in sentence


def test_a_cut_file_is_refused(tmp_path):
    rows = [["id", "name"], *([number, f"name {number}"] for number in range(200))]
    whole = save_xls(tmp_path / "a.xls", {"Data": rows}).read_bytes()
    for length in range(8, len(whole) - 512, 509):
        (tmp_path / "a.xls").write_bytes(whole[:length])
        with pytest.raises(TieoutError, match="cut short"):
            read_rows(tmp_path / "a.xls")


def test_an_encrypted_file_is_named_as_such(tmp_path):
    path = save_xls(tmp_path / "a.xls", {"Data": [["id"], [1]]})
    whole = path.read_bytes()
    # The record after the workbook's first becomes FILEPASS.
    path.write_bytes(whole.replace(b"\xe1\x00\x02\x00", b"\x2f\x00\x02\x00", 1))
    with pytest.raises(TieoutError, match=r"it is encrypted\..*no password"):
        read_rows(path)
    path.write_bytes(whole.replace("Workbook".encode("utf-16-le"), "Encrypte".encode("utf-16-le")))
    with pytest.raises(TieoutError, match="encrypted xlsx"):
        read_rows(path)


def test_another_format_under_the_name_gets_its_cause_and_cure(tmp_path):
    openpyxl.Workbook().save(path := tmp_path / "a.xls")
    for content, words in [
        (path.read_bytes(), "--format. to xlsx"),
        (b"<html><body><table><tr><td>1</td></tr></table></body></html>", r"page \(HTML.*save it as xlsx"),
        ("\r\n\t<TABLE border=1><TR><TD>1".encode("utf-16"), r"page \(HTML"),
        (b'\xef\xbb\xbf<?xml version="1.0"?>\n<!DOCTYPE html><html>', r"page \(HTML"),
        (b'<?xml version="1.0"?>\n<ss:Workbook><Table>', "SpreadsheetML"),
        (b"MIME-Version: 1.0\r\nX-Document-Type: Workbook\r\n\r\n<html>", "MHTML"),
        (b"id\tamount\n1\t2\n", "--format. to tsv"),
        ("id\tamount\n1\t2\n".encode("utf-16"), "--format. to tsv"),
        ("id\tимя\n1\t2\n".encode("utf-16"), "--format. to tsv"),
        (b"id,amount\n1,2\n", "--format. to csv"),
        (gzip.compress(b"id"), "Unpack"),
        (b"", "empty"),
    ]:
        path.write_bytes(content)
        with pytest.raises(TieoutError, match=words):
            read_rows(path)
