macros:
  - name: test_count_parity
    description: Fails when the sides' row counts differ in any `by` group, dropped rows aside, or when both sides are empty.
    arguments:
      - &summary
        name: model
        type: relation
        description: The model that the test hangs on.
      - name: allow_empty
        type: optional[bool]
        description: Overrides compare's option of that name.

  - name: test_no_differences
    description: Fails when a row is neither matched nor dropped. Rows are counted on both sides, so a differing pair is two.
    arguments:
      - *summary
      - name: max_rows
        type: optional[int]
        description: How many such rows to allow.
      - name: max_percent
        type: optional[float]
        description: What percentage of the rows that were not dropped to allow.

  - name: test_conservation
    description: Counts and totals the inputs afresh, and fails unless the summary, ledger or dispositions account for every row and cent.
    arguments:
      - *summary
      - name: outputs
        type: optional[list[relation]]
        description: Result models to recount as well.

  - name: test_not_refused
    description: Fails when a side is empty, shrank too much or had too many rows rejected, and gives the figures.
    arguments:
      - *summary

  - name: test_no_confirmed_breaks
    description: Fails on confirmed breaks only, so that churn does not turn the night red.
    arguments:
      - *summary
      - name: breaks
        type: relation
        description: The ref() of the reconciliation's breaks.
      - name: max_age_days
        type: optional[int]
        description: Allows confirmed breaks up to this age.

  - name: test_agrees
    description: >
      Count parity, conservation, no differences and not refused, in one test. Its failing rows give each key, outcome,
      field and both values. With `compare_model` it takes any other argument of compare, and is logged as a check.
    arguments:
      - *summary
      - name: compare_model
        type: optional[relation]
        description: The right side, as a ref() or a source(). Left out on a model made by compare.
      - name: max_rows
        type: optional[int]
        description: As in no_differences.
      - name: max_percent
        type: optional[float]
        description: As in no_differences.
