sources:
  - name: settlement
    description: An invented month of a clearing account in euros, March 2026.
    tables:
      - name: ledger
        config:
          meta:
            tieout: {path: exports/settlement/ledger.csv}
      - name: adyen
        config:
          meta:
            tieout: {path: exports/settlement/adyen/*.csv, format: adyen}
      - name: bank
        config:
          meta:
            tieout: {path: exports/settlement/bank_*.xml, format: camt053}

models:
  - name: settlement__ledger
    description: The clearing account, one row for each posting.
  - name: settlement__processor
    description: One row for each record of the processor's reports.
  - name: settlement__bank
    description: One row for each line of the bank's statements.
  - name: settlement__gaps
    description: One row for each missing batch.
    data_tests:
      - tieout.no_gaps:
          name: settlement__no_gaps
  - name: settlement__batches
    description: One row for each payout.
  - name: settlement__fees
    description: One row for each type of record, with its fees against the contract.
  - name: settlement__sales
    description: Matches the ledger to the processor. Query the models below it instead.
  - name: settlement__payouts
    description: Matches the payouts to the bank. Query the models below it instead.
  - name: settlement__receipts
    description: Matches the ledger's cash receipts to the bank. Query the models below it instead.
  - name: settlement__matches
    description: One row for each matched posting or record of the processor.
  - name: settlement__payout_matches
    description: One row for each matched payout or bank line.
  - name: settlement__open_items
    description: One row for each posting or record of the processor that is not matched.
  - name: settlement__write_offs
    description: One row for each match whose amounts differ.
  - name: settlement__exchange_differences
    description: One row for each match whose sides converted at different rates.
  - name: settlement__roll_forward
    description: One row for each side and currency, from the month's opening items to its closing ones.
  - name: settlement__decisions
    description: One row for each row that a person decided on, and whether that still applies.
  - name: settlement__summary
    description: One row for each side, outcome, reason and currency.
    data_tests:
      - tieout.conservation:
          name: settlement__conservation
          arguments:
            outputs:
              - ref('settlement__matches')
              - ref('settlement__open_items')
              - ref('settlement__write_offs')
              - ref('settlement__roll_forward')
  - name: settlement__statement_lines
    description: One row for each row behind a line of the statement.
  - name: settlement__statement
    description: One row for each account, currency and line.
    data_tests:
      - tieout.balances:
          name: settlement__balances
      - tieout.clean:
          name: settlement__clean
          config:
            severity: warn # 63.00 needs chasing in this example
