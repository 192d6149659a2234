"""The commands that read a warehouse give on every engine what they give on DuckDB."""

import functools
import json
import re
import shutil

import openpyxl
import pytest

from servers import PASSWORD
from support import warm
from support.engines import SERVERS_AT_LENGTH, on_engine, port_of
from support.project import call, ref, results_in, table

pytestmark = pytest.mark.servers

ORDERS = {"id": "text", "at": "timestamptz", "amount": "decimal(9,2)", "currency": "text", "card": "text"}
NOON = "2026-03-01 12:00:00+00:00"
SHOP = [["a", NOON, "1.00", "EUR", "4111"], ["B'?", NOON, "2.00", "USD", "4222"], ["c", NOON, "3.00", "EUR", None]]
LOADED = [
    SHOP[0],
    ["B'?", NOON, "2.50", "USD", "4333"],
    *([key, NOON, "4.00", "EUR", None] for key in ("é", "Z", None)),
]
LINES = {"id": "text", "day": "date", "amount": "decimal(9,2)"}
BOOKS = [["L1", "2026-03-02", "10.00"], ["L2", "2026-03-03", "1254.00"]]
BANK = [["B1", "2026-03-03", "10.00"], ["B2", "2026-03-04", "1245.00"]]

COMMANDS = {
    "report": "report --json --xlsx report.xlsx --html report.html",
    "explain a difference": "explain orders B'? --json",
    "explain a ledger": "explain steps 2 --json",
    "explain a match": "explain cash L2 --json",
    "verify": "verify --json",
}
# Spark and Trino take seconds over each query.
ON_POSTGRES = {
    "explain a pair": "explain orders a --json",
    "explain no number": "explain steps 1.5 --json",
    "explain a record": "explain loader 2 --json",
    "repair": "repair orders --json",
    "review": "review cash review.xlsx",
}


def add_models(project):
    project.reconcile(
        "orders",
        table(ORDERS, SHOP),
        table(ORDERS, LOADED),
        results=[],
        key="id",
        totals="amount",
        fields={"card": {"sensitive": True}},
    )
    project.model("orders__breaks", call("breaks", ref("orders__compared"), confirm_after=1))
    project.model("orders__repair_plan", call("repair_plan", ref("orders__breaks")))
    numbers = {"id": "integer", "amount": "decimal(9,2)"}
    project.model("first", table(numbers, [[1, "1.00"], [2, "2.00"]]))
    project.model("second", table(numbers, [[1, "1.00"]]))
    stages = f"[{{'model': {ref('first')}}}, {{'model': {ref('second')}}}]"
    project.model("steps", call("stage_ledger", stages, key="id", total="amount"))
    project.model("loader", call("dispositions", f"received={ref('first')}", f"committed={ref('second')}", key="id"))
    project.model("books", table(LINES, BOOKS))
    project.model("bank", table(LINES, BANK))
    options = {"id": "id", "amount": "amount", "date": "day", "as_of": "2026-03-31"}
    project.model(
        "cash", call("match", ref("books"), ref("bank"), rules=[{"name": "near", "within": "3 days"}], **options)
    )


@functools.cache
def answers(engine, folder, port):
    project = on_engine(folder / f"commands_{engine}", engine, port, schema="commands")
    add_models(project)
    project.save()
    commands = COMMANDS | (ON_POSTGRES if engine in ("duckdb", "postgres") else {})
    lines = [["tieout", *line.split()] for line in commands.values()]
    # A DuckDB file stays open in the process that built it.
    groups = [[["build"]], lines] if engine == "duckdb" else [[["build"], *lines]]
    for group in groups:
        process = warm.run(project.folder, *group, env=project.env)
        if group[0] == ["build"]:
            built = results_in(project.folder / "target/results_0.json").values()
            assert {result["status"] for result in built} == {"success"}, process.stdout[-3000:]
    found = {}
    for number, name in enumerate(commands, engine != "duckdb"):
        found[name] = json.loads((project.folder / f"target/results_{number}.json").read_text())
        assert found[name]["status"] < 2 or name == "verify", found[name]
    return project, found


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return answers("duckdb", tmp_path_factory.getbasetemp(), None)


@pytest.fixture(scope="module", params=SERVERS_AT_LENGTH)
def found(request, tmp_path_factory):
    return answers(request.param, tmp_path_factory.getbasetemp(), port_of(request, request.param))


def of_any_run(text):
    text = re.sub(r"[0-9a-f]{8}-[-0-9a-f]{27}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(Z| UTC)", "", text)
    return re.sub(r'"(target|not_a_table)": (null|"[^"]*"),? ?', "", text)


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def test_each_command_says_the_same(found, expected):
    for name, answer in found[1].items():
        if name != "verify":
            theirs = expected[1][name]
            assert (answer["status"], of_any_run(answer["out"])) == (theirs["status"], of_any_run(theirs["out"])), name
    explained = json.loads(found[1]["explain a difference"]["out"])
    assert [(each["field"], each["right_value"]) for each in explained["differences"]] == [
        ("amount", "2.50"),
        ("card", "***"),
    ]


def test_the_workbooks_have_the_same_rows_in_the_same_order(found, expected):
    for name in ("report.xlsx", *["review.xlsx"] * ("review" in found[1])):
        assert sheets(found[0].folder / name) == sheets(expected[0].folder / name)
    (only_right,) = (rows for name, rows in sheets(found[0].folder / "report.xlsx").items() if "the right" in name)
    assert [row[0] for row in only_right] == ["id", "Z", "é"]


def test_verify_holds_the_tables_against_the_log(found):
    verified = json.loads(found[1]["verify"]["out"])
    assert (verified["chain"], verified["agrees"], len(verified["checks"])) == (None, True, 4)


def test_a_reader_can_run_them_and_verify_sees_an_edit(tieout, postgres, tmp_path_factory, monkeypatch):
    import psycopg2

    project, _ = answers("postgres", tmp_path_factory.getbasetemp(), postgres.port)
    with psycopg2.connect(postgres.url()) as connection, connection.cursor() as cursor:
        cursor.execute("create role reader login password %s in role pg_read_all_data", [PASSWORD])
        cursor.execute("alter role reader set default_transaction_read_only = on")
        cursor.execute("update commands.steps set row_count = 7")
    for name, value in (project.env | {"PGUSER": "reader"}).items():
        monkeypatch.setenv(name, value)
    place = ("--project-dir", project.folder)
    assert tieout("report", "orders", "--html", "a.html", *place).status == 1
    checks = tieout("verify", "--json", *place).json["checks"]
    assert [check["name"] for check in checks if not check["agrees"]] == ["steps"]
    tieout("watch", "orders", "--stdin", *place).fails_with("no DuckDB file")
    monkeypatch.setenv("DBT_ENV_SECRET_PGPASSWORD", "hunter2")
    refused = tieout("report", *place)
    refused.fails_with("authentication failed")
    assert "hunter2" not in refused.err


def test_changes(tieout, postgres, tmp_path, monkeypatch):
    project = on_engine(tmp_path, "postgres", postgres.port, schema="branch")
    project.profile["outputs"]["prod"] = project.profile["outputs"]["postgres"] | {"schema": "production"}
    rows = "select n as id, n * 1.5 as amount, array[n] as tags, now() as at from generate_series(1, 1000) as n"
    project.model("payments", f"{{{{ config(materialized='table', unique_key='id') }}}} {rows}")
    project.model("kinds", "select amount > 10 as is_large from {{ ref('payments') }}")
    project.model("renamed", "select id, 1 as order_total from {{ ref('payments') }} where id = 2")
    project.dbt("build", "--target", "prod")
    project.model("renamed", "select id, 2 as ordertotal from {{ ref('payments') }} where id = 2")
    shutil.copytree(tmp_path / "target", tmp_path / "state")
    changed = rows.replace("n * 1.5", "case n when 1 then 15 else n * 1.5 end").replace("1000", "999")
    twice = "union all select 5, 7.5, array[5], now()"
    project.model("payments", f"{{{{ config(materialized='table', unique_key='id') }}}} {changed} {twice}")
    project.dbt("build")
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    tables = tieout("changes", "--state", "state", "--ignore", "at", "--html", "a.html", "--json").json["tables"]
    assert {name: (each["left"], each["right"], each["fields"]) for name, each in tables.items()} == {
        "payments": (
            {"matched": 998, "different": 1, "left_only": 1},
            {"matched": 998, "different": 1, "right_only": 1},
            {"amount": 1},
        ),
        "renamed": ({"left_only": 1}, {"right_only": 1}, {}),
        "kinds": ({"matched": 1000}, {"matched": 1000}, {}),
    }
    project.model("kinds", "select cast(amount as numeric(9,2)) as amount from {{ ref('payments') }}")
    project.dbt("test")
    tables = tieout("changes", "--state", "state", "--ignore", "at", "--json").parsed["tables"]
    assert {name: each["status"] for name, each in tables.items()} == {
        "payments": "differs",
        "renamed": "differs",
        "kinds": "broke",
    }


def test_changes_tells_a_type_and_writes_nothing(tieout, postgres, tmp_path, monkeypatch):
    import psycopg2

    project = on_engine(tmp_path, "postgres", postgres.port, schema="typed")
    project.profile["outputs"]["prod"] = project.profile["outputs"]["postgres"] | {"schema": "typed_production"}
    project.settings["on-run-start"] = "create sequence if not exists public.compilations"
    count = "{% if execute %}{% do run_query(\"select nextval('public.compilations')\") %}{% endif %}"
    project.model("counting", f"{count} select 1 as id")
    project.write("seeds/rates.csv", "id,rate,since\n1,1.50,2026-01-01\n")
    for type_, target in (("integer", "prod"), ("bigint", "postgres")):
        project.model("sums", f"select cast(id as {type_}) as id from {{{{ ref('rates') }}}}")
        project.dbt("build", "--target", target)
        if target == "prod":
            shutil.copytree(tmp_path / "target", tmp_path / "state")
    shutil.rmtree(tmp_path / "target")
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    tables = tieout("changes", "--state", "state", "--json").json["tables"]
    assert {name: (each["status"], each["notes"][0].lower()) for name, each in tables.items()} == {
        "sums": ("agrees", "column id was integer and is bigint")
    }
    with psycopg2.connect(postgres.url()) as connection, connection.cursor() as cursor:
        cursor.execute("select last_value from public.compilations")
        assert cursor.fetchall() == [(2,)]
