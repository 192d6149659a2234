"""`tieout explain` on one project, built once by dbt with no field_diffs, audit_trail or unaccounted model."""

import shutil

import pytest

from support.project import Project, call, query_file, ref, table

LEFT = """id,amount,note,card
A-1,1.00,same,x
A-2,12.50,it's \x1b[31mred,SECRET-1
A-3,3.00,lost,x
A-4,4.00,near,x
A-5,5.00,test,x
A-6,six,unread,x
it's=7,7.00,odd,x
A-8,8.00,SECRET-3,too,many
"""
RIGHT = "id,amount,note,card\n a-1 ,1.00,same,x\nA-2,-12.50,other,SECRET-2\nA-4,4.01,near,x\nit's=7,7.00,odd,x\n"
COLUMNS = {"id": {}, "amount": {"type": "decimal(9,2)"}, "note": {}, "card": {}}
SECOND = """select id, case when id = 'A-4' then 0 else amount end as amount, note, lower(card) as card
from {{ ref('orders__a') }} where id not in ('A-3', 'A-5')"""
STAGES = """[{'model': ref('orders__a')},
    {'model': ref('second'), 'drop': {'a test': "note = 'test'"}, 'changes': {'card': 'lower case'}},
    {'model': ref('third'), 'changes': {'id': 'prefixed'}},
    {'model': ref('fourth')}]"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("explain"))
    project.write("left.csv", LEFT)
    project.write("right.csv", RIGHT)
    left = call("normalize", project.source("l", {"path": "left.csv"}), columns=COLUMNS, drop={"test": "note = 'test'"})
    right = call("normalize", project.source("r", {"path": "right.csv"}), columns=COLUMNS)
    fields = {"id": {"trim": True, "ignore_case": True}, "amount": {"tolerance": 0.01}, "card": {"sensitive": True}}
    project.reconcile("orders", left, right, results=(), key="id", fields=fields, totals=["amount"])
    typed = {"n": "integer", "day": "date", "v": "text"}
    rows = [[2, "2024-01-31", "x"], [3, None, "x"]]
    sides = [table(typed, [*rows, [4, "2024-01-31", value]]) for value in "xy"]
    project.reconcile("typed", *sides, results=(), key=["n", "day"])
    project.model("keyless__compared", call("compare", ref("typed__a"), ref("typed__b")))
    project.model("second", SECOND)
    project.model("third", "select 'N' || id as id, amount, note from {{ ref('second') }}")
    project.model("fourth", "select * from {{ ref('third') }} where note <> 'odd'")
    project.model("ledger", call("stage_ledger", STAGES, key="id", total="amount"))
    project.model("gone", table({"id": "text", "why": "text"}, [["A-5", "a test"]]))
    project.model(
        "night", call("dispositions", ref("orders__a"), ref("second"), "none", ref("gone"), key="id", reason="why")
    )
    project.model("counted", call("dispositions", "8", ref("second"), key="id"))
    assert {result["status"] for result in project.dbt("build").values()} == {"success"}, project.process.stdout
    return project.folder


@pytest.fixture
def explain(tieout, built):
    return lambda *arguments: tieout("explain", "--project-dir", built, *arguments)


def test_it_names_an_export_that_has_changed_since_the_build(explain, built):
    assert explain("orders", "a-1 ", "--json").json["warnings"] == []
    before = (built / "right.csv").read_bytes()
    try:
        (built / "right.csv").write_bytes(before + b"\n")
        warnings = explain("orders", "a-1 ", "--json").json["warnings"]
    finally:
        (built / "right.csv").write_bytes(before)
    assert warnings == ["New or changed since the build, and not checked: right.csv."]


def test_the_report_counts_what_only_a_tolerance_let_agree(tieout, built):
    assert "only within a tolerance: 1." in tieout("report", "orders", "--project-dir", built).out


@pytest.mark.parametrize(
    ("key", "status", "verdict", "rows"),
    [
        ("a-1 ", 0, "matched", [("left.csv", 2, "matched", None), ("right.csv", 2, "matched", None)]),
        (
            "ID=A-4",
            0,
            "matched",
            [("left.csv", 5, "matched", "within_tolerance"), ("right.csv", 4, "matched", "within_tolerance")],
        ),
        ("it's=7", 0, "matched", [("left.csv", 8, "matched", None), ("right.csv", 5, "matched", None)]),
        ("A-3", 1, "differs", [("left.csv", 4, "left_only", None)]),
        ("A-5", 0, "accounted_for", [("left.csv", 6, "dropped", "test")]),
        ("A-8", 1, "differs", [("left.csv", 9, "rejected", "too_many_cells")]),
        ("' or ''='", 1, "not_found", []),
    ],
)
def test_comparison(explain, key, status, verdict, rows):
    outcome = explain("orders", key, "--json")
    assert (outcome.status, outcome.json["verdict"]) == (status, verdict)
    assert [(row["file"], row["row"], row["outcome"], row["reason"]) for row in outcome.json["rows"]] == rows
    assert "SECRET" not in outcome.out + outcome.err


def test_differences_are_shown_as_text_and_secrets_are_not(explain):
    outcome = explain("orders", "a-2")
    assert outcome.status == 1
    assert ["amount", "'12.50'", "'-12.50'", "sign"] in [line.split() for line in outcome.out.splitlines()]
    assert all(text in outcome.out for text in ("left.csv, row 3", "'***'", "\\x1b[31m"))
    assert not any(text in outcome.out for text in ("SECRET", "\x1b"))
    assert "'six'" in explain("orders", "A-6").out
    assert "is in none of the inputs" in explain("orders", "A-9").out


@pytest.mark.parametrize(
    ("key", "verdict"),
    [
        (["02", "2024-01-31"], "matched"),
        (["day=2024-01-31", "2.0"], "matched"),
        (["3", "day="], "matched"),
        (["4", "2024-01-31"], "differs"),
        (["1.5", "2024-01-31"], "not_found"),
        (["2", "2024-01-31 10:00:00"], "not_found"),
        (["two", "never"], "not_found"),
    ],
)
def test_a_key_is_read_in_its_type(explain, key, verdict):
    answer = explain("typed", *key, "--json").json
    assert answer["verdict"] == verdict
    assert any("cannot hold" in warning for warning in answer["warnings"]) == (verdict == "not_found")


@pytest.mark.parametrize(
    ("key", "status", "counts", "events"),
    [
        ("A-1", 0, [1, 1, 1, 1], ["changed id from 'A-1' to 'NA-1': prefixed", "left.csv, row 2"]),
        ("NA-2", 0, [1, 1, 1, 1], ["changed card from '***' to '***': lower case", "left.csv, row 3"]),
        ("A-3", 1, [1, 0, 0, 0], ["removed: unexplained"]),
        ("NA-4", 1, [1, 1, 1, 1], ["changed amount from '4.00' to '0.00': unexplained"]),
        ("A-5", 0, [1, 0, 0, 0], ["removed: a test"]),
        ("it's=7", 1, [1, 1, 1, 0], ["removed: unexplained"]),
        ("A-9", 1, [0, 0, 0, 0], ["is in none of the inputs"]),
    ],
)
def test_ledger(explain, key, status, counts, events):
    outcome = explain("ledger", key)
    assert outcome.status == status, outcome.err
    assert all(event in outcome.out for event in events), outcome.out
    assert [len(stage["rows"]) for stage in explain("ledger", key, "--json").json["stages"]] == counts


@pytest.mark.parametrize(
    ("name", "key", "status", "words"),
    [
        ("night", "A-1", 0, ["received", "left.csv, row 2", "committed"]),
        ("night", "A-5", 0, ["dropped", "a test"]),
        ("night", "A-3", 1, ["no_exit"]),
        ("counted", "A-1", 0, ["committed"]),
        ("counted", "A-3", 1, ["is in none of the inputs", "declared count"]),
    ],
)
def test_dispositions(explain, name, key, status, words):
    outcome = explain(name, key)
    assert outcome.status == status, outcome.err
    assert all(word in outcome.out + outcome.err for word in words)


@pytest.mark.parametrize(
    ("change", "asked", "warning"),
    [
        (
            "insert into typed__a values (9, null, 'x'); insert into typed__b values (9, null, 'x')",
            ["typed", "9", ""],
            "now 4",
        ),
        ("update typed__a set v = 'new' where n = 2", ["typed", "2", "2024-01-31"], "rows with this key have changed"),
        ("insert into gone values ('A-3', 'late')", ["night", "A-3"], "row count of gone was 1"),
        ("drop view fourth; create view fourth as from third", ["ledger", "it's=7"], "row count of fourth"),
    ],
)
def test_a_row_that_the_build_did_not_check_never_passes(explain, built, tmp_path, monkeypatch, change, asked, warning):
    warehouse = built / "tieout.duckdb"
    kept = shutil.copy(warehouse, tmp_path / "kept")
    monkeypatch.chdir(built)
    try:
        query_file(warehouse, change)
        outcome = explain(*asked)
    finally:
        shutil.copy(kept, warehouse)
    outcome.fails_with(warning)
    assert "was not checked" in outcome.out
    assert "matched" not in outcome.out


def test_mistakes(explain):
    explain("keyless", "2").fails_with("keyless has no key")
    explain("typed", "2").fails_with("the key n, day")
    explain("typed", "n=2", "n=3").fails_with("one value for each column")
    explain("order", "A-1").fails_with("orders")
