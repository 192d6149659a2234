"""The trace of a build that died before it could write to the history, as on a locked warehouse.

The plugin leaves a mark before it opens the warehouse, and the start hook takes it away.
"""

import datetime
from contextlib import suppress
from functools import cache
from pathlib import Path

from tieout.sources.landing.service import folder_beside

_PREFIX = "attempt."


@cache
def mark(warehouse: Path, invocation: str) -> None:
    """Once for each command, though with `keep_open: false` it connects many times."""
    # A folder that cannot be written must not hide the error that opening the warehouse will give.
    with suppress(OSError):
        folder_beside(warehouse).mkdir(exist_ok=True)
        for older in _marks(warehouse)[:-1]:
            older.unlink()
        (folder_beside(warehouse) / f"{_PREFIX}{_now():%Y%m%dT%H%M%S}.{invocation.replace('-', '')}").touch()


def unmark(warehouse: Path, invocation: str) -> None:
    for path in _marks(warehouse):
        if path.name.endswith(invocation.replace("-", "")):
            path.unlink(missing_ok=True)


def last_lost(warehouse: Path) -> datetime.datetime | None:
    """When, in UTC, the latest such build began."""
    marks = _marks(warehouse)
    return datetime.datetime.fromisoformat(marks[-1].name.split(".")[1]) if marks else None


def _marks(warehouse: Path) -> list[Path]:
    return sorted(folder_beside(warehouse).glob(f"{_PREFIX}*"))


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)
