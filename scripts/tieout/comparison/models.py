"""Builds a plan's models in a scratch warehouse, and counts what they hold."""

from collections.abc import Sequence
from typing import Any

from tieout.base.errors import TieoutError
from tieout.comparison.plan import Plan
from tieout.infer.options import SIDES
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

RESULTS = ("summary", "left_only", "right_only", "field_diffs", "set_aside")

_CURES = {
    "a cast or with normalize's type": "--type",
    "normalize's type": "--type",
    "normalize's timezone": "--timezone",
}


def build_sides(scratch: Scratch, plan: Plan) -> None:
    """As the views `left` and `right`."""
    columns = plan.columns
    for name, side in plan.sides.items():
        source = scratch.source(f"{name}_export", side.source)
        with side.blamed():
            scratch.build(name, "normalize", source, label=f"{side.label} ({name})", columns=columns[name])


def build_compared(
    scratch: Scratch, options: dict[str, Any], name: str = "compared", *, dry_run: bool = False
) -> Relation:
    try:
        (scratch.compile if dry_run else scratch.build)(name, "compare", *map(Relation, SIDES), **options)
    except TieoutError as error:
        # The macros name their options, and here a cure is a flag.
        message = str(error)
        for option, flag in _CURES.items():
            message = message.replace(option, flag)
        raise TieoutError(message) from None
    return Relation(name)


def build_results(scratch: Scratch, compared: Relation, needed: Sequence[str] = RESULTS) -> dict[str, Any]:
    """Builds the summary, the `needed` results, and field_diffs if there are any. Returns their counts."""

    def tally(query: str) -> dict[str, int]:
        return dict(scratch.rows(f"{query} group by 1 order by 2 desc, 1"))

    summary = scratch.build("summary", "summary", compared)
    counts = {side: tally(f"select outcome, sum(row_count) from summary where side = '{side}'") for side in SIDES}
    has_fields = "different" in counts["left"]
    outputs = [
        scratch.build(result, result, compared)
        for result in RESULTS[1:]
        if result in needed or (result == "field_diffs" and has_fields)
    ]
    scratch.check_conserved(summary, outputs)
    return {
        **counts,
        "fields": tally("select field, count(*) from field_diffs") if has_fields else {},
        "patterns": tally("select pattern, count(*) from field_diffs") if has_fields else {},
        "reasons": {
            side: tally(f"select reason, sum(row_count) from summary where side = '{side}' and reason is not null")
            for side in SIDES
        },
    }
