"""Stripe's balance and payout reports, and the dashboard's exports of balance history and of one payout."""

import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

from tieout.sources.readers import Job
from tieout.sources.readers.settlement.book import ZERO, Book, Entry, UnreadableError, money
from tieout.sources.readers.settlement.report import CURE, Layout, Report, Row, is_total, opened
from tieout.sources.store.manifest import Manifest

_ORDER = ["order_id", "order_number", "order_reference", "order_ref"]
_HEADERS = {
    "id": ["balance_transaction_id", "id"],
    "account": ["account_id", "account"],
    "payout": ["automatic_payout_id", "payout_id", "Transfer"],
    "paid_out": [
        "automatic_payout_effective_at",
        "automatic_payout_effective_at_utc",
        "Transfer Date (UTC)",
        "Transfer Date",
    ],
    "type": ["reporting_category", "Type"],
    "reference": [
        spelling.format(name) for name in _ORDER for spelling in ("payment_metadata[{}]", "{} (metadata)", "{}")
    ],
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
    "converted_currency": ["Converted Currency"],
    "converted": ["Converted Amount"],
    "refunded": ["Amount Refunded"],
    "status": ["Status"],
    "of_payouts": ["payout_id", "payout_status", "payout_expected_arrival_date", "effective_at", "effective_at_utc"],
}
_LAYOUT = Layout(
    _HEADERS,
    required=[["currency"], ["net", "gross"], ["net", "fee"]],
    amounts=["gross", "fee", "net", "original", "converted", "refunded"],
    dates=["created", "available", "paid_out"],
    ids=["reference"],
)
_TYPES = {
    "sale": "charge payment charge_failure payment_failure_refund payment_reversal partial_capture_reversal",
    "refund": "refund payment_refund refund_failure",
    "chargeback": "dispute dispute_reversal",
    "fee": "fee stripe_fee stripe_fx_fee network_cost tax tax_fee",
    "reserve": "risk_reserved_funds connect_reserved_funds reserved_funds reserve_transaction reserve_hold "
    "reserve_release "
    "payout_minimum_balance_hold payout_minimum_balance_release",
    "payout": "payout payout_reversal payout_failure payout_cancel topup topup_reversal",
}
_KINDS = {name: kind for kind, names in _TYPES.items() for name in names.split()}
# The balance history calls each of these an adjustment. The source's id or the description tells them apart.
_ADJUSTMENTS = {"chargeback": r"(?:d[pu]|pdp)_|chargeback|dispute", "refund": r"(?:re|pyr)_|refund failure"}
_PAID = ("", "paid", "succeeded")
_WITHDRAWAL = re.compile("negative balance", re.IGNORECASE)


def read(job: Job) -> Manifest:
    with opened(job, _LAYOUT) as report:
        book = Book(job, report.manifest.names)
        is_of_payouts, footed = _shows_payouts_as_positive(report), _footed_batches(report)
        sums: defaultdict[str, Decimal] = defaultdict(Decimal)
        totals: list[Entry] = []
        with book.sink:
            for number, fault, row, cells in report.rows():
                entry = _entry(report, row)
                is_turned = is_of_payouts or (_type(row) == "payout" and row["payout"] in footed)
                try:
                    if not fault and (complaint := _settle(report, row, entry, is_turned=is_turned)):
                        book.warn(f"row {number}: {complaint}")
                except UnreadableError as error:
                    fault = error.args
                if not fault and is_total(row["type"], cells):
                    totals.append(entry)
                    continue
                sums[str(entry.currency)] += entry.net or ZERO
                book.add(number, entry, book.identify(*_names(row, entry), entry.currency, entry.net), cells, fault)
        for total in totals:
            book.control("total row", f"the net in {total.currency}", total.net or ZERO, sums[str(total.currency)])
        book.is_checked_throughout = sums.keys() <= {total.currency for total in totals}
        return report.finish(book, len(totals))


def _type(row: Row) -> str:
    """The dashboard writes stripe_fee as Stripe Fee."""
    return row["type"].lower().replace("-", "").replace(" ", "_")


def _kind(row: Row) -> str:
    name = _type(row)
    for kind, start in _ADJUSTMENTS.items() if name == "adjustment" else ():
        if any(re.match(start, row[field], re.IGNORECASE) for field in ("source", "id", "description")):
            return kind
    return _KINDS.get(name, "other")


def _names(row: Row, entry: Entry) -> list[str | None]:
    """A later export names the payout of a row that had none, and may have other columns."""
    if row["id"].startswith(("ch_", "py_")):
        # The export of one payout gives a charge's id to each of its refunds too.
        return [row["id"], entry.booked_on]
    return (
        [row["id"]] if row["id"] else [row[name] for name in ("created", "type", "source", "reference", "description")]
    )


def _shows_payouts_as_positive(report: Report) -> bool:
    """The report of payouts has the bank's signs. In the others, a positive payout is money drawn from the bank."""
    if "of_payouts" not in report.headers and report.headers.keys() & {"created", "available"}:
        return False
    is_positive = False
    for _, fault, row, _ in report.rows("type", "description", "gross", "net"):
        if not fault and _type(row) != "total" and _KINDS.get(_type(row)) != "payout":
            return False
        if not fault and _type(row) == "payout" and not _WITHDRAWAL.search(row["description"]):
            with suppress(UnreadableError):
                is_positive |= (report.amount(row, "net") or report.amount(row, "gross") or ZERO) > 0
    return is_positive


def _footed_batches(report: Report) -> set[str]:
    """Batches that end in a positive payout row, which only states what their other rows add up to."""
    stated: dict[str, Decimal] = {}
    found: defaultdict[str, Decimal] = defaultdict(Decimal)
    has_payouts = "payout" in report.headers and "payout" in map(str.lower, report.cells("type"))
    for _, fault, row, _ in report.rows("type", "payout", "net") if has_payouts else ():
        with suppress(UnreadableError):
            net = ZERO if fault or not row["payout"] else report.amount(row, "net") or ZERO
            if _type(row) == "payout":
                stated[row["payout"]] = net
            else:
                found[row["payout"]] += net
    return {batch for batch, net in stated.items() if net > 0 and net == found[batch]}


def _entry(report: Report, row: Row) -> Entry:
    entry = Entry(
        entry_id=row["id"],
        account=row["account"],
        batch=row["payout"],
        record_type=row["type"],
        kind=_kind(row),
        reference=row["reference"],
        processor_reference=row["charge"] or row["source"] or row["intent"],
        counterparty=row["customer"],
        description=row["description"],
        booked_on=report.day(row["created"] or row["available"] or row["paid_out"]),
        value_on=report.day(row["available"]),
        paid_out_on=report.day(row["paid_out"]),
        currency=(row["converted_currency"] or row["currency"]).upper(),
    )
    if entry.kind == "payout":
        entry.reference = row["payout"] or row["source"]
        if _type(row) == "payout":
            entry.batch = entry.reference
    return entry


def _settle(report: Report, row: Row, entry: Entry, *, is_turned: bool) -> str | None:
    """Fills in the amounts. Returns a complaint if they do not add up."""
    settled, currency, original = ("gross", "original_currency", "original")
    if row["converted_currency"]:
        settled, currency, original = ("converted", "currency", "gross")
    gross, fee, net = (report.amount(row, name, entry.currency) for name in (settled, "fee", "net"))
    charged = report.amount(row, original, row[currency].upper())
    if "refunded" in report.headers and (report.amount(row, "refunded") or row["status"].lower() not in _PAID):
        raise UnreadableError(
            "not_settled",
            "this list of payments does not show what a failed or refunded one settled. Export a balance report.",
        )
    if net is None and gross is not None and "net" not in report.headers:
        net = gross - (fee or ZERO)
    if net is None or not entry.currency:
        raise UnreadableError("no_amount", f"its net or its currency is empty. {CURE}")
    if fee is None:
        fee = ZERO if gross is None else gross - net
    complaint = None
    if gross is not None and gross - fee != net:
        complaint = f"its gross less its fee is {money(gross - fee)}, but its net is {money(net)}. The net is used."
    if is_turned:
        comes_back = _type(row) in ("payout_reversal", "payout_failure", "payout_cancel") or _WITHDRAWAL.search(
            row["description"]
        )
        net, fee = abs(net) if comes_back else -net, abs(fee)
    entry.settle(net, fee, (row[currency].upper(), charged and charged.copy_sign(net + fee)))
    return complaint
