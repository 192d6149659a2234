"""From argparse's namespace to a dataclass."""

from argparse import Namespace
from dataclasses import fields
from typing import Any, TypeVar

Options = TypeVar("Options")


def options_of(kind: type[Options], arguments: Namespace, **given: Any) -> Options:
    """A dataclass whose fields are named like the flags."""
    names = [field.name for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    return kind(**{name: getattr(arguments, name) for name in names}, **given)
