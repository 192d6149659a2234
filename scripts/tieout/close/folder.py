"""The folder that `tieout match --out` writes. Once signed, it is never written again.

Its manifest holds the hashes of the match's inputs and results. A match first renames that to say that it has begun,
which works on a full disk too, and last renames its own into place. So the name stands only over one whole match.
"""

import glob
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tieout.base.errors import TieoutError
from tieout.base.files import draft_of, flush, replacing
from tieout.base.sql import literal
from tieout.close import inputs
from tieout.macros import Data, Node
from tieout.report.one_off import write_results
from tieout.sources.landing.since_build import differences
from tieout.sources.store.folder import sha256_of
from tieout.warehouse.connection import Relation, Warehouse
from tieout.warehouse.scratch import Scratch

RESULTS = ("matches", "open_items", "suggestions", "statement", "journal", "closing")
NAMES = ("company", "account")
_MATCHED, _MANIFEST, _UNFINISHED, _SIGNATURE = "matched.parquet", "matched.json", "unfinished.json", "signed.json"
_WRITTEN = (*(f"{result}.{suffix}" for result in RESULTS for suffix in ("csv", "parquet")), _MATCHED)
_NOTED = {"folder", "inputs", "decided", "findings", "files"}
_AGAIN = "Run the same `tieout match` again."


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.decisions = path, path / "decisions.csv"

    @property
    def exists(self) -> bool:
        return any((self.path / name).is_file() for name in (_MATCHED, _MANIFEST, _UNFINISHED, "closing.parquet"))

    @property
    def manifest(self) -> Data:
        """That of its last whole match. The first release wrote none."""
        for name in (_MANIFEST, _UNFINISHED):
            with suppress(OSError, ValueError):
                manifest = json.loads((self.path / name).read_bytes())
                if isinstance(manifest, dict) and manifest.keys() >= _NOTED:
                    return manifest
        return {}

    @property
    def names(self) -> dict[str, str | None]:
        manifest = self.manifest
        return {name: manifest.get(name) for name in NAMES}

    def decided(self) -> dict[str, str]:
        """The hash of its own decisions, if it has any."""
        return _hashes(self.path, [self.decisions.name])

    def begin(self) -> None:
        """From here until `write` is done, nothing takes the folder for a match."""
        if (self.path / _MANIFEST).is_file():
            (self.path / _MANIFEST).replace(self.path / _UNFINISHED)

    def write(self, scratch: Scratch, about: Data) -> None:
        """`about` has the NAMES, the `inputs` by their flags, `decided` and the `findings`. People's files stay."""
        path = self.path.resolve()
        is_new = not path.exists()
        for drafted in (path, path / "results"):
            for left_by_a_kill in drafted.parent.glob(f".{glob.escape(drafted.name)}.{'?' * 32}.draft"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
        draft = draft_of(path if is_new else path / "results")
        try:
            write_results(scratch, draft, RESULTS)
            scratch.rows(f"copy {Relation('matched')} to {literal(draft / _MATCHED)} (format parquet)")
            manifest = {"format_version": 1, "folder": str(path), **about, "files": _hashes(draft, _WRITTEN)}
            (draft / _UNFINISHED).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
            for name in (_UNFINISHED, *_WRITTEN):
                flush(draft / name)
            if self.signature():
                raise TieoutError(f"{self.path} has been signed meanwhile, and stays as it is.")
            if is_new:
                (draft / _UNFINISHED).rename(draft / _MANIFEST)
                draft.rename(path)
                return
            for name in (_UNFINISHED, *_WRITTEN):
                (draft / name).replace(path / name)
            (path / _UNFINISHED).replace(path / _MANIFEST)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def check_is_whole(self, names: Iterable[str] = _WRITTEN) -> None:
        """That these results are those of its latest match, and that this came to its end."""
        if not self.exists:
            raise TieoutError(f"{self.path} holds no month. Name the --out folder of a `tieout match`.")
        if (self.path / _UNFINISHED).exists():
            raise TieoutError(f"the last match into {self.path} failed, or has not finished. {_AGAIN}")
        if manifest := self.manifest:
            then = {name: manifest["files"].get(name) for name in names}
            if changed := inputs.in_words(differences(then, _hashes(self.path, then))):
                cure = "Restore the folder." if (self.path / _SIGNATURE).exists() else _AGAIN
                raise TieoutError(f"{self.path}: {', '.join(changed)} since the match wrote it. {cure}")
        elif not self._is_of_first_release():
            raise TieoutError(f"{self.path} is not whole: {_MANIFEST} is gone or cannot be read. {_AGAIN}")

    def _is_of_first_release(self) -> bool:
        try:
            return b"decisions" in (pq.read_metadata(self.path / _MATCHED).metadata or {})
        except (OSError, pa.ArrowException):
            return False

    def check_is_current(self) -> None:
        """That its inputs are still what the match read."""
        if not self.manifest:
            raise TieoutError(f"an earlier tieout wrote {self.path}, and noted no hashes of its inputs. {_AGAIN}")
        decided = differences(self.manifest["decided"], self.decided())
        changed = inputs.in_words({os.path.relpath(self.path / name): change for name, change in decided.items()})
        for described, place in self._inputs().values():
            changed += inputs.changes(described, place)
        if changed := list(dict.fromkeys(changed)):
            raise TieoutError(f"{', '.join(changed)} since the match. {_AGAIN}")

    def before(self) -> "Folder | None":
        """The month that --after named."""
        _, place = self._inputs().get("after", (None, None))
        return Folder(Path(os.path.relpath(place))) if place else None

    def _inputs(self) -> dict[str, tuple[Data, Path]]:
        """Each with the folder that it starts from today."""
        read, then = self.manifest["inputs"], Path(self.manifest["folder"])
        places = inputs.places(list(read.values()), then, self.path.resolve())
        return {name: (read[name], place) for name, place in zip(read, places, strict=True)}

    def load(self, scratch: Scratch, result: str, name: str) -> Relation:
        """One of its tables, as the source `name`."""
        path = self.path / f"{result}.parquet"
        self.check_is_whole([path.name])
        if not path.is_file():
            raise TieoutError(f"{self.path} holds no {path.name}. {_AGAIN}")
        rows = f"read_parquet({literal(glob.escape(str(path.resolve())))}, hive_partitioning = false)"
        scratch.rows(f"create table {Relation(name)} as from {rows}")
        return scratch.source(name)

    @contextmanager
    def opened(self) -> Iterator[tuple[Warehouse, Node]]:
        """The match as a project's warehouse would hold it, beside its statement and suggestions."""
        with Scratch(in_memory=True) as scratch:
            for result in ("matched", "statement", "suggestions"):
                self.load(scratch, result, result)
            if not self.manifest:
                # Suggestions read this, and the first release did not store it.
                scratch.rows(f"alter table {Relation('matched')} add column _other_account text")
            scratch.sources.clear()
            scratch.model("matched", {"kind": "match"})
            yield scratch, scratch.nodes["model.matched"] | {"name": self.path.resolve().name}

    def signature(self) -> Data | None:
        """None unless it is signed. It raises if a signed file has changed."""
        path = self.path / _SIGNATURE
        if not path.is_file() or self.has_cut_signature:
            return None
        try:
            signature: Data = json.loads(path.read_bytes())
            changed = differences(signature["files"], _hashes(self.path, signature["files"]))
        except (ValueError, KeyError, TypeError):
            raise TieoutError(f"{path} cannot be read. Restore it from a copy, or delete it and sign again.") from None
        if changed:
            raise TieoutError(
                f"{self.path}: {', '.join(changed)} changed after the month was signed. Restore the folder."
            )
        return signature

    @property
    def has_cut_signature(self) -> bool:
        """As the first release left one on a full disk. That month was never signed."""
        path = self.path / _SIGNATURE
        try:
            json.loads(text := path.read_bytes())
        except OSError:
            return False
        except ValueError:
            return not text.rstrip().endswith(b"\n}")
        return False

    def sign(self, about: Data) -> None:
        # The manifest's hashes, which have been checked, and not those of whatever is there by now.
        files = self.manifest["files"] | self.manifest["decided"] | _hashes(self.path, [_MANIFEST])
        signature = {"format_version": 1, **about, **self.names, "files": files}
        with replacing(self.path / _SIGNATURE) as draft:
            draft.write_text(json.dumps(signature, indent=2) + "\n", encoding="utf-8")


def _hashes(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: sha256_of(folder / name) for name in names if (folder / name).is_file()}
