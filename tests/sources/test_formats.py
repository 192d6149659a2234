"""Workbooks, JSON, Parquet and database files."""

import datetime
import gzip
import json
import re
import sqlite3
import sys
import zipfile
from decimal import Decimal

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.landed import read_rows
from tieout.base import limits
from tieout.sources.readers import json_records

CSV = "id,amount,day,paid\n007,10.00,2026-03-04,yes\n8,1234.50,2026-12-25,no\n"
ROWS = [["007", 10, datetime.date(2026, 3, 4), True], ["8", 1234.5, datetime.date(2026, 12, 25), False]]
HEADER = ["id", "amount", "day", "paid"]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "b.xlsx")
        return "b.xlsx"

    return save


def edit_sheet(path, pattern, replacement, member="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member], count = re.subn(pattern, replacement, members[member])
    assert count
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.fixture
def matched(tieout, write):
    def count(right, *flags, left=CSV):
        result = tieout("diff", write("a.csv", left), right, "--key", "id", "--json", *flags)
        assert result.status == 0, result.out + result.err
        return result.json["right"]["matched"]

    return count


def test_a_sheets_cells_give_the_text_side_its_types(matched, workbook):
    assert (
        matched(workbook(Notes=[["read me"]], Data=[["Payments"], [], *[[None, *row] for row in [HEADER, *ROWS]]])) == 2
    )


def test_a_sheet_is_named_where_two_would_do(tieout, matched, workbook):
    path = workbook(March=[HEADER], April=[HEADER, *ROWS])
    tieout("read", path).fails_with("March, April", "--sheet")
    tieout("read", path, "--sheet", "Apirl").fails_with("Did you mean 'April'")
    assert matched(path, "--right-sheet", "april") == 2


def test_a_sheet_that_is_not_read_is_named(tieout, workbook):
    path = workbook(One=[HEADER, *ROWS], Two=[["9", 5]])
    assert "not read: Two" in tieout("read", path, "--type", "id=text").out


def test_strict_open_xml(tmp_path, workbook):
    note = 'xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main"'
    moments = {
        "2026-03-04": "2026-03-04",
        "2026-03-04T13:45:29.99999999999999700": "2026-03-04 13:45:30",
        "08:29:59.9999999999996": "08:30:00",
        "PT30H0M4.99999999S": "30:00:05",
    }
    path = tmp_path / workbook(Data=[["at", "note"], *([n, note] for n in range(4))])
    edit_sheet(path, rb't="n"><v>(\d)', lambda cell: b't="d"><v>' + list(moments)[int(cell[1])].encode())
    for member in ("xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml", "xl/_rels/workbook.xml.rels"):
        usual = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
        edit_sheet(path, usual, rb"purl.oclc.org/ooxml/\1", member)
    assert read_rows(path, ["at"]) == (["at", "note"], [[moment, note] for moment in moments.values()])


def test_line_ends_and_durations_in_cells(matched, workbook):
    path = workbook(Data=[["id", "note", "took"], [1, "a_x000D_\nb", datetime.timedelta(hours=30, seconds=5)]])
    assert matched(path, left='id,note,took\n1,"a\r\nb",30:00:05\n') == 1


@pytest.mark.parametrize("other", ["1e-30", "NaN"])
def test_exact_numbers_never_fall_back_to_doubles(tieout, write, other):
    paths = [write(f"{n}.jsonl", f'{{"id": 1, "v": 900719925474099.{n}}}\n{{"id": 2, "v": {other}}}') for n in (21, 31)]
    assert tieout("diff", *paths, "--key", "id", "--json").json["left"] == {"matched": 1, "different": 1}


def test_real_numbers_among_text_with_a_decimal_comma(matched, workbook):
    path = workbook(Data=[["id", "amount"], [1, 1.234], [2, "1.234,5"], [3, "1.234"]])
    assert matched(path, "--type", "amount=decimal(9,3)", left="id,amount\n1,1.234\n2,1234.5\n3,1234\n") == 3


def test_an_error_cell_is_rejected_and_a_stated_size_is_not_trusted(tieout, workbook):
    path = workbook(Data=[["id", "amount"], [1, 5], [2, "#N/A"], [3, 7]])
    edit_sheet(path, rb'<dimension ref="[^"]*"', b'<dimension ref="A1:A2"')
    reading = tieout("read", path, "--type", "amount=integer", "--json").json
    assert (reading["records"], reading["totals"]["amount"], reading["first_rejected"][0]["row"]) == (2, "12", 3)


def test_a_formula_is_its_saved_result_and_never_empty(tieout, workbook):
    path = workbook(Data=[["id", "amount"], [1, 5], [2, "=B2*2"]])
    tieout("read", path).fails_with("B3", "formula")
    edit_sheet(path, rb"</f><v ?/>|</f><v></v>", b"</f><v>10</v>")
    assert tieout("read", path, "--json").json["totals"]["amount"] == "15"


@pytest.mark.parametrize(
    ("member", "pattern", "replacement"),
    [
        ("xl/styles.xml", rb"<fill>.*?</fill>", b"<fill/>"),
        ("xl/styles.xml", rb'<family val="2"', b'<family val="34"'),
        ("xl/styles.xml", rb"<xf ", b'<xf madeUp="1" '),
        ("xl/worksheets/sheet1.xml", rb'<pageMargins left="[^"]*"', b'<pageMargins left=""'),
        ("xl/worksheets/sheet1.xml", rb"<sheetView ", b'<sheetView madeUp="1" '),
        ("docProps/core.xml", rb">\d{4}-[^<]*<", b">today<"),
    ],
)
def test_how_a_workbook_looks_does_not_matter(tmp_path, workbook, member, pattern, replacement):
    edit_sheet(path := tmp_path / workbook(Data=[HEADER, ROWS[0]]), pattern, replacement, member)
    assert read_rows(path) == (HEADER, [["007", "10", "2026-03-04", "true"]])


@pytest.mark.parametrize(
    ("number_format", "value", "text"),
    [
        *[(number, 46082, "2026-03-01") for number in (14, 27, 31, 36, 50, 58, 71, 81)],
        (32, 0.5, "12:00:00"),
        (22, 46082, "2026-03-01 00:00:00"),
        (46, 1.25, "30:00:00"),
        (37, 46082, "46082"),
        ("DD/MM/YYYY", 46082, "2026-03-01"),
        ("[$-x-sysdate]dddd, mmmm dd, yyyy", 46082, "2026-03-01"),
        ("yyyy-mm-dd hh:mm:ss.000", 46082.5, "2026-03-01 12:00:00"),
        ("#,##0.00 USD", 46082, "46082"),
        ('General" days"', 3, "3"),
        ("yyyy-mm-dd", 20260301, "20260301"),
    ],
)
def test_a_cells_format_says_whether_it_is_a_date(tmp_path, number_format, value, text):
    book = openpyxl.Workbook()
    book.active.append(["v"])
    book.active.cell(2, 1, value).number_format = number_format if isinstance(number_format, str) else "0.000"
    book.save(path := tmp_path / "a.xlsx")
    if isinstance(number_format, int):
        edit_sheet(path, rb'<xf numFmtId="164"', b'<xf numFmtId="%d"' % number_format, "xl/styles.xml")
    assert read_rows(path) == (["v"], [[text]])


def test_rows_out_of_order_are_not_lost(tieout, workbook):
    edit_sheet(path := workbook(Data=[HEADER, *ROWS]), rb'<row r="3"', b'<row r="2"')
    tieout("read", path).fails_with("row 2 comes after row 2")


def test_a_workbook_that_is_too_large_or_broken(tieout, workbook, write, monkeypatch):
    tieout("read", write("c.xlsx", CSV)).fails_with("c.xlsx", "not a whole xlsx")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    tieout("read", workbook(Data=[HEADER])).fails_with("unpacks to", "limit is 1,000")


RECORDS = [
    '{"id": "1", "pay": {"net": 0.12345678901234567890, "n": '
    '123456789012345678901234567890}, "tags": [1.10, {"b": 1, "a": 2}]}',
    '{"id": "2", "pay": null, "late": "é"}',
]
FLAT = (
    "id,pay.net,pay.n,tags,late\n"
    '1,0.12345678901234567890,123456789012345678901234567890,"[1.10,{""a"":2,""b"":1}]",\n2,,,,é\n'
)


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("b.jsonl", "\r\n\r\n".join(RECORDS), []),
        ("b.ndjson.gz", gzip.compress("\n".join(RECORDS).encode()), []),
        ("b.json", "\n".join(RECORDS), []),
        ("b.json", "\ufeff [\n" + ",\n".join(RECORDS) + "]", []),
        (
            "b.json",
            ('{"page": {"data": [' + ",".join(RECORDS) + "]}}").encode("utf-16"),
            ["--right-records", "page.data", "--right-encoding", "utf-16"],
        ),
    ],
    ids=range(5),
)
def test_json_keeps_every_digit(tieout, matched, write, name, content, flags):
    assert matched(write(name, content), *flags, left=FLAT) == 2
    off_by_one = write("a.csv", FLAT.replace("7890,", "7891,"))
    assert tieout("diff", off_by_one, name, "--key", "id", "--json", *flags).json["fields"] == {
        "pay.net": 1,
        "pay.n": 1,
    }


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_field_that_first_comes_late_is_a_column(tmp_path, write, name):
    """`pay` is null until then, and so is no column of its own. `note` gets its first value then, and stays one."""
    early = [{"id": at, "pay": None, "note": None} for at in range(json_records.FIRST_RECORDS)]
    records = [*early, {"id": "last", "pay": {"net": [1]}, "note": {"by": True}}, {"note": "x"}]
    write(name, json.dumps(records) if name == "a.json" else "\n".join(map(json.dumps, records)))
    names, rows = read_rows(tmp_path / name)
    assert names == ["id", "note", "pay.net", "note.by"]
    assert rows[-3:] == [["999", None, None, None], ["last", None, "[1]", "true"], [None, "x", None, None]]
    assert len(rows) == len(records)


def test_an_array_gives_what_the_same_records_give_as_lines(tmp_path, write):
    records = [
        '{"id": 1.50, "": null, "a": {"b": [{}, [], null, {"c": false}], "d": {}}}',
        '{"id": 2, "id": 3}',
        '{"id": 4, "a": {"b": [{"c": 1, "c": 2}]}}',
        "[5]",
        "null",
        '{"id": "", "a": {"d": 0}}',
    ]
    write("a.jsonl", "\n".join(records))
    write("a.json", f'{{"rows": 0, "pages": [{{"of": [9], "rows": [{", ".join(records)}]}}, {{"rows": []}}]}}')
    names, rows = read_rows(tmp_path / "a.jsonl")
    assert rows[:3] == [["1.50", None, '[{},[],null,{"c":false}]', "{}"], "repeated_field", "repeated_field"]
    assert read_rows(tmp_path / "a.json", records="pages.item.rows") == (names, rows)


def test_a_sensitive_object_hides_its_fields(tieout, write):
    lines = '{"id": 1, "s": {"n": "@"}, "sn": "@!"}\n{"id": 2, "s": {}}'
    sides = (write(f"{name}.jsonl", lines.replace("@", name)) for name in "ab")
    shown = tieout("diff", *sides, "--key=id", "--sensitive=s").out
    assert "'***' -> '***'" in shown and "'a' -> 'b'" not in shown and "'a!' -> 'b!'" in shown


def test_a_bad_json_line_is_rejected_by_itself(tieout, write):
    reading = tieout(
        "read", write("a.jsonl", '{"id": 1}\n{"id": \n[2]\n\n{"id": 3, "id": 4}\n{"a.b": 1, "a": {"b": 2}}\n'), "--json"
    ).json
    assert [(row["row"], row["reason"]) for row in reading["first_rejected"]] == [
        (2, "not_json"),
        (3, "not_an_object"),
        (5, "repeated_field"),
        (6, "repeated_field"),
    ]
    assert (reading["records"], reading["lines"]["blank"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "content", "word"),
    [
        ("a.json", '[{"id": 1}, {"id": 2}', "cut short"),
        ("a.json", '{\n"data": []\n}', "--records"),
        ("a.json", "[" * 100_000, "deeper than the limit"),
        ("a.jsonl", '{"a":' * 70 + "1" + "}" * 70, "deeper than the limit"),
        ("a.jsonl", "[" * 100_000, "deeper than the limit"),
        ("a.json", '[{"a": "' + "x" * (limits.LINE_CHARACTERS + 2**18) + '"}]', "longer than the limit"),
        ("a.parquet", "PAR1", "not a whole Parquet"),
        ("a.json", '[{"id": NaN}]', "NaN"),
        ("a.jsonl", '[{"id": 1}]', "set format (--format) to json"),
    ],
    ids=range(9),
)
def test_refusal(tieout, write, name, content, word):
    tieout("read", write(name, content)).fails_with(name, word)


def test_an_empty_json_array_is_an_empty_side(tieout, write):
    assert tieout("diff", write("a.csv", CSV), write("b.json", "[]"), "--key", "id", "--json").json["left"] == {
        "left_only": 2
    }


def test_parquet_that_duckdb_would_misread(tieout, matched):
    wide = Decimal("1" * 30 + "." + "0" * 19 + "1")
    pq.write_table(
        pa.table({"id": ["1"], "file_row_number": [77], "wide": pa.array([wide], pa.decimal256(50, 20))}), "b.parquet"
    )
    assert matched("b.parquet", "--type", "wide=text", left=f"id,file_row_number,wide\n1,77,{wide}\n") == 1


def test_parquet_files_of_a_glob_with_two_types_for_a_column(tieout, write):
    pq.write_table(pa.table({"id": [1], "v": [9007199254740993]}), "b1.parquet")
    pq.write_table(pa.table({"id": [2], "v": [0.5]}), "b2.parquet")
    left = write("a.csv", "id,v\n1,9007199254740992\n2,0.5\n")
    assert tieout("diff", left, "b*.parquet", "--key", "id", "--json").json["left"] == {"matched": 1, "different": 1}


def test_empty_text_is_not_null_where_both_sides_can_tell(tieout, matched):
    pq.write_table(pa.table({"id": ["1"], "v": [""]}), "b.parquet")
    pq.write_table(pa.table({"id": ["1"], "v": pa.array([None], pa.string())}), "c.parquet")
    assert tieout("diff", "b.parquet", "c.parquet", "--key", "id", "--json").json["patterns"] == {"null": 1}
    assert matched("b.parquet", left="id,v\n1,\n") == 1


def test_sqlite(tieout, matched, monkeypatch):
    with sqlite3.connect("b.db") as connection:
        connection.execute('create table "my rows" (id, amount, big)')
        connection.executemany('insert into "my rows" values (?, ?, ?)', [("007", 10, 2**62 + 1), (8, 0.1, None)])
    left = f"id,amount,big\n007,10.00,{2**62 + 1}\n8,0.10,\n"
    assert matched("b.db", "--right-table", "my rows", left=left) == 2
    monkeypatch.setenv("SHOP", "sqlite:///b.db")
    assert matched("my rows", "--right-url-env", "SHOP", left=left) == 2
    tieout("read", "b.db", "--table", "nowhere").fails_with("no such table")
    tieout("read", "b.db", "--query", 'delete from "my rows" returning *').fails_with("query")
    tieout("read", "b.db", "--query", 'select "amout" from "my rows"').fails_with("no such column")
    tieout("read", "missing.db", "--table", "t").fails_with("no such database file")


def test_another_duckdb_file(matched):
    with duckdb.connect("b.duckdb") as connection:
        values = f"'1' as id, {10**30 + 1}::hugeint as big, 1.10::decimal(38,20) as fine, "
        values += "timestamptz '2026-01-01 01:00:00+01' as t, [1, 2] as list"
        connection.execute(f"create schema s; create table s.t as select {values}")
    left = f'id,big,fine,t,list\n1,{10**30 + 1},1.1,2026-01-01T00:00:00Z,"[1, 2]"\n'
    assert matched("b.duckdb", "--right-table", "s.t", left=left) == 1
    assert matched("b.duckdb", "--right-query", "select * from s.t; ", left=left) == 1


def test_a_database_url_is_never_shown(tieout, monkeypatch):
    tieout("read", "t", "--url-env", "UNSET_URL").fails_with("UNSET_URL", "not set")
    monkeypatch.setenv("SHOP", "oracle://u:hunter2@127.0.0.1/db")
    for arguments in (
        ["t", "--url-env", "SHOP"],
        ["mysql://u:hunter2@127.0.0.1/db"],
        ["t", "--url-env", "mysql://u:hunter2@127.0.0.1/db"],
    ):
        result = tieout("read", *arguments)
        result.fails_with("URL")
        assert "hunter2" not in result.err


@pytest.mark.parametrize(
    ("scheme", "driver", "extra"),
    [("postgresql", "adbc_driver_postgresql.dbapi", "postgres"), ("mariadb", "pymysql", "mysql")],
)
def test_a_missing_driver_names_its_extra(tieout, monkeypatch, scheme, driver, extra):
    monkeypatch.setitem(sys.modules, driver, None)
    monkeypatch.delitem(sys.modules, f"tieout.sources.databases.{extra}", raising=False)
    monkeypatch.setenv("SHOP", f"{scheme}://u@127.0.0.1/db")
    tieout("read", "t", "--url-env", "SHOP").fails_with(f"tieout[{extra}]")
