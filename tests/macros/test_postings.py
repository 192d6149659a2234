"""The journal's entries are recognised once they are posted, and nothing else is taken for one. On each engine."""

import datetime
from decimal import Decimal

import pytest
import yaml

from support.engines import ENGINES_AT_LENGTH, SERVERS_AT_LENGTH, build_in_turn, on_engine, port_of
from support.project import CASES, call, ref, table

POSTINGS = yaml.safe_load((CASES / "postings.yml").read_text())
COLUMNS = {
    **dict.fromkeys(["account", "id", "name", "reference", "memo"], "text"),
    "day": "date",
    "amount": "decimal(9,2)",
}
DECIDED = [
    "action",
    "left_id",
    "left_amount",
    "right_id",
    "right_amount",
    "reason",
    "prepared_by",
    "approved_by",
    "decided_on",
]
DECISIONS = "decisions=" + ref("decided_text")
OPTIONS = {"id": "id", "amount": "amount", "date": "day", "rules": "bank"} | {
    "text": {"left": ["name", "memo"], "right": "name"},
    "reference": {"left": "reference"},
}


def rows_of(side, cases):
    for case in cases:
        for place, (day, amount, *texts) in enumerate(case[side], 1):
            date = datetime.date(2026, 2, 28) + datetime.timedelta(day)
            texts = [*(text or None for text in texts), None, None, None][:3]
            yield [case["name"], f"{case['name']}/{'L' if side == 'books' else 'B'}{place}", *texts, date, amount]


def decisions_of(cases, action="write_off", key="decided"):
    """Made in April, with no word of the month that they are for."""
    for case in cases:
        for left, right in case.get(key, []):
            rows = [f"{case['name']}/L{left}", case["books"][left - 1][1], f"{case['name']}/B{right}"]
            yield [action, *map(str, [*rows, case["bank"][right - 1][1]]), "seen", "one", "two", "2026-04-03"]


def tables_of(project):
    ((results, tables),) = build_in_turn(project, [{}], "_text$|__matched")
    failed = [each["message"] for each in results.values() if each["status"] not in ("success", "pass")]
    assert not failed, "\n".join(filter(None, failed))
    return tables


@pytest.fixture(scope="module", params=ENGINES_AT_LENGTH)
def built(request, tmp_path_factory):
    project = on_engine(
        tmp_path_factory.mktemp(request.param), request.param, port_of(request, request.param), "posted"
    )
    for side in ("books", "bank"):
        project.model(f"{side}_text", table(COLUMNS, list(rows_of(side, POSTINGS))))
    project.model("decided_text", table(dict.fromkeys(DECIDED, "text"), list(decisions_of(POSTINGS))))
    options = OPTIONS | {"by": "account", "as_of": "2026-03-31"}
    project.model("x__matched", call("match", ref("books_text"), ref("bank_text"), DECISIONS, **options))
    for result in ("matches", "open_items", "write_offs", "summary", "journal"):
        project.model(result, call(result, ref("x__matched")))
    outputs = [ref("matches"), ref("open_items"), ref("write_offs")]
    project.tests("summary", conserved=("conservation", {"outputs": outputs}))
    return tables_of(project)


@pytest.mark.parametrize("case", POSTINGS, ids=[case["name"] for case in POSTINGS])
def test_what_is_left_to_book(built, case):
    legs = [row for row in built["journal"] if (row["by_account"], row["account"]) == (case["name"], "Bank")]
    amounts = [Decimal(row["debit"] or 0) - Decimal(row["credit"] or 0) for row in legs]
    assert sorted(amounts) == sorted(Decimal(str(amount)) for amount in case.get("journal", []))
    assert all(case.get("about", "") in row["description"] for row in legs)
    # An entry that only waits for a suggestion's answer has not been recognised.
    assert legs or not [row for row in built["open_items"] if row["account"] == case["name"]]


@pytest.mark.parametrize("engine", [pytest.param("duckdb", marks=pytest.mark.slow), *SERVERS_AT_LENGTH])
def test_a_posting_in_the_closed_month_and_a_refusal_reach_the_next(engine, request, tmp_path):
    march = {
        "name": "x",
        "books": [[2, 400, "Blue Door Cafe"]],
        "bank": [[3, 400, "JKM HOLDINGS"], [30, -30, "SERVICE CHARGE"], [31, 2, "INTEREST"]],
        "refused": [[1, 1]],
    }
    april = {"name": "x", "books": [[35, -5, "Oak Hill"]], "bank": [[36, -5, "OAK HILL"]]}
    project = on_engine(tmp_path, engine, port_of(request, engine), "reposted")
    for name, month in (("march", march), ("april", april)):
        for side in ("books", "bank"):
            project.model(f"{name}_{side}_text", table(COLUMNS, list(rows_of(side, [month]))))
    refusals = list(decisions_of([march], "not_a_match", "refused"))
    project.model("decided_text", table(dict.fromkeys(DECIDED, "text"), refusals))
    for name, books, bank, day, more in (
        ("march", (0, 400), (0, 372), "2026-03-31", DECISIONS),
        ("april", (372, 367), (372, 367), "2026-04-30", "carried=" + ref("march_closing")),
    ):
        balances = {each: {"left": books[n], "right": bank[n]} for n, each in enumerate(("opening", "closing"))}
        sides, matched = (ref(f"{name}_{side}_text") for side in ("books", "bank")), ref(f"{name}__matched")
        project.model(f"{name}__matched", call("match", *sides, more, as_of=day, **OPTIONS, **balances))
        project.model(f"{name}_statement", call("bank_reconciliation", matched))
        project.model(f"{name}_closing", call("closing", ref(f"{name}_statement")))
        for result in ("summary", "suggestions", "journal"):
            project.model(f"{name}_{result}", call(result, matched))
        project.tests(f"{name}_statement", **{f"{name}_ties": ("balances", {})})
        project.tests(f"{name}_summary", **{f"{name}_conserved": ("conservation", {})})
    tables = tables_of(project)
    assert (tables["march_suggestions"], tables["april_suggestions"]) == ([], [])
    assert {row["description"] for row in tables["april_journal"]} == {"JKM HOLDINGS"}
    assert [row["status"] for row in tables["april_closing"]].count("refused") == 2
