"""A true month is signed. After one ordinary mistake it is refused, or the mistake is an open item."""

import csv
import random
from collections import Counter
from decimal import Decimal
from itertools import accumulate

import pytest

PARTIES = [
    "Ash Joinery",
    "Oak Haulage",
    "Elm Opticians",
    "Fir Nurseries",
    "Yew Cafe",
    "Box Hotels",
    "Total",
    "Bay Taxis",
]
STYLES = ["running balance", "stated balances", "flags"]
MISTAKES = ["lose", "double", "alter", "turn", "cut", "cut a line", "another month", "another account"]
PEOPLE = ("--prepared-by", "preparer", "--approved-by", "controller")
OPENING = Decimal("5000.00")


def true_month(rng, month=3):
    """The rows of each side, with one cheque that is out and one fee that is not booked."""
    amounts = [Decimal(cents) / 100 * rng.choice([1, -1]) for cents in rng.sample(range(1001, 99999), 11)]
    days = sorted(rng.sample(range(2, 25), 10))
    books = [
        (f"2026-0{month}-{day:02}", rng.choice(PARTIES), amount) for day, amount in zip(days, amounts, strict=False)
    ]
    bank = [
        (f"2026-0{month}-{day + 2:02}", name.upper(), amount)
        for day, (_, name, amount) in zip(days, books, strict=True)
    ]
    return {
        "left": [*books, (f"2026-0{month}-27", "Holm Electrical", -abs(amounts[-1]))],
        "right": [*bank, (f"2026-0{month}-28", "SERVICE CHARGE", Decimal("-9.00"))],
    }


def exported(rows, style, opening=OPENING):
    """The lines of an export, and the positions of its transactions."""
    balances = list(accumulate((amount for *_, amount in rows), initial=opening))
    if style == "running balance":
        lines = [f"{day},{name},{amount},{end}" for (day, name, amount), end in zip(rows, balances[1:], strict=True)]
        return ["Date,Description,Amount,Balance", *lines], range(1, len(rows) + 1)
    lines = [f"{day},{name},{amount}" for day, name, amount in rows]
    if style == "flags":
        return ["Date,Description,Amount", *lines], range(1, len(rows) + 1)
    ends = f",Opening balance,{opening}", f",Closing balance,{balances[-1]}"
    return ["Date,Description,Amount", ends[0], *lines, ends[1]], range(2, len(rows) + 2)


def mistaken(rng, mistake, side, rows, style):
    if mistake == "another month":
        return exported(true_month(rng, 2)[side], style)[0]
    if mistake == "another account":
        return exported(true_month(rng)[side], style, rng.choice([OPENING, Decimal(70)]))[0]
    lines, places = exported(rows, style)
    place = rng.choice(places)
    day, name, amount, *rest = lines[place].split(",")
    changed = {"alter": Decimal(amount) + rng.choice([Decimal("0.01"), 9, 100]), "turn": -Decimal(amount)}
    lines[place : None if mistake.startswith("cut") else place + 1] = {
        "double": [lines[place]] * 2,
        "cut a line": [lines[place][: rng.randrange(1, len(f"{day},{name},{amount}") - 3)]],
        **{each: [",".join([day, name, str(figure), *rest])] for each, figure in changed.items()},
    }.get(mistake, [])
    return lines


@pytest.fixture
def close(tieout, write, tmp_path):
    """The open rows of the signed month; None if it is refused."""

    def run(month, files, styles):
        closings = {side: OPENING + sum(amount for *_, amount in rows) for side, rows in month.items()}
        # A running balance cannot show that rows are missing from its end.
        flags = [f"--{side}-closing={closings[side]}" for side in month if styles[side] != "stated balances"]
        names = [write(f"{side}.csv", "\n".join(lines)) for side, lines in files.items()]
        matched = tieout("match", *names, "--as-of", "2026-03-31", "--out", "march", *flags)
        assert "Traceback" not in matched.err
        if matched.status == 2 or tieout("sign", "march", *PEOPLE).status:
            return None
        rows = csv.DictReader((tmp_path / "march/open_items.csv").read_text().splitlines())
        return Counter((row["side"], Decimal(row["amount"])) for row in rows)

    return run


def truly_open(month):
    return Counter((side, rows[-1][2]) for side, rows in month.items())


@pytest.mark.parametrize("style", STYLES)
def test_a_true_month_is_signed(close, style):
    month = true_month(random.Random(style))
    files = {side: exported(rows, style)[0] for side, rows in month.items()}
    assert close(month, files, dict.fromkeys(month, style)) == truly_open(month)


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed % 7 > 0)) for seed in range(48)])
def test_a_mistake_shows(close, seed):
    rng = random.Random(seed)
    mistake, side = MISTAKES[seed % 8], ("left", "right")[seed // 8 % 2]
    month = true_month(rng)
    styles = {each: rng.choice(STYLES) for each in month} | {side: STYLES[seed // 16 % 3]}
    files = {each: exported(rows, styles[each])[0] for each, rows in month.items()}
    files[side] = mistaken(rng, mistake, side, month[side], styles[side])
    signed = close(month, files, styles)
    assert signed is None or signed - truly_open(month), (mistake, side, styles)
