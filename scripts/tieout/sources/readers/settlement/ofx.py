"""OFX and QFX: bank and credit-card statements and the cash of investment accounts, in version 1 (SGML) or 2 (XML).

No library suits: ofxtools is under the GPL, and ofxparse moves days to UTC and accepts a file that is cut short.
"""

import gzip
import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.readers import Job
from tieout.sources.readers.settlement import spellings
from tieout.sources.readers.settlement.bank import bank_entry, joined, reference
from tieout.sources.readers.settlement.book import ZERO, Book, Entry, UnreadableError, fingerprint, money
from tieout.sources.store.manifest import Manifest, Statement

_HEAD_BYTES = 2**16
_MARKUP = re.compile(
    r"<(?P<slash>/?)(?P<name>[A-Za-z][\w.]*+)(?:\s++xmlns[^<>]*+)?\s*+/?>"
    r"|<!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)",
    re.DOTALL,
)
# SGML leaves a bare ampersand in names such as B&NOTT, which html.unescape alone would take for an entity.
_ENTITY = re.compile(r"&#?\w{1,8};")
_CHARSET = re.compile(r"(?:CHARSET\s*:\s*|encoding\s*=\s*[\"'])(?!NONE)([\w-]+)", re.IGNORECASE)
_STATEMENTS = ("STMTRS", "CCSTMTRS", "INVSTMTRS")
_TRANSACTIONS = ("STMTTRN", "STMTTRNP")
_LOAN = "LOANSTMTRS"
_TRADE = "INVTRAN"
"""Every transaction in a security has one."""
_LISTS = ("BANKTRANLIST", "BANKTRANLISTP", "INVTRANLIST", "INVBANKTRAN", _TRADE)
# These hold names that mean something else outside them.
_GROUPS = ("LEDGERBAL", "AVAILBAL", "BANKACCTTO", "CCACCTTO", "CURRENCY", "ORIGCURRENCY")
_OTHERS = {
    "memo": ["MEMO"],
    "check_number": ["CHECKNUM"],
    "reference_number": ["REFNUM"],
    "posted_at": ["DTPOSTED"],
    "initiated_at": ["DTUSER", "DTTRAN"],
    "counterparty_account": ["BANKACCTTO/ACCTID", "CCACCTTO/ACCTID"],
    "exchange_rate": ["CURRENCY/CURRATE", "ORIGCURRENCY/CURRATE"],
    "corrects": ["CORRECTFITID"],
    "correction": ["CORRECTACTION"],
}


@dataclass(slots=True)
class _Aggregate:
    name: str
    row: int
    values: dict[str, str] = field(default_factory=dict)
    members: list["_Aggregate"] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    """Those of _LISTS that open in a statement."""
    is_doubled: bool = False
    """It has two amounts, so the tags between two transactions are lost."""

    def get(self, *names: str) -> str | None:
        return next((self.values[name] for name in names if name in self.values), None)

    def day(self, *names: str) -> str | None:
        """As it is written, in the bank's own time zone."""
        found = re.match(r"(\d{4})-?(\d\d)-?(\d\d)", self.get(*names) or "", re.ASCII)
        day = "-".join(found.groups()) if found else ""
        return day if spellings.is_iso(day) else None


def read(job: Job) -> Manifest:
    if job.options.records and job.options.records.upper() != "STMTTRN":
        raise TieoutError(f"records is '{job.options.records}'. In OFX it can only be STMTTRN.")
    book = Book(job, list(_OTHERS))
    is_found, unread = False, []
    with book.sink:
        for statement in _statements(_text(job), book):
            if what := _passed_over(statement):
                unread.append(
                    f"line {statement.row}: {what} not read. "
                    "To take only the cash transactions, set records (--records) to STMTTRN."
                )
            if statement.name != _LOAN and (statement.members or not what):
                is_found = True
                _add(book, statement)
    if not is_found and not (unread and job.options.records):
        raise TieoutError(
            "it has no bank or credit-card statement, nor an investment account's cash, and only those are read. "
            "It may be cut short: download the account's transactions again."
        )
    return book.manifest(unread=[] if job.options.records else unread)


def _passed_over(statement: _Aggregate) -> str | None:
    if statement.name == _LOAN:
        return "the statement of a loan is"
    if trades := statement.lists.count(_TRADE):
        return f"the transactions in securities of an investment account, {trades:,} in all, are"
    has_list = statement.members or statement.lists
    return "the holdings of an investment account are" if statement.name == "INVSTMTRS" and not has_list else None


def _text(job: Job) -> str:
    with gzip.open(job.path) if job.path.suffix.lower() == ".gz" else job.path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
        head = start.decode(job.options.encoding, "replace")
        root = re.search(r"<OFX[\s>]", head, re.IGNORECASE)
        if not root:
            raise TieoutError("it has no <OFX> tag, so it is no OFX file. Check format and encoding.")
        content = start + file.read()
    try:
        return content.decode(job.options.encoding)
    except UnicodeDecodeError:
        # Banks and editors leave CHARSET:1252 above UTF-8, so the header counts only for what is not UTF-8.
        declared = _CHARSET.search(head, 0, root.start())
        if not declared or job.options.encoding != "utf-8":
            raise
        try:
            return content.decode(re.sub(r"(?i)^(?:iso-?)?8859-1$", "cp1252", declared[1]))
        except LookupError:
            raise UnicodeError from None


def _tags(text: str) -> Iterator[tuple[int, str, str]]:
    """Each tag's line, its name (after a slash, if it closes), and the text that follows it."""
    row, counted, position, name = 1, 0, 0, ""
    pieces: list[str] = []
    for found in _MARKUP.finditer(text):
        if found.end() - position > limits.LINE_CHARACTERS:
            raise limits.too_long(f"the value on line {row}")
        plain, position = text[position : found.start()], found.end()
        pieces += [_ENTITY.sub(lambda entity: html.unescape(entity[0]), plain), found["literal"] or ""]
        if found["name"]:
            yield row, name, "".join(pieces).strip()
            row += text.count("\n", counted, position)
            counted, name, pieces = position, found["slash"] + found["name"].upper(), []
    yield row, name, ""


def _statements(text: str, book: Book) -> Iterator[_Aggregate]:
    """SGML closes no value, and some banks no transaction, so each ends where the next begins."""
    outside = _Aggregate("OFX", 0)
    statement = current = outside
    group, is_open, status = "", False, None
    for row, tag, value in _tags(text):
        name = tag.removeprefix("/")
        if name in ("OFX", *_STATEMENTS, _LOAN):
            if statement is not outside:
                yield statement
            if (statement is not outside and tag != f"/{statement.name}") or (tag == "OFX" and is_open):
                book.control("opening tag", f"the end of what is open on line {row}", "a closing tag", f"<{tag}>")
            statement = current = _Aggregate(tag, row) if tag in (*_STATEMENTS, _LOAN) else outside
            group, is_open = "", tag != "/OFX"
        elif tag in _TRANSACTIONS:
            if statement is outside:
                raise TieoutError(f"line {row}: a transaction is in no STMTRS or CCSTMTRS. Download the file again.")
            current, group = _Aggregate(tag, row), ""
            statement.members.append(current)
        elif name in (*_TRANSACTIONS, *_LISTS):
            current, group = statement, ""
            statement.lists += [tag] * (tag in _LISTS)
        elif name in _GROUPS:
            group = f"{tag}/" if tag == name and not value else ""
        elif name == "STATUS":
            if status and (status.get("SEVERITY") or "").upper() == "ERROR":
                answer = joined(status.get("CODE"), status.get("MESSAGE"))
                raise TieoutError(f"line {status.row}: the bank answered with error {answer}. Download it again.")
            status = _Aggregate(tag, row) if tag == name else None
        elif tag == name and value:
            if tag == "TRNAMT" and current is statement and statement.name != _LOAN:
                raise TieoutError(f"line {row}: an amount is in no STMTTRN. Download the file again.")
            current.is_doubled |= tag == "TRNAMT" and tag in current.values
            # A group that is empty, or never closed, must not take the amount.
            (status or current).values.setdefault(tag if tag == "TRNAMT" else group + tag, value)
        if tag in _STATEMENTS:
            statement.values["DTSERVER"] = outside.values.get("DTSERVER", "")
        elif tag == "OFX":
            outside.values.clear()
    if statement is not outside:
        yield statement
    if is_open:
        book.control("opening tag", "the end of the file", "</OFX>", "none")


def _amount(text: str | None, marks: set[str]) -> Decimal | None:
    return spellings.amount(text, marks) if text and re.search("[0-9]", text) else None


def _entry(transaction: _Aggregate, currency: str | None, marks: set[str]) -> tuple[Entry, tuple[str, str] | None]:
    check = transaction.get("CHECKNUM") or ""
    entry = Entry(
        entry_id=transaction.get("FITID"),
        record_type=(transaction.get("TRNTYPE") or "").upper(),
        reference=reference(check if check.strip("0") else None, transaction.get("REFNUM")),
        processor_reference=transaction.get("FITID"),
        counterparty=joined(transaction.get("EXTDNAME", "NAME")),
        description=joined(transaction.get("EXTDNAME", "NAME"), transaction.get("MEMO")),
        booked_on=transaction.day("DTPOSTED", "DTTRAN"),
        value_on=transaction.day("DTAVAIL"),
        # With CURRENCY the amount is in that currency. With ORIGCURRENCY the bank has converted it.
        currency=(transaction.get("CURRENCY/CURSYM") or currency or "").upper(),
    )
    net = _amount(transaction.get("TRNAMT"), marks)
    try:
        if net is None or transaction.is_doubled:
            found = "there are two" if transaction.is_doubled else f"'{transaction.get('TRNAMT') or ''}' is not one"
            raise UnreadableError("not_a_number", f"TRNAMT: it must be one amount, such as -1234.50, and {found}.")
        if not entry.currency:
            raise UnreadableError("no_currency", "its statement has no CURDEF. Download the file again.")
        if not entry.booked_on:
            raise UnreadableError("not_a_date", f"DTPOSTED: '{transaction.get('DTPOSTED') or ''}' is not YYYYMMDD.")
    except UnreadableError as error:
        return entry, error.args
    bank_entry(entry, net, is_credit=net >= 0)
    if (original := (transaction.get("ORIGCURRENCY/CURSYM") or entry.currency).upper()) != entry.currency:
        entry.original_currency, entry.original_amount = original, None
    return entry, None


def _add(book: Book, statement: _Aggregate) -> None:
    number, account_type = statement.get("ACCTID"), (statement.get("ACCTTYPE") or "CHECKING").upper()
    currency = (statement.get("CURDEF") or "").upper()
    starts, ends = statement.day("DTSTART"), statement.day("DTEND")
    batch = f"{starts} to {ends}" if starts and ends else statement.day("LEDGERBAL/DTASOF")
    # One number may serve a member's checking and savings accounts.
    account = fingerprint(statement.get("BANKID", "BROKERID"), number, account_type)
    sent = f"{statement.get('DTSERVER'):.14} {statement.get('DTEND') or '':.14}"
    marks = {mark for each in statement.members for mark in spellings.marks_in(each.get("TRNAMT") or "")}
    copies: Counter[str] = Counter()
    posted = []
    for transaction in statement.members:
        entry, fault = _entry(transaction, currency, marks)
        entry.account, entry.batch = number, batch
        is_booked = transaction.name == "STMTTRN" and entry.record_type != "HOLD"
        # Banks use a FITID twice, and reword a line between downloads.
        named = entry.entry_id if (entry.entry_id or "").strip("0") else (entry.reference, entry.description)
        facts = fingerprint(account, named, entry.booked_on, entry.currency, entry.net, is_booked, fault)
        copies[facts] += 1
        identity = fingerprint(facts, copies[facts])
        sighting = {
            "account": account,
            "sent": sent,
            "starts": starts,
            "ends": ends,
            "corrects": transaction.get("CORRECTFITID"),
            "is_deletion": (transaction.get("CORRECTACTION") or "").upper() == "DELETE",
        }
        others = [transaction.get(*names) for names in _OTHERS.values()]
        book.add(transaction.row, entry, identity, others, fault, is_booked=is_booked, sighting=sighting)
        if is_booked:
            posted.append((entry, identity))
    if any(entry.record_type == "DEBIT" and (entry.net or 0) > 0 for entry, _ in posted):
        book.warn(f"line {statement.row}: a DEBIT has a positive amount, which is read as money in. Check the signs.")
    posted.sort(key=lambda each: each[0].booked_on or "")
    entries = [entry for entry, _ in posted]
    closing = _closing(statement, entries, marks)
    book.statement(
        Statement(
            "download",
            number if account_type == "CHECKING" else joined(number, account_type.lower()),
            batch,
            None,
            ends or statement.day("LEDGERBAL/DTASOF"),
            currency=currency,
            opening=None if closing is None else money(closing - sum(entry.net or ZERO for entry in entries)),
            closing=None if closing is None else money(closing),
            # A download may end within a day, so the next one need only repeat its last line.
            days=[identity[:16] for _, identity in posted],
            # Of two downloads with one time, the longer is the later.
            sent=f"{sent} {len(posted):012}",
        )
    )


def _closing(statement: _Aggregate, entries: list[Entry], marks: set[str]) -> Decimal | None:
    """The ledger balance, where it is that after the last entry.

    Banks also give the balance on the day of the download, a zero for none, or a card's debt as positive.
    """
    balance, day = _amount(statement.get("LEDGERBAL/BALAMT"), marks), statement.day("LEDGERBAL/DTASOF")
    currency = (statement.get("CURDEF") or "").upper()
    if not balance or not day or day > (statement.day("DTEND") or "") or (statement.name == "CCSTMTRS" and balance > 0):
        return None
    is_plain = all(e.net is not None and e.currency == currency and str(e.booked_on) <= day for e in entries)
    return balance if is_plain and not any(each.get("CORRECTFITID") for each in statement.members) else None
