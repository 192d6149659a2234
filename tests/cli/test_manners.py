"""The command among other programs: signals, closed pipes and spreadsheets."""

import csv
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from decimal import Decimal

import duckdb
import openpyxl
import pytest

from support.project import Project, run_dbt
from tieout.close.review import add_to_seed, read_seed

TIEOUT = [sys.executable, "-m", "tieout"]
ENDLESS = {
    "b.db": "with recursive n (id) as (select 1 union all select id + 1 from n) select max(id) as id from n",
    "b.duckdb": "select max(hash(range)) as id from range(10000000000000)",
}
LEDGER = """Entry,Date,Payee,Reference,Debit,Credit
0,2026-03-01,Opening balance,,1000.00,
{id},2026-03-03,=Oak Haulage,INV-4102,310.00,
@3,2026-03-30,-Elm Opticians,7001,,45.00
4,2026-03-30,'=Fir Dental,7002,,46.00
"""
BANK = "Date,Description,Amount,Balance\n2026-03-05,+FPI OAK HAULAGE 4102,307.50,1307.50\n"
PEOPLE = ("--prepared-by", "=preparer", "--approved-by", "@controller")


@pytest.mark.parametrize(
    ("how", "database"), [(signal.SIGTERM, "b.db"), (signal.SIGHUP, "b.duckdb"), (signal.SIGINT, "b.duckdb")]
)
def test_a_signal_leaves_no_export_behind(tmp_path, write, how, database):
    (duckdb if database.endswith(".duckdb") else sqlite3).connect(tmp_path / database).close()
    (temporary := tmp_path / "temporary").mkdir()
    command = [*TIEOUT, "diff", write("a.csv", "id\n1\n"), database, "--right-query", ENDLESS[database]]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as process:
        try:
            deadline = time.monotonic() + 60
            while not list(temporary.glob("tieout-*/landed/*.json")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            time.sleep(1)
            process.send_signal(how)
            assert process.wait(10) in (-how, 128 + how)
        finally:
            process.kill()
        assert process.stderr.read() == b""
    assert list(temporary.glob("tieout-*")) == []


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(("right", "status"), [("1", 0), ("2", 1)])
def test_a_closed_pipe_changes_nothing_else(tmp_path, write, right, status, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*TIEOUT, "diff", write("a.csv", "id\n1\n"), write("b.csv", f"id\n{right}\n"), "--html", "r.html"]
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(command, cwd=tmp_path, env=env, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr, (tmp_path / "r.html").exists()) == (status, b"", True)


def accept(tieout, name):
    assert tieout("review", name, "review.xlsx").status == 0
    book = openpyxl.load_workbook("review.xlsx")
    book.active["A2"] = "yes"
    book.save("review.xlsx")
    assert tieout("decide", name, "review.xlsx", *PEOPLE).status == 0


def formulas_in(path):
    with path.open(newline="") as file:
        return [cell for row in csv.reader(file) for cell in row if re.match(r"\s*[-+=@](?![\d.]+$)", cell)]


@pytest.mark.parametrize("own_id", ["=1+1", "'=1+1"])
def test_a_decision_is_inert_and_applies(tieout, write, tmp_path, own_id):
    files = write("ledger.csv", LEDGER.format(id=own_id)), write("bank.csv", BANK)
    command = ("match", *files, "--left-id", "Entry", "--out", "march", "--json")
    assert "matched" not in tieout(*command).json["left"]
    accept(tieout, "march")
    decisions = tmp_path / "march/decisions.csv"
    assert formulas_in(decisions) == []
    assert tieout(*command).json["left"]["matched"] == 1
    # As a person, or an earlier release, wrote it.
    decisions.write_text(re.sub(",apostrophe_added|,yes", "", decisions.read_text()).replace(",'", ","))
    assert f",{own_id}," in decisions.read_text()
    assert tieout(*command).json["left"]["matched"] == 1


def test_a_carriage_return_starts_no_cell(tmp_path):
    for line in ({"action": "unmatch", "left_id": "a\r=1+1"}, {"action": "unmatch", "left_id": "b"}):
        add_to_seed(tmp_path / "decisions.csv", [line])
    assert [row["left_id"] for row in read_seed(tmp_path / "decisions.csv")] == ["a\r=1+1", "b"]


@pytest.mark.slow
def test_a_projects_seeds_are_inert_and_read_back(tieout, write, tmp_path):
    project = Project(tmp_path)
    project.save()
    files = write("ledger.csv", LEDGER.format(id="=1+1")), write("bank.csv", BANK)
    assert tieout("new", "cash", *files, "--match", "--left-id", "Entry", "--as-of", "2026-03-31").status == 0

    def build(*flags):
        process, _ = run_dbt(tmp_path, "build", *flags)
        assert process.returncode == 0, process.stdout[-3000:]
        return dict(project.sql("select line, amount from cash__statement"))

    build()
    accept(tieout, "cash")
    assert build()["differences"] == Decimal("-2.50")
    assert tieout("sign", "cash", *PEOPLE, "--despite", "A quiet month").status == 0
    assert [cell for seed in tmp_path.glob("seeds/**/*.csv") for cell in formulas_in(seed)] == []

    matched = tmp_path / "models/cash/cash__matched.sql"
    matched.write_text(matched.read_text().replace("decisions=", "carried=ref('cash__closed_2026_03_31'), decisions="))
    project.model("cash/cash__statement", "{{ tieout.bank_reconciliation(ref('cash__matched')) }}")
    build("--vars", "{tieout_as_of: 2026-04-30}")
    assert project.sql("select sum(row_count) from cash__summary where reason = 'closed_month'") == [(4,)]
    assert ("@3",) in project.sql("select _id from cash__matched where _is_carried")
