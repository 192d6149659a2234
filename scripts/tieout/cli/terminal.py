"""Printing. Text from an export must not act on the terminal, or hide in it."""

import sys
from collections.abc import Iterable, Sequence

_LONGEST_VALUE = 48


def visible(text: str) -> str:
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in text)


def show(text: str = "") -> None:
    print("\n".join(map(visible, text.split("\n"))))


def say(text: str) -> None:
    print("\n".join(map(visible, text.split("\n"))), file=sys.stderr)


def shortened(text: str, longest: int = _LONGEST_VALUE) -> str:
    return visible(text if len(text) <= longest else text[: longest - 3] + "...")


def value(text: object) -> str:
    return "NULL" if text is None else f"'{shortened(str(text))}'"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_table(rows: Iterable[Sequence[object]], right_aligned: Sequence[int] = ()) -> None:
    texts = [[visible(f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        cells = [
            cell.rjust(width) if index in right_aligned else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        print("  ".join(cells).rstrip())
