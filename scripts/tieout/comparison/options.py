"""What the flags of `diff` and `new` ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tieout.infer.options import Reading

NO_SCHEMA = "-"
"""In the place of a URL's schema: the whole database."""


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
    checks: Mapping[str, str] = field(default_factory=dict)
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
