"""The worked month through dbt: its variations on DuckDB, and its answer on every engine."""

import shutil
from decimal import Decimal

import pytest

from support.engines import ENGINES_AT_LENGTH, build_in_turn, on_engine, port_of
from support.project import ROOT, call, ref, table
from tieout.base.errors import TieoutError
from tieout.warehouse.scratch import Scratch

STATEMENT = {
    "ledger_balance": "651.70",
    "duplicate_postings": "-60.00",
    "transaction_fees": "-34.84",
    "invoice_fees": "-10.00",
    "chargebacks": "-100.00",
    "exchange_differences": "-1.00",
    "write_offs": "-0.02",
    "cash_not_booked": "-156.84",
    "adjusted_balance": "289.00",
    "cash_in_transit": "81.00",
    "reserve": "25.00",
    "not_yet_due": "120.00",
    "overdue": "45.00",
    "settled_short": "18.00",
    "unexplained": "0.00",
}
APRIL = """P108,O-108,2026-03-31 10:00:00,CEST,Settled,M13,EUR,,140.00,1,EUR,,137.20,2.80,,45
,,2026-04-02 04:00:00,CEST,MerchantPayout,TX45XT batch 45,,,,,EUR,137.20,,,,45
"""
SKIP = "__(ledger|processor|bank|sales|payouts|receipts)$|^other$"


def shipped(folder, engine, port=None):
    project = on_engine(folder, engine, port, schema="settlement")
    for part in ("models/settlement", "exports/settlement"):
        shutil.copytree(ROOT / part, folder / part)
    for seed in ("match_decisions", "holidays", "fee_rates"):
        project.write(f"seeds/{seed}.csv", (ROOT / f"seeds/{seed}.csv").read_text())
    return project


def as_tables(project):
    """Other engines read no files, so they get the rows that DuckDB read."""
    sources = {"processor": ("adyen/*.csv", "adyen"), "bank": ("bank_*.xml", "camt053")}
    with Scratch(project.folder) as scratch:
        for name, (path, format_) in sources.items():
            rows = scratch.build(
                name, "entries", scratch.source(format_, {"path": f"exports/settlement/{path}", "format": format_})
            )
            columns = {
                column["name"]: column["type"]["name"] for column in scratch.macros.namespace["_columns_of"](rows)
            }
            project.model(f"settlement/settlement__{name}", table(columns, scratch.rows(f"from {rows}")))
    header, *postings = (line.split(",") for line in (ROOT / "exports/settlement/ledger.csv").read_text().splitlines())
    project.model("other", table(dict.fromkeys(header, "text"), postings))
    ledger = (ROOT / "models/settlement/settlement__ledger.sql").read_text()
    project.model("settlement/settlement__ledger", ledger.replace("source('settlement', 'ledger')", ref("other")))
    project.model("settlement/settlement__gaps", "{{ config(enabled=false) }}")


@pytest.fixture(scope="module", params=ENGINES_AT_LENGTH)
def month(request, tmp_path_factory):
    port = port_of(request, request.param)
    project = shipped(tmp_path_factory.mktemp("month"), request.param, port)
    if request.param != "duckdb":
        as_tables(project)
    rules = [
        {"name": "near and about", "tolerance": 0.05, "within": "1 business day"},
        {"name": "in turn", "within": "9 days", "pick": "oldest"},
    ]
    options = {"id": "entry_id", "amount": "gross", "currency": "currency", "date": "booked_on", "rules": rules}
    project.model("loose__sales", call("match", ref("settlement__ledger"), ref("settlement__processor"), **options))
    project.model("loose__matches", call("matches", ref("loose__sales")))
    [(results, tables)] = build_in_turn(project, [{"tieout_as_of": "2026-03-31"}], skip=SKIP)
    assert not {name: result["message"] for name, result in results.items() if result["status"] in ("error", "fail")}
    return results, tables


def groups(rows):
    members = {}
    for row in rows:
        members.setdefault((row["match_id"], row["rule"]), []).append(row["entry_id"])
    return {" ".join(sorted(ids)): rule for (_, rule), ids in members.items()}


def statement(tables):
    rows = sorted(tables["settlement__statement"], key=lambda row: int(row["position"]))
    return {row["line"]: f"{Decimal(row['amount']):.2f}" for row in rows}


def test_pairings(month):
    assert groups(month[1]["settlement__matches"]) == {
        **dict.fromkeys(["L02 M01", "L04 M04", "L05 M05", "L10 M08", "L11 M09", "L13 M11"], "by reference"),
        "L03 M02 M03": "split capture",
        "L07 M06": "write_off",
        "L12 M10": "manual_match",
    }
    assert groups(month[1]["settlement__payout_matches"]) == {
        "B1 TX41XT EUR": "by reference",
        "B2 TX42XT EUR TX43XT EUR": "amount and date",
    }
    loose = groups(month[1]["loose__matches"])
    assert (loose["L07 M06"], loose["L05 M05"], loose["L10 M08"]) == ("near and about", "in turn", "in turn")


def test_open_items(month):
    items = {
        row["entry_id"]: (row["status"], Decimal(row["open_amount"]), row["age_days"])
        for row in month[1]["settlement__open_items"]
    }
    assert {name: item for name, item in items.items() if name.startswith("L")} == {
        "L01": ("overdue", 45, "49"),
        "L06": ("likely_duplicate", 60, "28"),
        "L08": ("settled_short", 18, "26"),
        "L14": ("not_yet_due", 140, "0"),
        "L15": ("not_yet_due", -20, "0"),
    }
    assert sorted(amount for name, (_, amount, _) in items.items() if not name.startswith("L")) == [-100, -25, -10, 0]


def test_the_statement_balances_and_is_not_clean(month):
    results, tables = month
    assert list(statement(tables).items()) == list(STATEMENT.items())
    assert (results["settlement__balances"]["status"], results["settlement__clean"]["status"]) == ("pass", "warn")
    assert [row["id"] for row in tables["settlement__statement_lines"] if row["line"] == "cash_not_booked"] == ["B2"]
    verdicts = {run["name"]: run["verdict"] for run in tables["tieout_runs"]}
    assert (verdicts["settlement__statement"], verdicts["settlement__sales"]) == ("balanced", "differed")


def test_fees_exchange_and_decisions(month):
    fees = {row["record_type"]: row for row in month[1]["settlement__fees"]}
    assert [Decimal(fees["Settled"][name]) for name in ("fee", "overcharge", "rows_off_rate")] == [
        Decimal("19.84"),
        Decimal("0.68"),
        1,
    ]
    assert (Decimal(fees["Fee"]["fee"]), fees["Fee"]["contracted_fee"]) == (10, None)
    assert [(row["match_id"], Decimal(row["difference"])) for row in month[1]["settlement__exchange_differences"]] == [
        ("left:L04", -1)
    ]
    assert [row["status"] for row in month[1]["settlement__decisions"]] == ["applied"] * 4


@pytest.fixture(scope="module")
def variations(tmp_path_factory):
    project = shipped(tmp_path_factory.mktemp("variations"), "duckdb")
    files = {path.name: path.read_text() for path in (ROOT / "exports/settlement/adyen").iterdir()}
    header = files["batch_41.csv"].partition("\n")[0] + "\n"
    variants = {
        "march": files,
        "resent_and_april": files | {"again.csv": files["batch_42.csv"] + "\n", "batch_45.csv": header + APRIL},
        "no_43": {name: text for name, text in files.items() if "43" not in name},
        "no_m05": {
            name: "".join(line for line in text.splitlines(True) if ",M05," not in line) for name, text in files.items()
        },
    }
    for variant, texts in variants.items():
        for name, text in texts.items():
            project.write(f"exports/settlement/{variant}/{name}", text)
    properties = (ROOT / "models/settlement/settlement.yml").read_text()
    path = "exports/settlement/adyen/*.csv"
    project.write(
        "models/settlement/settlement.yml", properties.replace(path, repr(path.replace("adyen", '{{ var("files") }}')))
    )
    select = "+settlement__statement +settlement__payout_matches settlement__gaps"
    builds = [{"files": variant, "tieout_as_of": "2026-03-31", "select": select} for variant in variants]
    return dict(zip(variants, build_in_turn(project, builds, skip=SKIP), strict=True))


@pytest.mark.slow
def test_a_resent_file_and_aprils_files_change_nothing(variations):
    tables = variations["resent_and_april"][1]
    assert statement(tables) == STATEMENT
    digests = [run["digest"] for run in tables["tieout_runs"] if run["name"] == "settlement__payouts"]
    assert len(digests) == 2 and len(set(digests)) == 1


@pytest.mark.slow
def test_a_missing_batch_is_a_gap_and_leaves_its_credit_open(variations):
    results, tables = variations["no_43"]
    assert results["settlement__no_gaps"]["status"] == "fail"
    assert list(groups(tables["settlement__payout_matches"])) == ["B1 TX41XT EUR"]
    assert statement(tables)["cash_overdue"] == "118.34"


@pytest.mark.slow
def test_a_batch_that_does_not_add_up_stops_the_month(variations):
    results, _ = variations["no_m05"]
    assert all(figure in results["settlement__processor"]["message"] for figure in ("batch_41.csv", "490.30", "431.50"))
    assert results["settlement__statement"]["status"] == "skipped"


SALE = ("P1", "x", "po_1", "sale", "charge", 100, 3)
POSTING = ("L1", "x", "sale", 100)
BOOKS = {
    "no payout rows, two accounts": (
        [POSTING, ("L2", "y", "sale", 50)],
        [SALE, ("P2", "y", None, "sale", "charge", 50, 2)],
        [96.5],
        {"x write_offs": -0.5, "y not_paid_out": 48},
        "clean",
    ),
    "one credit for two accounts": (
        [POSTING, ("L2", "y", "sale", 50)],
        [SALE, ("P2", "y", "po_2", "sale", "charge", 50, 0)],
        [147],
        {"x cash_not_booked": -97, "y cash_not_booked": -50},
        "clean",
    ),
    "a manual payout": (
        [POSTING],
        [("P1", "x", None, "sale", "charge", 100, 3), ("P2", "x", "po_9", "payout", "payout", -97, 0)],
        [97],
        {"x not_paid_out": 0},
        "clean",
    ),
    "a payout that came back": (
        [POSTING, ("L2", "x", "sale", 50)],
        [SALE, ("P2", "x", "po_2", "payout", "payout_reversal", 97, 0), ("P3", "x", "po_2", "sale", "charge", 50, 0)],
        [147],
        {"x cash_not_booked": -147, "x unexplained": 0},
        "balances",
    ),
    "an instant payout with a fee": (
        [POSTING],
        [("P1", "x", None, "sale", "charge", 100, 3), ("P2", "x", "po_9", "payout", "payout", -95, 2)],
        [95],
        {"x transaction_fees": -5, "x cash_not_booked": -95},
        "clean",
    ),
    "a debt that was paid in": (
        [("L1", "x", "sale", -40)],
        [("P1", "x", "7", "refund", "Refunded", -40, 0), ("P2", "x", "7", "payout", "MerchantPayin", 40, 0)],
        [-40],
        {"x cash_not_booked": 40},
        "clean",
    ),
    "a top-up within a batch": (
        [POSTING],
        [SALE, ("P2", "x", "po_1", "payout", "topup", 20, 0)],
        [-20, 117],
        {"x cash_not_booked": -97},
        "clean",
    ),
    "fees booked": ([POSTING, ("L2", "x", "fee", -3)], [SALE], [97], {"x fees_booked": 3}, "clean"),
    "too much booked as fees": ([POSTING, ("L2", "x", "fee", -300)], [SALE], [97], {"x fees_booked": 300}, "balances"),
    "a stranger's credit": ([POSTING], [SALE], [97, 500], {"None unknown_at_bank": 500}, "balances"),
    "an unreadable bank line": ([POSTING], [SALE], [97, "null"], {"x unexplained": 0}, "neither"),
    "a posting in no match": ([POSTING, ("L2", "x", "other", -3)], [SALE], [97], {"x unexplained": -3}, "neither"),
    "two that cancel": (
        [POSTING, ("L2", "x", "other", 5), ("L3", "x", "other", -5)],
        [SALE],
        [97],
        {"x unexplained": 0},
        "neither",
    ),
    "a batch that does not add up": (
        [POSTING],
        [SALE, ("P2", "x", "po_1", "payout", "payout", -87, 0)],
        [87],
        {"x unexplained": 10, "x batch_does_not_add_up": 10},
        "neither",
    ),
}


@pytest.mark.parametrize("name", BOOKS)
def test_the_statements_verdicts(scratch, name):
    postings, records, credits, expected, verdict = BOOKS[name]
    common = "'EUR' as currency, date '2026-03-02' as booked_on"
    scratch.rows(f"""
        create table ledger as select *, {common} from (values {str(postings)[1:-1]})
            as t (entry_id, account, kind, gross);
        create table processor as
        select *, gross - fee as net, {common}, booked_on as paid_out_on, null::text as reference,
            null::text as _outcome
        from (select * replace (batch::text as batch) from (values {str(records)[1:-1].replace("None", "null")})
            as t (entry_id, account, batch, kind, record_type, gross, fee));
        create table bank as
        select 'B' || row_number() over () as entry_id, amount::decimal(9, 2) as amount, {common}
        from unnest([{", ".join(map(str, credits))}]) as t (amount)
    """)
    ledger, processor, bank = map(scratch.source, ("ledger", "processor", "bank"))
    options = {"id": "entry_id", "currency": "currency", "rules": [{"name": "by amount", "tolerance": 0.5}]}
    where = {"left": "kind = 'sale'", "right": "kind <> 'payout'"}
    sales = scratch.build("sales", "match", ledger, processor, amount="gross", by="account", where=where, **options)
    options["rules"].append({"name": "several", "combine": "left"})
    payouts = scratch.build(
        "paid", "match", scratch.build("batches", "payouts", processor), bank, amount="amount", **options
    )
    lines = scratch.build("lines", "statement_lines", sales, payouts, booked_fees="kind = 'fee'")
    built = scratch.build("month", "settlement_statement", lines)
    figures = {
        f"{account} {line}": amount for account, line, amount in scratch.rows("select account, line, amount from month")
    }
    assert {line: figures.get(line) for line in expected} == expected
    assert [not scratch.test(test, built) for test in ("balances", "clean")] == [
        verdict != "neither",
        verdict == "clean",
    ]


def test_fees_are_not_added_to_sales_in_another_currency(scratch):
    scratch.rows("""
        create table ledger as select 'L1' as entry_id, 'USD' as charged_in, 100.0 as charged;
        create table processor as
        select 'P1' as entry_id, 'USD' as charged_in, 100.0 as charged, 'EUR' as currency,
            92.0 as gross, 2.0 as fee, 90.0 as net,
            'x' as account, 'po_1' as batch, 'sale' as kind, 'charge' as record_type, null::text as reference,
            date '2026-03-02' as booked_on, booked_on as paid_out_on, null::text as _outcome;
        create table bank as select 'B1' as entry_id, 'EUR' as currency, 90.0 as amount
    """)
    ledger, processor, bank = map(scratch.source, ("ledger", "processor", "bank"))
    options = {"id": "entry_id", "rules": [{"name": "by amount"}]}
    sales = scratch.build("sales", "match", ledger, processor, amount="charged", currency="charged_in", **options)
    batches = scratch.build("batches", "payouts", processor)
    payouts = scratch.build("paid", "match", batches, bank, amount="amount", currency="currency", **options)
    with pytest.raises(TieoutError, match=r"in USD whose fee and net are in EUR\. Give that match base_amount"):
        scratch.build("lines", "statement_lines", sales, payouts)
