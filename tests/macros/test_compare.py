"""normalize and compare on DuckDB, where a case needs more than a table of answers."""

import datetime
from decimal import Decimal

import pytest

from support.project import RESULTS
from tieout.base.errors import TieoutError


def normalize(scratch, write, text, name="a", **options):
    return scratch.build(
        name, "normalize", scratch.source(f"{name}_export", {"path": write(f"{name}.csv", text)}), **options
    )


def tables(scratch, left, right):
    scratch.rows(f"create table a as {left}; create table b as {right}")
    return scratch.source("a"), scratch.source("b")


def compare(scratch, left, right, **options):
    compared = scratch.build("compared", "compare", left, right, **options)
    *outputs, summary = [scratch.build(result, result, compared) for result in RESULTS]
    assert scratch.test("conservation", summary, outputs=outputs) == []
    return dict(scratch.rows("select outcome, sum(row_count) from summary where side = 'left' group by 1"))


def test_minor_units_follow_each_rows_currency(scratch, write):
    columns = {
        "amount": {"type": "decimal(18,3)", "minor_units": "currency"},
        "currency": {"from": "ccy", "map": {"yen": "JPY"}},
    }
    normalize(scratch, write, "amount,ccy\n1050,eur\n1050,yen\n1050,KWD\n1050,ABC\n1050,\n", columns=columns)
    assert scratch.rows("select amount, _reason from a order by _row") == [
        (Decimal("10.5"), None),
        (Decimal(1050), None),
        (Decimal("1.05"), None),
        *[(None, "unknown_currency")] * 2,
    ]


def test_a_computed_column_sees_typed_source_and_earlier_computed_columns(scratch, write):
    columns = {
        "qty": {"type": "integer"},
        "price": {"sql": "replace(price, 'x', '')", "type": "decimal(9,2)"},
        "total": {"sql": "qty * price"},
        "third": {"sql": "total / 3", "type": "decimal(9,2)"},
        "code": {"sql": 'upper("Item Code")'},
    }
    normalize(scratch, write, "qty,price,Item Code\n2,x1.50,ab\n1,x1.00,cd\n", columns=columns)
    assert scratch.rows("select total, third, code, _reason from a order by _row") == [
        (3, 1, "AB", None),
        (1, None, "CD", "too_precise"),
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sql": "coalesce(note, 'none')"}, "none"),
        ({"sql": "case when note = '' then 'empty' when note is null then 'none' end"}, "none"),
        ({"sql": "case when trim(note) = '' then 'empty' end"}, "empty"),
        ({"sql": "case when note in ('-', '') then 'empty' end"}, "empty"),
        ({"sql": "note || '!'", "keep_empty": True}, "!"),
    ],
)
def test_sql_sees_an_empty_cell_as_null_unless_it_is_written_for_empty_text(scratch, write, options, expected):
    normalize(scratch, write, "id,note\n1,\n", columns={"v": options})
    assert scratch.rows("select v from a") == [(expected,)]


def test_a_rule_sees_an_empty_cell_as_null(scratch, write):
    normalize(scratch, write, "id,note\n1,\n2,x\n", columns={"id": {}}, drop={"blank": "note is null"})
    assert scratch.rows("select _reason from a order by id") == [("blank",), (None,)]


def test_a_rule_drops_before_rejection_but_never_on_an_unread_value(scratch, write):
    drop = {"test": "id like 'TEST%'", "no amount": "amount is null"}
    normalize(
        scratch, write, "id,amount\nTEST,n/a\n1,\n2,n/a\n", columns={"id": {}, "amount": {"type": "integer"}}, drop=drop
    )
    assert scratch.rows("select _outcome, _reason from a order by _row") == [
        ("dropped", "test"),
        ("dropped", "no amount"),
        ("rejected", "not_a_number"),
    ]


def test_typed_values_are_not_rounded_either(scratch):
    source, _ = tables(
        scratch,
        "from (values (1.005, 1.5::double, timestamptz '2026-03-01 00:30:00+02')) as t (d, f, instant)",
        "select 1",
    )
    for column, type_, expected in [
        ("d", "decimal(9,2)", (None, "too_precise")),
        ("d", "decimal(9,4)", (Decimal("1.005"), None)),
        ("f", "integer", (None, "too_precise")),
        ("f", "decimal(9,2)", (Decimal("1.5"), None)),
        ("instant", "timestamp", (datetime.datetime(2026, 2, 28, 22, 30), None)),
        ("instant", "date", (None, "too_precise")),
    ]:
        scratch.build("n", "normalize", source, columns={"v": {"from": column, "type": type_}})
        assert scratch.rows("select v, _reason from n") == [expected]


def test_a_sensitive_value_is_nowhere_below_the_inputs(scratch, write):
    columns = {"id": {}, "pin": {"type": "integer"}, "note": {}}
    left = normalize(
        scratch, write, "id,pin,note\n1,7771,a\n2,7772,b\n3,x7773,c\n4,1,7774,d\n5,7775,e\n5,7775,e\n", columns=columns
    )
    right = normalize(scratch, write, "id,pin,note\n1,7776,a\n9,7779,z\n", name="b", columns=columns)
    counts = compare(scratch, left, right, key="id", fields={"pin": {"sensitive": True}}, by="note")
    assert counts == {"different": 1, "left_only": 1, "rejected": 2, "duplicate_key": 2}
    assert scratch.rows("select * from field_diffs") == [("1", "pin", "***", "***", None, "other")]
    for table in ("compared", *RESULTS):
        assert "777" not in str(scratch.rows(f"select * from {table}")), table


@pytest.mark.parametrize(
    ("left", "right", "outcome"),
    [
        ("'a'::varchar collate nocase", "'A'::varchar collate nocase", "different"),
        ("interval 1 month", "interval 30 day", "different"),
        ("['x'::varchar collate nocase]", "['X'::varchar collate nocase]", "different"),
        ("['a, b']", "['a', 'b']", "different"),
        ("['NULL']", "[null::varchar]", "different"),
        ("[1, null]", "[1, null]", "matched"),
        ("{'x': 1}", "{'x': null::integer}", "different"),
        ("0.0::double", "-0.0::double", "matched"),
        ("7::integer", "7.0::double", "matched"),
        ("0.1::float", "0.1::double", "different"),
        ("18446744073709551615::ubigint", "-1::bigint", "different"),
        ("timestamp_ns '2026-01-01 00:00:00.000000001'", "timestamp '2026-01-01'", "different"),
        ("timestamp_ns '2026-01-01 00:00:00.5'", "timestamp '2026-01-01 00:00:00.5'", "matched"),
        ("timestamp_ns '2026-01-01'", "timestamp '9999-12-31'", "different"),
        ("'x'::enum ('x', 'y')", "'x'", "matched"),
        ('\'{"a": "1"}\'::json', "'{\"a\": 1}'::json", "different"),
        (
            '\'{"a": "\\u0041 1", "b": [{"y": 1, "x": 2}]}\'::json',
            '\'{"b":[{"x":2,"y":1}],"a":"A 1"}\'::json',
            "matched",
        ),
        ("'\\x00'::blob", "'\\x01'::blob", "different"),
    ],
)
def test_equality(scratch, left, right, outcome):
    inputs = tables(scratch, f"select 1 as id, {left} as v", f"select 1 as id, {right} as v")
    assert compare(scratch, *inputs, key="id") == {outcome: 1}
    assert compare(scratch, *inputs) == {outcome.replace("different", "left_only"): 1}


@pytest.mark.parametrize(
    ("left", "right", "cure"),
    [
        ("1.0::decimal(9,2)", "1.0::double", "cast"),
        ("timestamp '2026-01-01'", "now()", "timezone"),
    ],
)
def test_types_with_no_exact_common_form(scratch, left, right, cure):
    with pytest.raises(TieoutError, match=f"column 'v' is .* in a and .* in b.*{cure}"):
        compare(scratch, *tables(scratch, f"select {left} as v", f"select {right} as v"))


def test_a_time_put_in_utc_meets_an_instant(scratch, write):
    left = normalize(
        scratch,
        write,
        "id,t\n1,2026-07-01 12:00\n",
        columns={"id": {}, "t": {"type": "timestamp", "timezone": "Europe/Berlin"}},
    )
    scratch.rows(
        "set time zone 'Asia/Tokyo'; create table b as select '1' as id, timestamptz '2026-07-01 10:00:00+00' as t"
    )
    assert compare(scratch, left, scratch.source("b"), key="id") == {"matched": 1}


def test_results_do_not_read_the_inputs_again(scratch):
    compare(
        scratch,
        *tables(scratch, "select 1 as id, 0.1::double as v", "select 2 as id, 0.2::double as v"),
        key="id",
        totals="v",
    )
    scratch.rows("drop table a; drop table b")
    assert scratch.rows("from left_only") == [(1, 0.1)]
    assert scratch.rows("select total_v from summary order by side") == [(Decimal("0.1"),), (Decimal("0.2"),)]


def test_a_relative_tolerance_on_long_numbers_is_not_judged_in_doubles(scratch):
    inputs = tables(
        scratch, *(f"select 1 as id, 123456789012345678.{cents}::decimal(38,18) as v" for cents in ("01", "99"))
    )
    assert compare(scratch, *inputs, key="id", fields={"v": {"relative_tolerance": 1e-18}}) == {"different": 1}


def test_a_key_is_exact_whatever_its_collation(scratch):
    sides = [f"select id::varchar collate nocase as id, {v} as v from (values ('a'), ('A')) as t (id)" for v in (1, 2)]
    assert compare(scratch, *tables(scratch, *sides), key="id") == {"different": 2}


def test_a_tables_own_row_column_is_data(scratch):
    assert compare(scratch, *tables(scratch, "select 1 as id, 1 as _row", "select 1 as id, 2 as _row"), key="id") == {
        "different": 1
    }


def test_results_are_not_built_from_before_a_field_became_sensitive(scratch):
    inputs = tables(scratch, "select 1 as id, 7 as pin", "select 2 as id, 8 as pin")
    compared = scratch.build("compared", "compare", *inputs, key="id")
    scratch.compile("compared", "compare", *inputs, key="id", fields={"pin": {"sensitive": True}})
    with pytest.raises(TieoutError, match="built before 'pin' became sensitive"):
        scratch.build("left_only", "left_only", compared)


def test_a_model_that_stops_reading_an_export_is_not_held_to_its_old_count(scratch, write):
    normalize(scratch, write, "id\n1\n2\n", columns={"id": {}})
    scratch.rows("drop view a")
    assert compare(scratch, *tables(scratch, "select '1' as id", "select '1' as id"), key="id") == {"matched": 1}
