"""The checkout's own project."""

import re

import jinja2
import pytest
import yaml

from support.project import RESULTS, ROOT, copy_checkout, query_file, run_dbt, warnings_in
from support.public_names import arguments_of
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("checkout"))


def test_compiles_without_a_warning_before_anything_is_built(checkout):
    process, _ = run_dbt(checkout, "compile")
    assert process.returncode == 0 and "WARNING" not in process.stdout, process.stdout


def test_the_bad_night_fails_and_still_builds_every_diff_model(checkout):
    process, results = run_dbt(checkout, "build", "--vars", "{tieout_bad_night: true}")
    assert process.returncode == 1
    failed = {name for name, result in results.items() if result["status"] not in ("success", "pass", "warn")}
    assert failed == {"orders__count_parity", "weekly_sales__conservation", "circulation__conservation"}
    assert "the first unexplained stage is weekly_sales__add_region" in process.stdout

    def rows(query):
        return [" ".join(map(str, row)) for row in query_file(checkout / "tieout.duckdb", query)]

    assert rows("select count(*) from orders__left_only") == ["11"]
    figures = "row_count, key_count, total, by_rule, rows_lost, unexplained, unexplained_total, repeated_total"
    assert rows(f"select {figures} from weekly_sales__ledger order by position") == [
        "16 15 17040.00 0 0 0 0.00 1500.00",
        "15 15 15540.00 1 1 0 0.00 0.00",
        "13 13 14100.00 2 2 0 0.00 0.00",
        "11 11 12160.00 0 2 2 1940.00 0.00",
        "10 10 11520.00 1 1 0 0.00 0.00",
    ]
    assert rows("select order_id from weekly_sales__audit_trail where reason = 'unexplained' order by 1") == [
        "A-1005",
        "A-1009",
    ]
    assert rows("select * exclude (_inputs) from circulation__dispositions where not balanced") == [
        "2026-03-31 48210 48187 11902 15 0 {} 8 8 False"
    ]
    assert rows("select problem, count(*) from circulation__unaccounted group by 1") == ["no_exit 8"]


def test_the_default_night_is_green_and_the_command_writes_the_same_sql(checkout):
    process, _ = run_dbt(checkout, "build")
    assert process.returncode == 0
    assert not warnings_in(process.stdout)
    tables = {
        source["name"]: source["tables"][0]
        for source in yaml.safe_load((checkout / "models/orders/orders.yml").read_text())["sources"]
    }
    with Scratch(checkout) as scratch:
        for suffix in ("a", "b", "compared", *RESULTS):
            name = f"orders__{suffix}"
            names = {
                "tieout": {
                    macro: lambda *inputs, macro=macro, name=name, **options: scratch.compile(
                        name, macro, *inputs, **options
                    )
                    for macro in ("normalize", "compare", *RESULTS)
                },
                "ref": Relation,
                "source": lambda source, _: scratch.source(
                    source, {"path": re.sub("{{.*}}", "", tables[source]["config"]["meta"]["tieout"]["path"])}
                ),
            }
            ours = jinja2.Template((checkout / f"models/orders/{name}.sql").read_text()).render(names)
            scratch.rows(f"create view {name} as {ours}")
            theirs = (checkout / f"target/compiled/tieout/models/orders/{name}.sql").read_text()
            assert placeless(ours) == placeless(theirs)


@pytest.mark.slow
def test_three_nights_of_the_search_index(checkout):
    env, warehouse = {"TIEOUT_WAREHOUSE": "nights.duckdb"}, checkout / "nights.duckdb"
    failed, plans = [], []
    for night in ("2026-03-01", "2026-03-02", "2026-03-03"):
        select = [
            "--select",
            "+search_index__summary",
            "+search_index__withheld",
            "--vars",
            f"{{tieout_as_of: {night}}}",
        ]
        results = run_dbt(checkout, "build", *select, env=env)[1]
        failed.append(
            {name.split("__")[1] for name, result in results.items() if result["status"] not in ("success", "pass")}
        )
        plans.append(query_file(warehouse, "select path[6:], action, reason from search_index__repair_plan order by 1"))
    assert failed == [set(), {"no_confirmed_breaks"}, {"no_confirmed_breaks", "not_refused"}]
    assert (plans[0], plans[2]) == ([], [])
    assert plans[1] == [
        ("pricing/guide.pdf", "update", None),
        ("privacy/notes.pdf", "delete", None),
        ("returns/faq.pdf", "insert", None),
        ("shipping/checklist.pdf", "reprocess", "current stage version"),
        ("warranty/policy.pdf", "reprocess", "a chunk for each page"),
    ]
    others = (
        "select path[6:], status from search_index__breaks where is_churn "
        "or likely_rename or status = 'accepted' order by 1"
    )
    assert query_file(warehouse, others) == [
        ("invoices/calendar.pdf", "cleared"),
        ("onboarding/faq.pdf", "accepted"),
        ("security/guide.pdf", "confirmed"),
        ("security/handbook.pdf", "confirmed"),
    ]


def placeless(sql):
    sql = re.sub('"run_id": "[^"]*"|"baseline": .*"override"', "", sql)
    return re.sub(r"\['[^']*landed/|'[^']*landed/|\"(tieout|scratch)\"\.|model\.(tieout\.)?", "", sql).strip()


def test_every_public_macro_and_argument_is_described():
    sources = "".join(
        path.read_text() for folder in ("macros", "tests/generic") for path in (ROOT / folder).rglob("*.sql")
    )
    public = {name for name in re.findall(r"{% macro ([a-z]\w*)\(", sources) if "__tieout_" not in name}
    public |= {f"test_{name}" for name in re.findall(r"{% test (\w+)\(", sources)}
    described = [
        macro for path in (ROOT / "macros").rglob("*.yml") for macro in yaml.safe_load(path.read_text())["macros"]
    ]
    assert {macro["name"] for macro in described} == public
    pages = [path.read_text() for path in (ROOT / "docs").glob("*.md")]
    for macro in described:
        name = macro["name"].removeprefix("test_")
        own = "".join(page for page in pages if re.search(rf"(`|tieout\.){name}\b", page))
        arguments = [argument for argument in arguments_of(macro) if argument != "model"]
        assert own, name
        assert [word for word in arguments if not re.search(rf"`{word}[`=]", own)] == [], name
