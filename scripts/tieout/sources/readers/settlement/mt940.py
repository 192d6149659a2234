"""SWIFT MT940 and MT942.

The mt-940 library reads each line; pages are told apart here, as it would accept a file cut short.
"""

import datetime
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import mt940

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.readers import Job
from tieout.sources.readers.settlement.bank import (
    Balance,
    BankBook,
    Line,
    Page,
    bank_entry,
    joined,
    lines_of,
    reference,
    short_date,
    tally,
)
from tieout.sources.readers.settlement.book import ZERO, Entry, money
from tieout.sources.store.manifest import Manifest

_TAG = re.compile(r"(?:.*\{4:)?\s*:(13D?|2[01]|25P?|28[CD]?|34F|6[02][FM]?|6[145]|86|90[CD]|NS):(.*)")
_END = re.compile(r"-(\}.*|XXX)?\s*|\{[15S]:.*")
_BALANCE = re.compile(
    r"([CD])\s*(\d{6})\s*([A-Z]{3})?\s*(\d{1,18}(?:[,.]\d{0,18})?)(?![\d,.])", re.ASCII | re.IGNORECASE
)
_FLOOR = re.compile(r"([A-Z]{3})\s*([CD]?)\s*(\d{1,18}(?:[,.]\d{0,18})?)?", re.ASCII | re.IGNORECASE)
_TOTAL = re.compile(r"(\d{1,9})\s*([A-Z]{3})\s*(\d{1,18}(?:[,.]\d{0,18})?)", re.ASCII | re.IGNORECASE)
_START = re.compile(
    r"\s*(\d{6})(\d{4}| {4})?([RE]?[CD][A-Z]?)\s*0*(?=\d[\d,]{0,14}(?![\d,]|\.\d))", re.ASCII | re.IGNORECASE
)
# A reference may be longer than SWIFT's 16 characters. Only one that is padded to that width has details after it.
_REFERENCES = re.compile(
    r"(?P<amount>[\d,]+(?:[A-Z][A-Z0-9 ]{3})?)(?P<own>(?!.*//).{14}  |.*?(?=//|$))"
    r"(?://(?P<bank>.{14}  |.*))?(?P<details>.*)",
    re.IGNORECASE,
)
_CODE = r"/(?:[A-Z]{4}|BIC|ID|ROC|RFB)/"
# In the place of a reference, these say that it is in :86:.
_POINTERS = ("EREF", "PREF", "MARF", "KREF", "KREF+")
_OTHERS = ["extra_details", "funds_code", "transaction_code", "posting_text", "applicant_iban", "applicant_bin"]

# The library would log a line that it cannot read, with the account's data. Here that line is a rejected row.
logging.getLogger("mt940").addHandler(logging.NullHandler())
logging.getLogger("mt940").propagate = False


@dataclass
class _Field:
    row: int
    tag: str
    text: str
    is_last: bool = False
    """The sign for the end of a message follows it."""
    is_enveloped: bool = False


def read(job: Job) -> Manifest:
    book = BankBook(job, [*_OTHERS, "information"])
    page, is_found = Page(), False
    with book.sink:
        for fields in _pages(job):
            is_found = True
            page = _page(fields, page)
            is_balanced = book.add_page(page)
            if page.intraday:
                book.is_checked_throughout &= _check_totals(book, page, fields)
            elif not is_balanced:
                figure = f"{'a closing' if page.opening else 'an opening'} balance for {page.title}"
                found = sum((line.entry.net or ZERO for line in page.lines), ZERO)
                found += sum(balance.amount for balance in page.opening.values())
                book.control(f"line {fields[-1].row}", figure, "missing", found)
    if not is_found:
        raise TieoutError(
            "it has no field such as :20: or :60F:, so it is no MT940 or MT942. Check format and encoding."
        )
    return book.manifest()


def _fields(job: Job) -> Iterator[_Field]:
    """Envelopes, and prose before a message or after its end, belong to no field."""
    field, is_enveloped = None, False
    for number, line in lines_of(job):
        line = line.strip("\x01\x02\x03\x1a")
        tagged = _TAG.fullmatch(line)
        if tagged or _END.fullmatch(line):
            if field:
                field.is_last = line.startswith("-")
                yield field
            is_enveloped = "{4:" in line or (is_enveloped and not line.startswith("-"))
            field = _Field(number, tagged[1], tagged[2], is_enveloped=is_enveloped) if tagged else None
        elif field and line.strip():
            field.text += f"\n{line}"
            if len(field.text) > limits.LINE_CHARACTERS:
                raise limits.too_long(f"the field on line {field.row}")
    if field:
        yield field


def _pages(job: Job) -> Iterator[list[_Field]]:
    fields: list[_Field] = []
    seen: set[str] = set()
    for field in _fields(job):
        tag = field.tag[:2]
        # A report with no lines ends at the next :20: too.
        is_next = (tag == "20" and "34" in seen) or (tag == "61" and "62" in seen)
        if is_next or (tag in ("20", "25", "28", "60") and seen & {"60", "61", "62", "90"}):
            yield fields
            fields, seen = [], set()
        fields.append(field)
        seen.add(tag)
    if fields:
        yield fields


def _page(fields: list[_Field], previous: Page) -> Page:
    texts = {field.tag[:2]: field.text.partition("\n")[0].strip() for field in fields}
    numbers = re.match(r"([0-9]{1,18})(?:/([0-9]{1,9}))?", texts.get("28", ""))
    page = Page(
        account=texts.get("25", previous.account),
        name=str(int(numbers[1])) if numbers and int(numbers[1]) else texts.get("20", previous.name),
        number=int(numbers[1]) or None if numbers else None,
        page=int(numbers[2]) if numbers and numbers[2] else None,
        is_final=all(field.tag != "62M" for field in fields),
        is_continued=any(field.tag == "60M" for field in fields),
    )
    currency = ""
    if not texts.keys() & {"60", "62"} and (texts.keys() & {"34", "90"} or texts.keys() >= {"13", "61"}):
        page.intraday, page.name = "report", texts.get("20", page.name)
        written = re.match(r"(\d{6})(\d\d)(\d\d)", texts.get("13", ""), re.ASCII)
        if written and (day := short_date(written[1])):
            page.sent = f"{day}T{written[2]}:{written[3]}:00"
        named = re.search("[A-Z]{3}", f"{texts.get('34', '')} {texts.get('90', '')}".upper())
        currency = named[0] if named else ""
    for tag, balances in (("60", page.opening), ("62", page.closing)):
        if found := _BALANCE.match(texts.get(tag, "")):
            amount, currency = _number(found[4]), (found[3] or currency).upper()
            balances[currency] = Balance(amount if found[1].upper() == "C" else -amount, short_date(found[2]))
    groups: list[list[_Field]] = []
    for field in fields:
        if field.tag.startswith("62") or (page.intraday and field.tag.startswith("90")):
            break
        if field.tag == "61":
            groups.append([field])
        elif field.tag in ("86", "NS") and groups:
            groups[-1].append(field)
    page.lines = [_line(first, "\n".join(field.text for field in rest), currency) for first, *rest in groups]
    for line in page.lines if page.intraday and not currency else ():
        line.fault = line.fault or ("no_currency", "its report has no :34F:. Ask the bank for the file again.")
    return page


def _check_totals(book: BankBook, page: Page, fields: list[_Field]) -> bool:
    """Returns whether :90D: and :90C: vouch for all of a report's lines."""
    last, totals = fields[-1], {field.tag[2]: field for field in fields if field.tag.startswith("90")}
    floors = [found for field in fields if field.tag == "34F" and (found := _FLOOR.match(field.text.strip()))]
    if last.is_enveloped and not last.is_last:
        book.control("envelope", f"the end of {page.title}", "-}", "none")
    if count := sum(field.tag == "61" for field in fields) - len(page.lines):
        book.control("totals", f"the number of lines after them in {page.title}", 0, count)
    is_checked = bool(totals)
    for mark, kind in (("D", "debit"), ("C", "credit")):
        figure, (count, total) = f"the {kind}s of {page.title}", tally(page.lines, kind)
        if mark not in totals:
            is_checked &= not count
            if count and last.tag == "90D" and not last.is_last:
                book.control(f"line {last.row}", f"the sum of {figure}", "missing", total)
            continue
        stated = _TOTAL.fullmatch(text := totals[mark].text.partition("\n")[0].strip().removesuffix("-"))
        if not stated:
            book.control(f":90{mark}: field", f"the sum of {figure}", f"'{text}'", total)
            continue
        given = int(stated[1]), _number(stated[3])
        # Banks differ on whether expected entries count, and on whether those below the floor limit do.
        if given == (booked := tally([line for line in page.lines if line.is_booked], kind)):
            count, total = booked
        floor = max((_number(each[3] or "0") for each in floors if each[2].upper() in ("", mark)), default=ZERO)
        if floor and given[0] > count and 0 < given[1] - total <= (given[0] - count) * floor:
            book.warn(
                f"{given[0] - count:,} of {figure}, for {money(given[1] - total)}, are below its floor limit of "
                f"{money(floor)}. Only the statement will list them."
            )
            is_checked = False
        else:
            book.control(f":90{mark}: field", f"the number of {figure}", given[0], count)
            book.control(f":90{mark}: field", f"the sum of {figure}", given[1], total)
    if not totals and not last.is_last:
        book.warn(f"{page.title} has neither totals nor a closing '-', so it may be cut short.")
    return is_checked


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", "."))


def _dates(value: str, booked: str) -> tuple[str, str]:
    """The booking date has no year, and is in the one that puts it nearest to the value date."""
    value_on = datetime.date.fromisoformat(short_date(value) or "")
    days = [
        short_date(f"{(value_on.year + shift) % 100:02}{booked.strip() or value[2:]}") or "" for shift in (-1, 0, 1)
    ]
    return value_on.isoformat(), min(days, key=lambda day: abs(datetime.date.fromisoformat(day) - value_on))


def _parsed(line: str, information: str) -> dict[str, Any]:
    """The library takes no date such as 31 November, no amount that is padded past 15 characters, and no long
    reference.
    """
    first, *rest = line.split("\n")
    start = _START.match(first)
    tail = _REFERENCES.fullmatch(first[start.end() :].rstrip()) if start else None
    if not start or not tail:
        raise ValueError(line)
    value_on, booked_on = _dates(start[1], start[2] or "")
    mark = start[3].upper()
    text = f":61:000101{mark.removeprefix('E')}{tail['amount']}" + (f"\n:86:{information}" if information else "")
    (transaction,) = mt940.models.Transactions(options=mt940.Options.all()).parse(text)
    details = " ".join([tail["details"], *rest]).strip()
    references = {"own_reference": tail["own"].strip(), "bank_reference": tail["bank"], "extra_details": details}
    days = {"value_on": value_on, "booked_on": booked_on, "is_dated": bool((start[2] or "").strip())}
    return {**transaction.data, **references, **days, "is_expected": mark.startswith("E")}


def _unwrapped(information: str) -> str:
    """One line. Banks mark its numbered parts with several signs, and the library knows only the question mark."""
    line = information.replace("\n", "")
    marked = re.match(r"\d{3}([<>~^])\d\d", line)
    return re.sub(rf"{re.escape(marked[1])}(?=\d\d)", "?", line) if marked else line


def _coded(information: str, code: str) -> str | None:
    """The value after a code word, as in /EREF/INV-1/ or EREF+INV-1."""
    slashed = re.search(rf"(?<!/ULT[BCD]/)/{code}/(.*?)(?=/*{_CODE}|/*\s*$)", information)
    found = slashed or re.search(rf"{code}\+(.*?)(?=[A-Z]{{4}}\+|\?\d\d|$)", information)
    return found[1] if found else None


def _line(field: _Field, information: str, currency: str) -> Line:
    unwrapped = _unwrapped(information)
    try:
        data = _parsed(field.text, unwrapped)
    except (RuntimeError, ValueError, ArithmeticError):
        fault = ("not_a_statement_line", f"':61:{field.text}' does not start with a date, C or D, and an amount.")
        return Line(field.row, Entry(currency=currency), [*[None] * len(_OTHERS), information], fault)
    party = re.search(r"/CNTP/[^/]*/[^/]*/([^/]*)", unwrapped)
    # The library reads KREF+ as the customer's reference.
    own = data["own_reference"]
    owns = [data.get("customer_reference"), _coded(unwrapped, "PREF") if own in _POINTERS else own]
    # A line that fills the field's 65 characters was broken by its width, perhaps inside a word.
    prose = re.sub(r"(?m)^(.{65})\n", r"\1", information)
    is_structured = re.match(r"\d{3}\?\d\d", unwrapped)
    texts = [data.get(name) for name in ("posting_text", "purpose", "additional_purpose")] if is_structured else [prose]
    entry = Entry(
        entry_id=reference(data.get("bank_reference")),
        record_type=data.get("id"),
        reference=reference(data.get("end_to_end_reference"), _coded(unwrapped, "EREF"), *owns),
        processor_reference=reference(data.get("bank_reference")),
        counterparty=reference(data.get("applicant_name"), party[1] if party else None, _coded(unwrapped, "NAME")),
        description=joined(*texts, data.get("extra_details")),
        booked_on=data["booked_on"],
        value_on=data["value_on"],
        currency=currency,
    )
    net, is_credit = data["amount"].amount, data["status"].upper() in ("C", "RD")
    foreign = re.search(r"/OCMT/([A-Z]{3})([0-9]{1,15},[0-9]{0,4})", f"{field.text} {unwrapped}")
    original = (foreign[1], _number(foreign[2]).copy_sign(net)) if foreign else (None, None)
    bank_entry(entry, net, is_credit=is_credit, original=original)
    others = [*(data.get(name) for name in _OTHERS), information]
    return Line(field.row, entry, others, is_booked=not data["is_expected"], is_dated=data["is_dated"])
