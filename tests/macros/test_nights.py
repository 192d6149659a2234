"""One story over four nights, through dbt on each engine. test_breaks.py and test_batches.py hold the single rules."""

import hashlib
import json

import pytest

from support.engines import ENGINES_AT_LENGTH, build_in_turn, on_engine, port_of
from support.project import call, ref, table

pytestmark = pytest.mark.slow

COLUMNS = {"id": "text", "day": "date", "v": "text", "n": "decimal(9,2)"}
ODD = 'it\'s a\\b "c"\n'
SAME = [[f"k{number}", "2026-03-01", f"text {number}", "1"] for number in range(20)]
LEFT = [
    *SAME,
    [ODD, "2026-03-01", ODD, None],
    ["old", None, "moved", "1"],
    ["fine", None, "", "1"],
    ["edit", None, "a", "1"],
]
RIGHT = [
    *SAME,
    ["extra", "2026-02-01", "x", "1"],
    ["new", None, "moved", "1"],
    ["fine", None, "", "2"],
    ["edit", None, "b", "1"],
]


@pytest.fixture(scope="module", params=ENGINES_AT_LENGTH)
def nights(request, tmp_path_factory):
    port = port_of(request, request.param)
    project = on_engine(tmp_path_factory.mktemp("nights"), request.param, port, schema="nights")
    project.model("left_text", table(COLUMNS, [*LEFT, ["churn", "2026-03-01", "c", "1"]], "view"))
    project.model("x__b", table(COLUMNS, RIGHT))
    kept = {1: "true", 2: "id <> 'churn'", 3: "id like 'k1%'", 4: "id <> 'churn' and id <> 'edit' and error"}
    project.model("x__a", f"select * from {{{{ ref('left_text') }}}} where {{{{ {kept!r}[var('night')] }}}}")
    sides = (ref("x__a"), ref("x__b"))
    project.write(
        "seeds/accepted.csv", "id,day,field,left_value,right_value,reason,accepted_by,until\nfine,,n,1,2,known,me,\n"
    )
    project.write("seeds/windows.csv", "starts,ends,reason\n2026-01-01,2026-01-02,over\n")
    project.model("x__compared", call("compare", *sides, key=["id", "day"]))
    project.model("x__summary", call("summary", ref("x__compared")))
    project.model(
        "x__breaks",
        call("breaks", ref("x__compared"), "ref('accepted')", "ref('windows')", changed_at="day", cutoff="0 days"),
    )
    project.model("x__plan", call("repair_plan", ref("x__breaks")))
    project.model("x__withheld", call("withheld", ref("x__plan")))
    project.tests(
        "x__summary", whole=("not_refused", {}), settled=("no_confirmed_breaks", {"breaks": ref("x__breaks")})
    )
    for name, options in {"sharded": {"shards": 2}, "windowed": {"window": {"column": "day", "days": 2}}}.items():
        project.model(f"{name}__compared", call("compare", *sides, key="id", **options))
        project.model(f"{name}__breaks", call("breaks", ref(f"{name}__compared")))
    project.model("sharded__coverage", call("coverage", ref("sharded__compared")))
    builds = [{"night": night, "tieout_as_of": f"2026-03-0{night}"} for night in kept]
    for build in builds[2:]:
        build["select"] = "x__a x__compared+"
    # The last build breaks, and would leave the second night's plan standing.
    builds.insert(3, {**builds[1], "tieout_as_of": "2026-03-04", "select": "x__a x__compared+"})
    builds.append({**builds[3], "select": "x__a x__summary", "show": "x__plan"})
    return build_in_turn(project, builds, skip="__(a|b|compared)$|_text$")


def states(night, model="x__breaks"):
    assert model in night[1], {
        name: result["message"] for name, result in night[0].items() if result["status"] == "error"
    }
    return {row["id"]: f"{row['outcome']} {row['status']} {row['sightings']}" for row in night[1][model]}


def test_drift_is_confirmed_and_churn_is_not(nights):
    assert states(nights[0])["churn"] == "left_only new 1"
    assert states(nights[1]) == {
        ODD: "left_only confirmed 2",
        "old": "left_only confirmed 2",
        "new": "right_only confirmed 2",
        "extra": "right_only confirmed 2",
        "edit": "different confirmed 2",
        "fine": "different accepted 2",
        "churn": "left_only cleared 1",
    }
    assert [night[0]["settled"]["status"] for night in nights[:2]] == ["pass", "fail"]


def test_the_plan_is_built_on_a_red_night(nights):
    plan = {
        row["id"]: (row["day"], row["action"], json.loads(row["values_after"] or "{}"))
        for row in nights[1][1]["x__plan"]
    }
    assert plan == {
        ODD: ("2026-03-01", "insert", {"v": ODD, "n": None}),
        "extra": ("2026-02-01", "delete", {}),
        "edit": (None, "update", {"v": "a"}),
    }
    assert {(row["id"], row["reason"]) for row in nights[1][1]["x__withheld"]} == {
        ("old", "likely_rename"),
        ("new", "likely_rename"),
    }


def test_a_refused_night_changes_nothing_and_plans_nothing(nights):
    assert [night[0]["whole"]["status"] for night in nights[:4]] == ["pass", "pass", "fail", "pass"]
    assert (states(nights[2]), nights[2][1]["x__plan"]) == (states(nights[1]), [])
    assert states(nights[3])["edit"] == "different confirmed 3"


def test_a_broken_night_leaves_no_plan(nights):
    assert (len(nights[3][1]["x__plan"]), nights[4][0]["x__plan"]["status"], nights[5][1]["x__plan"]) == (
        3,
        "skipped",
        [],
    )


def test_a_keys_shard_is_the_same_on_every_engine(nights):
    first = {key for key in states(nights[0]) if int(hashlib.md5(f"={key}|,".encode()).hexdigest()[:15], 16) % 2 == 0}
    assert set(states(nights[0], "sharded__breaks")) == first
    assert set(states(nights[1], "sharded__breaks")) == first | (set(states(nights[0])) - {"churn"})
    assert sorted(row["age_days"] for row in nights[1][1]["sharded__coverage"]) == ["0", "0", "1", "1"]


def test_a_window(nights):
    found = states(nights[1], "windowed__breaks")
    assert ("extra" in found, found["churn"], found["edit"]) == (False, "left_only cleared 1", "different confirmed 2")
