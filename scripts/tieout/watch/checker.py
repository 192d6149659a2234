"""Runs a reconciliation's SQL over the rows with some keys, in memory."""

import contextlib
import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import pyarrow as pa

from tieout.base.errors import TieoutError, UnavailableError, UnreadableError
from tieout.sources.databases.by_key import Cells
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch
from tieout.watch.rules import SIDES, Rules
from tieout.watch.source import Source

# A batch of keys is no export: it may be empty or all rejected, and is checked whatever its shard.
_BATCH_OPTIONS = {"allow_empty": True, "max_rejected": "100%", "shards": None, "window": None, "override": None}


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: str
    reason: str | None = None
    picture: str | None = None
    is_final: bool = True


class Checker:
    def __init__(self, rules: Rules, final: str | None, max_queries: float) -> None:
        self.rules = rules
        self.scratch = scratch = Scratch(rules.sides["left"].target.project, in_memory=True)
        scratch.connection.execute("set threads = 1")
        self._sources = {side: Source(scratch, rules.sides[side], max_queries) for side in SIDES}
        self._inputs = [scratch.model(f"{side}_side", rules.sides[side].meta) for side in SIDES]
        self._normalize()
        self._decisions: dict[str, Any] = {argument: scratch.model(argument) for argument in rules.decisions}
        for argument, relation in self._decisions.items():
            scratch.connection.from_arrow(rules.decisions[argument]).create(relation.identifier)
        self.compared = Relation(f"{rules.name}__compared")
        self._compare()
        self.spec = scratch.macros.data("_compared_spec", scratch.nodes[f"model.{self.compared.identifier}"])
        self._verdicts = scratch.macros.text("_key_verdicts", self.spec, self.compared, self._finals(final))
        self._keys = self._key_query()
        # A mistake should show now, and not with the first message.
        for source in self._sources.values():
            with contextlib.suppress(UnavailableError):
                source.fetch([])

    def read_keys(self, keys: Sequence[Cells]) -> list[Cells | str]:
        """Each key as the results spell it, or why normalize rejects it."""
        self.scratch.connection.register("asked", self._as_table(keys))
        return [reason or tuple(texts) for reason, *texts in self.scratch.rows(self._keys)]

    def look(self, keys: Sequence[Cells]) -> dict[Cells, Verdict]:
        for source in self._sources.values():
            source.fetch(keys)
        try:
            self._normalize()
            self._compare()
            rows = self.scratch.rows(self._verdicts)
        except (duckdb.DataError, duckdb.InvalidInputException):
            raise UnreadableError(f"the SQL of {self.rules.name} fails on a row.") from None
        found = {tuple(row[4:]): Verdict(*row[:4]) for row in rows}
        if any(verdict.outcome is None for verdict in found.values()):
            raise TieoutError(
                f"{self.rules.name} gave a fetched row no outcome. This is a fault in tieout: please report it."
            )
        return {key: found.get(key, Verdict("absent")) for key in keys}

    def unreadable(self, keys: Sequence[Cells]) -> list[Cells]:
        """Those that make a look fail, found by halving."""
        try:
            self.look(keys)
        except UnreadableError:
            halves = (keys[: len(keys) // 2], keys[len(keys) // 2 :])
            return list(keys) if len(keys) == 1 else [key for half in halves for key in self.unreadable(half)]
        return []

    def differences(self) -> dict[Cells, dict[str, Any]]:
        """Of the latest look: for each key, what differs in each field."""
        self.scratch.build("differences", "field_diffs", self.compared)
        found: dict[Cells, dict[str, Any]] = {}
        for key, (field, left, right, pattern) in self.keyed(
            "differences", "field", "left_value", "right_value", "pattern"
        ):
            found.setdefault(key, {})[str(field)] = {"left_value": left, "right_value": right, "pattern": pattern}
        return found

    def breaks(self) -> Relation:
        """Those of the latest look, judged by people's decisions as the nightly build's are."""
        return self.scratch.build("breaks", "breaks", self.compared, confirm_after=1, **self._decisions)

    def accepted(self) -> set[Cells]:
        if "accepted" not in self._decisions:
            return set()
        statuses = self.keyed(self.breaks().identifier, "status")
        return {key for key, _ in statuses} - {key for key, (status,) in statuses if status != "accepted"}

    def keyed(self, model: str, *columns: str) -> list[tuple[Cells, Cells]]:
        """Some columns of a result model, with each row's key."""
        rows, width = (
            self.scratch.rows(self.scratch.macros.text("_rows_by_key", self.spec, Relation(model), columns)),
            len(self.rules.key),
        )
        return [(row[:width], row[width:]) for row in rows]

    def _normalize(self) -> None:
        for side, relation in zip(SIDES, self._inputs, strict=True):
            self.scratch.connection.execute(f"create or replace table {relation} as {self._sources[side].normalized}")

    def _compare(self) -> None:
        # The SQL holds the time, by which an acceptance lapses and a migration period ends.
        now = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M}"
        if self.scratch.variables.get("tieout_as_of") != now:
            self.scratch.variables["tieout_as_of"] = now
            options = self.rules.spec["options"] | _BATCH_OPTIONS
            self.compare_sql = self.scratch.compile(self.compared.identifier, "compare", *self._inputs, **options)
        self.scratch.connection.execute(f"create or replace table {self.compared} as {self.compare_sql}")

    def _finals(self, final: str | None) -> dict[str, str]:
        """The condition may use a column that only one side has."""
        finals, errors = {}, []
        for side, relation in zip(SIDES, self._inputs, strict=True):
            try:
                self.scratch.rows(f"select 1 from {relation} where ({final or 'true'}\n) is true")
                finals[side] = final or "true"
            except duckdb.Error as error:
                finals[side] = "false"
                errors.append(str(error).splitlines()[0])
        if len(errors) == len(SIDES):
            raise TieoutError(f"--final is no condition on the columns of either side. {errors[0]}")
        return finals

    def _key_query(self) -> str:
        scratch, columns = self.scratch, {}
        for at, column in enumerate(self.spec["key"]):
            sides = [_options_of(side.target.columns, column["name"]) for side in self.rules.sides.values()]
            columns[f"key_{at}"] = {"type": column["type"]["name"], **_as_either_side_reads(sides)}
        scratch.connection.register("asked", self._as_table([]))
        scratch.connection.execute("create view messages as select * from asked")
        rows = scratch.compile("keys", "normalize", scratch.source("messages"), columns=columns)
        texts = scratch.macros.items("_key_column_texts", self.spec)
        return f"select _reason, {', '.join(texts)} from ({rows}) order by _row"

    def _as_table(self, keys: Sequence[Cells]) -> pa.Table:
        parts = {f"key_{at}": pa.array([key[at] for key in keys], pa.string()) for at in range(len(self.rules.key))}
        return pa.table({"_row": pa.array(range(len(keys)), pa.int64()), **parts})


def _options_of(columns: dict[str, Any], name: str) -> dict[str, Any]:
    return next(options or {} for each, options in columns.items() if each.lower() == name.lower())


def _as_either_side_reads(sides: list[dict[str, Any]]) -> dict[str, Any]:
    """A message may have a key as the results spell it, or by a side's own code for it."""
    codes = {code: meaning for options in sides for code, meaning in (options.get("map") or {}).items()}
    meanings = {str(meaning) for meaning in codes.values()}
    blanks = [options.get("null_if") for options in sides]
    return {
        "keep_empty": any(options.get("keep_empty") for options in sides),
        "map": {code: meaning for code, meaning in codes.items() if str(code) not in meanings or code is None},
        "null_if": [
            text for given in blanks if given is not None for text in (given if isinstance(given, list) else [given])
        ],
    }
