"""The run log, its chain and `tieout verify`, over a row of real dbt commands in a user's project."""

import datetime
import hashlib
import itertools
import json
import os
import re
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest
import yaml

from support import warm
from support.project import BIN, ROOT, Project, call, ref, table
from tieout import __version__
from tieout.base.errors import TieoutError
from tieout.runlog import chain

pytestmark = pytest.mark.slow

MARKER = "zq7marker91827"
LEFT = f"id,group,amount\n{MARKER}-1,{MARKER},1.00\n{MARKER}-2,g,{MARKER}\n{MARKER}-3,g,3.00\n4,g,4.00\nT,g,0\n"
RIGHT = f"id,group,amount\n{MARKER}-1,{MARKER},1.50\n4,g,4.00\n"
COLUMNS = {"id": {}, "group": {}, "amount": {"type": "decimal(9,2)"}}
TOMORROW = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days=1)
SLOW = "{% if var('slow', false) %} where (select sum(hash(range)) from range(10000000000000)) > 0{% endif %}"


def add_checks(project):
    def side(name, text, drop=None, **options):
        project.write(f"{name}.csv", text)
        return call("normalize", project.source(name, {"path": f"{name}.csv", **options}), columns=COLUMNS, drop=drop)

    left = side("left", LEFT, {"test row": "id = 'T'"})
    project.reconcile("pay", left, side("right", RIGHT), key="id", by="group", max_rejected=1)
    project.tests("pay__summary", pay_conserved=("conservation", {}))
    short = side("short", RIGHT + "END,3\n", trailer="END,{rows}")
    project.reconcile("cut", short, "select * from {{ ref('pay__b') }}", results=["summary"], key="id")
    project.reconcile("error", f"select '{MARKER}'::int as id", "select 1 as id", results=["summary"], key="id")

    project.settings["on-run-start"] = ["create table if not exists loaded as select 1 as id"]
    project.properties["sources"].append({"name": "main", "tables": [{"name": "loaded"}]})
    project.reconcile("same", "select id from {{ source('main', 'loaded') }}" + SLOW, "select 1 as id", key="id")

    project.model(
        "events", table({"id": "text", "day": "text", "why": "text"}, [[MARKER, "mon", "late"], ["2", "tue", "late"]])
    )
    project.model("kept", "select * from {{ ref('events') }} where false")
    project.model("gone", f"select id, day, if(day = 'mon', why, 'see {MARKER}') as why from {{{{ ref('events') }}}}")
    project.model(
        "batches",
        call("dispositions", ref("events"), ref("kept"), "dropped=ref('gone')", key="id", batch="day", reason="why"),
    )
    stages = "[{'model': ref('events')}, {'model': ref('kept'), 'drop': {'monday': \"day = 'mon'\"}}]"
    project.model("flow__ledger", call("stage_ledger", stages, key="id"))
    project.tests("flow__ledger", flow_conserved=("conservation", {}))


def kill_while_it_builds(project):
    log = project.folder / "killed.log"
    with log.open("w") as output:
        command = [BIN / "dbt", "build", "--select", "+same__compared+", "--vars", "{slow: true}", "--no-use-colors"]
        process = subprocess.Popen(
            command, cwd=project.folder, stdout=output, env=os.environ | {"PYTHONUNBUFFERED": "1"}
        )
    try:
        while not re.search("START sql table model main.same__(a|compared)", log.read_text()):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("log"), env={"TIEOUT_GIT_COMMIT": "abc123"})
    project.settings["models"] = {"+materialized": "table"}
    add_checks(project)
    project.after = {}

    def note(step):
        project.after[step] = SimpleNamespace(
            runs=project.records("select * from tieout_runs order by run_number, name, batch_id"),
            status={row["model"]: row for row in project.records("select * from tieout_status")},
            file=(project.folder / "tieout.duckdb.runs.jsonl").read_text(),
        )

    def step(name, *command):
        project.dbt(*command)
        note(name)

    step("first", "build", "--vars", f"{{tieout_as_of: 2026-03-01, other: {MARKER}}}")
    step("docs", "docs", "generate", "--select", "+pay__compared+")
    step("no tieout model", "build", "--select", "events")
    step("empty", "run", "--empty", "--select", "+same__compared+")
    assert warm.run(project.folder, ["clean"]).returncode == 0
    (project.folder / "left.csv").rename(project.folder / "away.csv")
    step("broken", "build", "--full-refresh", "--select", "+pay__compared+", "same__summary")
    header, *lines = LEFT.splitlines()
    project.write("left.csv", "\n".join([header, *reversed(lines), ""]))
    assert warm.run(project.folder, ["retry"]).returncode == 0
    note("retried")
    kill_while_it_builds(project)
    note("killed")
    step(
        "shuffled",
        "build",
        "--select",
        "+pay__compared+",
        "+same__compared+",
        "--vars",
        f"{{tieout_as_of: {TOMORROW}}}",
    )
    return project


def record(project, step, name):
    return [run for run in project.after[step].runs if run["name"] == name][-1]


def test_one_record_for_each_reconciliation_ledger_and_batch(project):
    assert [(run["name"], run["batch"], run["batch_id"], run["verdict"]) for run in project.after["first"].runs] == [
        ("batches", "2026-03-01", "mon", "balanced"),
        ("batches", "2026-03-01", "tue", "balanced"),
        ("cut", "2026-03-01", None, "broke"),
        ("error", "2026-03-01", None, "broke"),
        ("flow__ledger", "2026-03-01", None, "differed"),
        ("pay", "2026-03-01", None, "differed"),
        ("same", "2026-03-01", None, "balanced"),
    ]


def test_a_record_holds_counts_reasons_inputs_and_versions(project):
    run = record(project, "first", "pay")
    both = {"different": 1, "matched": 1}
    assert json.loads(run["counts"]) == {"left": both | {"dropped": 1, "left_only": 1, "rejected": 1}, "right": both}
    assert json.loads(run["reasons"]) == {"left": {"test row": 1, "not_a_number": 1}, "right": {}}
    assert json.loads(run["inputs"])[0] == {
        "model": "pay__a",
        "file": "left.csv",
        "sha256": hashlib.sha256(LEFT.encode()).hexdigest(),
        "rows": 5,
        "control": "none",
    }
    assert (run["format_version"], run["git_commit"], run["tieout_version"]) == (1, "abc123", __version__)
    assert run["engine_version"].startswith("duckdb 2.") and run["dbt_version"].startswith("1.")
    assert yaml.safe_load((ROOT / "dbt_project.yml").read_text())["version"] == __version__
    assert json.loads(record(project, "first", "flow__ledger")["reasons"]) == {"monday": 1}
    assert [json.loads(run["reasons"]) for run in project.after["first"].runs[:2]] == [{"late": 1}, {"other": 1}]


def test_a_failed_control_is_logged_with_its_file(project):
    run = record(project, "first", "cut")
    assert {file["file"]: file["control"] for file in json.loads(run["inputs"])} == {
        "short.csv": "failed",
        "right.csv": "none",
    }
    assert json.loads(run["failures"]) == {"cut__a": "error", "cut__compared": "skipped"}


def test_no_key_value_or_error_text_is_logged(project):
    assert MARKER in str(project.sql("from pay__set_aside"))
    last = project.after["shuffled"]
    assert MARKER not in str([last.runs, last.file, project.sql("from tieout_builds")])


@pytest.mark.parametrize("step", ["docs", "no tieout model", "empty"])
def test_these_log_nothing(project, step):
    assert (project.after[step].runs, project.after[step].file) == (
        project.after["first"].runs,
        project.after["first"].file,
    )


def test_history_only_grows(project):
    steps = list(project.after.values())
    for earlier, later in itertools.pairwise(steps):
        assert later.runs[: len(earlier.runs)] == earlier.runs
        assert later.file.startswith(earlier.file)
    assert [run["name"] for run in steps[-1].runs[7:]] == ["pay", "same", "pay", "pay", "same"]


@pytest.mark.parametrize(
    ("step", "model", "is_current", "verdict"),
    [
        ("first", "pay__left_only", True, "differed"),
        ("first", "cut__summary", False, "broke"),
        ("empty", "same__summary", False, "empty"),
        ("empty", "pay__left_only", True, "differed"),
        ("broken", "pay__left_only", False, "broke"),
        ("broken", "same__summary", False, "empty"),
        ("retried", "pay__left_only", True, "differed"),
        ("killed", "same__summary", False, "unfinished"),
        ("shuffled", "same__summary", True, "balanced"),
    ],
)
def test_the_status_tells_stale_tables(project, step, model, is_current, verdict):
    status = project.after[step].status[model]
    assert (status["is_current"], status["verdict"]) == (is_current, verdict)
    assert 0 <= status["age_hours"] < 1


def test_a_result_built_alone_is_no_check(project):
    assert record(project, "broken", "same")["verdict"] == "unchecked"


def test_digest_and_fingerprint_ignore_row_order_and_the_batch(project):
    first, shuffled = record(project, "first", "pay"), record(project, "shuffled", "pay")
    assert first["inputs"] != shuffled["inputs"]
    assert (first["digest"], first["fingerprint"]) == (shuffled["digest"], shuffled["fingerprint"])


def test_the_digest_tells_results_apart(scratch):
    digests = set()
    tables = [
        "(null, 'a')",
        "('', 'a')",
        "('a', null)",
        "('a|,', '')",
        "('a', '|,')",
        "('a', 'b')",
        "('a', 'b'), ('a', 'b')",
    ]
    for rows in tables:
        scratch.rows(f"create or replace table t as select x::text as x, y::text as y from (values {rows}) as v (x, y)")
        digests.add(scratch.macros.namespace["_digest"](scratch.source("t")))
    assert len(digests) == len(tables)


@pytest.mark.parametrize(
    ("reason", "is_kept"),
    [
        *((code, True) for code in ("late", "too old", "missing_patron_id", "DUPLICATE_MESSAGE", "EXPIRED", "wombat")),
        *(
            (name, False)
            for name in ("alice smith", "alice", "mary-jane", "alice_smith", "ALICE", "cancelled by bob", "late 7")
        ),
    ],
)
def test_a_reason_from_the_data_is_logged_only_if_it_is_no_name(scratch, reason, is_kept):
    scratch.variables["tieout_reasons"] = ["wombat"]
    assert scratch.macros.namespace["_code"](reason, {}) == (reason if is_kept else "other")


def test_rates(project):
    rows = project.sql(
        "select batch, rows_checked, discrepancies, rate from tieout_rates where name = 'pay' order by batch"
    )
    assert [row[1:] for row in rows] == [(6, 4, 4 / 6), (6, 4, 4 / 6), (6, 4, 4 / 6)]


def test_verify_reproduces_a_run_and_leaves_the_warehouse_alone(project, tieout):
    before = project.sql("from tieout_runs order by all")
    findings = tieout("verify", "latest", "--project-dir", project.folder, "--json")
    assert findings.status == 0, findings.out + findings.err
    assert [(check["name"], check["agrees"]) for check in findings.json["checks"]] == [("pay", True), ("same", True)]
    assert project.sql("from tieout_runs order by all") == before


@pytest.fixture
def copy(project, tmp_path):
    return shutil.copytree(project.folder, tmp_path / "copy")


def test_verify_names_what_changed(copy, tieout):
    (copy / "right.csv").write_text(RIGHT + "9,g,9.00\n")
    (copy / "models/same__b.sql").write_text("select 2 as id")
    outcome = tieout("verify", "latest", "--project-dir", copy)
    assert outcome.status == 1
    assert "pay: the results do NOT agree.\n  the input right.csv has other content\n" in outcome.out
    assert "same: the results do NOT agree.\n  the code or options of same__b changed\n" in outcome.out
    tieout("verify", "99", "--project-dir", copy).fails_with("names 0 runs")


@pytest.mark.parametrize(
    ("tamper", "problem"),
    [
        (lambda lines: [lines[0].replace("balanced", "differed"), *lines[1:]], "line 2 does not follow"),
        (lambda lines: [*lines[:2], *lines[3:]], "line 3 does not follow"),
        (
            lambda lines: [*lines[:-1], lines[-1].replace("balanced", "differed")],
            "line 12 is not what tieout_runs holds",
        ),
        (lambda lines: lines[:-1], "the file lacks 1 of the records"),
        (lambda lines: [*lines, "[]\n"], "line 13 is no record"),
    ],
)
def test_verify_notices_tampering(copy, tieout, tamper, problem):
    path = copy / "tieout.duckdb.runs.jsonl"
    assert "12 records is whole" in tieout("verify", "--project-dir", copy).out
    path.write_text("".join(tamper(path.read_text().splitlines(keepends=True))))
    outcome = tieout("verify", "--project-dir", copy)
    assert (outcome.status, problem in outcome.out) == (1, True), outcome.out


def test_the_chain_recovers_from_a_kill_at_any_byte(tmp_path):
    records = [{"run_id": str(number), "name": "pay"} for number in range(3)]
    path = tmp_path / "runs.jsonl"
    chain.extend(path, iter(records))
    whole = path.read_bytes()
    for size in range(0, len(whole), 7):
        path.write_bytes(whole[:size])
        assert chain.extend(path, iter(records)) == []
        assert path.read_bytes() == whole
    assert "history was lost" in chain.extend(path, iter([{"run_id": "new", "name": "pay"}]))[0]
    assert path.read_bytes().startswith(whole)


@pytest.mark.parametrize(
    ("given", "batch"),
    [
        ("2026-03-31", "2026-03-31"),
        ("2026-03-31T06:00", "2026-03-31 06:00:00"),
        ("2026-03-31 02:00:00+02:00", "2026-03-31"),
        ("2026-02-30", None),
        ("31.03.2026", None),
    ],
)
def test_a_batchs_name(scratch, given, batch):
    scratch.variables["tieout_as_of"] = given
    if batch:
        assert scratch.macros.namespace["_as_of"]() == batch
    else:
        with pytest.raises(TieoutError, match="tieout_as_of is"):
            scratch.macros.namespace["_as_of"]()
