"""The SQL function `_tieout_plugin(action, request)`, through which the macros reach Python."""

import hashlib
import json
import threading
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from tieout.errors import TieoutError
from tieout.landing.export import Lander, Part
from tieout.landing.options import Options
from tieout.landing.store import Store

Request = dict[str, Any]


class Service:
    lander: Lander

    def __init__(self, folder: Path) -> None:
        self._store = Store(folder)
        self._invocation: str | None = None
        self._lock = threading.Lock()
        self._pending: dict[str, dict[str, list[Part]]] = {}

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
                self._invocation, self._pending = invocation, {}
                self._store.forget_use()
                self.lander = Lander(self._store, project)

    def ask(self, action: str, request: Request) -> Any:
        self.begin(request["invocation"], Path(request["project"]))
        if action == "option_names":
            return Options.names()
        return {"land": self._land, "keep": self._keep, "receipt": self._receipt}[action](request)

    def _land(self, request: Request) -> dict[str, Any]:
        try:
            options = Options.parse(request["options"])
        except TieoutError as error:
            raise TieoutError(f"{request['source']}: {error}") from None
        export = self.lander.land(options, request["wanted"])
        self._pending.setdefault(request["model"], {})[request["source"]] = export.parts
        return export.describe(request["wanted"])

    def _keep(self, request: Request) -> None:
        """Files the receipt of a model that now stands, and clears what no model reads."""
        model = request["model"]
        parts = [part for parts in self._pending.pop(model, {}).values() for part in parts]
        if parts and not request["is_empty"]:
            self._store.write_json(self._receipt_path(model).name, {"model": model, "files": [_entry(part) for part in parts]})
        else:
            self._receipt_path(model).unlink(missing_ok=True)
        with self._lock, self._connection.cursor() as cursor:
            held = [sql for (sql,) in cursor.execute("select sql from duckdb_views() where not internal").fetchall()]
            relations = cursor.execute("select table_catalog, table_schema, table_name from information_schema.tables").fetchall()
            standing = {self._receipt_path(".".join(relation)) for relation in relations}
            for path in self._store.folder.glob("receipt-*.json"):
                if path in standing:
                    held.append(path.read_text(encoding="utf-8"))
            self._store.clear_unless_named_in("\n".join(held))

    def _receipt(self, request: Request) -> dict[str, int] | None:
        path = self._receipt_path(request["model"])
        if not path.exists():
            return None
        files = json.loads(path.read_text(encoding="utf-8"))["files"]
        # A file that has been archived since is no fault: its landed copy stands.
        present = [file for file in files if file["path"] and Path(file["path"]).is_file()]
        return {
            "rows": sum(file["rows"] for file in files),
            "changed_files": sum(self.lander.sha256(Path(file["path"])) != file["sha256"] for file in present),
        }

    def _receipt_path(self, model: str) -> Path:
        name = model.replace('"', "").lower()
        return self._store.folder / f"receipt-{hashlib.sha256(name.encode()).hexdigest()[:32]}.json"


def _entry(part: Part) -> dict[str, Any]:
    return {
        "name": part.name,
        "path": str(part.path.resolve()) if part.path else None,
        "sha256": part.sha256,
        "landed": part.landed.parquet.name,
        "rows": part.landed.manifest.rows,
        "lines": part.landed.manifest.lines,
        # A model is not built from a file that fails its control.
        "control": "passed" if part.controls else "none",
    }
