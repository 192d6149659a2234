"""What `tieout match` prints."""

import itertools

from tieout.base.terminal import counted, shortened, show, show_table
from tieout.close.plan import MatchPlan
from tieout.infer.options import SIDES
from tieout.report.check import Check
from tieout.warehouse.scratch import Scratch

_ROLES = {
    "id": "id",
    "date": "date",
    "amount": "amount",
    "direction": "direction",
    "in": "money in",
    "out": "money out",
    "fee": "fee",
    "text": "text",
    "other_text": "other text",
    "reference": "reference",
    "balance": "running balance",
    "currency": "currency",
    "status": "status",
    "account": "account",
}
_MOST_REJECTED = 3


def show_roles(plan: MatchPlan) -> None:
    rows = [
        [words, *(_taken(plan, side, role) for side in SIDES)]
        for role, words in _ROLES.items()
        if role == "id" or any(role in plan.roles[side] for side in SIDES)
    ]
    show_table([["", *(f"{name}: {side.label}" for name, side in plan.sides.items())], *rows])


def show_month(scratch: Scratch, plan: MatchPlan, check: Check) -> None:
    show_roles(plan)
    counts = ", ".join(f"sum(row_count) filter (side = '{side}')" for side in SIDES)
    rows = scratch.rows(
        f"select outcome, reason, {counts} from summary group by all order by outcome, sum(row_count) desc, reason"
    )
    show()
    show_table([["outcome", "by rule, or why", *SIDES], *([cell or "" for cell in row] for row in rows)], [2, 3])
    rejected = " union all ".join(
        f"select _file, _row, _detail from \"{side}\" where _outcome = 'rejected'" for side in SIDES
    )
    for file, row, detail in scratch.rows(f"{rejected} order by all limit {_MOST_REJECTED}"):
        show(f"rejected: {file}, row {row}: {shortened(detail, 200)}")
    lines = scratch.rows("select currency, line, amount, row_count, basis from statement order by currency, position")
    for currency, own in itertools.groupby(lines, lambda line: line[0]):
        names = [text for name in ("company", "account") if (text := check.filing.get(name))]
        show(
            "".join(f"\n{text}" for text in names)
            + f"\nBank reconciliation as of {plan.as_of()}"
            + f", in {currency}" * bool(currency)
        )
        table = [
            [line.replace("_", " "), f"{amount:,}", basis or (counted(count, "row") if count else "")]
            for _, line, amount, count, basis in own
            if count or line.endswith(("balance", "unexplained"))
        ]
        show_table(table, [1])
    ((suggested,),) = scratch.rows("select count(*) from suggestions where rank = 1 and side = 'right'")
    show(f"\n{counted(suggested, 'open bank line')} with a suggestion.")
    caveats = [f"{caveat[0].upper()}{caveat[1:]}." for caveat in check.caveats]
    for line in (*check.notes, *caveats, *check.filing["changes"]):
        show(line)


def _taken(plan: MatchPlan, side: str, role: str) -> str:
    headers = plan.roles[side].get(role, [])
    notes = [note for header in headers for note in plan.settled(side, header)]
    return ", ".join([*headers, *notes]) or ("(the row's number)" if role == "id" else "")
