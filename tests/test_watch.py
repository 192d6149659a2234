"""`tieout watch` on standard input, over SQLite and DuckDB tables that one dbt build has reconciled."""

import datetime
import json
import re
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing

import duckdb
import openpyxl
import pytest

from support.project import ROOT, Project, call, ref, run_dbt
from support.watching import lines_of, watching
from tieout.project import Project as UserProject
from tieout.watch.checker import Checker
from tieout.watch.pipe import Pipe
from tieout.watch.rules import read_rules

ODD = 'it\'s "odd"; --\\\n'
# Each key is named for its outcome.
LEFT = [
    *((key, "1.00", "paid", key) for key in ("matched", "left_only", "different", "held", "duplicate_key", "accepted", ODD)),
    ("tolerated", "1.00", "paid", None),
    ("failed_check", "-1.00", "paid", None),
    ("dropped", "1.00", "test", None),
    ("pending", "1.00", "pending", None),
    ("secret", "1.00", "paid", "pin-4711"),
]
RIGHT = [
    *((key, 100, "P", key) for key in ("matched", "right_only", "duplicate_key", "duplicate_key")),
    *((key, 900, "P", key) for key in ("different", "accepted")),
    ("held", "n/a", "P", "held"),
    ("tolerated", 101, "P", None),
    ("failed_check", -100, "P", None),
    ("secret", 100, "P", "pin-0815"),
]
FINDINGS = {key: key for key in ("left_only", "right_only", "different", "duplicate_key", "failed_check")}
FINDINGS |= {"held": "rejected", "accepted": "different", "secret": "different", "pending": "left_only", ODD: "left_only"}
KEYS = list(dict.fromkeys(row[0] for row in LEFT + RIGHT))
COLUMNS = {"id": {}, "amount": {"type": "decimal(9,2)"}, "status": {}, "note": {}}
STORED = COLUMNS | {"amount": {"from": "cents", "type": "decimal(9,2)", "minor_units": 2}, "status": {"map": {"P": "paid"}}}
OPTIONS = {"key": "id", "fields": {"amount": {"tolerance": 0.01}}, "checks": {"positive": "a.amount > 0"}}
TYPED = {"n": {"type": "integer"}, "day": {"type": "date"}, "region": {"map": {"N": "north"}, "null_if": "-"}, "v": {}}


def execute(folder, side, statement, *rows):
    with closing(sqlite3.connect(folder / f"{side}.sqlite")) as connection, connection:
        return [connection.execute(statement, row).fetchall() for row in rows or [()]][-1]


def add_loose(project):
    """Tables that are empty at the build, and whose cells may have any type."""
    columns = {"id": {}, "v": {"type": "decimal(9,3)", "decimal_mark": ","}, "n": {"sql": "cast(pin as integer)"}}
    sides = []
    for side, key in (("left", "integer"), ("right", "text")):
        execute(project.folder, side, f"create table loose (id {key}, v, pin text)")
        sides.append(project.source(f"loose_{side}", {"path": f"{side}.sqlite", "table": "loose"}))
    project.reconcile("loose", *(call("normalize", side, columns=columns) for side in sides), [], key="id")
    zoned = call(
        "normalize", "source('a', 'export')", columns={"id": {"from": "day", "type": "timestamp", "timezone": "Asia/Tokyo"}}
    )
    project.reconcile("zoned", zoned, zoned, [], key="id")


def add_refused(project, left, right):
    def with_key(**options):
        return call("normalize", "source('right', 'export')", columns=STORED | {"id": options})

    project.write("file.csv", "id\n1\n")
    ids = {"columns": {"id": {}}}
    numbers = call("normalize", "source('right', 'export')", columns={"id": {"type": "integer"}})
    project.sql("create table own as select 'a' as id")
    project.properties["sources"].append({"name": "main", "tables": [{"name": "own"}]})
    for name, side in {"trimmed": with_key(trim=True), "computed": with_key(sql="upper(note)")}.items():
        project.reconcile(name, left, side, [], key="id")
    project.reconcile("wrapped", left, f"select * replace (upper(id) as id) from ({right})", [], key="id")
    project.reconcile("folded", left, right, [], key="id", fields={"id": {"ignore_case": True}})
    project.reconcile("parsed", numbers, numbers, [], key="id")
    project.reconcile("keyless", left, right, [])
    for name, source in {"filed": project.source("file", {"path": "file.csv"}), "inside": "source('main', 'own')"}.items():
        project.reconcile(name, *[call("normalize", source, **ids)] * 2, [], key="id")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("watch"))
    for side, columns, rows in (("left", "amount text", LEFT), ("right", "cents integer check (cents <> 1300)", RIGHT)):
        execute(project.folder, side, f"create table items (spare, id text collate nocase, {columns}, status text, note text)")
        execute(project.folder, side, "insert into items values (null, ?, ?, ?, ?)", *rows)
    sources = [project.source(side, {"path": f"{side}.sqlite", "table": "items"}) for side in ("left", "right")]
    left = "-- The shop.\n" + call("normalize", sources[0], columns=COLUMNS, drop={"test": "status = 'test'"})
    right = call("normalize", sources[1], columns=STORED)
    project.reconcile("shop", left, right, [], **OPTIONS)
    project.reconcile("sharded", left, right, [], **OPTIONS, shards=5)
    project.reconcile("masked", left, right, [], key="id", fields={"note": {"sensitive": True}})
    project.reconcile("moving", left, right, [], key="id")
    project.write(
        "seeds/accepted.csv", "id,field,left_value,right_value,reason,accepted_by,until\naccepted,amount,1.00,9.00,why,who,\n"
    )
    project.write("seeds/windows.csv", "starts,ends,reason\n2000-01-01,2999-01-01,a move\n")
    project.model("shop__breaks", call("breaks", ref("shop__compared"), f"accepted={ref('accepted')}"))
    project.model("moving__breaks", call("breaks", ref("moving__compared"), f"migrations={ref('windows')}"))
    project.model("masked__breaks", call("breaks", ref("masked__compared")))
    project.model("masked__plan", call("repair_plan", ref("masked__breaks"), truth="right", max_deletes=1))

    with duckdb.connect(project.folder / "typed.duckdb") as connection:
        connection.execute("""
            create table a (n integer, day date, region text, v text);
            create table b (n smallint, day date, region text, v text);
            insert into a values (7, '2026-03-01', 'north', 'x'), (8, '2026-03-01', null, 'x');
            insert into a values (70000, '2026-03-01', 'south', 'x');
            insert into b values (7, '2026-03-01', 'N', 'x'), (8, '2026-03-01', '-', 'x')
        """)
    typed = [call("normalize", project.source(name, {"path": "typed.duckdb", "table": name}), columns=TYPED) for name in "ab"]
    project.reconcile("typed", *typed, [], key=["n", "day", "region"])
    execute(project.folder, "left", "create table numbers as select cast(7 as integer) as n")
    numbers = [project.source("numbers", {"path": "left.sqlite", "table": "numbers"}), "source('a', 'export')"]
    project.reconcile("spelt", *(call("normalize", each, columns={"id": {"from": "n"}}) for each in numbers), [], key="id")
    add_loose(project)
    add_refused(project, left, right)
    results = project.dbt("build")
    assert {result["status"] for result in results.values()} == {"success"}, project.process.stdout
    return project


@pytest.fixture
def folder(built, tmp_path):
    shutil.copytree(built.folder, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.fixture
def watch(tieout, folder, monkeypatch):
    """Pipes in a message for each key, or the bytes as they are."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(name, messages, *flags):
        lines = (
            each if isinstance(each, bytes) else json.dumps(each if isinstance(each, dict) else {"id": each}).encode()
            for each in messages
        )
        (folder / "messages").write_bytes(b"\n".join(lines))
        with (folder / "messages").open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            outcome = tieout("watch", name, "--stdin", "--delay", 0, "--max-queries", 1000, "--json", *flags)
        outcome.findings = [json.loads(line) for line in outcome.out.splitlines()]
        outcome.by_key = {finding["key"].get("id"): finding for finding in outcome.findings}
        outcome.counts = (lines_of(folder, name, "counts") or [None])[-1]
        return outcome

    return run


def add_orders(folder, side, keys, amount="1.00"):
    rows = [(key, amount if side == "left" else 100, "paid", key) for key in keys]
    execute(folder, side, "insert into items values (null, ?, ?, ?, ?)", *rows)


def repairs(outcome):
    return {key: " ".join(finding["repair"].values()) for key, finding in outcome.by_key.items()}


def test_a_finding_is_one_line(watch):
    outcome = watch("shop", ["left_only"])
    assert (outcome.status, outcome.out) == (1, '{"key": {"id": "left_only"}, "outcome": "left_only"}\n')
    assert watch("shop", ["matched", "tolerated", "dropped", "accepted", "nowhere", "MATCHED"]).status == 0


@pytest.mark.parametrize("name", ["shop", "sharded"])
def test_it_agrees_with_the_build_in_every_shard(watch, built, name):
    outcome = watch(name, [*KEYS, *KEYS[:3], "nowhere"])
    found = {key: finding["outcome"] for key, finding in outcome.by_key.items()}
    assert found == FINDINGS == dict(built.sql("select id, outcome from shop__breaks"))
    assert outcome.by_key["different"]["fields"] == {"amount": {"left_value": "1.00", "right_value": "9.00", "pattern": "other"}}
    assert (outcome.by_key["held"]["reason"], outcome.by_key["failed_check"]["reason"]) == ("not_a_number", "positive")
    assert [outcome.counts[term] for term in ("received", "checked", "repeats", "pending")] == [17, 14, 3, 0]
    assert {"matched": 2, "dropped": 1, "absent": 1}.items() <= outcome.counts["outcomes"].items()


def test_the_sql_is_what_dbt_compiled(folder):
    project = UserProject(folder)
    with project.open() as warehouse:
        rules = read_rules(warehouse, "shop", project.warehouse_path)
    checker = Checker(rules, None, 10)
    with checker.scratch:
        for model, sql in {"a": rules.sides["left"].sql, "b": rules.sides["right"].sql, "compared": checker.compare_sql}.items():
            compiled = (folder / f"target/compiled/user/models/shop__{model}.sql").read_text()
            differing = [ours for ours, theirs in zip(sql.splitlines(), compiled.splitlines(), strict=True) if ours != theirs]
            assert len(differing) == (3 if model == "compared" else 1)
            assert all(re.fullmatch(r" *from \S+|.* as _inputs,", line) for line in differing)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("trimmed", "key column id of trimmed__b cannot be mapped back to its source: it is trimmed"),
        ("computed", "key column id of computed__b cannot be mapped back to its source: it is computed"),
        ("folded", "key column id of folded__a cannot be mapped back to its source: its letter case"),
        ("parsed", "key column id of parsed__a cannot be mapped back to its source: it is stored as text and read as integer"),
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


def test_options_that_were_edited_since_the_build_are_refused(watch, folder):
    model = folder / "models/shop__b.sql"
    model.write_text(model.read_text().replace("'minor_units': 2", "'minor_units': 3"))
    watch("shop", []).fails_with("options of shop__b have changed")


def test_typed_and_composite_keys(watch, folder):
    def message(n, region, day="2026-03-01"):
        return {"data": {"ids": [n], "on": day}, "region": region}

    messages = [message(7, "north"), message("007", "N"), message(8, None), message(70000, "south")]
    messages += [message(7.5, "north"), message(7, "north", "soon")]
    outcome = watch("typed", messages, "--key-path", "N=data.ids.0", "--key-path", "day=data.on")
    assert outcome.findings == [{"key": {"n": 70000, "day": "2026-03-01", "region": "south"}, "outcome": "left_only"}]
    assert (outcome.counts["outcomes"], outcome.counts["repeats"]) == ({"matched": 2, "left_only": 1}, 1)
    assert [line["reason"] for line in lines_of(folder, "typed", "set_aside")] == ["too_precise", "not_a_date"]


@pytest.mark.parametrize("unfit", [[], [10**20]])
def test_a_row_that_two_texts_find_is_one_row(watch, unfit):
    outcome = watch("spelt", ["7", *unfit, "007", "7.0"])
    assert outcome.counts["outcomes"] == {"matched": 1, "absent": 2 + len(unfit)}


def test_sqlite_cells_are_found_and_read_in_whatever_type_they_have(watch, folder):
    for side, cell in (("left", 1.234), ("right", "1234")):
        rows = [("A-7", 1.5), (b"\xab", 1), (7, cell), ("1e+20" if side == "right" else 1e20, "2,5" if side == "right" else 2.5)]
        execute(folder, side, "insert into loose values (?, ?, 1)", *rows)
    outcome = watch("loose", ["A-7", "ab", 7, "1e+20"])
    assert (list(outcome.by_key), outcome.counts["outcomes"]) == ([7], {"matched": 3, "different": 1})


def test_a_row_that_makes_a_query_fail_holds_up_no_other(watch, folder):
    execute(folder, "left", "insert into loose values (1, 1, 'pin-1'), (2, 1, cast(x'70696e2dff' as text)), (3, 1, 1)")
    outcome = watch("loose", [1, 2, 3])
    assert (list(outcome.by_key), outcome.counts["pending"], "pin-" in outcome.err) == ([3], 0, False)
    assert [(line["key"]["id"], line["reason"]) for line in lines_of(folder, "loose", "set_aside")] == [
        (key, "unreadable_row") for key in "12"
    ]
    assert watch("zoned", ["9999-12-31 23:59:59"]).counts["set_aside"] == 1


def test_a_record_that_changes_again_gets_a_whole_delay_again(watch, folder, monkeypatch):
    receive, look, now, looks = Pipe.receive, Checker.look, time.monotonic, []

    def with_an_old_message(self, *arguments):
        messages = receive(self, *arguments)
        for message in messages[:1]:
            message.age = 60
        return messages

    def catching_up_after_ten_seconds(self, keys):
        looks.append(time.monotonic())
        if looks[-1] > looks[0] + 10:
            execute(folder, "right", "update items set cents = 100 where id = 'different'")
        return look(self, keys)

    waits = []
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(waits))
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(Pipe, "receive", with_an_old_message)
    monkeypatch.setattr(Checker, "look", catching_up_after_ten_seconds)
    outcome = watch("shop", ["different", "different"], "--delay", 15)
    assert (outcome.status, outcome.findings, outcome.counts["pending"]) == (0, [], 0)


def test_a_bad_message_is_set_aside_with_its_reason(watch, folder):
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
    set_aside = {line["place"]: line for line in lines_of(folder, "shop", "set_aside")}
    assert [set_aside[f"line {at}"]["reason"] for at in range(1, len(bad) + 1)] == [reason for _, reason in bad]
    assert (outcome.status, outcome.counts["outcomes"], set_aside["line 1"]["message"]) == (
        1,
        {"matched": 1, "absent": 1},
        "{oops",
    )


def test_a_sensitive_value_is_nowhere(watch, folder):
    outcome = watch("masked", ["secret", b'{"note": "pin-4711"}'], "--repair")
    assert outcome.by_key["secret"]["fields"]["note"]["left_value"] == "***"
    assert "it is sensitive" in outcome.by_key["secret"]["repair"]["reason"]
    assert "pin-" not in outcome.out + outcome.err + (folder / "tieout.duckdb.watch/masked.jsonl").read_text()


def test_columns_that_move_are_found_by_name(watch, folder):
    execute(folder, "right", "alter table items drop column spare")
    assert watch("shop", ["matched"]).counts["outcomes"] == {"matched": 1}
    execute(folder, "right", "alter table items drop column note")
    watch("shop", ["matched"]).fails_with("the column note has changed or gone")


def test_a_disagreement_that_is_gone_at_the_second_look_is_not_reported(watch, folder, monkeypatch):
    look = Checker.look

    def look_and_catch_up(self, keys):
        verdicts = look(self, keys)
        execute(folder, "right", "update items set cents = 100 where id = 'different'")
        execute(folder, "right", "update items set cents = cents + 1 where id = 'secret'")
        return verdicts

    monkeypatch.setattr(Checker, "look", look_and_catch_up)
    outcome = watch("shop", ["different", "secret"], "--repair")
    assert (repairs(outcome), outcome.counts["outcomes"]) == (
        {"secret": "withheld still_changing"},
        {"matched": 1, "different": 1},
    )


def test_lookups_are_batched_and_limited(watch, monkeypatch):
    now, waits = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(waits))
    monkeypatch.setattr(time, "sleep", waits.append)
    assert watch("shop", [f"k{at}" for at in range(30)], "--batch-size", 10, "--max-queries", 0.01).counts["checked"] == 30
    assert round(sum(waits), -2) == 200


def test_a_record_that_is_not_final_is_left_for_later(watch, folder):
    final = ["--final", "status <> 'pending'"]
    first = watch("shop", ["pending", "matched"], *final)
    assert (first.status, first.findings, first.counts["pending"]) == (1, [], 1)
    execute(folder, "left", "update items set status = 'paid' where id = 'pending'")
    assert list(watch("shop", [], *final).by_key) == ["pending"]
    assert watch("shop", []).counts["received"] == 0
    assert watch("shop", ["matched"], "--final", "false", "--final-within", 0).counts["set_aside"] == 1


def test_repair_follows_the_plans_guards_and_checks_again(watch, folder):
    add_orders(folder, "left", ["unlucky"], "13.00")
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
        folder, "right", "select id, cents, status from items where id in ('accepted', 'different', 'right_only', ?)", [ODD]
    )
    assert sorted(rows) == [("accepted", 900, "P"), ("different", 100, "P"), (ODD, 100, "P"), ("right_only", 100, "P")]
    deleting = watch("shop", ["right_only"], "--repair", "--allow-deletes")
    assert (deleting.status, repairs(deleting)) == (0, {"right_only": "delete write absent"})
    record = json.loads((folder / "tieout.duckdb.repairs.jsonl").read_text().splitlines()[-2])
    assert (record["values_before"]["amount"], record["watch_id"]) == ("1.00", deleting.counts["watch_id"])


def test_repair_takes_its_truth_from_the_plan_and_rests_in_a_migration(watch, folder):
    assert repairs(watch("moving", ["different"], "--repair")) == {"different": "withheld migration"}
    assert repairs(watch("masked", ["different"], "--repair")) == {"different": "update write matched"}
    assert execute(folder, "left", "select amount from items where id = 'different'") == [("9.00",)]


@pytest.mark.parametrize(("good", "bad", "written"), [(0, 10, 10), (0, 11, 0), (270, 30, 30), (269, 31, 0)])
def test_repair_stops_when_too_many_are_bad(watch, folder, good, bad, written):
    keys = [f"k{at}" for at in range(good + bad)]
    add_orders(folder, "left", keys)
    add_orders(folder, "right", [*keys[:good], "filler"])
    outcome = watch("shop", keys, "--repair")
    assert (len(outcome.findings), execute(folder, "right", "select count(*) from items where id like 'k%'")) == (
        bad,
        [(good + written,)],
    )
    assert ("repairs have stopped" in outcome.err) == (not written)


def test_the_window_counts_each_judged_key_once(watch, folder):
    outcome = watch("shop", [*["duplicate_key"] * 12, "left_only"], "--repair", "--batch-size", 1, "--max-bad", 2)
    assert repairs(outcome)["left_only"] == "insert write matched"
    add_orders(folder, "left", [f"k{at}" for at in range(500)])
    outcome = watch("shop", [f"k{at}" for at in range(999)], "--repair", "--final", "id like 'k1_' or id = 'k1'")
    assert set(repairs(outcome).values()) == {"withheld too_many_bad"}


def test_deletes_stay_within_the_plans_limit(watch):
    outcome = watch("masked", ["left_only", "pending"], "--repair", "--allow-deletes", "--batch-size", 1)
    assert repairs(outcome) == {"left_only": "delete write absent", "pending": "withheld too_many_deletes"}


def test_a_burst_of_bad_records_stops_repair_though_good_ones_follow(watch, folder):
    add_orders(folder, "left", [f"k{at}" for at in range(200)])
    outcome = watch("shop", [f"k{at}" for at in range(1500)], "--repair", "--batch-size", 250)
    assert set(repairs(outcome).values()) == {"withheld too_many_bad"}


@pytest.mark.slow
def test_a_late_write_is_not_reported_and_the_warehouse_stays_free(folder):
    with watching(folder, "shop", "--stdin", "--delay", 2) as watcher:
        with closing(sqlite3.connect(folder / "left.sqlite")) as lock:
            lock.execute("begin exclusive")
            watcher.send("left_only", "different")
            execute(folder, "right", "update items set cents = 100 where id = 'different'")
        watcher.wait_for(checked=2)
        assert [finding["key"]["id"] for finding in watcher.findings] == ["left_only"]

        model = folder / "models/shop__compared.sql"
        model.write_text(model.read_text().replace("0.01", "0"))
        process, _ = run_dbt(folder, "build", "--select", "+shop__compared")
        assert process.returncode == 0, process.stdout
        watcher.send("tolerated")
        assert (watcher.end(), watcher.findings[-1]["key"]) == (1, {"id": "tolerated"})


def test_a_source_that_is_down_is_waited_for_in_bounded_memory(folder):
    with watching(folder, "shop", "--stdin", "--delay", 0, "--max-pending", 10) as watcher:
        (folder / "right.sqlite").rename(folder / "away")
        watcher.send(*["matched"] * 10)
        watcher.wait_for(state="waiting")
        watcher.send(*["tolerated"] * 10)
        time.sleep(0.5)
        (folder / "away").rename(folder / "right.sqlite")
        assert (watcher.end(), watcher.findings, watcher.counts["outcomes"]) == (0, [], {"matched": 2})
        assert [tally["received"] for tally in lines_of(folder, "shop", "counts") if tally["checked"] == 1] == [10]


def test_sigterm_finishes_the_batch_and_keeps_what_still_waits(watch, folder):
    with watching(folder, "shop", "--stdin", "--delay", 0, "--recheck", 2) as watcher:
        watcher.send("left_only", "matched")
        watcher.wait_for(checked=1)
        assert (watcher.stop(), len(watcher.findings), watcher.counts["pending"]) == (1, 1, 0)
    with watching(folder, "shop", "--stdin", "--delay", 600) as watcher:
        watcher.send("different", None)
        watcher.wait_for(set_aside=1)
        watcher.stop()
        assert (watcher.findings, watcher.counts["pending"], watcher.counts["state"]) == ([], 1, "stopped")
    assert list(watch("shop", []).by_key) == ["different"]


def watched(tieout):
    checks = json.loads(tieout("report", "shop", "--json").out)["checks"]
    return next((check for check in checks if check["kind"] == "watch"), None)


def test_the_report_follows_findings_until_a_full_build(watch, tieout, folder):
    assert watched(tieout) is None
    watch("shop", ["nowhere"])
    assert watched(tieout)["verdict"] == "unchecked"
    watch("shop", ["matched", "accepted"])
    assert watched(tieout)["verdict"] == "balanced"
    watch("shop", ["left_only", "different", ODD, b"oops"])
    with (folder / "tieout.duckdb.watch/shop.jsonl").open("a") as log:
        log.write('{"event": "cleared", "key": {"id": "diff')
    add_orders(folder, "right", ["left_only"])
    watch("shop", ["left_only"])
    watch("shop", ["different"], "--repair")
    check = watched(tieout)
    assert (check["verdict"], check["reasons"]) == ("differed", {"not_json": 1})
    assert check["counts"]["findings"] == {"accepted": 1, "cleared": 1, "open": 1, "repaired": 1}
    shown = tieout("report", "shop", "--html", "report.html", "--xlsx", "report.xlsx")
    assert "received 9 = 8 checked + 1 set_aside" in shown.out
    assert "odd" in (folder / "report.html").read_text() and "odd" not in shown.out
    assert any(name.endswith(" Findings") for name in openpyxl.load_workbook(folder / "report.xlsx").sheetnames)
    tieout("report", "shop", "--html", "report.html", "--counts-only")
    assert "odd" not in (folder / "report.html").read_text()

    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/watch.md").read_text(), re.DOTALL)[1]
    found = duckdb.sql(query.replace("warehouse.duckdb.watch/orders", "tieout.duckdb.watch/shop")).fetchall()
    assert [json.loads(row[0])["id"] for row in found] == [ODD]
    run_dbt(folder, "build", "--select", "+shop__compared")
    assert watched(tieout) is None


@pytest.mark.parametrize(
    ("changes", "minutes_ago", "verdict"),
    [({}, 0, "balanced"), ({}, 6, "stale"), ({"state": "waiting"}, 0, "unchecked"), ({"received": 2}, 0, "broke")],
)
def test_a_watcher_that_is_silent_or_waits_does_not_pass(watch, tieout, folder, changes, minutes_ago, verdict):
    at = datetime.datetime.now(datetime.UTC) - datetime.timedelta(minutes=minutes_ago)
    line = watch("shop", ["matched"]).counts | {"state": "running", "at": f"{at:%F %T.%f}"} | changes
    (folder / "tieout.duckdb.watch/shop.jsonl").write_text(json.dumps(line) + "\n")
    assert watched(tieout)["verdict"] == verdict
