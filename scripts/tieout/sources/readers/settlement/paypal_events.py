"""What PayPal's event codes, and its English and German words for them, stand for."""

import functools
from decimal import Decimal

from tieout.sources.readers.settlement.book import Entry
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
_WORDS = {
    "reserve": r"hold|release|reserve|funds (?:not yet )?available|\w*einbehalt\w*|freigabe|\w*zurückgehalten\w*",
    MEMO: r"(?:re)?authori[sz]ation|^order$|(?:invoice|request) (?:sent|received|item)|shopping cart item"
    r"|display only|\w*autorisierung|warenkorbartikel",
    "fee": r"fee|\w*gebühr",
    "conversion": "conversion|währungsumrechnung",
    "chargeback": "chargeback|payment reversal|rückbuchung",
    "refund": "refund|rückzahlung",
    "debit": "debit card",
    "payout": "withdrawal|withdraw funds|auto ?sweep|deposit|funding|add funds"
    "|abbuchung|bankgutschrift|(?:aus|ein)zahlung",
    "credit": "bonus|cash ?back",
    "sale": r"payment|checkout|virtual terminal|\w*zahlung",
}


@functools.lru_cache(maxsize=1024)
def kind(code: str, words: str = "") -> str:
    return _KINDS.get(code.upper()) or _KINDS.get(code.upper()[:3]) or kind_of(words, _WORDS)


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
        entry.kind = "debit" if (entry.net or Decimal(0)) < 0 else "credit"
