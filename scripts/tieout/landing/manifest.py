"""What a reader found in one file."""

from dataclasses import dataclass, field
from typing import Any

LINE_KINDS = ("title", "header", "blank", "record", "rejected", "trailer")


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


@dataclass
class Statement:
    """A processor's batch, or one page of a bank's statement in one currency."""

    unit: str
    """'batch' or 'statement'."""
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

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> int:
        return self.lines.get("record", 0) + self.lines.get("rejected", 0)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Manifest":
        if settlement := data.get("settlement"):
            settlement = Settlement(**{**settlement, "statements": [Statement(**each) for each in settlement["statements"]]})
        return cls(**{**data, "columns": [Column(**column) for column in data["columns"]], "settlement": settlement})
