"""The append-only record of repairs.

A file and a database cannot commit together. So the actions are on disk before the commit, and only a line added after
it says that they were written.
"""

import datetime
import json
import os
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from tieout.errors import TieoutError
from tieout.repair import writer
from tieout.repair.actions import MASK, Action, Decision
from tieout.repair.target import Target

FORMAT_VERSION = 1


def path_beside(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name}.repairs.jsonl")


def apply_on_record(path: Path, about: dict[str, str], target: Target, actions: Sequence[Action]) -> list[Decision]:
    """`about` goes on every line: the reconciliation's name, run and batch."""
    common = {"format_version": FORMAT_VERSION, "repair_id": str(uuid.uuid4()), **about, "target": target.place}
    masks = {field["name"]: MASK for field in target.fields if field["sensitive"]}

    def note(decisions: list[Decision]) -> None:
        lines = (
            action.as_json() | {"values_before": action.before and action.before | masks, "decision": decision}
            for action, decision in zip(actions, decisions, strict=True)
        )
        _append(path, common | {"event": "decided"}, lines)

    decisions = writer.apply(target, actions, note)
    try:
        if decisions:
            _append(path, common | {"event": "committed"}, [{"decisions": Counter(decisions)}])
    except OSError as error:
        raise TieoutError(f"the repair is committed, but {path} does not say so: {error.strerror}. Apply again.") from None
    return decisions


def _append(path: Path, common: dict[str, object], lines: Iterable[dict[str, object]]) -> None:
    common = common | {"at": f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M:%S}"}
    with path.open("a+b") as file:
        # A kill may have cut the last line short, and the next must not run into it.
        if file.tell():
            file.seek(-1, os.SEEK_END)
            file.write(b"" if file.read(1) == b"\n" else b"\n")
        file.writelines(json.dumps(common | line).encode() + b"\n" for line in lines)
        file.flush()
        os.fsync(file.fileno())
