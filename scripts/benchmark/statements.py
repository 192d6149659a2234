"""Banks' and processors' files, and a processor's month in a project."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from benchmark.measure import BIN, check, elsewhere, json_of, measure, show
from benchmark.project import write_project

Sale = tuple[int, str, Decimal]
"""Its number, its day and its amount."""
_DAYS = [f"2026-03-{day:02}" for day in range(1, 26)]
_FEE = Decimal("0.25")


def _sales(rows: int) -> list[Sale]:
    return [
        (number, _DAYS[number * len(_DAYS) // rows], Decimal(100 + number * 7919 % 90_000) / 100)
        for number in range(rows)
    ]


def _total(sales: list[Sale]) -> Decimal:
    return sum((amount for *_, amount in sales), Decimal(0))


def _camt053(sales: list[Sale]) -> Iterator[str]:
    yield '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt><Id>1</Id>'
    yield "<Acct><Id><IBAN>DE01</IBAN></Id></Acct>"
    for code, amount, day in (("OPBD", 0, "2026-03-01"), ("CLBD", _total(sales), "2026-03-31")):
        yield f'<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">{amount}</Amt>'
        yield f"<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>{day}</Dt></Dt></Bal>"
    for number, day, amount in sales:
        yield f'<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>{day}</Dt>'
        yield f"</BookgDt><AcctSvcrRef>B{number}</AcctSvcrRef><NtryDtls><TxDtls><RltdPties><Dbtr><Nm>ADYEN</Nm></Dbtr>"
        yield f"</RltdPties><RmtInf><Ustrd>TX{number}XT</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
    yield "</Stmt></BkToCstmrStmt></Document>"


def _mt940(sales: list[Sale]) -> Iterator[str]:
    yield ":20:MARCH\n:25:DE01\n:28C:1/1\n:60F:C260228EUR0,\n"
    for number, day, amount in sales:
        yield f":61:{day[2:].replace('-', '')}C{amount:.2f}NTRFO{number}//B{number}\n:86:Order {number}\n".replace(
            ".", ","
        )
    yield f":62F:C260331EUR{_total(sales):.2f}\n-\n".replace(".", ",")


def _bai2(sales: list[Sale]) -> Iterator[str]:
    total, count = int(_total(sales) * 100), len(sales)
    yield "01,BANK,US,260331,0100,1,,,2/\n02,US,BANK,1,260331,,USD,2/\n03,111,USD/\n"
    yield from (f"16,195,{amount * 100:.0f},,B{number},O{number},Order {number}\n" for number, _, amount in sales)
    yield f"49,{total},{count + 2}/\n98,{total},1,{count + 4}/\n99,{total},1,{count + 6}/\n"


def _ofx(sales: list[Sale]) -> Iterator[str]:
    yield "OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\n\n<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>USD"
    yield "<BANKACCTFROM><BANKID>1<ACCTID>111</BANKACCTFROM><BANKTRANLIST><DTSTART>20260301<DTEND>20260331\n"
    for number, day, amount in sales:
        yield f"<STMTTRN><TRNTYPE>DEP<DTPOSTED>{day.replace('-', '')}<TRNAMT>{amount}"
        yield f"<FITID>{number}<NAME>Shop</STMTTRN>\n"
    yield "</BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>\n"


def _stripe(sales: list[Sale]) -> Iterator[str]:
    yield "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,automatic_payout_id\n"
    for number, day, amount in sales:
        yield f"txn_{number},{day} 10:00:00,eur,{amount},{_FEE},{amount - _FEE},charge,po_{day}\n"


def _payouts(sales: list[Sale]) -> list[Sale]:
    """One for each day."""
    days = {day: [sale for sale in sales if sale[1] == day] for day in _DAYS}
    return [(batch, day, _total(own) - _FEE * len(own)) for batch, (day, own) in enumerate(days.items(), 1)]


def _adyen(sales: list[Sale]) -> Iterator[str]:
    yield "Psp Reference,Merchant Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),"
    yield "Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Batch Number\n"
    for batch, day, paid in _payouts(sales):
        for number, _, amount in (sale for sale in sales if sale[1] == day):
            yield f"P{number},O-{number},{day} 10:00:00,Settled,M{number},"
            yield f"EUR,,{amount},EUR,,{amount - _FEE},{_FEE},{batch}\n"
        yield f",,{day} 23:00:00,MerchantPayout,TX{batch}XT,,,,EUR,{paid},,,{batch}\n"


def _ledger(sales: list[Sale]) -> Iterator[str]:
    yield "id,posted_on,order_ref,currency,amount\n"
    yield from (f"L{number},{day},O-{number},EUR,{amount}\n" for number, day, amount in sales)


_FORMATS = {"camt053": _camt053, "mt940": _mt940, "bai2": _bai2, "ofx": _ofx, "stripe": _stripe, "adyen": _adyen}


def _write(folder: Path, rows: int) -> None:
    sales = _sales(rows)
    texts = {name: lines(sales) for name, lines in _FORMATS.items()}
    for name, lines in (texts | {"ledger": _ledger(sales), "bank": _camt053(_payouts(sales))}).items():
        (folder / f"{name}.txt").write_text("".join(lines))


def compare(project: Path, folder: Path, rows: int) -> None:
    write_project(project, None, folder)
    elsewhere(_write, project, rows)
    for name in _FORMATS:
        run = measure(BIN / "tieout", "read", f"{name}.txt", "--format", name, "--json", cwd=project)
        check("tieout read", {"rows": json_of(run)["lines"]["record"]}, {"rows": rows + len(_DAYS) * (name == "adyen")})
        show(f"read {name}", run)
    flags = ["--match", "--right-format=adyen", "--as-of=2026-03-31", "--bank=bank.txt", "--bank-format=camt053"]
    show("new --match", measure(BIN / "tieout", "new", "shop", "ledger.txt", "adyen.txt", *flags, cwd=project))
    # It fails unless the statement balances.
    show("dbt build", measure(BIN / "dbt", "build", cwd=project))
