"""Stripe's itemized balance and payout reconciliation reports, and the dashboard's export of balance history."""

from tieout.landing.manifest import Manifest
from tieout.readers import Job
from tieout.readers.settlement.book import ZERO, Book, Entry, UnreadableError, money
from tieout.readers.settlement.report import Report, Row, day, opened

_ORDER = ["order_id", "order_number", "order_reference", "order_ref"]
_HEADERS = {
    "id": ["balance_transaction_id", "id"],
    "account": ["account_id", "account"],
    "payout": ["automatic_payout_id", "payout_id", "Transfer"],
    "paid_out": ["automatic_payout_effective_at", "automatic_payout_effective_at_utc", "Transfer Date (UTC)", "Transfer Date"],
    "type": ["reporting_category", "Type"],
    "reference": [spelling.format(name) for name in _ORDER for spelling in ("payment_metadata[{}]", "{} (metadata)", "{}")],
    "source": ["source_id", "Source"],
    "charge": ["charge_id"],
    "intent": ["payment_intent_id"],
    "customer": ["customer_name"],
    "description": ["description"],
    "created": ["created", "created_utc", "Created (UTC)", "effective_at", "effective_at_utc"],
    "available": ["available_on", "available_on_utc", "Available On (UTC)"],
    "currency": ["currency"],
    "gross": ["gross", "Amount"],
    "fee": ["fee", "Fees"],
    "net": ["net"],
    "original_currency": ["customer_facing_currency"],
    "original": ["customer_facing_amount"],
}
_REQUIRED = [["currency"], ["net", "gross"], ["net", "fee"]]
_TYPES = {
    "sale": "charge payment charge_failure payment_failure_refund partial_capture_reversal",
    "refund": "refund payment_refund refund_failure",
    "chargeback": "dispute dispute_reversal",
    "fee": "fee stripe_fee stripe_fx_fee network_cost tax tax_fee",
    "reserve": "risk_reserved_funds connect_reserved_funds reserved_funds reserve_transaction reserve_hold reserve_release "
    "payout_minimum_balance_hold payout_minimum_balance_release",
    "payout": "payout payout_reversal payout_failure payout_cancel",
}
_KINDS = {name: kind for kind, names in _TYPES.items() for name in names.split()}


def read(job: Job) -> Manifest:
    with opened(job, _HEADERS, _REQUIRED) as report:
        book = Book(job, report.manifest.names)
        with book.sink:
            for number, fault, row, cells in report.rows():
                entry = _entry(row)
                try:
                    if not fault and (complaint := _settle(report, row, entry)):
                        book.warn(f"row {number}: {complaint}")
                except UnreadableError as error:
                    fault = error.args
                # A later export names the payout of a row that had none, and may have other columns.
                named = (
                    [row["id"]]
                    if row["id"]
                    else [row[name] for name in ("created", "type", "source", "reference", "description")]
                )
                book.add(number, entry, book.identify(*named, entry.currency, entry.net), cells, fault)
        return book.manifest(report.manifest.lines, shape=report.manifest.shape, trailer=report.manifest.trailer)


def _entry(row: Row) -> Entry:
    entry = Entry(
        entry_id=row["id"],
        account=row["account"],
        batch=row["payout"],
        record_type=row["type"],
        kind=_KINDS.get(row["type"].lower(), "other"),
        reference=row["reference"],
        processor_reference=row["charge"] or row["source"] or row["intent"],
        counterparty=row["customer"],
        description=row["description"],
        booked_on=day(row["created"] or row["available"] or row["paid_out"]),
        value_on=day(row["available"]),
        paid_out_on=day(row["paid_out"]),
        currency=row["currency"].upper(),
    )
    if entry.kind == "payout":
        entry.reference = row["payout"] or row["source"]
        if row["type"].lower() == "payout":
            entry.batch = entry.reference
    return entry


def _settle(report: Report, row: Row, entry: Entry) -> str | None:
    """Fills in the amounts. Returns a complaint if they do not add up."""
    gross, fee, net, original = (report.amount(row, name) for name in ("gross", "fee", "net", "original"))
    if net is None and gross is not None and "net" not in report.headers:
        net = gross - (fee or ZERO)
    if net is None or not entry.currency:
        raise UnreadableError("no_amount", "its net or its currency is empty. Use the report as it was downloaded.")
    if fee is None:
        fee = ZERO if gross is None else gross - net
    is_turned = row["type"].lower() == "payout" and net > 0
    entry.settle(-net if is_turned else net, fee, (row["original_currency"].upper(), original and original.copy_sign(net + fee)))
    if gross is None or gross - fee == net:
        return None
    return f"its gross less its fee is {money(gross - fee)}, but its net is {money(net)}. The net is used."
