"""`tieout changes`, on a small shop with staging models and marts."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from support.project import BIN, ROOT, Project, call, ref

pytestmark = pytest.mark.slow

MODELS = {
    "stg_payments": "select id as payment_id, order_id, cents * 0.01 as amount from {{ ref('raw_payments') }}",
    "stg_orders": "select id as order_id, customer from {{ ref('raw_orders') }}",
    "paid": "{{ config(materialized='ephemeral') }} select order_id, amount from {{ ref('stg_payments') }}",
    "orders": "{{ config(materialized='table', unique_key='order_id') }} select order_id, customer, sum(amount) as "
    "amount from {{ ref('stg_orders') }} join {{ ref('paid') }} using (order_id) group by all",
    "customers": "{{ config(materialized='table') }} select distinct customer from {{ ref('orders') }}",
    "legacy": "select 1 as id",
}
CHANGED = (
    "select id as payment_id, order_id, if(id = 1, -cents, cents) * 0.01 as amount, 'card' as method "
    "from {{ ref('raw_payments') }} where id <> 3"
)
LAYOUTS = {
    "one file": ({"path": "shop.duckdb", "schema": "prod"}, {"path": "shop.duckdb", "schema": "ci"}),
    "two files": ({"path": "prod.duckdb"}, {"path": "ci.duckdb"}),
    "two files of one name": ({"path": "prod/shop.duckdb"}, {"path": "shop.duckdb"}),
}


def shop(folder, layout):
    project = Project(folder, target="ci")
    output = project.profile["outputs"]["duckdb"]
    project.profile["outputs"] |= {
        name: output | own for name, own in zip(("prod", "ci"), LAYOUTS[layout], strict=True)
    }
    project.write("prod/.keep", "")
    project.write("seeds/raw_orders.csv", "id,customer\n1,zq7ann\n2,bob\n")
    project.write("seeds/raw_payments.csv", "id,order_id,cents\n1,1,4217\n2,2,500\n3,2,100\n")
    for name, sql in MODELS.items():
        project.model(name, sql)
    project.properties["models"].append(
        {"name": "stg_payments", "columns": [{"name": "payment_id", "data_tests": ["unique"]}]}
    )
    return project


def branch(project):
    project.model("stg_payments", CHANGED)
    project.model("refunds", "select 1 as id")
    (project.folder / "models/legacy.sql").unlink()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_changed_staging_model(tieout, tmp_path, layout):
    project = shop(tmp_path, layout)
    project.dbt("build", "--target", "prod")
    shutil.copytree(tmp_path / "target", tmp_path / "state")
    branch(project)
    project.dbt("build")
    found = tieout("changes", "--state", "state", "--json").json["tables"]
    assert {name: (table["status"], table["first_in"]) for name, table in found.items()} == {
        "legacy": ("left_only", []),
        "refunds": ("right_only", ["refunds"]),
        "stg_payments": ("differs", ["stg_payments"]),
        "orders": ("differs", ["stg_payments"]),
        "customers": ("agrees", []),
    }
    staging = found["stg_payments"]
    assert (staging["key"], staging["left"]) == (["payment_id"], {"matched": 1, "different": 1, "left_only": 1})
    assert (found["orders"]["key"], found["orders"]["fields"]) == (["order_id"], {"amount": 2})
    if layout == "one file":
        check_the_comment(tieout, tmp_path)
    elif layout == "two files":
        check_what_cannot_be_trusted(tieout, project)


def check_the_comment(tieout, folder):
    comment = tieout("changes", "--state", "state", "--markdown", "--html", "changes.html").out
    assert "| stg_payments | changed | 0 | 1 | 1 | column method added<br>amount: 1 row (sign) |" in comment
    assert "**stg_payments**" in comment.partition("first appears in")[2].splitlines()[0]
    assert "The same as in production: **customers**." in comment
    assert "42.17" not in comment + (folder / "changes.html").read_text()
    shown = tieout("changes", "--against", "prod", "--select", "stg_payments", "--markdown", "--values").out
    assert "'42.17' to '-42.17'" in shown and "orders" not in shown


def check_what_cannot_be_trusted(tieout, project):
    tieout("changes", "--state", "target").fails_with("compared with itself")
    tieout("changes", "--state", "seeds").fails_with("no manifest.json")
    project.model("stg_payments", MODELS["stg_payments"] + " where id > 1")

    def errors():
        outcome = tieout("changes", "--state", "state", "--json")
        assert outcome.status == 2
        return {name: table["error"] for name, table in outcome.parsed["tables"].items() if "error" in table}

    assert "stg_payments does not hold what today's code gives" in errors()["customers"]
    project.dbt("build", "--select", "stg_payments")
    assert set(errors()) == {"orders", "customers"}


def test_a_deferred_build(tieout, tmp_path):
    """The unchanged side is production's, and the reconciliation below the change is built and logged."""
    project = shop(tmp_path, "one file")
    project.write("export.csv", "order_id,amount\n1,42.17\n2,6.00\n")
    columns = {"order_id": {"type": "integer"}, "amount": {"type": "decimal(9,2)"}}
    left = call("normalize", project.source("bank", {"path": "export.csv"}), columns=columns)
    project.reconcile("pay", left, call("normalize", ref("orders"), columns=columns), key="order_id", totals="amount")
    project.tests("pay__summary", conserved=("conservation", {"outputs": [ref("pay__left_only")]}))
    project.tests(
        "orders", short=("agrees", {"compare_model": ref("stg_orders"), "key": "order_id", "ignore": "amount"})
    )
    project.dbt("build", "--target", "prod")
    shutil.copytree(tmp_path / "target", tmp_path / "state")
    branch(project)
    results = project.dbt("build", "--select", "state:modified+", "--defer", "--state", "state")
    assert {result["status"] for result in results.values()} == {"success", "pass"}
    assert "pay__a" not in results and {"conserved", "short"} <= set(results)
    checks = {check["name"]: check for check in tieout("report", "--json").json["checks"]}
    assert (checks["pay"]["counts"]["left"], checks["short"]["verdict"]) == ({"different": 2}, "balanced")
    found = tieout("changes", "--state", "state", "--json").json["tables"]
    assert found["pay__field_diffs"]["right"] == {"right_only": 2}


# Notes each call, and answers one for the comments as gh does.
GH = """gh() {
  if [[ $3 == --paginate && $4 == --jq ]]; then jq -r "$5" "$RUNNER_TEMP/comments.json"; return; fi
  echo "${@:1:4}"; cat "$RUNNER_TEMP/body.md"
}"""
MARKER = "<!-- tieout changes -->"


class Workflow:
    def __init__(self, folder):
        self.folder, self.project = folder, shop(folder / "repository", "one file")
        self.project.profile["outputs"]["base"] = self.project.profile["outputs"].pop("prod")
        self.project.write(".gitignore", "dbt_packages\n")
        shutil.rmtree(self.project.folder / "dbt_packages")
        steps = yaml.safe_load((ROOT / "docs/pull-request.yml").read_text())["jobs"]["changes"]["steps"]
        self.steps = {step["name"]: step["run"] for step in steps if "run" in step}
        self.shell("git init")

    def shell(self, script):
        env = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "RUNNER_TEMP": str(self.folder), "NUMBER": "7"}
        env["GITHUB_STEP_SUMMARY"] = str(self.folder / "summary")
        command = ["bash", "-eo", "pipefail", "-c", f"{GH}\n{script}"]
        process = subprocess.run(command, cwd=self.project.folder, env=os.environ | env, capture_output=True, text=True)
        assert process.returncode == 0, process.stdout[-2000:] + process.stderr
        return process.stdout

    def commit(self):
        self.project.save()
        self.shell("git add -A && git -c user.name=a -c user.email=a@example.com commit -m a && git checkout --detach")

    def summary(self):
        for name in ("Build the base", "Build the branch", "Compare"):
            self.shell(self.steps[name])
        return (self.folder / "summary").read_text()

    def comment(self, *earlier):
        comments = [{"id": at, "user": {"login": user}, "body": body} for at, (user, body) in enumerate(earlier, 1)]
        (self.folder / "comments.json").write_text(json.dumps(comments))
        return self.shell(self.steps["Comment"])


def test_the_workflow_comments(tmp_path):
    workflow = Workflow(tmp_path)
    workflow.commit()
    branch(workflow.project)
    workflow.commit()
    (shown,) = re.findall(r"```markdown\n(.*?)```", (ROOT / "docs/pipelines.md").read_text(), re.DOTALL)
    assert workflow.summary() == shown
    others = [("github-actions[bot]", "Coverage: 90%"), ("ann", f"{MARKER} as it said")]
    assert workflow.comment(*others) == f"pr comment 7 --body-file\n{MARKER}\n{shown}"
    edited = workflow.comment(("github-actions[bot]", f"{MARKER}\nolder"), *others)
    assert edited == f"api repos/{{owner}}/{{repo}}/issues/comments/1 --method PATCH\n{MARKER}\n{shown}"


def test_the_workflow_gives_each_side_its_own_packages_and_tries_an_incremental_run(tmp_path):
    workflow = Workflow(tmp_path)
    project = workflow.project
    project.model("fees", "select {{ rates.fee() }} as fee")
    for version in (1, 2):
        project.write(f"vendor/{version}/dbt_project.yml", "name: rates")
        project.write(f"vendor/{version}/macros/fee.sql", f"{{% macro fee() %}}{version}{{% endmacro %}}")
        project.write("packages.yml", f"packages: [local: vendor/{version}]")
        project.write("requirements.txt", f"rates=={version}\n")
        later = f"{{% if is_incremental() %}} where id > {version} {{% endif %}}"
        project.model("log", f"{{{{ config(materialized='incremental') }}}} from (select 1 as id) {later}")
        workflow.commit()
    pip = tmp_path / "base/bin/pip"
    pip.parent.mkdir(parents=True)
    pip.write_text('#!/bin/sh\necho base "$(cat "$3")"')
    pip.chmod(0o755)
    stubs = 'python() { :; }; pip() { echo branch "$(cat "$3")"; }\n'
    assert workflow.shell(stubs + workflow.steps["Install"]) == "base rates==1\nbranch rates==2\n"
    summary = workflow.summary()
    assert "| fees | changed | 1 | 1 | 0 |" in summary and "The same as in production: **log**." in summary
