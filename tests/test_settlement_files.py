"""Processors' reports and banks' statements. Every file here is invented."""

import csv
import datetime
import io
from decimal import Decimal

import openpyxl
import pytest

from support.project import Project, call, ref
from tieout.errors import TieoutError

ADYEN = (
    "Psp Reference,Merchant Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),"
    "Gross Credit (GC),Exchange Rate,Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Batch Number\n"
)
BATCHES = {
    7: "P1,A-1,2026-05-01 09:00:00,Settled,S1,GBP,,40.00,1.2,EUR,,47.10,.90,7\n"
    "P1,A-1,2026-05-02 09:00:00,Refunded,R1,EUR,5.00,,1,EUR,5.00,,,7\n"
    ",,2026-05-04 03:00:00,MerchantPayout,TX7XT batch 7,,,,,EUR,42.10,,,7\n",
    8: ",,2026-05-05 03:00:00,Fee,Monthly fee,,,,,EUR,3.00,,,8\n" * 2
    + ",,2026-05-05 03:00:00,Balancetransfer,To batch 9,,,,,EUR,,6.00,,8\n",
    9: ",,2026-05-05 03:00:00,Balancetransfer,From batch 8,,,,,EUR,6.00,,,9\n"
    ",,2026-05-06 03:00:00,Goodwill,Thank you,,,,,EUR,,10.00,,9\n"
    ",,2026-05-07 03:00:00,MerchantPayout,TX9XT batch 9,,,,,EUR,4.00,,,9\n",
}
STRIPE = "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,automatic_payout_id\n"
MT940 = """{1:F01BANKDEFFAXXX0000000000}{2:I940BANKDEFFXXXXN}{4:
:20:MAY
:25:DE01
:28C:12/1
:60F:D260227EUR10,
:61:2602300302CR100,5NTRFNONREF//K1
:86:166?00GUTSCHRIFT?20EREF+A-1?21SVWZ+Invoice 1?32Ada Ltd
:61:260302RC0,50NMSCNONREF
:62M:C260302EUR90,
-}
:20:MAY
:25:DE01
:28C:12/2
:60M:C260302EUR90,
:61:260302RD7,NCHGA-VERY-LONG-REFERENCE-42//K2
:62F:C260302EUR97,
:86:Not about any line
-
"""
BAI2 = """01,BANK,US,260502,0100,1,,,2/
02,US,BANK,1,260501,,JPY,2/
03,111,,010,-100,,,015,150,,/
88,100,300,1,S,100,100,100/
16,195,300,D,2,0,100,1,200,K1,A-1,Wire, from Ada/Bob
88,second line/
16,475,50,V,260504,,K2,/ 16,890,,,,,A notice/
49,700,7/
03,222,KWD/
16,930,1234/
49,1234,3/
98,1934,2,12/
99,1934,1,14/
"""


def camt(number, opening, closing, *lines, day=None):
    """A line is its day in May, its signed amount, and perhaps its status."""

    def amount(value):
        return f'<Amt Ccy="EUR">{abs(value)}</Amt><CdtDbtInd>{"DBIT" if value < 0 else "CRDT"}</CdtDbtInd>'

    balances = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{amount(value)}<Dt><Dt>2026-05-{day or number:02}</Dt></Dt></Bal>"
        for code, value in (("OPBD", opening), ("CLBD", closing))
    )
    entries = "".join(
        f"<Ntry>{amount(value)}<Sts><Cd>{''.join(status) or 'BOOK'}</Cd></Sts><BookgDt><Dt>2026-05-{on:02}</Dt></BookgDt>"
        "<NtryDtls><TxDtls><Refs><EndToEndId>NOTPROVIDED</EndToEndId></Refs>"
        "<RltdPties><Dbtr><Pty><Nm>Ada</Nm></Pty></Dbtr></RltdPties></TxDtls></NtryDtls></Ntry>\n"
        for on, value, *status in lines
    )
    return (
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>'
        f"<Id>S{number}</Id><ElctrncSeqNb>{number}</ElctrncSeqNb><Acct><Id><IBAN>DE01</IBAN></Id></Acct>{balances}\n"
        f"{entries}</Stmt></BkToCstmrStmt></Document>"
    )


@pytest.fixture
def entries(scratch, write):
    """Builds `entries` over these files, and returns some columns of its rows."""

    def build(format_name, files, select, where="true", **options):
        for name, content in files.items():
            write(f"in/{name}", content)
        rows = scratch.build("entries", "entries", scratch.source("files", {"path": "in/*", "format": format_name}), **options)
        return scratch.rows(f"select {select} from {rows} where {where} order by _file, _row")

    return build


@pytest.fixture
def read(tieout, write):
    def run(format_name, *contents):
        for number, content in enumerate(contents):
            write(f"in/{number}", content)
        return tieout("read", "in/*", "--format", format_name, "--json")

    return run


def figures(result):
    return result.json["records"], result.json["totals"], result.json["control"]


def gaps(scratch):
    model = scratch.build("gaps", "gaps", scratch.relation(scratch.nodes["model.entries"]))
    return sorted(row[-1] for row in scratch.test("no_gaps", model))


def test_adyen_in_the_common_shape(entries):
    select = "entry_id, kind, reference, gross, fee, net, original_currency, original_amount, reported_on, psp"
    paid = datetime.date(2026, 5, 4)
    assert entries("adyen", {"7.csv": ADYEN + BATCHES[7]}, select, columns={"psp": {"from": "Psp Reference"}}) == [
        ("S1", "sale", "A-1", 48, Decimal("0.9"), Decimal("47.1"), "GBP", 40, paid, "P1"),
        ("R1", "refund", "A-1", -5, 0, -5, "EUR", -5, paid, "P1"),
        ("TX7XT EUR", "payout", "TX7XT", Decimal("-42.1"), 0, Decimal("-42.1"), "EUR", Decimal("-42.1"), paid, None),
    ]


def test_adyen_as_a_workbook_or_with_decimal_commas(tieout, write, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Settlement details"])
    for row in csv.reader(io.StringIO(ADYEN + BATCHES[7])):
        workbook.active.append([None, *(float(cell) if "." in cell else cell or None for cell in row)])
    workbook.save(tmp_path / "a.xlsx")
    write("a.csv", (ADYEN + BATCHES[7]).replace(",", ";").replace(".", ","))
    for name in ("a.xlsx", "a.csv"):
        assert figures(tieout("read", name, "--format", "adyen", "--json")) == (2, {"EUR": "42.10"}, "passed")


def test_a_batch_sent_again_counts_once_and_equal_rows_survive(read):
    result = read("adyen", ADYEN + BATCHES[7] + BATCHES[8], ADYEN + BATCHES[8] + BATCHES[9])
    assert (figures(result), result.json["dropped"]) == ((7, {"EUR": "46.10"}, "passed"), {"repeated": 3})
    assert "Goodwill (1)" in result.err


def test_ids_are_unique_and_outlast_new_files(entries):
    again = ADYEN + BATCHES[7].replace(",7\n", ",10\n").replace("-05-", "-06-")
    before = entries("adyen", {"m.csv": ADYEN + BATCHES[7] + BATCHES[8]}, "entry_id")
    after = entries("adyen", {"a.csv": ADYEN + BATCHES[8], "b.csv": again}, "entry_id, batch", "_outcome is null")
    assert len({entry_id for entry_id, _ in after}) == len(after) == 9
    assert {(entry_id,) for entry_id, batch in after if batch != "10"} == set(before)


def test_a_batch_that_does_not_balance_stops_the_model(entries):
    with pytest.raises(TieoutError, match=r"7\.csv: .* batch 7 in EUR as 42\.10, but the file has 47\.10, a difference of 5\.00"):
        entries("adyen", {"7.csv": ADYEN + "".join(BATCHES[7].splitlines(True)[::2])}, "net")


def test_a_batch_may_not_change(read):
    read("adyen", ADYEN + BATCHES[7], ADYEN + BATCHES[7].replace("S1", "S2")).fails_with("batch 7 in EUR has other rows")


def test_a_row_that_does_not_add_up_is_reported(read):
    result = read("adyen", ADYEN + BATCHES[7].replace(".90", ".50"))
    assert result.status == 0
    assert "row 2: its gross less its fees is 47.50, but its net is 47.10" in result.err


def test_stripe_keeps_the_repeat_that_names_its_payout(entries):
    sale = "txn_1,2026-05-01 10:00:00,usd,10.00,0.59,9.41,charge,"
    files = {
        "a.csv": f'{STRIPE}{sale}\ntxn_2,2026-05-01 11:00:00,usd,"1,234",0,"1,234",charge,\n',
        "b.csv": f"{STRIPE}{sale}po_1\ntxn_3,2026-05-02 10:00:00,usd,-2,0.4,-2.4,fee,po_1\n",
    }
    assert entries("stripe", files, "entry_id, batch, currency, gross, fee, _reason") == [
        ("txn_1", None, "USD", 10, Decimal("0.59"), "repeated"),
        ("txn_2", None, "USD", None, None, "not_a_number"),
        ("txn_1", "po_1", "USD", 10, Decimal("0.59"), None),
        ("txn_3", "po_1", "USD", Decimal("-2.4"), 0, None),
    ]


def test_pending_lines_do_not_count(entries):
    files = {"1.xml": camt(1, -5, 5, (1, 10), (1, -3, "PDNG"))}
    assert entries("camt053", files, "kind, net, reference, counterparty, _reason") == [
        ("credit", 10, None, "Ada", None),
        ("debit", -3, None, None, "not_booked"),
    ]


def test_five_places_are_read_whole(read):
    assert read("camt053", camt(1, 0, 1.00001, (1, 1.00001))).json["totals"] == {"EUR": "1.00001"}


def test_overlapping_statements_count_once_and_leave_no_gap(read):
    result = read("camt053", camt(1, 0, 30, (1, 10), (2, 10), (2, 10), day=2), camt(2, 10, 35, (2, 10), (2, 10), (3, 5), day=3))
    assert (figures(result), result.json["gaps"]) == ((4, {"EUR": "35.00"}, "passed"), [])


def test_equal_lines_in_two_statements_of_one_day_both_survive(read):
    assert figures(read("camt053", camt(1, 0, 10, (1, 10)), camt(2, 10, 20, (1, 10), day=1))) == (2, {"EUR": "20.00"}, "passed")


def test_gaps_between_statements(entries, scratch):
    files = {
        "1.xml": camt(1, 0, 10, (1, 10)),
        "2.xml": camt(2, 10, 10),
        "3.xml": camt(3, 10, 11, (3, 1)),
        "6.xml": camt(6, 15, 15),
    }
    entries("camt053", files, "net")
    assert gaps(scratch) == [
        "DE01: statement 4 to 5 is missing.",
        "DE01: statement S6 opens at 15.00 EUR, but statement S3 closed at 11.00.",
    ]
    scratch.variables["tieout_as_of"] = "2026-05-05"
    assert gaps(scratch) == []


def test_gaps_in_a_plain_table(entries, scratch):
    entries("adyen", {"a.csv": ADYEN + BATCHES[7] + BATCHES[9]}, "net")
    scratch.connection.execute("create table loaded as select * exclude (_outcome, _reason, _detail) from entries")
    scratch.build("entries", "entries", scratch.source("loaded"))
    assert gaps(scratch) == ["batch 8 is missing."]


def test_mt940(entries, scratch):
    assert entries("mt940", {"a": MT940}, "net, cast(value_on as text), reference, counterparty, description, batch") == [
        (Decimal("100.5"), "2026-02-28", "A-1", "Ada Ltd", "GUTSCHRIFT Invoice 1", "12"),
        (Decimal("-0.5"), "2026-03-02", None, None, None, "12"),
        (7, "2026-03-02", "A-VERY-LONG-REFERENCE-42", None, None, "12"),
    ]
    assert gaps(scratch) == []


def test_a_statement_without_its_last_page_is_a_gap(read):
    assert read("mt940", MT940.partition("-}")[0]).json["gaps"] == [
        "DE01: statement 12 ends on an interim balance, so its last page is missing."
    ]


def test_mt940_dates_and_padded_amounts(entries):
    lines = ":61:2601021231C0000000000001,50NTRFX\n:61:2602280230D1,5NTRFX\n:61:261301C1,NTRFX\n"
    content = f":20:X\n:25:DE01\n:60F:C251230EUR0,\n{lines}:62F:C260228EUR0,\n"
    assert entries("mt940", {"a": content}, "cast(booked_on as text), net, _reason") == [
        ("2025-12-31", 1.5, None),
        ("2026-02-28", -1.5, None),
        (None, None, "not_a_statement_line"),
    ]


def test_a_statement_twice_in_one_file_counts_once(read):
    result = read("mt940", MT940 * 2)
    assert (figures(result), result.json["gaps"]) == ((3, {"EUR": "107.00"}, "passed"), [])


def test_bai2(entries):
    assert entries("bai2", {"a": BAI2}, "account, kind, currency, net, reference, description, cast(value_on as text)") == [
        ("111", "credit", "JPY", 300, "A-1", "Wire, from Ada/Bob second line", None),
        ("111", "debit", "JPY", -50, None, None, "2026-05-04"),
        ("111", "other", "JPY", 0, None, "A notice", None),
        ("222", "credit", "KWD", Decimal("1.234"), None, None, None),
    ]


@pytest.mark.parametrize(
    ("format_name", "content"),
    [
        ("adyen", ADYEN + BATCHES[7].partition(",,2026-05-04")[0]),
        ("adyen", ADYEN + BATCHES[7] * 2),
        ("camt053", camt(1, 0, 10, (1, 10))[:-20]),
        ("camt053", camt(1, 0, 11, (1, 10))),
        ("mt940", MT940.partition(":62F:")[0]),
        ("mt940", MT940.replace("RC0", "RD0")),
        ("bai2", BAI2.partition("99,")[0]),
        ("bai2", BAI2.replace("16,475", "16,175")),
    ],
    ids=range(8),
)
def test_a_failed_control_stops_the_model(entries, format_name, content):
    with pytest.raises(TieoutError, match=r"in/a: its .* gives .* but the file has"):
        entries(format_name, {"a": content}, "net")


def test_read_shows_a_file_that_is_cut_short(read):
    result = read("mt940", MT940.partition(":62F:")[0])
    assert (result.status, figures(result)) == (1, (3, {"EUR": "107.00"}, "failed"))


@pytest.mark.parametrize("format_name", ["stripe", "adyen", "camt053", "mt940", "bai2"])
def test_another_kind_of_file_is_refused(read, format_name):
    read(format_name, "id,amount\n1,2\n").fails_with("in/0", "heck format")


def test_entities_are_refused(read):
    read("camt053", '<!DOCTYPE Document [<!ENTITY n "Ada">]>' + camt(1, 0, 1, (1, 1)).replace("Ada", "&n;")).fails_with("DOCTYPE")


def test_under_dbt(tmp_path):
    project = Project(tmp_path)
    project.write("in/a.csv", ADYEN + BATCHES[7])
    project.write("in/b.csv", ADYEN + BATCHES[7] + BATCHES[9])
    rows = call("entries", project.source("adyen", {"path": "in/*.csv", "format": "adyen"}))
    project.model("entries", rows)
    project.model("gaps", call("gaps", ref("entries")))
    project.tests("gaps", no_gaps=("no_gaps", {}))
    assert project.dbt("build")["no_gaps"]["failures"] == 1
    assert "batch 8 is missing" in project.process.stdout
    assert project.sql("select gap, previous_batch, batch, missing from gaps") == [("missing_batch", "7", "9", 1)]
