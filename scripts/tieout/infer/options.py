"""What the flags say of one export, and how they are spelt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tieout.base.errors import TieoutError

SIDES = ("left", "right")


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
    may_be_piped: bool = False
    """Nothing will need to read it again."""
    is_quiet: bool = False
    """Its warnings are kept for the verdict, and not printed."""
