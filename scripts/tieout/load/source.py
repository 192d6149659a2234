"""One source, from its files to its table. The rows are made in DuckDB, by the macros that a build there runs."""

from typing import Any

import duckdb

from tieout.base.errors import TieoutError
from tieout.load.table import Table
from tieout.macros import Node
from tieout.warehouse.scratch import Scratch


def load(scratch: Scratch, source: Node, models: list[Node], table: Table) -> dict[str, Any]:
    """Returns the record that it kept."""
    scratch.clear()
    rows = scratch.folder / "rows.csv"
    try:
        plan = scratch.macros.data("_load_plan", source, models)
        _write(scratch, plan, str(rows))
        record: dict[str, Any] = plan["record"] | scratch.macros.data("_load_receipt", is_broken=False)
        retired = table.replace(plan["columns"], rows, record)
    except (TieoutError, OSError, duckdb.Error):
        table.note_failure({"failure": "failed"} | scratch.macros.data("_load_receipt", is_broken=True))
        raise
    finally:
        rows.unlink(missing_ok=True)
    changes = [f"'{name}' is gone or has another type, and is empty in views until they are built." for name in retired]
    return record | {"warnings": record["warnings"] + changes}


def _write(scratch: Scratch, plan: dict[str, Any], path: str) -> None:
    """Quotes tell empty text from NULL."""
    scratch.rows(f"copy ({plan['query']}) to ? (format csv, header false, force_quote *)", [path])
    with open(path, "rb") as file:
        if not any(b"\0" in block for block in iter(lambda: file.read(2**20), b"")):
            return
    ((name, row),) = scratch.rows(
        f"select _file, _row from ({plan['query']}) where contains(concat(*columns(*)), chr(0)) order by all limit 1"
    )
    raise TieoutError(f"{name}: row {row} has a NUL character, which PostgreSQL cannot hold. Export it without.")
