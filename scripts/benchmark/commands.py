"""Each command in the order in which people run it: a project's nights, a pipeline, and a month's close."""

import csv
import shutil
import sys
from pathlib import Path

from benchmark import bank, formats
from benchmark.measure import BIN, Run, check, elsewhere, json_of, measure, show
from benchmark.pairs import KEY, Pair
from benchmark.project import write_project

_PIPELINE = {
    "received": "select *, 1 as load from read_csv('{path}')",
    "kept": "select * from {{{{ ref('received') }}}} where status <> 'void'",
    "voided": "select * from {{{{ ref('received') }}}} where status = 'void'",
    "doubled": "select * replace (amount * 2 as amount) from {{{{ ref('kept') }}}}",
}
_CHECKS = {
    "ledger": """stage_ledger(key='id', total='amount', stages=[{'model': ref('received')},
        {'model': ref('kept'), 'drop': {'void': "status = 'void'"}},
        {'model': ref('doubled'), 'changes': {'amount': 'doubled'}}])""",
    "trail": "audit_trail(ref('ledger'))",
    "loads": """dispositions(received=ref('received'), committed=ref('kept'), dropped=ref('voided'),
        key='id', batch='load', reason='status')""",
    "unaccounted": "unaccounted(ref('loads'))",
    "customers": "rollup(ref('received'), by=['customer'], sums={'amount': 'amount'}, count='orders')",
}


def _timed(title: str, program: str, *arguments: str | Path, cwd: Path, status: int = 0) -> Run:
    show(title, run := measure(BIN / program, *arguments, cwd=cwd, status=status))
    return run


def nights(project: Path, pair: Pair, folder: Path) -> None:
    """A CSV file against a table, whose breaks are then repaired."""
    write_project(project, None, folder)
    left, right = pair.paths(folder)
    elsewhere(formats.write_duckdb, right, project / "copy.duckdb")
    _timed("read", "tieout", "read", left, cwd=project)
    _timed("new", "tieout", "new", "pair", left, "copy.duckdb", "--right-table=orders", f"--key={KEY}", cwd=project)
    models = {"breaks": "breaks(ref('pair__compared'), confirm_after=1)", "plan": "repair_plan(ref('pair__breaks'))"}
    for name, call in models.items():
        (project / f"models/pair/pair__{name}.sql").write_text(f"{{{{ tieout.{call} }}}}")
    _timed("dbt build", "dbt", "build", cwd=project, status=1)
    _timed("dbt build, again", "dbt", "build", cwd=project, status=1)
    _timed("report", "tieout", "report", cwd=project, status=1)
    _timed("report --html", "tieout", "report", "--html", "report.html", cwd=project, status=1)
    _timed("explain", "tieout", "explain", "pair", "ORD-0000000100", cwd=project, status=1)
    _timed("verify", "tieout", "verify", cwd=project)
    _timed("repair", "tieout", "repair", "pair", cwd=project, status=1)
    repaired = _timed("repair --apply", "tieout", "repair", "pair", "--apply", cwd=project)
    breaks = sum(pair.answer[name] for name in ("left_only", "right_only", "different"))
    check("tieout repair", {"said": repaired.output.count(f"Committed: {breaks:,} written")}, {"said": 1})


def pipeline(project: Path, pair: Pair, folder: Path) -> None:
    """Its checks, and then a branch that changes its last model."""
    write_project(project, None, folder)
    for name, sql in _PIPELINE.items():
        table = "{{ config(materialized='table') }}" + sql.format(path=pair.paths(folder)[0])
        (project / f"models/{name}.sql").write_text(table)
    _timed("dbt build, the pipeline alone", "dbt", "build", cwd=project)
    shutil.copytree(project / "target", project / "production")
    shutil.copy(project / "warehouse.duckdb", project / "production")
    last = project / "models/doubled.sql"
    last.write_text(last.read_text().replace("amount * 2", "amount * if(quantity = 0, 3, 2)"))
    measure(BIN / "dbt", "build", "--select", "doubled", cwd=project)
    _timed("changes", "tieout", "changes", "--state", "production", cwd=project, status=1)
    for name, call in _CHECKS.items():
        (project / f"models/{name}.sql").write_text(f"{{{{ tieout.{call} }}}}")
    _timed("dbt build, its checks", "dbt", "build", "--select", *_CHECKS, cwd=project)
    _timed("report", "tieout", "report", cwd=project)
    _timed("explain", "tieout", "explain", "ledger", "ORD-0000000100", cwd=project)


def _accept_none(path: Path) -> None:
    import openpyxl

    book = openpyxl.load_workbook(path)
    for (cell,) in book.active.iter_rows(min_row=2, max_col=1):
        cell.value = "no"
    book.save(path)


def close(project: Path, folder: Path, rows: int) -> None:
    write_project(project, None, folder)
    measure(sys.executable, "-m", bank.__name__, project, str(rows), "0", "write")
    month = ["ledger_3.csv", "bank_3.csv", "--left-opening", "5000.00"]
    people = ["--prepared-by", "preparer", "--approved-by", "controller"]
    matched = _timed("match", "tieout", "match", *month, "--out", "month", "--json", cwd=project, status=1)
    check("tieout match", {"ties": json_of(matched)["balances"]}, {"ties": True})
    with (project / "month/matches.csv").open(encoding="utf-8-sig") as matches:
        _timed("explain", "tieout", "explain", "month", next(csv.DictReader(matches))["id"], cwd=project)
    _timed("review", "tieout", "review", "month", "review.xlsx", cwd=project)
    elsewhere(_accept_none, project / "review.xlsx")
    _timed("decide", "tieout", "decide", "month", "review.xlsx", *people, cwd=project)
    _timed("match --html", "tieout", "match", *month, "--out", "month", "--html", "month.html", cwd=project, status=1)
    _timed("sign", "tieout", "sign", "month", *people, "--despite", "it is a benchmark", cwd=project)
    _timed("new --match", "tieout", "new", "cash", *month, "--match", cwd=project)
    _timed("dbt build", "dbt", "build", cwd=project)
