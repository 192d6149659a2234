"""The details of Square's transfers, which older exports call deposits."""

from functools import partial

from tieout.sources.readers import Job
from tieout.sources.readers.settlement import itemized, spellings
from tieout.sources.readers.settlement.book import Entry
from tieout.sources.readers.settlement.report import Layout, Report, Row, opened
from tieout.sources.store.manifest import Manifest

_LAYOUT = Layout(
    {
        "paid_out": ["Deposit Date", "Transfer Date"],
        "created": ["Payment Date"],
        "type": ["Type"],
        "transaction": ["Transaction ID"],
        "payment": ["Payment ID"],
        "gross": ["Collected"],
        "fee": ["Fees"],
        "net": ["Deposited", "Transferred"],
        "payout": ["Deposit ID", "Transfer ID"],
        "location": ["Location"],
        "currency": ["Currency"],
    },
    required=[["paid_out"], ["type"], ["net"]],
    amounts=["gross", "fee", "net"],
    dates=["created", "paid_out"],
    ids=["transaction", "payment", "payout"],
)
_KINDS = {
    "fee": "fees?|free processing",
    "reserve": "reserved?|hold|held|released?|deferrals?",
    "chargeback": "chargeback|dispute",
    "refund": "refund",
    "payout": "returned (?:payout|transfer|deposit)",
    "sale": "^(?:charge|(?:card )?payment|sale)$",
}
_CURRENCIES = {
    **{"$": "USD", "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD"},
    **{"£": "GBP", "€": "EUR", "¥": "JPY", "￥": "JPY"},
}


def read(job: Job) -> Manifest:
    with opened(job, _LAYOUT) as report:
        # An account has one currency, and only the signs in its amounts show it.
        signs = filter(None, map(spellings.currency_sign, report.cells(*_LAYOUT.amounts)))
        codes = {_CURRENCIES.get(sign, itemized.NO_CURRENCY) for sign in signs}
        return itemized.land(job, report, partial(_described, codes.pop() if len(codes) == 1 else None), fee_sign=-1)


def _described(usual: str | None, report: Report, row: Row) -> tuple[Entry, list[str | None]]:
    own = row["currency"].upper() or usual or _CURRENCIES.get(spellings.currency_sign(row["net"]))
    paid_out_on = report.day(row["paid_out"])
    entry = Entry(
        batch=row["payout"] or " ".join(filter(None, (paid_out_on, paid_out_on and row["location"]))),
        record_type=row["type"],
        kind=itemized.kind_of(row["type"], _KINDS),
        reference=row["transaction"],
        processor_reference=row["payment"],
        description=row["location"],
        booked_on=report.day(row["created"]) or paid_out_on,
        paid_out_on=paid_out_on,
        currency=own or itemized.NO_CURRENCY,
    )
    if entry.kind == "sale" and row["payment"]:
        entry.entry_id = row["payment"]
        return entry, [row["payment"]]
    # A payment's refunds and holds have its ids, and other rows have none.
    return entry, [row["transaction"], row["payment"], row["type"].lower(), entry.booked_on, entry.batch]
