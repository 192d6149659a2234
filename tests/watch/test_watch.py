"""`tieout watch` on standard input: its verdicts, refusals and waits."""

import re
import sqlite3
import time
from contextlib import closing

import pytest

from support.clock import skip_waits
from support.project import run_dbt
from support.watched_shop import FINDINGS, KEYS, execute, repairs
from support.watching import lines_of, watching
from tieout.dbt.project import Project as UserProject
from tieout.watch.checker import Checker
from tieout.watch.pipe import Pipe
from tieout.watch.rules import read_rules

WITH_A_CLOCK = ("watch.batch", "watch.pipe", "watch.source", "watch.watcher")


def test_a_finding_is_one_line(watch):
    outcome = watch("shop", ["left_only"])
    assert (outcome.status, outcome.out) == (1, '{"key": {"id": "left_only"}, "outcome": "left_only"}\n')
    assert watch("shop", ["matched", "tolerated", "dropped", "accepted", "nowhere", "MATCHED"]).status == 0


@pytest.mark.parametrize("name", ["shop", "sharded"])
def test_it_agrees_with_the_build_in_every_shard(watch, watched_shop, name):
    outcome = watch(name, [*KEYS, *KEYS[:3], "nowhere"])
    found = {key: finding["outcome"] for key, finding in outcome.by_key.items()}
    assert found == FINDINGS == dict(watched_shop.sql("select id, outcome from shop__breaks"))
    assert outcome.by_key["different"]["fields"] == {
        "amount": {"left_value": "1.00", "right_value": "9.00", "pattern": "other"}
    }
    assert (outcome.by_key["held"]["reason"], outcome.by_key["failed_check"]["reason"]) == ("not_a_number", "positive")
    assert [outcome.counts[term] for term in ("received", "checked", "repeats", "pending")] == [17, 14, 3, 0]
    assert {"matched": 2, "dropped": 1, "absent": 1}.items() <= outcome.counts["outcomes"].items()


def test_the_sql_is_what_dbt_compiled(shop):
    project = UserProject(shop)
    with project.open() as warehouse:
        rules = read_rules(warehouse, "shop", project.warehouse_path)
    checker = Checker(rules, None, 10)
    left, right = (side.fetching.sql for side in rules.sides.values())
    with checker.scratch:
        for model, sql in {"a": left, "b": right, "compared": checker.compare_sql}.items():
            compiled = (shop / f"target/compiled/user/models/shop__{model}.sql").read_text()
            compiled = compiled.removeprefix("-- The shop.\n")
            differing = [
                ours for ours, theirs in zip(sql.splitlines(), compiled.splitlines(), strict=True) if ours != theirs
            ]
            assert len(differing) == (3 if model == "compared" else 1)
            assert all(re.fullmatch(r" *from \S+( /\* of this batch \*/)?|.* as _inputs,", line) for line in differing)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("trimmed", "key column id of trimmed__b cannot be mapped back to its source: it is trimmed"),
        ("computed", "key column id of computed__b cannot be mapped back to its source: it is computed"),
        ("folded", "key column id of folded__a cannot be mapped back to its source: its letter case"),
        (
            "parsed",
            "key column id of parsed__a cannot be mapped back to its source: it is stored as text and read as integer",
        ),
        ("wrapped", "wrapped__b has SQL of its own"),
        ("keyless", "has no key"),
        ("filed", "filed__a is read from files"),
        ("inside", "a table of the warehouse"),
    ],
)
def test_refusals(watch, name, words):
    watch(name, []).fails_with(words)


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [
        ("shop", ["--final", "stats = 1"], "--final is no condition"),
        ("shop", ["--key-path", "di=x"], "the key is: id"),
        ("typed", ["--key-path", "x"], "COLUMN=PATH"),
        ("shop", ["--allow-deletes"], "without --repair"),
        ("shop", ["--publish", "x"], "are for NATS"),
    ],
)
def test_mistaken_flags(watch, name, flags, words):
    watch(name, [], *flags).fails_with(words)


def test_options_that_were_edited_since_the_build_are_refused(watch, shop):
    model = shop / "models/shop__b.sql"
    model.write_text(model.read_text().replace("'minor_units': 2", "'minor_units': 3"))
    watch("shop", []).fails_with("options of shop__b have changed")


def test_typed_and_composite_keys(watch, shop):
    def message(n, region, day="2026-03-01"):
        return {"data": {"ids": [n], "on": day}, "region": region}

    messages = [message(7, "north"), message("007", "N"), message(8, None), message(70000, "south")]
    messages += [message(7.5, "north"), message(7, "north", "soon")]
    outcome = watch("typed", messages, "--key-path", "N=data.ids.0", "--key-path", "day=data.on")
    assert outcome.findings == [{"key": {"n": 70000, "day": "2026-03-01", "region": "south"}, "outcome": "left_only"}]
    assert (outcome.counts["outcomes"], outcome.counts["repeats"]) == ({"matched": 2, "left_only": 1}, 1)
    assert [line["reason"] for line in lines_of(shop, "typed", "set_aside")] == ["too_precise", "not_a_date"]


@pytest.mark.parametrize("unfit", [[], [10**20]])
def test_a_row_that_two_texts_find_is_one_row(watch, unfit):
    outcome = watch("spelt", ["7", *unfit, "007", "7.0"])
    assert outcome.counts["outcomes"] == {"matched": 1, "absent": 2 + len(unfit)}


def test_sqlite_cells_are_found_and_read_in_whatever_type_they_have(watch, shop):
    for side, cell in (("left", 1.234), ("right", "1234")):
        rows = [
            ("A-7", 1.5),
            (b"\xab", 1),
            (7, cell),
            ("1e+20" if side == "right" else 1e20, "2,5" if side == "right" else 2.5),
        ]
        execute(shop, side, "insert into loose values (?, ?, 1)", *rows)
    outcome = watch("loose", ["A-7", "ab", 7, "1e+20"])
    assert (list(outcome.by_key), outcome.counts["outcomes"]) == ([7], {"matched": 3, "different": 1})


def test_a_row_that_makes_a_query_fail_holds_up_no_other(watch, shop):
    execute(shop, "left", "insert into loose values (1, 1, 'pin-1'), (2, 1, cast(x'70696e2dff' as text)), (3, 1, 1)")
    outcome = watch("loose", [1, 2, 3])
    assert (list(outcome.by_key), outcome.counts["pending"], "pin-" in outcome.err) == ([3], 0, False)
    assert [(line["key"]["id"], line["reason"]) for line in lines_of(shop, "loose", "set_aside")] == [
        (key, "unreadable_row") for key in "12"
    ]
    assert watch("zoned", ["9999-12-31 23:59:59"]).counts["set_aside"] == 1


def test_a_record_that_changes_again_gets_a_whole_delay_again(watch, shop, monkeypatch):
    receive, look, looks, waits = Pipe.receive, Checker.look, [], skip_waits(monkeypatch, *WITH_A_CLOCK)

    def with_an_old_message(self, *arguments):
        messages = receive(self, *arguments)
        for message in messages[:1]:
            message.age = 60
        return messages

    def catching_up_after_ten_seconds(self, keys):
        looks.append(time.monotonic() + sum(waits))
        if looks[-1] > looks[0] + 10:
            execute(shop, "right", "update items set cents = 100 where id = 'different'")
        return look(self, keys)

    monkeypatch.setattr(Pipe, "receive", with_an_old_message)
    monkeypatch.setattr(Checker, "look", catching_up_after_ten_seconds)
    outcome = watch("shop", ["different", "different"], "--delay", 15)
    assert (outcome.status, outcome.findings, outcome.counts["pending"]) == (0, [], 0)


def test_a_bad_message_is_set_aside_with_its_reason(watch, shop):
    bad = [
        (b"{oops", "not_json"),
        (b'{"id": "caf\xe9"}', "not_json"),
        (b"[" * 100_000, "not_json"),
        (b'{"other": 1}', "no_key"),
        (b'{"id": null}', "no_key"),
        (b'{"id": ""}', "no_key"),
        (b'"matched"', "no_key"),
        (b'{"id": {"a": 1}}', "not_a_key"),
        (b'{"id": "\\ud800"}', "not_a_key"),
        (b'{"id": "%s"}' % (b"x" * 2000), "too_long"),
        (b'{"id": "matched", "pad": "%s"}' % (b"x" * 3_000_000), "too_long"),
    ]
    outcome = watch("shop", [*(line for line, _ in bad), b"", b'\xef\xbb\xbf{"id": "matched"}\r', "a\0b"])
    set_aside = {line["place"]: line for line in lines_of(shop, "shop", "set_aside")}
    assert [set_aside[f"line {at}"]["reason"] for at in range(1, len(bad) + 1)] == [reason for _, reason in bad]
    assert (outcome.status, outcome.counts["outcomes"], set_aside["line 1"]["message"]) == (
        1,
        {"matched": 1, "absent": 1},
        "{oops",
    )


def test_columns_that_move_are_found_by_name(watch, shop):
    execute(shop, "right", "alter table items drop column spare")
    assert watch("shop", ["matched"]).counts["outcomes"] == {"matched": 1}
    execute(shop, "right", "alter table items drop column note")
    watch("shop", ["matched"]).fails_with("the column note has changed or gone")


def test_a_disagreement_that_is_gone_at_the_second_look_is_not_reported(watch, shop, monkeypatch):
    look = Checker.look

    def look_and_catch_up(self, keys):
        verdicts = look(self, keys)
        execute(shop, "right", "update items set cents = 100 where id = 'different'")
        execute(shop, "right", "update items set cents = cents + 1 where id = 'secret'")
        return verdicts

    monkeypatch.setattr(Checker, "look", look_and_catch_up)
    outcome = watch("shop", ["different", "secret"], "--repair")
    assert (repairs(outcome), outcome.counts["outcomes"]) == (
        {"secret": "withheld still_changing"},
        {"matched": 1, "different": 1},
    )


def test_lookups_are_batched_and_limited(watch, monkeypatch):
    waits = skip_waits(monkeypatch, *WITH_A_CLOCK)
    assert (
        watch("shop", [f"k{at}" for at in range(30)], "--batch-size", 10, "--max-queries", 0.01).counts["checked"] == 30
    )
    assert round(sum(waits), -2) == 200


def test_a_record_that_is_not_final_is_left_for_later(watch, shop):
    final = ["--final", "status <> 'pending'"]
    first = watch("shop", ["pending", "matched"], *final)
    assert (first.status, first.findings, first.counts["pending"]) == (1, [], 1)
    execute(shop, "left", "update items set status = 'paid' where id = 'pending'")
    assert list(watch("shop", [], *final).by_key) == ["pending"]
    assert watch("shop", []).counts["received"] == 0
    assert watch("shop", ["matched"], "--final", "false", "--final-within", 0).counts["set_aside"] == 1


@pytest.mark.slow
def test_a_late_write_is_not_reported_and_the_warehouse_stays_free(shop):
    with watching(shop, "shop", "--stdin", "--delay", 2) as watcher:
        with closing(sqlite3.connect(shop / "left.sqlite")) as lock:
            lock.execute("begin exclusive")
            watcher.send("left_only", "different")
            execute(shop, "right", "update items set cents = 100 where id = 'different'")
        watcher.wait_for(checked=2)
        assert [finding["key"]["id"] for finding in watcher.findings] == ["left_only"]

        model = shop / "models/shop__compared.sql"
        model.write_text(model.read_text().replace("0.01", "0"))
        process, _ = run_dbt(shop, "build", "--select", "+shop__compared")
        assert process.returncode == 0, process.stdout
        watcher.send("tolerated")
        assert (watcher.end(), watcher.findings[-1]["key"]) == (1, {"id": "tolerated"})


@pytest.mark.slow
def test_a_source_that_is_down_is_waited_for_in_bounded_memory(shop):
    with watching(shop, "shop", "--stdin", "--delay", 0, "--max-pending", 10) as watcher:
        (shop / "right.sqlite").rename(shop / "away")
        watcher.send(*["matched"] * 10)
        watcher.wait_for(state="waiting")
        watcher.send(*["tolerated"] * 10)
        time.sleep(0.5)
        (shop / "away").rename(shop / "right.sqlite")
        assert (watcher.end(), watcher.findings, watcher.counts["outcomes"]) == (0, [], {"matched": 2})
        assert [tally["received"] for tally in lines_of(shop, "shop", "counts") if tally["checked"] == 1] == [10]


@pytest.mark.slow
def test_sigterm_finishes_the_batch_and_keeps_what_still_waits(watch, shop):
    with watching(shop, "shop", "--stdin", "--delay", 0, "--recheck", 2) as watcher:
        watcher.send("left_only", "matched")
        watcher.wait_for(checked=1)
        assert (watcher.stop(), len(watcher.findings), watcher.counts["pending"]) == (1, 1, 0)
    with watching(shop, "shop", "--stdin", "--delay", 600) as watcher:
        watcher.send("different", None)
        watcher.wait_for(set_aside=1)
        watcher.stop()
        assert (watcher.findings, watcher.counts["pending"], watcher.counts["state"]) == ([], 1, "stopped")
    assert list(watch("shop", []).by_key) == ["different"]
