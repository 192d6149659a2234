"""Input past these is refused at once. docs/sources.md states them."""

from tieout.base.errors import TieoutError

LINE_CHARACTERS = 8 * 2**20
COLUMNS = 4096
JSON_DEPTH = 64
WORKBOOK_BYTES = 2**30
ROWS_BEFORE_HEADER = 200
ARCHIVE_FILES = 100_000
ARCHIVE_BYTES = 64 * 2**30
ARCHIVE_RATIO = 200
"""Exports pack to a thirtieth at best. It holds beyond 1 GiB."""


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise TieoutError(f"it has {count:,} columns, and the limit is {COLUMNS:,}. Export fewer.")


def check_archive(files: int, packed: int, unpacked: int) -> None:
    if files > ARCHIVE_FILES:
        raise TieoutError(f"it holds {files:,} files, and the limit is {ARCHIVE_FILES:,}. Pack fewer.")
    if unpacked > (limit := min(ARCHIVE_BYTES, max(2**30, packed * ARCHIVE_RATIO))):
        raise TieoutError(
            f"it unpacks to {unpacked:,} bytes, and the limit for its size is {limit:,}. "
            "If you trust it, unpack it yourself."
        )


def too_long(place: str) -> TieoutError:
    return TieoutError(
        f"{place} is longer than the limit of {LINE_CHARACTERS:,} characters. "
        "Check format and encoding, or leave the longest column out of the export."
    )
