"""pandas and Polars. The quick tests run without them, as many users do."""

import datetime
import re
from decimal import Decimal

import pyarrow as pa
import pytest

from support.project import ROOT
from tieout import TieoutError, assert_agrees, diff

pytestmark = pytest.mark.slow

NAN = float("nan")


@pytest.fixture
def pd():
    return __import__("pandas")


@pytest.fixture
def pl():
    return __import__("polars")


def test_the_two_meet(pd, pl):
    columns = {
        "id": [1, 2],
        "name": ["a", None],
        "amount": [Decimal("1.10"), None],
        "day": [datetime.date(2026, 3, 1), None],
        "at": [datetime.datetime(2026, 3, 1, 1, tzinfo=datetime.UTC), None],
        "span": [datetime.timedelta(hours=1), None],
        "tags": [["x"], []],
        "unset": [None, None],
        "count": [3, None],
    }
    left, right = pd.DataFrame(columns), pl.DataFrame(columns)
    assert_agrees(left, right, "id")
    assert_agrees(left.astype({"name": "category"}), right.cast({"name": pl.Categorical}), "id")
    assert diff(left, right.with_columns(count=pl.col("count") + 1), "id").field_diffs["field"].to_pylist() == ["count"]


def test_an_index_is_a_column_only_if_it_is_named(pd):
    frame = pd.DataFrame({"id": [0, 1, 2], "city": ["a", "b", "c"]})
    assert diff(frame, frame.iloc[[2, 0, 1]]).warnings == []
    with pytest.warns(UserWarning, match="the right frame: its index has labels but no name"):
        assert_agrees(frame, frame.iloc[[2, 0, 1]].set_axis(["x", "y", "z"]))
    for indexed in (frame.set_index("id"), frame.set_index("id", drop=False), frame.set_index(["city", "id"])):
        assert_agrees(frame, indexed, "id")
    assert_agrees(frame, frame[["city"]].rename_axis("id"), "id")
    with pytest.raises(TieoutError, match="right side: its header repeats 'id'"):
        diff(frame, frame.set_axis(pd.Index([7, 8, 9], name="id")), "id")


@pytest.mark.parametrize("form", ["parquet", "feather", "table"])
def test_an_index_that_pandas_stored_as_a_note_is_a_column(pd, tmp_path, form):
    def stored(start):
        frame = pd.DataFrame({"city": ["a", "b"], "blank": NAN}, pd.RangeIndex(start, start + 4, 2, name="id"))
        if form == "table":
            return pa.table(frame)
        getattr(frame, f"to_{form}")(path := tmp_path / f"{start}.{form}")
        return path

    assert diff(stored(1), stored(11)).left_only["id"].to_pylist() == [1, 3]


def test_nested_values_and_blank_columns_as_pandas_reads_them(pd):
    times = [[datetime.datetime(2026, 3, 1), None], None]
    table = pa.table({"id": [1, 2], "times": times, "to": [{"a": 1.5}, {"a": None}], "note": pa.nulls(2, pa.string())})
    assert_agrees(table.to_pandas().assign(note=NAN), table, "id")


def test_the_nan_of_pandas_is_null_and_that_of_polars_is_not(pd, pl):
    missing = pd.DataFrame({"x": [NAN]})
    others = pl.DataFrame({"x": [None]}, {"x": pl.Float64}), pl.DataFrame({"x": [NAN]})
    assert [diff(missing, other).agrees for other in others] == [True, False]


@pytest.mark.parametrize(
    "values",
    [
        [1, "1"],
        ["a", b"a"],
        [2**53 + 1, 0.5],
        [2**70, 1],
        [1.5, True],
        [datetime.date(2026, 3, 1), datetime.datetime(2026, 3, 1, 12)],
        [datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC), datetime.datetime(2026, 3, 1)],
        [[datetime.date(2026, 3, 1), datetime.datetime(2026, 3, 1, 12)]],
        [{"at": datetime.date(2026, 3, 1)}, {"at": datetime.datetime(2026, 3, 1, 12)}],
        [{0, 8}],
        [datetime.time(1, tzinfo=datetime.UTC), None],
    ],
)
def test_objects_that_no_one_type_holds_are_refused(pd, values):
    frame = pd.DataFrame({"mixed": pd.Series(values, dtype=object)})
    with pytest.raises(TieoutError, match="left side: column 'mixed' has values that no one type"):
        diff(frame, frame)


def test_a_period_keeps_its_unit(pd):
    month, day = (pd.DataFrame({"period": [pd.Period(ordinal=600, freq=unit)]}) for unit in "MD")
    assert diff(month, day).left_only.to_pylist() == [{"period": "2020-01"}]


def test_a_lazy_frame_and_a_series_are_named(pd, pl):
    frame = pl.DataFrame({"id": [1]})
    with pytest.raises(TieoutError, match=r"right side: a LazyFrame .* Call its collect\(\)"):
        diff(frame, frame.lazy())
    with pytest.raises(TieoutError, match=r"right side: a Series .* Call its to_frame\(\)"):
        diff(frame, pd.Series([1]))
    with pytest.raises(TieoutError, match="right side: column 'id' has values that no one type"):
        diff(frame, pl.DataFrame({"id": [object()]}))


def test_the_manuals_example(capsys):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/tables.md").read_text())
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", example)
