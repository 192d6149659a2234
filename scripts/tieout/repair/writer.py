"""The guarded writer: actions in, decisions out, in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb

from tieout.base.errors import TieoutError
from tieout.repair.actions import Action, Decision, describe
from tieout.repair.judge import Found, Judge
from tieout.repair.mapping import Mapping
from tieout.repair.target import Target
from tieout.sources.databases.by_key import LOCK_SECONDS, Cells, Table, open_table
from tieout.sources.landing.export import Part
from tieout.sources.store.folder import Landed
from tieout.sources.store.manifest import Manifest
from tieout.warehouse.scratch import Scratch


def refusals(target: Target, actions: Iterable[Action]) -> list[str]:
    """Why `apply` would refuse, as far as that is known without the database."""
    with Scratch(target.project) as scratch:
        return Mapping(target, scratch).refusals(actions)


def apply(
    target: Target,
    actions: Sequence[Action],
    before_commit: Callable[[list[Decision]], None] = lambda _: None,
    lock_seconds: int = LOCK_SECONDS,
) -> list[Decision]:
    """Writes each action whose row is still as it says.

    An error before the commit, also in `before_commit`, undoes all.
    """
    if unknown := {action.action for action in actions} - {"insert", "update", "delete"}:
        raise TieoutError(f"the action '{min(unknown)}' cannot be written. Give only inserts, updates and deletes.")
    if not actions:
        return []
    with Scratch(target.project) as scratch:
        mapping = Mapping(target, scratch)
        if refused := mapping.refusals(actions):
            cure = "Nothing was written. Change the column's options or ignore it, or take the plan with --out."
            raise TieoutError(".\n".join([*refused, cure]))
        with open_table(target.options, target.project, target.name, lock_seconds=lock_seconds) as table:
            decisions = _Transaction(scratch, target, mapping, table, actions).run()
            before_commit(decisions)
            table.commit()
    return decisions


def _decide(action: Action, rows: list[Found]) -> Decision:
    if not rows:
        return "write" if action.action == "insert" else "already_done" if action.action == "delete" else "stale"
    if len(rows) > 1 or rows[0].problem:
        return "stale"
    if action.action != "delete" and rows[0].unlike_after is None:
        return "already_done"
    return "write" if action.action != "insert" and rows[0].is_as_before else "stale"


class _Transaction:
    def __init__(
        self, scratch: Scratch, target: Target, mapping: Mapping, table: Table, actions: Sequence[Action]
    ) -> None:
        mapping.resolve(table.columns)
        self._folder, self._mapping, self._table = scratch.folder, mapping, table
        self._actions = [replace(action, after=mapping.changes(action)) for action in actions]
        self._names = [column["name"] for column in target.key]
        self._key = [mapping.stored(name) for name in self._names]
        self._judge = Judge(scratch, target, self._key, self._actions)
        self._parts = 0

    def run(self) -> list[Decision]:
        if self._judge.repeats_a_key():
            raise _undone("two actions have the same key", "Give each key one action.")
        keys = [tuple(self._mapping.encode(name, action.key) for name in self._names) for action in self._actions]
        found = self._fetch(self._spellings(keys))
        decisions = [_decide(action, found.get(at, [])) for at, action in enumerate(self._actions)]
        writes = {
            at: found[at][0].key if at in found else keys[at] for at, each in enumerate(decisions) if each == "write"
        }
        for at in writes:
            # A plan holds no currency, and a bare 10 in place of €12 would then agree with $10.
            if at in found and (name := found[at][0].with_currency):
                problem = (
                    f"the {name} of {describe(self._actions[at].key)} is stored "
                    "with a currency, which an update would lose"
                )
                raise _undone(problem, "Mend that row by hand, or take the plan with --out.")
        self._write(writes)
        self._read_back(writes)
        return decisions

    def _spellings(self, keys: list[Cells]) -> Iterable[Cells]:
        """The keys as they are stored. Where one has many spellings, only reading the table can tell which."""
        is_plain = all(map(self._mapping.has_one_spelling, self._names)) and not any(None in key for key in keys)
        if is_plain and not any(map(self._table.has_other_types, self._key)):
            return keys
        found = self._find([self._land(self._table.scan)])
        return [spelt for at, key in enumerate(keys) for spelt in ([row.key for row in found.get(at, [])] or [key])]

    def _fetch(self, keys: Iterable[Cells]) -> dict[int, list[Found]]:
        groups = self._table.grouped(self._key, dict.fromkeys(keys))
        return self._find([self._land(partial(self._table.fetch, match, group)) for match, group in groups])

    def _find(self, parts: list[Part]) -> dict[int, list[Found]]:
        try:
            return self._judge.find(parts)
        except duckdb.Error as error:
            # Its words may quote a sensitive value.
            raise _undone(
                f"its rows cannot be read as the plan's ({type(error).__name__})", "Run `dbt build` again."
            ) from None

    def _land(self, read: Callable[[Path], Manifest]) -> Part:
        self._parts += 1
        path = self._folder / f"{self._parts}.parquet"
        return Part(path.stem, Landed(path, read(path)))

    def _write(self, writes: dict[int, Cells]) -> None:
        groups: dict[tuple[str, tuple[str, ...]], list[Cells]] = defaultdict(list)
        for at, key in writes.items():
            action = self._actions[at]
            row, names = action.key | (action.before or {}) | (action.after or {}), tuple(sorted(action.after or ()))
            groups[action.action, names].append((*key, *(self._mapping.encode(name, row) for name in names)))
        # Deletes first and inserts last, so that a unique value is free before it is taken again.
        for (kind, names), rows in sorted(
            groups.items(), key=lambda group: ("delete", "update", "insert").index(group[0][0])
        ):
            columns, table = [self._mapping.stored(name) for name in names], self._table
            if kind == "insert":
                touched = table.insert([*self._key, *columns], rows)
            elif kind == "update":
                touched = sum(table.update(match, columns, group) for match, group in table.grouped(self._key, rows))
            else:
                touched = sum(table.delete(match, group) for match, group in table.grouped(self._key, rows))
            if touched != len(rows):
                raise _undone(
                    f"{len(rows):,} {kind}s touched {touched:,} rows", "Check the table's key, triggers and policies."
                )

    def _read_back(self, writes: dict[int, Cells]) -> None:
        found = self._fetch(writes.values())
        for at in writes:
            action, rows = self._actions[at], found.get(at, [])
            if len(rows) != (action.action != "delete"):
                problem, cure = (
                    f"{len(rows)} rows had that key",
                    "Check that the key's columns can hold it, and the triggers.",
                )
            elif rows and rows[0].problem:
                problem, cure = f"the row would be {rows[0].problem}", "Check the options of the target's normalize."
            elif rows and (name := rows[0].unlike_after):
                problem = f"the row did not read back with {describe({name: (action.after or {})[name]})}"
                cure = (
                    f"The column {self._mapping.stored(name).name} rounds, cuts or changes it: "
                    "widen it, or check its options."
                )
            else:
                continue
            raise _undone(f"after the {action.action} of {describe(action.key)}, {problem}", cure)


def _undone(problem: str, cure: str) -> TieoutError:
    return TieoutError(f"{problem}. Nothing was written. {cure}")
