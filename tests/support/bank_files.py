"""Invented intraday reports, statements and OFX downloads. A line is its day in May, its signed amount, and perhaps the
bank's reference.
"""

from tieout.sources import readers
from tieout.sources.options import Options

_MESSAGES = {52: ("BkToCstmrAcctRpt", "Rpt"), 53: ("BkToCstmrStmt", "Stmt"), 54: ("BkToCstmrDbtCdtNtfctn", "Ntfctn")}


def _amount(value):
    return f'<Amt Ccy="EUR">{abs(value)}</Amt><CdtDbtInd>{"DBIT" if value < 0 else "CRDT"}</CdtDbtInd>'


def message(kind, sent, *lines, opening=None, since=None, more="", account="DE01"):
    """`sent` is a day and an hour, as in '04T10'. A statement closes on that day."""
    outer, inner = _MESSAGES[kind]
    if since:
        more += f"<FrToDt><FrDtTm>2026-05-{since}:00:00</FrDtTm><ToDtTm>2026-05-{sent}:00:00</ToDtTm></FrToDt>"
    if opening is not None:
        closing = opening + sum(line[1] for line in lines)
        for code, value in (("OPBD", opening), ("CLBD" if kind == 53 else "ITBD", closing)):
            more += (
                f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{_amount(value)}"
                f"<Dt><Dt>2026-05-{sent[:2]}</Dt></Dt></Bal>"
            )
    entries = "".join(
        f"<Ntry>{_amount(value)}<Sts>BOOK</Sts><BookgDt><Dt>2026-05-{day:02}</Dt></BookgDt>"
        f"<AcctSvcrRef>{''.join(own)}</AcctSvcrRef><AddtlNtryInf>As {inner} words it</AddtlNtryInf></Ntry>\n"
        for day, value, *own in lines
    )
    return (
        f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.0{kind}.001.02"><{outer}><{inner}><Id>{kind}-{sent}</Id>'
        f"<CreDtTm>2026-05-{sent}:00:00</CreDtTm><Acct><Id><IBAN>{account}</IBAN></Id></Acct>{more}\n"
        f"{entries}</{inner}></{outer}></Document>"
    )


def _lines(lines, is_dated=True):
    return "".join(
        f":61:2605{day:02}{f'05{day:02}' * is_dated}{'D' if value < 0 else 'C'}{abs(value)},NTRFNONREF"
        f"{''.join(f'//{each}' for each in own)}\n:86:Payment\n"
        for day, value, *own in lines
    )


def mt940(day, opening, *lines, account="DE01"):
    closing = opening + sum(line[1] for line in lines)
    return (
        f":20:DAY\n:25:{account}\n:28C:{day}/1\n:60F:C2605{day - 1:02}EUR{opening},\n{_lines(lines)}"
        f":62F:C2605{day:02}EUR{closing},\n-\n"
    )


def mt942(sent, *lines, floor=0, page=1, is_dated=True, account="DE01"):
    sides = {"D": [-line[1] for line in lines if line[1] < 0], "C": [line[1] for line in lines if line[1] > 0]}
    totals = "".join(f":90{mark}:{len(values)}EUR{sum(values)},\n" for mark, values in sides.items())
    return (
        f":20:NOW\n:25:{account}\n:28C:{sent[3:]}/{page}\n:34F:EUR{floor},\n:13D:2605{sent.replace('T', '')}00+0100\n"
        f"{_lines(lines, is_dated)}{totals}-\n"
    )


def transaction(day, amount, fitid, more="<NAME>Bakery"):
    return f"<STMTTRN><TRNTYPE>POS<DTPOSTED>202605{day:02}<TRNAMT>{amount}<FITID>{fitid}{more}</STMTTRN>\n"


def ofx(first, last, *lines, balance="", account="111"):
    listed = "".join(line if isinstance(line, str) else transaction(*line) for line in lines)
    return (
        "OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\nENCODING:USASCII\nCHARSET:1252\n\n<OFX><SIGNONMSGSRSV1><SONRS>"
        f"<STATUS><CODE>0<SEVERITY>INFO</STATUS><DTSERVER>202605{last:02}</SONRS></SIGNONMSGSRSV1>\n"
        f"<BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>USD<BANKACCTFROM><BANKID>1<ACCTID>{account}</BANKACCTFROM>\n"
        f"<BANKTRANLIST><DTSTART>202605{first:02}<DTEND>202605{last:02}\n{listed}</BANKTRANLIST>"
        f"<LEDGERBAL><BALAMT>{balance}<DTASOF>202605{last:02}</LEDGERBAL></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>\n"
    )


def control(folder, format_name, content):
    """The verdict of a file's own controls, from its reader alone."""
    (folder / "file").write_text(content, encoding="utf-8")
    job = readers.Job(folder / "file", folder / "landed", Options(format=format_name), [], [])
    holds = [each["stated"] == each["found"] for each in readers.read(job).settlement.controls]
    return "none" if not holds else "passed" if all(holds) else "failed"


def counted(entries, format_name, cases):
    """Reads all cases in one build, each as an account of its own. Returns the amounts that count, by case."""
    files = {
        f"{number}_{-position}": content.replace("DE01", name).replace("<ACCTID>111", f"<ACCTID>{name}")
        for number, (name, (contents, _)) in enumerate(cases.items())
        for position, content in enumerate(contents)
    }
    rows = entries(format_name, files, "account, net, entry_id", "_outcome is null")
    assert len({entry_id for _, _, entry_id in rows}) == len(rows)
    return {name: sorted(net for account, net, _ in rows if account == name) for name in cases}
