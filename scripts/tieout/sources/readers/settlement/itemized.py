"""A report that names each row's payout, and has neither a row for the payout nor a control of its own."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from tieout.sources.readers import Job
from tieout.sources.readers.settlement.book import ZERO, Book, Entry, UnreadableError
from tieout.sources.readers.settlement.report import Report, Row, is_total
from tieout.sources.store.manifest import Manifest

NO_CURRENCY = "XXX"
"""ISO 4217's code for none."""

Described = Callable[[Report, Row], tuple[Entry, Sequence[str | None]]]
"""A row's entry without its amounts, and what the row shares with its repeats in other exports."""


@functools.lru_cache(maxsize=1024)
def unaccented(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def kind_of(record_type: str, kinds: Mapping[str, str]) -> str:
    """The first of the `kinds` whose pattern is among the type's words."""
    words = " ".join(re.split(r"[\W_]+", unaccented(record_type.lower())))
    fitting = (kind for kind, pattern in kinds.items() if re.search(rf"\b(?:{unaccented(pattern)})\b", words))
    return next(fitting, "other")


def land(job: Job, report: Report, described: Described, fee_sign: int = 1) -> Manifest:
    """A total row that somebody has added is taken as a control."""
    book = Book(job, report.manifest.names)
    sums: defaultdict[str | None, Decimal] = defaultdict(Decimal)
    totals: list[Entry] = []
    with book.sink:
        for number, fault, row, cells in report.rows():
            entry, names = described(report, row)
            is_sum = not fault and is_total(row["type"], cells)
            if is_sum and not entry.currency and len(sums) == 1:
                entry.currency = next(iter(sums))
            try:
                if not fault and (complaint := report.settle(row, entry, fee_sign)):
                    book.warn(f"row {number}: {complaint}")
            except UnreadableError as error:
                fault = error.args
            if is_sum and not fault:
                totals.append(entry)
                continue
            if entry.net is not None:
                sums[entry.currency] += entry.net
            book.add(number, entry, book.identify(*names, entry.net), cells, fault)
    for total in totals:
        book.control("total row", f"the net in {total.currency}", total.net or ZERO, sums[total.currency])
    book.is_checked_throughout = sums.keys() <= {total.currency for total in totals}
    if NO_CURRENCY in sums:
        book.warn(
            f"it does not show its currency, which is read as {NO_CURRENCY}. "
            "Give the code with --right-currency, or as currency in the columns of entries."
        )
    return report.finish(book, len(totals))
