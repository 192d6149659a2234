"""CSV files as systems and people save them."""

import gzip
import random

import pytest

from support.landed import read_rows
from support.project import CASES
from tieout.base import limits
from tieout.sources.options import Options
from tieout.sources.readers import delimited

EXPORTS = CASES / "exports"
CLEAN = (EXPORTS / "clean.csv").read_text(encoding="utf-8")
FLAGS = ("--key", "id", "--type", "amount=decimal(18,2)", "--json")
THREE = {"matched": 3}
LOOSE, ESCAPED = {"quoting": "loose"}, {"escape": "\\"}


@pytest.fixture
def against_clean(tieout):
    return lambda path, *flags: tieout("diff", EXPORTS / "clean.csv", path, *FLAGS, *flags)


@pytest.mark.parametrize(
    ("name", "flags", "left", "right"),
    [
        *[(path.name, [], THREE, THREE) for path in sorted(EXPORTS.glob("same_*.csv"))],
        ("needs_cp1252.csv", ["--right-encoding", "cp1252"], THREE, THREE),
        ("wide_trailer.csv", [], THREE, {"matched": 3, "rejected": 1}),
        ("wide_trailer.csv", ["--right-trailer", "TOTAL,{rows},{total:amount}"], THREE, THREE),
        ("widens.csv", [], {"matched": 1, "held": 2}, {"matched": 1, "rejected": 2}),
        ("bad_values.csv", [], {"matched": 1, "held": 2}, {"matched": 1, "rejected": 2}),
    ],
)
def test_case(against_clean, name, flags, left, right):
    result = against_clean(EXPORTS / name, *flags)
    assert (result.json["left"], result.json["right"], result.status) == (left, right, int(right != THREE))


def test_case_errors(against_clean):
    against_clean(EXPORTS / "needs_cp1252.csv").fails_with("needs_cp1252.csv", "encoding")
    against_clean(EXPORTS / "open_quote.csv").fails_with("open_quote.csv", "row 2")


SHAPES = {
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "bars.txt": CLEAN.replace(",", "|"),
    "declared.csv": "\ufeffsep=;\r\n" + CLEAN.replace(",", ";"),
    "old_mac.csv": CLEAN.replace("\n", "\r"),
    "no_last_line_end.csv": CLEAN.rstrip(),
    "trailing_separator.csv": CLEAN.replace("\n", ",\n"),
    "trailing_separator_below_header.csv": CLEAN.replace("\n", ",\n").replace("amount,", "amount"),
    "leading_empty_column.csv": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "all_quoted.csv": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "titles_with_cells.csv": "Report, March; final\nAccount,123\nid,see below\n" + CLEAN,
    "titles_over_semicolons.csv": "Payments, March, 2026\n\n" + CLEAN.replace(",", ";"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape(against_clean, write, name):
    assert against_clean(write(name, SHAPES[name])).json["right"] == THREE


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", CLEAN.encode("utf-16"), ["encoding"]),
        ("a.csv", CLEAN.replace("ë", "e").encode("utf-16-le"), ["encoding"]),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], ["cut short"]),
        ("a.csv", 'id,name,amount\n1,a,1\n2,b,"1', ["row 3", "quote"]),
        ("a.csv", 'id,name,amount\n1,"a,1\n2,b,1\n3,"c",1\n', ["row 2", "quote"]),
        ("a.csv", "id,name,amount\n1," + "x" * limits.LINE_CHARACTERS + ",1\n", ["longer than the limit"]),
        ("a.csv", 'id,name,amount\n1,"a,1\n' + "2,b,1\n" * (limits.LINE_CHARACTERS // 5), ["row 2", "quote"]),
        ("a.csv", ",".join(f"c{n}" for n in range(limits.COLUMNS + 1)), ["4,097 columns"]),
        ("a.xls", "", ["--format"]),
    ],
    ids=range(9),
)
def test_refusal(against_clean, write, name, content, words):
    against_clean(write(name, content)).fails_with(name, *words)


def test_a_header_and_no_rows_is_an_empty_side(against_clean, tieout, write):
    empty = write("empty.csv", "id,name,amount\n")
    assert against_clean(empty).json["left"] == {"left_only": 3}
    assert tieout("diff", empty, empty).status == 1
    assert tieout("diff", empty, empty, "--allow-empty").status == 0


def test_files_of_a_glob_may_differ_in_layout_and_a_resent_one_counts_once(against_clean, write):
    write("in/1.csv", "id,name,amount\n0042,'t Hart,10.00\n")
    for name in ("in/2.csv", "in/2 (copy).csv"):
        write(name, "March\n\nAMOUNT; Name ;ID\n1234.50;Zoë;#43\n-3.25;Jones';44\n")
    result = against_clean("in/*.csv")
    assert result.json["right"] == THREE
    assert "in/2.csv has the same bytes as in/2 (copy).csv" in result.err
    write("in/3.csv", "id,name,amount,fee\n")
    against_clean("in/*.csv").fails_with("'fee'")


def test_rows_that_could_be_data_are_not_passed_over_as_titles(tieout, write):
    path = write("a.csv", "a,b\nx,y\np,q,r\ns,t,u\nv,w,x\n")
    tieout("read", path).fails_with("row 1 could be data", "row 3", "--header-row")
    assert tieout("read", path, "--header-row", "1", "--json").json["rejected"] == 3


def test_one_column_with_decimal_commas(tieout, write):
    assert tieout("read", write("a.csv", "amount\n10,50\n2,25\n"), "--type", "amount=decimal(9,2)", "--json").json[
        "totals"
    ] == {"amount": "12.75"}


def test_a_stray_separator_or_quote_rejects_its_row_only(tieout, write):
    path = write("a.csv", 'id,name,note\n1,a,b\n2,Smith, J,\n3,"Big" Joe,c\n4,12" pipe,d\n5,e\n6,f,g\n')
    rejected = tieout("read", path, "--json").json["first_rejected"]
    assert [(row["row"], row["reason"]) for row in rejected] == [
        (3, "too_many_cells"),
        (4, "bad_quoting"),
        (6, "too_few_cells"),
    ]
    assert tieout("read", path, "--quote", "none", "--json").json["rejected"] == 2


@pytest.mark.parametrize("seed", range(12))
def test_every_row_survives_any_chunking(scratch, write, monkeypatch, seed):
    """The fast and the slow reader take turns, and chunks end inside quotes and line ends."""
    rng = random.Random(seed)
    monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", rng.choice([7, 60, 400]))
    monkeypatch.setattr(delimited, "LEAST_BLOCK_BYTES", 1)
    monkeypatch.setattr(limits, "ROWS_BEFORE_HEADER", 8)
    cells = ["a", "b", "é", "", "#c", "'d", " e ", "\ufefff", *(["g,h", 'i"j', "k\nl", "m\r\n"] if seed % 2 else [])]
    rows = [["1", "2", "3"]] * 8 + [
        [rng.choice(cells) for _ in range(rng.choice([3] * 20 + [0, 2]))] for _ in range(300)
    ]
    filled = [(number, row) for number, row in enumerate(rows, 2) if any(row)]
    line_end = rng.choice(["\n", "\r\n", "\r"])
    lines = [["x", "y", "z"], *rows, ["END", str(len(filled)), ""], []]
    text = "".join(
        ",".join('"' + cell.replace('"', '""') + '"' if set(cell) & set(',"\r\n') else cell for cell in line) + line_end
        for line in lines
    )
    options = {"path": write("a.csv", text), "trailer": "END,{rows}", **[{}, LOOSE, ESCAPED][seed % 3]}
    scratch.build("a", "normalize", scratch.source("export", options), columns={name: {} for name in "xyz"})
    expected = [
        (number, *[cell or None for cell in [*row, ""][:3]], "rejected" if len(row) < 3 else None)
        for number, row in filled
    ]
    assert scratch.rows("select _row, x, y, z, _outcome from a order by 1") == expected
    (landed,) = scratch.service.lander.land(Options.parse(options)).parts
    assert sum(landed.landed.manifest.lines.values()) == len(rows) + 3


def test_a_line_end_in_quotes_survives_wherever_a_block_would_end(scratch, write, monkeypatch):
    monkeypatch.setattr(limits, "ROWS_BEFORE_HEADER", 3)
    monkeypatch.setattr("pyarrow.cpu_count", lambda: 1000)
    text = "id,note\r\n" + '1,"a\r\nb"\r\n' * 40
    for size in range(30, 42):
        monkeypatch.setattr(delimited, "LEAST_BLOCK_BYTES", size)
        export = scratch.source("export", {"path": write(f"{size}.csv", text + f'{size},"a\r\nb"\r\n')})
        scratch.build("a", "normalize", export, columns={"note": {}})
        assert scratch.rows("select note, count(*) from a group by 1") == [("a\r\nb", 41)]


def test_records_above_the_header_are_not_titles(tieout, write):
    paths = write("a.csv", "id,amount\n3,30\n"), write("b.csv", "1,10\n2,20\nid,amount\n3,30\n")
    tieout("diff", *paths, "--key", "id").fails_with("b.csv", "row 1 could be data")


def test_the_separator_that_splits_every_row_wins(tieout, write):
    assert tieout("read", write("a.csv", "name,2025\nAl,1\nBo;Bob,2\nCy;Cyr,3\n"), "--json").json["records"] == 3


@pytest.mark.parametrize(
    ("options", "line", "row"),
    [
        (ESCAPED, r'1,"3\" long, brass",x', ["1", '3" long, brass', "x"]),
        (ESCAPED, r'1,"C:\temp\\",\N', ["1", "C:\\temp\\", r"\N"]),
        (ESCAPED, r'1,a\,b,"c""d"', ["1", "a,b", 'c"d']),
        (ESCAPED, '1,"a" b,x', "bad_quoting"),
        ({"escape": '"'}, '1,"a""b",x', ["1", 'a"b', "x"]),
        (LOOSE, '1, "tea, milk" , "x"', ["1", "tea, milk", "x"]),
        (LOOSE, '1, "tea",x', ["1", "tea", "x"]),
        (LOOSE, '1,"Savings" A100,"OUT, CASH"', ["1", '"Savings" A100', "OUT, CASH"]),
        (LOOSE, '1,"3" long, brass","x"', ["1", '3" long, brass', "x"]),
        (LOOSE, '1,"say "hi", ok",x', ["1", 'say "hi", ok', "x"]),
        (LOOSE, '1,"TV 32"",x', ["1", 'TV 32"', "x"]),
        (LOOSE, '1,"a, b" c,"He said "hi""', ["1", '"a, b" c', 'He said "hi"']),
        (LOOSE, '1, "a ""b"",\nc",x', ["1", 'a "b",\nc', "x"]),
        (LOOSE, '"a" b,c","d" e,f"', "bad_quoting"),
        (LOOSE, '1,"a "b","c","d"', "bad_quoting"),
        pytest.param(LOOSE, "1," + '"a" b",' * 3000, "bad_quoting", id="too_many_readings"),
        (LOOSE | ESCAPED, r'1, "3\", \d",a\,b', ["1", r'3", \d', "a,b"]),
        ({"short_rows": "pad"}, "1,a", ["1", "a", ""]),
        ({"short_rows": "pad"}, "1,a,b,c", "too_many_cells"),
    ],
)
def test_dialect(tmp_path, write, monkeypatch, options, line, row):
    """The line comes once among the first rows, and once in a chunk that pyarrow might take."""
    monkeypatch.setattr(limits, "ROWS_BEFORE_HEADER", 6)
    plain = ["2", "b", "c"]
    text = f"id,name,note\r\n{line}\r\n" + "2,b,c\r\n" * 5 + line
    assert read_rows(tmp_path / write("a.csv", text), ["id"], **options)[1] == [row, *[plain] * 5, row]


@pytest.mark.parametrize(
    ("line", "option"),
    [(r'1,"3\" x",c', "--escape"), ('1,"a" b,c', "--quoting"), ('1, "a, b",c', "--quoting"), ("1,a", "--short-rows")],
)
def test_a_rejected_line_names_its_option(tieout, write, line, option):
    (row,) = tieout("read", write("a.csv", f"id,name,note\n{line}\n2,b,c\n3,b,c\n"), "--json").json["first_rejected"]
    assert option in row["detail"]


def test_loose_quoting_does_not_close_an_open_quote(tieout, write):
    tieout("read", write("a.csv", 'id,name\n1,"a\n2,"b"\n'), "--quoting", "loose").fails_with("row 2 opens a quote")


@pytest.mark.parametrize("flag", ["--quoting", "--short-rows", "--escape", "--header-row"])
def test_an_option_with_a_wrong_value(tieout, write, flag):
    tieout("read", write("a.csv", CLEAN), flag, "maybe").fails_with("'maybe'. It must be")


def test_read_adds_no_two_currencies(tieout, write):
    types = "--type", "amount=decimal(9,2)", "--type", "fee=decimal(9,2)"
    result = tieout("read", write("a.csv", "amount,fee\n$1.00,$0.10\n€2.00,$0.20\n"), *types, "--json")
    assert result.json["totals"] == {"fee": "0.30"}
    assert "'amount' has amounts in several currencies" in result.err
