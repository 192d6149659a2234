"""The append-only record of repairs.

A file and a database cannot commit together. So the actions are on disk before the commit, and only a line added after
it says that they were written.
"""

import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tieout import journal
from tieout.databases.by_key import LOCK_SECONDS
from tieout.errors import TieoutError
from tieout.repair import writer
from tieout.repair.actions import MASK, Action, Decision
from tieout.repair.target import Target

FORMAT_VERSION = 1


def path_beside(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name}.repairs.jsonl")


def apply_on_record(
    path: Path, about: dict[str, str], target: Target, actions: Sequence[Action], lock_seconds: int = LOCK_SECONDS
) -> list[Decision]:
    """`about` goes on every line: the reconciliation's name, run and batch."""
    common = {"format_version": FORMAT_VERSION, "repair_id": str(uuid.uuid4()), **about, "target": target.place}
    masks = {field["name"]: MASK for field in target.fields if field["sensitive"]}

    def note(decisions: list[Decision]) -> None:
        lines = (
            action.as_json() | {"values_before": action.before and action.before | masks, "decision": decision}
            for action, decision in zip(actions, decisions, strict=True)
        )
        journal.append(path, common | {"event": "decided"}, lines)

    decisions = writer.apply(target, actions, note, lock_seconds)
    try:
        if decisions:
            journal.append(path, common | {"event": "committed"}, [{"decisions": Counter(decisions)}])
    except OSError as error:
        raise TieoutError(f"the repair is committed, but {path} does not say so: {error.strerror}. Apply again.") from None
    return decisions
