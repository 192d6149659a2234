seeds:
  - name: search_index__accepted
    description: One row for each difference that someone accepted.
  - name: migration_windows
    description: One row for each period in which a reconciliation confirms nothing.
