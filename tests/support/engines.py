"""One project, built on any engine, once or night after night."""

import json
import os
import uuid

import pytest
import yaml
from jinja2 import Template

from servers import PASSWORD
from support import spark, warm
from support.project import ROOT, Project, results_in


def _on(engine, *marks):
    """All of its tests go to one worker, which starts it once."""
    return pytest.param(engine, marks=[pytest.mark.servers, pytest.mark.xdist_group(engine), *marks])


_POSTGRES = pytest.param("postgres", marks=pytest.mark.servers)
ENGINES = ["duckdb", _POSTGRES, _on("spark"), _on("trino")]
# For the long builds, which only `make test-engines` runs on Spark and Trino.
SERVERS_AT_LENGTH = [_POSTGRES, _on("spark", pytest.mark.sweep), _on("trino", pytest.mark.sweep)]
ENGINES_AT_LENGTH = ["duckdb", *SERVERS_AT_LENGTH]

# A zone far from UTC shows any SQL that depends on the machine's.
_ENV = {"TZ": "Pacific/Chatham", "SPARK_LOCAL_IP": "127.0.0.1"}

# dbt reaches every engine, so the rows are logged from there.
_DUMP = """
{% macro dump(results, skip) %}
    {% set relations = [] %}
    {% for result in results if execute and result.status == 'success' and result.node.resource_type == 'model'
        and not modules.re.search(skip, result.node.name) %}
        {% do relations.append(tieout._relation_of(graph.nodes[result.node.unique_id])) %}
    {% endfor %}
    {% for name in ['tieout_runs', 'tieout_status', var('show', none)] if relations and name %}
        {% do relations.append(tieout._history(name)) %}
    {% endfor %}
    {% for relation in relations %}
        {% set texts = [] %}
        {% for column in tieout._columns_of(relation) if not column.name.startswith('_') or column.name in KEPT %}
            {% set text = tieout._as_text(tieout._identifier(column.name), column.type) %}
            {% do texts.append(tieout._aliased("'=' || " ~ text, column.name)) %}
        {% endfor %}
        {% set found = run_query('select ' ~ texts | join(', ') ~ ' from ' ~ relation) %}
        {% do print('DUMP ' ~ tojson([relation.identifier, found.column_names | list,
            found.rows | map('list') | list])) %}
    {% endfor %}
{% endmacro %}
""".replace("KEPT", "('_side', '_outcome', '_reason', '_detail')")


def spark_server():
    """As the shipped profile would start it."""
    profile = yaml.safe_load((ROOT / "profiles.yml").read_text())["tieout_examples"]
    shipped = profile["outputs"]["spark"]["server_side_parameters"]
    settings = {name: Template(value).render(env_var=os.environ.get) for name, value in shipped.items()}
    return spark.server(settings | spark.FOR_FEW_ROWS, _ENV)


def port_of(request, engine):
    """The port of the engine's server, if it has one."""
    return request.getfixturevalue(engine).port if engine != "duckdb" else None


def on_engine(folder, engine, port=None, schema="tieout"):
    env = {
        "PGPORT": str(port or 0),
        "DBT_ENV_SECRET_PGPASSWORD": PASSWORD,
        "PGHOST": "127.0.0.1",
        "PGUSER": "tieout",
        "PGDATABASE": "tieout",
        "TRINO_HOST": "127.0.0.1",
        "TRINO_PORT": str(port or 0),
        "TRINO_CATALOG": os.environ.get("TIEOUT_TRINO_CATALOG", "memory"),
    }
    if engine == "spark":
        env["PYSPARK_GATEWAY_PORT"] = str(port)
    project = Project(folder, env=env | _ENV, target=engine)
    outputs = project.profile["outputs"]
    outputs["postgres"]["schema"] = schema
    # These servers outlive a module, and Trino perhaps a run of the tests.
    outputs["trino"]["schema"] = outputs["spark"]["schema"] = f"{schema}_{uuid.uuid4().hex[:8]}"
    outputs["spark"]["server_side_parameters"] |= spark.FOR_FEW_ROWS
    return project


def build_in_turn(project, builds, skip):
    """For each dictionary of vars, a build's results and the rows of its models as text. `select` is dbt's flag,
    and `show` names a table to read although it was not built."""
    # dbt runs the project's hooks first, then the packages' by name.
    package = {"name": "zz", "on-run-end": [f"{{{{ zz.dump(results, {skip!r}) }}}}"]}
    project.write("dbt_packages/zz/dbt_project.yml", json.dumps(package))
    project.write("dbt_packages/zz/macros/dump.sql", _DUMP)
    project.save()
    commands = [
        ["build", "--vars", json.dumps(each), *["--select", each.get("select")] * ("select" in each)] for each in builds
    ]
    project.process = process = warm.run(project.folder, *commands, env=project.env)
    assert process.returncode in (0, 1), process.stdout[-3000:]
    project.outputs = process.stdout.split("\nBUILD\n")[1:]
    results = [results_in(project.folder / f"target/results_{number}.json") for number in range(len(builds))]
    return list(zip(results, map(_tables, project.outputs), strict=True))


def _tables(output):
    dumps = [json.loads(line[5:]) for line in output.splitlines() if line.startswith("DUMP ")]
    return {
        name: [{column: cell and cell[1:] for column, cell in zip(columns, row, strict=True)} for row in rows]
        for name, columns, rows in dumps
    }
