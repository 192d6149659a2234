"""A running balance, against an oracle that tries every order."""

import itertools
import json
import random
from decimal import Decimal
from typing import NamedTuple

import pytest

from support.engines import ENGINES_AT_LENGTH, on_engine, port_of

CENTS = {"scale": 2}


class Line(NamedTuple):
    day: int
    amount: int
    balance: int | None
    file: str = "a"


def query_of(lines, *, is_table=False):
    values = ", ".join(
        f"(date '2026-03-{line.day + 1:02}', '{line.file}', {'null' if is_table else row}, {line.amount}, "
        f"{'null' if line.balance is None else line.balance}, 'row {row}')"
        for row, line in enumerate(lines, 1)
    )
    return f"""
        select d as _when, f as _file, cast(r as integer) as _row, cast(a as decimal(18, 2)) as _amount,
            cast(b as decimal(18, 2)) as _balance, p as _place
        from (values {values}) as v (d, f, r, a, b, p)"""


@pytest.fixture
def follow(scratch):
    return lambda lines, **how: scratch.macros.namespace["_followed_balance"](query_of(lines, **how), CENTS)


def chain(opening, *moves):
    balances = itertools.accumulate(amount for _, amount in moves)
    return [Line(day, amount, opening + total) for (day, amount), total in zip(moves, balances, strict=True)]


def days_of(lines):
    return [
        list(rows) for _, rows in itertools.groupby(sorted(lines, key=lambda line: line.day), lambda line: line.day)
    ]


def openings_by_trial(lines):
    """Of every order of each day's rows."""
    possible, earlier = None, 0
    for rows in days_of(lines):
        starts = set()
        for order in itertools.permutations(rows):
            totals = itertools.accumulate(line.amount for line in order)
            implied = {line.balance - total - earlier for line, total in zip(order, totals, strict=True)}
            starts |= implied if len(implied) == 1 else set()
        possible = starts if possible is None else possible & starts
        earlier += sum(line.amount for line in rows)
    return possible


ORDERS = {
    "oldest first": lambda lines, _: lines,
    "newest first": lambda lines, _: lines[::-1],
    "days rise, rows fall": lambda lines, _: [line for rows in days_of(lines) for line in rows[::-1]],
    "days fall, rows rise": lambda lines, _: [line for rows in days_of(lines)[::-1] for line in rows],
    "shuffled": lambda lines, dice: dice.sample(lines, len(lines)),
    "two files": lambda lines, _: [line._replace(file="b") for line in lines[:4]] + lines[4:][::-1],
}
STYLES = {
    "each row": lambda rows: rows,
    "last row": lambda rows: [line._replace(balance=None) for line in rows[:-1]] + rows[-1:],
    "repeated": lambda rows: [line._replace(balance=rows[-1].balance) for line in rows],
}


def month(dice, amounts):
    days = [day for day in range(dice.randint(3, 5)) for _ in range(dice.randint(1, 4))]
    moves = [(day, dice.choice(amounts)) for day in days]
    if dice.random() < 0.3:
        moves.append((days[-1], -sum(amount for _, amount in moves)))
    return chain(1000, *moves)


def mistakes(lines, at):
    before, line, after = lines[:at], lines[at], lines[at + 1 :]
    yield [*before, line._replace(amount=line.amount + 7), *after]
    if line.amount:
        yield before + after
        yield [*before, line, line, *after]
    if line.balance is not None:
        yield [*before, line._replace(balance=line.balance + 7), *after]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
@pytest.mark.parametrize("style", STYLES)
def test_a_true_chain_passes_in_any_order_and_a_mistake_never(follow, style, seed):
    dice = random.Random(f"{style} {seed}")
    for name, order in ORDERS.items():
        true = month(dice, [0, *dice.sample(range(-90000, 90000), 200)])
        lines = [line for rows in days_of(true) for line in STYLES[style](rows)]
        found = follow(order(lines, dice))
        assert (found["openings"][:1], found["problem"]) == (["1000.00"], None), (name, lines)
        # A lone balance cannot vouch for what comes before it, nor for what follows the last.
        inner = [at for at, line in enumerate(lines) if 0 < line.day < lines[-1].day]
        for wrong in mistakes(lines, dice.choice(range(1, len(lines) - 1) if style == "each row" else inner)):
            found = follow(order(wrong, dice))
            assert found["problem"] and not found["openings"], (name, wrong)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
def test_where_balances_recur_it_agrees_with_the_oracle(follow, seed):
    dice = random.Random(seed)
    for _ in range(5):
        true = month(dice, [-10, 0, 10, 20, -20])
        for lines in (true, *mistakes(true, dice.randrange(len(true)))):
            found = follow(dice.sample(lines, len(lines)), is_table=True)
            if any(len({line.balance for line in rows}) > 1 for rows in days_of(lines)):
                assert set(map(Decimal, found["openings"])) == openings_by_trial(lines), lines
                assert found["openings"] or found["fault"]["stated"] != found["fault"]["found"]


@pytest.mark.parametrize("days", [(2, 5, 10, 12, 20), (2,) * 5])
def test_a_loop_after_a_gap_is_no_part_of_the_chain(follow, days):
    lines = chain(1000, *zip(days, (100, -400, 50, -50, 300), strict=True))
    assert follow(lines)["openings"] == ["1000.00"]
    problem = "The balance does not add up on row 2: it is 750.00 there, but the rows before give 1150.00."
    assert follow([lines[0], *lines[2:4]])["problem"] == problem
    assert days[0] == days[1] or follow([lines[0], *lines[2:]])["problem"] == problem


def test_a_lone_day_that_ends_where_it_began(follow):
    lines = chain(0, *((1, amount) for amount in (10, 20, -30, 10, 5, -15)))
    assert follow(lines)["openings"] == follow(lines[::-1])["openings"] == ["0.00"]
    assert set(follow(lines, is_table=True)["openings"]) == {"0.00", "10.00", "15.00", "30.00"}
    assert all(follow(lines[:lost] + lines[lost + 1 :])["problem"] for lost in range(1, 5))


def test_a_chain_never_runs_against_time(follow):
    assert follow([Line(1, 100, 1100), Line(2, 50, 1000)])["problem"]
    booked = chain(1000, (2, 5), (4, 6), (3, -70), (4, 8), (9, 90), (7, 1), (12, 2))
    assert follow(booked)["openings"] == follow(booked[::-1])["openings"] == ["1000.00"]
    assert "row 5:" in follow(booked[:4] + booked[5:])["problem"]


def test_every_balance_is_checked_and_none_is_made_up(follow):
    assert follow([Line(1, 5, None), Line(2, 6, None)]) == {"openings": [], "stated": 0, "fault": None, "problem": None}
    assert follow([Line(1, 5, 15), Line(1, 0, 99), Line(2, 6, 21)])["problem"]
    assert follow([Line(1, 5, 15), Line(1, 5, 15), Line(2, 6, 21)])["problem"]
    lines = [Line(1, 5, 15), Line(2, 1, 16), Line(2, 20, None), Line(2, 300, 336), Line(3, 4, 340)]
    for is_table in (False, True):
        assert follow(lines, is_table=is_table)["openings"] == ["10.00"]
        assert follow([lines[0], Line(2, 1, 17), *lines[2:]], is_table=is_table)["problem"]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES_AT_LENGTH)
def test_every_engine_follows_it_alike(follow, engine, request, tmp_path):
    true = chain(1000, (1, 100), (1, -400), (1, 0), (2, 50), (2, -50), (2, 7), (3, 293))
    mixed = [true[at] for at in (4, 1, 6, 0, 3, 2, 5)]
    daily = [line for rows in days_of(true) for line in STYLES["repeated"](rows)]
    cases = [(lines, is_table) for lines in (true[::-1], mixed, mixed[:-1], daily) for is_table in (False, True)]
    project = on_engine(tmp_path, engine, port_of(request, engine))
    for number, (lines, is_table) in enumerate(cases):
        found = f"tieout._followed_balance({query_of(lines, is_table=is_table)!r}, {CENTS})"
        project.model(f"case_{number}", f"{{% do print('{number} ' ~ tojson({found})) if execute %}} select 1 as one")
    project.dbt("run")
    for number, (lines, is_table) in enumerate(cases):
        assert f"{number} {json.dumps(follow(lines, is_table=is_table))}" in project.process.stdout
    assert "on row 3: it is 1000.00 there, but the rows before give 993.00" in follow(mixed[:-1])["problem"]
