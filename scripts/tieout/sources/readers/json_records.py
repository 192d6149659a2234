"""JSON Lines, or a JSON array of objects. A nested field is a column with a dotted name.

The file is read twice, because any record may bring a new column.
"""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TextIO

import ijson

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.names import check_header
from tieout.sources.readers import Job
from tieout.sources.store.manifest import Manifest
from tieout.sources.store.sink import Sink, Typed

Record = dict[str, Any]
Fault = tuple[str, str]


class _RepeatedKeyError(ValueError):
    pass


class _Object(dict[str, Any]):
    """Notes a key that is given twice, where a plain dict would lose a value."""

    repeated: str | None = None

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self:
            self.repeated = key
        super().__setitem__(key, value)


def read(job: Job) -> Manifest:
    has_values: dict[str, bool] = {}
    has_records = False
    for _, record, _ in _records(job):
        has_records = has_records or record is not None
        for name, value in (record or {}).items():
            has_values[name] = has_values.get(name, False) or value is not None
        limits.check_columns(len(has_values))
    # A field that is an object in some records and null in others is no column of its own.
    parents = {name[:position] for name in has_values for position, letter in enumerate(name) if letter == "."}
    names = [name for name, has_value in has_values.items() if has_value or name not in parents]
    check_header(names, [])
    if has_records and not names:
        raise TieoutError(
            "none of its records is an object with a field. "
            "For one array, set format (--format) to json; or check records."
        )
    with Sink(job.target, names, mixed=True) as sink:
        for number, record, fault in _records(job):
            if record is None:
                sink.lines["blank"] += 1
            else:
                sink.add(number, [record.get(name) for name in names], fault)
    return Manifest(sink.columns(), dict(sink.lines), is_sparse=True, has_nulls=True)


def _records(job: Job) -> Iterator[tuple[int, Record | None, Fault | None]]:
    """Each record's number, fields and fault. A blank line has no fields."""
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


def _object(pairs: list[tuple[str, Any]]) -> _Object:
    built = _Object(pairs)
    if len(built) < len(pairs):
        built = _Object()
        for key, value in pairs:
            built[key] = value
    return built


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
    stream = _Metered(text)
    count, is_found = 0, False

    def events() -> Iterator[tuple[str, str, Any]]:
        nonlocal is_found
        for event in ijson.parse(_shallow(ijson.basic_parse(stream))):
            is_found = is_found or event[:2] == (path or "", "start_array")
            yield event

    try:
        for item in ijson.items(events(), f"{path}.item" if path else "item", map_type=_Object):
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


def _shallow(events: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Stops at once, as ijson's paths take memory by the square of the depth."""
    depth = 0
    for event in events:
        depth += event[0].startswith("start_") - event[0].startswith("end_")
        if depth > 2 * limits.JSON_DEPTH:
            raise RecursionError
        yield event


def _flattened(value: Any, fault: Fault | None) -> tuple[Record, Fault | None]:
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
            record[name] = Typed(_dumped(item, depth + 1), "json") if isinstance(item, dict | list) else item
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
