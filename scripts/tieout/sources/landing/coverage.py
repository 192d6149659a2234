"""For the macro all_tables: which tables of two sides a project's sources read."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.sources import databases
from tieout.sources.databases.catalog import Listed
from tieout.sources.landing.lander import Lander
from tieout.sources.landing.tables import is_chosen, paired, tables_in
from tieout.sources.options import Options
from tieout.sources.places.finder import Finder, is_url


def coverage(request: dict[str, Any], lander: Lander) -> list[dict[str, str]]:
    """Each table's `side`, `name` and `status`."""
    project, finder = Path(request["project"]), lander.finder

    def parsed(given: dict[str, Any]) -> Options:
        return Options.parse({name: given[name] for name in given.keys() - {"schema"}}).dated(request["as_of"])

    def status(side: str, table: Listed) -> str:
        own = _contents(parsed(request[side] | table.options), finder, project)
        return "listed" if own and own <= read else "unlisted"

    def is_empty(side: str, table: Listed) -> bool:
        """An export with no rows is refused by its own comparison."""
        one_row = table.any_row and lander.land_table(parsed(request[side] | {"query": table.any_row}))
        return bool(one_row and not one_row.landed.manifest.rows)

    read = {each for given in request["exports"] for each in _contents(parsed(given), finder, project)}
    tables = {
        side: tables_in(parsed(request[side]), request[side].get("schema"), finder, project)
        for side in ("left", "right")
    }
    found = [
        (
            side,
            table,
            status(side, table) if is_chosen(partners, request["include"], request["exclude"]) else "excluded",
        )
        for partners in paired(*tables.values())
        for side, table in zip(tables, partners, strict=True)
        if table
    ]
    are_empty = not request["allow_empty"] and all(
        is_empty(side, table) for side, table, now in found if now == "listed"
    )
    return [
        {"side": side, "name": table.name, "status": "empty" if are_empty and now == "listed" else now}
        for side, table, now in found
    ]


def _contents(options: Options, finder: Finder, project: Path) -> set[tuple[str | None, ...]]:
    """The table or the files that a source reads, the same however it spells their place."""

    def place(path: str) -> str:
        return path if is_url(path) else os.path.abspath(project / os.path.expanduser(path))

    with suppress(TieoutError):
        if databases.reads(options):
            return {(options.url_env or place(str(options.path)), options.table, options.query)}
        return {(place(file.name),) for file in finder.listed(options).files}
    return set()
