"""For the macro all_tables: which tables of two sides a project's sources read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tieout.base.errors import TieoutError
from tieout.sources import databases
from tieout.sources.databases.catalog import Listed
from tieout.sources.landed.options import Options
from tieout.sources.landing.tables import is_chosen, paired, tables_in
from tieout.sources.places.finder import Finder, is_url


def coverage(request: dict[str, Any], finder: Finder) -> Iterator[dict[str, str]]:
    """Each table's `side`, `name` and `status`."""
    project = Path(request["project"])

    def parsed(given: dict[str, Any]) -> Options:
        return Options.parse({name: given[name] for name in given.keys() - {"schema"}}).dated(request["as_of"])

    def status(side: str, table: Listed) -> str:
        own = _contents(parsed(request[side] | table.options), finder, project)
        return "listed" if own and own <= read else "unlisted"

    read = {each for given in request["exports"] for each in _contents(parsed(given), finder, project)}
    tables = {
        side: tables_in(parsed(request[side]), request[side].get("schema"), finder, project)
        for side in ("left", "right")
    }
    for partners in paired(*tables.values()):
        is_wanted = is_chosen(partners, request["include"], request["exclude"])
        for side, table in zip(tables, partners, strict=True):
            if table:
                yield {"side": side, "name": table.name, "status": status(side, table) if is_wanted else "excluded"}


def _contents(options: Options, finder: Finder, project: Path) -> set[tuple[str | None, ...]]:
    """The table or the files that a source reads, the same however it spells their place."""

    def place(path: str) -> str:
        return path if is_url(path) else os.path.abspath(project / os.path.expanduser(path))

    with suppress(TieoutError):
        if databases.reads(options):
            return {(options.url_env or place(str(options.path)), options.table, options.query)}
        return {(place(file.name),) for file in finder.listed(options).files}
    return set()
