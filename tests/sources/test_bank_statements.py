"""Banks' own habits: reports that supersede others, pages, numbers and references."""

import pytest

from support.settlement_files import MT940, camt, entries, figures, read

__all__ = ["entries", "read"]


def bai2(time, *cents, status=1, modifier="", day=260504):
    lines, total = "".join(f"16,165,{amount},Z,,,\n" for amount in cents), sum(cents)
    return (
        f"01,BANK,US,260505,{time},1,,,2/\n02,US,BANK,{status},{day},,USD,{modifier}/\n03,111,USD/\n{lines}"
        f"49,{total},{len(cents) + 2}/\n98,{total},1,{len(cents) + 4}/\n99,{total},1,{len(cents) + 6}/\n"
    )


EDITIONS = {
    "final": ([bai2(900, 100, 700, modifier=3), bai2(1800, 100, 200, modifier=2)], "3.00", {"superseded": 2}),
    "final and empty": ([bai2(900, 100, modifier=1), bai2(1800, modifier=4)], None, {"superseded": 1}),
    "two finals": ([bai2(900, 100, modifier=4), bai2(1800, 200, modifier=2)], "2.00", {"superseded": 1}),
    "interims": ([bai2(900, 100, modifier=3), bai2(1100, 100, 100, modifier=3)], "2.00", {"repeated": 1}),
    "another day": ([bai2(900, 100, modifier=3, day=260505), bai2(800, 200, modifier=2)], "3.00", {}),
    "correction": ([bai2(900, 100, modifier=2), bai2(1100, 150, status=3, modifier=2)], "1.50", {"superseded": 1}),
    "deletion": ([bai2(900, 100), bai2(1000, 100, status=2), bai2(1100, 400)], "4.00", {"superseded": 2}),
    "test": ([bai2(900, 100, modifier=3), bai2(1000, 900, status=4, modifier=2)], "1.00", {"not_booked": 1}),
}


@pytest.mark.parametrize("name", EDITIONS)
@pytest.mark.parametrize("is_one_file", [False, True])
def test_bai2_reports_of_one_day(read, name, is_one_file):
    files, total, dropped = EDITIONS[name]
    result = read("bai2", *(["".join(files)] if is_one_file else reversed(files)))
    assert (result.json["totals"].get("USD"), result.json["dropped"], result.json["control"]) == (
        total,
        dropped,
        "passed",
    )


def page(number, is_last, *, by="MsgPgntn", is_interim=True):
    """A page of statement S1, which has three."""
    xml = camt(1, number - 1, number, (1, 1))
    for code, is_end in (("OPBD", number == 1), ("CLBD", is_last)):
        if is_interim and not is_end:
            xml = xml.replace(f"{code}</Cd></CdOrPrtry>", f"{code}</Cd></CdOrPrtry><SubTp><Cd>INTM</Cd></SubTp>")
    marks = f"<{by}><PgNb>{number}</PgNb><LastPgInd>{str(is_last).lower()}</LastPgInd></{by}>"
    if by == "StmtPgntn":
        return xml.replace("<Acct>", f"{marks}<Acct>")
    return xml.replace("<Stmt>", f"<GrpHdr><CreDtTm>2026-05-02T01:00:00</CreDtTm>{marks}</GrpHdr><Stmt>")


@pytest.mark.parametrize("options", [{}, {"is_interim": False}, {"by": "StmtPgntn", "is_interim": False}], ids=str)
@pytest.mark.parametrize(
    ("numbers", "words"),
    [((3, 1, 2), None), ((1, 2), "its last page is missing"), ((2, 3), "before page 2"), ((1, 3), "before page 3")],
)
def test_a_missing_page_of_camt(read, options, numbers, words):
    gaps = [
        gap for gap in read("camt053", *(page(n, n == 3, **options) for n in numbers)).json["gaps"] if "page" in gap
    ]
    assert [words in gap for gap in gaps] == ([True] if words else [])


def test_a_missing_page_shows_though_the_balances_follow_on(read):
    assert read("camt053", page(1, False), camt(2, 1, 1)).json["gaps"] == [
        "DE01: statement S1 ends on an interim balance, so its last page is missing."
    ]


def test_a_missing_first_page_of_mt940(read):
    assert read("mt940", MT940.partition("-}\n")[2]).json["gaps"] == [
        "DE01: statement 12 lacks the page before page 2."
    ]


@pytest.mark.parametrize(
    ("friday", "monday", "is_gap"),
    [
        (20260501230000, 20260504230000, False),
        (20260501, 20260504, False),
        (260502, 260505, False),
        (26121, 26124, False),
        (1777676400, 1777935600, False),
        (2025251, 2026001, False),
        (41, 44, True),
        (2026041, 2026043, True),
    ],
)
def test_statement_numbers_that_are_no_count(read, friday, monday, is_gap):
    result = read("camt053", camt(friday, 0, 1, (1, 1), day=1), camt(monday, 1, 2, (4, 1), day=4))
    assert bool(result.json["gaps"]) == is_gap


def test_a_dated_number_leaves_the_gap_to_the_balances(read):
    (gap,) = read("camt053", camt(20260501, 0, 1, (1, 1), day=1), camt(20260505, 3, 3, day=5)).json["gaps"]
    assert "opens at 3.00" in gap


LINES = {
    "NOVBNL00TEST0000000002\nj de tester": ("NL00TEST0000000002", None, None, "j de tester"),
    "NTRFINVOICE-2026-000000042": ("INVOICE-2026-000000042", None, None, None),
    "NTRFA-1//BANK-2026-05-04-0000000000042\nmore": ("A-1", "BANK-2026-05-04-0000000000042", None, "more"),
    "N0440121470966      Ada Ltd": ("0121470966", None, None, "Ada Ltd"),
    "NTRFNONREF//K1              Ada Ltd": (None, "K1", None, "Ada Ltd"),
    "NTRFEREF\n:86:/EREF/INV/2026/42//CNTP/NL01/BANKNL2A/ACME/Delft//REMI/\nUSTD//x/": (
        "INV/2026/42",
        None,
        "ACME",
        None,
    ),
    "NTRFEREF\n:86:/EREF/NOTPROVIDED//CNTP///Ada Ltd//": (None, None, "Ada Ltd", None),
    "NTRFPREF\n:86:/PREF/RUN-7//REMI/USTD//x/": ("RUN-7", None, None, None),
    "NTRFNONREF\n:86:/TRTP/SEPA/NAME/Ada Ltd/BIC/BANKNL2A/EREF/A-\n1": ("A-1", None, "Ada Ltd", None),
    "NTRFNONREF\n:86:/ULTD//NAME/Bob/ORDP//NAME/Ada Ltd/ID/7/REMI/x": (None, None, "Ada Ltd", None),
    "NTRFNONREF\n:86:EREF+A-1 SVWZ+Invoice": ("A-1", None, None, None),
    "NTRFKREF+\n:86:166?00GUTSCHRIFT?20KREF+RUN-7?21SVWZ+x?32Ada Ltd": ("RUN-7", None, "Ada Ltd", None),
    "NTRFNONREF\n:86:166>00GUTSCHRIFT>20EREF+A-1>21SVWZ+x>32Ada Ltd": ("A-1", None, "Ada Ltd", None),
}


def test_mt940_references_and_coded_information(entries, read):
    lines = "".join(f":61:2605040504C1,00{line}\n" for line in LINES)
    content = f":20:X\n:25:NL01\n:60F:C260501EUR0,\n{lines}:62F:C260504EUR{len(LINES)},\n"
    assert figures(read("mt940", content)) == (len(LINES), {"EUR": f"{len(LINES)}.00"}, "passed")
    select = "reference, processor_reference, counterparty, extra_details"
    assert entries("mt940", {"0": content}, select, columns={"extra_details": {}}) == list(LINES.values())


@pytest.mark.parametrize("end", ["/", ",/", ",,, /", ",", "/,,,"])
def test_commas_at_the_end_of_a_bai2_line(read, end):
    content = (
        f"01,BANK,ACME,260303,0700,1,,,2{end}\n02,ACME,BANK,1,260302,,USD,2{end}\n03,111,USD,010,10000,,{end}\n"
        f"88,040,9000,,{end}\n88,015,12500,,{end}\n16,142,2500,,R1,{end}\n"
        f"49,34000,5{end}\n98,34000,1,7{end}\n99,34000,1,9{end}\n"
    )
    assert figures(read("bai2", content)) == (1, {"USD": "25.00"}, "passed")
    assert read("bai2", content.replace("10000", "10001").replace("9000", "8999")).json["control"] == "failed"
