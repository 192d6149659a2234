"""The results file, the warehouse's lock, and what `dbt docs` and the manual tell an analyst."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

from support import warm
from support.clock import skip_waits
from support.described import undescribed
from support.project import ROOT, copy_checkout, query_file, run_dbt
from tieout.base.errors import TieoutError
from tieout.cli.main import main
from tieout.dbt.project import Project
from tieout.runlog import publish

pytestmark = pytest.mark.slow

QUERIES = re.search(r"```sql\n(.*?)```", (ROOT / "docs/nightly.md").read_text(), re.S)[1].split("\n\n")
ANSWERS = [
    "circulation__dispositions balanced True; orders differed True; search_index differed True; "
    "settlement__payouts balanced True; settlement__receipts differed True; settlement__sales differed True; "
    "settlement__statement balanced True; weekly_sales__ledger balanced True",
    "different 9 9; dropped 2 None; duplicate_key 3 3; failed_check "
    "2 2; held None 1; left_only 3 None; matched 279 279; "
    "null_key 1 1; rejected 1 None; right_only None 3",
    "EUR 19956.55; JPY 0.00; USD 0.00",
    "paid_at time_zone 2; amount scale 1; amount sign 1; amount transposed_digits 1; city case 1; city whitespace 1; "
    "email other 1; status other 1",
    "SO-10285 213.71 21371.00 scale; SO-10156 387.20 -387.20 sign; SO-10028 154.20 145.20 transposed_digits",
    "SO-10122 398.91 EUR exports/orders/shop/orders_1.csv 125; SO-10027 "
    "324.86 EUR exports/orders/shop/orders_1.csv 28; "
    "SO-10194 27.14 EUR exports/orders/shop/orders_2.csv 46",
    "left exports/orders/shop/orders_1.csv 120 amount: 'n/a' is not a number. "
    "If it stands for no value, add it to null_if.",
    "new different 1 0; new failed_check 2 0; new left_only 3 0; new right_only 2 0",
    "2026-03-31 differed 38 6.4",
    "overdue L01 2026-02-10 45.00 EUR; settled_short L08 2026-03-05 "
    "120.00 EUR; settled_short M07 2026-03-05 -102.00 EUR",
]


@contextmanager
def held_open(path, *, read_only=True):
    """By another process, because DuckDB's lock is a process's."""
    code = f"import duckdb, sys; held = duckdb.connect(sys.argv[1], {read_only=}); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield holder


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("checkout"))
    process, _ = run_dbt(folder, "build", "--exclude-resource-type", "test", "--vars", "{tieout_as_of: 2026-03-31}")
    assert process.returncode == 0 and "WARNING" not in process.stdout, process.stdout
    return folder


@pytest.fixture(scope="module")
def results(shipped, tmp_path_factory):
    """Under another name, far from the exports, and barred from reading any other file."""
    path = shutil.copy(shipped / "tieout.results.duckdb", tmp_path_factory.mktemp("elsewhere") / "mailed.duckdb")
    with duckdb.connect(path, read_only=True, config={"enable_external_access": False}) as connection:
        yield connection


@pytest.mark.parametrize(("query", "answer"), list(zip(QUERIES, ANSWERS, strict=True)), ids=range(1, 11))
def test_the_manuals_questions(results, query, answer):
    assert "; ".join(" ".join(map(str, row)) for row in results.execute(query).fetchall()) == answer


def test_the_file_has_the_results_and_nothing_private(results):
    tables = {name for (name,) in results.execute("show tables").fetchall()}
    followed = {name for (name,) in results.execute("select model from tieout_status").fetchall()}
    assert tables - followed == {
        *("tieout_runs", "tieout_builds", "tieout_status", "tieout_rates", "settlement__fees", "settlement__gaps")
    }
    assert followed - tables == {
        *(
            "orders__compared",
            "search_index__compared",
            "settlement__sales",
            "settlement__payouts",
            "settlement__receipts",
        )
    }
    marks = results.execute(
        "select distinct column_name from duckdb_columns() where column_name[1] = '_' and not internal"
    )
    assert {name for (name,) in marks.fetchall()} == {"_file", "_row", "_side", "_outcome", "_reason", "_detail"}
    [(tags,)] = results.execute("select tags from duckdb_databases() where database_name = 'mailed'").fetchall()
    assert tags["storage_version"].startswith("v1.4")


def test_all_of_the_shipped_project_is_described(shipped):
    assert undescribed(shipped) == []


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built") / "books"
    assert main(["init", str(folder)]) == 0
    assert run_dbt(folder, "run")[0].returncode == 0
    return folder


@pytest.fixture
def project(built, tmp_path):
    return shutil.copytree(built, tmp_path / "books")


def test_a_reader_blocks_no_build_and_a_broken_one_reads_as_stale(project):
    path = project / "warehouse.results.duckdb"
    status = "select distinct is_current, verdict from tieout_status"
    assert query_file(path, status) == [(True, "balanced")]
    (project / "exports/example/billing.csv").unlink()
    with held_open(path):
        process, _ = run_dbt(project, "run")
        assert process.returncode == 1
        assert query_file(path, status) == [(False, "broke")]
        assert query_file(path, "select sum(row_count) from example__summary") == [(6,)]


def test_a_failure_to_publish_warns_keeps_history_and_leaves_no_old_file(project):
    (project / "warehouse.results.duckdb.new").mkdir()
    process, _ = run_dbt(project, "run", "--select", "example__summary")
    assert process.returncode == 0
    assert "warehouse.results.duckdb was not published" in process.stdout
    assert not (project / "warehouse.results.duckdb").exists()
    assert query_file(project / "warehouse.duckdb", "select count(*) from tieout_runs") == [(2,)]
    assert len((project / "warehouse.duckdb.runs.jsonl").read_text().splitlines()) == 2


def test_a_failure_half_way_leaves_nothing_behind(tmp_path):
    warehouse = tmp_path / "it's.duckdb"
    contents = {"tables": [["it's", "main", "t", []]], "schema": "main", "views": {}}
    with duckdb.connect(warehouse) as connection:
        connection.execute("create table t as select 1 as n")
        warehouse.chmod(0o600)
        [warning] = publish.publish(connection, warehouse, contents | {"views": {"v": "from no_such_table"}})
        assert "no_such_table" in warning
        assert not list(tmp_path.glob("*results*"))
        assert publish.publish(connection, warehouse, contents) == []
    assert publish.path_beside(warehouse).stat().st_mode & 0o777 == 0o600


def test_the_var_switches_it_off(project):
    process, _ = run_dbt(project, "run", "--select", "example__summary", "--vars", "{tieout_publish: false}")
    assert process.returncode == 0
    assert not list(project.glob("*.results.*"))


def test_verify_leaves_the_file_alone(built, tieout):
    before = (built / "warehouse.results.duckdb").read_bytes()
    assert tieout("verify", "latest", "--project-dir", built).status == 0
    assert (built / "warehouse.results.duckdb").read_bytes() == before


def test_a_build_that_meets_the_lock_names_its_holder(project):
    profile = project / "profiles.yml"
    profile.write_text(profile.read_text().replace("connect_attempts: 6", "connect_attempts: 1"))
    with held_open(project / "warehouse.duckdb") as holder:
        process = warm.run(project, ["run"])
    assert process.returncode == 2
    assert f"(PID {holder.pid})" in process.stdout


def test_a_command_waits_for_the_lock_then_names_its_holder(project, monkeypatch, capsys):
    with held_open(project / "warehouse.duckdb", read_only=False) as holder:
        waits = skip_waits(monkeypatch, "dbt.project")
        with pytest.raises(TieoutError, match=rf"\(PID {holder.pid}\)"):
            Project(project).open(graph=False)
        assert waits == [1, 2, 4, 8, 16, 32]
        assert "Waiting up to 63 s" in capsys.readouterr().err

        skip_waits(monkeypatch, "dbt.project", meanwhile=holder.communicate)
        with Project(project).open(graph=False) as warehouse:
            assert len(warehouse.history("tieout_runs")) == 1
