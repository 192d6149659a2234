"""The folder that `tieout match --out` writes. Once signed, it is never written again."""

import datetime
import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from tieout.base.errors import TieoutError
from tieout.base.sql import literal
from tieout.macros import Data, Node
from tieout.report.results import write_results
from tieout.sources.landed.store import sha256_of
from tieout.warehouse.connection import Relation, Warehouse
from tieout.warehouse.scratch import Scratch

RESULTS = ("matches", "open_items", "suggestions", "statement", "journal", "closing")
_MATCHED, _SIGNATURE = "matched.parquet", "signed.json"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.decisions = path, path / "decisions.csv"

    @property
    def exists(self) -> bool:
        return (self.path / _MATCHED).is_file()

    def write(self, scratch: Scratch, findings: list[Data]) -> None:
        write_results(scratch, self.path, RESULTS)
        noted = f"decisions: {literal(self._decided())}, findings: {literal(json.dumps(findings))}"
        how = f"format parquet, kv_metadata {{{noted}}}"
        scratch.rows(f"copy {Relation('matched')} to {literal((self.path / _MATCHED).resolve())} ({how})")

    @property
    def findings(self) -> list[Data]:
        return list(json.loads(pq.read_metadata(self.path / _MATCHED).metadata.get(b"findings", "[]")))

    def _decided(self) -> str:
        return sha256_of(self.decisions) if self.decisions.is_file() else "none"

    def load(self, scratch: Scratch, result: str, name: str) -> Relation:
        """One of its tables, as the source `name`."""
        path = self.path / f"{result}.parquet"
        if not path.is_file():
            raise TieoutError(f"{self.path} holds no {path.name}. Name the --out folder of a `tieout match`.")
        rows = f"read_parquet({literal(glob.escape(str(path.resolve())))}, hive_partitioning = false)"
        scratch.rows(f"create table {Relation(name)} as from {rows}")
        return scratch.source(name)

    @contextmanager
    def opened(self) -> Iterator[tuple[Warehouse, Node]]:
        """The match as a project's warehouse would hold it."""
        with Scratch(in_memory=True) as scratch:
            self.load(scratch, "matched", "matched")
            scratch.sources.clear()
            scratch.model("matched", {"kind": "match"})
            yield scratch, scratch.nodes["model.matched"] | {"name": self.path.resolve().name}

    def signature(self) -> dict[str, Any] | None:
        """None unless it is signed. It raises if a signed file has changed."""
        path = self.path / _SIGNATURE
        if not path.is_file():
            return None
        try:
            signature: dict[str, Any] = json.loads(path.read_bytes())
            now = self._hashes()
            changed = [name for name, sha256 in signature["files"].items() if now.get(name) != sha256]
        except (ValueError, KeyError, TypeError):
            raise TieoutError(f"{path} cannot be read. Restore it from a copy.") from None
        if changed:
            raise TieoutError(
                f"{self.path}: {', '.join(changed)} changed after the month was signed. Restore the folder."
            )
        return signature

    def sign(self, about: dict[str, Any]) -> None:
        if self.signature():
            raise TieoutError(f"{self.path} is signed already.")
        if pq.read_metadata(self.path / _MATCHED).metadata[b"decisions"].decode() != self._decided():
            raise TieoutError(f"{self.decisions} has changed since the match. Run the same `tieout match` again first.")
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        signature = {"format_version": 1, **about, "signed_at": now, "files": self._hashes()}
        (self.path / _SIGNATURE).write_text(json.dumps(signature, indent=2) + "\n", encoding="utf-8")

    def _hashes(self) -> dict[str, str]:
        names = [f"{result}.{suffix}" for result in RESULTS for suffix in ("csv", "parquet")]
        paths = [self.path / name for name in (*names, _MATCHED, self.decisions.name)]
        return {path.name: sha256_of(path) for path in paths if path.is_file()}
