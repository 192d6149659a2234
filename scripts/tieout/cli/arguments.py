"""From argparse's namespace to the options that the other packages take."""

from argparse import Namespace
from pathlib import Path

import yaml

from tieout.base.errors import TieoutError
from tieout.cli.flags import ROLE_FLAGS, SOURCE_FLAGS, VALUE_FLAGS
from tieout.cli.options import options_of
from tieout.close.plan import Matching
from tieout.comparison.options import NO_SCHEMA, Choice, Comparison
from tieout.infer.options import SIDES, Reading


def reading_of(arguments: Namespace, side: str | None = None) -> Reading:
    def flags(prefix: str) -> dict[str, list[str]]:
        return {name: texts for name in SOURCE_FLAGS | VALUE_FLAGS if (texts := getattr(arguments, prefix + name))}

    is_one_off = arguments.command in ("diff", "read")
    if side is None:
        return Reading(arguments.file, own=flags(""), may_be_piped=is_one_off)
    as_of = getattr(arguments, "as_of", None)
    return Reading(getattr(arguments, side), side, flags(f"{side}_"), flags(""), as_of, is_one_off)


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
    for side in unnamed:
        setattr(arguments, side, getattr(arguments, side) or NO_SCHEMA)
    _require_sides(arguments)


def matching_of(arguments: Namespace) -> Matching:
    _require_sides(arguments)
    headers = {
        side: {role: names for role in ROLE_FLAGS if (names := getattr(arguments, f"{side}_{role}".lstrip("_")))}
        for side in ("", *SIDES)
    }
    rules = "bank"
    if arguments.rules:
        try:
            rules = yaml.safe_load(Path(arguments.rules).read_bytes())
        except yaml.YAMLError as error:
            raise TieoutError(f"{arguments.rules} is no YAML: {error}") from None
        # YAML reads a bare `on` as true.
        for rule in (rule for rule in rules or () if isinstance(rule, dict) and True in rule):
            rule["on"] = rule.pop(True)
    negated = set(arguments.negate or ())
    negate = "both" if len(negated) > 1 else min(negated, default=None)
    by_side = {
        name: {
            side: text for side in SIDES if (text := getattr(arguments, f"{side}_{name}") or getattr(arguments, name))
        }
        for name in ("where", "opening", "closing")
    }
    left, right = (reading_of(arguments, side) for side in SIDES)
    return Matching(left, right, headers, arguments.as_of, negate, rules, **by_side)


def _require_sides(arguments: Namespace) -> None:
    for side in SIDES:
        if getattr(arguments, side) is None:
            raise TieoutError(f"{side.upper()} is missing. Name both sides, as in: a.csv b.csv")
