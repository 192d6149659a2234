"""Random sequences of edits and dbt commands, after which whatever `tieout changes` says must be true of a clean build.

Set TIEOUT_SEED to try another sequence.
"""

import os
import random
import shutil

import duckdb
import pytest

from support import warm
from support.project import Project

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("TIEOUT_SEED", "1"))
# Each knob is 1 in production. At 2 it changes the data, and at 3 only the code.
KNOBS = ("seed", "view", "ephemeral", "macro", "var", "table", "incremental", "hook")
TABLES = ("numbers", "staged", "by_ephemeral", "by_macro", "by_var", "log", "hooked", "total")
STEPS = [*["whole"] * 2, *["some"] * 2, "deferred", "plain", "none", "none", "failed", "empty", "elsewhere", "after"]


def write(project, knobs, *, is_broken=False):
    factor = {knob: {1: "1", 2: "2", 3: "(3 - 2)"}[value] for knob, value in knobs.items()}
    table, staged = "{{ config(materialized='table') }} ", "from {{ ref('staged') }}"
    rows = ["1,10", f"2,{30 if knobs['seed'] == 2 else 20}"]
    project.write("seeds/numbers.csv", "\n".join(["id,n", *(rows[::-1] if knobs["seed"] == 3 else rows), ""]))
    project.write("macros/factor.sql", f"{{% macro factor() %}}{factor['macro']}{{% endmacro %}}")
    project.settings["vars"] = {"factor": factor["var"]}
    hook = f"update {{{{ this }}}} set n = n * {factor['hook']}"
    models = {
        "staged": f"select id, n * {factor['view']} as n from {{{{ ref('numbers') }}}}",
        "inlined": f"{{{{ config(materialized='ephemeral') }}}} select id, n * {factor['ephemeral']} as n {staged}",
        "by_ephemeral": table + "select * from {{ ref('inlined') }}" + " where error('no')" * is_broken,
        "by_macro": table + f"select id, n * {{{{ factor() }}}} as n {staged}",
        "by_var": table + "select id, n * {{ var('factor') }} as n from {{ ref('numbers') }}",
        "log": f"{{{{ config(materialized='incremental') }}}} select id, n * {factor['incremental']} as n {staged}"
        "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
        "hooked": f"{{{{ config(materialized='table', post_hook='{hook}') }}}} select * {staged}",
        "total": table + f"select sum(n) * {factor['table']} as n "
        "from (from {{ ref('log') }} union all from {{ ref('by_ephemeral') }} union all from {{ ref('by_var') }})",
    }
    for name, sql in models.items():
        project.model(name, sql)
    project.save()


def shop(folder):
    project = Project(folder, target="ci")
    shutil.rmtree(folder / "dbt_packages")
    outputs = {name: {"type": "duckdb", "path": "tieout.duckdb", "schema": name} for name in ("prod", "ci", "other")}
    project.profile["outputs"] = outputs
    return project


def rows_of(project, schema):
    with duckdb.connect(project.folder / "tieout.duckdb") as connection:
        return {name: connection.execute(f"from {schema}.{name} order by all").fetchall() for name in TABLES}


def clean_build(folder, knobs):
    project = shop(folder)
    write(project, knobs)
    project.dbt("build")
    return rows_of(project, "ci")


def take(step, project, knobs, dice):
    deferred = ["--defer", "--state", "state"]
    commands = {
        "whole": [["build", "--full-refresh"]],
        "plain": [["build"]],
        "some": [["build", "--select", *dice.sample(TABLES, 4), *dice.choice([[], ["--full-refresh"], deferred])]],
        "deferred": [["build", "--select", "state:modified+", "--full-refresh", *deferred]],
        "failed": [["build", "--full-refresh"], ["docs", "generate"]],
        "empty": [["build", "--empty"]],
        "elsewhere": [["build", "--target", "other"]],
        "after": [["build", "--full-refresh"], dice.choice([["test"], ["compile"], ["parse"], ["docs", "generate"]])],
        "none": [],
    }[step]
    write(project, knobs, is_broken=step == "failed")
    if commands:
        warm.run(project.folder, *commands)
    write(project, knobs)


def check_form(tieout, flags, form, statuses, status):
    outcome = tieout("changes", *flags, *form)
    assert outcome.status == status
    if not statuses:
        assert "no model is modified" in outcome.out.lower()
    elif form:
        title, same = outcome.out.splitlines()[0], outcome.out.partition("The same as in production")[2]
        assert ("could not be checked" in title, "the data of 0 of" in title) == (status == 2, status == 0)
        assert {name for name in TABLES if f"**{name}**" in same} == {
            name for name, own in statuses.items() if own == "agrees"
        }
    else:
        lines = [line.split() for line in outcome.out.splitlines()]
        assert {line[1]: line[0] for line in lines if line[1:] and line[1] in TABLES} == statuses


def test_each_answer_is_true_of_a_clean_build(tieout, tmp_path, tmp_path_factory):
    dice, project, knobs = random.Random(SEED), shop(tmp_path), dict.fromkeys(KNOBS, 1)
    write(project, knobs)
    project.dbt("build", "--target", "prod")
    shutil.copytree(tmp_path / "target", tmp_path / "state")
    project.write("manifest/manifest.json", (tmp_path / "state/manifest.json").read_text())
    production, seen, story = rows_of(project, "prod"), set(), []
    for number, step in enumerate(["whole", "none", *dice.sample(STEPS, len(STEPS))]):
        # Most edits are undone again, so that passes are common. The first is harmless, and the second is not.
        knobs = {knob: dice.choice([1, 1, value]) for knob, value in knobs.items()}
        knobs |= {knob: [3, 2][number] if number < 2 else dice.choice([2, 3]) for knob in dice.sample(KNOBS, 2)}
        take(step, project, knobs, dice)
        flags = ("--state", dice.choice(["state", "manifest"]))
        outcome = tieout("changes", *flags, "--json")
        tables = outcome.parsed["tables"]
        statuses = {name: table["status"] for name, table in tables.items()}
        story.append(f"{number} {step} {knobs} {flags} {statuses}")
        truth = clean_build(tmp_path_factory.mktemp("clean"), knobs)
        for name in TABLES:
            if (status := statuses.get(name, "agrees")) != "broke":
                assert status == ("agrees" if truth[name] == production[name] else "differs"), (name, story)
        assert outcome.status == (2 if "broke" in statuses.values() else int(truth != production))
        assert outcome.parsed["agrees"] == (outcome.status == 0)
        check_form(tieout, flags, ["--markdown"] * (number % 2), statuses, outcome.status)
        # Calling everything not checked would pass all of the above.
        if step == "whole" or (step == "after" and knobs["hook"] == 1):
            assert outcome.status < 2, tables
        seen.add(outcome.status)
    assert {0, 2} <= seen
