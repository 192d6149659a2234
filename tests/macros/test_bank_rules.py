"""The bank rules, the suggestions and the statement, on each engine, and the rule options that they use."""

import datetime
import random
from collections import defaultdict
from decimal import Decimal

import pytest
import yaml

from support.engines import ENGINES_AT_LENGTH, build_in_turn, on_engine, port_of
from support.project import CASES, call, ref, table
from tieout.base.errors import TieoutError

BANK = yaml.safe_load((CASES / "bank.yml").read_text())
COLUMNS = dict.fromkeys(["account", "id", "name", "reference", "memo"], "text") | {
    "day": "date",
    "amount": "decimal(9,2)",
}
OPTIONS = {"id": "id", "amount": "amount", "date": "day", "as_of": "2026-03-31"}
TEXTS = {"text": {"left": ["name", "memo"], "right": "name"}, "reference": {"left": "reference"}}
ONE_ACCOUNT = "texts that point to other counterparties"


def rows_of(side, cases):
    for case in cases:
        for place, (day, amount, *texts) in enumerate(case[side], 1):
            date = datetime.date(2026, 2, 28) + datetime.timedelta(day)
            texts = [*(text or None for text in texts), None, None, None][:3]
            yield [case["name"], f"{case['name']}/{'L' if side == 'books' else 'B'}{place}", *texts, date, amount]


def grouped(rows, group, words):
    """By case: the rows of each group, as in 'L1 L2 B1', with their rule or reason."""
    members, cases = defaultdict(list), defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row["side"], row["id"])):
        members[row["account"], row[group], row[words]].append(row["id"].rpartition("/")[2])
    for (case, _, said), ids in members.items():
        cases[case][" ".join(ids)] = said
    return cases


@pytest.fixture(scope="module", params=ENGINES_AT_LENGTH)
def built(request, tmp_path_factory):
    engine = request.param
    port = port_of(request, engine)
    project = on_engine(tmp_path_factory.mktemp(engine), engine, port, schema="bank")
    for side in ("books", "bank"):
        project.model(f"{side}_text", table(COLUMNS, list(rows_of(side, BANK))))
    project.model(
        "x__matched", call("match", ref("books_text"), ref("bank_text"), by="account", rules="bank", **OPTIONS, **TEXTS)
    )
    for result in ("matches", "open_items", "suggestions", "summary", "journal"):
        project.model(result, call(result, ref("x__matched")))
    project.model("of_many", call("bank_reconciliation", ref("x__matched")))
    own = dict.fromkeys(("left", "right"), f"account = '{ONE_ACCOUNT}'")
    rules = [{"name": "name", "similar": True}]
    project.model(
        "one__matched", call("match", ref("books_text"), ref("bank_text"), where=own, rules=rules, **OPTIONS, **TEXTS)
    )
    balances = {"opening": {"left": 1000}, "closing": {"right": "1118.00"}}
    project.model("bank_reconciliation", call("bank_reconciliation", ref("one__matched"), **balances))
    project.tests("summary", conserved=("conservation", {"outputs": [ref("matches"), ref("open_items")]}))
    project.tests("bank_reconciliation", ties=("balances", {}))
    ((results, tables),) = build_in_turn(project, [{}], "_text$|__matched")
    assert {
        name: result["message"] for name, result in results.items() if result["status"] not in ("success", "pass")
    } == {}
    return tables


@pytest.mark.parametrize("case", BANK, ids=[case["name"] for case in BANK])
def test_a_case(built, case):
    assert grouped(built["matches"], "match_id", "rule")[case["name"]] == case.get("matches", {})
    first = grouped([row for row in built["suggestions"] if row["rank"] == "1"], "suggestion_id", "why")[case["name"]]
    for members, words in case.get("first", {}).items():
        assert words in first[members]


def test_the_statement_and_its_journal(built):
    assert built["of_many"] == []
    assert {row["line"]: Decimal(row["amount"]) for row in built["bank_reconciliation"] if Decimal(row["amount"])} == {
        "bank_balance": 1118,
        "deposits_in_transit": 229,
        "outstanding_payments": -12,
        "adjusted_bank_balance": 1335,
        "book_balance": 1217,
        "fees": -12,
        "other_receipts": 130,
        "adjusted_book_balance": 1335,
    }
    assert {row["name"] for row in built["open_items"] if row["account"] == ONE_ACCOUNT} >= {
        "SERVICE CHARGE",
        "Fennel Supply Inc.",
    }
    entries = defaultdict(Decimal)
    for row in built["journal"]:
        entries[row["entry"]] += Decimal(row["debit"] or 0) - Decimal(row["credit"] or 0)
    assert set(entries.values()) == {0}


@pytest.fixture
def match(scratch):
    def run(books, bank, rules, shuffle=None, **options):
        case = {"name": "x", "books": books, "bank": bank}
        for side in ("books", "bank"):
            rows = list(rows_of(side, [case]))
            random.Random(shuffle).shuffle(rows)
            scratch.rows(f"create or replace table {side} ({', '.join(map(' '.join, COLUMNS.items()))})")
            scratch.connection.executemany(f"insert into {side} values (?, ?, ?, ?, ?, ?, ?)", rows)
        sides = scratch.source("books"), scratch.source("bank")
        scratch.build(
            "matches", "matches", scratch.build("matched", "match", *sides, rules=rules, **OPTIONS, **options)
        )
        return set(grouped(scratch.records("select 'x' as account, * from matches"), "match_id", "rule")["x"])

    return run


@pytest.mark.parametrize("seed", range(6))
def test_a_pair_of_bounds_against_every_pair_of_rows(match, seed):
    rng = random.Random(seed)
    books, bank = ([[rng.randint(1, 28), rng.choice([1, 2, 3, 4])] for _ in range(12)] for _ in range(2))
    least = rng.randint(-3, 3)
    most = least + rng.randint(0, 4)
    fits = [
        (left, right)
        for left, (written, amount) in enumerate(books, 1)
        for right, (cleared, other) in enumerate(bank, 1)
        if amount == other and least <= cleared - written <= most
    ]
    lefts, rights = [left for left, _ in fits], [right for _, right in fits]
    alone = {f"L{left} B{right}" for left, right in fits if lefts.count(left) == rights.count(right) == 1}
    rule = {"name": "r", "within": [f"{least} days", f"{most} days"]}
    assert match(books, bank, [rule], seed) == alone
    picked = match(books, bank, [rule | {"pick": "oldest"}], seed)
    assert alone <= picked <= {f"L{left} B{right}" for left, right in fits}


def test_options_need_no_text(match):
    books, bank = [[2, 5, "Ash Tree Ltd"], [2, 5, "Oak Hill Ltd"], [3, -5, "Oak Hill Ltd"]], [[3, 5, "ACH ASH TRE"]]
    assert match(books, bank, [{"name": "r", "similar": {"left": "name", "right": "name"}}]) == {"L1 B1"}
    assert match(books, bank, [{"name": "r", "where": {"left": "name like 'Oak%'"}}]) == {"L2 B1"}
    assert match(books, bank, [{"name": "r", "offset": "left", "on": "name"}]) == {"L2 L3"}
    assert match(books, bank, [{"name": "r", "offset": "right", "on": "name"}]) == set()


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("bank", "text is missing"),
        ([{"name": "r", "similar": True}], "match given a text"),
        ([{"name": "r", "within": ["3 days", "1 day"]}], "the least and the most"),
        ([{"name": "r", "within": ["1 day", "3 business days"]}], "in one unit"),
        ([{"name": "r", "all_but": 1}], "in a rule with per"),
        ([{"name": "r", "where": {"lfet": "true"}}], "has no option 'lfet'"),
    ],
)
def test_a_mistake_in_a_rule(match, rules, words):
    with pytest.raises(TieoutError, match=words):
        match([[2, 5]], [[2, 5]], rules)
