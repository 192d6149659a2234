"""The marks by which Trino stores a long query's CTEs, tried on DuckDB, where the plain query gives the answer."""

import shutil

import pytest

from support.engines import build_in_turn, on_engine
from support.project import ROOT, call, ref, table

pytestmark = pytest.mark.slow

LINES = {"id": "integer", "day": "date", "amount": "decimal(9,2)", "words": "text"}
BOOKS = [[1, "2026-03-02", "10.00", "Acme Tools"], [2, "2026-03-03", "-54.00", "Brook Paper"]]
BANK = [
    [7, "2026-03-03", "10.00", "ACME TOOLS LTD"],
    [8, "2026-03-04", "-45.00", "BROOK PAPER"],
    [9, "2026-03-20", "-3.00", "MONTHLY FEE"],
]
STAGED = "bank__matched", "bank__suggestions", "bank__journal", "weekly_sales__ledger", "settlement__statement_lines"


def test_a_query_in_stages_gives_the_same_rows_and_leaves_no_table(tmp_path):
    project = on_engine(tmp_path, "duckdb")
    for folder in ("models/settlement", "models/weekly_sales", "seeds", "exports"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    project.model("books", table(LINES, BOOKS))
    project.model("lines", table(LINES, BANK))
    roles = {"id": "id", "amount": "amount", "date": "day", "text": "words", "as_of": "2026-03-31"}
    project.model("bank__matched", call("match", ref("books"), ref("lines"), rules="bank", **roles))
    for result in ("matches", "open_items", "suggestions", "journal"):
        project.model(f"bank__{result}", call(result, ref("bank__matched")))
    project.write(
        "macros/own.sql", "{% macro duckdb__tieout_repeats_work() %}{{ return(var('staged')) }}{% endmacro %}"
    )

    builds = [{"tieout_as_of": "2026-03-31", "staged": staged} for staged in (False, True)]
    (plain_results, plain), (results, staged) = build_in_turn(project, builds, "__matched$")

    assert {name: result["message"] for name, result in results.items() if result["status"] == "error"} == {}
    assert [name for name in STAGED if "__tmp_" in plain_results[name]["compiled_code"]] == []
    assert [name for name in STAGED if "__tmp_" not in results[name]["compiled_code"]] == []
    assert all(staged[f"bank__{result}"] for result in ("matches", "suggestions", "journal"))
    for name in plain.keys() - {"tieout_runs", "tieout_status"}:
        assert sorted(map(str, staged[name])) == sorted(map(str, plain[name])), name
    assert project.sql("select table_name from information_schema.tables where contains(table_name, '__tmp_')") == []
