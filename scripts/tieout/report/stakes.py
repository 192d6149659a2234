"""The money behind a verdict, and the order that it gives the checks."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from tieout.report.check import LOOKS, Check

Stake = dict[str, Decimal]
"""By currency, or by the total's name where it has none."""


def added_up(amounts: Iterable[Sequence[Any]]) -> Stake:
    """Of (currency, amount) pairs. A loss and a gain do not cancel."""
    sums: Stake = defaultdict(Decimal)
    for unit, amount in amounts:
        sums[unit or ""] += abs(Decimal(amount or 0))
    return {unit: amount for unit, amount in sorted(sums.items(), key=lambda item: -item[1]) if amount}


def by_currency(texts: Iterable[str | None]) -> Stake:
    return added_up(item for text in texts for item in json.loads(text or "{}").items())


def worst_first(groups: Iterable[list[Check]]) -> list[Check]:
    """Trouble, then by the largest sum at stake in any currency, then by the rate. A check's batches stay together."""

    def weight(check: Check) -> tuple[int, Decimal, float]:
        return LOOKS[check.verdict].status, max(check.stake.values(), default=Decimal()), check.rate or 0

    ordered = sorted(groups, key=lambda group: max(map(weight, group)), reverse=True)
    return [check for group in ordered for check in group]
