macros:
  - name: transactions
    description: normalize, for a ledger's report or a bank's export. Headings, balances, totals, footers and rows that are not booked are `dropped`.
    arguments:
      - {name: relation, type: relation, description: "A source() with `meta.tieout`, and for a report `layout: report`."}
      - {name: columns, type: "dict[str, any]", description: "As for normalize, with `date` and `amount`. It also knows `money_in`, `money_out`, `balance`, `fee`, `status` and `account`."}
      - {name: drop, type: "optional[dict[str, str]]", description: As for normalize.}
      - {name: where, type: "optional[str]", description: "A SQL condition for one account's rows, over the columns, the export's headers, `heading` and `_file`."}
  - name: bank_reconciliation
    description: The bank's balance and the books', each adjusted by what only the other has, and the unexplained difference. It has no rows unless both balances are stated.
    arguments:
      - &matched {name: matched, type: relation, description: "The ref() of a match, with the books on the left."}
      - {name: opening, type: "optional[dict[str, any]]", description: "By side, the balance before the first row."}
      - {name: closing, type: "optional[dict[str, any]]", description: "By side, the balance on the day `as_of`."}
  - name: journal
    description: A balanced entry for each fee, interest, other bank line and error that the books lack.
    arguments:
      - *matched
      - {name: accounts, type: "optional[relation]", description: "A seed with `line`, `account` and, if you like, `contains`."}
  - name: closing
    description: A month's rows, open items and balances, for the next month's match to start from.
    arguments:
      - {name: statement, type: relation, description: The ref() of a bank_reconciliation.}
