"""tieout.self_test on each engine, with macros that are broken on purpose, and on adapters that we do not know."""

import hashlib
import json
import re
import textwrap

import pytest

from support import warm
from support.engines import ENGINES, on_engine, port_of
from support.project import ROOT

SELF_TEST = ["run-operation", "tieout.self_test"]
SCRATCH = "tieout_self_test_" + hashlib.md5(b"main").hexdigest()[:8]
ENGINE_MACROS = "".join(path.read_text() for path in (ROOT / "macros").rglob("*.sql"))
EXPRESSIONS = set(re.findall(r"macro default__tieout_(\w+)", ENGINE_MACROS))

HELPERS = """
{% macro schemas() %}
    {{ print('SCHEMAS ' ~ tojson(list_schemas(target.database or none).rows | map('first') | list)) }}
{% endmacro %}
"""


def run(project, *commands):
    """Each command's output. They share a process."""
    project.write("macros/helpers.sql", HELPERS)
    project.save()
    project.process = warm.run(project.folder, *commands, env=project.env)
    return project.process.stdout.split("\nBUILD\n")[1:]


def printed(word, output):
    return json.loads(re.search(rf"{word} (\[.*)", output)[1])


def marked(status, output):
    return re.findall(rf"  {status} +(.*)", output)


def supply(project, adapter, name, result):
    signature = re.search(rf"macro default__tieout_{name}(\(.*?\))", ENGINE_MACROS)[1]
    macro = f"{{% macro {adapter}__tieout_{name}{signature} %}}{{{{ return({result}) }}}}{{% endmacro %}}"
    project.write(f"macros/{name}.sql", macro)


def self_test(project, *flags):
    """Its status and output. Whatever it finds, it must leave no schema."""
    output, schemas = run(project, [*SELF_TEST, *flags], ["run-operation", "schemas"])
    assert [name for name in printed("SCHEMAS", schemas) if "self_test" in name] == []
    [result] = json.loads((project.folder / "target/results_0.json").read_text())["results"]
    return result["status"], output


def on_adapter(folder, adapter, engine, port=None):
    project = on_engine(folder, engine, port, schema=adapter)
    project.profile["outputs"][engine] |= {"type": adapter}
    project.profile["outputs"]["duckdb"].pop("plugins")
    sides = [f"select 1 as id, 'a' as name union all select 2, '{name}'" for name in "bB"]
    project.reconcile("orders", *sides, results=["summary"], key="id")
    project.model("unrelated", "select 1 as one")
    return project


def build(project):
    results = project.dbt("build")
    assert {results[name]["status"] for name in ("unrelated", "orders__a", "orders__b")} == {"success"}
    return results["orders__compared"]


@pytest.mark.parametrize("engine", ENGINES)
def test_it_passes_uses_every_expression_and_leaves_nothing(request, tmp_path, engine):
    project = on_engine(tmp_path, engine, port_of(request, engine), schema="self")
    for name in EXPRESSIONS if engine == "duckdb" else ():
        own = f"{'duckdb' if f'duckdb__tieout_{name}(' in ENGINE_MACROS else 'default'}__tieout_{name}"
        body = f"{{% do log('USED {name}') %}}{{{{ return(tieout.{own}(*varargs)) }}}}"
        project.write(f"macros/{name}.sql", f"{{% macro duckdb__tieout_{name}() %}}{body}{{% endmacro %}}")
    schemas = ["run-operation", "schemas"]
    before, output, after = run(project, schemas, SELF_TEST, schemas)
    assert f"The self-test passed on {engine}." in output, output[-3000:]
    assert {"compare: keys", "normalize: numbers", "match", "The run log"} < set(marked("holds", output))
    assert marked("not claimed", output) == {"duckdb": [], "postgres": ["normalize: JSON"]}.get(
        engine, ["compare: collated columns"] * (engine == "trino") + ["compare: JSON", "normalize: JSON"]
    )
    assert {name for name in printed("SCHEMAS", after) if "self" in name} <= set(printed("SCHEMAS", before))
    if engine == "duckdb":
        assert set(re.findall(r"USED (\w+)", (tmp_path / "logs/dbt.log").read_text())) == EXPRESSIONS


@pytest.mark.parametrize(
    ("broken", "capabilities"),
    [
        (
            {
                "exact": "value",
                "md5": "'md5(lower(' ~ text ~ ') || 1)'",
                "sorted_json": "text",
                "emptying": "'select 1'",
            },
            ["Hashes", "compare: collated columns", "compare: keys", "compare: JSON", "The run log"],
        ),
        (
            {"joins": "one ~ ' = ' ~ other", "rezone": "clock"},
            ["Query shapes", "compare: large numbers", "Time arithmetic", "normalize: times and zones"],
        ),
        (
            {
                "exact": "'rtrim(' ~ value ~ ')' if type.family == 'text' else value",
                "seconds": "'floor(epoch(' ~ value ~ '))'",
            },
            ["compare: empty text, spaces, case and accents", "compare: tolerances at their bounds"],
        ),
        ({"type_sql": "'float' if type.name == 'double' else type.name"}, ["Column types"]),
        ({"matches": "'regexp_matches(' ~ text ~ ', ' ~ tieout._literal(regex) ~ ')'"}, ["Regular expressions"]),
    ],
)
def test_it_fails_for_a_broken_macro_and_names_it(tmp_path, broken, capabilities):
    project = on_engine(tmp_path, "duckdb")
    for name, result in broken.items():
        supply(project, "duckdb", name, result)
    status, output = self_test(project)
    assert status == "error"
    assert set(capabilities) <= set(marked("FAILS", output)), output
    assert "Quoting" in marked("holds", output)
    assert [name for name in broken if f"duckdb__tieout_{name}" not in output] == []


def test_it_drops_only_a_schema_that_it_made(tmp_path):
    project = on_engine(tmp_path, "duckdb")
    project.sql(f"create schema {SCRATCH}; create table {SCRATCH}.cases as select 7")
    assert "without the self-test's mark" in run(project, SELF_TEST)[0]
    assert project.sql(f"from {SCRATCH}.cases") == [(7,)]

    # The last check commits, so a query that fails there leaves the schema.
    project.sql(f"drop schema {SCRATCH} cascade")
    supply(project, "duckdb", "engine_version", "'no_such_version()'")
    run(project, SELF_TEST)
    assert project.sql(f"from {SCRATCH}.tieout_made_this_schema") == [(1,)]
    supply(project, "duckdb", "groupable", "'no_such_function()'")
    status, output = self_test(project)
    assert (status, "no_such_function" in output) == ("error", True)


@pytest.mark.slow
def test_the_manual_takes_an_unknown_adapter_to_a_build(tmp_path):
    project = on_adapter(tmp_path, "acme", "duckdb")
    # Without these, the adapter inherits nothing.
    for path in (tmp_path / "dbt_packages/tieout/macros/engines").glob("*.sql"):
        path.write_text(path.read_text().replace("duckdb__tieout", "gone__tieout"))
    page = (ROOT / "docs/engines.md").read_text()
    required, refused, wrong = map(textwrap.dedent, re.findall(r"```sql\n(.*?)```", page, re.DOTALL))
    project.write("dbt_packages/tieout_acme/dbt_project.yml", "name: tieout_acme")
    project.settings["dispatch"] = [{"macro_namespace": "tieout", "search_order": ["tieout_acme", "tieout"]}]

    assert "has no pass of its self-test. Run `dbt run-operation tieout.self_test`" in build(project)["message"]
    _, output = self_test(project)
    assert set(re.findall(r"acme__tieout_\w+", output)) == set(re.findall(r"acme__tieout_\w+", required))

    project.write("dbt_packages/tieout_acme/macros/required.sql", required)
    _, output = self_test(project, "--args", "{one_by_one: true}")
    assert marked("trying", output)[-1] in refused, output

    project.write("dbt_packages/tieout_acme/macros/refused.sql", refused)
    status, output = self_test(project)
    assert status == "error"
    assert re.search(r" +(collated text .*)", page)[1] in output, output
    assert build(project)["status"] == "error"

    project.write("dbt_packages/tieout_acme/macros/wrong.sql", wrong)
    status, output = self_test(project)
    assert status == "success", output
    assert marked("not claimed", output) == ["compare: JSON", "normalize: JSON"]
    assert build(project)["status"] == "success"
    assert project.sql("select verdict, discrepancies, engine_version[:5] from tieout_runs") == [
        ("differed", 2, "acme ")
    ]


@pytest.mark.slow
def test_a_pass_stands_only_for_what_it_checked(tmp_path):
    project = on_adapter(tmp_path, "acme", "duckdb")
    supply(project, "acme", "lower_case", "folded(text)")
    helper = "{% macro folded(text) %}lower({{ text }}){% endmacro %}"
    project.write("macros/folded.sql", helper)
    assert self_test(project)[0] == "success"
    project.write("macros/other.sql", "{% macro other() %}{% endmacro %}")
    assert build(project)["status"] == "success"
    warm.run(tmp_path, ["tieout", "report", "--json"], env=project.env | {"PYTHONPATH": str(ROOT / "tests")})
    reported = json.loads((tmp_path / "target/results_0.json").read_text())
    assert reported["status"] == 1, reported["err"]

    tables = tmp_path / "dbt_packages/tieout/macros/runlog/tables.sql"
    released = tables.read_text()
    tables.write_text(re.sub(r"(_version\(\) %}{{ return\(')", r"\g<1>9", released))
    assert "have changed since its self-test passed" in build(project)["message"]
    tables.write_text(released)

    project.write("macros/folded.sql", helper.replace("lower", "upper"))
    assert "have changed since its self-test passed" in build(project)["message"]
    assert self_test(project)[0] == "error"
    project.write("macros/folded.sql", helper)
    assert "has no pass" in build(project)["message"]


@pytest.mark.servers
def test_an_adapter_that_inherits_from_ours_needs_its_own_pass(tmp_path, postgres):
    project = on_adapter(tmp_path, "heir", "postgres", postgres.port)
    assert "tieout is not tested on heir" in build(project)["message"]
    status, output = self_test(project)
    assert status == "success", output
    assert build(project)["status"] == "success"
    [shown] = run(project, ["show", "--inline", "select verdict from heir.tieout_status", "--output", "json"])
    assert '"verdict": "differed"' in shown


def test_every_expression_is_in_the_manual():
    rows = re.findall(r"^\| `(\w+)(\(.*?\))`", (ROOT / "docs/engines.md").read_text(), re.MULTILINE)
    assert set(rows) == set(re.findall(r"macro default__tieout_(\w+)(\(.*?\))", ENGINE_MACROS))
