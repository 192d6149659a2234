"""The workflow that `tieout init` writes, run step by step with a folder in the place of GitHub."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from support.project import BIN, ROOT, query_file
from tieout.cli.main import main

pytestmark = pytest.mark.slow

WORKFLOW = ".github/workflows/tieout.yml"
_GH = """#!/bin/sh
case "$1" in
    api) cat "$ARTIFACTS/list.json" ;;
    run) cp -r "$ARTIFACTS/$3/$7" "$9" ;;
esac
"""
# For the tests that are about carrying history, whatever it holds.
_QUICK = {"Install": "true", "Build": 'echo "$GITHUB_RUN_NUMBER" >> warehouse.duckdb', "Report": "true"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nightly") / "books"
    assert main(["init", str(folder)]) == 0
    return folder


class GitHub:
    def __init__(self, repository, folder):
        self.repository, self.folder, self.number, self.artifacts = repository, folder, 0, []
        (folder / "gh").write_text(_GH)
        (folder / "gh").chmod(0o755)

    def run(self, scripts=_QUICK, *, start=False):
        """The names of the steps that failed. `scripts` stand in for steps."""
        self.number += 1
        self.checkout, temp = self.folder / f"checkout{self.number}", self.folder / f"temp{self.number}"
        shutil.copytree(self.repository, self.checkout)
        temp.mkdir()
        (temp / "summary").touch()
        (self.folder / "list.json").write_text(json.dumps({"artifacts": self.artifacts}))
        workflow = yaml.safe_load((self.checkout / WORKFLOW).read_text())
        env = os.environ | workflow["env"] | {"ARTIFACTS": str(self.folder), "RUNNER_TEMP": str(temp)}
        env |= {"PATH": os.pathsep.join([str(self.folder), str(BIN), env["PATH"]]), "GITHUB_REPOSITORY": "acme/books"}
        env |= {"GITHUB_RUN_NUMBER": str(self.number), "GITHUB_REF_NAME": "main"}
        env |= {"GITHUB_STEP_SUMMARY": str(temp / "summary"), "GITHUB_OUTPUT": str(temp / "output")}
        context, failed = {"inputs.start_history": "true" if start else "", "runner.temp": str(temp)}, []

        def filled(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context.get(found[1], ""), text)

        for step in (step for step in workflow["jobs"]["reconcile"]["steps"] if "name" in step):
            needed = re.fullmatch(r"always\(\) && (\S+) == 'success'", step["if"])[1] if "if" in step else None
            (temp / "output").write_text("")
            if context.get(needed) != "success" if needed else failed:
                outcome = "skipped"
            elif "uses" in step:
                outcome = self._upload(step["with"]["name"], self.checkout / filled(step["with"]["path"]))
            else:
                own = {name: filled(value) for name, value in step.get("env", {}).items()}
                command = ["bash", "-eo", "pipefail", "-c", scripts.get(step["name"], step["run"])]
                outcome = (
                    "failure" if subprocess.run(command, cwd=self.checkout, env=env | own).returncode else "success"
                )
            failed += [step["name"]] * (outcome == "failure")
            context[f"steps.{step.get('id')}.outcome"] = outcome
            for name, value in re.findall(r"(\w+)=(.*)", (temp / "output").read_text()):
                context[f"steps.{step['id']}.outputs.{name}"] = value
        self.summary = (temp / "summary").read_text()
        return failed

    def _upload(self, name, path):
        if path.exists():
            shutil.copytree(path, self.folder / str(self.number) / name)
        if name == "tieout-history":
            run = {"id": self.number, "repository_id": 1, "head_repository_id": 1, "head_branch": "main"}
            self.artifacts.insert(0, {"expired": False, "created_at": f"2026-03-{self.number:02}", "workflow_run": run})
        return "success"

    @property
    def nights(self):
        return (self.checkout / "warehouse.duckdb").read_text().split()


@pytest.fixture
def github(repository, tmp_path):
    return GitHub(repository, tmp_path)


def test_a_red_night_carries_on_from_the_last_and_keeps_its_report(github):
    # This environment has tieout already. test_install.py installs the vendored wheel.
    assert github.run({"Install": "true"}, start=True) == []
    assert "starts a new history" in github.summary
    assert github.run({"Install": "sed -i s/120,00/210,00/ exports/example/billing.csv"}) == ["Build"]
    assert "did not pass" in github.summary and "example" in github.summary and "210" not in github.summary
    report = github.folder / "2/tieout-report"
    assert {path.name for path in report.iterdir()} == {"report.html", "report.xlsx", "warehouse.results.duckdb"}
    verdicts = query_file(report / "warehouse.results.duckdb", "select verdict from tieout_runs order by run_number")
    assert verdicts == [("balanced",), ("differed",)]
    assert len((github.checkout / "warehouse.duckdb.runs.jsonl").read_text().splitlines()) == 2
    assert len(github.artifacts) == 2


@pytest.mark.parametrize("mishap", ["deleted", "expired", "damaged", "fork", "branch"])
def test_lost_history_fails_every_night_and_builds_nothing(github, mishap):
    assert github.run(start=True) == []
    [artifact] = github.artifacts
    artifact["expired"] = mishap == "expired"
    artifact["workflow_run"] |= {"fork": {"head_repository_id": 2}, "branch": {"head_branch": "trial"}}.get(mishap, {})
    if mishap == "deleted":
        github.artifacts.clear()
    if mishap == "damaged":
        (github.folder / "1/tieout-history/history.tar").write_text("not an archive")
    for _ in range(2):
        assert github.run() == ["Restore the history"]
        assert "History is lost" in github.summary
        assert not (github.checkout / "warehouse.duckdb").exists()


def test_history_outlives_a_failed_install_and_the_ticked_box(github):
    assert github.run(start=True) == []
    assert github.run(_QUICK | {"Install": "false"}) == ["Install"]
    assert github.run(start=True) == []
    assert github.nights == ["1", "3"]


def test_a_missing_night_fails_once(github):
    assert github.run(start=True) == github.run() == []
    del github.artifacts[0]
    assert github.run() == ["Check that no night is missing"]
    assert "after number 1" in github.summary
    assert github.run() == []
    assert github.nights == ["1", "3", "4"]


def test_upgrade_renews_the_wheel_and_keeps_the_workflow(repository, tmp_path):
    project = shutil.copytree(repository, tmp_path / "books")
    [wheel] = project.glob("vendor/*.whl")
    wheel.rename(wheel.with_name("tieout-0.0.1-py3-none-any.whl"))
    (project / WORKFLOW).write_text("mine")
    assert main(["init", "--upgrade", str(project)]) == 0
    assert (project / WORKFLOW).read_text() == "mine"
    assert list(project.glob("vendor/*.whl")) == [wheel]


@pytest.mark.parametrize(("built", "reported", "status"), [(0, 0, 0), (0, 1, 0), (1, 1, 1), (0, 2, 2)])
def test_the_script_for_cron(tmp_path, built, reported, status):
    (tmp_path / "nightly.sh").write_text(re.search(r"```sh\n(.*?)```", (ROOT / "docs/nightly.md").read_text(), re.S)[1])
    for name, code in (("dbt", built), ("tieout", reported)):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {name}\nexit {code}\n")
        (tmp_path / name).chmod(0o755)

    def night():
        env = {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
        process = subprocess.run(["sh", tmp_path / "nightly.sh"], env=env, capture_output=True, text=True)
        return process.returncode, process.stdout.split()

    assert night() == (2, [])
    (tmp_path / "warehouse.duckdb").write_text("history")
    assert night() == (status, ["dbt", "tieout"])


@pytest.mark.servers
def test_actionlint_passes_the_workflows(repository):
    assert shutil.which("actionlint"), "actionlint is not installed. `.ci/run` installs it from conda-forge."
    process = subprocess.run(
        ["actionlint", WORKFLOW, ROOT / "docs/pull-request.yml"], cwd=repository, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout
