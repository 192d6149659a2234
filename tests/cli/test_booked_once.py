"""People post the journal, export again and match again. Nothing is then booked twice, and no answer is lost."""

import csv
import datetime
from decimal import Decimal

import openpyxl
import pytest

PEOPLE = ("--prepared-by", "preparer", "--approved-by", "controller")
ENDS = {"jan": "2026-01-31", "feb": "2026-02-28", "mar": "2026-03-31"}
BY_HAND = "action,left_id,left_amount,right_id,right_amount,reason,prepared_by,approved_by,decided_on,as_of\n"
CAFE, HOLDINGS = ("01-09", "Blue Door Cafe", 400), ("01-10", "JKM HOLDINGS", 400)
RENT, FEE, INTEREST = ("01-05", "Harlan Properties", -500), ("01-30", "SERVICE FEE", -30), ("01-31", "INTEREST", 2)
NEXT_RENT = ("02-05", "Harlan Properties", -500)


@pytest.fixture
def month(tieout, write, tmp_path):
    """Matches rows with no ids, each (day, text, amount), whose balances run from `opening`."""

    def run(name, books, bank, *flags, opening=(1000, 1000)):
        for side, rows, balance in zip(("books", "bank"), (books, bank), opening, strict=True):
            lines = ["Date,Description,Amount,Balance"]
            for day, text, amount in rows:
                balance += amount
                lines.append(f"2026-{day},{text.upper() if side == 'bank' else text},{amount:.2f},{balance:.2f}")
            write(f"{side}.csv", "\n".join(lines) + "\n")
        return tieout("match", "books.csv", "bank.csv", "--as-of", ENDS[name], "--out", name, "--json", *flags).json

    return run


@pytest.fixture
def read(tmp_path):
    return lambda name: list(csv.DictReader((tmp_path / f"{name}.csv").read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def journal(read):
    def amounts(name):
        legs = (row for row in read(f"{name}/journal") if row["account"] == "Bank")
        return [Decimal(row["debit"] or 0) - Decimal(row["credit"] or 0) for row in legs]

    return amounts


@pytest.fixture
def answer(tieout, tmp_path):
    def run(name, *answers):
        assert tieout("review", name, "review.xlsx").status == 0
        book = openpyxl.load_workbook(tmp_path / "review.xlsx")
        for row, word in enumerate(answers, 2):
            book.active.cell(row, 1, word)
        book.save(tmp_path / "review.xlsx")
        return tieout("decide", name, "review.xlsx", *PEOPLE)

    return run


def codes(found):
    return {each["code"] for each in found["findings"]} - {"rows"}


def pairs(rows):
    matches = {}
    for row in rows:
        matches.setdefault(row["match_id"], []).append(row["id"])
    return sorted(matches.values())


def test_decisions_follow_their_rows_and_a_posted_difference_is_seen(month, answer, read, journal):
    books, bank = [("01-02", "Pennant Haulage", 1310), CAFE], [("01-05", "PENNANT HAULAGE", 1295), HOLDINGS]
    month("jan", books, bank)
    assert journal("jan") == []
    answer("jan", "yes", "yes")
    (days,) = {(row["decided_on"], row["as_of"]) for row in read("jan/decisions")}
    assert days == (datetime.date.today().isoformat(), "2026-01-31")
    found = month("jan", [books[0], ("01-02", "Pennant wire fee", -15), CAFE], bank)
    assert (pairs(read("jan/matches")), journal("jan"), found["warnings"]) == ([["3", "2", "2"], ["4", "3"]], [], [])


@pytest.mark.slow
def test_one_decision_takes_one_copy_and_no_row_that_took_its_number(month, answer, read, write, tmp_path):
    month("jan", [CAFE, CAFE], [HOLDINGS])
    answer("jan", "", "yes")
    month("jan", [CAFE, CAFE], [HOLDINGS])
    assert pairs(read("jan/matches")) == [["3", "2"]]
    other = ("01-08", "Tern Veterinary", 400)
    month("jan", [other, other, CAFE, CAFE], [HOLDINGS, HOLDINGS])
    assert pairs(read("jan/matches")) == [["4", "2"]]
    answer("jan", "yes")
    month("jan", [other, other, other, CAFE, CAFE], [("01-02", "FEE", -1), HOLDINGS, HOLDINGS])
    assert pairs(read("jan/matches")) == [["5", "3"], ["6", "4"]]
    found = month("jan", [other, other, CAFE], [HOLDINGS, HOLDINGS])
    assert (len(pairs(read("jan/matches"))), found["warnings"]) == (
        1,
        ["decisions that are not applied, as row_gone: 1"],
    )
    month("jan", [other] * 5, [HOLDINGS, HOLDINGS])
    assert read("jan/matches") == []


@pytest.mark.slow
def test_no_stays_answered(tieout, month, answer, read, journal):
    def suggested(name):
        return [(row["rank"], row["Description"]) for row in read(f"{name}/suggestions") if row["side"] == "left"]

    books = [("01-07", "Tern Veterinary", 400), CAFE]
    month("jan", books, [HOLDINGS])
    assert suggested("jan") == [("1", "Blue Door Cafe"), ("2", "Tern Veterinary")]
    assert "Added 1 decision" in answer("jan", "no", "").out
    found = month("jan", [RENT, *books], [RENT, HOLDINGS])
    assert (suggested("jan"), journal("jan"), found["warnings"]) == ([("1", "Tern Veterinary")], [], [])
    answer("jan", "No")
    month("jan", [RENT, *books], [RENT, HOLDINGS])
    assert (suggested("jan"), journal("jan")) == ([], [400])
    assert tieout("sign", "jan", *PEOPLE, "--despite", "a small month").status == 0

    month("feb", [NEXT_RENT] * 3, [NEXT_RENT] * 3, "--after", "jan", opening=(1300, 900))
    assert suggested("feb") == []
    rent = ("03-05", "Harlan Properties", -500)
    month("mar", [rent], [rent, ("03-06", "BLUE DOOR CAFE", 390)], "--after", "feb", opening=(-200, -600))
    assert [row for row in read("mar/suggestions") if "JKM" in row["Description"]] == []


@pytest.mark.slow
def test_no_rule_matches_what_was_answered_no(month, answer, read):
    books, bank = [("01-02", "Ash Joinery", 70), ("01-03", "Ash Joinery", 70)], [("01-25", "ASH JOINERY", 70)]
    month("jan", books, bank)
    answer("jan", "no", "no")
    month("jan", books[:1], bank)
    assert (read("jan/matches"), read("jan/suggestions")) == ([], [])


@pytest.mark.slow
def test_an_answer_is_not_overturned_unseen(tieout, month, answer, tmp_path):
    month("jan", [CAFE], [HOLDINGS])
    answer("jan", "yes")
    answer("jan", "no").fails_with("row 2", "answered otherwise")
    tieout("review", "jan", "review.xlsx").fails_with("holds answers")


@pytest.mark.parametrize(("made_for", "matches"), [("", 2), ("2026-01-31", 2), ("2026-02-28", 0)])
def test_a_decision_counts_for_its_month(month, write, read, made_for, matches):
    write("shared.csv", BY_HAND + f"manual_match,2,400,2,400,the same,one,two,2026-02-03,{made_for}\n")
    month("jan", [CAFE], [HOLDINGS], "--decisions", "shared.csv")
    assert len(read("jan/matches")) == matches


@pytest.mark.slow
def test_a_decision_of_the_closed_month_takes_no_row_of_the_next(month, write, read):
    write("shared.csv", BY_HAND + "manual_match,2,400,2,400,the same,one,two,2026-02-03,\n")
    month("jan", [CAFE], [HOLDINGS], "--decisions", "shared.csv")
    rows = [("02-09", "Tern Veterinary", 400)], [("02-10", "QX TRADING", 400)]
    month("feb", *rows, "--decisions", "shared.csv", "--after", "jan", opening=(1400, 1400))
    assert read("feb/matches") == []


@pytest.mark.parametrize(
    ("books", "opening", "left", "findings"),
    [
        ([NEXT_RENT], 470, [2], set()),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ([NEXT_RENT], 472, [], set()),
                ([("02-01", "Interest income", 2), NEXT_RENT], 470, [], set()),
                ([("02-02", "January bank reconciliation", -28), NEXT_RENT], 500, [], set()),
                ([RENT, FEE, INTEREST, NEXT_RENT], 1000, [], set()),
                ([RENT, ("01-31", "Bank charges and interest", -28), NEXT_RENT], 1000, [], set()),
                ([NEXT_RENT], 469, [-30, 2], {"closed_month", "untied"}),
                ([RENT, ("01-31", "Hollis Florists", -30), NEXT_RENT], 1000, [-30, 2], {"closed_month"}),
            ]
        ),
    ],
)
def test_the_journal_is_seen_from_the_next_month(month, journal, books, opening, left, findings):
    month("jan", [RENT], [RENT, FEE, INTEREST])
    found = month("feb", books, [NEXT_RENT], "--after", "jan", opening=(opening, 472))
    assert (journal("feb"), codes(found)) == (left, findings)


@pytest.mark.slow
def test_exports_of_the_year_to_date(month, answer, journal):
    books, bank = [("01-02", "Pennant Haulage", 1310), RENT], [("01-05", "PENNANT HAULAGE", 1295), RENT, FEE]
    month("jan", books, bank)
    answer("jan", "yes")
    month("jan", books, bank)
    books, bank = [*books, FEE, NEXT_RENT], [*bank, NEXT_RENT]
    found = month("feb", books, bank, "--after", "jan")
    assert (journal("feb"), codes(found)) == ([-15], set())
    rent = ("03-05", "Harlan Properties", -500)
    found = month("mar", [books[0], ("01-02", "Short paid", -15), *books[1:], rent], [*bank, rent], "--after", "feb")
    assert (journal("mar"), codes(found)) == ([], set())


@pytest.mark.slow
def test_the_year_to_date_after_single_months(month, journal):
    rent = ("03-05", "Harlan Properties", -500)
    month("jan", [RENT], [RENT, FEE])
    month("feb", [NEXT_RENT], [NEXT_RENT], "--after", "jan", opening=(500, 470))
    year = [RENT, FEE, NEXT_RENT, rent]
    found = month("mar", year, year, "--after", "feb")
    assert (journal("mar"), codes(found)) == ([], set())
    assert "opening has moved" in found["notes"][0]
    changed = month("mar", [RENT, ("01-20", "Rowan Taxis", -7), NEXT_RENT, rent], year, "--after", "feb")
    assert codes(changed) == {"closed_month", "untied"}


@pytest.mark.slow
def test_differences_on_one_row_number_in_two_months(month, answer, journal, read, tmp_path):
    for name, after, opening in (("jan", (), (0, 0)), ("feb", ("--after", "jan"), (900, 885))):
        sides = [[(ENDS[name][5:], "Pennant Haulage", amount)] for amount in (900, 885)]
        month(name, *sides, *after, opening=opening)
        answer(name, "yes")
        (tmp_path / "review.xlsx").unlink()
        month(name, *sides, *after, opening=opening)
    rent = [("03-05", "Harlan Properties", -500)]
    found = month("mar", rent, rent, "--after", "feb", opening=(1800, 1770))
    assert (journal("mar"), codes(found)) == ([-15, -15], set())
    assert {row["line"] for row in read("mar/journal")} == {"differences"}


@pytest.mark.slow
def test_a_difference_that_is_mended_next_month_by_two_rows(month, answer, journal):
    sides = [[("01-20", "Pennant Haulage", amount)] for amount in (900, 885)]
    month("jan", *sides)
    answer("jan", "yes")
    month("jan", *sides)
    books = [("02-02", "Pennant Haulage", -900), ("02-02", "Pennant Haulage", 885), NEXT_RENT]
    found = month("feb", books, [NEXT_RENT], "--after", "jan", opening=(1900, 1885))
    assert (journal("feb"), found["verdict"]) == ([], "balanced")


@pytest.mark.slow
def test_a_decision_for_the_closed_month_is_no_warning(month, write):
    line = "manual_match,2,400,2,400,the same,one,two,2026-02-03,2026-01-31\n"
    flags = "--decisions", write("shared.csv", BY_HAND + line)
    month("jan", [CAFE], [HOLDINGS], *flags)
    assert month("feb", [NEXT_RENT], [NEXT_RENT], "--after", "jan", *flags, opening=(1400, 1400))["warnings"] == []


@pytest.mark.slow
def test_a_carried_duplicate_takes_no_fee_of_the_next_month(month, read):
    month("jan", [RENT, *[("01-30", "Hosting 77120", -30)] * 2], [RENT, ("01-30", "Hosting 77120", -30)])
    month("feb", [NEXT_RENT], [NEXT_RENT, ("02-27", "Hosting", -30)], "--after", "jan", opening=(440, 470))
    assert [row["amount"] for row in read("feb/open_items")] == ["-30.00", "-30.00"]


@pytest.mark.slow
def test_a_posting_is_not_taken_for_this_months_fee(month, read):
    month("jan", [RENT], [RENT, FEE])
    books, bank = [NEXT_RENT, ("02-10", *FEE[1:])], [NEXT_RENT, ("02-27", *FEE[1:])]
    month("feb", books, bank, "--after", "jan", opening=(500, 470))
    assert {row["date"] for row in read("feb/journal")} == {"2026-02-27"}


@pytest.mark.slow
def test_another_order_is_no_change_since_signing(tieout, month):
    books = [("01-30", "Ash Joinery", 70), ("01-30", "Oak Hill", -5), ("01-30", "Oak Hill", -5)]
    bank = [(day, f"FPI {text}", amount) for day, text, amount in books]
    month("jan", books, bank)
    assert tieout("sign", "jan", *PEOPLE).status == 0
    assert month("jan", books[::-1], bank)["changes_since_signing"] == []
    changes = month("jan", [("01-30", "Ash Joinery Ltd", 70), *books[1:]], bank)["changes_since_signing"]
    assert changes == [
        "left 2: is gone: 2026-01-30 Ash Joinery 70.00",
        "left 2: is new: 2026-01-30 Ash Joinery Ltd 70.00",
    ]
