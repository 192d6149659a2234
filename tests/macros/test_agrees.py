"""`agrees`, `shared_columns` and `rollup`, built on each engine."""

import json
import random

import pytest

from servers import PASSWORD
from support.engines import ENGINES_AT_LENGTH, build_in_turn, on_engine, port_of
from support.project import Project, call, outcomes, ref, table

ORDERS = {"id": "integer", "name": "text", "amount": "decimal(9,2)"}
LEFT = [[1, "a", "1.00"], [2, "b", "2.00"], [3, "c", "3.00"], [None, "d", "4.00"]]
RIGHT = [[1, "a", "1.00"], [2, "B", "2.50"], [4, "e", "5.00"]]
LINES = {"order": "text", "price": "text", "state": "text"}
DETAIL = [
    *[["1", "1.10", "ok"], ["1", "2.20", "ok"], ["1", "9.00", "void"]],
    *[["2", "1.00", "ok"], ["2", "one", "ok"]],
    *[["3", "$1.00", "ok"], ["3", "€1.00", "ok"]],
    *[["4", "5.00", "ok"], ["5", "€1.00", "ok"]],
]
TOTALS = [["1", "3.30", 2], ["2", "1.00", 1], ["3", "2.00", 2], ["4", "5.01", 1], ["5", "$1.00", 1]]
SEEDS = range(12)
LONG_FORM = ("count_parity", "conservation", "no_differences", "not_refused")


def draw(seed):
    """Two sides that are nearly alike, compare's options, and the allowance."""
    rng = random.Random(seed)
    left = [[number, rng.choice("ab"), rng.choice(["1.00", "2.00", None])] for number in range(6 * (seed % 6 > 0))]
    right = [list(row) for row in left]
    for _ in range(rng.choice([0, 0, 1, 1, 2]) if right else 0):
        row = rng.choice(right)
        rng.choice([right.remove, right.append, *[lambda row: row.__setitem__(2, "1.01")] * 3])(row)
    options = rng.choice([{"key": "id"}, {"key": "id", "by": "name", "totals": "amount"}, {}])
    options |= rng.choice([{}, {"allow_empty": True}, {"duplicates": "pair"}])
    return left, right, options, rng.choice([{}, {"max_rows": 2}, {"max_percent": 50}])


def against(other, **options):
    return ("agrees", {"compare_model": ref(other), **options})


def add_cases(project, seeds):
    for seed in seeds:
        left, right, options, allowed = draw(seed)
        project.reconcile(f"p{seed}", table(ORDERS, left), table(ORDERS, right), ["summary"], **options)
        tests = {f"p{seed}_{test}": (test, allowed if test == "no_differences" else {}) for test in LONG_FORM}
        project.tests(f"p{seed}__summary", **tests)
        project.tests(f"p{seed}__compared", **{f"p{seed}_whole": ("agrees", allowed)})
        project.tests(f"p{seed}__a", **{f"p{seed}_short": against(f"p{seed}__b", **options, **allowed)})
    project.model("new", table(ORDERS, LEFT))
    project.model("old", table(ORDERS, RIGHT))
    project.tests("new", listed=against("old", key="id", fields={"name": {"sensitive": True}}))

    wider = {"id": "integer", "name": "text", "amount": "double", "fax": "text"}
    sides = table(ORDERS, LEFT[:1]), table(wider, [[1, "a", "1.0", None]])
    tolerant = {"amount": {"tolerance": 1}}
    project.reconcile("wide", *sides, ["summary", "schema_diffs"], key="id", shared_columns=True, fields=tolerant)
    project.tests("wide__summary", wide_long=("no_differences", {"max_rows": 100}))
    project.tests("wide__compared", wide_short=("agrees", {}))

    project.model("lines_text", table(LINES, DETAIL))
    project.model("totals_text", table({"id": "text", "amount": "text", "lines": "integer"}, TOTALS))
    money = {"type": "decimal(9,2)"}
    columns = {"order": {}, "price": money, "state": {}}
    project.model("lines", call("normalize", ref("lines_text"), columns=columns, drop={"void": "state = 'void'"}))
    project.reconcile(
        "sums",
        call("rollup", ref("lines"), by={"id": "order"}, sums={"amount": "price"}, count="lines"),
        call("normalize", ref("totals_text"), columns={"id": {}, "amount": money, "lines": {"type": "integer"}}),
        ["summary"],
        key="id",
        max_rejected=5,
    )
    project.tests("sums__summary", sums_conserved=("conservation", {}))
    project.model("floats", table({"id": "integer", "x": "double"}, [[1, 0.1], [1, 0.2], [2, 1e-30], [3, "NaN"]]))
    project.model("float_sums", call("rollup", ref("floats"), by="id", sums=["x"]))


@pytest.fixture(scope="module", params=ENGINES_AT_LENGTH)
def built(request, tmp_path_factory):
    engine = request.param
    port = port_of(request, engine)
    project = on_engine(tmp_path_factory.mktemp(engine), engine, port, schema="agrees")
    project.seeds = SEEDS if engine == "duckdb" else SEEDS[:2]
    add_cases(project, project.seeds)
    # A failed test would skip what is below it.
    project.settings["data_tests"] = {"+severity": "warn"}
    project.settings["data_tests"] |= {"+store_failures": engine == "duckdb"}
    ((project.results, project.tables),) = build_in_turn(project, [{}], "_text$|^p[0-9]|__compared")
    project.runs = {row["name"]: row for row in project.tables["tieout_runs"]}
    assert [name for name, result in project.results.items() if result["status"] in ("error", "skipped")] == []
    return project


def test_the_short_forms_equal_the_long_one(built):
    passed = {name for name, result in built.results.items() if result["status"] == "pass"}
    verdicts = []
    for seed in built.seeds:
        verdicts.append(all(f"p{seed}_{test}" in passed for test in LONG_FORM))
        assert (f"p{seed}_whole" in passed, f"p{seed}_short" in passed) == (verdicts[-1], verdicts[-1]), seed
        long, short = built.runs[f"p{seed}"], built.runs[f"p{seed}_short"]
        for column in ("verdict", "counts", "reasons", "digest", "standing"):
            assert long[column] == short[column], (seed, column)
    assert built.target != "duckdb" or 3 <= sum(verdicts) <= len(verdicts) - 3


def test_failing_rows_name_the_key_the_field_and_both_values(built):
    assert built.results["listed"]["failures"] == 5
    if built.target == "duckdb":
        assert built.sql("from main_dbt_test__audit.listed order by id, field") == [
            (2, "different", None, None, "amount", "2.00", "2.50"),
            (2, "different", None, None, "name", "***", "***"),
            (3, "left_only", "left", None, None, '{"id": "3", "name": "***", "amount": "3.00"}', None),
            (4, "right_only", "right", None, None, None, '{"id": "4", "name": "***", "amount": "5.00"}'),
            (None, "null_key", "left", None, None, '{"id": null, "name": "***", "amount": "4.00"}', None),
        ]


def test_a_column_that_is_not_shared_is_a_finding(built):
    found = {row["column_name"]: (row["finding"], row["left_type"]) for row in built.tables["wide__schema_diffs"]}
    assert found == {"amount": ("types", "DECIMAL(9,2)"), "fax": ("right_only", None)}
    assert [built.results[name]["failures"] for name in ("wide_long", "wide_short")] == [2, 2]
    run = built.runs["wide"]
    counts = json.loads(run["counts"])
    assert (run["verdict"], counts["left"], counts["schema"]["right_only"]) == ("differed", {"matched": 1}, ["fax"])


def test_detail_against_totals(built):
    groups = {(row["id"], row["_reason"]): (row["amount"], row["lines"]) for row in built.tables["sums__a"]}
    assert groups == {
        ("1", None): ("3.30", "2"),
        ("1", "void"): ("9.00", "1"),
        ("2", "not_a_number"): ("1.00", "2"),
        ("3", "unlike_currencies"): ("2.00", "2"),
        ("4", None): ("5.00", "1"),
        ("5", None): ("1.00", "1"),
    }
    summary = outcomes((row["side"], row["outcome"], row["row_count"]) for row in built.tables["sums__summary"])
    assert summary["left"] == {"matched": 1, "dropped": 1, "rejected": 2, "different": 1, "failed_check": 1}
    assert built.results["sums_conserved"]["status"] == "pass"
    floats = {row["id"]: row["_reason"] or row["x"] for row in built.tables["float_sums"]}
    assert floats == {"1": "0.3", "2": "too_precise", "3": "too_precise"}


@pytest.mark.slow
def test_a_check_with_no_model_from_night_to_night(tieout, tmp_path):
    project = Project(tmp_path)
    project.settings["on-run-start"] = ["create table if not exists legacy as select range as id from range(10)"]
    project.properties["sources"].append({"name": "main", "tables": [{"name": "legacy"}]})
    project.model("orders", "{{ config(materialized='table') }} select range as id from range({{ var('rows', 10) }})")
    test = {"tieout.agrees": {"arguments": {"compare_model": "source('main', 'legacy')"}}}
    project.properties["models"].append({"name": "orders", "columns": [{"name": "id", "data_tests": [test]}]})

    def night(*command):
        project.dbt(*command)
        (check,) = tieout("report", "--json", "--html", "report.html").parsed["checks"]
        return check["name"], check["verdict"]

    assert night("build", "--vars", "{tieout_as_of: 2026-03-01}") == ("orders", "balanced")
    assert night("run", "--vars", "{rows: 9}") == ("orders", "stale")
    assert night("test", "--vars", "{rows: 9}") == ("orders", "differed")
    assert tieout("explain", "orders", "9", "--json").json["rows"][0]["outcome"] == "right_only"
    # The history follows the model, although the test's own name changes with its arguments.
    test["tieout.agrees"]["arguments"]["max_rows"] = 100
    assert night("build", "--vars", "{rows: 5}") == ("orders", "refused")
    assert "shrank from 10 rows" in project.process.stdout
    assert tieout("verify", "latest", "--vars", "{rows: 5}").status == 0
    test["tieout.agrees"]["arguments"]["ignroe"] = "id"
    assert night("build") == ("orders", "broke")
    assert "Did you mean 'ignore'?" in project.process.stdout


def test_conservation_counts_the_detail(tmp_path):
    project = Project(tmp_path)
    project.model("lines", table({"id": "integer", "n": "integer"}, [[1, 1], [1, 0], [2, 5]]))
    rolled = call("rollup", ref("lines"), by="id", sums="n") + "{{ config(materialized='table') }}"
    # The line that goes changes no total.
    lose = "{{ config(materialized='table', post_hook='delete from lines where n = 0') }} -- {{ ref('x__a') }}\n"
    project.reconcile("x", rolled, lose + "select 1 as id, 1 as n union all select 2, 5", [], key="id")
    project.tests("x__compared", whole=("agrees", {}))
    assert project.dbt("build", "--store-failures")["whole"]["status"] == "fail"
    assert project.sql("select outcome, left_value, right_value from main_dbt_test__audit.whole") == [
        ("conservation", "2", "3")
    ]
    assert project.sql("select verdict, standing from tieout_runs") == [("broke", None)]


def restricted(project):
    """Two models that share a parent in a schema of their own, and a third in the target's."""
    project.model("raw", table(ORDERS, LEFT[:3]))
    for name, schema in (("pay", "'secret'"), ("old_pay", "'secret'"), ("open_pay", "none")):
        project.model(
            name, f"{{{{ config(materialized='table', schema={schema}) }}}} select * from {{{{ ref('raw') }}}}"
        )
    project.tests("pay", alike=against("old_pay", key="id"), mixed=against("open_pay", key="id"))
    project.properties["models"].append({"name": "raw", "columns": [{"name": "id", "data_tests": ["not_null"]}]})


def statuses(results):
    return {name: result["status"] for name, result in results.items() if result["unique_id"].startswith("test.")}


@pytest.mark.slow
def test_where_it_keeps_its_rows_and_when_it_may_not(tieout, tmp_path):
    project = Project(tmp_path)
    restricted(project)
    passing = {"alike": "pass", "mixed": "pass", "not_null_raw_id": "pass"}
    assert statuses(project.dbt("build", "--empty")) == passing
    assert project.sql("from tieout_runs") == []

    project.sql("create table tieout_alike__compared as select 'left by an earlier release' as secret")
    assert statuses(project.dbt("build")) == passing
    assert project.sql("select table_schema, table_name from information_schema.tables where table_name ~ '.*ed'") in (
        kept := [("main_secret", "tieout_alike__compared"), ("main_dbt_test__audit", "tieout_mixed__compared")],
        kept[::-1],
    )
    checks = tieout("report", "--json", "--html", "report.html").json["checks"]
    assert [(check["verdict"], check["warnings"]) for check in checks] == [("balanced", [])] * 2

    project.profile["outputs"]["duckdb"]["config_options"]["access_mode"] = "read_only"
    assert statuses(project.dbt("test")) == passing | {"alike": "error", "mixed": "error"}
    assert "this role may not write" in project.process.stdout and "ERROR=2 " in project.process.stdout


@pytest.mark.servers
def test_a_role_that_only_reads_fails_no_other_test(postgres, tmp_path):
    project = on_engine(tmp_path, "postgres", postgres.port, schema="roles")
    restricted(project)
    project.settings["on-run-start"] = [
        "{{ \"create role reader login password '%s' in role pg_read_all_data\" % var('word') if var('word', '') }}"
    ]
    assert set(statuses(project.dbt("build", "--vars", json.dumps({"word": PASSWORD}))).values()) == {"pass"}
    project.env["PGUSER"] = "reader"
    assert statuses(project.dbt("test")) == {"alike": "error", "mixed": "error", "not_null_raw_id": "pass"}
    assert "this role may not write" in project.process.stdout and "ERROR=2 " in project.process.stdout
