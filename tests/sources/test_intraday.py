"""camt.052, camt.054 and MT942: an entry counts once, however often the bank shows it."""

import pytest

from support.bank_files import control, counted, message, mt940, mt942
from support.settlement_files import entries, figures, gaps, read

__all__ = ["entries", "read"]

TEN, FIVE, A, B = (4, 10), (4, -5), (4, 10, "A"), (4, 10, "B")


def report(sent, *lines, **options):
    return message(52, sent, *lines, **options)


def notice(sent, *lines):
    return message(54, sent, *lines)


def statement(sent, *lines, opening=0):
    return message(53, sent, *lines, opening=opening)


CAMT = {
    "seen three times": ([report("04T10", A), notice("04T09", A), statement("04T23", A, FIVE)], [-5, 10]),
    "with no references": ([report("04T10", TEN), notice("04T09", TEN), statement("04T23", TEN, TEN)], [10, 10]),
    "with another reference": ([report("04T10", A), statement("04T23", B)], [10]),
    "not covered yet": ([statement("04T23", TEN), report("05T10", (5, 10))], [10, 10]),
    "its statement is missing": ([report("04T10", TEN), statement("05T23", (5, 10))], [10, 10]),
    "never booked": ([report("04T10", TEN, FIVE), statement("04T23", FIVE)], [-5]),
    "booked a day later": ([report("04T10", A), statement("05T23", (5, 10, "A"))], [10]),
    "a reference used daily": ([statement("04T23", A), report("05T10", (5, 10, "A"))], [10, 10]),
    "booked after the weekend": (
        [statement("01T23"), notice("02T10", (2, 10)), statement("04T23", TEN)],
        [10],
    ),
    "after the statement": ([statement("04T18", A), report("04T20", A, B)], [10, 10]),
    "after it, and in the next": (
        [statement("04T18", A), report("04T20", A, B), statement("05T18", (5, 10), opening=10)],
        [10, 10],
    ),
    "fetched later": ([statement("04T23", TEN), report("06T10", TEN, (5, 7))], [7, 10]),
    "cumulative": ([report("04T10", TEN), report("04T11", TEN, TEN), report("04T12", TEN, TEN, FIVE)], [-5, 10, 10]),
    "incremental": ([report("04T10", TEN, FIVE), report("04T11", TEN)], [-5, 10, 10]),
    "incremental by reference": ([report("04T10", A), report("04T11", B), report("04T12", B)], [10, 10]),
    "incremental by balance": ([report("04T10", TEN, opening=0), report("04T11", TEN, opening=10)], [10, 10]),
    "cumulative by balance": ([report("04T10", TEN, opening=0), report("04T11", TEN, opening=0)], [10]),
    "incremental by period": ([report("04T10", TEN, since="04T00"), report("04T11", TEN, since="04T10")], [10, 10]),
    "cumulative by period": ([report("04T10", TEN, since="04T00"), report("04T11", TEN, since="04T00")], [10]),
    "two notifications": ([notice("04T10", TEN), notice("04T11", TEN), report("04T10", TEN)], [10, 10]),
    "a notification sent again": ([notice("04T10", TEN), notice("04T10", TEN).replace(":00:00", ":30:00")], [10]),
    "one in each kind": ([notice("04T10", A), report("04T09", B)], [10, 10]),
    "a batch in the statement": ([statement("04T23", TEN), notice("05T01", (4, 3), (4, 7))], [10]),
    "a batch in the report": ([report("04T10", TEN), notice("04T11", (4, 3), (4, 7))], [10]),
}
SWIFT = {
    "in both": ([mt942("04T10", TEN), mt940(4, 0, TEN, TEN, FIVE)], [-5, 10, 10]),
    "in one file": ([mt942("04T09") + mt942("04T10", A) + mt940(4, 0, A) + mt942("05T10", (5, 10))], [10, 10]),
    "cumulative": ([mt942("04T10", TEN), mt942("04T11", TEN, FIVE)], [-5, 10]),
    "incremental": ([mt942("04T10", TEN, FIVE), mt942("04T11", TEN)], [-5, 10, 10]),
    "sent twice": ([mt942("04T10", TEN, TEN) * 2], [10, 10]),
    "two pages": ([mt942("04T10", TEN) + mt942("04T10", TEN, page=2)], [10, 10]),
    "floor limit": ([mt942("04T10", TEN, floor=8), mt940(4, 0, TEN, FIVE)], [-5, 10]),
    "valued back": ([mt940(4, 0, (4, 20)), mt942("05T10", TEN, is_dated=False)], [10, 20]),
    "valued ahead": ([mt942("04T10", (6, 10), is_dated=False), mt940(4, 0, TEN)], [10]),
    "after midnight": ([mt940(4, 0, TEN), mt942("05T00", TEN, is_dated=False)], [10]),
    "expected": ([mt942("04T10", TEN, FIVE).replace("0504C10", "0504EC10")], [-5]),
}


@pytest.mark.parametrize(("format_name", "cases"), [("camt054", CAMT), ("mt942", SWIFT)])
def test_each_entry_counts_once(entries, scratch, format_name, cases):
    assert counted(entries, format_name, cases) == {name: nets for name, (_, nets) in cases.items()}
    assert gaps(scratch) == []


def test_reports_hide_no_gap(read):
    result = read("mt940", mt940(4, 0, TEN), mt942("05T10", (5, 7)), mt940(6, 17), mt942("04T10", TEN, FIVE))
    assert (figures(result), result.json["dropped"]) == (
        (2, {"EUR": "17.00"}, "passed"),
        {"repeated": 1, "superseded": 1},
    )
    assert "DE01: statement 5 is missing." in result.json["gaps"]


def summary(count, credits, net):
    return (
        f"<TxsSummry><TtlNtries><NbOfNtries>{count}</NbOfNtries><TtlNetNtry><Amt>{abs(net)}</Amt><CdtDbtInd>"
        f"{'DBIT' if net < 0 else 'CRDT'}</CdtDbtInd></TtlNetNtry></TtlNtries>"
        f"<TtlCdtNtries><Sum>{credits}</Sum></TtlCdtNtries></TxsSummry>"
    )


WHOLE = mt942("04T10", FIVE, TEN)
CONTROLS = {
    "summary": (report("04T10", TEN, FIVE, more=summary(2, 10, 5)), "passed"),
    "count": (report("04T10", TEN, FIVE, more=summary(3, 10, 5)), "failed"),
    "credits": (message(54, "04T10", TEN, FIVE, more=summary(2, 11, 5)), "failed"),
    "net": (report("04T10", TEN, FIVE, more=summary(2, 10, -5)), "failed"),
    "pending": (report("04T10", FIVE, TEN, more=summary(1, 10, 10)).replace("BOOK", "PDNG", 1), "passed"),
    "balance": (report("04T10", TEN, opening=1).replace(">11<", ">12<"), "failed"),
    "the day's opening": (report("04T10", TEN, opening=1, since="04T09").replace(">11<", ">12<"), "none"),
    "bare": (notice("04T10", TEN), "none"),
    "cut XML": (notice("04T10", TEN)[:-40], "failed"),
    "totals": (WHOLE, "passed"),
    "a sum": (WHOLE.replace("1EUR10,", "1EUR11,"), "failed"),
    "a line lost": (WHOLE.replace("1EUR10,", "2EUR13,"), "failed"),
    "below the floor": (WHOLE.replace("1EUR10,", "2EUR13,").replace("EUR0,", "EUR4,"), "none"),
    "above the floor": (WHOLE.replace("1EUR10,", "2EUR15,").replace("EUR0,", "EUR4,"), "failed"),
    "no totals": (WHOLE.partition(":90D:")[0] + "-\n", "none"),
    "cut between totals": (WHOLE.partition(":90C:")[0], "failed"),
    "cut envelope": ("{1:F01BANK}{4:\n" + WHOLE.partition(":90D:")[0], "failed"),
}


@pytest.mark.parametrize("name", CONTROLS)
def test_controls(tmp_path, name):
    content, verdict = CONTROLS[name]
    assert control(tmp_path, "camt052" if content.startswith("<") else "mt942", content) == verdict
