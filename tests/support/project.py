"""A user's dbt project with the package installed, built by the real dbt."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import yaml

from support import warm

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
BIN = Path(sys.executable).parent
RESULTS = ("left_only", "right_only", "field_diffs", "set_aside", "summary")
# As every engine reads them.
_FLOAT_WORDS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
# A union would be a task and a file for each row on Spark, and a stage on Trino.
_VALUES = """{% if execute %}
select {% for name in columns %}{{ tieout._aliased('c' ~ loop.index, name) }}{{ ', ' if not loop.last }}{% endfor %}
from (values {% for row in rows %}
    ({% for type in columns.values() %}{% set cell = row[loop.index0] -%}
        {{ tieout._cast('null' if cell is none else tieout._literal(cell), type) }}{{ ', ' if not loop.last }}
    {%- endfor %}){{ ',' if not loop.last }}
{%- endfor %}
) as listed ({% for _ in columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
{%- endif %}"""


def call(macro, *inputs, **options):
    """Python's own spelling of strings, numbers, lists and dictionaries is Jinja's too."""
    arguments = [*inputs, *(f"{name}={value!r}" for name, value in options.items())]
    return f"{{{{ tieout.{macro}({', '.join(arguments)}) }}}}"


def ref(name):
    return f"ref('{name}')"


def table(columns, rows, materialized="table"):
    """A model of literal rows, on any engine."""
    texts = [
        [
            None if cell is None else (_FLOAT_WORDS if type_ in ("double", "float") else {}).get(str(cell), str(cell))
            for cell, type_ in zip(row, columns.values(), strict=True)
        ]
        for row in rows or [[None] * len(columns)]
    ]
    given = f"{{% set columns, rows = {columns!r}, {texts!r} %}}"
    return f"{{{{ config(materialized='{materialized}') }}}}{given}{_VALUES}" + ("" if rows else " limit 0")


class Project:
    def __init__(self, folder, *, env=None, target="duckdb"):
        self.folder, self.env, self.target = Path(folder), env or {}, target
        self.properties = {"models": [], "sources": []}
        self.settings = {"name": "user", "version": "1.0.0", "config-version": 2, "profile": "user"}
        self.profile = yaml.safe_load((ROOT / "profiles.yml").read_text())["tieout_examples"]
        package = self.folder / "dbt_packages/tieout"
        for part in ("macros", "tests/generic"):
            shutil.copytree(ROOT / part, package / part)
        shutil.copy(ROOT / "dbt_project.yml", package)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def model(self, name, sql):
        self.write(f"models/{name}.sql", sql)

    def source(self, name, options, shared=None):
        source = {"name": name, "tables": [{"name": "export", "config": {"meta": {"tieout": options}}}]}
        self.properties["sources"].append(source | ({"config": {"meta": {"tieout": shared}}} if shared else {}))
        return f"source('{name}', 'export')"

    def reconcile(self, name, left, right, results=RESULTS, **options):
        for letter, sql in (("a", left), ("b", right)):
            self.model(f"{name}__{letter}", sql)
        self.model(f"{name}__compared", call("compare", ref(f"{name}__a"), ref(f"{name}__b"), **options))
        for result in results:
            self.model(f"{name}__{result}", call(result, ref(f"{name}__compared")))

    def tests(self, model, **tests):
        """Each keyword names a test, and gives its generic test and arguments."""
        entries = [
            {f"tieout.{test}": {"name": name, "arguments": arguments}} for name, (test, arguments) in tests.items()
        ]
        self.properties["models"].append({"name": model, "data_tests": entries})

    def save(self):
        self.write("dbt_project.yml", yaml.safe_dump(self.settings))
        self.write("profiles.yml", yaml.safe_dump({"user": self.profile | {"target": self.target}}))
        self.write("models/properties.yml", yaml.safe_dump(self.properties))
        # dbt 1.12 refuses a package that is installed but not declared.
        if installed := [{"local": str(package)} for package in sorted(self.folder.glob("dbt_packages/*"))]:
            self.write("packages.yml", yaml.safe_dump({"packages": installed}))

    def dbt(self, *arguments):
        """Each node's result, by name."""
        self.save()
        self.process, results = run_dbt(self.folder, *arguments, env=self.env)
        return results

    def sql(self, query):
        return query_file(self.folder / "tieout.duckdb", query)

    def records(self, query):
        with duckdb.connect(self.folder / "tieout.duckdb") as connection:
            rows = connection.execute(query).fetchall()
            return [dict(zip([column[0] for column in connection.description], row, strict=True)) for row in rows]


def run_dbt(folder, *arguments, env=None, bin_folder=None):
    """With `bin_folder`, by the command that is there."""
    results = Path(folder) / "target/run_results.json"
    results.unlink(missing_ok=True)
    if bin_folder:
        command = [bin_folder / "dbt", *arguments, "--no-use-colors"]
        process = subprocess.run(command, cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True)
    else:
        process = warm.run(folder, arguments, env=env)
    assert results.exists(), process.stdout[-3000:] + process.stderr[-3000:]
    return process, results_in(results)


def warnings_in(output):
    """Of dbt about the project. From 1.12 a test that warns is marked in the same way."""
    return re.findall(r"WARNING(?!\]: (?:in test|Got \d+ result)).*", output)


def results_in(path):
    nodes = [
        result for result in json.loads(path.read_text())["results"] if not result["unique_id"].startswith("operation.")
    ]
    return {result["unique_id"].split(".")[2]: result for result in nodes}


def query_file(path, query):
    with duckdb.connect(path) as connection:
        return connection.execute(query).fetchall()


def outcomes(summary_rows):
    """(side, outcome, count) rows as counts by side and outcome."""
    counts = {"left": {}, "right": {}}
    for side, outcome, count in summary_rows:
        counts[side][outcome] = counts[side].get(outcome, 0) + int(count)
    return counts


def copy_checkout(target):
    """The files that a clone would have, committed or not."""
    listed = subprocess.run(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, capture_output=True, text=True, check=True
    )
    for name in filter(None, listed.stdout.split("\0")):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)
    return target
