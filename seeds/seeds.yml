seeds:
  - name: search_index__accepted
    description: One row for each difference that someone accepted.
  - name: migration_windows
    description: One row for each period in which a reconciliation confirms nothing.
  - name: match_decisions
    description: One row for each manual match, write-off or forced unmatch.
  - name: holidays
    description: One row for each day on which the banks are closed.
  - name: fee_rates
    description: The contracted fee, one row for each type of record.
