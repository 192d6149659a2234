"""`tieout.diff` and `tieout.assert_agrees`, on what needs neither pandas nor Polars."""

import datetime
import gc
import subprocess
import sys
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

from support.arrow_types import NEARLY_EQUAL, UNREADABLE
from tieout import TieoutError, assert_agrees, diff

OLD = pa.table({"id": [1, 2, 3, 4, 4], "amount": [1.00, 2.00, 3.00, 4.0, 4.0], "city": ["Oslo", "Rome", "", "a", "a"]})
NEW = pa.table({"id": [2, 1, 5], "amount": [2.01, 1.00, 5.00], "city": ["Rome", " OSLO", None]})


def rows(table, *names):
    return list(zip(*(table[name].to_pylist() for name in names), strict=True))


def test_every_row_is_in_one_of_its_tables():
    found = diff(OLD, NEW, key="id", totals="amount")
    assert found.agrees is False
    assert found.left_only.to_pylist() == [{"id": 3, "amount": 3.0, "city": ""}]
    assert found.right_only.to_pylist() == [{"id": 5, "amount": 5.0, "city": None}]
    assert rows(found.field_diffs, "id", "field", "left_value", "right_value") == [
        (1, "city", "Oslo", " OSLO"),
        (2, "amount", "2.0", "2.01"),
    ]
    assert rows(found.set_aside, "_outcome", "id") == [("duplicate_key", 4)] * 2
    assert rows(found.summary, "side", "outcome", "row_count", "total_amount") == [
        ("left", "different", 2, 3),
        ("left", "duplicate_key", 2, 8),
        ("left", "left_only", 1, 3),
        ("right", "different", 2, Decimal("3.01")),
        ("right", "right_only", 1, 5),
    ]


@pytest.mark.parametrize(
    ("options", "agrees"),
    [
        ({"tolerance": {"amount": 0.01}, "trim": "city", "ignore_case": ["city"]}, True),
        ({"tolerance": {"amount": 0.009}, "ignore": "city"}, False),
        ({"fields": {"amount": {"relative_tolerance": 0.01}, "city": {"trim": True, "ignore_case": True}}}, True),
        ({"fields": {"amount": {"tolerance": 1}, "city": {"trim": True, "ignore_case": False}}}, False),
        ({"ignore": ["amount", "city"], "checks": {"no less": "b.amount >= a.amount"}}, True),
        ({"ignore": ["amount", "city"], "checks": {"no more": "b.amount <= a.amount"}}, False),
    ],
)
def test_it_takes_the_options_of_compare(options, agrees):
    assert diff(OLD[:2], NEW[:2], "id", **options).agrees is agrees


def test_a_time_has_a_tolerance_too():
    left, right = (pa.table({"id": [1], "at": [datetime.datetime(2026, 3, 1, 0, 0, second)]}) for second in (0, 2))
    bounds = [datetime.timedelta(seconds=seconds) for seconds in (2, 1.999)]
    assert [diff(left, right, "id", tolerance={"at": bound}).agrees for bound in bounds] == [True, False]


def test_it_explains_as_the_command_does(tieout, write):
    paths = write("a.csv", "id,amount\n1,10\n2,20\n"), write("b.csv", "id;amount\n1;11\n3;30\n")
    with pytest.raises(AssertionError) as failure:
        assert_agrees(*paths, key="id")
    assert str(failure.value) == "the sides do not agree.\n\n" + tieout("diff", *paths, "--key", "id").out.rstrip()


def test_a_file_meets_a_frame_in_the_frames_types(write, tmp_path):
    write("a.csv", "Id;Total;Day\n1;1.234,50;03/04/2026\n")
    frame = pa.table({"id": [1], "amount": [Decimal("1234.50")], "day": [datetime.date(2026, 4, 3)]})
    options = {"key": "id", "rename": {"Total": "amount"}}
    with pytest.raises(TieoutError, match=r"day or the month first.* read=\{'date_format': \.\.\.\}"):
        diff(tmp_path / "a.csv", frame, **options)
    assert_agrees(tmp_path / "a.csv", frame, read={"left_date_format": "%d/%m/%Y"}, **options)
    assert not diff(tmp_path / "a.csv", frame, read={"date_format": {"Day": "%m/%d/%Y"}}, **options).agrees


def test_nothing_passes_unseen():
    empty, narrow = OLD[:0], NEW.drop_columns("city")
    assert not diff(empty, empty, "id").agrees
    assert "pass allow_empty=True" in repr(diff(empty, empty, "id"))
    assert diff(empty, empty, "id", allow_empty=True).agrees
    with pytest.raises(TieoutError, match=r"column 'city' is in the left frame only.\n.*ignore=.*shared_columns=True"):
        diff(NEW, narrow, "id")
    assert not diff(NEW, narrow, "id", shared_columns=True).agrees
    once = NEW.to_reader()
    assert not diff(once, once, "id").agrees
    with pytest.raises(TypeError, match="agrees"):
        assert diff(OLD, NEW, "id")


@pytest.mark.parametrize(
    ("right", "options", "says"),
    [
        (NEW, {"tolerence": {"amount": 1}}, "no option 'tolerence'. Did you mean 'tolerance'?"),
        (NEW, {"fields": {"amount": {"tolerence": 1}}}, "fields.amount has no option 'tolerence'"),
        (NEW, {"tolerance": 0.01}, "tolerance is 0.01. It must be a dictionary"),
        (NEW, {"ignore": "town"}, "ignore= names 'town', which is no column"),
        (NEW, {"allow_empty": "no"}, "allow_empty is 'no'. It must be true or false"),
        (NEW, {"read": {"shet": "March"}}, "read has no option 'shet'. Did you mean 'sheet'?"),
        (NEW, {"read": {"sheet": "March"}}, "does not apply to the left frame"),
        (NEW, {"read": {"query": "select 1"}}, "does not apply to the left frame"),
        (NEW, {"read": {"trailer": "END,{rows}"}}, "does not apply to the left frame"),
        ([{"id": 1}], {}, "right side: a list does not give a table's rows as Arrow"),
        (NEW["id"], {}, "right side: this ChunkedArray is no table"),
        (NEW.rename_columns(["id", "City", "city"]), {}, "right side: its header repeats 'city'"),
        (NEW, {"tolerance": {"amount": 0}, "fields": {"amount": {"tolerance": 5}}}, "both in fields and in tolerance"),
        (NEW, {"checks": {"odd": "a.city::int > 0"}}, "checks cannot be run: Conversion Error"),
        (pa.table({}), {}, "right side: it has no columns"),
    ],
)
def test_a_mistake_is_named(right, options, says):
    with pytest.raises(TieoutError) as error:
        diff(OLD, right, "id", **options)
    assert says in str(error.value)


def test_the_least_difference_shows_in_every_type():
    table = pa.table({"id": [1, 1], **NEARLY_EQUAL})
    assert diff(table[:1], table[1:], "id").field_diffs["field"].to_pylist() == sorted(NEARLY_EQUAL)
    assert_agrees(table, pa.concat_tables([table[1:], table[:1]]), "id", duplicates="pair")


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_type_that_cannot_be_read_exactly_is_refused(name):
    table = pa.table({name: UNREADABLE[name]})
    with pytest.raises(TieoutError, match=f"left side: column '{name}', of the type .*, cannot be read exactly"):
        diff(table[:1], table[1:])


def test_a_relation_loses_nothing_on_its_way_through_arrow():
    def relation(offset, large):
        columns = f"timetz '12:00:00+0{offset}' as clock, {large}::uhugeint as large, interval {offset} day as span"
        return duckdb.connect().sql(f'select 1 as id, {columns}, \'{{"a": 1, "b": 2}}\'::json as document')

    found = diff(relation(1, 2**128 - 1), relation(2, 2**128 - 2), "id")
    assert found.field_diffs["field"].to_pylist() == ["clock", "large", "span"]
    assert_agrees(duckdb.sql("select sum(5) as total, count(*)"), pa.table({"total": [5], "count_star()": [1]}))


def test_nan_meets_nan_and_a_column_of_nulls_any_type():
    left = pa.table({"id": [1, 2, 3], "x": [float("nan")] * 3, "unset": pa.nulls(3)})
    right = pa.table({"id": [1, 2, 3], "x": [float("nan"), None, 5.0], "unset": [None, None, 7]})
    assert rows(diff(left, right, "id").field_diffs, "id", "field") == [(2, "x"), (3, "unset"), (3, "x")]


def test_a_struct_meets_the_fields_of_a_json_file(write, tmp_path):
    write("a.jsonl", '{"id": 1, "to": {"city": "Oslo"}}\n')
    found = diff(tmp_path / "a.jsonl", pa.table({"id": [1], "to": [{"city": "Rome"}]}), "id")
    assert rows(found.field_diffs, "field", "right_value") == [("to.city", "Rome")]


def test_a_frame_is_not_copied_to_disk_and_a_result_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("tieout.sources.landing.service.shutil.rmtree", lambda *_, **__: None)
    found = diff(pa.table({"id": [1], "name": ["Zebedee"]}), pa.table({"id": [1], "name": ["Z"]}), "id")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert files and [path for path in files if b"Zebedee" in path.read_bytes()] == []
    monkeypatch.undo()
    del found
    gc.collect()
    assert list(tmp_path.glob("tieout-*")) == []


def test_the_notebooks_report_keeps_text_as_text_and_secrets_secret():
    left = pa.table({"id": [1], "note": ['"><script>alert(1)</script>'], "card": ["4111"]})
    found = diff(left, pa.table({"id": [1], "note": ["x"], "card": ["4222"]}), "id", sensitive="card")
    assert "&lt;script&gt;alert(1)" in found.html
    assert found._repr_html_().count("<") == 2
    assert found.field_diffs["left_value"][0].as_py() == "***"
    assert "4111" not in found.html + repr(found)


def test_no_error_shows_a_secret(tmp_path):
    (tmp_path / "test_secret.py").write_text(
        "import pyarrow, pytest, tieout\n"
        "@pytest.mark.parametrize('options', [{'ignore': 'no_such'}, {'checks': {'odd': 'a.card::int > 0'}}])\n"
        "def test(options):\n"
        "    tieout.assert_agrees(*[pyarrow.table({'card': ['secret'.upper()]})] * 2, sensitive='card', **options)\n"
    )
    shown = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed" in shown and "checks cannot be run" in shown
    assert "SECRET" not in shown


def test_it_imports_no_dbt_and_the_package_alone_imports_nothing():
    script = (
        "import sys, tieout; assert 'duckdb' not in sys.modules; import duckdb;"
        "assert tieout.diff(duckdb.sql('select 1'), duckdb.sql('select 1')).html; print(*sys.modules)"
    )
    assert [name for name in subprocess.check_output([sys.executable, "-c", script]).split() if b"dbt" in name] == []
