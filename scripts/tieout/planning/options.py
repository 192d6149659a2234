"""What the flags of `diff`, `read` and `new` ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tieout.base.errors import TieoutError

SIDES = ("left", "right")
NO_SCHEMA = "-"
"""In the place of a URL's schema: the whole database."""


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def assignments(name: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    pairs = [text.rpartition("=") for text in texts]
    for column, _, value in pairs:
        if not column:
            raise TieoutError(f"{flag(name)} {value}: name the column too, as in {flag(name)} COLUMN=VALUE.")
    return [(column, value) for column, _, value in pairs]


@dataclass(frozen=True)
class Reading:
    """How to read one export. An option has the texts of all its flags: a source's, or [COLUMN=]VALUE."""

    label: str
    """A path, or a table's name."""
    side: str | None = None
    own: Mapping[str, list[str]] = field(default_factory=dict)
    shared: Mapping[str, list[str]] = field(default_factory=dict)
    """Those that were given for both sides."""
    as_of: str | None = None


@dataclass(frozen=True)
class Comparison:
    left: Reading
    right: Reading
    type: Sequence[str] = ()
    key: Sequence[str] = ()
    trim: Sequence[str] = ()
    ignore_case: Sequence[str] = ()
    tolerance: Sequence[str] = ()
    relative_tolerance: Sequence[str] = ()
    ignore: Sequence[str] = ()
    rename: Sequence[str] = ()
    sensitive: Sequence[str] = ()
    total: Sequence[str] = ()
    by: Sequence[str] = ()
    duplicates: str | None = None
    allow_empty: bool = False
    shared_columns: bool = False
    is_one_of_many: bool = False
    """A flag may then suit another table alone."""


@dataclass(frozen=True)
class Choice:
    """Which of many tables are compared."""

    include: Sequence[str]
    exclude: Sequence[str]
    schemas: Mapping[str, str | None]
