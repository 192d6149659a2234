macros:
  - name: payouts
    description: One row for each of a processor's payouts, to be matched to the bank.
    arguments:
      - &entries {name: entries, type: relation, description: The ref() of a model made by entries.}
  - name: fees
    description: The fees for each type of record, against the contracted rates.
    arguments:
      - *entries
      - {name: rates, type: "optional[relation]", description: A seed of rates.}
  - name: statement_lines
    description: One row for each row behind a line of the statement.
    arguments:
      - {name: sales, type: relation, description: The match of the ledger to the processor's entries.}
      - {name: payouts, type: relation, description: The match of the payouts to the bank.}
      - {name: receipts, type: "optional[relation]", description: The match of the ledger's cash receipts to the bank.}
      - {name: booked_fees, type: "optional[str]", description: A SQL condition for the postings that book the processor's fees.}
  - name: settlement_statement
    description: For each account and currency, leads from the ledger balance through adjustments to the open items.
    arguments:
      - {name: lines, type: relation, description: The ref() of a model made by statement_lines.}
  - name: test_balances
    description: Fails when a settlement's or a bank's statement has an unexplained amount, or a row that could not be read.
  - name: test_clean
    description: Fails when a statement does not balance, or has items that need chasing.
