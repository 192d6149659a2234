"""Between sources that have types, text is text, and every time that a database holds is read."""

import datetime
import importlib
import json
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal

import duckdb
import openpyxl
import pytest

from servers import PASSWORD
from support.engines import on_engine
from support.project import run_dbt, table

# A type, then pairs of a SQLite cell and a typed value that meet, and pairs that do not.
MEETINGS = {
    "integer": (
        [("'1234'", "1234"), ("7", "7"), ("null", "null")],
        [(cell, "1234") for cell in ("'01234'", "' 1234'", "'+1234'", "'1,234'", "'$1234'", "'1234 '", "x'1234'")]
        + [("'1e3'", "1000"), ("''", "null"), ("' '", "null"), ("x''", "null")],
    ),
    "decimal(9,2)": ([("'1.50'", "1.5"), ("'1.5'", "1.5"), ("0.1", "0.1")], [("'.5'", "0.5"), ("''", "null")]),
    "double precision": ([("1e-7", "1e-7"), ("1e22", "1e22"), ("'0.25'", "0.25")], [("'1e3'", "1000")]),
    "boolean": ([("1", "true"), ("'0'", "false"), ("'true'", "true")], [("'yes'", "true"), ("''", "null")]),
    "date": ([("'2026-03-01'", "'2026-03-01'")], [("''", "null"), ("' '", "null"), ("' 2026-03-01'", "'2026-03-01'")]),
    "timestamp": ([("'2026-03-01T10:00:00'", "'2026-03-01 10:00:00'")], [("''", "null")]),
    "text": (
        [("'6162'", "'6162'"), ("12", "'12'"), ("''", "''"), ("'x''61'''", "'x''61'''")],
        [("x'6162'", "'6162'"), ("x'6162'", "'ab'"), ("x'61'", "'x''61'''"), ("x''", "''")],
    ),
    "bytea": ([("x'6162'", "'ab'"), ("x''", "''")], [("'6162'", "'ab'"), ("6162", "'ab'"), ("'x''6162'''", "'ab'")]),
}
FAR = ["infinity", "-infinity", "0044-03-15 BC", "0044-03-15", "12000-01-01", "9999-12-31", "2026-03-01"]


def rows(cells):
    return "values " + ", ".join(f"({number}, {cell})" for number, cell in enumerate(cells))


@pytest.fixture
def database(tmp_path):
    def make(name, type_name, cells):
        (tmp_path / name).unlink(missing_ok=True)
        with closing((duckdb if name.endswith(".duckdb") else sqlite3).connect(tmp_path / name)) as connection:
            connection.execute(f"create table t (id integer primary key, v {type_name})")
            for number, cell in enumerate(cells):
                connection.execute(f"insert into t values ({number}, {cell})")
            connection.commit()
        return name

    return make


@pytest.fixture
def diff(tieout):
    def left_outcomes(*arguments):
        return tieout("diff", *arguments, "--json").json["left"]

    return left_outcomes


@pytest.fixture
def served(request, monkeypatch):
    def make(engine, name, type_name, cells):
        server = request.getfixturevalue(engine)
        driver = importlib.import_module("psycopg2" if engine == "postgres" else "pymysql")
        settings = {"host": "127.0.0.1", "port": server.port, "user": "tieout", "password": PASSWORD}
        with closing(driver.connect(**settings, database="tieout")) as connection, connection.cursor() as cursor:
            cursor.execute(f"drop table if exists {name}")
            cursor.execute(f"create table {name} (id integer primary key, v {type_name})")
            cursor.execute(f"insert into {name} {rows(cells)}")
            connection.commit()
        monkeypatch.setenv(engine, server.url())
        return name

    return make


@pytest.mark.parametrize("type_name", MEETINGS)
def test_a_cell_meets_a_value_only_if_it_is_written_as_one(database, diff, type_name):
    alike, unlike = MEETINGS[type_name]

    def sides(pairs):
        cells, values = zip(*pairs, strict=True)
        return database("a.db", "", cells), database("b.duckdb", type_name, values), "--table", "t"

    assert diff(*sides(alike), "--key", "id") == {"matched": len(alike)}
    assert diff(*sides(alike + unlike), "--key", "id") == {"matched": len(alike), "different": len(unlike)}
    assert diff(*sides(alike + unlike)) == {"matched": len(alike), "left_only": len(unlike)}
    assert diff("a.db", "a.db", "--table", "t", "--key", "id") == {"matched": len(alike + unlike)}


@pytest.mark.parametrize(("one", "other"), [("'01'", "1"), ("''", "null"), ("x'61'", "'61'"), ("x'61'", "61")])
def test_sqlite_against_itself(database, diff, one, other):
    sides = database("a.db", "", [one, "2"]), database("b.db", "", [other, "2"]), "--table", "t"
    assert diff(*sides, "--key", "id") == {"matched": 1, "different": 1}
    assert diff(*sides, "--key", "v") == {"matched": 1, "left_only": 1}


def test_a_type_or_a_mark_is_the_users_word_and_a_csv_is_read_leniently(database, diff, write):
    typed = database("b.duckdb", "integer", ["1234", "1234", "null"]), "--key", "id", "--right-table", "t"
    text = database("a.db", "text", ["'01234'", "'1,234'", "''"])
    assert diff(text, *typed, "--left-table", "t", "--type", "v=integer", "--decimal-mark", ".") == {"matched": 3}
    assert diff(text, *typed, "--left-table", "t", "--decimal-mark", ".") == {"matched": 3}
    assert diff(text, *typed, "--left-table", "t", "--null-if", "") == {"matched": 1, "different": 2}
    assert diff(text, *typed, "--left-table", "t", "--tolerance", "v=1") == {"rejected": 3}
    assert diff(write("a.csv", "id,v\n0,01234\n1,+1234\n2,\n"), *typed) == {"matched": 3}
    records = write("a.json", json.dumps([{"id": 0, "v": "01234"}, {"id": 1, "v": "1234"}, {"id": 2, "v": ""}]))
    assert diff(records, *typed) == {"matched": 1, "different": 2}


def test_parquets_binary_is_bytes_against_bytes(database, diff, tmp_path):
    duckdb.sql("from (values (0, 'ab'::blob), (1, '6162'::blob)) as t (id, v)").to_parquet(str(tmp_path / "a.parquet"))
    flags = "--right-table", "t", "--key", "id"
    assert diff("a.parquet", database("b.db", "", ["x'6162'", "x'36313632'"]), *flags) == {"matched": 2}
    assert diff("a.parquet", database("b.db", "", ["x'6162'", "x'6162'"]), *flags) == {"matched": 1, "different": 1}


@pytest.mark.slow
def test_a_project_finds_a_value_that_arrives_later(tieout, tmp_path):
    late = {"integer": "'01234'", "date": "' 2026-03-01'", "text": "x'6162'", "bytea": "'6162'", "boolean": "'yes'"}
    assert tieout("init", ".").status == 0
    with closing(sqlite3.connect("a.db", isolation_level=None)) as old:
        with duckdb.connect("b.duckdb") as new:
            for name in late:
                old.execute(f"create table t_{name} (id integer primary key, v)")
                new.execute(f"create table t_{name} (id integer primary key, v {name})")
                for connection, cell in zip((old, new), MEETINGS[name][0][0], strict=True):
                    connection.execute(f"insert into t_{name} values (1, {cell})")
        assert tieout("new", "copy", "a.db", "b.duckdb", "--all-tables").status == 0
        assert tieout("new", "one", "a.db", "b.duckdb", "--table", "t_integer", "--key", "id").status == 0
        built, _ = run_dbt(tmp_path, "build", "--select", "copy", "one")
        assert built.returncode == 0, built.stdout
        for name, cell in late.items():
            old.execute(f"update t_{name} set v = {cell}")
    _, results = run_dbt(tmp_path, "build", "--select", "copy", "one")
    failed = " ".join(name for name, result in results.items() if result["status"] == "fail")
    assert [name for name in [*(f"t_{name}" for name in late), "one__no_differences"] if name not in failed] == []


@pytest.mark.servers
@pytest.mark.parametrize(("engine", "binary"), [("postgres", "bytea"), ("mariadb", "blob")])
def test_servers(served, database, diff, engine, binary):
    def against(type_name, cells, *other):
        flags = "--left-url-env", engine, "--right-table", "t", "--key", "id"
        return diff(served(engine, "between_them", type_name, cells), database(*other), *flags)

    one_each = {"matched": 1, "different": 1}
    assert against("text", ["'1234'", "'01234'"], "b.duckdb", "integer", ["1234", "1234"]) == one_each
    assert against("decimal(9,3)", ["1.5", "null"], "b.duckdb", "text", ["'1.50'", "''"]) == one_each
    assert against("integer", ["1", "null"], "b.db", "integer", ["1", "''"]) == one_each
    assert against(binary, ["null", "'ab'"], "b.duckdb", "text", ["null", "'6162'"]) == one_each
    assert against("text", ["null", "'6162'"], "b.duckdb", "blob", ["null", "'ab'"]) == one_each
    assert against(binary, ["'ab'", "'ab'"], "b.duckdb", "blob", ["'ab'", "'6162'"]) == one_each
    assert against(binary, ["'ab'", "'ab'"], "b.db", "", ["x'6162'", "'6162'"]) == one_each


def far(type_name, *, for_duckdb):
    times = FAR + ["5874897-12-31"] * (type_name == "date")
    return [f"'{time.replace(' BC', ' (BC)') if for_duckdb else time}'" for time in times]


@pytest.mark.servers
@pytest.mark.parametrize("type_name", ["date", "timestamp", "timestamptz"])
def test_postgresqls_far_times(served, database, diff, type_name):
    def spelt(cells):
        return [f"timezone('UTC', {cell}::timestamp)" if type_name == "timestamptz" else cell for cell in cells]

    cells, flags = spelt(far(type_name, for_duckdb=False)), ("--key", "id", "--left-url-env", "postgres")
    own, both = served("postgres", "far", type_name, cells), (*flags, "--right-url-env", "postgres")
    copy = database("b.duckdb", type_name, spelt(far(type_name, for_duckdb=True)))
    assert diff(own, copy, "--right-table", "t", *flags) == {"matched": len(cells)}
    assert diff(own, served("postgres", "other", type_name, cells), *both) == {"matched": len(cells)}
    assert diff(own, served("postgres", "other", type_name, cells[1:] + cells[:1]), *both) == {"different": len(cells)}
    last = [served("postgres", name, type_name, spelt(["'294276-12-31'"])) for name in ("far", "other")]
    assert diff(*last, *both) == {"matched": 1}


@pytest.mark.parametrize("type_name", ["date", "timestamp", "timestamptz"])
def test_far_times_in_every_result(database, tieout, tmp_path, type_name):
    cells = far(type_name, for_duckdb=True)
    sides = database("a.duckdb", type_name, cells), database("b.duckdb", type_name, cells[1:] + cells[:1])
    # A zone has each value read from its text.
    zone = ["--timezone", "Europe/Berlin"] * (type_name != "date")
    found = tieout("diff", "a.duckdb", "a.duckdb", "--table", "t", "--key", "id", "--json", *zone).json
    assert found["left"] == {"matched": len(cells)}
    files = "--html", "r.html", "--xlsx", "r.xlsx", "--out", "out", "--table", "t"
    found = tieout("diff", *sides, *files, "--key", "id", "--tolerance", "v=1 day", "--total", "id", "--by", "v")
    assert found.status == 1, found.err
    assert duckdb.sql("select count(*) from 'out/field_diffs.parquet'").fetchall() == [(len(cells),)]
    assert tieout("diff", *sides, *files).status == 1
    assert ">-infinity<" in (tmp_path / "r.html").read_text()
    sheet = next(sheet for sheet in openpyxl.load_workbook("r.xlsx") if "left" in sheet.title.lower())
    shown = [row[1] for row in sheet.iter_rows(min_row=2, values_only=True)]
    assert shown[:2] == ["infinity", "-infinity"]
    assert isinstance(shown[6], datetime.datetime)


@pytest.mark.servers
def test_far_times_in_a_warehouse_on_postgresql(postgres, tieout, tmp_path, monkeypatch):
    project = on_engine(tmp_path, "postgres", postgres.port, schema="far")
    columns = {"id": "integer", "day": "date", "at": "timestamptz"}
    left = [[number, time, time] for number, time in enumerate(FAR * 2)]
    right = [[number, time, time] for number, time in enumerate(FAR[1:] + FAR[:1])]
    fields = {"at": {"tolerance": "1 day"}}
    project.reconcile("far", table(columns, left), table(columns, right), key="id", fields=fields)
    project.save()
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    process, _ = run_dbt(tmp_path, "build", "--target", "postgres")
    assert process.returncode == 0, process.stdout
    found = tieout("report", "--target", "postgres", "--html", "r.html", "--xlsx", "r.xlsx")
    assert found.status == 1, found.err
    assert ">-infinity<" in (tmp_path / "r.html").read_text()


@pytest.mark.servers
def test_changes_on_postgresql_tells_bc_from_ad(postgres, tieout, tmp_path, monkeypatch):
    project = on_engine(tmp_path, "postgres", postgres.port, schema="eras")
    outputs = project.profile["outputs"]
    outputs["branch"] = outputs["postgres"] | {"schema": "eras_branch"}
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    for target, times in (("postgres", ["0044-03-15 BC", "infinity"]), ("branch", ["0044-03-15", "-infinity"])):
        cells = [[number, time, time] for number, time in enumerate(times)]
        project.model("eras", table({"id": "integer", "clock": "timestamp", "instant": "timestamptz"}, cells))
        project.save()
        process, _ = run_dbt(tmp_path, "build", "--target", target)
        assert process.returncode == 0, process.stdout
        if target == "postgres":
            shutil.copytree(tmp_path / "target", tmp_path / "state")
    found = tieout("changes", "--state", "state", "--target", "branch", "--key", "id", "--json")
    assert found.status == 1, found.out + found.err
    assert '"clock": 2' in found.out and '"instant": 2' in found.out


def test_far_times_in_an_export(write, diff, tmp_path):
    times = ["infinity", "0044-03-15 (BC) 10:00:00+00", "12000-01-01 10:00:00+00"]
    typed = duckdb.sql(f"from ({rows(f'{time!r}::timestamptz' for time in times)}) as t (id, v)")
    typed.to_parquet(str(tmp_path / "b.parquet"))
    export = "id,v\n0,infinity\n1,0044-03-15 10:53:28+00:53:28 BC\n2,12000-01-01 11:00:00+01\n"
    assert diff(write("a.csv", export), "b.parquet", "--key", "id") == {"matched": 3}
    other = export.replace("inf", "-inf").replace(" BC", "").replace("+01", "+02")
    assert "matched" not in diff(write("a.csv", other), "b.parquet", "--key", "id")


def test_a_window_holds_the_far_future(scratch):
    days = rows(f"{cell}::date" for cell in far("date", for_duckdb=True))
    for name in "ab":
        scratch.rows(f"create table {name} as from ({days}) as t (id, v)")
    scratch.variables["tieout_as_of"] = "2026-06-01"
    window = {"column": "v", "days": 3}
    compared = scratch.build("compared", "compare", scratch.source("a"), scratch.source("b"), key="id", window=window)
    scratch.build("summary", "summary", compared)
    found = scratch.rows("select outcome, row_count from summary where side = 'left'")
    assert dict(found) == {"matched": 4, "not_checked": 4}


@pytest.mark.parametrize(
    ("one", "other", "same", "unlike"),
    [
        ("hugeint", "decimal(38,2)", "100", (str(2**127 - 1), "100.01")),
        ("hugeint", "uhugeint", str(2**127 - 1), ("-1", str(2**128 - 1))),
        ("hugeint", "double", str(2**100), (str(2**127 - 1), str(2**127))),
        ("ubigint", "float", str(2**63), (str(2**64 - 1), str(2**64))),
        ("decimal(38,38)", "decimal(38,0)", "0", ("0.5", "1")),
    ],
)
def test_numbers_that_no_one_type_holds(scratch, one, other, same, unlike):
    for name, type_name, cell in zip("ab", (one, other), unlike, strict=True):
        scratch.rows(
            f"create table {name} as select id, v::{type_name} as v from ({rows([repr(same), repr(cell)])}) t (id, v)"
        )
    compared = scratch.build("compared", "compare", scratch.source("a"), scratch.source("b"), key="id")
    assert scratch.rows(f"select id from {scratch.build('field_diffs', 'field_diffs', compared)}") == [(1,)]


def test_a_sum_that_lost_a_place_has_its_delta_and_its_totals(scratch):
    for name, places in (("a", 2), ("b", 1)):
        sums = f"select id, v::decimal(38,{places}) as v from (values (1, 10.54), (2, 3.50), (null, 1.25)) as t (id, v)"
        scratch.rows(f"create table {name} as {sums}")
    compared = scratch.build("compared", "compare", scratch.source("a"), scratch.source("b"), key="id", totals="v")
    summary, *outputs = (scratch.build(name, name, compared) for name in ("summary", "field_diffs", "set_aside"))
    assert scratch.rows("from field_diffs") == [(1, "v", "10.54", "10.5", Decimal("-0.04"), "rounding")]
    assert scratch.test("conservation", summary, outputs=outputs) == []
