"""ISO 20022 statements (camt.053), reports (052) and notifications (054), of any version.

The bank's line is `Ntry`, whatever details it holds.
"""

import gzip
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lxml import etree

from tieout.base.errors import TieoutError
from tieout.sources.readers import Job
from tieout.sources.readers.settlement.bank import Balance, BankBook, Line, Page, bank_entry, joined, reference, tally
from tieout.sources.readers.settlement.book import ZERO, Entry, UnreadableError
from tieout.sources.readers.settlement.spellings import is_iso
from tieout.sources.store.manifest import Manifest, Statement

Element = Any

_PAGES = {"Stmt": None, "Rpt": "report", "Ntfctn": "notification"}
_UNSIGNED = re.compile(r"\+?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})", re.ASCII)
_DETAILS = "NtryDtls/TxDtls"
_OTHERS = {
    "status": ["Sts", "Sts/Cd", "Sts/Prtry"],
    "reversal": ["RvslInd"],
    "entry_reference": ["NtryRef"],
    "bank_code": ["BkTxCd/Prtry/Cd"],
    "payment_information_id": ["NtryDtls/Btch/PmtInfId", f"{_DETAILS}/Refs/PmtInfId"],
    "mandate_id": [f"{_DETAILS}/Refs/MndtId"],
    "creditor_reference": [f"{_DETAILS}/RmtInf/Strd/CdtrRefInf/Ref"],
    "return_reason": [f"{_DETAILS}/RtrInf/Rsn/Cd"],
    "charges": ["Chrgs/TtlChrgsAndTaxAmt", "Chrgs/Amt"],
}
_TEXTS = [
    f"{_DETAILS}/RmtInf/Ustrd",
    f"{_DETAILS}/RmtInf/Strd/CdtrRefInf/Ref",
    f"{_DETAILS}/RmtInf/Strd/RfrdDocInf/Nb",
    f"{_DETAILS}/RmtInf/Strd/AddtlRmtInf",
    f"{_DETAILS}/AddtlTxInf",
    "AddtlNtryInf",
]


class _Values(dict[str, list[str]]):
    """The texts below an element by their path, with no namespaces. A currency is at `path@Ccy`."""

    def __init__(self, element: Element) -> None:
        self._gather(element, "")

    def _gather(self, element: Element, prefix: str) -> None:
        for child in element.iterchildren(etree.Element):
            path = prefix + child.tag.rpartition("}")[2]
            if text := (child.text or "").strip():
                self.setdefault(path, []).append(text)
            if currency := child.get("Ccy"):
                self.setdefault(f"{path}@Ccy", []).append(currency.strip().upper())
            self._gather(child, f"{path}/")

    def one(self, *paths: str) -> str | None:
        """The value at the first path that has just one. The payments of a batch have many, and none is the line's."""
        return next((self[path][0] for path in paths if len(set(self.get(path, ()))) == 1), None)

    def day(self, path: str) -> str | None:
        return (self.one(f"{path}/Dt", f"{path}/DtTm", path) or "")[:10] or None

    def time(self, path: str) -> str | None:
        return (self.one(path) or "")[:19] or None

    def amount(self, path: str = "Amt") -> Decimal:
        text, mark = self.one(path) or "", self.one("CdtDbtInd")
        if not _UNSIGNED.fullmatch(text):
            raise UnreadableError(
                "not_a_number", f"{path}: '{text}' is not an unsigned amount. Ask the bank for the file again."
            )
        if mark not in ("CRDT", "DBIT"):
            raise UnreadableError("unknown_direction", f"CdtDbtInd: '{mark or ''}' is neither CRDT nor DBIT.")
        return Decimal(text) if mark == "CRDT" else -Decimal(text)


def read(job: Job) -> Manifest:
    book = BankBook(job, [*_OTHERS, "counterparty_account", "details"])
    lines: list[Line] = []
    statement, is_statement = None, False
    header, ends = None, []
    with book.sink:
        try:
            for event, element in _events(job):
                name = _name(element)
                if name == "Ntry" and event == "end" and statement is not None:
                    lines.append(_line(element))
                    element.clear()
                elif name == "GrpHdr" and event == "end":
                    header = _Values(element)
                elif name in _PAGES and event == "start":
                    statement, is_statement = element, True
                elif name in _PAGES:
                    page = _page(book, element, header, lines)
                    if page.intraday:
                        book.is_checked_throughout &= _add_intraday(book, page, _Values(element))
                    else:
                        book.is_checked_throughout &= book.add_page(page)
                        ends.append((page.is_continued, page.is_final))
                    element.clear()
                    statement, lines = None, []
        except etree.XMLSyntaxError as error:
            if not is_statement:
                raise TieoutError(f"it is not XML at line {error.lineno}: {error.msg}. Check format.") from None
            if statement is not None:
                book.add_page(_page(book, statement, header, lines))
            book.control("opening tag", "the end of the XML", "a closing tag", f"a fault at line {error.lineno}")
    if not is_statement:
        raise TieoutError("it has no Stmt, Rpt or Ntfctn, so it is no camt.053, camt.052 or camt.054. Check format.")
    if header and ends and (number := _whole(header.one("MsgPgntn/PgNb"))) is not None:
        # A message's page may end between two statements. Where it ends within one, that statement shows the gap.
        day = header.day("CreDtTm")
        is_final = _is_last_page(header, "MsgPgntn") or not ends[-1][1]
        is_continued = number > 1 and not ends[0][0]
        book.statement(
            Statement("message", None, day, None, day, page=number, is_final=is_final, is_continued=is_continued)
        )
    return book.manifest()


def _events(job: Job) -> Iterator[tuple[str, Element]]:
    """XML states its own encoding, so the option counts only where it is set."""
    encoding = None if job.options.encoding == "utf-8" else job.options.encoding
    with gzip.open(job.path) if job.path.suffix.lower() == ".gz" else job.path.open("rb") as file:
        for event, element in etree.iterparse(
            file,
            ("start", "end"),
            tag=[f"{{*}}{name}" for name in ("GrpHdr", "Ntry", *_PAGES)],
            encoding=encoding,
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        ):
            if event == "start" and element.getroottree().docinfo.doctype:
                raise TieoutError("it has a DOCTYPE, which no statement has, and entities are not read. Remove it.")
            yield event, element


def _name(element: Element) -> str:
    return str(element.tag.rpartition("}")[2])


def _is_last_page(values: _Values, path: str) -> bool:
    return (values.one(f"{path}/LastPgInd") or "").lower() not in ("false", "0")


def _page(book: BankBook, statement: Element, header: _Values | None, lines: list[Line]) -> Page:
    values = _Values(statement)
    paging = f"{_name(statement)}Pgntn"
    page_number = values.one(f"{paging}/PgNb") or (header.one("MsgPgntn/PgNb") if header else None)
    day = (values.one("FrToDt/ToDtTm", "CreDtTm") or "")[:10]
    page = Page(
        account=values.one("Acct/Id/IBAN", "Acct/Id/Othr/Id", "Acct/Id/BBAN", "Acct/Id/PrtryAcct/Id"),
        name=values.one("Id"),
        number=_whole(values.one("ElctrncSeqNb", "LglSeqNb")),
        page=_whole(page_number),
        day=day if is_iso(day) else None,
        is_final=_is_last_page(values, paging),
        is_continued=(_whole(values.one(f"{paging}/PgNb")) or 0) > 1,
        sent=values.time("CreDtTm") or (header.time("CreDtTm") if header else None),
        period=(values.time("FrToDt/FrDtTm"), values.time("FrToDt/ToDtTm")),
        intraday=_PAGES[_name(statement)],
        lines=lines,
    )
    if page.intraday and header:
        page.day = page.day or header.day("CreDtTm")
        page.is_final &= _is_last_page(header, "MsgPgntn")
    balances: dict[str, dict[str, list[Balance]]] = {}
    for balance in map(_Values, statement.iterfind("{*}Bal")):
        code = balance.one("Tp/CdOrPrtry/Cd", "Tp/CdOrPrtry/Prtry", "Tp/Cd")
        if code in ("OPBD", "PRCD", "ITBD", "CLBD"):
            currency, day = balance.one("Amt@Ccy") or values.one("Acct/Ccy") or "", balance.day("Dt") or ""
            code = f"{code} INTM" if code != "ITBD" and balance.one("Tp/SubTp/Cd") == "INTM" else code
            try:
                found = Balance(balance.amount(), day if is_iso(day) else None)
                balances.setdefault(currency, {}).setdefault(code, []).append(found)
            except UnreadableError:
                book.control(f"{code} balance", f"a balance of {page.title}", "an amount with a direction", "none")
    for currency, by_code in balances.items():
        # The pages of a long statement open and close on interim balances.
        interim = by_code.get("ITBD", [])
        carried, first = (
            by_code.get("OPBD INTM") or by_code.get("PRCD INTM"),
            by_code.get("OPBD") or by_code.get("PRCD"),
        )
        if opening := carried or first or (interim and [interim.pop(0)]):
            page.opening[currency] = opening[0]
            page.is_continued |= opening is not first
        if closing := by_code.get("CLBD INTM") or by_code.get("CLBD") or interim:
            page.closing[currency] = closing[-1]
            page.is_final &= closing is by_code.get("CLBD") or bool(page.intraday)
    for line in lines:
        line.entry.booked_on = line.entry.booked_on or page.day
    return page


def _add_intraday(book: BankBook, page: Page, values: _Values) -> bool:
    """Returns whether its summary or its balances check it."""
    has_summary = _check_summary(book, page, values)
    moved = sum((line.entry.net or ZERO for line in page.lines if line.is_booked), ZERO)
    change = sum(each.amount for each in page.closing.values()) - sum(each.amount for each in page.opening.values())
    codes = {code for path, texts in values.items() if path.startswith("Bal/Tp/") for code in texts}
    # A report of the latest entries, or of balances alone, may still give the balance at the start of the day.
    is_partial = has_summary or not page.lines or (page.period[0] or "")[11:16] > "00:00"
    if (
        page.opening
        and page.closing
        and moved != change
        and is_partial
        and not page.is_continued
        and "CLBD" not in codes
    ):
        book.warn(f"{page.title} lists only some of the entries between its balances, so they are not checked.")
        page.opening, page.closing = {}, {}
        book.add_page(page)
        return False
    return book.add_page(page) or has_summary


def _check_summary(book: BankBook, page: Page, values: _Values) -> bool:
    """Returns whether TxsSummry vouches for all entries. Banks differ on whether it counts those that are pending."""
    stated = {path.removeprefix("TxsSummry/"): texts[0] for path, texts in values.items() if "TxsSummry/" in path}
    readings = [_summary(stated, lines) for lines in (page.lines, [line for line in page.lines if line.is_booked])]
    sound = next((each for each in readings if all(given == found for given, found in each.values())), None)
    if sound is None and (not page.is_final or (page.page or 0) > 1):
        # It may be that of all pages.
        return False
    for path, (given, found) in (readings[0] if sound is None else sound).items():
        book.control("TxsSummry", f"{path} of {page.title}", given, found)
    groups = {path.partition("/")[0] for path in readings[0]}
    kinds = {"TtlCdtNtries" if line.entry.kind == "credit" else "TtlDbtNtries" for line in page.lines}
    return bool(groups) and ("TtlNtries" in groups or kinds <= groups)


def _summary(stated: dict[str, str], lines: list[Line]) -> dict[str, tuple[Decimal | int | str, Decimal | int]]:
    """Each figure of the summary, as it is stated and as these lines have it."""
    net = sum((line.entry.net or ZERO for line in lines), ZERO)
    figures: dict[str, tuple[Decimal | int | str, Decimal | int]] = {}
    for group, kind in (("TtlNtries", None), ("TtlCdtNtries", "credit"), ("TtlDbtNtries", "debit")):
        count, total = tally(lines, kind)
        if text := stated.get(path := f"{group}/NbOfNtries"):
            figures[path] = (text if (number := _whole(text)) is None else number, count)
        if text := stated.get(path := f"{group}/Sum"):
            given = _figure(text.removeprefix("-"))
            # Some banks give the net as the sum of all entries.
            figures[path] = (given, abs(net) if not kind and given == abs(net) else total)
    for path in ("TtlNtries/TtlNetNtry/Amt", "TtlNtries/TtlNetNtryAmt"):
        if text := stated.get(path):
            mark = stated.get(f"{path.rpartition('/')[0]}/CdtDbtInd")
            unsigned = text.removeprefix("-")
            figures[path] = (_figure(f"-{unsigned}" if mark == "DBIT" else unsigned), net if mark else abs(net))
    return figures


def _figure(text: str) -> Decimal | str:
    return Decimal(text) if _UNSIGNED.fullmatch(text.removeprefix("-")) else text


def _whole(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,18}", text) else None


def _line(element: Element) -> Line:
    values = _Values(element)
    details = len(element.findall("{*}NtryDtls/{*}TxDtls"))
    is_credit = values.one("CdtDbtInd") == "CRDT"
    # A returned payment keeps the parties of the payment that it undoes.
    is_return = values.one("RvslInd") in ("true", "1") or any(path.startswith(f"{_DETAILS}/RtrInf/") for path in values)
    party = f"{_DETAILS}/RltdPties/{'Dbtr' if is_credit != is_return else 'Cdtr'}"
    codes = [values.one(f"BkTxCd/Domn/{path}") for path in ("Cd", "Fmly/Cd", "Fmly/SubFmlyCd")]
    references = values.get(f"{_DETAILS}/Refs/EndToEndId", [])
    own = [*references, values.one(*_OTHERS["creditor_reference"])] if details == 1 else []
    entry = Entry(
        entry_id=reference(values.one("AcctSvcrRef"), values.one("NtryRef")),
        record_type="/".join(filter(None, codes)) or values.one("BkTxCd/Prtry/Cd"),
        reference=reference(*own, values.one(*_OTHERS["payment_information_id"])),
        processor_reference=reference(values.one("AcctSvcrRef"), values.one(f"{_DETAILS}/Refs/AcctSvcrRef")),
        counterparty=values.one(f"{party}/Nm", f"{party}/Pty/Nm"),
        description=joined(
            *(text for path in _TEXTS for text in values.get(path, ())), *map(reference, references * (details > 1))
        ),
        booked_on=values.day("BookgDt") or values.day("ValDt"),
        value_on=values.day("ValDt"),
        currency=values.one("Amt@Ccy"),
    )
    others = [values.one(*paths) for paths in _OTHERS.values()]
    others += [values.one(f"{party}Acct/Id/IBAN", f"{party}Acct/Id/Othr/Id"), str(details)]
    line = Line(
        element.sourceline, entry, others, is_booked=(values.one(*_OTHERS["status"]) or "BOOK").upper() == "BOOK"
    )
    line.is_dated = values.day("BookgDt") is not None
    paths = [
        "AmtDtls/InstdAmt/Amt",
        *[f"{_DETAILS}/AmtDtls/{name}/Amt" for name in ("InstdAmt", "TxAmt") if details == 1],
    ]
    foreign = next((path for path in paths if values.one(f"{path}@Ccy") not in (None, entry.currency)), None)
    try:
        if not entry.currency:
            raise UnreadableError("no_currency", "Amt has no Ccy. Ask the bank for the file again.")
        original = (values.one(f"{foreign}@Ccy"), values.amount(foreign)) if foreign else (None, None)
        bank_entry(entry, values.amount(), is_credit=is_credit, original=original)
    except UnreadableError as error:
        line.fault = error.args
    return line
