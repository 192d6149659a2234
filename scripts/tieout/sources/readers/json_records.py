"""JSON Lines, or a JSON array of objects. A nested field is a column with a dotted name.

The first records tell the columns. If a later one brings another, the file is read again.
"""

import json
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, TextIO

import ijson

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.names import check_header
from tieout.sources.readers import Job
from tieout.sources.store.manifest import Manifest
from tieout.sources.store.sink import Json, Sink

Record = dict[str, Any]
Fault = tuple[str, str]
Event = tuple[str, Any]
Line = tuple[int, Record | None, Fault | None]
"""A record's number, fields and fault. A blank line has no fields."""

FIRST_RECORDS = 1000


class _RepeatedKeyError(ValueError):
    pass


class _Repeating(dict[str, Any]):
    """An object that gives a key twice, and so has lost a value."""

    repeated: str


class _Fields:
    """The names that the records have shown."""

    def __init__(self) -> None:
        self.has_records = False
        self._seen: Record = {}
        self._never_filled: set[str] = set()

    def note(self, record: Record) -> None:
        self.has_records = True
        if not record.keys() <= self._seen.keys():
            self._never_filled |= record.keys() - self._seen.keys()
            self._seen |= dict.fromkeys(record)
            limits.check_columns(len(self._seen))
        if self._never_filled:
            self._never_filled -= {name for name in record.keys() & self._never_filled if record[name] is not None}

    def columns(self) -> list[str]:
        # A field that is an object in some records and null in others is no column of its own.
        parents = {name[:position] for name in self._seen for position, letter in enumerate(name) if letter == "."}
        return [name for name in self._seen if name not in self._never_filled or name not in parents]


def read(job: Job) -> Manifest:
    fields = _Fields()

    def noted() -> Iterator[Line]:
        for line in _records(job):
            if line[1] is not None:
                fields.note(line[1])
            yield line

    deque(islice(noted(), FIRST_RECORDS), maxlen=0)
    manifest = _land(job, fields.columns(), noted())
    if manifest.names != fields.columns():
        manifest = _land(job, fields.columns(), _records(job))
    check_header(manifest.names, [])
    if fields.has_records and not manifest.names:
        raise TieoutError(
            "none of its records is an object with a field. "
            "For one array, set format (--format) to json; or check records."
        )
    return manifest


def _land(job: Job, names: list[str], lines: Iterable[Line]) -> Manifest:
    with Sink(job.target, names, mixed=True) as sink:
        for number, record, fault in lines:
            if record is None:
                sink.lines["blank"] += 1
            else:
                sink.add(number, list(map(record.get, names)), fault)
    return Manifest(sink.columns(), dict(sink.lines), is_sparse=True, has_nulls=True)


def _records(job: Job) -> Iterator[Line]:
    with job.open_text() as text:
        is_array = job.options.format == "json" and text.read(4096).lstrip("\ufeff \t\r\n").startswith("[")
        text.seek(0)
        number = 0
        try:
            values = _items(text, job.options.records) if is_array or job.options.records else _lines(text, job)
            for number, (value, fault) in enumerate(values, 1):
                yield (number, None, None) if value is ... else (number, *_flattened(value, fault))
        except RecursionError:
            raise TieoutError(
                f"it nests deeper than the limit of {limits.JSON_DEPTH}, "
                f"near record {max(number, 1)}. Export it flatter."
            ) from None


def _lines(text: TextIO, job: Job) -> Iterator[tuple[Any, Fault | None]]:
    decoder = json.JSONDecoder(
        parse_float=Decimal, parse_int=Decimal, parse_constant=Decimal, object_pairs_hook=_object
    )
    for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
        if len(line) > limits.LINE_CHARACTERS:
            raise limits.too_long(f"line {number}")
        content = line.removeprefix("\ufeff").strip()
        try:
            yield decoder.decode(content) if content else ..., None
        except (ValueError, ArithmeticError):
            if number == 1 and job.options.format == "json":
                raise TieoutError(
                    "it is neither an array nor JSON Lines. For an array inside an object, set records (--records)."
                ) from None
            yield {}, ("not_json", f"the line is not JSON - {content}")


def _object(pairs: list[tuple[str, Any]]) -> Record:
    if len(built := dict(pairs)) == len(pairs):
        return built
    repeating = _Repeating(built)
    repeating.repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return repeating


class _Metered:
    """The text as the UTF-8 that ijson wants, up to the limit on one record's length."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._is_start = True
        self.unclaimed = 0

    def read(self, size: int) -> bytes:
        part = self._text.read(size)
        if self._is_start and part:
            part, self._is_start = part.removeprefix("\ufeff"), False
        self.unclaimed += len(part)
        if self.unclaimed > limits.LINE_CHARACTERS + size:
            raise limits.too_long("a record")
        return part.encode()


def _items(text: TextIO, path: str | None) -> Iterator[tuple[Any, Fault | None]]:
    """ijson's own `items` is slow to note a repeated key, and takes memory by the square of the depth."""
    stream = _Metered(text)
    events, count, is_found = ijson.basic_parse(stream), 0, False
    try:
        for _ in _arrays_at(path or "", events):
            is_found = True
            while (event := next(events))[0] != "end_array":
                item = _value(event, events, 1)
                count, stream.unclaimed = count + 1, 0
                yield item, None
    except (ijson.JSONError, ArithmeticError):
        raise TieoutError(
            f"it is not whole JSON after record {count}. "
            "It may be cut short, or hold what JSON forbids: NaN, Infinity, "
            "a comment or a last comma. Export it again, or as JSON Lines, "
            "where NaN is read and a bad line stands alone."
        ) from None
    if not is_found:
        raise TieoutError(f"it has no array at '{path}'. Set records (--records) to the array's dotted path.")


def _arrays_at(path: str, events: Iterator[Event]) -> Iterator[None]:
    """Pauses in each, for the caller to take its events. As in ijson, `item` in a path is every item of an array."""
    place: list[str] = []
    for kind, value in events:
        if kind == "start_array" and ".".join(place) == path:
            yield
        elif kind == "map_key":
            place[-1] = value
        elif kind in ("start_array", "start_map"):
            place.append("item")
        elif kind in ("end_array", "end_map"):
            place.pop()
        if len(place) > 2 * limits.JSON_DEPTH:
            raise RecursionError


def _value(first: Event, events: Iterator[Event], depth: int) -> Any:
    """The one that starts with that event."""
    if depth > 2 * limits.JSON_DEPTH:
        raise RecursionError
    kind, value = first
    if kind == "start_map":
        pairs = []
        while (key := next(events)[1]) is not None:
            event = next(events)
            pairs.append((key, _value(event, events, depth + 1) if event[1] is None else event[1]))
        return _object(pairs)
    if kind == "start_array":
        return [_value(event, events, depth + 1) for event in iter(events.__next__, ("end_array", None))]
    return value


def _flattened(value: Any, fault: Fault | None) -> tuple[Record, Fault | None]:
    if type(value) is dict and "" not in value and {dict, list, _Repeating}.isdisjoint(map(type, value.values())):
        return value, fault
    record: Record = {}
    try:
        if not isinstance(value, dict):
            return record, ("not_an_object", f"the record is not a JSON object - {_dumped(value, 1)}")
        _flatten(value, "", record, 1)
    except _RepeatedKeyError as error:
        return record, ("repeated_field", f"the record has two values for {error}")
    return record, fault


def _flatten(value: dict[str, Any], prefix: str, record: Record, depth: int) -> None:
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    for key, item in value.items():
        name = prefix + key or "(no name)"
        if isinstance(item, dict) and item:
            _flatten(item, f"{name}.", record, depth + 1)
        elif name in record:
            raise _RepeatedKeyError(name)
        else:
            record[name] = Json(_dumped(item, depth + 1)) if isinstance(item, dict | list) else item
    if repeated := getattr(value, "repeated", None):
        raise _RepeatedKeyError(prefix + repeated)


def _dumped(value: Any, depth: int) -> str:
    """JSON text with every digit of its numbers, which json.dumps cannot write."""
    if isinstance(value, dict | list) and depth > limits.JSON_DEPTH:
        raise RecursionError
    if isinstance(value, dict):
        if repeated := getattr(value, "repeated", None):
            raise _RepeatedKeyError(repeated)
        return "{" + ",".join(f"{_dumped(key, depth)}:{_dumped(item, depth + 1)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_dumped(item, depth + 1) for item in value) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)
