"""The SQL function `_tieout_plugin(action, request)`, through which the macros reach Python."""

import hashlib
import json
import os
import shutil
import subprocess
import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from tieout.base.errors import TieoutError
from tieout.sources.landing.coverage import coverage
from tieout.sources.landing.export import Export, Part
from tieout.sources.landing.fetching import Fetching
from tieout.sources.landing.lander import Lander
from tieout.sources.landing.since_build import changes, listing
from tieout.sources.names import Names
from tieout.sources.options import Options
from tieout.sources.places.nodes import LocalFile
from tieout.sources.store.folder import Store, digest
from tieout.sources.store.manifest import Manifest

Request = dict[str, Any]
Chain = Callable[[DuckDBPyConnection, str], list[str]]
"""Copies the new records of a table to the run log's file, and returns warnings."""


def folder_beside(warehouse: Path) -> Path:
    """One folder to a warehouse, so that its views alone decide what may be cleared."""
    return Path(f"{warehouse}.landed").resolve()


class Service:
    lander: Lander

    def __init__(
        self, folder: Path, chain: Chain | None = None, *, is_scratch: bool = False, shows_hashes: bool = True
    ) -> None:
        """`is_scratch` is for a warehouse that ends with the command."""
        self._store = Store(folder)
        self._is_scratch, self._shows_hashes = is_scratch, shows_hashes
        self._extend_chain = chain
        self._invocation: str | None = None
        self._lock = threading.Lock()
        self._pending: dict[str, dict[str, tuple[Options, Export, dict[str, str]]]] = {}
        """By model and source: its options, its export, and the hashes of all the files that its path matched."""
        self._attempts: dict[str, list[dict[str, Any]]] = {}
        """The files that each model set out to read, for the run log of one that breaks."""
        self._offers: dict[str, Request] = {}
        self.supplied: dict[str, Callable[[list[str]], dict[str, Any]]] = {}
        """By model, what describes the columns that it wants of an export which a command has landed itself."""

    def register(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection

        def answer(action: str, request: str) -> str:
            try:
                return json.dumps({"result": self.ask(action, json.loads(request))})
            except TieoutError as error:
                return json.dumps({"error": str(error)})

        connection.create_function("_tieout_plugin", answer, side_effects=True)

    def begin(self, invocation: str, project: Path) -> None:
        with self._lock:
            if invocation != self._invocation:
                self._invocation, self._pending, self._attempts = invocation, {}, {}
                self._store.forget_use()
                self.lander = Lander(self._store, project, is_brief=self._is_scratch, shows_hashes=self._shows_hashes)

    def clear(self, project: Path) -> None:
        """Removes all that is landed, for a scratch warehouse that goes on to other exports."""
        shutil.rmtree(self._store.folder, ignore_errors=True)
        invocation, self._invocation = str(self._invocation), None
        self.begin(invocation, project)

    def ask(self, action: str, request: Request) -> Any:
        self.begin(request["invocation"], Path(request["project"]))
        return getattr(self, f"_{action}")(request)

    def fetching(self, model: str) -> tuple[Fetching | None, Manifest] | None:
        """For a model that was built from a table: its SQL if it can be watched, and the columns that it was written
        for.
        """
        receipt = self._filed(model)
        landed = receipt.get("sql") and self._store.find(receipt["files"][0]["landed"])
        if not landed:
            return None
        if "fetching" not in receipt:
            return Fetching.of_first_release(receipt["sql"]), landed.manifest
        return receipt["fetching"] and Fetching(**receipt["fetching"]), landed.manifest

    def _option_names(self, _: Request) -> list[str]:
        return Options.names()

    def _land(self, request: Request) -> dict[str, Any]:
        if request["model"] in self.supplied:
            return self.supplied[request["model"]](request["wanted"])
        try:
            options = Options.parse(request["options"]).dated(request["as_of"])
        except TieoutError as error:
            raise TieoutError(f"{request['source']}: {error}") from None
        listed, wanted, may_lack = listing(options, self.lander), request["wanted"], request.get("may_lack")
        try:
            export = self.lander.land(options, hints=wanted) if may_lack else self.lander.land(options, wanted)
        except TieoutError:
            hashes = self.lander.hashes(options).items()
            self._attempts[request["model"]] = [
                {"name": name, "sha256": sha256, "control": "unread"} for name, sha256 in hashes
            ]
            raise
        exports = self._pending.setdefault(request["model"], {})
        exports[request["source"]] = (options, export, listed)
        self._attempts[request["model"]] = [_entry(part) for _, each, _ in exports.values() for part in each.parts]
        if may_lack and export.columns:
            export.offer(wanted)
            wanted = list(filter(Names(export.columns).find, wanted))
        # The watcher runs a table's SQL on rows that are not there yet.
        is_watchable = bool(options.table) and not self._is_scratch
        return export.describe(wanted) | {
            "is_table": is_watchable,
            "is_final": not is_watchable,
            "has_nulls": export.has_nulls,
        }

    def _tables(self, request: Request) -> list[dict[str, str]]:
        return coverage(request, self.lander)

    def _fetching(self, request: Request) -> None:
        self._offers[request["model"]] = request

    def _keep(self, request: Request) -> None:
        """Files the receipt of a model that now stands, and clears what no model reads."""
        model = request["model"]
        exports = self._pending.pop(model, {}).values()
        files = [
            _entry(part) | {"origin": _origin(part, options)} for options, export, _ in exports for part in export.parts
        ]
        if files and not request["is_empty"]:
            listed = {name: sha256 for *_, hashes in exports for name, sha256 in hashes.items()}
            receipt = {"model": model, "files": files, "listed": listed, "sql": request.get("sql")}
            receipt["unread"] = [part for _, export, _ in exports for part in export.unread]
            if offer := self._offers.pop(model, None):
                fetching = Fetching.of(offer, request.get("sql") or "")
                receipt["fetching"] = fetching and asdict(fetching)
            self._store.write_json(self._receipt_path(model).name, receipt)
        else:
            self._receipt_path(model).unlink(missing_ok=True)
        if self._store.has_unused():
            self._clear_unread()

    def _clear_unread(self) -> None:
        with self._lock, self._connection.cursor() as cursor:
            held = [sql for (sql,) in cursor.execute("select sql from duckdb_views() where not internal").fetchall()]
            relations = cursor.execute(
                "select table_catalog, table_schema, table_name from information_schema.tables"
            ).fetchall()
            standing = {self._receipt_path(".".join(relation)) for relation in relations}
            for path in self._store.folder.glob("receipt-*.json"):
                if path in standing:
                    held.append(path.read_text(encoding="utf-8"))
            self._store.clear_unless_named_in("\n".join(held))

    def _failed_controls(self, request: Request) -> None:
        for file in self._attempts[request["model"]]:
            if file["name"] in request["files"]:
                file["control"] = "failed"

    def _inputs(self, request: Request) -> list[dict[str, Any]]:
        model = request["model"]
        files = self._attempts.get(model, []) if request["is_broken"] else self._received(model) or []
        return [
            {"file": file["name"], **{name: file.get(name) for name in ("sha256", "rows", "control")}}
            | ({"version": file["version"]} if file.get("version") is not None else {})
            for file in files
        ]

    def _chain(self, request: Request) -> list[str]:
        if self._extend_chain is None:
            return []
        with self._connection.cursor() as cursor:
            return self._extend_chain(cursor, request["table"])

    def _git_commit(self, request: Request) -> str | None:
        if not shutil.which("git"):
            return None
        describe = ["git", "--no-optional-locks", "describe", "--always", "--abbrev=40", "--dirty", "--exclude=*"]
        return subprocess.run(describe, cwd=request["project"], capture_output=True, text=True).stdout.strip() or None

    def _filed(self, model: str) -> dict[str, Any]:
        path = self._receipt_path(model)
        return json.loads(path.read_bytes()) if path.exists() else {}

    def _received(self, model: str) -> list[dict[str, Any]] | None:
        return self._filed(model).get("files")

    def _receipt(self, request: Request) -> dict[str, Any] | None:
        """What a model was built from. Given the options of its `exports`, how they differ today."""
        receipt = self._filed(request["model"])
        if not receipt:
            return None
        files = receipt["files"]
        if "exports" in request:
            exports = [Options.parse(options).dated(request["as_of"]) for options in request["exports"]]
            return {"changes": changes(receipt, exports, self.lander)}
        # A file that has been archived since is no fault: its landed copy stands.
        present = [file for file in files if file["path"] and Path(file["path"]).is_file()]
        return {
            "rows": sum(file["rows"] for file in files),
            "changed_files": sum(map(self._has_changed, present)),
            "identity": digest([(file["name"], file["sha256"] or file["landed"]) for file in files]),
            "unread": receipt.get("unread", []),
            "origins": {file["origin"]: file["name"] for file in files if "origin" in file},
        }

    def _has_changed(self, entry: dict[str, Any]) -> bool:
        file = self.lander.finder.local(Path(entry["path"]))
        return bool(file.sha256() != entry["sha256"] if entry["sha256"] else file.version != entry["seen_as"])

    def _statements(self, request: Request) -> list[dict[str, Any]] | None:
        """Of the settlement files that a model was built from; None if it reads none."""
        files = [file for file in self._received(request["model"]) or () if file.get("statements") is not None]
        return [statement for file in files for statement in file["statements"]] if files else None

    def _receipt_path(self, model: str) -> Path:
        name = model.replace('"', "").lower()
        return self._store.folder / f"receipt-{hashlib.sha256(name.encode()).hexdigest()[:32]}.json"


def _entry(part: Part) -> dict[str, Any]:
    return {
        "name": part.name,
        "path": str(part.file.path().resolve()) if isinstance(part.file, LocalFile) else None,
        "sha256": part.sha256,
        **({"seen_as": part.file.version} if part.file and not part.sha256 else {}),
        "version": part.landed.manifest.shape.get("version"),
        "landed": part.landed.parquet.name,
        "rows": part.landed.manifest.rows,
        "lines": part.landed.manifest.lines,
        "statements": part.statements,
        # A model is not built from a file that fails its control.
        "control": "passed" if part.controls else "none",
    }


def _origin(part: Part, options: Options) -> str:
    """The same for two sources that name the same rows, however each spells its path."""
    place = part.file.origin if part.file else options.url_env or os.path.normpath(str(options.path))
    # A receipt outlives an inode's number.
    place = part.file.path().resolve() if isinstance(part.file, LocalFile) else place
    return digest(str(place), options.sheet, options.records, options.table and options.table.lower(), options.query)
