"""What PayPal's event codes, and its words for them, stand for."""

import functools
from decimal import Decimal

from tieout.sources.readers.settlement.book import BY_SIGN, Entry, UnreadableError
from tieout.sources.readers.settlement.itemized import kind_of

MEMO = "memo"
"""An event that moves no money."""

# A code's first two digits are its group.
_CODES = {
    "sale": "T00",
    "fee": "T01 T1108 T1109",
    "conversion": "T02",
    "payout": "T03 T04 T06 T07 T17 T1101 T1104",
    "debit": "T05 T10",
    "credit": "T08 T09 T14 T1102 T1114 T1115",
    "refund": "T1107",
    "chargeback": "T1106 T1201 T1202 T1205 T1207 T1208",
    "reserve": "T15 T21 T1105 T1110 T1111 T1116",
    MEMO: "T13 T98",
}
_KINDS = {code: kind for kind, codes in _CODES.items() for code in codes.split()}
# English, then German, then French. The first kind that fits counts. German has one word for a chargeback and for
# any reversal, so that comes after all that can be reversed.
_WORDS = {
    "reserve": "hold|release|reserve|funds (?:not yet )?available"
    r"|\w*einbehalt\w*|\w*freigabe|freigegeben\w*|\w*zurückgehalten\w*|\w*rücklage"
    "|suspension|(?:dé)?blocage|retenue|fonds (?:pas encore )?disponibles",
    MEMO: "(?:re)?authori[sz]ation|^order$|(?:invoice|request) (?:sent|received|item)|shopping cart item|display only"
    r"|\w*autorisierung|^bestellung$|(?:rechnung|\w*anforderung) (?:gesendet|erhalten)|warenkorbartikel"
    "|(?:ré)?autorisation|^commande$|(?:facture|demande)(?: de paiement)? (?:envoyée|reçue)|panier",
    "fee": r"fee|\w*gebühr(?:en\w*)?|frais|commission",
    "conversion": "conversion|währungsumrechnung",
    "refund": "refund|rückzahlung|rückerstattung|remboursement",
    "debit": r"debit card|paypal debitkarte\w*|carte de débit paypal",
    "payout": "withdrawal|withdraw funds|auto ?sweep|deposit|funding|add funds"
    r"|abbuchung|(?:bank|ach )gutschrift|gutschrift auf \w*karte|(?:aus|ein)zahlung|zahlungsquelle"
    "|per paypal käuferkredit"
    "|virement|retrait|dépôt|approvisionnement",
    "chargeback": "chargeback|payment reversal"
    r"|\w*rückbuchung"
    "|rétrofacturation|rejet de (?:débit|paiement)|annulation d[eu] paiement",
    "credit": "bonus|cash ?back",
    "sale": r"payment|checkout|virtual terminal|\w*zahlung|paiements?",
}
# The single letters are the detail report's. A payment that was refunded or reversed later did move money.
_STATUSES = {
    "done": "s|v|f|completed|cleared|paid|(?:partially )?refunded|reversed|returned|held"
    "|abgeschlossen|bezahlt|(?:teilweise )?zurückgezahlt"
    "|terminé|effectué|payé|(?:partiellement )?remboursé",
    "pending": "p|pending|processing|unclaimed|uncleared|ausstehend|wird bearbeitet|en attente|en cours(?: .*)?",
    "failed": "d|denied|failed|cancell?ed|expired|voided|unpaid"
    "|abgelehnt|storniert|fehlgeschlagen|abgelaufen"
    "|refusé|annulé|échec|expiré",
}


@functools.lru_cache(maxsize=1024)
def kind(code: str, words: str = "") -> str:
    return _KINDS.get(code.upper()) or _KINDS.get(code.upper()[:3]) or kind_of(words, _WORDS)


@functools.lru_cache(maxsize=1024)
def status(words: str) -> str:
    """'done', 'pending', 'failed' or 'other'."""
    return kind_of(words, {name: f"^(?:{pattern})$" for name, pattern in _STATUSES.items()}) if words else "done"


def is_booked(entry: Entry, words: str) -> bool:
    """By its status alone. Money leaves the balance while a withdrawal, a hold or a refund is still pending."""
    if entry.kind in (MEMO, "reserve"):
        return entry.kind == "reserve"
    is_incoming = entry.kind != "payout" and (entry.net or 0) > 0
    return status(words) != "failed" and not (status(words) == "pending" and is_incoming)


def check_status(entry: Entry, words: str) -> None:
    """For a row of which nothing else shows whether it moved money."""
    if entry.kind == "sale" and (entry.net or 0) > 0 and status(words) == "other":
        raise UnreadableError(
            "unknown_status",
            f"its status '{words}' does not show whether the money came. "
            "Use the settlement report, or download the activity with Balance Impact.",
        )


def finish(entry: Entry, bank_reference: str) -> None:
    """For an entry that has its amounts."""
    if entry.kind == "sale" and (entry.gross or Decimal(0)) < 0:
        # A purchase has the code of a sale.
        entry.kind = "debit"
    elif entry.kind == "payout":
        entry.reference = bank_reference or entry.processor_reference
    elif entry.kind in ("reserve", "conversion"):
        # These repeat the sale's invoice number, and would be matched with its postings.
        entry.reference = None
    elif entry.kind == MEMO:
        entry.kind = BY_SIGN
