"""Parquet as Spark, Impala and pandas write it."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NOON = 1_772_366_400 * 10**9
ONE_DIFFERS = {"matched": 1, "different": 1}
NAN = float("nan")


@pytest.fixture
def parquet(tmp_path):
    def save(name, values, type_=None, *, int96=False):
        table = pa.table({"id": range(1, len(values) + 1), "v": pa.array(values, type_)})
        pq.write_table(table, tmp_path / f"{name}.parquet", use_deprecated_int96_timestamps=int96, compression="none")
        return f"{name}.parquet"

    return save


@pytest.fixture
def outcomes(tieout):
    return lambda *arguments: tieout("diff", *arguments, "--key", "id", "--json").json["left"]


@pytest.mark.parametrize(
    ("type_", "int96"),
    [(pa.timestamp("ns"), True), (pa.timestamp("ns", "Asia/Tokyo"), False), (pa.timestamp("ns"), False)],
)
def test_nanoseconds_count(parquet, outcomes, write, type_, int96):
    left = parquet("a", [NOON, NOON + 800], type_, int96=int96)
    assert (
        outcomes(left, parquet("b", [NOON, NOON], type_, int96=int96), "--out", "out", "--html", "a.html")
        == ONE_DIFFERS
    )
    text = "id,v\n1,2026-03-01T12:00:00.000000000Z\n2,2026-03-01T13:00:00.000000{}+01:00\n"
    assert outcomes(left, write("c.csv", text.format(800))) == {"matched": 2}
    assert outcomes(left, write("c.csv", text.format(801))) == ONE_DIFFERS


def test_nested_int96(parquet, outcomes):
    type_ = pa.list_(pa.struct([("at", pa.timestamp("ns"))]))
    paths = [parquet(f"a{n}", [[{"at": NOON}], [{"at": NOON + n}]], type_, int96=True) for n in (1, 2)]
    assert outcomes(*paths) == ONE_DIFFERS


def test_int96_beyond_the_reach_of_nanoseconds(parquet, outcomes, write, tmp_path):
    times = [datetime.datetime(9999, 12, 31), datetime.datetime(2026, 3, 1, 0, 0, 0, 1)]
    path = tmp_path / parquet("a", times, int96=True)
    assert outcomes(path, parquet("b", times)) == {"matched": 2}
    # The time of day, in nanoseconds, and the Julian day.
    old, new = (nanos.to_bytes(8, "little") + (2_461_101).to_bytes(4, "little") for nanos in (1000, 1001))
    path.write_bytes(path.read_bytes().replace(old, new))
    assert outcomes(path, "b.parquet") == ONE_DIFFERS
    assert outcomes(path, write("c.csv", "id,v\n1,9999-12-31 00:00:00\n2,2026-03-01 00:00:00.000001001\n")) == {
        "matched": 2
    }


def test_a_model_of_nanoseconds_reads_a_file_that_has_none(scratch, parquet):
    times = [datetime.datetime(2026, 3, 1), datetime.datetime(9999, 12, 31)]
    source = scratch.source("export", {"path": parquet("a", times, int96=True)})
    scratch.build("a", "normalize", source, columns={"v": {"type": "timestamp_ns"}})
    assert scratch.rows("select v, _reason from a order by _row") == [(times[0], None), (None, "out_of_range")]


def test_nan_is_not_taken_for_a_number_within_the_files_statistics(tieout, scratch, parquet, outcomes):
    path = parquet("a", [1.5, NAN])
    assert tieout("read", path, "--json").json["records"] == 2
    assert outcomes(path, parquet("b", [1.5, 1.5]), "--tolerance", "v=0.1", "--total", "v") == ONE_DIFFERS
    source = scratch.source("export", {"path": path})
    scratch.build("a", "normalize", source, columns={"v": {"type": "double"}}, drop={"small": "v < 2"})
    assert scratch.rows("select _outcome from a order by _row") == [("dropped",), (None,)]


def test_text_that_is_stored_as_binary(parquet, outcomes, write):
    path = parquet("a", ["Zoë".encode(), b"milk"])
    assert outcomes(path, write("b.csv", "id,v\n1,Zoë\n2,Milk\n")) == ONE_DIFFERS
    assert outcomes(path, parquet("b", ["Zoë", "Milk"])) == ONE_DIFFERS
    assert outcomes(path, parquet("c", ["Zoë".encode(), b"\xff"])) == ONE_DIFFERS
    assert outcomes(parquet("d", [b"1.50"]), write("d.csv", "id,v\n1,1.5\n"), "--type", "v=decimal(9,2)") == {
        "matched": 1
    }


@pytest.mark.parametrize("value", [b"\xff", b"\x00\x01"])
def test_true_bytes_stay_hexadecimal(parquet, outcomes, write, value):
    assert outcomes(parquet("a", [b"ab", value]), write("b.csv", f"id,v\n1,6162\n2,{value.hex()}\n")) == {"matched": 2}


@pytest.mark.parametrize(
    ("value", "type_", "same", "other"),
    [
        (["a", "b, c"], None, '["a", "b, c"]', '["a", "b", "c"]'),
        ([1, None], None, "[1, null]", '["1", null]'),
        ([2.0, 100.0, 1e22, 1e-7], None, "[2, 100, 1e+22, 1e-07]", "[2, 10, 1e+22, 1e-07]"),
        ([0.1], pa.list_(pa.float32()), "[0.1]", "[0.10000001]"),
        ([{"n": Decimal("10.50"), "s": "1.0"}], None, '[{"s": "1.0", "n": 10.50}]', '[{"s": "1", "n": 10.50}]'),
        ([Decimal("1" * 30 + ".5")], None, f"[{'1' * 30}.5]", f"[{'1' * 30}.6]"),
        ({"a": {"b c": 1.5}, "l": [1]}, None, '{"a": {"b c": 1.50}, "l": [1]}', '{"a": {"b c": 1.5}, "l": [2]}'),
        ([("k", 1)], pa.map_(pa.string(), pa.int64()), '{"k": 1}', '{"k": 1, "other": 2}'),
    ],
    ids=range(8),
)
def test_nested_values_are_the_same_in_json(parquet, outcomes, write, value, type_, same, other):
    paths = (
        parquet("a", [value, value], type_),
        write("b.jsonl", f'{{"id": 1, "v": {same}}}\n{{"id": 2, "v": {other}}}\n'),
    )
    assert outcomes(*paths) == outcomes(*reversed(paths)) == ONE_DIFFERS


def test_a_struct_is_one_column_until_its_fields_are_asked_for(tieout, scratch, parquet, write):
    path = parquet("a", [{"x": 1, "y": 2}])
    assert tieout("diff", path, parquet("b", [{"x": 1, "y": 3}]), "--key", "id", "--json").json["fields"] == {"v": 1}
    tieout("diff", path, write("b.jsonl", '{"id": 1, "v": {"x": 1}}')).fails_with("'v.y' is in a.parquet only")
    columns = {"v": {}, "y": {"from": "v.y", "type": "integer"}}
    scratch.build("a", "normalize", scratch.source("export", {"path": path}), columns=columns)
    assert scratch.rows("select v, y from a") == [("{'x': 1, 'y': 2}", 2)]


def test_a_wide_decimal_in_a_list_keeps_its_digits(parquet, outcomes):
    paths = [parquet(f"a{n}", [[Decimal(1)], [Decimal(10**45 + n)]], pa.list_(pa.decimal256(50, 0))) for n in (1, 2)]
    assert outcomes(*paths) == ONE_DIFFERS


def test_durations_meet_in_one_unit(parquet, outcomes, tieout):
    seconds = parquet("a", [2, 1], pa.duration("s"))
    assert outcomes(seconds, parquet("b", [2000, 1], pa.duration("ms"))) == ONE_DIFFERS
    assert outcomes(seconds, parquet("b", [2000, 1000], pa.duration("ms"))) == {"matched": 2}
    tieout("read", parquet("long", [10**12], pa.duration("s"))).fails_with("cannot be held exactly")


def test_a_file_that_is_read_in_place_is_never_written(parquet, outcomes, tmp_path):
    # Durations are landed in another unit, so this file is both linked and rewritten.
    name = parquet("a", [1, 2], pa.duration("s"))
    before = (tmp_path / name).read_bytes()
    assert outcomes(name, parquet("b", [1000, 3000], pa.duration("ms"))) == ONE_DIFFERS
    assert (tmp_path / name).read_bytes() == before
