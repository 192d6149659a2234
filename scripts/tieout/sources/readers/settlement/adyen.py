"""Adyen's settlement details report."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from tieout.sources.readers import Job
from tieout.sources.readers.settlement.book import BY_SIGN, ZERO, Book, Entry, UnreadableError, exponents, money
from tieout.sources.readers.settlement.report import CURE, Layout, Report, Row, opened
from tieout.sources.readers.settlement.spellings import is_iso
from tieout.sources.store.manifest import Manifest, Statement

_HEADERS = {
    "account": ["Merchant Account"],
    "batch": ["Batch Number", "Batch"],
    "type": ["Type", "Record Type", "Journal Type"],
    "psp": ["Psp Reference"],
    "reference": ["Merchant Reference"],
    "modification": ["Modification Reference"],
    "event": ["Modification Merchant Reference"],
    "shopper": ["Shopper Name", "Shopper Reference"],
    "created": ["Creation Date"],
    "booked": ["Booking Date"],
    "gross_currency": ["Gross Currency"],
    "gross_debit": ["Gross Debit (GC)", "Gross Debit"],
    "gross_credit": ["Gross Credit (GC)", "Gross Credit"],
    "rate": ["Exchange Rate"],
    "currency": ["Net Currency"],
    "debit": ["Net Debit (NC)", "Net Debit"],
    "credit": ["Net Credit (NC)", "Net Credit"],
    "commission": ["Commission (NC)", "Commission"],
    "markup": ["Markup (NC)", "Markup"],
    "scheme": ["Scheme Fees (NC)", "Scheme Fees"],
    "interchange": ["Interchange (NC)", "Interchange"],
    "fees": ["Payment Fees (NC)"],
}
_FEES = ["commission", "markup", "scheme", "interchange"]
_LAYOUT = Layout(
    _HEADERS,
    required=[["type"], ["currency"], ["debit"], ["credit"], ["created", "booked"]],
    amounts=["gross_debit", "gross_credit", "rate", "debit", "credit", "fees", *_FEES],
    dates=["created", "booked"],
    ids=["psp", "reference", "modification", "event"],
    serials=["batch", "psp", "modification"],
)
_TYPES = {
    "sale": (
        "Settled SettledBulk SettledExternally SettledExternallyWithInfo SettledInstallment SettledReversed "
        "CaptureFailed"
    ),
    "refund": (
        "Refunded RefundedBulk RefundedExternally RefundedExternallyWithInfo RefundedInstallment RefundedReversed "
        "RefundFailed RefundNotCleared"
    ),
    "chargeback": "Chargeback ChargebackExternally ChargebackExternallyWithInfo ChargebackReversed SecondChargeback",
    "fee": "Fee InvoiceDeduction MiscCosts PaymentCost SettleCost AuthorisationSchemeFee",
    "reserve": "ReserveAdjustment DepositCorrection",
    "payout": "MerchantPayout MerchantPayin MerchantPayinReversed BankInstructionReturned MatchedStatement",
    "transfer": "BalanceTransfer",
    # These pay a third party, and so never reach the merchant's bank.
    "debit": "PaidOut PaidOutReversed",
    BY_SIGN: "ManualCorrected InternalCompanyPayout",
}
_KINDS = {name.lower(): kind for kind, names in _TYPES.items() for name in names.split()}


@dataclass
class _Dates:
    last: str = ""
    paid_out: dict[str, str] = field(default_factory=dict)


@dataclass
class _Sums:
    rows: Decimal = ZERO
    payouts: Counter[tuple[str, Decimal]] = field(default_factory=Counter)
    content: int = 0


def read(job: Job) -> Manifest:
    with opened(job, _LAYOUT) as report:
        book = Book(job, report.manifest.names)
        dates = _batch_dates(report)
        sums: defaultdict[tuple[str, str, str], _Sums] = defaultdict(_Sums)
        with book.sink:
            for number, fault, row, cells in report.rows():
                entry = _entry(report, row, dates[row["account"], row["batch"]])
                try:
                    if not fault and (complaint := _settle(report, row, entry)):
                        book.warn(f"row {number}: {complaint}")
                except UnreadableError as error:
                    fault = error.args
                named = [row[name] for name in ("account", "batch", "type", "psp", "modification")]
                identity = book.identify(*named, entry.currency, entry.net)
                book.add(number, entry, identity, cells, fault)
                if entry.net is not None:
                    batch = sums[row["account"], row["batch"], str(entry.currency)]
                    batch.content ^= int(identity, 16)
                    if _type(row) == "merchantpayout":
                        batch.payouts[row["modification"], -entry.net] += 1
                    else:
                        batch.rows += entry.net
        for key, batch in sums.items():
            _check(book, *key, batch)
        for account, name in dict.fromkeys(key[:2] for key in sums):
            if re.fullmatch(r"[0-9]{1,18}", name):
                book.statement(Statement("batch", account or None, name, int(name), dates[account, name].last or None))
        return report.finish(book)


def _type(row: Row) -> str:
    return row["type"].lower().replace(" ", "")


def _batch_dates(report: Report) -> defaultdict[tuple[str, str], _Dates]:
    batches: defaultdict[tuple[str, str], _Dates] = defaultdict(_Dates)
    for _, fault, row, _ in report.rows("account", "batch", "type", "currency", "created", "booked"):
        if not fault:
            batch = batches[row["account"], row["batch"]]
            batch.last = max([batch.last, *filter(is_iso, (report.day(row["created"]), report.day(row["booked"])))])
            if _type(row) == "merchantpayout":
                batch.paid_out[row["currency"].upper()] = report.day(row["created"] or row["booked"])
    return batches


def _entry(report: Report, row: Row, dates: _Dates) -> Entry:
    entry = Entry(
        account=row["account"],
        batch=row["batch"],
        record_type=row["type"],
        kind=_KINDS.get(_type(row), "other"),
        reference=row["reference"],
        event_reference=row["event"],
        processor_reference=row["psp"],
        counterparty=row["shopper"],
        booked_on=report.day(row["created"] or row["booked"]),
        value_on=report.day(row["booked"]),
        reported_on=dates.last or dates.paid_out.get(row["currency"].upper()),
        paid_out_on=dates.paid_out.get(row["currency"].upper()),
        currency=row["currency"].upper(),
    )
    modification = row["modification"]
    if entry.kind == "payout":
        named = re.match(r"(\S+)\s+batch\b", modification, re.IGNORECASE)
        entry.reference, entry.description = named[1] if named else modification or row["reference"], modification
        entry.entry_id = entry.reference and f"{entry.reference} {entry.currency}"
        if entry.entry_id and _type(row) == "bankinstructionreturned":
            entry.entry_id += " returned"
    elif entry.kind in ("fee", "reserve", "transfer") or " " in modification:
        # Here Adyen writes a description where the reference would be.
        entry.description = modification
    elif modification:
        # A reversal or a second chargeback has the reference of what it follows.
        is_first = row["type"].lower() in ("settled", "refunded", "chargeback")
        entry.entry_id = modification if is_first else f"{modification} {row['type']}"
    return entry


def _signed(report: Report, row: Row, credit: str, debit: str, currency: str | None) -> Decimal | None:
    plus, minus = report.amount(row, credit, currency), report.amount(row, debit, currency)
    return None if plus is None and minus is None else (plus or ZERO) - (minus or ZERO)


def _settle(report: Report, row: Row, entry: Entry) -> str | None:
    """Fills in the amounts. Returns a complaint if they do not add up."""
    currency = row["gross_currency"].upper() or entry.currency
    net = _signed(report, row, "credit", "debit", entry.currency) or ZERO
    gross = _signed(report, row, "gross_credit", "gross_debit", currency)
    parts = [part for name in _FEES if (part := report.amount(row, name, entry.currency))]
    fee = sum(parts, ZERO) if parts else report.amount(row, "fees", entry.currency) or ZERO
    if not entry.currency:
        raise UnreadableError("no_currency", f"Net Currency is empty. {CURE}")
    rate = Decimal(1) if currency == entry.currency else report.amount(row, "rate")
    entry.settle(net, fee, (currency, gross))
    rounding = ZERO if rate == 1 else Decimal(1).scaleb(-exponents("adyen").get(entry.currency, 2))
    if gross is None or rate is None or abs(gross * rate - fee - net) <= rounding:
        return None
    return (
        f"its gross less its fees is {money(round(gross * rate - fee, 4))}, "
        f"but its net is {money(net)}. The net is used."
    )


def _check(book: Book, account: str, name: str, currency: str, sums: _Sums) -> None:
    """A batch that is not paid out is brought to zero by a Balancetransfer row."""
    batch = f"batch {name or '(no number)'}{f' of {account}' if account else ''} in {currency}"
    paid = sum((amount * count for (_, amount), count in sums.payouts.items()), ZERO)
    book.control(
        "MerchantPayout row" if sums.payouts else "lack of a MerchantPayout row",
        f"the total of {batch}",
        paid,
        sums.rows,
    )
    if (most := max((count for (text, _), count in sums.payouts.items() if text), default=1)) > 1:
        book.control("payout's reference", f"the number of copies of {batch}", 1, most)
    if name:
        book.version(batch, f"{sums.content:x}")
