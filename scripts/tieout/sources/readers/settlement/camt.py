"""ISO 20022 bank to customer statements, of any version. The bank's line is `Ntry`, whatever details it holds."""

import gzip
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lxml import etree

from tieout.base.errors import TieoutError
from tieout.sources.landed.manifest import Manifest, Statement
from tieout.sources.readers import Job
from tieout.sources.readers.settlement.bank import Balance, BankBook, Line, Page, bank_entry, joined, reference
from tieout.sources.readers.settlement.book import Entry, UnreadableError
from tieout.sources.readers.settlement.spellings import is_iso

Element = Any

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

    def amount(self, path: str = "Amt") -> Decimal:
        text, mark = self.one(path) or "", self.one("CdtDbtInd")
        if not re.fullmatch(r"\+?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})", text, re.ASCII):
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
                if element.tag.endswith("Ntry") and event == "end" and statement is not None:
                    lines.append(_line(element))
                    element.clear()
                elif element.tag.endswith("GrpHdr") and event == "end":
                    header = _Values(element)
                elif element.tag.endswith("Stmt") and event == "start":
                    statement, is_statement = element, True
                elif element.tag.endswith("Stmt"):
                    page = _page(book, element, header, lines)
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
        raise TieoutError("it has no Stmt, so it is no camt.053 statement. Ask the bank for camt.053, or check format.")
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
            tag=("{*}GrpHdr", "{*}Stmt", "{*}Ntry"),
            encoding=encoding,
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        ):
            if event == "start" and element.getroottree().docinfo.doctype:
                raise TieoutError("it has a DOCTYPE, which no statement has, and entities are not read. Remove it.")
            yield event, element


def _is_last_page(values: _Values, path: str) -> bool:
    return (values.one(f"{path}/LastPgInd") or "").lower() not in ("false", "0")


def _page(book: BankBook, statement: Element, header: _Values | None, lines: list[Line]) -> Page:
    values = _Values(statement)
    page_number = values.one("StmtPgntn/PgNb") or (header.one("MsgPgntn/PgNb") if header else None)
    day = (values.one("FrToDt/ToDtTm", "CreDtTm") or "")[:10]
    page = Page(
        account=values.one("Acct/Id/IBAN", "Acct/Id/Othr/Id", "Acct/Id/BBAN", "Acct/Id/PrtryAcct/Id"),
        name=values.one("Id"),
        number=_whole(values.one("ElctrncSeqNb", "LglSeqNb")),
        page=_whole(page_number),
        day=day if is_iso(day) else None,
        is_final=_is_last_page(values, "StmtPgntn"),
        is_continued=(_whole(values.one("StmtPgntn/PgNb")) or 0) > 1,
        lines=lines,
    )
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
            page.is_final &= closing is by_code.get("CLBD")
    for line in lines:
        line.entry.booked_on = line.entry.booked_on or page.day
    return page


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
