"""What is particular to Trino, and a little of each capability. `make test-engines` runs the long builds too.

The left sides are in the catalog `memory` and all else in `iceberg`, so each check reads two catalogs in one query.
"""

import json
import shutil

import pytest

from support.engines import build_in_turn, on_engine
from support.project import ROOT, call, ref

pytestmark = [pytest.mark.servers, pytest.mark.xdist_group("trino")]

ODD = {
    "id": ("double", "double"),
    "code": ("char(3)", "varchar"),
    "small": ("tinyint", "bigint"),
    "single": ("real", "real"),
    "seen": ("timestamp(3) with time zone", "timestamp(6) with time zone"),
}
NOON, LATER = "2026-03-01 12:00:00+00:00", "2026-03-01 12:00:00.000001+00:00"
ODD_LEFT = [
    ["NaN", "a", "1", "NaN", "2026-03-01 14:00:00+02:00"],
    ["1", "a", "1", "1.0000001", NOON],
    ["2", "b", "2", None, NOON],
]
ODD_RIGHT = [["NaN", "a", "1", "NaN", NOON], ["1", "a ", "1", "1.0000002", LATER], ["3", "b", "2", None, NOON]]
CELLS = [
    ["a;b\\", "1,234.50", "2026-03-29 03:30:00"],
    ["😀\t'--", "(7)", "2026-03-01T00:00:00.25Z"],
    [None, "1.005", None],
    ["gap", "1", "2026-03-29 02:30:00"],
]
BOOKS = [["1", "10.00", "2026-03-02"], ["2", "3.00", "2026-03-03"], ["3", "4.00", "2026-03-03"], ["4", "9.00", None]]
BANK = [["7", "10.00", "2026-03-03"], ["8", "7.00", "2026-03-04"]]
MONEY = {"id": "varchar", "amount": "decimal(9,2)", "day": "date"}


def rows(project, name, columns, cells, catalog="iceberg"):
    values = ", ".join(
        "(" + ", ".join("null" if cell is None else call("_literal", repr(cell)) for cell in row) + ")" for row in cells
    )
    casts = ", ".join(f"cast({column} as {type_}) as {column}" for column, type_ in columns.items())
    place = f", database='{catalog}'" * (project.target == "trino")
    sql = f"select {casts} from (values {values}) as listed ({', '.join(columns)})"
    project.model(name, f"{{{{ config(materialized='table'{place}) }}}}{{% if execute %}}{sql}{{% endif %}}")
    return ref(name)


def build(project):
    left, right = ({name: types[side] for name, types in ODD.items()} for side in (0, 1))
    if project.target == "duckdb":
        left["seen"] = right["seen"] = "timestamptz"
    sides = rows(project, "left_text", left, ODD_LEFT, "memory"), rows(project, "right_text", right, ODD_RIGHT)
    project.model("odd__compared", call("compare", *sides, key="id", totals=["small"]))
    for result in ("summary", "field_diffs", "left_only"):
        project.model(f"odd__{result}", call(result, ref("odd__compared")))
    project.model("odd__breaks", call("breaks", ref("odd__compared"), confirm_after=1))
    project.tests("odd__summary", conserved=("conservation", {"outputs": [ref("odd__left_only")]}))

    cells = rows(project, "cells_text", dict.fromkeys(["note", "amount", "sold"], "varchar"), CELLS, "memory")
    columns = {"note": {}, "amount": {"type": "decimal(9,2)"}, "sold": {"type": "timestamp", "timezone": "Europe/Rome"}}
    project.model("cells", call("normalize", cells, columns=columns))
    project.model("kept_text", f"select * from {{{{ {cells} }}}} where sold is not null and amount <> '(7)'")
    stages = f"[{{'model': {cells}}}, {{'model': ref('kept_text'), 'drop': {{'undated': 'sold is null'}}}}]"
    project.model("ledger", call("stage_ledger", stages))
    project.model("trail", call("audit_trail", ref("ledger")))

    sides = rows(project, "books_text", MONEY, BOOKS, "memory"), rows(project, "bank_text", MONEY, BANK)
    rules = [{"name": "near", "within": "1 business day"}, {"name": "sum", "combine": "left", "within": "3 days"}]
    options = {"id": "id", "amount": "amount", "date": "day", "as_of": "2026-03-31"}
    project.model("bank__matched", call("match", *sides, rules=rules, **options))
    project.model("bank__matches", call("matches", ref("bank__matched")))

    shutil.copytree(ROOT / "models/circulation", project.folder / "models/circulation")
    skip = "_text$|__(compared|matched|received|committed)$"
    [(project.results, project.tables)] = build_in_turn(project, [{"tieout_as_of": "2026-03-31"}], skip)
    return project


@pytest.fixture(scope="module")
def built(trino, tmp_path_factory):
    project = on_engine(tmp_path_factory.mktemp("trino"), "trino", trino.port)
    project.env["TRINO_CATALOG"] = "iceberg"
    fine = rows(project, "fine_text", {"t": "timestamp(9)", "j": "json"}, [["2026-03-01", "1"]], "memory")
    project.model("refused__compared", call("compare", fine, fine))
    build(project)
    errors = {name: result["message"] for name, result in project.results.items() if result["status"] == "error"}
    assert list(errors) == ["refused__compared"], errors
    return project


def test_two_catalogs_are_compared_in_one_query(built):
    sql = built.results["odd__compared"]["compiled_code"]
    assert '"memory".' in sql and '"iceberg".' in sql
    assert {(row["side"], row["outcome"]): row["row_count"] for row in built.tables["odd__summary"]} == {
        (side, outcome): "1" for side in ("left", "right") for outcome in ("matched", "different", f"{side}_only")
    }
    assert built.results["conserved"]["status"] == "pass"


def test_padding_is_no_difference_but_a_space_a_last_bit_and_a_microsecond_are(built):
    assert {row["field"]: (row["left_value"], row["right_value"]) for row in built.tables["odd__field_diffs"]} == {
        "code": ("a", "a "),
        "single": ("1.0000001", "1.0000002"),
        "seen": ("2026-03-01 12:00:00+00", "2026-03-01 12:00:00.000001+00"),
    }


def test_what_it_cannot_compare_exactly_is_refused(built):
    message = built.results["refused__compared"]["message"]
    assert "column 't' cannot be compared: Trino's tables may round" in message
    assert "column 'j' cannot be compared: Trino's json rounds" in message


def test_a_match_is_built_in_stages_that_are_dropped(built, trino):
    from trino.dbapi import connect

    assert "__tmp_" in built.results["bank__matched"]["compiled_code"]
    assert {row["id"]: row["rule"] for row in built.tables["bank__matches"]} == dict.fromkeys("17", "near") | (
        dict.fromkeys("238", "sum")
    )
    schema = built.profile["outputs"]["trino"]["schema"]
    tables = connect("127.0.0.1", trino.port, "tieout").cursor().execute(f"show tables from iceberg.{schema}")
    assert [name for (name,) in tables.fetchall() if name.startswith("bank__")] == ["bank__matched", "bank__matches"]


def test_every_row_and_verdict_is_as_on_duckdb(built, tmp_path):
    expected = build(on_engine(tmp_path, "duckdb")).tables
    assert expected.keys() == built.tables.keys()
    for name in expected.keys() - {"tieout_runs", "tieout_status"}:
        assert sorted(map(str, built.tables[name])) == sorted(map(str, expected[name])), name

    def verdicts(tables):
        runs = [run for run in tables["tieout_runs"] if run["name"] != "refused"]
        return {(run["name"], run["batch_id"]): (run["verdict"], json.loads(run["counts"] or "{}")) for run in runs}

    assert verdicts(built.tables) == verdicts(expected)
    assert {name for name, _ in verdicts(expected)} == {"odd", "ledger", "bank", "circulation__dispositions"}


@pytest.mark.sweep
def test_more_fields_and_figures_than_a_query_has_stages(trino, tmp_path):
    project = on_engine(tmp_path, "trino", trino.port)
    names = [f"n{number}" for number in range(160)]
    columns = dict.fromkeys(["id", *names], "integer")
    left = rows(project, "left_text", columns, [["1"] * 161])
    right = rows(project, "right_text", columns, [["1", *map(str, range(1, 161))]])
    project.model("wide__compared", call("compare", left, right, key="id", totals=names[:12]))
    for result in ("summary", "field_diffs"):
        project.model(f"wide__{result}", call(result, ref("wide__compared")))
    # A total that is changed after the comparison.
    project.settings["models"] = {"user": {"wide__summary": {"+post-hook": "update {{ this }} set total_n11 = 5"}}}
    project.env["TRINO_CATALOG"] = "iceberg"
    project.tests("wide__summary", conserved=("conservation", {}))
    project.tests("wide__compared", agreed=("agrees", {}))
    project.settings["data_tests"] = {"+severity": "warn"}
    [(results, tables)] = build_in_turn(project, [{}], "_text$|__(compared|summary)$")
    assert {name: result["message"] for name, result in results.items() if result["status"] == "error"} == {}
    assert {row["field"]: row["delta"] for row in tables["wide__field_diffs"]} == {name: name[1:] for name in names[1:]}
    assert (results["conserved"]["failures"], results["agreed"]["failures"]) == (2, 159)
