"""A Delta table, through deltalake."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from tieout.base.errors import TieoutError
from tieout.sources.names import check_header, distinct
from tieout.sources.readers import Job
from tieout.sources.readers.typed import write_typed
from tieout.sources.store.manifest import Manifest


def snapshot(folder: Path, version: int | None) -> tuple[int, list[str]]:
    """The version, by default the latest, and its data files. Needs the log alone."""
    with _opened(folder, version) as table:
        paths = table.get_add_actions().column("path").to_pylist()
        return table.version(), sorted(map(unquote, paths))


def read(job: Job) -> Manifest:
    with _opened(job.path, job.options.delta_version) as table:
        batches = pa.RecordBatchReader.from_stream(table.scan())
        check_header(distinct(batches.schema.names), job.wanted)
        manifest = write_typed(job.target, batches.schema, batches)
        manifest.shape["version"] = table.version()
    return manifest


@contextmanager
def _opened(folder: Path, version: int | None) -> Iterator[Any]:
    try:
        import deltalake
    except ModuleNotFoundError:
        raise TieoutError("a Delta table needs a package. Install tieout[delta].") from None
    try:
        yield deltalake.DeltaTable(folder.resolve(), version=version)
    except (deltalake.exceptions.DeltaError, pa.ArrowException, OSError) as error:
        said = str(error).strip().partition("\n")[0]
        which = "its latest version" if version is None else f"version {version}"
        raise TieoutError(
            f"{which} cannot be read: {said}. Check that the table is whole, and delta_version (--delta-version)."
        ) from None
