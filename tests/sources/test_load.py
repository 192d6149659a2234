"""`tieout load`: PostgreSQL gets the rows that DuckDB reads from the same files."""

import datetime
import json
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from servers import PASSWORD
from support.bank_files import mt940, mt942
from support.engines import build_in_turn, on_engine
from support.project import call, ref
from support.settlement_files import ADYEN, BATCHES, camt

pytestmark = pytest.mark.servers

NIGHT = {"tieout_as_of": "2026-05-31"}
LONG = "A very long header, " * 4 + "100%"
SALES = f'Id;Amount;{LONG};_row\n1;1.234,50;"a\n\\.\nb";x\n2;oops;"";x\n3;1;2;3;4\n4;0,50;é\\N;x\nTotal;4\n'
REPORT = """General Ledger
Account,Date,Name,Amount,Balance
Checking,,,,
,Beginning Balance,,,100.00
,2026-05-02,Ash Joinery,70.00,170.00
,2026-05-20,Total,-6.00,164.00
Total for Checking,,,64.00,
Savings,,,,
,2026-05-09,Interest,1.00,1.00
"""
DOWNLOAD = """Balance as at 31/05/2026,163.50
Date,Name,Amount,Fee,Balance
2026-05-31,ELM TAXIS,-9.00,,
2026-05-21,TOTAL 4521,-6.00,0.50,163.50
2026-05-03,ASH JOINERY,70.00,,170.00
"""
MONEY = {"type": "decimal(18,2)", "decimal_mark": ","}


def write_files(project):
    project.write("in/sales_2026-05-31.csv", SALES)
    project.write("in/totalled.csv", "id;amount\n1;1.000,5\n2;2,25\nTotal;1.002,75\n")
    project.write(
        "in/own.csv", "Day;Currency;Paid;Fee\n2026-05-01;EUR;1.000,5;1,125\n2026-05-02;EUR;2;0,5\nTotal;;;1,625\n"
    )
    for name, batches in {"a": (7, 8), "b": (8,)}.items():
        project.write(f"in/adyen/{name}.csv", ADYEN + "".join(BATCHES[number] for number in batches))
    project.write("in/camt/1.xml", camt(1, 0, 5, (1, 5), (1, 9, "PDNG")))
    project.write("in/camt/3.xml", camt(3, 7, 7))
    project.write("in/mt/day.sta", mt940(2, 10, (2, 5, "A")))
    project.write("in/mt/noon.sta", mt942("02T12", (2, 5, "A"), (2, 3, "B")))
    book = openpyxl.Workbook()
    for row in [["Takings"], ["id", "amount"], [1, 1.125], [2, "1.125"], [3, "2,5"]]:
        book.active.append(row)
    book.save(project.folder / "in/book.xlsx")
    typed = {
        "id": pa.array([1, 2], pa.uint8()),
        "ratio": [0.1, float("nan")],
        "price": [Decimal("1.50"), None],
        "at": [datetime.datetime(2026, 5, 1, 12, tzinfo=datetime.UTC), None],
        "bytes": [b"\xff\x00", b""],
        "payer": [{"name": "Ada"}, None],
    }
    pq.write_table(pa.table(typed), project.folder / "in/typed.parquet")


def made(folder, engine, port=None):
    project = on_engine(folder, engine, port, schema="loading")
    write_files(project)

    def model(name, macro, options, **arguments):
        project.model(name, call(macro, project.source(f"in_{name}", options), **arguments))

    columns = {"id": {}, "amount": MONEY, "note": {"from": LONG, "keep_empty": True}, "own": {"from": "_row"}}
    model("sales", "normalize", {"path": "in/sales_{as_of}.csv", "trailer": "Total,{rows}"}, columns=columns)
    plain = {"id": {}, "amount": MONEY}
    model("totalled", "normalize", {"path": "in/totalled.csv", "trailer": "Total,{total:amount}"}, columns=plain)
    model("book", "normalize", {"path": "in/book.xlsx"}, columns={"id": {}, "amount": MONEY | {"type": "decimal(9,3)"}})
    types = {"id": "integer", "ratio": "double", "price": "decimal(9,2)", "at": "timestamptz", "bytes": "text"}
    columns = {name: {"type": type_} for name, type_ in types.items()} | {"payer": {"from": "payer.name"}}
    model("typed", "normalize", {"path": "in/typed.parquet"}, columns=columns)
    for name, format_name in {"adyen": "adyen", "camt": "camt053", "mt": "mt940"}.items():
        model(name, "entries", {"path": f"in/{name}/*", "format": format_name})
    # The fee is found by its header, and takes the net's decimal mark.
    own = {"path": "in/own.csv", "trailer": "Total,,,{total:Fee}"}
    model("own", "entries", own, columns={"net": {"from": "Paid", "decimal_mark": ","}, "booked_on": "Day"})
    project.write("in/ledger.csv", REPORT)
    project.write("in/bank.csv", DOWNLOAD)
    figure = {"type": "decimal(9,2)"}
    columns = {"id": {"sql": "cast(_row as text)"}, "date": {"type": "date"}, "name": {}}
    columns |= {"amount": figure, "balance": figure}
    report = {"path": "in/ledger.csv", "layout": "report"}
    model("ledger", "transactions", report, columns=columns, where="heading = 'Checking'")
    model("bank", "transactions", report | {"path": "in/bank.csv"}, columns=columns | {"fee": figure})
    roles = {"id": "id", "date": "date", "amount": "amount", "text": "name", "balance": "balance"}
    month = call("match", ref("ledger"), ref("bank"), **roles, rules=[{"name": "amount"}], as_of="2026-05-31")
    project.model("cash__compared", month)
    project.model("cash__statement", call("bank_reconciliation", ref("cash__compared")))
    project.tests("cash__statement", ties=("balances", {}))
    project.model("missing", call("gaps", ref("camt")))
    project.model("places", "select cast(_file as text) as file, _row as line, _outcome from {{ ref('sales') }}")
    project.model("pair__compared", call("compare", ref("totalled"), ref("sales"), key="id", ignore=["note", "own"]))
    project.model("twin__compared", call("compare", ref("own"), ref("own"), key="entry_id"))
    project.model("pair__summary", call("summary", ref("pair__compared")))
    project.tests("pair__summary", conserved=("conservation", {}))
    project.save()
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory, postgres):
    return made(tmp_path_factory.mktemp("load"), "postgres", postgres.port)


@pytest.fixture
def load(project, tieout, monkeypatch):
    for name, value in project.env.items():
        monkeypatch.setenv(name, value) if name != "TZ" else None
    return lambda *names: tieout("load", *names, "--project-dir", project.folder, "--vars", json.dumps(NIGHT))


@pytest.fixture
def sql(postgres):
    import psycopg2

    connection = psycopg2.connect(host="127.0.0.1", port=postgres.port, user="tieout", password=PASSWORD)
    connection.autocommit = True

    def run(query):
        with connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.description and cursor.fetchall()

    yield run
    connection.close()


def test_it_gives_duckdbs_rows_and_a_failed_load_stops_the_next_build(project, load, sql, tmp_path):
    outcome = load()
    assert outcome.status == 0, outcome.err
    assert 'in_sales.export: 4 rows from 1 file into "in_sales"."export"; controls passed' in outcome.out
    assert "statement 2 is missing" in outcome.err
    ((results, tables),) = build_in_turn(project, [NIGHT], "compared")
    ((_, expected),) = build_in_turn(made(tmp_path / "duckdb", "duckdb"), [NIGHT], "compared")
    assert {result["status"] for result in results.values()} == {"success", "pass"}, project.process.stdout
    for name in expected.keys() - {"tieout_runs", "tieout_status"}:
        assert sorted(tables[name], key=str) == sorted(expected[name], key=str), name
    assert {row["gap"] for row in tables["missing"]} == {"missing_statement", "opening_balance"}
    logged, on_duckdb = (
        json.loads(next(run for run in each["tieout_runs"] if run["name"] == "pair")["inputs"])
        for each in (tables, expected)
    )
    assert logged == on_duckdb
    assert [file["control"] for file in logged] == ["passed", "passed"]
    assert {row["line"]: row["amount"] for row in tables["cash__statement"]}["fees"] == "-0.50"
    assert {row["amount"] for row in tables["book"]} == {"1.125", "1125.000", "2.500"}
    assert {row["_reason"] for name in ("sales", "adyen", "camt", "mt") for row in tables[name]} >= {
        *("too_many_cells", "repeated", "not_booked", "superseded")
    }

    # A column changes its type under a view, a file is cut short, and a table is somebody else's.
    pq.write_table(
        pq.read_table(project.folder / "in/typed.parquet").set_column(0, "id", pa.array(["7", "8"])),
        project.folder / "in/typed.parquet",
    )
    project.write("in/totalled.csv", "id;amount\n1;1.000,5\nTotal;1.002,75\n")
    sql("drop table in_book.export cascade; create table in_book.export as select 1 as id")
    project.write("in/own.csv", "Day;Currency;Paid;Fee\n2026-05-02;EUR;2;0,5\nTotal;;;0,5\n")
    project.write("in/nul.jsonl", '{"a": "x"}\n{"a": "x\\u0000"}\n')
    project.source("in_nul", {"path": "in/nul.jsonl"})
    project.save()
    outcome = load()
    outcome.fails_with("in/nul.jsonl: row 2 has a NUL")
    outcome.fails_with("in_totalled.export was not loaded", "1002.75", "was not made by `tieout load`", "'id' is gone")
    assert sql("select * from in_book.export") == [(1,)]
    assert sql("select count(*) from loading.sales") == [(4,)]
    (adyen,) = (source for source in project.properties["sources"] if source["name"] == "in_adyen")
    adyen["tables"][0]["config"]["meta"]["tieout"]["path"] = "in/adyen/a.csv"
    later = {"tieout_as_of": "2026-06-01", "select": "sales totalled typed adyen twin__compared"}
    ((results, tables),) = build_in_turn(project, [later], "compared")
    assert "in_totalled.export failed" in results["totalled"]["message"]
    assert "was for the batch 2026-05-31" in results["sales"]["message"]
    assert "had other options" in results["adyen"]["message"]
    assert sorted(row["id"] for row in tables["typed"]) == ["7", "8"]
    (twin,) = (run for run in tables["tieout_runs"] if (run["name"], run["batch"]) == ("twin", "2026-06-01"))
    assert (twin["verdict"], twin["warnings"]) == ("stale", '["other files have been loaded since own was built"]')
