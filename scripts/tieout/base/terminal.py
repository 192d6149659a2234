"""Printing. Text from an export must not act on the terminal, or hide in it."""

import itertools
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

_LONGEST_VALUE = 48
_CLEAR_LINE = "\r\x1b[K"


def visible(text: str) -> str:
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in text)


def show(text: str = "") -> None:
    print("\n".join(map(visible, text.split("\n"))))


def say(text: str) -> None:
    print(_CLEAR_LINE * sys.stderr.isatty() + "\n".join(map(visible, text.split("\n"))), file=sys.stderr)


@contextmanager
def progress(step: str, delay: int = 1) -> Iterator[None]:
    """On a terminal, names a step that takes more than `delay` seconds, and counts them."""
    done = threading.Event()

    def tick() -> None:
        for seconds in itertools.takewhile(lambda now: not done.wait(min(now, 1)), itertools.count(delay)):
            print(f"{_CLEAR_LINE}{shortened(step, 60)}... {seconds} s", end="", file=sys.stderr, flush=True)
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield
        return
    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def shortened(text: str, longest: int = _LONGEST_VALUE) -> str:
    return visible(text if len(text) <= longest else text[: longest - 3] + "...")


def value(text: object) -> str:
    return "NULL" if text is None else f"'{shortened(str(text))}'"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_table(rows: Iterable[Sequence[object]], right_aligned: Sequence[int] = ()) -> None:
    for line in table_lines(rows, right_aligned):
        print(line)


def table_lines(rows: Iterable[Sequence[object]], right_aligned: Sequence[int] = ()) -> Iterator[str]:
    texts = [[visible(f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        cells = [
            cell.rjust(width) if index in right_aligned else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        yield "  ".join(cells).rstrip()
