"""`tieout diff --all-tables` and `tieout new --all-tables`."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from importlib import import_module

import duckdb
import pytest

from benchmark.shop import write_shop
from support.project import Project, run_dbt

ALTERED = [
    "update Invoice set Total = Total + 0.01 where InvoiceId = 3",
    "delete from PlaylistTrack where PlaylistId = 1 and TrackId = 9",
    "insert into Genre values (99, 'Polka')",
    "alter table Customer drop column Phone",
    "drop table Format",
    "create table Review (Stars)",
    "alter table Artist rename to tmp",
    "alter table tmp rename to ARTIST",
]


@pytest.fixture
def database(tmp_path):
    def make(name, *statements):
        connect = duckdb.connect if name.endswith(".duckdb") else sqlite3.connect
        with closing(connect(tmp_path / name)) as connection:
            for statement in statements:
                connection.execute(statement)
            connection.commit()
        return name

    return make


@pytest.fixture
def tables(tieout):
    def run(*arguments, status):
        outcome = tieout("diff", *arguments, "--all-tables", "--json")
        assert outcome.status == status, outcome.out + outcome.err
        found = outcome.parsed
        assert found["agrees"] == (status == 0)
        return found["tables"]

    return run


def statuses(found):
    return {name: table["status"] for name, table in found.items()}


def test_an_altered_copy_shows_exactly_what_was_altered(tables, tmp_path):
    old, new = write_shop(tmp_path / "old.sqlite"), write_shop(tmp_path / "new.sqlite", *ALTERED)
    found = tables(old, new, "--html", "report.html", "--out", "out", status=1)
    assert [(name, status) for name, status in statuses(found).items() if status != "agrees"] == [
        ("Format", "left_only"),
        ("Review", "right_only"),
        ("Invoice", "differs"),
        ("Genre", "differs"),
        ("PlaylistTrack", "differs"),
        ("Customer", "differs"),
    ]
    assert len(found) == 12
    invoice = found["Invoice"]
    assert (invoice["key"], invoice["fields"], invoice["schema"]) == (["InvoiceId"], {"Total": 1}, {})
    assert invoice["left"] == invoice["right"] == {"matched": 411, "different": 1}
    assert found["PlaylistTrack"]["key"] == ["PlaylistId", "TrackId"]
    assert found["PlaylistTrack"]["left"] == {"matched": 8714, "left_only": 1}
    assert found["Customer"]["schema"] == {"left_only": ["Phone"], "right_only": [], "types": {}}
    page = (tmp_path / "report.html").read_text()
    assert all(words in page for words in ("Polka", "column Phone on the left only", "it is on the right only"))
    assert "Polka" in (tmp_path / "out/Genre/right_only.csv").read_text()


def test_keys_come_from_the_catalog_where_they_will_do(tables, database):
    statements = [
        "create table by_index (a, b, v)",
        "create unique index i on by_index (b, a)",
        "create table with_nulls (a unique, v)",
        "create table by_expression (a, v)",
        "create unique index e on by_expression (lower(a))",
        "create table partly (a, v)",
        "create unique index p on partly (a) where v > 1",
        'create table "a.b" (id primary key)',
        "create table bare (line_no, order_id, v)",
        "create table nothing_yet (id primary key)",
        "insert into by_index values (1, 1, 1), (2, 1, 1)",
        "insert into with_nulls values (null, 1), (null, 2)",
        "insert into by_expression values ('x', 1)",
        "insert into partly values (1, 0), (1, 0)",
        "insert into bare values (1, 1, 10), (1, 2, 11), (2, 1, 12)",
    ]
    found = tables(database("a.db", *statements), database("b.db", *statements), status=0)
    assert {name: table["key"] for name, table in found.items() if table["key"]} == {
        "a.b": ["id"],
        "by_index": ["b", "a"],
        "nothing_yet": ["id"],
    }
    assert (found["bare"]["proposed_key"], found["partly"]["proposed_key"]) == (["line_no", "order_id"], None)


def test_a_copy_that_lost_its_constraint_and_repeats_a_row(tables, database):
    old = database("a.duckdb", "create table t (id int primary key, v text)", "insert into t values (1, 'a'), (2, 'b')")
    new = database("b.db", "create table T (ID, V)", "insert into T values (1, 'a'), (2, 'b'), (2, 'b')")
    assert tables(old, new, status=1)["t"]["right"] == {"matched": 2, "right_only": 1}


def test_schemas_and_types_that_cannot_meet(tables, database, tieout):
    common = ["create schema other", "create table other.t as select 1 as id", "create view v as from old.other.t"]
    old = database("old.duckdb", *common, "create table t (id int primary key, total decimal(10,2))")
    common = [each.replace("old.", "new.") for each in common]
    new = database("new.duckdb", *common, "create table t (id text primary key, total double, fax text)")
    with_row = "alter table t add column n int default 1"
    found = tables(database(old, with_row), database(new, with_row), status=1)
    assert statuses(found) == {"t": "differs", "other.t": "agrees", "v": "agrees"}
    types = {"id": ["INTEGER", "VARCHAR"], "total": ["DECIMAL(10,2)", "DOUBLE"]}
    assert found["t"]["schema"] == {"left_only": [], "right_only": ["fax"], "types": types}
    assert statuses(tables(old, new, "--schema", "OTHER", status=0)) == {"t": "agrees"}
    tieout("diff", old, new, "--all-tables", "--schema", "othre").fails_with("left side", "main, other")


@pytest.fixture
def folders(write):
    for side, stamp in (("old", "1"), ("new", "2")):
        write(f"{side}/orders.csv", f"id,amount,loaded\n1,5.00,{stamp}\n2,6.0{stamp},{stamp}\n")
        write(f"{side}/tmp_x.csv", f"id\n{stamp}\n")
        write(f"{side}/parts/day=1/part-0.csv", "n\n1\n")
        write(f"{side}/parts/_SUCCESS", "")
    write("old/Users.csv", "id,name,loaded\n1,Ann,1\n")
    write("new/users.jsonl", '{"id": 1, "name": "Ann", "loaded": 2}\n')
    return "old", "new"


def test_folders_with_flags_for_one_table_or_all(tables, folders):
    flags = ["--exclude", "TMP_*", "--ignore", "loaded", "--key", "orders.id", "--type", "ord*.amount=decimal(9,2)"]
    found = tables(*folders, *flags, status=1)
    assert statuses(found) == {"orders": "differs", "Users": "agrees", "parts": "agrees"}
    assert (found["orders"]["fields"], found["Users"]["key"]) == ({"amount": 1}, [])
    tables(*folders, *flags, "--tolerance", "orders.amount=0.01", status=0)
    assert list(tables(*folders, "--include", "parts", status=0)) == ["parts"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--include", "ordres"], "Did you mean 'orders'?"),
        (["--sensitive", "usres.name"], "no table matches 'usres'"),
        (["--ignore", "laoded"], "a column of no table"),
        (["--table", "orders"], "choose with --include"),
    ],
)
def test_a_flag_that_fits_nothing_is_refused(tieout, folders, flags, words):
    tieout("diff", *folders, "--all-tables", *flags).fails_with(words)


def test_a_table_that_breaks_stops_no_other(tieout, tables, folders, write):
    write("old/bad.csv", 'id\n"open\n')
    write("new/bad.csv", "id\n1\n")
    for side in folders:
        write(f"{side}/empty.csv", "id\n")
    found = tables(*folders, "--key", "orders.idd", status=2)
    assert statuses(found) == {
        **dict.fromkeys(["bad", "empty", "orders"], "broke"),
        **{"Users": "differs", "tmp_x": "differs", "parts": "agrees"},
    }
    assert "--allow-empty" in found["empty"]["error"] and "Did you mean 'id'" in found["orders"]["error"]
    lines = tieout("diff", *folders, "--all-tables").out.splitlines()
    assert [line.split()[0] for line in lines[1:7]] == ["broke", "broke", "differs", "differs", "differs", "agrees"]
    assert lines[-1] == "6 tables: 2 broke, 3 differ, 1 agrees."


def test_two_empty_databases_prove_nothing(tieout, database):
    sides = [database(name, "create table t (id)") for name in ("a.db", "b.db")]
    tieout("diff", *sides, "--all-tables").fails_with("every table is empty")


def test_one_pair_of_files_proposes_a_key_and_can_share_columns(tieout, write):
    left = write("a.csv", "amount,name,order_id,fax\n1,x,1,\n2,x,2,\n")
    right = write("b.csv", "amount,name,order_id\n1,x,1\n2,x,2\n")
    tieout("diff", left, right).fails_with("--shared-columns")
    found = tieout("diff", left, "--shared-columns", right, "--json").json
    assert (found["agrees"], found["left"], found["proposed_key"]) == (False, {"matched": 2}, ["order_id"])
    shown = tieout("diff", left, right, "--shared-columns").out
    assert all(words in shown for words in ("column fax on the left only", "order_id is unique", "The sides differ."))
    assert tieout("diff", left, right, "--shared-columns", "--ignore", "fax").status == 0
    tieout("diff", left).fails_with("RIGHT is missing")


def test_a_key_that_is_unique_only_at_the_start_is_not_proposed(tieout, write):
    rows = "".join(f"{number % 10_500},{number}\n" for number in range(11_000))
    left, right = (write(name, f"id,stamp\n{rows}") for name in ("a.csv", "b.csv"))
    assert tieout("diff", left, right, "--json").json["proposed_key"] == ["stamp"]


@pytest.mark.servers
@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_the_usual_types_meet_between_engines(request, server, tables, database, monkeypatch):
    url = request.getfixturevalue(server).url()
    monkeypatch.setenv("NEW_URL", url)
    is_postgres = server == "postgres"
    name = "moved.invoice_line" if is_postgres else "invoice_line"
    # The drivers are extras, which `make test` does not install.
    driver = import_module(f"tieout.sources.databases.{'postgres' if is_postgres else 'mysql'}")
    with closing(driver.connect(url)) as connection:
        cursor = connection.cursor()
        cursor.execute("create schema moved" if is_postgres else "do 0")
        cursor.execute(
            f"create table {name} (line_id int, part int, billed {'timestamp' if is_postgres else 'datetime'}, "
            "due date, total decimal(10, 2), is_paid boolean, primary key (line_id, part))"
        )
        rows = "(1, 1, '2026-03-01 10:00:00', '2026-03-02', 1.10, true), (1, 2, null, '2026-03-03', 0.30, false)"
        cursor.execute(f"insert into {name} values {rows}")
        cursor.close()
        connection.commit()
    old = database(
        "old.db",
        "create table InvoiceLine (LineId, Part, Billed, Due, Total real, IsPaid)",
        "insert into InvoiceLine values (1, 1, '2026-03-01 10:00:00', '2026-03-02 00:00:00', 1.1, 1)",
        "insert into InvoiceLine values (1, 2, null, '2026-03-03', 0.1 + 0.2, 0)",
    )
    schema = ["moved"] * is_postgres
    (found,) = tables(old, *schema, "--right-url-env", "NEW_URL", "--include", "invoice*line", status=1).values()
    assert (found["key"], found["fields"]) == (["LineId", "Part"], {"Total": 1})
    assert found["right"] == {"matched": 1, "different": 1}


@pytest.mark.slow
def test_the_same_as_a_project(tieout, tables, folders, write, tmp_path):
    project = Project(tmp_path)
    project.save()
    write("new/extra.csv", "id\n1\n")
    write("new/parts/day=1/part-0.csv", "n\n1\n")
    flags = ["--key", "orders.id", "--ignore", "loaded"]
    assert tieout("new", "move", *folders, "--all-tables", *flags).status == 0
    files = sorted(path.name for path in (tmp_path / "models/move").iterdir())
    assert [name for name in files if not name.endswith("__compared.sql")] == [
        "move_all_tables.sql",
        "sources.yml",
        "tests.yml",
    ]
    assert len(files) == 8
    run_dbt(tmp_path, "build")
    logged = {check["name"]: check for check in tieout("report", "--json", "--html", "r.html").parsed["checks"]}
    assert logged.pop("move_extra")["verdict"] == "broke"
    for name, table in tables(*folders, *flags, "--exclude", "extra", status=1).items():
        check = logged[f"move_{name.lower()}"]
        assert check["counts"] == {side: table[side] for side in ("left", "right")}
        assert check["verdict"] == ("balanced" if table["status"] == "agrees" else "differed")
    (inputs,) = project.sql("select inputs from tieout_runs where name = 'move_orders'")[0]
    assert "old/orders.csv" in inputs and "new/orders.csv" in inputs
    assert tieout("explain", "move_orders", "2", "--json").json["differences"][0]["field"] == "amount"

    # The test recounts the exports, and so sees one that has changed since.
    write("old/Users.csv", "id,name,loaded\n1,Bob,1\n")
    _, results = run_dbt(tmp_path, "test", "--select", "move_users__compared")
    assert [result["status"] for result in results.values()] == ["fail"]


def test_key_columns_that_no_table_has_together_are_an_error(tieout, write):
    for folder in ("old", "new"):
        write(f"{folder}/a.csv", "one,v\nx,y\n")
        write(f"{folder}/b.csv", "two,v\nx,y\n")
    tieout("diff", "old", "new", "--all-tables", "--key", "one", "--key", "two").fails_with("'one'", "together with")


def test_no_two_tables_become_one(tables, write, database):
    for side, amount in (("old", 1), ("new", 2)):
        write(f"{side}/o.csv.gz", gzip.compress(f"id,amount\n1,{amount}\n".encode()))
        write(f"{side}/o.jsonl.gz", gzip.compress(b'{"id": 1}\n'))
        write(f"{side}/o.csv.gz.jsonl", '{"id": 1}\n')
        write(f"{side}/o/part.csv", "id\n1\n")
    assert statuses(tables("old", "new", status=1)) == {
        "o.csv.gz": "differs",
        **dict.fromkeys(["o", "o.jsonl.gz", "o.csv.gz.jsonl"], "agrees"),
    }
    assert list(tables("old", "new", "--include", "o", "--exclude", "o.csv.gz", status=0)) == ["o", "o.jsonl.gz"]

    def shop(name, amount):
        made = f"create table sales.orders as select {amount} as n", 'create table "sales.orders" as select 0 as n'
        return database(name, "create schema sales", *made)

    found = tables(shop("a.duckdb", 1), shop("b.duckdb", 2), status=1)
    assert statuses(found) == {"sales.orders": "differs", '"sales.orders"': "agrees"}


@pytest.mark.parametrize("name", ["pay.dat", "orders.csv.part", "_pay.dat", "scans/march.pdf"])
def test_a_file_that_is_not_read_is_a_finding_until_it_is_read_or_excluded(tieout, tables, write, tmp_path, name):
    for side in ("old", "new"):
        write(f"{side}/orders.csv", "id\n1\n")
        write(f"{side}/{name}", f"id\n{side}\n")
        for harmless in ("_SUCCESS", "orders.csv.sha256", ".DS_Store", "empty/_SUCCESS"):
            write(f"{side}/{harmless}", "" if harmless.endswith("SUCCESS") else "x")
    table = name.split("/")[0]
    assert statuses(tables("old", "new", "--html", "r.html", status=2)) == {table: "broke", "orders": "agrees"}
    assert table in (tmp_path / "r.html").read_text()
    for form in ([], ["--markdown"]):
        assert "--exclude" in tieout("diff", "old", "new", "--all-tables", *form).out
    assert statuses(tables("old", "new", "--exclude", table, status=0)) == {"orders": "agrees"}
    assert "differs" in statuses(tables("old", "new", "--format", "csv", status=1)).values()


@pytest.mark.slow
def test_a_project_finds_columns_and_tables_as_they_come_and_go(tieout, database, tmp_path):
    project = Project(tmp_path)
    project.save()
    names = ("calm", "gains", "gains_alike", "gains_bytes", "gains_alone", "loses", "both_lose", "tmp_1")
    made = [f"create table {name} as select 1 as id, 'x' as fax, 2.5 as total" for name in names]
    made.append("create table gains_secret as select 1 as id")
    sides = [database(name, *made) for name in ("old.db", "new.db")]
    flags = ["--all-tables", "--key", "id", "--exclude", "tmp_*", "--tolerance", "total=0.1", "--sensitive", "fax"]
    assert tieout("new", "move", *sides, *flags).status == 0

    def night():
        process, results = run_dbt(tmp_path, "build")
        checks = {check["name"][5:]: check for check in tieout("report", "--json", "--html", "r.html").parsed["checks"]}
        passed = {name.split("_move_")[1] for name, result in results.items() if result["status"] == "pass"}
        assert {name.removesuffix("_").removesuffix("__compared") for name in passed} == {
            name for name, check in checks.items() if check["verdict"] == "balanced"
        }, process.stdout
        return checks

    assert {check["verdict"] for check in night().values()} == {"balanced"}
    for side in sides:
        database(side, f"alter table gains add note default '{side}'", "alter table gains_alike add _row default 1")
        database(side, f"alter table gains_secret add fax default 'private {side}'")
        database(side, "alter table both_lose drop fax", "alter table both_lose drop total", "create table tmp_2 (id)")
    database("new.db", "alter table gains_alone add note", "alter table loses drop total", "create table extra (id)")
    database("old.db", "alter table gains_bytes add code default x'6162'")
    database("new.db", "alter table gains_bytes add code text default '6162'")
    checks = night()
    assert {name: [each["code"] for each in check["findings"]] for name, check in checks.items()} == {
        **{
            "calm": [],
            "gains_alike": [],
            "both_lose": [],
            "gains": ["rows"],
            "gains_bytes": ["rows"],
            "gains_secret": ["rows"],
        },
        **{"gains_alone": ["columns"], "loses": ["columns"], "all_tables": ["unlisted"]},
    }
    assert (checks["loses"]["verdict"], checks["loses"]["schema"]["left_only"]) == ("differed", ["total"])
    assert "private" not in (page := (tmp_path / "r.html").read_text()) and "***" in page
    assert "no model compares extra on the right" in tieout("report").out

    database("old.db", "create table extra (id)")
    assert tieout("new", "more", *sides, "--all-tables", "--include", "extra").status == 0
    run_dbt(tmp_path, "build", "--select", "move_all_tables")
    assert tieout("report", "move_all_tables").status == 0
    shutil.rmtree(tmp_path / "models/more")
    assert tieout("report", "move_all_tables").out.startswith("STALE")


@pytest.mark.slow
def test_a_project_of_empty_databases_proves_nothing(tieout, database, tmp_path):
    Project(tmp_path).save()
    sides = [database(name, "create table t (id)") for name in ("a.db", "b.db")]
    for name, flags in {"bare": [], "meant": ["--allow-empty"]}.items():
        assert tieout("new", name, *sides, "--all-tables", *flags).status == 0
    assert "ERROR=1 " in run_dbt(tmp_path, "build")[0].stdout
    checks = tieout("report", "--json").parsed["checks"]
    assert {each["name"]: each["verdict"] for each in checks if each["findings"]} == {"bare_all_tables": "refused"}
    assert "set allow_empty in bare_all_tables" in str([each["findings"] for each in checks])


@pytest.mark.slow
def test_one_reconciliation_finds_a_new_column_too(tieout, write, tmp_path):
    Project(tmp_path).save()
    assert tieout("new", "pay", write("a.csv", "id\n1\n"), write("b.csv", "id\n1\n"), "--key", "id").status == 0
    write("a.csv", "id,Net Amount\n1,5\n")
    write("b.csv", "id,Net Amount\n1,6\n")
    assert run_dbt(tmp_path, "build")[1]["pay__no_differences"]["status"] == "fail"
    assert tieout("explain", "pay", "1", "--json").json["differences"][0]["field"] == "Net Amount"


def test_an_empty_blob_is_not_null(tables, database):
    rows = "create table t (id primary key, v); insert into t values (1, x'61'), (2, {})"
    old = database("a.db", *rows.format("x''").split(";"))
    for new, made in {
        "b.db": rows,
        "c.duckdb": "create table t as from (values (1, 'a'::blob), (2, {})) t (id, v)",
    }.items():
        assert tables(old, database(new, *made.format("null").split(";")), status=1)["t"]["fields"] == {"v": 1}
        assert tables(old, database(f"same_{new}", *made.format("x''" if made is rows else "''").split(";")), status=0)
