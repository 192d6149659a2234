"""A verdict stands only for the files, code and batch that it checked.

One project goes through the steps of `story`.
"""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import duckdb
import pytest

from support.payments import COLUMNS, Payments, csv
from support.project import call, ref

pytestmark = pytest.mark.slow

PARTLY_BUILT = {
    "added": "added/a/new.csv has arrived since added__a was built",
    "edited": "edited/b/0.csv has changed since edited__b was built",
    "removed": "removed/a/1.csv has gone since removed__a was built",
    "queried": "t in queried.sqlite has changed since queried__a was built",
    "remapped": "the code or options of remapped__a have changed since it was built",
    "skipping": "skipping_lines has changed since skipping__a was built",
    "repointed": "the code or options of repointed__a have changed since it was built",
    "varied": "varied__a was built with another value of amount",
    "seeded": "large has changed since seeded__a was built",
}


def set_rows(project, name, amount):
    with closing(sqlite3.connect(project.folder / f"{name}.sqlite")) as database, database:
        database.executescript(
            f"drop table if exists t; create table t (id text, amount text); insert into t values (0, {amount})"
        )


def add_checks(project):
    for name in ("added", "edited", "remapped", "calm", "inputs", "reread", "options", "moved", "arrival"):
        project.add(name)
    project.add("removed", files=2)
    project.add("shrunk", files=10)
    for name in ("queried", "calm_table"):
        set_rows(project, name, 1)
        project.add(
            name, call("normalize", project.source(name, {"path": f"{name}.sqlite", "table": "t"}), columns=COLUMNS)
        )
    project.model("skipping_lines", project.export("skipping", "a"))
    project.add("skipping", "{{ config(materialized='table') }} select id, amount from {{ ref('skipping_lines') }}")
    project.write("own.csv", csv((0, "1.00")))
    project.add(
        "own",
        "{{ config(materialized='table') }} select id::text as id, amount::decimal(9, 2) as amount from 'own.csv'",
    )
    project.properties["sources"].append(
        {"name": "tables", "schema": "main", "tables": [{"name": "t", "identifier": "old"}]}
    )
    project.settings["on-run-start"] = [
        "create table if not exists old as select '0' as id, 1.00::decimal(9, 2) as amount"
    ]
    project.add("repointed", "from {{ source('tables', 't') }}")
    project.add("varied", "select '0' as id, {{ var('amount', 1) }}::decimal(9, 2) as amount")
    project.write("seeds/large.csv", "id,amount,note\n" + f"0,1,{'x' * 100_000}\n" * 11)
    distinct = "select distinct id::text as id, amount::decimal(9, 2) as amount from {{ ref('large') }}"
    project.add("seeded", f"{{{{ config(materialized='table') }}}} {distinct}")
    project.model("flow", call("stage_ledger", "[{'model': ref('edited__a')}, {'model': ref('edited__b')}]", key="id"))

    again = project.source("twice_again", {"path": "./twice/a/../a/0.csv"})
    project.add("twice", None, call("normalize", again, columns=COLUMNS))
    project.add("twice_table", *[call("normalize", "source('same', 'old')", columns=COLUMNS)] * 2)
    project.properties["sources"].append({"name": "same", "schema": "main", "tables": [{"name": "old"}]})
    project.add("refactored", *["select id, amount from {{ ref('calm__a') }}"] * 2)
    for name, sql in {
        "grouped": "select id, sum(amount) as amount from {} group by id",
        "passed_on": "select * from {}",
    }.items():
        project.model(f"{name}_lines", project.export(name, "a", 9))
        project.write(f"{name}/a/0.csv", csv((0, "1.00"), (0, "oops")))
        project.add(name, sql.format(f"{{{{ {ref(f'{name}_lines')} }}}}"), files=9)
    project.model("sums", "select id, sum(amount) as amount from {{ ref('grouped_lines') }} group by id")
    project.add("regrouped", call("normalize", ref("sums"), columns=COLUMNS), files=9)
    project.add("unreadable")
    project.write("unreadable/a/0.csv", csv((0, '"1,00 kr"')))


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    project = Payments(tmp_path_factory.mktemp("freshness"))
    add_checks(project)
    seen = {"whole": project.look(project.build())}

    project.write("added/a/new.csv", csv((7, 7)))
    project.write("arrival/a/new.csv", csv((7, 7)))
    for name in ("edited/b", "skipping/a", "inputs/a"):
        project.write(f"{name}/0.csv", csv((0, 2)))
    project.write("own.csv", csv((0, 2)))
    (project.folder / "removed/a/1.csv").unlink()
    for path in project.folder.glob("shrunk/?/[1-9].csv"):
        path.unlink()
    set_rows(project, "queried", 2)
    project.edit("remapped__a", "decimal(9,2)", "decimal(9,3)")
    project.edit("options__compared", "key='id'", "key='id', ignore='amount'")
    (moved,) = (source for source in project.properties["sources"] if source["name"] == "moved_a")
    moved["tables"][0]["config"]["meta"]["tieout"]["path"] = "added/a/*.csv"
    (tables,) = (source for source in project.properties["sources"] if source["name"] == "tables")
    tables["tables"][0]["identifier"] = "calm__a"
    partly = [f"{name}__compared+" for name in (*PARTLY_BUILT, "calm", "calm_table")]
    alone = ["inputs__a", "inputs__b", "reread__a", "reread__b", "own__a", "skipping_lines", "large"]
    seen["partly"] = project.look(project.build(*partly, *alone, "flow", "+shrunk__compared+", amount=2))
    seen["tested"] = project.build(command="test")
    override = {"shrunk": {"2026-03-10": "nine shops closed"}}
    seen["mended"] = project.look(project.build(tieout_override=override))
    return seen


@pytest.mark.parametrize(("name", "cause"), PARTLY_BUILT.items())
def test_a_check_built_without_its_changed_inputs_is_stale(story, name, cause):
    assert story["whole"].report[name]["verdict"] == "balanced"
    seen = story["partly"]
    assert (seen.report[name]["verdict"], seen.report[name]["notes"][0]) == ("stale", f"Stale: {cause}.")
    assert seen.status[name] == seen.published[name] == ("stale", False)
    assert seen.build.statuses(name) == story["tested"].statuses(name) == ["fail"]
    assert cause in seen.build.out


def test_so_is_a_ledger(story):
    assert [story[step].report["flow"]["verdict"] for step in ("whole", "partly")] == ["balanced", "stale"]


@pytest.mark.parametrize("name", ["calm", "calm_table", "reread", "arrival"])
def test_a_partial_build_of_what_has_not_changed_is_good(story, name):
    seen = story["partly"]
    assert (seen.report[name]["verdict"], seen.status[name], seen.published[name]) == (
        "balanced",
        *[("balanced", True)] * 2,
    )
    assert story["tested"].statuses(name) == ["pass"]


def test_a_file_that_arrives_after_the_build_is_a_note(story):
    assert story["partly"].report["arrival"]["notes"] == [
        "New or changed since the build, and not checked: arrival/a/new.csv."
    ]
    assert story["partly"].report["calm"]["notes"] == []


@pytest.mark.parametrize("name", ["inputs", "own"])
def test_sides_built_without_their_check_make_it_stale(story, name):
    seen = story["partly"]
    assert (seen.report[name]["verdict"], seen.status[name], seen.published[name]) == ("stale", *[("stale", False)] * 2)
    assert story["tested"].statuses(name) == ["fail"]


@pytest.mark.parametrize(("name", "place"), [("options", "options__compared"), ("moved", "moved_a.export")])
def test_an_edit_that_is_not_built_makes_it_stale(story, name, place):
    check = story["partly"].report[name]
    assert (check["verdict"], check["counts"]) == ("stale", {})
    assert f"the code or options of {place} have changed" in check["notes"][0]
    assert "Not compared" not in str(check["notes"])


def test_and_fails_its_tests(story):
    assert story["tested"].statuses("options") == ["fail"]


def test_a_batch_that_shrinks_when_built_again_is_refused(story):
    check = story["partly"].report["shrunk"]
    assert check["verdict"] == "refused"
    assert "shrank from 10 rows on 2026-03-10 to 1" in check["notes"][0]


def test_a_whole_build_mends_everything(story):
    verdicts = {name: check["verdict"] for name, check in story["mended"].report.items()}
    assert {name for name, verdict in verdicts.items() if verdict == "balanced"} == {
        *("calm", "calm_table", "reread", "options", "remapped", "shrunk", "twice", "twice_table"),
        *("repointed", "varied", "seeded", "refactored"),
    }
    assert "stale" not in verdicts.values()
    assert all(is_current for _, is_current in story["mended"].status.values())


def test_both_sides_from_one_place_is_a_warning(story):
    warnings = {name: check["warnings"] for name, check in story["whole"].report.items() if check["warnings"]}
    assert warnings.pop("twice") == ["both sides read twice/a/0.csv"]
    assert warnings.pop("twice_table") == ["both sides read tieout.main.old"]
    assert list(warnings) == ["grouped", "regrouped"]


def test_a_line_rejected_above_a_sum_is_reported(story):
    report = story["whole"].report
    assert (report["grouped"]["verdict"], report["grouped"]["discrepancies"]) == ("differed", 1)
    assert report["grouped"]["warnings"] == [
        "1 rejected line never reached the check: see grouped_lines (grouped/a/0.csv, row 3: not_a_number)"
    ]
    assert report["regrouped"]["warnings"] == report["grouped"]["warnings"]
    assert story["whole"].build.statuses("grouped", "regrouped") == ["fail", "fail"]
    assert report["passed_on"]["counts"]["left"]["rejected"] == 1


def test_the_build_says_why_every_row_was_rejected(story):
    said = "unreadable: 1 of 1 rows on the left were rejected. The commonest reason is unclear_decimal_mark"
    assert f"{said}, as in \"amount: '1,00 kr' cannot be read" in story["whole"].build.out
    assert "1,00 kr" not in json.dumps(story["whole"].report)


@pytest.fixture
def pay(tmp_path):
    project = Payments(tmp_path)
    project.add("pay", results=("summary", "breaks"))
    project.properties["models"][-1]["data_tests"] = [
        {"tieout.not_refused": {"name": "whole"}},
        {"tieout.no_confirmed_breaks": {"name": "settled", "arguments": {"breaks": ref("pay__breaks")}}},
    ]
    return project


def test_the_newest_batch_leads_after_a_backfill(pay):
    pay.write("pay/b/0.csv", csv((0, 2)))
    pay.build()
    pay.write("pay/b/0.csv", csv((0, 1)))
    assert pay.build(batch="2026-03-03").status == 0
    seen = pay.look()
    assert [seen.report["pay"][name] for name in ("verdict", "batch", "discrepancies")] == ["differed", "2026-03-10", 2]
    assert seen.report["pay"]["warnings"] == ["the tables are of the batch 2026-03-03, built since (balanced)"]
    assert seen.status["pay"] == seen.published["pay"] == ("differed", False)
    asked = pay.report("--batch", "2026-03-03")["pay"]
    assert (asked["verdict"], asked["warnings"]) == ("balanced", ["late batch, older than 2026-03-10"])

    pay.write("pay/b/0.csv", csv((0, 3)))
    assert pay.build(batch="2026-03-04").statuses("settled") == ["fail"]


def test_a_plain_build_leads_after_one_for_an_hour_of_today(pay):
    assert pay.build(batch=f"{datetime.now(UTC):%F} 00:00:01").status == 0
    pay.write("pay/b/0.csv", csv((0, 2)))
    pay.build(batch=None)
    seen = pay.look()
    assert seen.report["pay"]["verdict"] == "differed"
    assert seen.status["pay"] == ("differed", True)


def test_inputs_built_alone_for_another_batch_leave_only_that_batch_standing(pay):
    pay.build(batch="2026-03-09")
    pay.write("pay/b/0.csv", csv((0, "1.0")))
    pay.build()
    assert pay.report("--batch", "2026-03-09")["pay"]["verdict"] == "balanced"
    pay.write("pay/b/0.csv", csv((0, 2)))
    pay.build("pay__b", batch="2026-03-01")
    assert pay.report()["pay"]["verdict"] == "stale"


def test_a_check_has_versions_and_a_rehearsal_spoils_no_seed(tmp_path):
    project = Payments(tmp_path)
    project.profile["outputs"]["duckdb"]["keep_open"] = False
    project.write("seeds/rows.csv", csv((0, 1)))
    for version in (1, 2):
        project.model(f"side_v{version}", f"select id, amount * {version} as amount from {{{{ ref('rows') }}}}")
        project.model(f"pay_v{version}", call("compare", "ref('side', v=1)", f"ref('side', v={version})", key="id"))
    project.properties["models"] += [{"name": name, "versions": [{"v": 1}, {"v": 2}]} for name in ("side", "pay")]
    project.dbt("build", "--empty")
    project.build(command="run")
    assert {name: check["verdict"] for name, check in project.report().items()} == {
        "pay_v1": "balanced",
        "pay_v2": "differed",
    }
    project.edit("side_v1", "* 1", "* 2")
    assert {check["verdict"] for check in project.report().values()} == {"stale"}


def test_a_build_that_dies_at_its_start_leaves_no_balanced_verdict(pay):
    def dies(**arguments):
        assert pay.build(**arguments).status != 0
        return pay.look()

    pay.settings["on-run-start"] = ["{{ 'select nothing' if var('fails', false) else '' }}"]
    pay.build()
    seen = dies(fails=True)
    assert (seen.report["pay"]["verdict"], seen.status["pay"][0], seen.published["pay"][0]) == ("broke",) * 3
    assert seen.report["pay"]["notes"] == [
        "Failed: user-on-run-start-0 (error).",
        "dbt's log has the cause. Mend it, and run `dbt build --select +pay__compared+`.",
    ]

    pay.build()
    seen = dies(batch="31.03.2026")
    assert (seen.report["pay"]["verdict"], seen.status["pay"], seen.published["pay"]) == (
        "stale",
        *[("unfinished", False)] * 2,
    )

    pay.profile["outputs"]["duckdb"]["retries"]["connect_attempts"] = 1
    assert pay.look(pay.build()).report["pay"]["verdict"] == "balanced"
    with duckdb.connect(pay.folder / "tieout.duckdb"):
        assert "lock" in pay.build().out
    assert "died before it could be logged" in pay.report()["pay"]["notes"][0]
    assert pay.look(pay.build()).report["pay"]["verdict"] == "balanced"
