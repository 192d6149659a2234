"""The plan for one of many tables, with the best key that will do."""

from dataclasses import replace
from typing import Any

from tieout.comparison.models import build_sides
from tieout.comparison.pairs import TablePair
from tieout.comparison.plan import Plan, land_both
from tieout.comparison.scope import Scope
from tieout.infer.keys import flaws_of
from tieout.infer.options import SIDES
from tieout.infer.side import Side
from tieout.sources.names import Names
from tieout.warehouse.scratch import Scratch


def plan_table(
    scratch: Scratch, pair: TablePair, scope: Scope, *, propose: bool = False
) -> tuple[Plan, dict[str, Any]]:
    """Builds the sides, and returns compare's options with the plan."""
    scratch.clear()
    pair.prepare(scratch)
    left, right = (Side(scratch, pair.readings[side]) for side in SIDES)
    land_both(left, right)
    headers = [*left.headers, *right.headers]
    asked = scope.narrowed(pair.name, pair.readings, headers)
    asked = replace(asked, allow_empty=asked.allow_empty or pair.may_be_empty)
    shared = Names(name for name in left.headers if not Names(asked.ignore).find(name))
    for key in () if asked.key else pair.keys:
        plan = Plan(scratch, replace(asked, key=key), propose=propose) if all(map(shared.find, key)) else None
        if plan and plan.can_pair_on_key():
            build_sides(scratch, plan)
            options = plan.compare_options()
            flaws = flaws_of(scratch, options["key"], is_unique=key in pair.enforced)
            # Rows with no key, or with one key, would be set aside although both sides have them.
            if not flaws.has_nulls:
                return plan, ({"duplicates": "pair"} if flaws.has_repeats else {}) | options
        pair.notes.append(f"The key {', '.join(key)} cannot pair all rows of both sides, and was not used.")
    plan = Plan(scratch, asked, propose=propose)
    build_sides(scratch, plan)
    return plan, plan.compare_options()
