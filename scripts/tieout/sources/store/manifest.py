"""What a reader found in one file."""

from dataclasses import dataclass, field
from typing import Any

LINE_KINDS = ("title", "header", "blank", "record", "rejected", "trailer")
BINARY_TEXT = "BINARY_TEXT"
"""The type of a BLOB column whose values are all text."""
UNTYPED = "untyped"
"""The kind of a column that has no type, though the others of its file do."""


@dataclass
class Column:
    name: str
    stored: str
    """Its name in the landed file."""
    type: str = "VARCHAR"
    """Its type in the landed file."""
    kind: str | None = None
    """What the source says every value of a text column is: 'number', or the name of a type."""
    is_number: str | None = None
    """SQL that is true where a text cell was a real number in the source."""
    path: list[str] = field(default_factory=list)
    """For a field of a struct or map, the keys that lead to it from `stored`."""
    is_binary: str | None = None
    """SQL that is true where a text cell is the hexadecimal of bytes."""
    title: str = ""
    """As its header spells it, which several columns may do."""


@dataclass
class Statement:
    """A processor's batch, or one page of a bank's statement in one currency."""

    unit: str
    """'batch', 'statement', 'download' (OFX), 'message' for a page of a message that holds statements, or 'intraday',
    which says only that the file holds such reports."""
    account: str | None
    batch: str | None
    number: int | None
    closed_on: str | None
    currency: str | None = None
    page: int | None = None
    opening: str | None = None
    closing: str | None = None
    days: list[str] = field(default_factory=list)
    """A hash of each day's lines, in order."""
    is_final: bool = True
    """False for a page that closes on an interim balance."""
    position: int = 0
    is_continued: bool = False
    """True for a page that has one before it."""
    edition: dict[str, Any] | None = None
    """Which of a bank's reports of one account and day it is, where one can supersede another."""
    opened_on: str | None = None
    """The first day that it is sure to hold whole."""
    sent: str | None = None
    """When the bank wrote it, as text that sorts."""


@dataclass
class Settlement:
    """What a settlement file says beside its rows."""

    marks: dict[str, str]
    """The landed columns that tell repeated and pending rows, by the macros' names for them."""
    controls: list[dict[str, str]] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    """A hash of each batch, which must be the same in every file that has it."""
    warnings: list[str] = field(default_factory=list)


@dataclass
class Manifest:
    columns: list[Column]
    lines: dict[str, int]
    """How many lines are of each of LINE_KINDS."""
    shape: dict[str, Any] = field(default_factory=dict)
    """How the file was understood: its header row, separator or sheet."""
    trailer: list[list[tuple[str, bool]]] = field(default_factory=list)
    """The trailer's rows. A cell is its text and whether it was a real number."""
    is_copy: bool = False
    """The landed file is the export, byte for byte, and so has no `_row` or `_fault`."""
    is_typed: bool = False
    """The landed columns have the source's own types."""
    is_sparse: bool = False
    """A column that no record has is empty, not missing."""
    has_nulls: bool = False
    """The format tells NULL from empty text."""
    settlement: Settlement | None = None
    unused: list[Column] = field(default_factory=list)
    """Columns with neither a name nor a value, which are there only for whoever asks for them."""
    warnings: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """What the file holds and the reader passed over. Each names its place and an option that settles it, and no
    value, as it goes in the audit log."""
    may_be_cut: str | None = None
    """Why rows may be missing from its end. It counts as unread unless a control shows the file to be whole."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> int:
        return self.lines.get("record", 0) + self.lines.get("rejected", 0)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Manifest":
        if settlement := data.get("settlement"):
            settlement = Settlement(
                **{**settlement, "statements": [Statement(**each) for each in settlement["statements"]]}
            )
        columns = {name: [Column(**column) for column in data.get(name, ())] for name in ("columns", "unused")}
        return cls(**{**data, **columns, "settlement": settlement})
