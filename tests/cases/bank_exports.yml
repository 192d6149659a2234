# Model-labelled. Each case replaces the `books` or the `bank` of one true month, which opens at 1000.00 and ties at
# 1385.00. It then still ties, with these rows `dropped` on its side, or it stops with the words in `says`.
month:
  books: |
    Date,Payee,Amount,Balance
    2026-03-02,Ash Joinery,700.00,1700.00
    2026-03-13,Oak Haulage,-220.00,1480.00
    2026-03-27,Elm Opticians,-90.00,1390.00
  bank: |
    Date,Description,Amount,Balance
    2026-03-03,ASH JOINERY,700.00,1700.00
    2026-03-16,OAK HAULAGE,-220.00,1480.00
    2026-03-31,SERVICE CHARGE,-5.00,1475.00

cases:
  # Ledgers' reports
  - name: QuickBooks Online
    books: &quickbooks |
      Example Shop LLC,,,,,,
      General Ledger,,,,,,
      ,Date,Transaction Type,Name,Split,Amount,Balance
      Checking,,,,,,
      ,Beginning Balance,,,,,"1,000.00"
      ,03/02/2026,Payment,Ash Joinery,Sales,700.00,"1,700.00"
      ,03/13/2026,Expense,Oak Haulage,Freight,-220.00,"1,480.00"
      ,03/27/2026,Expense,Elm Opticians,Staff,-90.00,"1,390.00"
      Total for Checking,,,,,$390.00,
      "Wednesday, Apr 01, 2026 10:15:02 AM GMT-7 - Accrual Basis"
    dropped: {heading: 3, opening balance: 1, total: 1, footer: 1}
  - {name: a wrong total, books: *quickbooks, edit: [$390.00, $300.00], says: [row 9, "300.00", 700.00 in and 310.00 out]}
  - {name: a wrong opening, books: *quickbooks, edit: ['"1,000.00"', '"1,100.00"'], says: [row 5, "1100.00", "1000.00"]}
  - name: its last row lost
    books: *quickbooks
    edit: [",03/27/2026,Expense,Elm Opticians,Staff,-90.00,\"1,390.00\"\n", ""]
    says: [its total is 390.00]
  - name: QuickBooks Desktop, one of its accounts
    books: &desktop |
      ,Type,Date,Name,Debit,Credit,Balance
      Banks,,,,,,0.00
      Checking,,,,,,1000.00
      ,Deposit,03/02/2026,Ash Joinery,700.00,,1700.00
      ,Check,03/13/2026,Oak Haulage,,220.00,1480.00
      ,Check,03/27/2026,Elm Opticians,,90.00,1390.00
      Total Checking,,,,700.00,310.00,1390.00
      Total Banks,,,,700.00,310.00,1390.00
      Sales,,,,,,0.00
      ,Deposit,03/02/2026,Ash Joinery,,700.00,-700.00
      Total Sales,,,,0.00,700.00,-700.00
      Staff,,,,,,0.00
      ,Check,03/27/2026,Elm Opticians,90.00,,90.00
      Total Staff,,,,90.00,0.00,90.00
      TOTAL,,,,790.00,1010.00,780.00
    flags: [--left-where, heading = 'Checking']
    dropped: {balance: 1, total: 2, where: 8}
  - {name: and all of them, books: *desktop, says: [3 accounts, --left-where, heading = 'Checking']}
  - {name: and none, books: *desktop, flags: [--left-where, heading = 'Cheque'], says: [--left-where leaves no row]}
  - {name: a misspelt column, books: *desktop, flags: [--left-where, Acount = 1], says: [--left-where, Acount, Debit]}
  - name: a running total from nought
    books: |
      Date,Name,Amount,Balance
      03/02/2026,Ash Joinery,700.00,700.00
      03/13/2026,Oak Haulage,-220.00,480.00
      03/27/2026,Elm Opticians,-90.00,390.00
      Net change,,390.00,
    flags: [--left-opening, "1000"]
    dropped: {total: 1}
  - name: Xero
    books: &xero |
      Account Transactions
      For the period 1 March 2026 to 31 March 2026

      Date,Source,Description,Debit,Credit,Running Balance
      Business Account,,,,,
      Opening Balance,,,1000.00,0.00,1000.00
      02 Mar 2026,Receive Money,Ash Joinery,700.00,0.00,1700.00
      13 Mar 2026,Spend Money,Oak Haulage,0.00,220.00,1480.00
      27 Mar 2026,Spend Money,Elm Opticians,0.00,90.00,1390.00
      Total Business Account,,,700.00,310.00,1390.00
      Closing Balance,,,1390.00,0.00,1390.00
      Total,,,700.00,310.00,
    dropped: {heading: 3, opening balance: 1, closing balance: 1, total: 2}
  - {name: a wrong grand total, books: *xero, edit: ["Total,,,700.00,310.00", "Total,,,750.00,360.00"], says: [row 12]}
  - {name: two closings, books: *xero, edit: ["1390.00,0.00,1390.00", "1930.00,0.00,1390.00"], says: ["1930.00"]}
  - name: Tally, with narrations
    books: &tally |
      Ledger:,Bank,1-Mar-2026 to 31-Mar-2026,,,,
      Date,Particulars,,Vch Type,Vch No.,Debit,Credit
      1-Mar-2026,To,Opening Balance,,,1000.00,
      2-Mar-2026,To,Ash Joinery,Receipt,1,700.00,
      ,,being rent received,,,,
      13-Mar-2026,By,Oak Haulage,Payment,1,,220.00
      27-Mar-2026,By,Elm Opticians,Payment,2,,90.00
      ,,,,,1700.00,310.00
      ,By,Closing Balance,,,,1390.00
      ,,,,,1700.00,1700.00
    dropped: {heading: 2, opening balance: 1, closing balance: 1, total: 2}
  - {name: a row of it altered, books: *tally, edit: [",90.00", ",9.00"], says: [its total is]}
  - name: Sage, whose last total has the period's change for a balance
    books: |
      Date,Description,Debit Amt,Credit Amt,Balance
      3/1/26,Beginning Balance,,,1000.00
      3/2/26,Ash Joinery,700.00,,
      3/13/26,Oak Haulage,,220.00,
      3/27/26,Elm Opticians,,90.00,
      ,Current Period Change,700.00,310.00,390.00
      3/31/26,Ending Balance,,,1390.00
    dropped: {opening balance: 1, total: 1, closing balance: 1}
  - name: Odoo, whose heading has its totals
    books: &odoo |
      ,Date,Partner,Currency,Debit,Credit,Balance
      101401 Bank,,,,1700.00,310.00,1390.00
      Initial Balance,,,,1000.00,0,1000.00
      BNK1/0001,2026-03-02,Ash Joinery,,700.00,0,1700.00
      BNK1/0002,2026-03-13,Oak Haulage,,0,220.00,1480.00
      BNK1/0003,2026-03-27,Elm Opticians,,0,90.00,1390.00
    dropped: {opening balance: 1, total: 1}
  - name: which a cut does not fit
    books: *odoo
    edit: ["BNK1/0003,2026-03-27,Elm Opticians,,0,90.00,1390.00\n", ""]
    says: [row 2, its total is]
  - name: a second account of one row
    books: *quickbooks
    edit: ['"Wednesday', "Savings,,,,,,\n,03/15/2026,Deposit,Interest,Income,5.00,5005.00\n\"Wednesday"]
    says: [2 sections, heading = 'Checking']
  - name: and one of none
    books: *quickbooks
    edit: ['"Wednesday', "Savings,,,,,,\n,Beginning Balance,,,,,5000.00\n\"Wednesday"]
    says: [2 sections, heading = 'Checking']
  - name: an opening in German
    books: &brought |
      Date,Payee,Amount
      2026-03-01,Saldovortrag,1000.00
      2026-03-02,Ash Joinery,700.00
      2026-03-13,Oak Haulage,-220.00
      2026-03-27,Elm Opticians,-90.00
    dropped: {opening balance: 1}
  - {name: a closing by its figure alone, books: *brought, edit: ["-90.00\n", "-90.00\n,Loppusaldo,1390.00\n"], dropped: {opening balance: 1, closing balance: 1}}
  - {name: an opening in words that are not known, books: *brought, edit: [Saldovortrag, Alkusaldo], says: [row 2, Alkusaldo, --left-where]}
  - name: and left out
    books: *brought
    edit: [Saldovortrag, Alkusaldo]
    flags: [--left-where, _row <> 2, --left-opening, "1000"]
    dropped: {where: 1}
  - {name: the shop New Balance comes last, books: *brought, edit: [Elm Opticians, New Balance], dropped: {opening balance: 1}}
  - name: another account in each row is no second account
    books: |
      Date,Payee,Account,Amount
      2026-03-02,Ash Joinery,Sales,700.00
      2026-03-13,Oak Haulage,Freight,-220.00
      2026-03-27,Elm Opticians,Staff,-90.00
    flags: [--left-opening, "1000"]
  - name: both legs of each entry
    books: &journal |
      Date,Payee,GL,Amount
      2026-03-02,Ash Joinery,1010,700.00
      2026-03-02,Ash Joinery,4000,-700.00
      2026-03-13,Oak Haulage,1010,-220.00
      2026-03-13,Oak Haulage,5000,220.00
      2026-03-27,Elm Opticians,1010,-90.00
      2026-03-27,Elm Opticians,6000,90.00
    flags: [--left-opening, "1000"]
    says: [both legs, --left-where]
  - {name: one leg, books: *journal, flags: [--left-opening, "1000", --left-where, GL = '1010'], dropped: {where: 3}}
  - name: a type that says which way
    books: |
      Date,Type,Name,Amount
      2026-03-02,Deposit,Ash Joinery,700.00
      2026-03-13,Payment,Oak Haulage,220.00
      2026-03-27,Payment,Elm Opticians,90.00
    flags: [--left-opening, "1000"]
  - name: a type that nothing confirms
    books: "Date,Type,Name,Amount\n2026-03-02,Deposit,Ash Joinery,700.00\n2026-03-13,Payment,Fir,1.00\n"
    says: [--left-direction]
  - name: a type beside a signed amount
    books: |
      Date,Type,Name,Amount
      2026-03-02,Deposit,Ash Joinery,700.00
      2026-03-13,Payment,Oak Haulage,-220.00
      2026-03-27,Payment,Elm Opticians,-90.00
    flags: [--left-opening, "1000", --left-direction, Type]

  # Banks' exports
  - name: a summary above the header
    bank: &summary |
      Description,,Summary Amt.
      Beginning balance as of 03/01/2026,,"1,000.00"
      Total credits,,700.00
      Total debits,,-225.00
      Ending balance as of 03/31/2026,,"1,475.00"

      Date,Description,Amount
      03/03/2026,ASH JOINERY,700.00
      03/16/2026,OAK HAULAGE,-220.00
      03/31/2026,SERVICE CHARGE,-5.00
    dropped: {heading: 1, opening balance: 1, closing balance: 1, total: 2}
    control: passed
  - {name: its closing, bank: *summary, edit: ['"1,475.00"', '"1,457.00"'], says: [row 5, "1457.00", "1475.00"]}
  - {name: its debits, bank: *summary, edit: ["-225.00", "-252.00"], says: [row 4, "252.00"]}
  - name: newest first, between its balances
    bank: |
      Buchungstag;Verwendungszweck;Betrag
      Neuer Kontostand;1.475,00 EUR
      31.03.2026;ENTGELT;-5,00
      16.03.2026;OAK HAULAGE;-220,00
      03.03.2026;ASH JOINERY;700,00
      Alter Kontostand;1.000,00 EUR
    dropped: {opening balance: 1, closing balance: 1}
    control: passed
  - name: pages
    bank: &pages |
      Date,Description,Money out,Money in
      2026-03-01,Balance brought forward,,1000.00
      2026-03-03,ASH JOINERY,,700.00
      ,Balance carried forward,,1700.00
      Date,Description,Money out,Money in
      ,Balance brought forward,,1700.00
      2026-03-16,OAK HAULAGE,220.00,
      2026-03-31,SERVICE CHARGE,5.00,
      2026-03-31,Balance carried forward,,1475.00
    dropped: {heading: 1, opening balance: 2, closing balance: 2}
  - {name: a page's figure, bank: *pages, edit: ["brought forward,,1700.00", "brought forward,,1070.00"], says: [row 6]}
  - name: a total with a date
    bank: &dated |
      Date,Description,Amount
      2026-03-03,ASH JOINERY,700.00
      2026-03-16,OAK HAULAGE,-220.00
      2026-03-31,SERVICE CHARGE,-5.00
      2026-03-31,Total,475.00
    flags: [--right-closing, "1475"]
    dropped: {total: 1}
    control: none
  - {name: a sum under every column, edit: ["1475.00\n", "1475.00\nTotal,,475.00,4655.00\n"], dropped: {total: 1}}
  - {name: a space that does not break, edit: ["1475.00\n", "1475.00\n,Closing\u00a0balance,1475.00,\n"], dropped: {closing balance: 1}}
  - {name: a row of amount zero, edit: ["1475.00\n", "1475.00\n2026-03-31,RATE CHANGE,0.00,1475.00\n"], dropped: {no amount: 1}}
  - {name: whose balance is checked, edit: ["1475.00\n", "1475.00\n2026-03-31,RATE CHANGE,0.00,1075.00\n"], says: [row 5, "1075.00"]}
  - name: a balance in a title
    bank: &titled |
      Balance as at 31/03/2026,1475.00
      Date,Description,Amount
      2026-03-03,ASH JOINERY,700.00
      2026-03-16,OAK HAULAGE,-220.00
      2026-03-31,SERVICE CHARGE,-5.00
    dropped: {undated balance: 1}
  - name: of a later day, which yields to the given one
    bank: *titled
    edit: ["1475.00", "1999.00"]
    flags: [--right-closing, "1475"]
    dropped: {undated balance: 1}
  - {name: above a cut file, edit: ["Date,Payee", "Checking Ending Balance: $1300.00\nDate,Payee"], says: ["1300.00", --left-closing]}
  - {name: in another spelling, edit: ["Date,Desc", "\"Saldo 1.470,00 EUR\"\nDate,Desc"], says: [row 1, "1470.00", "1475.00"]}
  - {name: the opening as a title, edit: ["Date,Desc", "Balance as of 1 March 2026,1000.00\nDate,Desc"], dropped: {undated balance: 1}}
  - {name: titles with no balance, edit: ["Date,Desc", "Trial Balance 2026\nAvailable balance,1975.00\nDate,Desc"], dropped: {heading: 2}}
  - {name: a figure that cannot be read, edit: ["Date,Desc", "Closing balance,1470.00 Cr\nDate,Desc"], says: [row 1, cannot be read, --right-negative]}
  - name: and then can
    edit: ["Date,Desc", "Closing balance,1470.00 Cr\nDate,Desc"]
    flags: [--right-negative, DR]
    says: [closing balance of 1470.00]
  - {name: or is left out, edit: ["Date,Desc", "Closing balance,Rs. 1475.00\nDate,Desc"], flags: [--right-where, _row <> 1], dropped: {where: 1}}
  - {name: a date is no figure, edit: ["Date,Desc", "Closing balance 31.03.26\nDate,Desc"], dropped: {closing balance: 1}}
  - {name: an earlier balance is not the closing, edit: ["1475.00\n", "1475.00\n2026-03-31,ELM,5.00,\n"], no statement: --right-closing}
  - {name: a count, edit: ["Date,Desc", "Number of transactions: 3\nDate,Desc"], dropped: {total: 1}}
  - {name: a wrong one, edit: ["Date,Desc", "Number of transactions: 4\nDate,Desc"], says: ["counts 4 rows, and there are 3"]}
  - name: a summary whose figures are under its labels
    bank: &starred |
      Date,Narration,Withdrawal Amt.,Deposit Amt.,Closing Balance
      *****,*****,*****,*****,*****
      2026-03-03,ASH JOINERY,,700.00,1700.00
      2026-03-16,OAK HAULAGE,220.00,,1480.00
      2026-03-31,SERVICE CHARGE,5.00,,1475.00
      Opening Balance,,Debits,Credits,Closing Bal
      1000.00,,225.00,700.00,1475.00
      ,,Dr Count,Cr Count,
      ,,2,1,
    dropped: {heading: 1, opening balance: 1, closing balance: 1, footer: 2}
  - {name: and its last row lost, bank: *starred, edit: ["2026-03-31,SERVICE CHARGE,5.00,,1475.00\n", ""], says: ["1475.00", "1480.00"]}
  - name: a shop called New Balance, with no running balance
    bank: |
      Date,Description,Amount
      2026-03-03,ASH JOINERY,700.00
      2026-03-10,NEW BALANCE,-40.00
      2026-03-11,Previous balance,15.00
      2026-03-16,OAK HAULAGE,-220.00
      2026-03-31,SERVICE CHARGE,-5.00
    flags: [--right-closing, "1450"]
    ties: "1360.00"
  - name: dated balances between its rows, which confirm each other
    bank: |
      Date,Description,Amount
      2026-03-01,Opening balance,1000.00
      2026-03-03,ASH JOINERY,700.00
      2026-03-03,Closing balance,1700.00
      2026-03-16,OAK HAULAGE,-220.00
      2026-03-31,SERVICE CHARGE,-5.00
      2026-03-31,Closing balance,1475.00
    dropped: {opening balance: 1, closing balance: 2}
  - name: a date on each day's first row alone
    edit: ["-5.00,1475.00\n", "-5.00,1475.00\n,TOTAL FITNESS,-30.00,1445.00\n"]
    ties: "1355.00"
  - name: the newest row has no balance yet
    bank: |
      Date,Description,Amount,Balance
      2026-03-31,ELM TAXIS,-18.00,
      2026-03-31,SERVICE CHARGE,-5.00,1475.00
      2026-03-16,OAK HAULAGE,-220.00,1480.00
      2026-03-03,ASH JOINERY,700.00,1700.00
    dropped: {not booked: 1}
  - {name: at the end with a word, edit: ["1475.00\n", "1475.00\n2026-03-31,PENDING TAXI,-18.00,\n"], dropped: {not booked: 1}}
  - {name: and with none, edit: ["1475.00\n", "1475.00\n2026-03-31,ELM TAXIS,-18.00,\n"], no statement: --right-closing}
  - {name: no currency, books: "Date,Text,Amount,Currency\n2026-03-02,Ash Joinery,700.00,EUR\n", flags: [--currency, none, --left-opening, "1000"], ties: "1475.00"}
  - name: payees that sound like a report
    bank: |
      Date,Description,Amount,Balance
      2026-03-03,ASH JOINERY,700.00,1700.00
      2026-03-16,OAK HAULAGE,-220.00,1480.00
      2026-03-20,PREVIOUS BALANCE,-480.00,1000.00
      2026-03-21,TOTAL WINE,480.00,1480.00
      2026-03-31,TOTAL,-5.00,1475.00
  - name: an empty column of balances
    bank: "Date,Description,Amount,Balance\n2026-03-03,ASH JOINERY,700.00,\n2026-03-16,OAK HAULAGE,-225.00,\n"
    flags: [--right-closing, "1475"]
    ties: "1165.00"
    control: none
  - name: rows that are not booked
    bank: |
      Date,Description,Amount,Status,Balance
      Pending,YEW CAFE,-3.00,,
      2026-03-31,FIR TAXIS,-12.00,Pending,1463.00
      2026-03-31,SERVICE CHARGE,-5.00,Posted,1475.00
      2026-03-20,BOX HOTELS,-80.00,Declined,1480.00
      2026-03-16,OAK HAULAGE,-220.00,Pending,1480.00
      2026-03-03,ASH JOINERY,700.00,Posted,1700.00
    ties: "1385.00"
    dropped: {not booked: 3}
  - name: a fee beside the amount, newest first
    bank: &fee |
      Date,Description,Amount,Fee,Balance
      2026-03-16,OAK HAULAGE,-220.00,5.00,1475.00
      2026-03-03,ASH JOINERY,700.00,0.00,1700.00
    fees: "-5.00"
  - {name: with a minus, bank: *fee, edit: [",5.00", ",-5.00"], fees: "-5.00"}
  - {name: within the amount, bank: *fee, edit: ["-220.00,5", "-225.00,5"], ties: "1165.00"}
  - name: credits with a minus
    bank: "Date,Text,Debit,Credit\n20260303,ASH JOINERY,,-700.00\n20260316,OAK HAULAGE,220.00,\n20260331,FEE,5.00,\n"
    flags: [--right-closing, "1475"]
  - name: a line that is cut is no footer
    bank: "Date,Description,Amount\n2026-03-03,ASH JOINERY,700.00\n2026-03-16,OAK HAULAGE,-220.00\n2026-03-3"
    flags: [--right-closing, "1480"]
    ties: false
  - name: a comma in an amount is not the last cell's
    bank: "Date,Amount,Memo\n2026-03-03,700.00,ASH JOINERY\n2026-03-16,-220.00,OAK, HAULAGE\n2026-03-31,1,200.00,FIR\n"
    flags: [--right-closing, "1481", --right-quoting, loose]
    ties: false

  # Balances that are given
  - {name: both wrong by as much, flags: [--left-closing, "1400", --right-closing, "1485"], ties: false}
  - {name: an opening that the export denies, flags: [--right-opening, "900"], ties: false}
  - {name: all of them right, flags: [--opening, "1000", --left-closing, "1390", --right-closing, "1475.00"]}
  - {name: no figure, flags: [--right-closing, 1.475.00], says: [--right-closing is]}
  - name: the bank's opening is not its closing
    bank: "Date,Text,Amount\n2026-03-01,Opening balance,1000.00\n2026-03-03,ASH JOINERY,700.00\n"
    no statement: --right-closing
  - {name: the books have none, books: "Date,Text,Amount\n2026-03-02,Ash Joinery,700.00\n", no statement: --left-opening}

  # Plain mistakes
  - name: opposite signs
    bank: &turned "Date,Text,Amount\n2026-03-03,ASH JOINERY,-700.00\n2026-03-16,OAK HAULAGE,220.00\n2026-03-31,FEE,5\n"
    says: [opposite signs, --negate]
  - {name: turned back, bank: *turned, flags: [--negate, right, --right-closing, "1475"]}
  - name: both turned back
    bank: *turned
    books: "Date,Name,Amount\n2026-03-02,Ash Joinery,-700\n2026-03-13,Oak Haulage,220\n2026-03-27,Elm Opticians,90\n"
    flags: [--negate, left, --negate, right, --right-closing, "1475", --left-opening, "1000"]
  - name: a copy of the books, saved again
    bank: |
      Date;Payee;Amount;Balance
      2026-03-27;Elm Opticians;-90.00;1390.00
      2026-03-02;Ash Joinery;700.00;1700.00
      2026-03-13;Oak Haulage;-220.00;1480.00
    says: [named twice]
  - name: two accounts at the bank
    bank: &two |
      Account,Date,Text,Amount,Balance
      0042,2026-03-03,ASH JOINERY,700.00,1700.00
      0077,2026-03-09,INTEREST,1.00,501.00
      0042,2026-03-16,OAK HAULAGE,-220.00,1480.00
      0042,2026-03-31,SERVICE CHARGE,-5.00,1475.00
    says: [2 accounts, "Account = '0042'"]
  - {name: one of them, bank: *two, flags: [--right-where, Account = '0042'], dropped: {where: 1}}
