"""Follows the running balance of one currency, whichever way its rows are sorted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from tieout.sources.readers.settlement.book import ZERO
from tieout.sources.readers.settlement.spellings import is_iso

_MOST_BREAKS = 5


class Move(NamedTuple):
    when: tuple[str, str]
    """Its day and its time."""
    row: int
    net: Decimal
    balance: Decimal | None
    is_booked: bool
    """As far as its words show."""
    is_doubtful: bool
    """Its status leaves that open, and the balance may show otherwise."""


@dataclass
class Walk:
    """A figure is a row, the balance that it states, and the one that the rows before it give."""

    breaks: list[tuple[int, Decimal, Decimal]] = field(default_factory=list)
    last: list[tuple[int, Decimal, Decimal]] = field(default_factory=list)
    """Empty if no row could be held against another."""
    verdicts: dict[int, bool] = field(default_factory=dict)
    """Whether each doubtful row is booked."""


def follow(moves: Sequence[Move]) -> Walk:
    walks = []
    for order in _orders(moves):
        walks.append(_walk(order))
        if not walks[-1].breaks:
            break
    best = min(walks, key=lambda walk: len(walk.breaks))
    del best.breaks[_MOST_BREAKS:]
    return best


def _orders(moves: Sequence[Move]) -> Iterator[Sequence[Move]]:
    """Never against time, as a chain that lacks a row may hold backwards."""
    days = {move.when[0] for move in moves}
    has_times = len(days) == 1 or all(map(is_iso, days))
    if not has_times or moves[0].when <= moves[-1].when:
        yield moves
    if not has_times or moves[0].when >= moves[-1].when:
        yield moves[::-1]
    if has_times:
        yield sorted(moves)


def _walk(moves: Sequence[Move]) -> Walk:
    """Rows of the same second may come in any order. If they lead back to their start, it could be any of several."""
    walk = Walk()
    possible: set[Decimal] = set()
    for _, together in groupby(moves, lambda move: move.when if move.when[1] else move.row):
        booked = _booked(list(together), possible, walk)
        total = sum((move.net for move in booked), ZERO)
        steps = [(move.row, move.balance - move.net, move.balance) for move in booked if move.balance is not None]
        if not steps or len(steps) < len(booked):
            possible = {balance + total for balance in possible}
            continue
        befores = Counter(before for _, before, _ in steps)
        loose = befores - Counter(after for _, _, after in steps)
        starts = set(loose or befores)
        if possible and not possible & starts:
            row, before, after = next(step for step in steps if step[1] in starts)
            walk.breaks.append((row, after, min(possible) + after - before))
        elif loose.total() > 1:
            row, _, after = steps[-1]
            # With two loose starts, the rows of this second are not one chain.
            walk.breaks.append((row, after, next((each + total for each in starts if each + total != after), ZERO)))
        elif possible or steps[1:]:
            walk.last = [(steps[-1][0], steps[-1][2], steps[-1][2])]
        possible = {start + total for start in possible & starts or starts} if loose.total() < 2 else {steps[-1][2]}
    return walk


def _booked(moves: list[Move], possible: set[Decimal], walk: Walk) -> list[Move]:
    """A doubtful row is booked if it leads on from a known balance, and is not if it only repeats one."""
    known = Counter(move.balance for move in moves)
    for move in moves:
        if not move.is_doubtful:
            continue
        if move.balance is None:
            is_booked = move.is_booked
        elif move.balance - move.net in possible or known[move.balance - move.net]:
            is_booked = True
        else:
            is_booked = move.is_booked and move.balance not in possible and known[move.balance] < 2
        walk.verdicts[move.row] = is_booked
    return [move for move in moves if walk.verdicts.get(move.row, True)]
