"""`tieout diff`, called from Python."""

import datetime
import html
import os
import re
import warnings
import weakref
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NoReturn, Protocol, TypedDict, Unpack

import duckdb
import pyarrow as pa

from tieout.base.errors import TieoutError, hint
from tieout.comparison import text
from tieout.comparison.comparing import Compared, Wanted, compare_exports
from tieout.comparison.options import Comparison
from tieout.comparison.plan import Plan
from tieout.infer.options import SIDES, Reading, flag
from tieout.infer.side import READING_OPTIONS
from tieout.report import one_off
from tieout.report.detail import detail
from tieout.report.files import Files
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch


class Frame(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Rows = Frame | duckdb.DuckDBPyRelation | str | os.PathLike[str]
Columns = str | Iterable[str]
Bound = float | Decimal | str | datetime.timedelta


class Options(TypedDict, total=False):
    """docs/tables.md describes each."""

    tolerance: Mapping[str, Bound]
    relative_tolerance: Mapping[str, Bound]
    trim: Columns
    ignore_case: Columns
    sensitive: Columns
    fields: Mapping[str, Mapping[str, Bound | bool]]
    ignore: Columns
    totals: Columns
    by: Columns
    checks: Mapping[str, str]
    duplicates: Literal["set_aside", "pair"]
    allow_empty: bool
    shared_columns: bool
    rename: Mapping[str, str]
    types: Mapping[str, str]
    read: Mapping[str, object]


_SWITCHES, _BOUNDS = ("trim", "ignore_case", "sensitive"), ("tolerance", "relative_tolerance")
_READ = [prefix + name for name in READING_OPTIONS for prefix in ("", "left_", "right_")]
_FOR_FLAGS = {
    **{flag(name): f"{name}=" for name in ("key", *Options.__annotations__)},
    **{flag(name): f"read={{'{name}': ...}}" for name in _READ},
    **{"--type": "types=", "--total": "totals=", "--rename OLD=NEW": "rename={OLD: NEW}", "--out DIR": "field_diffs"},
    **{"--allow-empty": "allow_empty=True", "--shared-columns": "shared_columns=True"},
}
_FLAG = re.compile(rf"(?<![^ (])(?:{'|'.join(sorted(_FOR_FLAGS, key=len, reverse=True))})(?![\w-])")


class Diff:
    """What a comparison found. It prints as the command does, and a notebook shows its report."""

    def __init__(self, scratch: Scratch, plan: Plan, compared: Compared) -> None:
        self._scratch, self._check, self._labels = scratch, compared.check, one_off.labels_of(plan.sides)
        self._text = _in_python(text.explanation(scratch, plan, compared))
        self.agrees: bool = compared.check.agrees
        self.warnings: list[str] = list(map(_in_python, compared.check.warnings))

    @cached_property
    def left_only(self) -> pa.Table:
        return self._table("left_only")

    @cached_property
    def right_only(self) -> pa.Table:
        return self._table("right_only")

    @cached_property
    def field_diffs(self) -> pa.Table:
        return self._table("field_diffs")

    @cached_property
    def set_aside(self) -> pa.Table:
        return self._table("set_aside")

    @cached_property
    def summary(self) -> pa.Table:
        return self._table("summary")

    @cached_property
    def html(self) -> str:
        """The report, as one page."""
        from tieout.report.html import page

        rest = "the tables field_diffs, left_only, right_only and set_aside of this result"
        node = self._scratch.nodes["model.compared"]
        detail(self._scratch, self._check, node, counts_only=False, rest=rest, labels=self._labels)
        return page(self._scratch, [self._check], counts_only=False)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        """In a frame, where its styles and its script cannot reach the notebook."""
        # Its links would lead to the notebook's own address.
        framed = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        look = 'title="tieout" style="width: 100%; height: 40em; border: 0; resize: vertical"'
        return f'<iframe {look} sandbox="allow-scripts" srcdoc="{html.escape(framed)}"></iframe>'

    def __bool__(self) -> NoReturn:
        raise TypeError("a Diff is neither true nor false. Ask for its .agrees, or call tieout.assert_agrees.")

    def _table(self, name: str) -> pa.Table:
        return self._scratch.connection.sql(f"from {Relation(name)} order by all").to_arrow_table()


def diff(left: Rows, right: Rows, key: Columns = (), **options: Unpack[Options]) -> Diff:
    """Pairs the rows of two frames, Arrow tables, DuckDB relations or files by `key`, or else as whole rows.

    Raises TieoutError where the sides cannot be compared.
    """
    # pytest would print the frames.
    __tracebackhide__ = True
    with ExitStack() as stack:
        scratch = stack.enter_context(Scratch(in_memory=True))
        try:
            asked = _asked(scratch, {"left": left, "right": right}, key, options)
            found = _compared(scratch, asked)
        except (TieoutError, duckdb.Error) as error:
            raise TieoutError(_in_python(str(error))) from None
        scratch.release_inputs()
        weakref.finalize(found, stack.pop_all().close)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)
    return found


def assert_agrees(left: Rows, right: Rows, key: Columns = (), **options: Unpack[Options]) -> None:
    """Raises an AssertionError that says where the sides differ, unless they agree."""
    __tracebackhide__ = True
    if not (found := diff(left, right, key, **options)).agrees:
        raise AssertionError(f"the sides do not agree.\n\n{found}")


def _compared(scratch: Scratch, asked: Comparison) -> Diff:
    try:
        return Diff(scratch, *compare_exports(scratch, asked, Wanted(Files())))
    except duckdb.Error as error:
        # Its words may quote a value, and end in our own SQL.
        said = type(error).__name__ if asked.sensitive else str(error).partition("\n\nLINE")[0]
        raise TieoutError(f"{'checks cannot be run' if asked.checks else 'DuckDB failed'}: {said}") from None


def _asked(scratch: Scratch, sides: Mapping[str, Rows], key: Columns, options: Options) -> Comparison:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    _check_names("tieout.diff", options, Options.__annotations__)
    for name in (*_BOUNDS, "fields", "checks", "rename", "types", "read"):
        if not isinstance(given.setdefault(name, {}), Mapping):
            raise TieoutError(f"{name} is {given[name]!r}. It must be a dictionary.")
    _check_names("read", given["read"], _READ)
    by_column: dict[str, Any] = {name: _names(given.get(name)) for name in _SWITCHES}
    by_column |= {name: _pairs(given[name]) for name in _BOUNDS}
    for column, own in given["fields"].items():
        for name, value in scratch.macros.data("_options", "field", own, f"fields.{column}").items():
            if value is not None and value is not False:
                if name in _BOUNDS and column in given[name]:
                    raise TieoutError(f"'{column}' has a {name} both in fields and in {name}. Remove one of the two.")
                by_column[name] += [str(column)] if name in _SWITCHES else _pairs({column: value})
    left, right = (_reading(scratch, side, rows, given["read"]) for side, rows in sides.items())
    switches = {name: given[name] for name in ("duplicates", "allow_empty", "shared_columns") if name in given}
    scratch.macros.call("_options", "compare", switches)
    return Comparison(
        left,
        right,
        key=_names(key),
        ignore=_names(given.get("ignore")),
        total=_names(given.get("totals")),
        by=_names(given.get("by")),
        type=_pairs(given["types"]),
        rename=_pairs(given["rename"]),
        checks=given["checks"],
        **by_column,
        **switches,
    )


def _reading(scratch: Scratch, side: str, rows: Rows, read: Mapping[str, Any]) -> Reading:
    if isinstance(rows, str | os.PathLike):
        label = os.fspath(rows)
    else:
        label = f"the {side} {'relation' if isinstance(rows, duckdb.DuckDBPyRelation) else 'frame'}"
        try:
            scratch.hold(label, rows)
        except TieoutError as error:
            raise TieoutError(f"{side} side: {error}") from None
    texts = {name: _pairs(value) if isinstance(value, Mapping) else _names(value) for name, value in read.items()}
    own = {name.removeprefix(f"{side}_"): value for name, value in texts.items() if name.startswith(f"{side}_")}
    shared = {name: value for name, value in texts.items() if not name.startswith(SIDES)}
    return Reading(label, side, own, shared, is_quiet=True)


def _check_names(place: str, given: Iterable[str], known: Iterable[str]) -> None:
    for name in set(given) - set(known):
        raise TieoutError(f"{place} has no option '{name}'.{hint(str(name), known)}")


def _names(given: Any) -> list[str]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    return list(map(str, given if is_many else [] if given is None else [given]))


def _pairs(given: Mapping[str, Any]) -> list[str]:
    """As the command's flags have them."""
    return [
        f"{name}={value.total_seconds():f} seconds" if isinstance(value, datetime.timedelta) else f"{name}={value}"
        for name, value in given.items()
    ]


def _in_python(message: str) -> str:
    """A cure names the argument that stands for the command's flag."""
    return _FLAG.sub(lambda found: _FOR_FLAGS[found[0]], message)
