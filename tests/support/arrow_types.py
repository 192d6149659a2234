"""For each of Arrow's types, two values that are as near as they can be."""

from decimal import Decimal

import numpy as np
import pyarrow as pa

NEARLY_EQUAL = {
    "instant": pa.array([1, 2], pa.timestamp("ns", "Europe/Berlin")),
    "clock": pa.array([1, 2], pa.timestamp("ns")),
    "seconds": pa.array([1, 2], pa.timestamp("s")),
    "time": pa.array([1, 2], pa.time64("ns")),
    "duration": pa.array([1, 2], pa.duration("ns")),
    "durations": pa.array([[1], [2]], pa.list_(pa.duration("ns"))),
    "coded_duration": pa.array([1, 2], pa.duration("ns")).dictionary_encode(),
    "day": pa.array([0, 86_400_000], pa.date64()),
    "half": pa.array(np.array([1, 1.001], "float16")),
    "double": pa.array([1.0, 1.0000000000000002]),
    "unsigned": pa.array([2**64 - 1, 2**64 - 2], pa.uint64()),
    "long": pa.array([Decimal(10**50), Decimal(10**50 + 1)], pa.decimal256(60, 0)),
    "short": pa.array([Decimal(1), Decimal(2)], pa.decimal256(5, 0)),
    "hundreds": pa.array([Decimal(100), Decimal(200)], pa.decimal128(5, -2)),
    "category": pa.array(["a", "A"]).dictionary_encode(),
    "view": pa.array(["", None], pa.string_view()),
    "bytes": pa.array([b"\xff", b"\xfe"]),
    "uuid": pa.array([b"a" * 16, b"b" * 16], pa.uuid()),
    "document": pa.array(['{"a": 1}', '{"a": 2}'], pa.json_()),
    "vector": pa.array([[1], [2]], pa.list_(pa.int8(), 1)),
    "record": pa.array([{"a": None}, {"a": 0}]),
    "lookup": pa.array([[("a", 1)], [("a", 2)]], pa.map_(pa.string(), pa.int8())),
}
UNREADABLE = {
    "interval": pa.array([(0, 0, 1), (0, 0, 2)], pa.month_day_nano_interval()),
    "intervals": pa.array([[(0, 0, 1)], [(0, 0, 2)]], pa.list_(pa.month_day_nano_interval())),
    "union": pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [pa.array([1, 2])]),
    "day_with_a_time": pa.array([1, 2], pa.date64()),
}
