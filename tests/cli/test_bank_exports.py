"""Reports and exports as they come, the figures that they state, and the plain mistakes."""

import pytest
import yaml

from support.project import CASES

EXPORTS = yaml.safe_load((CASES / "bank_exports.yml").read_text())
BOOKS, BANK = EXPORTS["month"].values()


@pytest.fixture
def match(tieout, write):
    """By one rule, which is quicker, and leaves the statement as it is."""
    rules = write("rules.yml", "- {name: amount, within: 9 days}")
    return lambda *arguments: tieout("match", *arguments, "--rules", rules, "--as-of", "2026-03-31", "--json")


def lines_of(found):
    return {row["line"]: row["amount"] for row in found["statement"]}


@pytest.mark.parametrize("case", EXPORTS["cases"], ids=lambda case: case["name"])
def test_a_case(match, write, case):
    files = [
        write(f"{name}.csv", case.get(name, text).replace(*case.get("edit", ["", ""])))
        for name, text in EXPORTS["month"].items()
    ]
    outcome = match(*files, *case.get("flags", []))
    if "says" in case:
        return outcome.fails_with(*case["says"])
    found, side = outcome.json, "left" if "books" in case else "right"
    if "no statement" in case:
        assert (outcome.status, found["statement"], found["balances"]) == (1, [], False)
        assert case["no statement"] in found["findings"][-1]["message"]
        return None
    assert (found["balances"] and lines_of(found)["adjusted_bank_balance"]) == case.get("ties", "1385.00")
    assert found[side].get("dropped", 0) == sum(case.get("dropped", {}).values())
    assert found["reasons"][side].items() >= case.get("dropped", {}).items()
    assert found["control"][side] == case.get("control", found["control"][side])
    assert lines_of(found)["fees"] == case.get("fees", lines_of(found)["fees"])
    return None


def test_the_sides_swapped(match, write):
    match(write("a.csv", BANK), write("b.csv", BOOKS)).fails_with("swapped", "Name the books first")


def test_books_that_are_written_up_from_the_statement_are_not(match, write):
    late = BOOKS.replace("03-02", "03-09").replace("03-13", "03-20")
    assert match(write("a.csv", late), write("b.csv", BANK)).json["balances"]


def test_downloads_that_overlap(match, write):
    header, *rows = (line.rpartition(",")[0] + "\n" for line in BANK.splitlines())
    sides = write("books.csv", BOOKS), "bank/*.csv"
    write("bank/a.csv", "".join([header, *rows[:2]]))
    write("bank/b.csv", "".join([header, *rows[1:]]))
    match(*sides, "--right-closing", "1475").fails_with("overlap up to 2026-03-16", "--right-where")
    where = "--right-where", "_file = 'bank/a.csv' or Date > '2026-03-16'"
    assert match(*sides, "--right-closing", "1475", *where).json["balances"]
    twice = match(*sides, "--right-opening", "1000", "--right-closing", "1255").json
    assert twice["balances"] and twice["right"]["open"] == 3


def test_downloads_must_follow_each_other(match, write):
    sides = write("books.csv", BOOKS), "bank/*.csv"
    form = "Date,Text,Amount\n,Opening balance,{}\n{}\n,Closing balance,{}\n"
    write("bank/late.csv", form.format(1480, "2026-03-31,FEE,-5", 1475))
    write("bank/soon.csv", form.format(1000, "2026-03-03,ASH JOINERY,700", 1700))
    match(*sides).fails_with("bank/late.csv", "1480.00", "1700.00")
    write("bank/then.csv", form.format(1700, "2026-03-16,OAK HAULAGE,-220", 1480))
    assert lines_of(match(*sides).json)["adjusted_book_balance"] == "1385.00"


def test_a_banks_own_format_states_its_balances(match, write):
    def statement(number, opening, day, entry, closing):
        return (
            f":20:S{number}\n:25:0042\n:28C:{number}\n:60F:C2603{day}EUR{opening},\n:61:2603{day}{entry},NTRFNONREF\n"
            f":62F:C2603{day}EUR{closing},\n-\n"
        )

    pages = [
        statement(1, 1000, "03", "C700", 1700),
        statement(2, 1700, 16, "D220", 1480),
        statement(3, 1480, 31, "D5", 1475),
    ]
    sides = write("books.csv", BOOKS), write("bank.sta", "".join(pages)), "--right-format", "mt940"
    found = match(*sides).json
    assert found["balances"] and float(lines_of(found)["bank_balance"]) == 1475
    write("bank.sta", pages[0] + pages[2])
    match(*sides).fails_with("closing balance of 1475.00", "1695.00")
