"""What a plan asks for, and what becomes of it."""

from dataclasses import dataclass
from typing import Literal

MASK = "***"

Values = dict[str, str | None]
"""Texts by compared column, as the macro `_as_text` spells them."""

Decision = Literal["write", "already_done", "stale"]


@dataclass(frozen=True, slots=True)
class Action:
    action: str
    """'insert', 'update' or 'delete'; in a plan, also 'reprocess'."""
    key: Values
    before: Values | None = None
    """What the row must still hold. A column that is left out is not checked."""
    after: Values | None = None
    reason: str | None = None

    def as_json(self) -> dict[str, object]:
        return {"action": self.action, "key": self.key, "values_before": self.before, "values_after": self.after}


def describe(values: Values) -> str:
    return ", ".join(f"{name} = {'NULL' if text is None else repr(text)}" for name, text in values.items())
