"""The stage ledger and dispositions on DuckDB. test_engines.py holds the cases that run on every engine."""

import json
import random
from collections import Counter

import pytest

from tieout.base.errors import TieoutError


def ledger(scratch, *stages, **options):
    relations = [scratch.source(name) for name in "abc"[: len(stages)]]
    stages = [{"model": relation, **stage} for relation, stage in zip(relations, stages, strict=True)]
    return scratch.build("ledger", "stage_ledger", stages=stages, **options)


def dispositions(scratch, **options):
    return scratch.build("batches", "dispositions", scratch.source("a"), scratch.source("b"), **options)


@pytest.mark.parametrize("seed", range(8))
def test_rows_in_are_rows_out_plus_removed_less_added(scratch, seed):
    rng = random.Random(seed)
    tables = {
        name: [(rng.choice(["a", "b", "c", " "]), rng.choice("123")) for _ in range(rng.randint(1, 14))]
        for name in "ab"
    }
    for name, rows in tables.items():
        scratch.rows(
            f"create table {name} as select id, n::integer as n from (values {', '.join(map(str, rows))}) as t (id, n)"
        )
    stage = {
        "drop_repeats": seed % 2 == 0,
        "drop": {"ones": "n = 1"},
        "fan_out": {"split": "n - 1"} if seed % 3 else {},
    }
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


def declared(scratch, number, **options):
    # Scratch takes a model's parents from its positional arguments, and a number is none.
    committed = scratch.source("b")
    scratch.macros.namespace.declaring = lambda exits, **named: scratch.macros.text(
        "dispositions", number, exits, **named
    )
    return scratch.build("batches", "declaring", committed, key="id", **options)


@pytest.mark.parametrize(
    ("number", "exits", "batches", "problems"),
    [
        (2, "(1, 'mon'), (2, 'mon')", [("mon", 2, 0, True)], []),
        (3, "(1, 'mon'), (2, 'mon')", [("mon", 3, 1, False)], []),
        (2, "(1, 'mon'), (1, 'mon')", [("mon", 2, 0, False)], [("several_exits",)]),
        (
            2,
            "(1, 'mon'), (2, 'tue')",
            [("mon", 0, -1, False), ("tue", 0, -1, False), (None, 2, 2, False)],
            [("several_batches",)],
        ),
        (2, "(0, 'mon')", [(None, 2, 2, False)], []),
    ],
)
def test_received_as_a_number(scratch, number, exits, batches, problems):
    scratch.rows(f"create table b as from (values {exits}) as t (id, night) where id > 0")
    built = declared(scratch, number, batch="night")
    review = scratch.build("review", "unaccounted", built)
    assert scratch.rows("select batch_id, records_in, unaccounted, balanced from batches order by 1") == batches
    assert scratch.rows("select problem from review") == problems
    assert (scratch.test("conservation", built, outputs=[review]) == []) == batches[0][-1]


def test_a_declared_nothing_is_no_pass(scratch):
    scratch.rows("create table b (id integer)")
    assert scratch.test("conservation", declared(scratch, 0)) == [("whether there is a record", "0", "1")]


@pytest.mark.parametrize("counts", ["('tue', null)", "('tue', 1), ('tue', -1)"])
def test_a_batch_with_no_usable_count_does_not_balance(scratch, counts):
    scratch.rows(f"create table a as from (values ('mon', 1), {counts}) as t (night, n)")
    scratch.rows("create table b as select 1 as id, 'mon' as night")
    review = scratch.build("review", "unaccounted", dispositions(scratch, key="id", batch="night", count="n"))
    assert scratch.rows("select batch_id from batches where not balanced") == [("tue",)]
    assert scratch.rows(f"select batch_id, problem from {review}") == [("tue", "no_count")]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda scratch: ledger(scratch, {}), "two or more"),
        (lambda scratch: ledger(scratch, {}, {"drops": {}}), "Did you mean 'drop'"),
        (lambda scratch: ledger(scratch, {"drop_repeats": True}, {}), "is the first"),
        (lambda scratch: ledger(scratch, {}, {}, key="idd"), "which a lacks. Did you mean 'id'"),
        (lambda scratch: ledger(scratch, {}, {"changes": {"id": ""}}), "the reason for the change"),
        (lambda scratch: ledger(scratch, {}, {"drop": {"unexplained": "true"}}), "word for no rule"),
        (lambda scratch: ledger(scratch, {}, {"changes": {"id": "unexplained"}}), "the reason for the change"),
        (lambda scratch: declared(scratch, 1.5), "whole number of records"),
        (lambda scratch: declared(scratch, -1), "whole number of records"),
        (lambda scratch: declared(scratch, 1, count="n"), "left out where received is a number"),
        (lambda scratch: dispositions(scratch), "identify a record"),
        (lambda scratch: dispositions(scratch, key="id"), "integer in one input and text in another"),
    ],
)
def test_mistakes(scratch, build, message):
    scratch.rows("create table a as select 1 as id; create table b as select '1' as id")
    with pytest.raises(TieoutError, match=message):
        build(scratch)
