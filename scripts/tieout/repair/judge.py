"""Reads rows of the target through normalize, and has SQL say how they stand to the actions."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from tieout.repair.actions import Action
from tieout.repair.target import Spec, Target
from tieout.sources.databases.by_key import Cells, Stored
from tieout.sources.landing.export import Export, Part
from tieout.warehouse.connection import Relation
from tieout.warehouse.duck import DuckWarehouse
from tieout.warehouse.scratch import Scratch


@dataclass(frozen=True, slots=True)
class Found:
    """A row with an action's key."""

    key: Cells
    """As the table spells it."""
    problem: str | None
    """Why normalize rejects or drops it."""
    is_as_before: bool
    unlike_after: str | None
    """The first field that does not hold the action's value."""
    with_currency: str | None
    """The first field that the action sets, and whose cell has a currency's sign or code."""


class Judge:
    def __init__(self, scratch: Scratch, target: Target, key: Sequence[Stored], actions: Sequence[Action]) -> None:
        self._scratch, self._target = scratch, target
        self._spellings = {
            f"tieout stored key {at}": {"from": column.name, "keep_empty": True} for at, column in enumerate(key)
        }
        self._queries = scratch.macros.data("_action_queries", target.spec, target.side, shown=list(self._spellings))
        register_actions(scratch, target.spec, actions)

    def repeats_a_key(self) -> bool:
        return bool(self._scratch.rows(self._queries["repeats"]))

    def find(self, parts: list[Part]) -> dict[int, list[Found]]:
        """The landed rows, by the position of the action with their key."""
        scratch, target = self._scratch, self._target
        if not any(part.landed.manifest.rows for part in parts):
            return {}
        scratch.service.supplied[str(Relation("found"))] = Export(parts).describe
        source = scratch.source("target", {"table": target.options.table})
        rows = scratch.compile("found", "normalize", source, columns=target.columns | self._spellings, drop=target.drop)
        scratch.connection.execute(f"create or replace table found as {rows}")
        found: dict[int, list[Found]] = {}
        for position, problem, is_as_before, unlike_after, with_currency, *key in scratch.rows(
            self._queries["standing"]
        ):
            found.setdefault(position, []).append(Found(tuple(key), problem, is_as_before, unlike_after, with_currency))
        return found


def register_actions(warehouse: DuckWarehouse, spec: Spec, actions: Sequence[Action]) -> None:
    """As the table that the macros' queries on actions read."""
    texts = {f"key_{at}": [action.key[column["name"]] for action in actions] for at, column in enumerate(spec["key"])}
    flags = {}
    for moment in ("before", "after"):
        rows = [getattr(action, moment) or {} for action in actions]
        for at, field in enumerate(spec["fields"]):
            texts[f"{moment}_{at}"] = [row.get(field["name"]) for row in rows]
            flags[f"has_{moment}_{at}"] = pa.array([field["name"] in row for row in rows], pa.bool_())
    columns = {name: pa.array(cells, pa.string()) for name, cells in texts.items()}
    warehouse.connection.register("actions", pa.table({"position": pa.array(range(len(actions))), **columns, **flags}))
