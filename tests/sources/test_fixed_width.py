"""Fixed-width text."""

import gzip

import duckdb
import pytest

from support.landed import read_rows
from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.landing.lander import Lander
from tieout.sources.options import Options
from tieout.sources.readers import fixed_width
from tieout.sources.store.folder import Store

WIDTHS = "4,11,9,8"
NAMES = ["id", "day", "amount", "note"]
ROWS = [
    ["1", "2026-03-04", "10.00", "Zoë"],
    ["2", "2026-03-05", "-1234.50", ""],
    ["3", "2026-03-06", "7.25", "a, b"],
    ["4", "2026-03-07", "300.00", "paid out"],
]
HEADER, *LINES = (f"{id_:<4}{day:<11}{amount:>8} {note:<8}" for id_, day, amount, note in [NAMES, *ROWS])
RULE = "--- ---------- -------- --------"
TITLE = "Northern Traders daily ledger, page 1"


def text(*lines, end="\n"):
    return "".join(line + end for line in lines)


CLEAN = text(HEADER, *LINES)


@pytest.fixture
def save(tmp_path):
    def to(content, name="a.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return to


def landed(path, **options):
    options = Options.parse({"path": path.name, "widths": WIDTHS, **options})
    return Lander(Store(path.parent / "landed"), path.parent).land(options)


SAVED = {
    "clean": (CLEAN, {}),
    "windows": ("\ufeff" + text(HEADER, *LINES, end="\r\n") + "\x1a", {}),
    "old mac": (text(HEADER, *LINES, end="\r"), {}),
    "ctrl-z on the last line": (CLEAN[:-1] + "\x1a", {}),
    "trimmed": (text(HEADER.rstrip(), *map(str.rstrip, LINES)), {}),
    "blanks added": (text(HEADER, *LINES[:3], LINES[3] + "   "), {}),
    "blank lines": (text("", HEADER, *LINES[:2], "   ", *LINES[2:], ""), {}),
    "rule": (text(HEADER, RULE, *LINES), {}),
    "borders": (text("=" * 32, HEADER, "-" * 32, *LINES, "=" * 40), {}),
    "short title": (text("Ledger", HEADER, *LINES), {}),
    "long titles": (text(TITLE, "Run: 2026-03-08   By: night job", "", HEADER, *LINES), {}),
    "underlined title": (text(TITLE, "=" * 37, HEADER, RULE, *LINES), {}),
    "title in columns": (text("Ltd  Ledger      March    Final", HEADER, RULE, *LINES), {}),
    "stated header": (text(TITLE, HEADER, *LINES), {"header_row": 2}),
    "pages": (
        text(TITLE, HEADER, RULE, *LINES[:2], "\f" + TITLE.replace("1", "2"), HEADER, RULE, *LINES[2:], "\f"),
        {},
    ),
    "bare form feed": (text(HEADER, *LINES[:2], "\f" + LINES[2], LINES[3]), {}),
    "no header": (text(*LINES), {"header_row": "none", "columns": NAMES}),
    "list of widths": (CLEAN, {"widths": [4, 11, 9, 8]}),
    "generous last width": (CLEAN, {"widths": "4,11,9,99"}),
    "cp1252": (CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
    "utf-16": (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    "ebcdic": (CLEAN.encode("cp037"), {"encoding": "cp037"}),
    "ebcdic new lines": (text(HEADER, *LINES, end="\x85").encode("cp037"), {"encoding": "cp037"}),
    "ebcdic end to end": (text(HEADER, *LINES, end="").encode("cp037"), {"encoding": "cp037"}),
}


@pytest.mark.parametrize("chunk", [1, 7, 2**19])
def test_a_file_reads_the_same_however_it_was_saved(save, monkeypatch, chunk):
    monkeypatch.setattr(fixed_width, "CHUNK_CHARACTERS", chunk)
    for case, (content, options) in SAVED.items():
        path = save(content)
        assert read_rows(path, **{"widths": WIDTHS, **options}) == (NAMES, ROWS), case
        assert landed(path, **options).warnings == landed(path, **options).unread == [], case


def test_widths_choose_the_format_unless_the_name_rules_text_out(save, tieout, tmp_path):
    for name, content in {"a.dat": CLEAN, "a": CLEAN, "a.csv": CLEAN, "a.gz": gzip.compress(CLEAN.encode())}.items():
        assert read_rows(save(content, name), widths=WIDTHS) == (NAMES, ROWS)
    values = ", ".join(str(tuple(row)) for row in ROWS)
    duckdb.sql(f"from (values {values}) rows({', '.join(NAMES)})").write_parquet(str(tmp_path / "b.parquet"))
    result = tieout("diff", "a.dat", "b.parquet", "--key", "id", "--widths", WIDTHS, "--ignore", "note", "--json")
    assert result.json["left"] == {"matched": 4}


def test_every_line_is_accounted_for(save):
    lines = landed(save(SAVED["pages"][0] + "END\n"), trailer="END").lines
    assert lines == {"title": 4, "header": 2, "blank": 1, "record": 4, "rejected": 0, "trailer": 1}


def test_a_cut_line_is_rejected_or_named_wherever_it_is_cut(save):
    for trim in (str, str.rstrip):
        for length in range(1, len(LINES[3])):
            path = save(text(HEADER, *map(trim, LINES[:3])) + LINES[3][:length])
            _, rows = read_rows(path, widths=WIDTHS)
            assert rows[:3] == ROWS[:3]
            if trim is str or 4 < length < 14 or 15 < length < 23:
                assert rows[3] == "too_few_cells", length
            else:
                assert rows[3] == "too_few_cells" or "row 5 is shorter" in landed(path).unread[0], length
            assert landed(path, short_rows="pad").unread == []


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (LINES[3] + " twice", "too_many_cells"),
        (LINES[3] + LINES[0], "too_many_cells"),
        ("12345 " + LINES[0][4:], "too_many_cells"),
        (LINES[0][1:].rstrip(), "too_few_cells"),
        (LINES[0].replace("    ", "\t"), "too_few_cells"),
    ],
)
def test_a_line_that_does_not_keep_to_the_widths_is_rejected(save, line, reason):
    for options in ({}, {"short_rows": "pad"}):
        assert read_rows(save(CLEAN + text(line)), widths=WIDTHS, **options)[1] == [*ROWS, reason]


def test_pad_takes_a_short_line_among_whole_ones(save):
    path = save(text(HEADER, LINES[0].rstrip(), *LINES[1:]))
    assert read_rows(path, widths=WIDTHS)[1][0] == "too_few_cells"
    assert read_rows(path, widths=WIDTHS, short_rows="pad")[1] == ROWS


def test_columns_may_touch_and_dashes_may_be_values(save):
    path = save("IDDAY     AMOUNT\n0120260304001000\n0220260305---   \n0320260306000725\n04202603070007")
    rows = [["01", "20260304", "001000"], ["02", "20260305", "---"], ["03", "20260306", "000725"], "too_few_cells"]
    assert read_rows(path, widths="2,8,6") == (["ID", "DAY", "AMOUNT"], rows)


def test_a_long_title_above_plain_text_is_set_off_or_refused(save):
    title, table = "Customers of the northern area", ["id   name      city", "a    Ann       Paris"]
    expected = ["id", "name", "city"], [["a", "Ann", "Paris"]]
    assert read_rows(save(text(title, "", *table)), widths="5,10,8") == expected
    with pytest.raises(TieoutError, match="row 1 could be data"):
        read_rows(save(text(title, *table)), widths="5,10,8")
    assert read_rows(save(text(title, *table)), ["id"], widths="5,10,8") == expected


def test_a_trailer_need_not_keep_to_the_widths(save):
    for line, template in [
        ("TOTAL 4 -917.25", "TOTAL,{rows},{total:amount}"),
        ("TOTAL 4 -917.25", "TOTAL {rows} {total:amount}"),
        ("TOTAL,4,-917.25", "TOTAL,{rows},{total:amount}"),
        ("ALL 4           -917.25 in euros", "ALL,{rows},{total:amount}"),
    ]:
        (part,) = landed(save(CLEAN + text(line, "\x1a")), trailer=template).parts
        assert [(each.stated, each.found) for each in part.controls] == [("4", "4"), ("-917.25", None)]


def test_a_side_file_counts_the_records(save, tieout):
    save(text(HEADER, RULE, *LINES[:3]))
    save("rows=4", "a.txt.ctl")
    result = tieout("read", "a.txt", "--widths", WIDTHS, "--control-file", "{file}.ctl", "--control", "rows={rows}")
    assert result.status == 1
    assert "the number of rows is 3" in result.out


def test_a_rule_shows_that_the_widths_are_wrong(save):
    (warning,) = landed(save(text(HEADER, RULE, *LINES)), widths="4,8,12,8").warnings
    assert "character 13" in warning


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (CLEAN, {"widths": "4,11"}, "add up to 15"),
        (CLEAN, {"widths": "4,0"}, "such as 10,8,12"),
        (CLEAN, {"widths": "4,1.5"}, "such as 10,8,12"),
        (CLEAN, {"widths": 10**9}, "at most"),
        (CLEAN, {"widths": None, "format": "fixed"}, "--widths"),
        (CLEAN, {"header_row": "none", "columns": "a,b"}, "2 names for 4 widths"),
        (CLEAN, {"trailer": "TOTAL,{rows}"}, "row 5 is not the trailer"),
        (text(*LINES), {}, "--header-row"),
        (text(LINES[0], HEADER, *LINES), {}, "row 1 could be data"),
        (CLEAN.encode("cp037"), {}, "--encoding"),
        (CLEAN.replace("ë", "e").encode("utf-16-le"), {}, "--encoding"),
        (text(HEADER, *LINES, end="")[:-3], {}, "no whole number of records"),
        (CLEAN + "x" * (limits.LINE_CHARACTERS + 1), {}, "longer than the limit"),
        ("", {}, "empty"),
        ("id,day,amount\n1,2026-03-04,10.00\n", {}, "--left-widths"),
    ],
    ids=range(15),
)
def test_refusal(save, content, options, words):
    with pytest.raises(TieoutError, match=words):
        landed(save(content), **options)
