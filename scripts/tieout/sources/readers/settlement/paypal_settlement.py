"""PayPal's settlement report (STL), and its detail report (TRR), which also lists what moved no money.

Each row starts with its type: headers, the body (SB), then footers.
"""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.names import distinct
from tieout.sources.options import NO_HEADER
from tieout.sources.readers import Job
from tieout.sources.readers.settlement import paypal_events, spellings
from tieout.sources.readers.settlement.book import ZERO, Book, Entry, UnreadableError, exponents
from tieout.sources.readers.settlement.paypal_footers import FOOTER_CELLS, Footers, signed
from tieout.sources.readers.settlement.report import Layout, Report, Row, grid_format, staged, staged_rows
from tieout.sources.store.manifest import Manifest

_HEADERS = {
    "row_type": ["CH"],
    "id": ["Transaction ID"],
    "invoice": ["Invoice ID"],
    "related": ["PayPal Reference ID"],
    "related_type": ["PayPal Reference ID Type"],
    "code": ["Transaction Event Code"],
    "begun": ["Transaction Initiation Date"],
    "completed": ["Transaction Completion Date"],
    "side": ["Transaction Debit or Credit"],
    "gross": ["Gross Transaction Amount"],
    "currency": ["Gross Transaction Currency"],
    "fee_side": ["Fee Debit or Credit"],
    "fee": ["Fee Amount"],
    "fee_currency": ["Fee Currency"],
    "custom": ["Custom Field"],
    "payer": ["Consumer ID"],
    "tracking": ["Payment Tracking ID"],
    "store": ["Store ID"],
    "bank": ["Bank Reference ID"],
}
_TITLES = [names[0] for names in _HEADERS.values()]
"""In the report's own order, for a later file of a split report, which has no CH row."""
_STATUS = "Transactional Status"
_DETAIL_TITLES = [*_TITLES[: _TITLES.index("Custom Field")], _STATUS]
_LAYOUT = Layout(
    {**_HEADERS, "status": [_STATUS, "Transaction Status"]},
    required=[["code"], ["completed", "begun"], ["side"], ["gross"], ["currency"], ["fee_side"], ["fee"]],
    amounts=[],
    dates=["begun", "completed"],
    ids=["id", "invoice", "custom", "bank"],
)
_START = re.compile(r'\ufeff?"?[RFS]H *"?([,;\t|])')
_OTHER_ROWS = {
    **dict.fromkeys(("RH", "FH", "SH", "CH"), "header"),
    **dict.fromkeys(("SF", "SC", "RF", "RC", "FF"), "trailer"),
}


def read(job: Job) -> Manifest | None:
    """None if the file is no settlement report."""
    if not (as_grid := _as_grid(job)):
        return None
    with staged(as_grid, _TITLES) as (path, manifest):
        titles = _titles(path, manifest)
        if titles is None:
            return None
        names = distinct([*titles, *[""] * len(manifest.columns)][: len(manifest.columns)])
        columns = [replace(column, name=name) for column, name in zip(manifest.columns, names, strict=True)]
        report = Report(path, replace(manifest, columns=columns), _LAYOUT)
        report.check_columns(job)
        return _land(job, report, titles)


def _as_grid(job: Job) -> Job | None:
    """The job of reading it as rows of any length."""
    options = replace(job.options, header_row=NO_HEADER)
    if grid_format(job) != "csv":
        return replace(job, options=options)
    with job.open_text() as text:
        head = list(itertools.islice(iter(lambda: text.readline(2**16), ""), limits.ROWS_BEFORE_HEADER))
    if not (start := next(filter(None, map(_START.match, head)), None)):
        return None
    separator = job.options.separator or start[1]
    width = min(max(FOOTER_CELLS, *(line.count(separator) + 1 for line in head)), limits.COLUMNS)
    columns = tuple(f"column_{position + 1}" for position in range(width))
    return replace(job, options=replace(options, separator=separator, columns=columns, short_rows="pad"))


def _texts(cells: list[str | None]) -> list[str]:
    """Without the empty cells at the end."""
    texts = [(cell or "").strip() for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _titles(path: Path, manifest: Manifest) -> list[str] | None:
    head = [_texts(cells) for cells in itertools.islice(staged_rows(path, manifest), limits.ROWS_BEFORE_HEADER)]
    if not any(row[:1] in (["RH"], ["FH"], ["SH"]) for row in head):
        return None
    last = len(_DETAIL_TITLES) - 1
    cells = {"".join(row[last : last + 1]) for row in head if row[:1] == ["SB"]}
    is_detail = cells and all(len(cell) == 1 and paypal_events.status(cell) != "other" for cell in cells)
    return next((row for row in head if row[:1] == ["CH"]), _DETAIL_TITLES if is_detail else _TITLES)


def _land(job: Job, report: Report, titles: list[str]) -> Manifest:
    own = slice(1, len(titles))
    book = Book(job, report.manifest.names[own])
    places = _places(report)
    footers, lines = Footers(book, places, report.day), Counter[str]()
    with book.sink:
        for number, fault, row, cells in report.rows():
            row_type = row["row_type"].upper()
            if row_type in _OTHER_ROWS:
                lines[_OTHER_ROWS[row_type]] += 1
                if row_type == "CH" and _texts(cells) != titles:
                    raise TieoutError(f"row {number} names other columns than the first CH row. Keep reports apart.")
                footers.meet(number, row_type, _texts(cells)[1:])
            elif row_type != "SB" and not lines["header"]:
                lines["title"] += 1
            else:
                entry = _entry(report, row, footers.account)
                gross = fee = ZERO
                try:
                    if not fault:
                        gross, fee = _amounts(row, places[str(entry.currency)])
                        entry.settle(gross + fee, -fee)
                        paypal_events.check_status(entry, row["status"])
                except UnreadableError as error:
                    fault = error.args
                if row_type == "SB":
                    footers.add(str(entry.currency), gross, fee)
                is_booked = paypal_events.is_booked(entry, row["status"])
                paypal_events.finish(entry, row["bank"])
                names = [row["id"]] if row["id"] else [row[name] for name in ("completed", "code", "invoice")]
                # A transaction that comes again with another status is the same one.
                identity = book.identify(*names, entry.currency, entry.net, edition=row["status"] or None)
                book.add(number, entry, identity, cells[own], fault, is_booked=is_booked)
    footers.finish()
    report.manifest.lines = {**report.manifest.lines, "header": lines["header"], "title": lines["title"]}
    return report.finish(book, lines["trailer"])


def _places(report: Report) -> defaultdict[str, int]:
    """PayPal documents hundredths for yen too. An amount that is no whole number of yen shows a file that has none."""
    places: defaultdict[str, int] = defaultdict(lambda: 2)
    if whole := {code.upper() for code in report.cells("currency") if exponents().get(code.upper()) == 0}:
        for _, _, row, _ in report.rows("currency", "gross", "fee"):
            amounts = (spellings.serial(row[name]).lstrip("0") for name in ("gross", "fee"))
            if row["currency"].upper() in whole and any(text and not text.endswith("00") for text in amounts):
                places[row["currency"].upper()] = 0
    return places


def _entry(report: Report, row: Row, account: str | None) -> Entry:
    return Entry(
        entry_id=row["id"],
        account=account,
        record_type=row["code"],
        kind=paypal_events.kind(row["code"]),
        reference=row["invoice"] or row["custom"],
        processor_reference=row["id"],
        counterparty=row["payer"],
        booked_on=report.day(row["completed"] or row["begun"]),
        currency=row["currency"].upper(),
    )


def _amounts(row: Row, places: int) -> tuple[Decimal, Decimal]:
    """The gross and the fee, each negative if it is a debit."""
    if row["row_type"].upper() != "SB":
        raise UnreadableError("unknown_type", f"'{row['row_type']}' is no row type of this report. Remove the row.")
    if not row["gross"] or not row["currency"]:
        raise UnreadableError("no_amount", "its gross or its currency is empty. Use the report as it was downloaded.")
    fee = signed(row["fee_side"], row["fee"], places)
    if fee and row["fee_currency"].upper() not in ("", row["currency"].upper()):
        raise UnreadableError("fee_currency", f"its fee is in {row['fee_currency']}, and so it has no net.")
    return signed(row["side"], row["gross"], places), fee
