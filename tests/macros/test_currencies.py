"""No total mixes currencies, and unlike signs never agree. test_engines.py runs one such case on every engine."""

import json
from decimal import Decimal

import pytest

from support.project import RESULTS
from tieout.base.errors import TieoutError
from tieout.report.tables import Tables

AMOUNT = {"type": "decimal(9,2)"}


def normalize(scratch, write, name, *lines, header="id,amount", **options):
    path = write(f"{name}.csv", "\n".join([header, *lines]))
    columns = {column: AMOUNT if column in ("amount", "fee", "qty") else {} for column in header.split(",")}
    return scratch.build(
        name, "normalize", scratch.source(f"{name}_export", {"path": path}), columns=columns, **options
    )


def compare(scratch, left, right, **options):
    compared = scratch.build("compared", "compare", left, right, **options)
    *outputs, summary = [scratch.build(result, result, compared) for result in RESULTS]
    assert scratch.test("conservation", summary, outputs=outputs) == []
    return summary


def names(scratch, table):
    return [name for name, *_ in scratch.rows(f"describe {table}")]


UNLIKE = [
    ("$10.00", "€10.00"),
    ("USD 10", "EUR 10"),
    ("10 GBP", "€10"),
    ("A$10", "$10"),
    ("$10", "CAD 10"),
    ("10 kr", "CHF 10"),
]
ALIKE = [
    ("$10.00", "10 $"),
    ("€10", "EUR 10.0"),
    ("US$10", "$10 USD"),
    ("$10", "10"),
    ("($10)", "-$10"),
    ("1e1", "€10"),
]


def test_unlike_signs_or_codes_do_not_agree(scratch, write):
    pairs = UNLIKE + ALIKE
    sides = [
        normalize(scratch, write, "ab"[side], *(f"{n},{pair[side]}" for n, pair in enumerate(pairs))) for side in (0, 1)
    ]
    summary = compare(scratch, *sides, key="id", fields={"amount": {"tolerance": 1}})
    assert scratch.test("no_differences", summary)
    failed = scratch.rows("select id, _outcome, _reason from set_aside where _side = 'left' order by 1")
    assert failed == [(str(n), "failed_check", "unlike_currencies") for n in range(len(UNLIKE))]
    assert scratch.rows("select _detail from set_aside where id = '0' order by _side") == [
        ("[currency of amount: $]",),
        ("[currency of amount: EUR]",),
    ]


@pytest.mark.parametrize("options", [{}, {"key": "amount"}, {"key": "id", "fields": {"amount": {"sensitive": True}}}])
def test_signs_count_with_no_key_in_a_key_and_in_a_secret(scratch, write, options):
    compare(scratch, normalize(scratch, write, "a", "1,$10"), normalize(scratch, write, "b", "1,€10"), **options)
    assert scratch.rows("select distinct outcome from summary") == [("failed_check",)]


def test_an_amount_keeps_the_currency_that_it_is_made_from(scratch, write):
    columns = {
        "gross": AMOUNT,
        "net": {"sql": "gross - 1"},
        "usd": {"sql": "gross * 1.08"},
        "cents": AMOUNT | {"minor_units": "ccy"},
    }
    scratch.build(
        "a", "normalize", scratch.source("e", {"path": write("a.csv", "gross,cents,ccy\n€5,7,gbp\n")}), columns=columns
    )
    assert scratch.rows("select _detail from a") == [
        ("[currency of gross: EUR] [currency of cents: GBP] [currency of net: EUR]",)
    ]


def test_the_report_keeps_currencies_apart(scratch, write):
    left = normalize(scratch, write, "a", "1,1,USD", "2,2,EUR", header="id,amount,ccy")
    compare(scratch, left, normalize(scratch, write, "b", "1,4,EUR", header="id,amount,ccy"), key="id", totals="amount")
    ledger(scratch, left, c=("from a where id = '1'", {}))
    tables = {
        table.title: scratch.rows(table.sql)
        for model in ("compared", "ledger")
        for table in Tables(scratch, scratch.nodes[f"model.{model}"], counts_only=False, rest="more").gather()
    }
    assert {(row[0], row[3], row[4]) for row in tables["Differences by cause"]} == {
        ("amount", "USD", 1),
        ("ccy", "USD", 1),
        ("(whole row)", "EUR", 2),
    }
    assert {(row[0], row[2], *row[-2:]) for row in tables["Totals"]} == {
        ("different", "USD", 1, None),
        ("different", "EUR", None, 4),
        ("left_only", "EUR", 2, None),
    }
    assert tables["Totals by currency"] == [
        ("a", "EUR", "2.00", None),
        ("a", "USD", "1.00", None),
        ("c", "EUR", None, "2.00"),
        ("c", "USD", "1.00", None),
    ]


def test_copies_pair_by_currency(scratch, write):
    compare(scratch, normalize(scratch, write, "a", "1,$10", "1,€10"), normalize(scratch, write, "b", "1,€10", "1,$10"))
    assert scratch.rows("select distinct outcome from summary") == [("matched",)]


def test_amounts_in_unlike_currencies_have_no_delta(scratch, write):
    sides = normalize(scratch, write, "a", "1,$10", "2,$10"), normalize(scratch, write, "b", "1,€12", "2,$12")
    compare(scratch, *sides, key="id")
    assert scratch.rows("select delta from field_diffs order by id") == [(None,), (2,)]


def test_totals_are_split_by_sign_in_every_outcome(scratch, write):
    lines = ["1,$1,0", "2,€2,0", "3,$4,x", "4,€8,x", "T5,$16,0", "T6,€32,0"]
    sides = [
        normalize(scratch, write, name, *lines, header="id,amount,qty", drop={"test": "id like 'T%'"}) for name in "ab"
    ]
    compare(scratch, *sides, key="id", totals="amount", fields={"qty": {"sensitive": True}})
    assert scratch.rows("select outcome, currency, total_amount from summary where side = 'left' order by 3") == [
        (outcome, sign, 2 ** (2 * n + m))
        for n, outcome in enumerate(["matched", "rejected", "dropped"])
        for m, sign in enumerate(["$", "EUR"])
    ]
    assert set(scratch.rows("select _detail from set_aside")) == {("qty: ***",), (None,)}


@pytest.mark.parametrize(
    ("name", "options"),
    [("currency", {}), ("Ccy", {"ignore": "ccy"}), ("Currency Code", {"by": "id"}), ("amount_currency", {"key": None})],
)
def test_totals_are_split_by_a_currency_column(scratch, write, name, options):
    lines = ["1,1,USD", "1,2,EUR", "2,4,EUR", "3,8,EUR"]
    sides = [normalize(scratch, write, side, *lines, header=f"id,amount,{name}") for side in "ab"]
    summary = compare(scratch, *sides, **{"key": "id", "totals": "amount"} | options)
    totals = f"""select "{name}", sum(total_amount) from summary where side = 'left' group by 1 order by 1"""
    assert scratch.rows(totals) == [("EUR", 14), ("USD", 1)]
    scratch.rows(f"""update summary set "{name}" = 'GBP' where "{name}" = 'USD' and side = 'left'""")
    assert sorted(scratch.test("conservation", summary)) == [
        ("left input a: total of amount in GBP", "0.00", "1.00"),
        ("left input a: total of amount in USD", "1.00", "0.00"),
    ]


def test_a_currency_column_on_one_side_splits_that_side(scratch, write):
    left = normalize(scratch, write, "a", "1,1,USD", "2,2,EUR", header="id,amount,currency")
    compare(scratch, left, normalize(scratch, write, "b", "1,1"), key="id", ignore="currency", totals="amount")
    assert scratch.rows("select side, currency, total_amount from summary order by all") == [
        ("left", "EUR", 2),
        ("left", "USD", 1),
        ("right", None, 1),
    ]


@pytest.mark.parametrize(
    ("lines", "options", "added"),
    [
        (["1,$1,1,USD", "2,2,1,USD", "3,$3,1,"], {"totals": "amount"}, ["row_count", "total_amount"]),
        (
            ["1,$1,1,USD", "2,€2,1,EUR"],
            {"totals": "amount", "by": "currency"},
            ["currency", "row_count", "total_amount"],
        ),
        (["1,$1,1,USD", "2,€2,1,EUR"], {"totals": "qty"}, ["row_count", "total_qty"]),
    ],
)
def test_totals_that_mix_nothing_keep_their_columns(scratch, write, lines, options, added):
    header = "id,amount,qty,currency"
    compare(scratch, *(normalize(scratch, write, name, *lines, header=header) for name in "ab"), key="id", **options)
    assert names(scratch, "a") == [*header.split(","), "_file", "_row", "_outcome", "_reason", "_detail"]
    assert names(scratch, "summary") == ["side", "outcome", "reason", *added]
    assert scratch.rows("select distinct outcome from summary") == [("matched",)]


def test_a_secret_currency_cannot_split_totals(scratch, write):
    sides = [normalize(scratch, write, name, "1,1,USD", "2,2,EUR", header="id,amount,currency") for name in "ab"]
    with pytest.raises(TieoutError, match="several currencies in 'currency', which is sensitive"):
        compare(scratch, *sides, key="id", totals="amount", fields={"currency": {"sensitive": True}})


@pytest.mark.parametrize(
    ("sign", "items", "is_lost"), [("€", "id, amount", True), ("$", "id, amount", False), ("€", "*", False)]
)
def test_signs_that_a_users_model_loses_are_a_finding(scratch, write, sign, items, is_lost):
    left, right = normalize(scratch, write, "a", "1,$10"), normalize(scratch, write, "b", f"1,{sign}10")
    own = scratch.model("own")
    scratch.nodes["model.own"]["depends_on"]["nodes"].append("model.b")
    scratch.rows(f"create view own as select {items} from {right}")
    compared = scratch.build("compared", "compare", left, own, key="id")
    (result,) = scratch.macros.items("_comparison_results", compared, scratch.nodes["model.compared"])
    messages = [each["message"] for each in result["findings"] if each["code"] == "currencies"]
    assert ["in $ and EUR, but own lost the signs" in message for message in messages] == [True] * is_lost


def ledger(scratch, first, **later):
    stages = [{"model": first}]
    for name, (query, options) in later.items():
        scratch.rows(f"create table {name} as {query}")
        stages.append({"model": scratch.source(name), **options})
    built = scratch.build("ledger", "stage_ledger", stages=stages, key="id", total="amount")
    return built, scratch.rows("select total, unexplained_total from ledger order by position")


def test_a_ledger_adds_each_currency_by_itself(scratch, write):
    first = normalize(scratch, write, "a", "1,1,USD", "2,2,EUR", "3,4,EUR", "4,8,USD", header="id,amount,currency")
    built, totals = ledger(
        scratch,
        first,
        b=("from a where id <> '4'", {}),
        c=("from b where id = '3'", {}),
        d=("select id, amount from c", {}),
    )
    assert totals == [(None, 0), (None, 8), (4, None), (4, 0)]
    rows = scratch.rows(
        "select total_by_currency, unexplained_by_currency from ledger where position in (1, 2) order by position"
    )
    assert [list(map(json.loads, row)) for row in rows] == [
        [{"EUR": "6.00", "USD": "1.00"}, {"USD": "8.00"}],
        [{"EUR": "4.00"}, {"EUR": "2.00", "USD": "1.00"}],
    ]
    before = scratch.test("conservation", built)
    scratch.rows("update c set currency = 'GBP'")
    assert [row[0] for row in scratch.test("conservation", built) if row not in before] == ["stage c (2): totals"]


@pytest.mark.parametrize(("options", "total"), [({}, None), ({"changes": {"amount": "converted"}}, Decimal(3))])
def test_a_stage_that_loses_the_signs_has_no_total_unless_it_converts(scratch, write, options, total):
    built, totals = ledger(
        scratch, normalize(scratch, write, "a", "1,$1", "2,€2"), b=("select id, amount from a", options)
    )
    assert totals == [(None, 0), (total, 0)]
    assert scratch.test("conservation", built) == []


def test_a_ledger_in_one_currency_keeps_its_columns(scratch, write):
    first = normalize(scratch, write, "a", "1,$1,USD", "2,$2,USD", header="id,amount,currency")
    assert ledger(scratch, first, b=("from a", {}))[1] == [(3, 0), (3, 0)]
    assert names(scratch, "ledger")[-3:] == ["balanced", "rule_counts", "_stage"]
