"""`tieout diff`, `read`, `init` and `new`."""

import contextlib
import csv
import datetime
import sqlite3
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.project import RESULTS, query_file, run_dbt

LEFT = "id,amount,note\n1,10.00,a\n2,-5.00,b\n3,7.00,=1+1\n"
RIGHT = "ID,Amount,Remark\n1,10,A\n2,5,b\n4,1,\x1b[31m\n"
FLAGS = ("--key", "id", "--type", "amount=decimal(9,2)", "--rename", "Remark=note")


def test_diff_prints_counts_causes_and_examples(tieout, write):
    result = tieout(
        "diff", write("a.csv", LEFT), write("b.csv", RIGHT), *FLAGS, "--ignore-case", "note", "--total", "amount"
    )
    assert result.status == 1
    assert [" ".join(line.split()) for line in result.out.splitlines() if line] == [
        "left a.csv 3 rows",
        "right b.csv 3 rows",
        "key: id (rows with a repeated key are set aside)",
        "letter case ignored: note",
        "outcome left right left amount right amount",
        "matched 1 1 10.00 10.00",
        "different 1 1 -5.00 5.00",
        "left_only 1 7.00",
        "right_only 1 1.00",
        "field pattern rows example",
        "amount sign 1 2: '-5.00' -> '5.00'",
        "left_only: 3",
        "right_only: 4",
        "sign: The same amount, with the other sign.",
        "The sides differ.",
    ]


def test_text_stays_text_in_the_terminal_and_in_spreadsheets(tieout, write):
    result = tieout("diff", write("a.csv", LEFT), write("b.csv", RIGHT), *FLAGS[2:], "--out", "it's out")
    assert "\x1b" not in result.out and "\\x1b[31m" in result.out
    assert {path.name for path in Path("it's out").iterdir()} == {
        f"{name}.{kind}" for name in RESULTS for kind in ("csv", "parquet")
    }
    assert [row[1:3] for row in csv.reader(Path("it's out/left_only.csv").read_text().splitlines())][1:] == [
        ["10.00", "a"],
        ["-5.00", "b"],
        ["7.00", "'=1+1"],
    ]
    assert pq.read_table("it's out/left_only.parquet")["note"].to_pylist() == ["a", "b", "=1+1"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], ["'note' is in a.csv only", "'Remark' is in b.csv only", "--rename", "--ignore"]),
        ([*FLAGS, "--trim", "nte"], ["--trim", "Did you mean 'note'"]),
        ([*FLAGS, "--type", "note"], ["COLUMN=VALUE"]),
        ([*FLAGS, "--type", "note=money"], ["'money'"]),
        ([*FLAGS, "--encoding", "klingon"], ["klingon", "cp1252"]),
        ([*FLAGS, "--left-decimal-mark", "amout=,"], ["Did you mean 'amount'"]),
    ],
)
def test_mistakes_in_flags(tieout, write, flags, words):
    tieout("diff", write("a.csv", LEFT), write("b.csv", RIGHT), *flags).fails_with(*words)


def test_a_key_takes_the_other_sides_type_only_if_nothing_is_lost(tieout, write):
    pq.write_table(pa.table({"id": [7, 8], "v": [1, 2]}), "b.parquet")
    assert tieout("diff", write("a.csv", "id,v\n007,1.0\n8,2.0\n"), "b.parquet", "--key", "id", "--json").json[
        "left"
    ] == {
        "matched": 1,
        "left_only": 1,
    }
    assert tieout("diff", write("a.csv", "id,v\n7,1\n9,2\n"), "b.parquet", "--key", "id", "--out", "out").status == 1
    assert pq.read_table("out/left_only.parquet")["id"].to_pylist() == [9]


def test_columns_named_like_tieouts_own_are_still_compared(tieout, write):
    result = tieout(
        "diff", write("a.csv", "side,_row\nbuy,1\n"), write("b.csv", "side,_row\nbuy,2\n"), "--key", "side", "--json"
    )
    assert result.json["fields"] == {"_row_": 1}


@pytest.mark.parametrize(
    ("type_name", "clean", "saved"),
    [
        ("decimal(9,3)", ["1.234", "2.5"], ["1,234", "2,5"]),
        ("decimal(9,3)", ["1234", "2.5"], ["1,234", "2.5"]),
        ("integer", ["1234", "1234567"], ["1.234", "1.234.567"]),
        ("date", ["2026-04-03", "2026-04-25"], ["03/04/2026", "25/04/2026"]),
        ("date", ["2026-03-04", "2026-04-25"], ["3/4/26", "4/25/26"]),
        ("date", ["2026-03-04", "2026-04-25"], ["20260304", "25-Apr-26"]),
        ("timestamp", ["2026-04-03 13:05", "2026-04-25 00:00"], ["03.04.2026 1:05 PM", "25.04.2026"]),
    ],
)
def test_mark_and_order_are_settled_by_the_clear_values(tieout, write, type_name, clean, saved):
    paths = [
        write(f"{name}.csv", "id;v\n" + "".join(f"{n};{value}\n" for n, value in enumerate(values)))
        for name, values in (("a", clean), ("b", saved))
    ]
    assert tieout("diff", *paths, "--key", "id", "--type", f"v={type_name}", "--json").json["right"] == {"matched": 2}


@pytest.mark.parametrize(
    ("type_name", "values", "flag", "answer"),
    [
        ("decimal(9,3)", ["1,234", "5"], "--decimal-mark", ","),
        ("decimal(9,3)", ["1.234", "5"], "--decimal-mark", "v=."),
        ("decimal(9,3)", ["1,5", "2.5"], "--decimal-mark", ","),
        ("date", ["03/04/2026", "05/06/2026"], "--date-format", "%d/%m/%Y"),
        ("date", ["25/04/2026", "04/25/2026"], "--date-format", "%d/%m/%Y"),
    ],
)
def test_what_nothing_settles_stops_and_names_the_flag(tieout, write, type_name, values, flag, answer):
    path = write("a.csv", "id;v\n" + "".join(f"{n};{value}\n" for n, value in enumerate(values)))
    tieout("read", path, "--type", f"v={type_name}").fails_with("a.csv", "'v'", values[0], flag)
    tieout("diff", path, path, "--type", f"v={type_name}").fails_with(flag)
    assert tieout("read", path, "--type", f"v={type_name}", flag, answer, "--json").json["records"] >= 1


def test_what_would_make_different_values_look_equal(tieout, write):
    dollars, euros = (
        write("a.csv", "v,t\n$10.00,2026-01-31 10:00\n"),
        write("b.csv", "v,t\n€10.00,2026-01-31 12:00+02:00\n"),
    )
    tieout("diff", dollars, euros, "--type", "v=decimal(9,2)").fails_with("$ and €")
    tieout("diff", dollars, dollars, "--left-timezone", "Europe/Berlin").fails_with("--timezone", "--type")
    assert "a.csv have no zone" in tieout("diff", dollars, euros, "--type", "t=timestamp").err
    assert tieout("diff", write("a.csv", "_row,_row_\n1,a\n"), write("b.csv", "_row,_row_\n2,a\n")).status == 1


def in_every_form(tieout, *arguments):
    """The verdict's line in the terminal and the report, and the warnings in the JSON."""
    line = tieout("diff", *arguments, "--html", "r.html").out.splitlines()[-1]
    headline = tieout("diff", *arguments, "--counts-only").out.splitlines()[0]
    return [line, headline, Path("r.html").read_text(), " ".join(tieout("diff", *arguments, "--json").json["warnings"])]


def test_a_time_taken_as_utc_stands_beside_the_verdict(tieout, write):
    bare, zoned = write("a.csv", "t\n2026-01-31 10:00\n"), write("b.csv", "t\n2026-01-31 12:00+02:00\n")
    assert all("UTC is taken" in text for text in in_every_form(tieout, bare, zoned, "--type", "t=timestamp"))

    def warnings(*arguments):
        return tieout("diff", *arguments, "--type", "t=timestamp", "--json").json["warnings"]

    assert warnings(bare, zoned, "--left-timezone", "UTC") == warnings(bare, write("c.csv", "t\n2026-01-31\n")) == []
    assert "--right-timezone" in warnings(zoned, write("c.csv", "t\n2026-01-31 12:00+02:00\n2026-01-31 10:00\n"))[0]
    pq.write_table(pa.table({"t": pa.array([0], pa.timestamp("us", "UTC"))}), "c.parquet")
    assert "a.csv have no zone" in warnings(bare, "c.parquet")[0]


def test_what_was_taken_from_the_data_is_noted(tieout, write):
    pq.write_table(pa.table({"v": [1.5], "d": [datetime.date(2026, 4, 25)]}), "b.parquet")
    arguments = ("diff", write("a.csv", "v;d\n1,5;25/04/2026\n"), "b.parquet")
    note = "On the left, tieout read 'v' as double and with a decimal comma, 'd' as date and as %d/%m/%Y."
    assert tieout(*arguments, "--json").json["notes"] == [note]
    assert note in tieout(*arguments).out and note in tieout(*arguments, "--counts-only").out


def test_a_side_compared_with_itself_is_a_warning(tieout, write, monkeypatch):
    write("in/a.csv", LEFT)
    Path("link.csv").symlink_to("in/a.csv")
    assert all("the same file, in/a.csv" in text for text in in_every_form(tieout, "in/*.csv", "link.csv"))
    assert tieout("diff", "in/a.csv", write("copy.csv", LEFT), "--json").json["warnings"] == []
    with contextlib.closing(sqlite3.connect("s.db")) as database:
        database.executescript("create table t as select 1 as id; create table u as select 1 as id")
    monkeypatch.setenv("SHOP", "sqlite:///s.db")
    arguments = ("diff", "./s.db", "T", "--right-url-env", "SHOP", "--json", "--left-table")
    assert "the same table" in tieout(*arguments, "t").json["warnings"][0]
    assert tieout(*arguments, "u").json["warnings"] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a.csv b.csv --query x", ["--query does not apply to a.csv or b.csv", "a database"]),
        ("a.csv p.parquet --sheet x", ["--sheet does not apply"]),
        ("a.csv p.parquet --right-separator ,", ["right side: --right-separator does not apply to p.parquet"]),
        ("a.csv b.csv --negative DR", ["--negative", "--type"]),
        ("a.csv gone.csv", ["right side: gone.csv"]),
        ("a.csv a.csv --left-encoding utf-16", ["left side: a.csv"]),
        ("a.csv a.csv --right-trailer END,{rows}", ["right side: ", "a.csv"]),
        ("a.csv a.csv --right-null-if w=x", ["right side: --right-null-if names 'w'"]),
        ("a.csv b.csv --type v=integer", ["right side: b.csv", "--decimal-mark"]),
        ("a.csv wide.csv", ["right side: column 'w'"]),
    ],
)
def test_an_error_names_the_side_and_a_flag_must_suit_one(tieout, write, arguments, words):
    write("a.csv", "id,v\n1,2\n"), write("b.csv", 'id,v\n1,"1,234"\n'), write("wide.csv", "id,v,w\n1,2,3\n")
    pq.write_table(pa.table({"id": ["1"], "v": ["2"]}), "p.parquet")
    tieout("diff", *arguments.split()).fails_with(*words)


def test_a_flag_for_both_sides_needs_to_suit_only_one(tieout, write):
    pq.write_table(pa.table({"id": ["1"], "v": ["2"]}), "p.parquet")
    assert tieout("diff", write("a.csv", "id|v\n1|2\n"), "p.parquet", "--separator", "|").status == 0
    tieout("read", "a.csv", "--table", "t").fails_with("--table does not apply to a.csv")


def test_debits_credits_and_dashes(tieout, write):
    flags = ("--type", "v=decimal(9,2)", "--json")
    path = write("a.csv", "id;v\n1;8,50 DR\n2;1.200,00 CR\n3;\u20132,50\n")
    assert tieout("read", path, *flags, "--negative", "DR").json["totals"] == {"v": "1189.00"}
    assert "set negative to 'DR' or 'CR'" in tieout("read", path, *flags).json["first_rejected"][0]["detail"]


def test_diff_keeps_currencies_apart(tieout, write):
    sides = write("a.csv", "id,v\n1,$1\n2,EUR 2\n3,$4\n"), write("b.csv", "id,v\n1,$1\n2,€2\n3,€4\n")
    flags = ("--key", "id", "--type", "v=integer", "--total", "v")
    result = tieout("diff", *sides, *flags, "--html", "r.html")
    assert [" ".join(line.split()) for line in result.out.splitlines() if line][3:] == [
        "outcome currency left right left v right v",
        "matched $ 1 1 1 1",
        "matched EUR 1 1 2 2",
        "failed_check (unlike currencies) $ 1 4",
        "failed_check (unlike currencies) EUR 1 4",
        "unlike currencies: 3, on the left: [currency of v: $]",
        "unlike currencies: 3, on the right: [currency of v: EUR]",
        "failed_check: Agrees with its partner, but the pair breaks a row rule, or their currencies are unlike.",
        "The sides differ.",
    ]
    assert ">currency<" in Path("r.html").read_text()
    assert "no currency sign on the right" in tieout("diff", sides[0], write("c.csv", "id,v\n1,1\n"), *flags).out


def test_out_does_not_overwrite_an_input(tieout, write):
    path = write("out/left_only.csv", LEFT)
    tieout("diff", path, path, "--out", "out").fails_with("would overwrite")


def test_an_error_does_not_quote_a_sensitive_value(tieout, write):
    path = write("a.csv", 'id,pay\n1,"91,234"\n')
    result = tieout("diff", path, path, "--sensitive", "pay", "--type", "pay=bigint")
    result.fails_with("--decimal-mark")
    assert "91" not in result.err


def test_help_imports_nothing_heavy():
    code = "import sys, tieout.cli.main; print({'duckdb', 'pyarrow', 'dbt', 'jinja2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_init_adds_to_a_gitignore_that_is_there(tieout, write, tmp_path):
    write(".gitignore", "mine\nlogs/")
    assert tieout("init", ".").status == 0
    lines = (tmp_path / ".gitignore").read_text().splitlines()
    assert (lines[:2], lines.count("logs/"), "*.duckdb.*" in lines) == (["mine", "logs/"], 1, True)


@pytest.mark.slow
def test_init_and_new_make_a_project_that_builds(tieout, write, monkeypatch, tmp_path):
    write(
        "{{ in }}/a.csv",
        'Ref,Zip,It\'s {{ x }},Day,Paid,Qty\n1,01234,"1,050.50",03/25/2026,yes,2\n2,99999,2.00,03/04/2026,no,3\n',
    )
    write(
        "my-recs/b.csv",
        "ref;zip;it's {{ x }};day;paid;qty\n1;01234;1.050,50;25.03.2026;Y;2,0\n2;99999;2,01;04.03.2026;N;3,0\n",
    )
    assert tieout("init", "my-recs").status == 0
    tieout("init", "my-recs").fails_with("exists already")
    tieout("new", "sales", "a.csv", "b.csv").fails_with("tieout init")
    monkeypatch.chdir("my-recs/models")
    arguments = ("new", "sales", "../../{{ in }}/*.csv", "../b.csv", "--key", "ref")
    tieout(*arguments, "--tolerance", "zip=1").fails_with("fields.Zip.tolerance")
    assert tieout(*arguments).status == 0
    tieout(*arguments).fails_with("exists already")
    assert [line.strip() for line in Path("sales/sales__b.sql").read_text().splitlines()[3:-3]] == [
        "'Ref': {'from': 'ref'},",
        "'Zip': {'from': 'zip'},",
        """"It's {{ x }}": {'from': "it's {{ x }}", 'type': 'decimal(18,2)', 'decimal_mark': ','},""",
        "'Day': {'from': 'day', 'type': 'date', 'format': '%d.%m.%Y'},",
        "'Paid': {'from': 'paid', 'type': 'boolean'},",
        "'Qty': {'from': 'qty', 'type': 'bigint', 'decimal_mark': ','},",
    ]
    assert tieout("init", "--upgrade", "..").status == 0
    process, results = run_dbt(tmp_path / "my-recs", "build")
    assert {name for name, result in results.items() if result["status"] not in ("success", "pass")} == {
        "sales__no_differences"
    }
    assert "WARNING" not in process.stdout
    assert query_file(tmp_path / "my-recs/warehouse.duckdb", "select ref, right_value from sales__field_diffs") == [
        ("2", "2.01")
    ]
