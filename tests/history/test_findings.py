"""What was not looked at is a finding, and dbt's tests and the report read the same ones."""

import json

import openpyxl
import pytest

from support import warm
from support.payments import COLUMNS, Payments, csv
from support.project import call, ref, table
from tieout.cli.main import main

pytestmark = pytest.mark.slow

LEDGER = "Date,Payee,Amount\n2026-03-02,Ash Joinery,200.00\n"
BANK = "Date,Description,Amount,Balance\n2026-03-03,FPI ASH JOINERY,200.00,1200.00\n"
AMOUNT = "select '0' as id, {}::decimal(9, 2) as amount"
USES = {
    "called": ("{{ outer_rate() }}", "a macro that called__a calls has changed"),
    "late": ("{% if execute %}{{ inner_rate() }}{% else %}1{% endif %}", "a macro that late__a calls has changed"),
    "dispatched": ("{{ adapter.dispatch('fee')() }}", "a macro that dispatched__a calls has changed"),
    "declared": ("{{ var('rate') }}", "declared__a was built with another value of rate"),
    "scoped": ("{{ var('own_rate') }}", "scoped__a was built with another value of own_rate"),
    "computed": ("{{ var('ra' ~ 'te') }}", "computed__a was built with another value of"),
    "indirect": ("{{ rate_of_the_day() }}", "indirect__a was built with another value of rate"),
    "configured": ("{{ config.get('meta', {}).get('rate', 1) }}", "the code or options of configured__a have changed"),
    "exported": ("{{ env_var('RATE', '1') }}", "exported__a was built with another value of RATE"),
    "nested": ("{{ var('from_env') }}", "nested__a was built with another value of RATE"),
}


def write_macros(project, rate):
    macros = {
        "inner_rate": rate,
        "outer_rate": "{{ inner_rate() }}",
        "default__fee": rate,
        "rate_of_the_day": "{{ var('rate') }}",
        "steady": 1,
    }
    project.write("macros/own.sql", "".join(f"{{% macro {n}() %}}{body}{{% endmacro %}}" for n, body in macros.items()))
    project.settings["vars"] = {"rate": rate, "user": {"own_rate": rate}, "from_env": "{{ env_var('RATE', '1') }}"}
    project.settings["models"] = {"user": {"configured__a": {"+meta": {"rate": rate}}}}
    project.settings["vars"] |= {"fixed": 1, "relation": "{{ ref('calm__b') }}"}


def add_checks(project):
    write_macros(project, 1)
    for name, (amount, _) in USES.items():
        project.add(name, AMOUNT.format(amount))
    project.add("calm", AMOUNT.format("{{ steady() * var('fixed') }}") + " from {{ var('relation') }}")
    project.add("given", AMOUNT.format("{{ var('given', 2) }}"))
    project.model("copy", AMOUNT.format("{{ inner_rate() }}"))
    project.tests("copy", copied=("agrees", {"compare_model": ref("calm__b"), "key": "id"}))

    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("April")):
        sheet.append(["id", "amount"] if sheet.title != "April" else ["key", "sum"])
        sheet.append([0, 1])
    book.save(project.folder / "book.xlsx")
    for name, options in {"sheets": {}, "one_sheet": {"sheet": "Sheet"}}.items():
        sheet = call("normalize", project.source(name, {"path": "book.xlsx", **options}), columns=COLUMNS)
        project.add(name, sheet, results=("summary", "breaks"))
        project.properties["models"][-1]["data_tests"] += [
            {"tieout.no_confirmed_breaks": {"name": f"{name}_breaks", "arguments": {"breaks": ref(f"{name}__breaks")}}}
        ]

    typed = {"id": "text", "day": "integer"}
    project.add("groups", table(typed, [["0", 1]]), table(typed, [["0", 2]]), by="day", ignore="day")
    project.add("tampered")
    project.properties["models"][-1]["data_tests"] += [{"tieout.conservation": {"name": "recount"}}]

    project.write("ledger.csv", LEDGER)
    project.write("bank.csv", BANK)
    project.save()
    flags = ["--match", "--left-closing", "1200.00", "--as-of", "2026-03-10", "--project-dir", str(project.folder)]
    assert main(["new", "cash", *(str(project.folder / name) for name in ("ledger.csv", "bank.csv")), *flags]) == 0
    project.model(
        "cash/cash__statement", call("bank_reconciliation", ref("cash__matched"), closing={"left": "1200.00"})
    )


def outcome(build, start):
    (status,) = (result["status"] for name, result in build.results.items() if name.startswith(start))
    return status


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    project = Payments(tmp_path_factory.mktemp("findings"))
    add_checks(project)
    seen = {"project": project, "whole": project.look(project.build(given=1))}
    seen["codes"] = dict(project.sql("select name, findings ->> '$[*].code' from tieout_runs"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RATE", "2")
        seen["exported"] = project.report()
        write_macros(project, 2)
        project.edit("cash/cash__statement", "1200.00", "1250.00")
        project.sql("update tampered__summary set row_count = 5")
        seen["edited"] = project.look(project.build(command="test", batch="2026-03-11"))
        partly = [f"{name}__compared+" for name in (*USES, "calm", "given")]
        seen["partly"] = project.look(project.build(*partly, "cash__statement"))
    seen["unstated"] = project.look(project.build("+cash__matched", "+tampered__compared+"))
    project.edit("cash/cash__statement", "1250.00", "1200.00")
    seen["stated"] = project.look(project.build("cash__statement"))
    return seen


@pytest.mark.parametrize("name", USES)
def test_a_change_to_a_macro_var_or_variable_makes_it_stale(story, name):
    assert story["whole"].report[name]["verdict"] == "balanced"
    for step in ("edited", "partly"):
        check = story[step].report[name]
        assert (check["verdict"], story[step].build.statuses(name)) == ("stale", ["fail"])
        assert USES[name][1] in check["notes"][0]


def test_a_variable_counts_though_no_file_has_changed(story):
    stale = {name for name, check in story["exported"].items() if check["verdict"] == "stale"}
    assert stale == {"exported", "nested", "computed"}


def test_what_a_check_does_not_use_leaves_it_standing(story):
    for step in ("whole", "edited", "partly"):
        assert (story[step].report["calm"]["verdict"], story[step].build.statuses("calm")) == ("balanced", ["pass"])


def test_only_a_build_must_repeat_the_vars(story):
    assert (story["edited"].report["given"]["verdict"], story["edited"].build.statuses("given")) == (
        "balanced",
        ["pass"],
    )
    assert story["partly"].report["given"]["notes"][0] == "Stale: given__a was built with another value of given."


def test_agrees_fails_on_a_model_that_is_not_todays(story):
    found = [
        (story[step].report["copied"]["verdict"], *story[step].build.statuses("copied")) for step in ("whole", "edited")
    ]
    assert found == [("balanced", "pass"), ("stale", "fail")]


def test_a_sheet_that_was_not_read_is_a_finding_until_one_is_named(story):
    seen = story["whole"]
    assert (seen.report["sheets"]["verdict"], story["codes"]["sheets"]) == ("unchecked", ["unread"])
    assert "April" in seen.report["sheets"]["findings"][0]["message"]
    assert seen.report["sheets"]["counts"]["left"] == {"matched": 1}
    assert seen.build.statuses("sheets", "sheets_breaks", "one_sheet", "one_sheet_breaks") == [
        *["fail"] * 2,
        *["pass"] * 2,
    ]
    assert seen.report["one_sheet"]["verdict"] == "balanced"
    assert story["project"].sql("select verdict from tieout_rates where name = 'sheets'") == [("unchecked",)]


def test_unequal_groups_are_found_with_no_test_for_them(story):
    assert (story["whole"].report["groups"]["verdict"], story["codes"]["groups"]) == ("differed", ["counts"])


def test_what_a_later_test_finds_reaches_the_report(story):
    assert story["edited"].build.statuses("recount") == ["fail"]
    for step, verdict in {"whole": "balanced", "edited": "broke", "partly": "broke", "unstated": "balanced"}.items():
        assert story[step].report["tampered"]["verdict"] == story[step].status["tampered"][0] == verdict
    assert story["edited"].report["tampered"]["batch"] == "2026-03-10"
    assert story["edited"].published["tampered"][0] == "broke"


def test_a_statement_is_part_of_its_match(story):
    steps = ("whole", "edited", "partly", "unstated", "stated")
    checks = [story[step].report["cash"] for step in steps]
    assert [check["verdict"] for check in checks] == ["balanced", "stale", "differed", "unchecked", "balanced"]
    assert [outcome(story[step].build, "tieout_balances") for step in ("whole", "edited", "partly", "stated")] == [
        *("pass", "fail", "fail", "pass")
    ]
    assert [checks[2]["warnings"], checks[3]["warnings"]] == [
        ["the statement does not tie"],
        ["cash__statement has not been built with it"],
    ]
    assert story["project"].sql("select is_current from tieout_status where model = 'cash__matched'") == [(True,)]


def test_a_seed_row_for_no_reconciliation_is_an_error(tmp_path):
    project = Payments(tmp_path)
    for name in ("pay", "fees"):
        project.add(name, results=("summary",))
        project.model(f"{name}__breaks", call("breaks", ref(f"{name}__compared"), "migrations=ref('windows')"))
    rows = "reconciliation,starts,ends,reason\npay,2026-01-01,2026-01-02,moved\n{},2026-01-01,2026-01-02,moved\n"
    project.write("seeds/windows.csv", rows.format("fees"))
    assert project.build().status == 0
    project.write("seeds/windows.csv", rows.format("feess"))
    assert "in windows, reconciliation names 'feess', and none of that name reads it. Did you mean 'fees'?" in (
        project.build().out
    )
    assert {check["verdict"] for check in project.report().values()} == {"broke"}


def test_an_edit_that_keeps_a_files_size_and_time_is_seen(tmp_path):
    project = Payments(tmp_path)
    project.add("pay")
    project.build()
    project.rewrite("pay/a/0.csv", csv((0, "9.00")))
    assert project.report()["pay"]["notes"] == ["New or changed since the build, and not checked: pay/a/0.csv."]
    properties = (tmp_path / "models/properties.yml").read_text()
    project.rewrite("models/properties.yml", properties.replace("pay/a/", "pay/b/"))
    assert project.report()["pay"]["verdict"] == "stale"


def test_a_variable_that_only_the_build_had_is_not_asked_for(tmp_path):
    project = Payments(tmp_path)
    project.add("pay", AMOUNT.format("{{ env_var('ONLY_THEN') }}"))
    project.save()
    warm.run(tmp_path, ["build"], env={"ONLY_THEN": "1.0"})
    assert project.report()["pay"]["verdict"] == "balanced"
    assert "1.0" not in json.dumps(project.sql("select vars from tieout_builds"))


def test_a_start_hook_is_part_of_every_model(tmp_path):
    project = Payments(tmp_path)
    project.settings |= {"on-run-start": ["create or replace macro rate() as 1"], "models": {"+tags": ["nightly"]}}
    project.add("pay", "{{ config(materialized='table') }}" + AMOUNT.format("rate()"))
    assert project.look(project.build()).report["pay"]["verdict"] == "balanced"
    project.settings["on-run-start"] = ["create or replace macro rate() as 2"]
    seen = project.look(project.build(command="test"))
    assert (seen.report["pay"]["verdict"], seen.build.statuses("pay")) == ("stale", ["fail"])


def test_a_month_built_again_under_an_older_batch_leaves_no_pass(tmp_path, tieout, write):
    project = Payments(tmp_path)
    project.save()
    files = write("ledger.csv", LEDGER), write("bank.csv", BANK)
    assert tieout("new", "cash", *files, "--match", "--left-closing", "1200.00", "--as-of", "2026-03-10").status == 0
    project.dbt("build")
    assert project.report()["cash"]["verdict"] == "balanced"
    write("ledger.csv", LEDGER.replace("200", "250"))
    seen = project.look(project.build())
    assert seen.report["cash"]["verdict"] == seen.status["cash"][0] == "stale"
