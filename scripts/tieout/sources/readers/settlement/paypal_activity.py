"""PayPal's activity download, and its monthly statement as CSV."""

from collections import Counter, defaultdict
from contextlib import suppress
from decimal import Decimal
from itertools import groupby, pairwise, starmap
from typing import NamedTuple

from tieout.sources.readers import Job
from tieout.sources.readers.settlement import paypal_events, spellings
from tieout.sources.readers.settlement.book import Book, Entry, Step, UnreadableError
from tieout.sources.readers.settlement.itemized import unaccented
from tieout.sources.readers.settlement.report import Layout, Report, Row, opened
from tieout.sources.store.manifest import Manifest

_LAYOUT = Layout(
    {
        "date": ["Date", "Datum"],
        "time": ["Time", "Uhrzeit", "Heure"],
        "name": ["Name", "Nom"],
        "type": ["Type", "Typ", "Description", "Beschreibung"],
        "code": ["Transaction Event Code", "Transaktionsereigniscode"],
        "status": ["Status", "État", "Etat", "Statut"],
        "currency": ["Currency", "Währung", "Devise"],
        "gross": ["Gross", "Brutto", "Amount", "Betrag", "Brut", "Avant commission", "Montant"],
        "fee": ["Fee", "Fees", "Gebühr", "Entgelt", "Frais", "Commission"],
        "net": ["Net", "Netto", "Total"],
        "balance": ["Balance", "Guthaben", "Solde"],
        "impact": ["Balance Impact", "Auswirkung auf Guthaben", "Impact sur le solde"],
        "id": ["Transaction ID", "Transaktionscode", "Numéro de transaction", "N° de transaction"],
        "invoice": ["Invoice Number", "Invoice ID", "Rechnungsnummer", "Numéro de facture", "N° de facture"],
        "custom": ["Custom Number", "Zollnummer", "Numéro de client"],
        "bank": ["Bank Reference ID", "Bankreferenz"],
        "subject": ["Subject", "Betreff", "Objet"],
        "item": ["Item Title", "Artikelbezeichnung", "Titre de l'objet"],
        "note": ["Note", "Hinweis", "Remarque"],
    },
    required=[["date"], ["type", "code"], ["currency"], ["net", "gross"]],
    amounts=["gross", "fee", "net", "balance"],
    dates=["date"],
    ids=["id", "invoice", "custom", "bank"],
)


class _Move(NamedTuple):
    when: tuple[str, str]
    """Its day and its time."""
    row: int
    net: Decimal
    balance: Decimal | None
    is_booked: bool
    """As far as its words show."""
    is_doubtful: bool
    """Its status leaves that open, and the balance may show otherwise."""


def read(job: Job) -> Manifest:
    with opened(job, _LAYOUT) as report:
        book = Book(job, report.manifest.names)
        verdicts = _check_balances(report, book)
        with book.sink:
            for number, fault, row, cells in report.rows():
                entry = _entry(report, row)
                try:
                    if not fault and (complaint := report.settle(row, entry, fee_sign=-1)):
                        book.warn(f"row {number}: {complaint}")
                    if not (fault or row["impact"] or row["balance"]):
                        paypal_events.check_status(entry, row["status"])
                except UnreadableError as error:
                    fault = error.args
                # A line that is out of shape may only seem to be a memo.
                is_booked = verdicts.get(number, _is_booked(row, entry)) or bool(fault and fault[0] != "no_amount")
                paypal_events.finish(entry, row["bank"])
                names = [row["id"]] if row["id"] else _without_id(report, row)
                identity = book.identify(*names, entry.currency, entry.net, edition=None if is_booked else "memo")
                book.add(number, entry, identity, cells, fault, is_booked=is_booked)
        return report.finish(book)


def _without_id(report: Report, row: Row) -> list[str]:
    return [report.day(row["date"]), spellings.clock(row["time"]), row["type"], row["name"]]


def _entry(report: Report, row: Row) -> Entry:
    return Entry(
        entry_id=row["id"],
        record_type=row["type"] or row["code"],
        kind=paypal_events.kind(row["code"], row["type"]),
        reference=row["invoice"] or row["custom"],
        processor_reference=row["id"],
        counterparty=row["name"],
        description=row["subject"] or row["item"] or row["note"],
        booked_on=report.day(row["date"]),
        currency=row["currency"].upper(),
    )


def _is_booked(row: Row, entry: Entry) -> bool:
    """By its words alone."""
    if row["impact"]:
        return unaccented(row["impact"].lower()) != "memo"
    return paypal_events.is_booked(entry, row["status"])


def _check_balances(report: Report, book: Book) -> dict[int, bool]:
    """Returns, of the rows that are not plainly done and that the balance tells of, whether each is booked."""
    moves: defaultdict[str, list[_Move]] = defaultdict(list)
    fields = ("date", "time", "type", "code", "status", "impact", "currency", "gross", "fee", "net", "balance")
    for number, fault, row, _ in report.rows(*fields) if "balance" in report.headers else ():
        entry = Entry(kind=paypal_events.kind(row["code"], row["type"]), currency=row["currency"].upper())
        with suppress(UnreadableError):
            report.settle(row, entry, fee_sign=-1)
        is_booked = _is_booked(row, entry)
        is_memo = not is_booked and (bool(row["impact"]) or entry.kind == paypal_events.MEMO)
        if not fault and not is_memo and entry.net is not None:
            balance = None
            with suppress(UnreadableError):
                balance = report.amount(row, "balance", entry.currency)
            when = (report.day(row["date"]), spellings.clock(row["time"]))
            is_doubtful = paypal_events.status(row["status"]) != "done"
            moves[str(entry.currency)].append(_Move(when, number, entry.net, balance, is_booked, is_doubtful))
    verdicts: dict[int, bool] = {}
    for currency, its_moves in moves.items():
        steps: list[Step] = []
        ends: set[Decimal] = set()
        for moment, (_, group) in enumerate(groupby(_oldest_first(its_moves), _second_or_row)):
            together = list(group)
            verdicts |= _settled(together, ends)
            booked = [
                Step(moment, move.row, move.net, move.balance) for move in together if verdicts.get(move.row, True)
            ]
            ends = _ends(booked, ends)
            steps += booked
        book.running_balance(f"{report.headers['balance']} column", currency, steps)
    return verdicts


def _second_or_row(move: _Move) -> object:
    """Rows of the same second may come in any order."""
    return move.when if move.when[1] else move.row


def _oldest_first(moves: list[_Move]) -> list[_Move]:
    """Of the orders that do not run against time, that in which most rows start from the balance before them."""
    days = {move.when[0] for move in moves}
    orders = [moves, moves[::-1]]
    if len(days) == 1 or all(map(spellings.is_iso, days)):
        timed = [sorted(order, key=lambda move: move.when) for order in orders]
        orders = timed + [order for order in orders if order[0].when <= order[-1].when]
    return max(orders, key=lambda order: sum(starmap(_leads_to, pairwise(order))))


def _leads_to(last: _Move, move: _Move) -> bool:
    if move.balance is None:
        return False
    return last.balance == move.balance - move.net or (move.is_doubtful and last.balance == move.balance)


def _settled(together: list[_Move], ends: set[Decimal]) -> dict[int, bool]:
    """A doubtful row is booked if it leads on from a known balance, and is not if it only repeats one."""
    known = Counter(move.balance for move in together)
    return {
        move.row: move.is_booked
        if move.balance is None
        else move.balance - move.net in ends
        or move.balance - move.net in known
        or (move.is_booked and move.balance not in ends and known[move.balance] < 2)
        for move in together
        if move.is_doubtful
    }


def _ends(booked: list[Step], before: set[Decimal]) -> set[Decimal]:
    """The balances that one second's rows may end on."""
    total = sum(step.amount for step in booked)
    carried = {balance + total for balance in before}
    stated = {step.row: step.balance for step in booked if step.balance is not None}
    if len(stated) < len(booked):
        return carried
    afters = Counter(stated.values())
    return set(afters - Counter(stated[step.row] - step.amount for step in booked) or carried or afters)
