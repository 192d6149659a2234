"""The stage ledger and dispositions on DuckDB. test_engines.py holds the cases that run on every engine."""

import json
import random
from collections import Counter

import pytest

from tieout.errors import TieoutError


def ledger(scratch, *stages, **options):
    relations = [scratch.source(name) for name in "abc"[: len(stages)]]
    stages = [{"model": relation, **stage} for relation, stage in zip(relations, stages, strict=True)]
    return scratch.build("ledger", "stage_ledger", stages=stages, **options)


def dispositions(scratch, **options):
    return scratch.build("batches", "dispositions", scratch.source("a"), scratch.source("b"), **options)


@pytest.mark.parametrize("seed", range(8))
def test_rows_in_are_rows_out_plus_removed_less_added(scratch, seed):
    rng = random.Random(seed)
    tables = {name: [(rng.choice(["a", "b", "c", " "]), rng.choice("123")) for _ in range(rng.randint(1, 14))] for name in "ab"}
    for name, rows in tables.items():
        scratch.rows(f"create table {name} as select id, n::integer as n from (values {', '.join(map(str, rows))}) as t (id, n)")
    stage = {"drop_repeats": seed % 2 == 0, "drop": {"ones": "n = 1"}, "fan_out": {"split": "n - 1"} if seed % 3 else {}}
    built = ledger(scratch, {}, stage, key="id", total="n")
    rows = Counter(tables["a"])
    for action, content, new_value in scratch.rows(
        f"select action, content, new_value from {scratch.build('t', 'audit_trail', built)}"
    ):
        row = tuple(json.loads(content).values())
        rows[row] += 1 if action == "added" else -1
        rows[row[0], new_value] += action == "changed"
    assert rows == Counter(tables["b"])
    assert scratch.rows("select unexplained = unexplained_removed - unexplained_added from ledger") == [(True,)] * 2


@pytest.mark.parametrize("tampering", ["insert into b values (3, 0)", "update a set n = 9", "delete from trail"])
def test_conservation_recounts_a_ledger(scratch, tampering):
    scratch.rows("create table a as from (values (1, 1), (2, 2)) as t (id, n); create table b as from a where id = 1")
    built = ledger(scratch, {}, {"drop": {"two": "id = 2"}}, key="id", total="n")
    trail = scratch.build("trail", "audit_trail", built)
    assert scratch.test("conservation", built, outputs=[trail]) == []
    scratch.rows(tampering)
    assert scratch.test("conservation", built, outputs=[trail])


def test_conservation_recounts_dispositions(scratch):
    scratch.rows("create table a as select 1 as id; create table b as from a")
    built = dispositions(scratch, key="id")
    assert scratch.test("conservation", built) == []
    scratch.rows("insert into a values (2)")
    assert scratch.test("conservation", built) == [("records received", "2", "1")]


def test_nothing_to_account_for_is_no_pass(scratch):
    scratch.rows("create table a (id integer); create table b as from a")
    assert scratch.test("conservation", ledger(scratch, {}, {}))
    batches = dispositions(scratch, key="id")
    assert scratch.rows(f"select id, problem from {scratch.build('review', 'unaccounted', batches)}") == []
    assert scratch.test("conservation", batches)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda scratch: ledger(scratch, {}), "two or more"),
        (lambda scratch: ledger(scratch, {}, {"drops": {}}), "Did you mean 'drop'"),
        (lambda scratch: ledger(scratch, {"drop_repeats": True}, {}), "is the first"),
        (lambda scratch: ledger(scratch, {}, {}, key="idd"), "which a lacks. Did you mean 'id'"),
        (lambda scratch: ledger(scratch, {}, {"changes": {"id": ""}}), "the reason for the change"),
        (lambda scratch: dispositions(scratch), "identify a record"),
        (lambda scratch: dispositions(scratch, key="id"), "integer in one input and text in another"),
    ],
)
def test_mistakes(scratch, build, message):
    scratch.rows("create table a as select 1 as id; create table b as select '1' as id")
    with pytest.raises(TieoutError, match=message):
        build(scratch)
