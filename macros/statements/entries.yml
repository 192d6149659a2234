macros:
  - name: entries
    description: >
      A processor's report or a bank's statement in one common shape, made through `normalize`. One row for each of the
      file's records. A row that another file repeats, or that the bank has not booked or has superseded, is `dropped`.
    arguments:
      - name: relation
        type: relation
        description: >
          A source() in a processor's or a bank's `format`, or any other export or table whose columns `columns` names.
      - name: columns
        type: optional[dict[str, any]]
        description: >
          Options as in `normalize`, for common columns and for others. A header alone stands for `from`, and false
          leaves a common column out. Only `booked_on`, `currency` and an amount are needed.
      - name: drop
        type: optional[dict[str, str]]
        description: Named SQL conditions, as in `normalize`.

  - name: gaps
    description: >
      One row for each run of missing batches or statements, each missing page, and each opening balance that is not
      the last closing one. Those that close after the var `tieout_as_of` are left out.
    arguments:
      - name: entries
        type: relation
        description: The ref() of a model made by `entries`.

  - name: test_no_gaps
    description: Fails when a model made by `gaps` has a row.
