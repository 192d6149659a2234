"""Breaks, decisions and the repair plan over several nights. test_nights.py runs on every engine."""

import datetime
import json

import pytest

from support.nights import Nights, row, rows
from tieout.base.errors import TieoutError

ACCEPTED = (
    "id text, field text, left_value text, right_value text, reason text, accepted_by text, until date, outcome text"
)


@pytest.fixture
def nights(scratch):
    return Nights(scratch)


def test_new_then_confirmed_then_cleared_and_new_again(nights):
    assert nights.run(1, rows(), rows(without=["k1", "k2"])) == {"k1": "left_only new 1", "k2": "left_only new 1"}
    assert nights.plan == {}
    assert nights.scratch.test("no_confirmed_breaks", nights.summary, breaks=nights.breaks) == []
    assert nights.run(4, rows(), rows(without=["k1"])) == {"k1": "left_only confirmed 2", "k2": "left_only cleared 1"}
    assert nights.scratch.rows(
        "select day(first_seen), day(last_seen), age_days, is_churn from x__breaks order by id"
    ) == [
        (1, 4, 3, False),
        (1, 1, 3, True),
    ]
    assert nights.plan == {"k1": "insert"}
    failures = [
        len(nights.scratch.test("no_confirmed_breaks", nights.summary, breaks=nights.breaks, max_age_days=days))
        for days in (None, 2, 3)
    ]
    assert failures == [1, 1, 0]
    assert nights.run(5, rows(), rows(without=["k2"])) == {"k1": "left_only cleared 2", "k2": "left_only new 1"}
    assert nights.scratch.rows("select day(first_seen), is_churn from x__breaks order by id") == [
        (1, False),
        (5, False),
    ]
    nights.options["x__breaks"] = {"keep_days": 2, "confirm_after": 3}
    assert nights.run(8, rows(), rows(without=["k2"])) == {"k2": "left_only new 2"}


def test_a_batch_built_again_supersedes_and_an_older_one_changes_nothing(nights):
    nights.run(2, rows(), rows(without=["k1", "k2"]))
    assert nights.run(2, rows(), rows(without=["k1"])) == {"k1": "left_only new 1"}
    assert nights.scratch.rows("select run_id from tieout_findings where key_1 = 'k2'") == [("run 1",)]
    assert nights.run(1, rows(), rows(without=["k3"])) == {"k1": "left_only new 1"}
    assert (nights.record["standing"], "older than 2026-03-02" in nights.said[0]) == ("late", True)
    assert nights.run(3, rows(), rows(without=["k1", "k3"])) == {"k1": "left_only confirmed 2", "k3": "left_only new 1"}


def test_a_stuck_export_is_no_sighting(nights):
    def night(day, left):
        nights.read_files(left, "id\n1\n")
        return nights.run(day, None, None)

    night(1, "id\n1\n2\n")
    assert night(2, "id\n1\n2\n") == {"2": "left_only new 1"}
    assert (nights.record["standing"], "stuck export" in nights.said[0]) == ("stuck", True)
    assert night(3, "id\n2\n1\n") == {"2": "left_only confirmed 2"}


def test_a_new_outcome_is_a_new_break_and_a_held_key_clears_nothing(nights):
    nights.run(1, rows(), rows(without=["k1", "k2"]))
    found = nights.run(2, rows(plus=[row("k2", outcome="rejected")]), rows(without=["k2"], plus=[row("k1", "other")]))
    assert found == {"k1": "different new 1, left_only cleared 1", "k2": "left_only new 1, rejected new 1"}


def test_rows_changed_after_the_cut_off_wait(nights):
    nights.options["x__breaks"] = {"changed_at": "at", "cutoff": "2 hours"}
    late, in_time = row("late", at="2026-03-01 22:00:01"), row("on the dot", at="2026-03-01 22:00:00")
    assert nights.run(2, rows(plus=[late, in_time]), rows()) == {"on the dot": "left_only new 1"}
    found = nights.run(3, rows(plus=[late, row("on the dot", at="2026-03-02 23:00:00")]), rows())
    assert found == {"late": "left_only new 1", "on the dot": "left_only new 1"}


def test_an_acceptance_lapses_when_it_expires_or_the_values_change(nights):
    entries = [
        ("k1", "n", "1", "2.5", "known", "controller", "2026-03-02", None),
        ("k2", "N", "1.00", "2.50", "known", "controller", None, None),
        ("k3", "n", "1", "2.5", "known", "controller", None, None),
        ("k4", None, None, None, "kept on purpose", "controller", None, "left_only"),
    ]
    nights.options["x__breaks"] = {"accepted": nights.seed("accepted", ACCEPTED, entries)}
    right = [row("k1", n=2.5), row("k2", n=2.5), row("k3", "also this", n=2.5)]
    nights.run(1, rows(), rows(without=["k4"], plus=right))
    assert nights.run(2, rows(), rows(without=["k4"], plus=right)) == {
        "k1": "different accepted 2",
        "k2": "different accepted 2",
        "k3": "different confirmed 2",
        "k4": "left_only accepted 2",
    }
    assert nights.scratch.rows("select id, values_after from x__plan") == [("k3", '{"v": "text k3"}')]
    assert json.loads(nights.record["counts"])["left"]["different"] == 3
    found = nights.run(3, rows(), rows(plus=[row("k1", n=2.5), row("k2", n=2.51)]))
    assert (found["k1"], found["k2"]) == ("different confirmed 3", "different confirmed 3")


def test_a_migration_window_records_and_confirms_nothing(nights):
    windows = [("2026-03-02", "2026-03-03", "re-index", None), ("2026-01-01", "2026-12-31", "not this one", "y")]
    nights.scratch.model("y", {"kind": "breaks"})
    nights.scratch.nodes["model.y"]["depends_on"]["nodes"].append("source.m")
    nights.options["x__breaks"] = {
        "migrations": nights.seed("m", "starts date, ends date, reason text, reconciliation text", windows)
    }
    statuses = [(nights.run(day, rows(), rows(without=["k1"]))["k1"], nights.plan) for day in (1, 3, 4)]
    assert statuses == [("left_only new 1", {}), ("left_only new 2", {}), ("left_only confirmed 3", {"k1": "insert"})]


@pytest.mark.parametrize(
    ("columns", "entry", "message"),
    [
        (ACCEPTED, ("k1", "nn", "1", "2", "why", "who", None, None), "field names 'nn'"),
        (ACCEPTED, ("k1", "n", "1", "2", None, "who", None, None), "in the row for k1, reason is missing"),
        (ACCEPTED, ("k1", None, None, None, "why", "who", None, None), "with no field, outcome"),
        (
            ACCEPTED.replace("id text", "id integer"),
            (7, "n", "1", "2", "why", "who", None, None),
            "column_types to {id: varchar}",
        ),
    ],
)
def test_a_mistake_in_a_decision(nights, columns, entry, message):
    nights.options["x__breaks"] = {"accepted": nights.seed("accepted", columns, [entry])}
    with pytest.raises(TieoutError, match=message):
        nights.run(1, rows(2), rows(2))


def test_history_needs_a_key(nights):
    nights.options["x__compared"] = {}
    with pytest.raises(TieoutError, match="history needs a key"):
        nights.run(1, rows(2), rows(2))


@pytest.fixture
def confirmed(nights):
    nights.options["x__breaks"] = {"confirm_after": 1}
    return nights


def test_the_plan_and_what_it_leaves_out(confirmed):
    confirmed.options["x__compared"] |= {"checks": {"dated": 'b."at" is not null'}, "fields": {"n": {"tolerance": 0.5}}}
    odd = 'a\\b "c"\n\x01'
    left = [row("add", odd, None), row("old", "moved"), row("k3", outcome="rejected"), row("k5", outcome="dropped")]
    right = [row("extra"), row("new", "moved"), row("k1", "edited", 1.25), row("k2", at=None), row("k4"), row("k4")]
    confirmed.run(1, rows(plus=left), rows(plus=right))
    plan = confirmed.scratch.rows(
        "select id, action, values_before, values_after, reason, batch, run_id from x__plan order by id"
    )
    assert {entry[-2:] for entry in plan} == {("2026-03-01", "run 1")}
    assert [
        (key, action, json.loads(old or "null"), json.loads(new or "null"), why)
        for key, action, old, new, why, *_ in plan
    ] == [
        ("add", "insert", None, {"v": odd, "n": None}, None),
        ("extra", "delete", {"v": "text extra", "n": "1.00"}, None, None),
        ("k1", "update", {"v": "edited", "n": "1.25"}, {"v": "text k1"}, None),
        ("k2", "reprocess", {"v": "text k2", "n": "1.00"}, None, "dated"),
    ]
    renamed = dict.fromkeys(["old", "new"], "likely_rename")
    assert confirmed.withheld == renamed | {"k3": "rejected", "k4": "duplicate_key", "k5": "dropped"}
    assert confirmed.scratch.rows("select other_key from x__breaks where id = 'old'") == [('{"id": "new"}',)]


def test_the_right_side_may_be_the_truth(confirmed):
    confirmed.options["x__plan"] = {"truth": "right"}
    confirmed.run(1, rows(plus=[row("l")]), rows(plus=[row("r"), row("k1", "true")]))
    assert confirmed.plan == {"l": "delete", "r": "insert", "k1": "update"}
    assert confirmed.scratch.rows("select values_after from x__plan where id = 'k1'") == [('{"v": "true"}',)]


def test_nothing_is_planned_under_a_repeated_key_that_paired(confirmed):
    confirmed.options["x__compared"]["duplicates"] = "pair"
    assert confirmed.run(1, rows(), rows(plus=[row("k1")] * 3)) == {"k1": "right_only confirmed 1"}
    assert (confirmed.plan, confirmed.withheld) == ({}, {"k1": "duplicate_key"})


def test_an_unreadable_key_withholds_deletes_or_inserts(confirmed):
    unread = row(None, outcome="rejected")
    confirmed.run(1, rows(plus=[row("l"), unread]), rows(plus=[row("r")]))
    assert (confirmed.plan, confirmed.withheld) == ({"l": "insert"}, {"r": "unread_key_in_truth"})
    assert "x: 1 delete is withheld, because a has a row with no readable key" in confirmed.said[0]
    confirmed.run(2, rows(plus=[row("l")]), rows(plus=[row("r"), unread]))
    assert (confirmed.plan, confirmed.withheld) == ({"r": "delete"}, {"l": "unread_key_in_target"})


@pytest.mark.parametrize(("extra", "limit", "deletes"), [(2, None, 2), (3, None, 0), (3, 3, 3), (3, 0.1, 3), (1, 0, 0)])
def test_max_deletes(confirmed, extra, limit, deletes):
    confirmed.options["x__plan"] = {"max_deletes": limit}
    confirmed.run(1, rows(40 - extra), rows(40))
    assert len(confirmed.plan) == deletes


def test_a_typed_key_of_two_columns_comes_back_from_history(nights):
    nights.options["x__compared"] = {"key": ["id", "at", "n"], "fields": {"id": {"ignore_case": True}}}
    nights.run(1, rows(plus=[row("Mixed", n=None, at="2026-01-02 03:04:05.678")]), rows())
    assert nights.run(2, rows(plus=[row("MIXED", n=None, at="2026-01-02 03:04:05.678")]), rows()) == {
        "MIXED": "left_only confirmed 2"
    }
    nights.run(3, rows(), rows())
    assert nights.scratch.rows('select id, "at", n, status from x__breaks') == [
        ("MIXED", datetime.datetime(2026, 1, 2, 3, 4, 5, 678000), None, "cleared")
    ]


def test_a_rename_is_not_deleted_while_its_new_key_waits(confirmed):
    confirmed.options["x__breaks"] |= {"changed_at": "at", "cutoff": "2 hours"}
    confirmed.run(2, rows(without=["k7"], plus=[row("new", "text k7", at="2026-03-01 23:00:00")]), rows())
    assert (confirmed.plan, confirmed.withheld) == ({}, {"k7": "likely_rename"})


def test_sightings_must_be_in_a_row(nights):
    nights.run(1, rows(), rows(without=["k1"]))
    nights.run(2, rows(), rows())
    nights.scratch.rows("delete from tieout_findings where batch = '2026-03-02'")
    assert nights.run(3, rows(), rows(without=["k1"])) == {"k1": "left_only new 1"}


def test_another_model_cannot_take_a_reconciliations_name(nights):
    nights.run(1, rows(2), rows(2))
    nights.scratch.build("x", "stage_ledger", stages=[{"model": each} for each in nights.inputs])
    assert nights.scratch.checks["x"].node["name"] == "x__compared"


def test_only_the_same_field_on_each_night_confirms_a_break(nights):
    def night(day, *changed):
        return nights.run(day, rows(), rows(plus=changed))

    night(1, row("k0", "other"), row("k1", "other"), row("k2", "other"))
    assert night(2, row("k0", n=2), row("k1", "yet another"), row("k2", "other", 2)) == {
        "k0": "different new 1",
        "k1": "different confirmed 2",
        "k2": "different confirmed 2",
    }
    assert "k0" not in nights.plan
    assert night(3, row("k0", n=2), row("k1", n=2), row("k2", n=2)) == {
        "k0": "different confirmed 2",
        "k1": "different new 1",
        "k2": "different confirmed 3",
    }


def test_a_relay_of_fields_confirms_nothing(nights):
    nights.options["x__breaks"] |= {"confirm_after": 3}
    for day, changed in enumerate([row("k0", "other"), row("k0", "other", 2), row("k0", n=2)], 1):
        found = nights.run(day, rows(), rows(plus=[changed]))
    assert found == {"k0": "different new 1"}


def test_a_field_is_followed_when_the_others_change(nights):
    nights.run(1, rows(), rows(plus=[row("k0", n=2), row("k1", "other")]))
    nights.options["x__compared"] |= {"ignore": ["at", "v"]}
    assert nights.run(2, rows(), rows(plus=[row("k0", n=2), row("k1", n=2)])) == {
        "k0": "different confirmed 2",
        "k1": "different new 1",
    }


def test_only_the_same_check_on_each_night_confirms_a_break(nights):
    nights.options["x__compared"] |= {"checks": {"small": "a.n < 5", "positive": "a.n > 0"}}
    for day, first in ((1, 9), (2, -1)):
        both = rows(plus=[row("k0", n=first), row("k1", n=9)])
        found = nights.run(day, both, both)
    assert found == {"k0": "failed_check new 1", "k1": "failed_check confirmed 2"}
