"""`tieout watch --repair`: what it writes, and when it holds back."""

import json
import re
import shutil

import pytest

from support.project import run_dbt
from support.watched_shop import KEYS, ODD, add_orders, execute, repairs
from support.watching import lines_of, watching


def test_a_sensitive_value_is_nowhere(watch, shop):
    outcome = watch("masked", ["secret", b'{"note": "pin-4711"}'], "--repair")
    assert outcome.by_key["secret"]["fields"]["note"]["left_value"] == "***"
    assert "it is sensitive" in outcome.by_key["secret"]["repair"]["reason"]
    assert "pin-" not in outcome.out + outcome.err + (shop / "tieout.duckdb.watch/masked.jsonl").read_text()


def test_repair_follows_the_plans_guards_and_checks_again(watch, shop):
    add_orders(shop, "left", ["unlucky"], "13.00")
    outcome = watch("shop", [*KEYS, "unlucky"], "--repair", "--max-bad", "20%")
    done = repairs(outcome)
    assert re.fullmatch("insert failed .*CHECK constraint.* left_only", done.pop("unlucky"))
    assert done == {
        **dict.fromkeys(["left_only", "pending", ODD], "insert write matched"),
        **dict.fromkeys(["different", "secret"], "update write matched"),
        **{key: f"withheld {key}" for key in ("accepted", "duplicate_key", "failed_check")},
        "held": "withheld rejected",
        "right_only": "withheld deletes_not_allowed",
    }
    rows = execute(
        shop,
        "right",
        "select id, cents, status from items where id in ('accepted', 'different', 'right_only', ?)",
        [ODD],
    )
    assert sorted(rows) == [("accepted", 900, "P"), ("different", 100, "P"), (ODD, 100, "P"), ("right_only", 100, "P")]
    deleting = watch("shop", ["right_only"], "--repair", "--allow-deletes")
    assert (deleting.status, repairs(deleting)) == (0, {"right_only": "delete write absent"})
    record = json.loads((shop / "tieout.duckdb.repairs.jsonl").read_text().splitlines()[-2])
    assert (record["values_before"]["amount"], record["watch_id"]) == ("1.00", deleting.counts["watch_id"])


def test_repair_takes_its_truth_from_the_plan_and_rests_in_a_migration(watch, shop):
    assert repairs(watch("moving", ["different"], "--repair")) == {"different": "withheld migration"}
    assert repairs(watch("masked", ["different"], "--repair")) == {"different": "update write matched"}
    assert execute(shop, "left", "select amount from items where id = 'different'") == [("9.00",)]


@pytest.mark.parametrize(("good", "bad", "written"), [(0, 10, 10), (0, 11, 0), (270, 30, 30), (269, 31, 0)])
def test_repair_stops_when_too_many_are_bad(watch, shop, good, bad, written):
    keys = [f"k{at}" for at in range(good + bad)]
    add_orders(shop, "left", keys)
    add_orders(shop, "right", [*keys[:good], "filler"])
    outcome = watch("shop", keys, "--repair")
    assert (len(outcome.findings), execute(shop, "right", "select count(*) from items where id like 'k%'")) == (
        bad,
        [(good + written,)],
    )
    assert ("repairs have stopped" in outcome.err) == (not written)


def test_the_window_counts_each_judged_key_once(watch, shop):
    outcome = watch("shop", [*["duplicate_key"] * 12, "left_only"], "--repair", "--batch-size", 1, "--max-bad", 2)
    assert repairs(outcome)["left_only"] == "insert write matched"
    add_orders(shop, "left", [f"k{at}" for at in range(500)])
    outcome = watch("shop", [f"k{at}" for at in range(999)], "--repair", "--final", "id like 'k1_' or id = 'k1'")
    assert set(repairs(outcome).values()) == {"withheld too_many_bad"}


def test_deletes_stay_within_the_plans_limit(watch):
    outcome = watch("masked", ["left_only", "pending"], "--repair", "--allow-deletes", "--batch-size", 1)
    assert repairs(outcome) == {"left_only": "delete write absent", "pending": "withheld too_many_deletes"}


@pytest.mark.slow
def test_the_count_of_deletes_outlasts_the_watcher_and_ends_with_a_build(watch, shop):
    flags = ("--repair", "--allow-deletes")
    assert repairs(watch("shop", ["right_only"], *flags)) == {"right_only": "delete write absent"}
    with (shop / "tieout.duckdb.repairs.jsonl").open("a") as record:
        record.write('{"action": "delete", "cut sh')
    assert repairs(watch("masked", ["left_only"], *flags)) == {"left_only": "delete write absent"}
    shutil.rmtree(shop / "tieout.duckdb.watch")
    again = watch("masked", ["pending", "different"], *flags)
    assert repairs(again) == {"pending": "withheld too_many_deletes", "different": "update write matched"}
    run_dbt(shop, "build", "--select", "+masked__plan")
    assert repairs(watch("masked", ["pending"], *flags)) == {"pending": "delete write absent"}


def stop_notes(tieout):
    checks = json.loads(tieout("report", "shop", "--json").out)["checks"]
    return [note for check in checks for note in check["notes"] if note.startswith("Repairs have stopped")]


@pytest.mark.slow
def test_the_stop_outlasts_the_watcher_and_its_log_until_it_is_lifted(watch, tieout, shop):
    keys = [f"k{at}" for at in range(11)]
    add_orders(shop, "left", keys)
    watch("shop", keys, "--repair")
    (shop / "tieout.duckdb.watch/shop.jsonl").unlink()
    restarted = watch("shop", ["k0"], "--repair")
    assert repairs(restarted) == {"k0": "withheld too_many_bad"}
    assert "tieout watch shop --resume-repairs" in restarted.err
    assert "--resume-repairs" in stop_notes(tieout)[0]
    assert repairs(watch("masked", ["different"], "--repair")) == {"different": "update write matched"}
    assert [tieout("watch", "shop", "--resume-repairs").status for _ in range(2)] == [0, 0]
    assert (len(lines_of(shop, "shop", "repair_resumed")), stop_notes(tieout)) == (1, [])
    assert repairs(watch("shop", ["k0"], "--repair")) == {"k0": "insert write matched"}


@pytest.mark.slow
def test_a_running_watcher_goes_on_repairing_once_the_stop_is_lifted(tieout, shop):
    keys = [f"k{at}" for at in range(30)]
    add_orders(shop, "left", keys)
    with watching(shop, "shop", "--stdin", "--delay", 0, "--repair") as watcher:
        watcher.send(*keys)
        watcher.wait_for(checked=30)
        tieout("watch", "shop", "--resume-repairs")
        watcher.send("k0")
        watcher.end()
    assert [finding["repair"]["decision"] for finding in watcher.findings] == ["withheld"] * 30 + ["write"]


def test_a_stop_that_is_only_in_an_older_log_ends_with_its_watcher(watch, tieout, shop):
    keys = [f"k{at}" for at in range(11)]
    add_orders(shop, "left", keys)
    watch("shop", keys, "--repair")
    (shop / "tieout.duckdb.watch/shop.stopped").unlink()
    assert stop_notes(tieout) == ["Repairs have stopped, because too many keys disagreed."]
    assert repairs(watch("shop", ["k0"], "--repair")) == {"k0": "insert write matched"}
    assert stop_notes(tieout) == []


def test_a_burst_of_bad_records_stops_repair_though_good_ones_follow(watch, shop):
    add_orders(shop, "left", [f"k{at}" for at in range(200)])
    outcome = watch("shop", [f"k{at}" for at in range(1500)], "--repair", "--batch-size", 250)
    assert set(repairs(outcome).values()) == {"withheld too_many_bad"}
