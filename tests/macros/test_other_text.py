"""Names in columns that no role took."""

import pytest

OPTIONS = {"id": "id", "amount": "amount", "date": "day", "rules": "bank", "text": "memo"}
OTHER = {"other_text": {"left": ["kind", "party"], "right": ["kind", "party"]}}
BOOKS = """
    ('gorse', 1, null, null, 'Fenwick Print'), ('elm', 2, null, 'Sales', 'Elm Properties'),
    ('ash', 3, 'Rent', null, 'Ash Estates'), ('oak', 3, 'Rent', null, 'Oak Holdings'),
    ('fir', 4, 'Fir Tools', null, null), ('yew', 5, 'Yew Tree Inn', null, null), ('box', 6, null, null, 'Box Hill'),
    ('bay', 70, 'Bay Stores', 'Office supplies', null)
"""
BANK = """
    ('gorse', 1, 'GORSE GARAGE', null, null), ('elm', 2, 'ELM PROPERTIES', null, null),
    ('ash', 3, 'ASH ESTATES', null, null), ('oak', 3, 'OAK HOLDINGS', null, null),
    ('fir', 4, 'Thank you', 'Booked', 'Fir Tools'), ('stranger', 5, 'TRANSFER', null, 'Larch Motors'),
    ('rowan', 70, 'ROWAN PAPER', 'Office supplies', null)
"""


@pytest.fixture
def sides(scratch):
    def make(books, bank, day):
        for name, rows in (("books", books), ("bank", bank)):
            scratch.rows(
                f"create or replace table {name} as select *, date '{day}' as day "
                f"from (values {rows}) as given (id, amount, memo, kind, party)"
            )
        return scratch.source("books"), scratch.source("bank")

    return make


def pairs(scratch, matched):
    return scratch.rows(f"select min(_id), max(_id) from {matched} where _match is not null group by _match order by 1")


def test_a_name_counts_in_any_column_and_changes_no_fingerprint(scratch, sides):
    inputs = sides(BOOKS, BANK, "2026-03-30")
    scratch.build("plain", "match", *inputs, as_of="2026-03-31", **OPTIONS)
    scratch.build("matched", "match", *inputs, as_of="2026-03-31", **OPTIONS, **OTHER)
    assert pairs(scratch, "matched") == [(name, name) for name in ("ash", "elm", "fir", "oak")]
    prints = "select _fingerprint from {} where _id = 'box'"
    assert scratch.rows(prints.format("plain")) == scratch.rows(prints.format("matched")) != [(None,)]


def test_a_carried_row_keeps_its_name(scratch, sides):
    march = scratch.build("march", "match", *sides(BOOKS, BANK, "2026-03-30"), as_of="2026-03-31", **OPTIONS, **OTHER)
    statement = scratch.build(
        "statement", "bank_reconciliation", march, opening={"left": 0, "right": 0}, closing={"right": 88}
    )
    closing = scratch.build("closing", "closing", statement)
    books = "('new', 5, null, 'Sales', 'Pine Cafe')"
    bank = "('box', 6, 'BOX HILL', 'Booked', ''), ('other', 1, 'BAY HORSE', null, null)"
    inputs = sides(books, bank, "2026-04-01")
    scratch.build("april", "match", *inputs, as_of="2026-04-30", carried=closing, **OPTIONS, **OTHER)
    assert pairs(scratch, "april") == [("box", "box")]
