"""From argparse's namespace to the options that the other packages take."""

from argparse import Namespace
from dataclasses import fields
from typing import Any, TypeVar

from tieout.base.errors import TieoutError
from tieout.cli.main import SOURCE_FLAGS, VALUE_FLAGS
from tieout.planning.options import NO_SCHEMA, SIDES, Choice, Comparison, Reading

Options = TypeVar("Options")


def options_of(kind: type[Options], arguments: Namespace, **given: Any) -> Options:
    """A dataclass whose fields are named like the flags."""
    names = [field.name for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    return kind(**{name: getattr(arguments, name) for name in names}, **given)


def reading_of(arguments: Namespace, side: str | None = None) -> Reading:
    def flags(prefix: str) -> dict[str, list[str]]:
        return {name: texts for name in SOURCE_FLAGS | VALUE_FLAGS if (texts := getattr(arguments, prefix + name))}

    if side is None:
        return Reading(arguments.file, own=flags(""))
    return Reading(getattr(arguments, side), side, own=flags(f"{side}_"), shared=flags(""))


def comparison_of(arguments: Namespace) -> Comparison:
    _place_labels(arguments)
    return options_of(
        Comparison,
        arguments,
        left=reading_of(arguments, "left"),
        right=reading_of(arguments, "right"),
        shared_columns=arguments.shared_columns or arguments.all_tables,
        is_one_of_many=arguments.all_tables,
    )


def choice_of(arguments: Namespace) -> Choice:
    schemas = {side: getattr(arguments, f"{side}_schema") or arguments.schema for side in SIDES}
    return Choice(arguments.include, arguments.exclude, schemas)


def _place_labels(arguments: Namespace) -> None:
    """With --all-tables, a side that is a URL needs no name."""
    unnamed = [side for side in SIDES if arguments.url_env or getattr(arguments, f"{side}_url_env")]
    if not arguments.all_tables:
        unnamed = []
        if choice_of(arguments) != Choice([], [], dict.fromkeys(SIDES)):
            raise TieoutError("--include, --exclude and --schema choose among tables. Add --all-tables.")
    if arguments.right is None and unnamed == ["left"]:
        arguments.left, arguments.right = None, arguments.left
    for side in SIDES:
        if getattr(arguments, side) is None:
            if side not in unnamed:
                raise TieoutError(f"{side.upper()} is missing. Name both sides, as in: old.csv new.csv")
            setattr(arguments, side, NO_SCHEMA)
