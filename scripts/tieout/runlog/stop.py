"""The stop on repairs. It is a file of its own, so it outlasts the watcher and a log that is moved away."""

from pathlib import Path

from tieout.base import journal


class Stop:
    """It holds for all the watchers of a reconciliation."""

    def __init__(self, log: Path) -> None:
        self._path, self._name = log.with_suffix(".stopped"), log.stem

    @property
    def holds(self) -> bool:
        return self._path.exists()

    @property
    def cure(self) -> str:
        return f"Check both sources, then run `tieout watch {self._name} --resume-repairs`."

    def put(self, reason: str) -> None:
        journal.append(self._path, {}, [{"reason": reason}])

    def lift(self) -> None:
        self._path.unlink(missing_ok=True)
