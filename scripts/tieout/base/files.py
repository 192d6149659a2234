"""Files that are there whole or not at all, whenever the command is killed or the disk fills up."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tieout.base.errors import TieoutError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the file's place if all goes well."""
    draft = draft_of(path)
    try:
        yield draft
        flush(draft)
        draft.replace(path)
    except OSError as error:
        raise TieoutError(
            f"{path} could not be written: {error.strerror or error}. Mend that, and try again."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def draft_of(path: Path) -> Path:
    """Hidden, and with no suffix that dbt or a glob would take."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex}.draft")


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
