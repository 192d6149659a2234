"""The export of payout transactions from Shopify Payments."""

from tieout.sources.readers import Job
from tieout.sources.readers.settlement import itemized, spellings
from tieout.sources.readers.settlement.book import BY_SIGN, Entry
from tieout.sources.readers.settlement.report import Layout, Report, Row, opened
from tieout.sources.store.manifest import Manifest

_LAYOUT = Layout(
    {
        "created": ["Transaction Date"],
        "type": ["Type"],
        "order": ["Order"],
        "checkout": ["Checkout"],
        "status": ["Payout Status"],
        "paid_out": ["Payout Date"],
        "payout": ["Payout ID"],
        "available": ["Available On"],
        "gross": ["Amount"],
        "fee": ["Fee"],
        "net": ["Net"],
        "currency": ["Currency"],
        "original": ["Presentment Amount"],
        "original_currency": ["Presentment Currency"],
    },
    required=[["created"], ["type"], ["net", "gross"], ["net", "fee"]],
    amounts=["gross", "fee", "net", "original"],
    dates=["created", "paid_out", "available"],
    ids=["order", "payout"],
    serials=["payout"],
)
_KINDS = {
    "fee": "fees?|billing|campaigns?|shipping|tax(?:es)?|vat|dut(?:y|ies)",
    "reserve": "reserved?|hold|risk",
    "chargeback": "chargeback|dispute|seller protection",
    "refund": "^(?!lending|transfer).*refund",
    "payout": "^payout|^transfer(?! refund)",
    "sale": "charge|^shop cash credit",
    BY_SIGN: "credit|debit|lending|advance|transfer",
}
_OF_THE_ORDER = ("sale", "refund", "chargeback")
"""Other rows, such as a tax or a campaign's cost, name an order too, but are no part of what its customer paid."""


def read(job: Job) -> Manifest:
    with opened(job, _LAYOUT) as report:
        return itemized.land(job, report, _described)


def _described(report: Report, row: Row) -> tuple[Entry, list[str | None]]:
    # Until a payout is made, its date is only a forecast.
    is_paid = row["status"].lower() not in (("pending",) if row["payout"] else ("pending", "scheduled"))
    paid_out_on = report.day(row["paid_out"]) if is_paid else ""
    kind = itemized.kind_of(row["type"], _KINDS)
    entry = Entry(
        batch=row["payout"] or paid_out_on if is_paid else None,
        record_type=row["type"],
        kind=kind,
        reference=row["order"] if kind in _OF_THE_ORDER else None,
        processor_reference=row["checkout"],
        booked_on=report.day(row["created"]),
        value_on=report.day(row["available"]),
        paid_out_on=paid_out_on,
        currency=row["currency"].upper() if "currency" in report.headers else itemized.NO_CURRENCY,
    )
    return entry, [entry.booked_on, spellings.clock(row["created"]), row["type"].lower(), row["order"], entry.currency]
