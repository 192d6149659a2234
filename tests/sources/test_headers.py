"""A header and the rows above it are never compared, so no record may pass for either."""

import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.landed import read_rows
from tieout.base.errors import TieoutError
from tieout.sources.names import distinct

NO_HEADER = [
    '"01/05/2026","-3.20","ACME  LTD"\n"01/06/2026","-1.10","KIOSK"\n',
    "05.01.2026;-3,20;Bakery;Berlin;card\n06.01.2026;1.000,00;Wages;Bonn;giro\n",
    "02-Jan-2026,Bakery,Oslo,card\n03-Jan-2026,Kiosk,Rome,cash\n",
    "2026-01-05T10:00:00Z,Ann\n2026-01-06T10:00:00Z,Bo\n",
    "1,Ann,Oslo\n2,Bo,Rome\n",
    "2001,Ann\n2002,Bo\n",
    "2000,rent\n35,tea\n",
    "1,2,3\n4,5,6\n",
    "10.50\n2.25\n",
    "INV-001,Ann\nINV-002,Bo\n",
    "DE89370400440532013000,Ann\nNL91ABNA0417164300,Bo\nGB29NWBK60161331926819,Cy\n",
    "ann@example.com,Ann\nbo@example.com,Bo\n",
    "Ann,$1.50\nBo,(2.00)\n",
    "Ann,n/a,2026-01-05\nBo,2.00,2026-01-06\n",
    "Ann,active\nBo,closed\nCy,active\n",
    "2026-01-05,3.20,Bakery\n",
]
HEADERS = [
    "account,2024,2025\nRent,10,20\nTea,3,4\n",
    "2024,2025\n10,20\n",
    "sku,2026-01-01,2026-01-02\nA,1,2\nB,3,4\n",
    "2026-01-01,2026-01-02\n1,2\n",
    "sku,2024Q1,2024Q2\nA,1,2\n",
    "sku,2026-01,2026-02\nA,1,2\n",
    "name,1,2,3\nAnn,5,6,7\n",
    "0,1,2\n5,6,7\n",
    "address1,address2\nFlat2,Road9\n",
    "name,10%,20%\nAnn,1,2\n",
    "id,amount,4000\n1,2.50,3\n",
    "name,city\nAnn,Oslo\nname,city\nBo,Rome\n",
    "id,type\n1,type\n",
    "name,city\n",
]


@pytest.mark.parametrize("text", NO_HEADER)
def test_a_first_row_of_data_is_no_header(tmp_path, write, text):
    path = tmp_path / write("a.csv", text)
    with pytest.raises(TieoutError, match=r"row 1 .*--header-row"):
        read_rows(path)
    separator = ";" if ";" in text else ","
    assert read_rows(path, header_row="none")[1] == [
        line.replace('"', "").split(separator) for line in text.splitlines()
    ]


@pytest.mark.parametrize("text", HEADERS)
def test_a_header_may_have_numbers(tmp_path, write, text):
    header, *rows = [line.split(",") for line in text.splitlines()]
    assert read_rows(tmp_path / write("a.csv", text)) == (header, rows)


def test_a_header_that_is_named_or_stated_is_taken(tmp_path, write):
    path = tmp_path / write("a.csv", "customer,30,60\nAnn,1,2\n")
    assert (
        read_rows(path, ["customer"])
        == read_rows(path, header_row=1)
        == (["customer", "30", "60"], [["Ann", "1", "2"]])
    )


def test_the_first_row_is_compared(tieout, write):
    paths = write("a.csv", NO_HEADER[0]), write("b.csv", NO_HEADER[0].replace("ACME  LTD", "Acme Ltd"))
    tieout("diff", *paths).fails_with("row 1 looks like a record", "--header-row")
    flags = "--header-row", "none", "--columns", "day, amount, memo", "--key", "day", "--json"
    assert tieout("diff", *paths, *flags).json["fields"] == {"memo": 1}
    tieout("diff", *paths, "--columns", "day,amount,memo").fails_with("header_row", "none")


def test_a_sheet_with_no_header(tmp_path):
    book = openpyxl.Workbook()
    for row in ([datetime.date(2026, 1, 5), None, "Tea"], [datetime.date(2026, 1, 6), None, "Milk", 2]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(TieoutError, match="--header-row"):
        read_rows(path)
    rows = [["2026-01-05", None, "Tea", None], ["2026-01-06", None, "Milk", "2"]]
    assert read_rows(path, header_row="none") == ([f"column_{n}" for n in range(1, 5)], rows)
    assert read_rows(path, header_row="none", columns=["a", "b", "c"])[1] == [rows[0][:3], "too_many_cells"]


def test_columns_with_no_header(tmp_path, write):
    path = tmp_path / write("a.csv", "1;2,50;\n2;3,10;\nTOTAL;2\n")
    options = {"header_row": "none", "trailer": "TOTAL,{rows}"}
    assert read_rows(path, **options) == (["column_1", "column_2"], [["1", "2,50"], ["2", "3,10"]])
    assert read_rows(path, columns="id,amount", **options) == (["id", "amount"], [["1", "2,50"], ["2", "3,10"]])
    assert read_rows(tmp_path / write("b.csv", "10,50\n"), header_row="none", columns="amount") == (
        ["amount"],
        [["10,50"]],
    )
    assert read_rows(tmp_path / write("c.csv", ""), header_row="none", columns="id") == (["id"], [])


@pytest.mark.parametrize(
    "text",
    [
        "ann,oslo\nname,city\nbo,rome\n",
        "ann,oslo\n\nname,city\nbo,rome\n",
        "Report\nann,oslo,x\n\nname,city,note\nbo,rome,y\n",
        "ann,oslo,\nname,city,note\nbo,rome,y\n",
        "ann,,,x\nname,city,zip,note\nbo,,,y\n",
        "ann,10\n\nname,amount\nbo,20\n",
        "ann,unknown\nname,amount\nbo,20\n",
        "7,ann,\nid,name,amount\n8,bo,20\n",
        "ann\nname\nbo\n",
    ],
)
def test_a_record_above_the_header_stops_the_reader(tmp_path, write, text):
    with pytest.raises(TieoutError, match=r"row \d could be data"):
        read_rows(tmp_path / write("a.csv", text), ["name"])


@pytest.mark.parametrize(
    ("titles", "is_doubtful"),
    [
        ("Payments,,,\nMarch 2026,,,\n", False),
        ("Account:,123,,\nFrom,2026-03-01,,\n", False),
        ("Printed,by,Ann\n", False),
        ("Account,Currency,From,Balance\n123,EUR,March,10.00\n\n", True),
    ],
)
def test_titles_are_passed_over_and_one_as_wide_as_a_record_is_named(tieout, write, titles, is_doubtful):
    path = write("a.csv", f"{titles}day,name,note,amount\n2026-03-01,Bo,x,2.50\n")
    result = tieout("read", path, "--type", "amount=text", "--json")
    assert (result.json["records"], "row 1 has the cells" in str(result.json["unread"])) == (1, is_doubtful)


def test_names_that_are_repeated_or_missing():
    titles = ["a", "A", "a_2", "", "column_4", " a "]
    assert distinct(titles) == ["a", "A_3", "a_2", "column_4_2", "column_4", "a_4"]


def test_a_repeated_name_is_compared_too(tieout, write):
    paths = [write(f"{code}.csv", f"id,currency,currency\n1,EUR,{code}\n") for code in ("EUR", "USD")]
    assert tieout("diff", *paths, "--key", "id", "--json").json["fields"] == {"currency_2": 1}


@pytest.mark.parametrize("rows_before", [1, 400])
def test_a_last_column_with_no_name(tmp_path, write, rows_before):
    rows = [["1", "a", ""]] * rows_before + [["2", "b", "CR"]]
    path = write("a.csv", "id,name,\n" + "".join(",".join(row) + "\n" for row in rows))
    assert read_rows(tmp_path / path) == (["id", "name", "column_3"], rows)
    book = openpyxl.Workbook()
    for row in [["id", "name"], *rows]:
        book.active.append(list(filter(None, row)))
    book.save(tmp_path / "a.xlsx")
    assert read_rows(tmp_path / "a.xlsx") == (
        ["id", "name", "column_3"],
        [[cell or None for cell in row] for row in rows],
    )


def test_a_cell_that_is_pushed_under_the_headers_last_separator_is_rejected(tmp_path, write):
    path = tmp_path / write("a.csv", "id,name,\n1,a\n2,Smith, J\n3,c\n")
    assert read_rows(path) == (["id", "name"], [["1", "a"], "too_many_cells", ["3", "c"]])


def test_an_unnamed_column_may_be_empty_in_a_file_or_on_a_side(tieout, write):
    for name, row in {"a1": "1,", "a2": "2,CR", "b1": "1,", "b2": "2,"}.items():
        write(f"{name}.csv", f"id,\n{row}\n")
    for sides in (["a*.csv", "b*.csv"], ["b*.csv", "a*.csv"]):
        assert tieout("diff", *sides, "--key", "id", "--json").json["fields"] == {"column_2": 1}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_headers_that_differ_only_in_case_pair_as_they_are_spelt(tieout, write, tmp_path, suffix):
    def side(name, header, row):
        if suffix == "csv":
            return write(f"{name}.csv", f"{header}\n{row}\n")
        pq.write_table(pa.table([[cell] for cell in row.split(",")], header.split(",")), tmp_path / f"{name}.parquet")
        return f"{name}.parquet"

    left = side("left", "id,code,CODE", "1,first,second")
    assert tieout("diff", left, side("moved", "id,CODE,code", "1,second,first"), "--key", "id").status == 0
    assert tieout("diff", left, side("respelt", "id,Code,Code", "1,first,second"), "--key", "id").status == 0
    swapped = tieout("diff", left, side("swapped", "id,CODE,code", "1,first,second"), "--key=id", "--sensitive=code")
    assert swapped.status == 1
    assert "first" not in swapped.out and "second" not in swapped.out


def test_they_do_so_among_an_exports_files_and_where_a_side_has_only_one(tieout, write):
    write("parts/1.csv", "id,a,A\n1,x,y\n")
    write("parts/2.csv", "id,A,a\n2,x,y\n")
    assert tieout("diff", "parts", write("right.csv", "id,a,A\n1,x,y\n2,y,x\n"), "--key=id").status == 0
    assert tieout("diff", "parts", write("wrong.csv", "id,a,A\n1,x,y\n2,x,y\n"), "--key=id").status == 1
    one = write("one.csv", "id,A\n1,x\n")
    for sides in (("parts/1.csv", one), (one, "parts/1.csv")):
        assert tieout("diff", *sides, "--key=id", "--shared-columns", "--json").json["left"] == {"different": 1}
