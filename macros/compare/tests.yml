# dbt sees no arguments in a generic test, and warns of any that are listed under `arguments`.
macros:
  - name: test_count_parity
    description: |
      Fails when the sides' row counts differ in any `by` group, dropped rows aside, or when both sides are empty.

      - `allow_empty`: overrides compare's option of that name.

  - name: test_no_differences
    description: |
      Fails when a row is neither matched nor dropped. Rows are counted on both sides, so a differing pair is two.

      - `max_rows`: how many such rows to allow.
      - `max_percent`: what percentage of the rows that were not dropped to allow.

  - name: test_conservation
    description: |
      Counts and totals the inputs afresh, and fails unless the summary, ledger or dispositions account for every row
      and cent.

      - `outputs`: a list of result models to recount as well.

  - name: test_not_refused
    description: Fails when a side is empty, shrank too much or had too many rows rejected, and gives the figures.

  - name: test_no_confirmed_breaks
    description: |
      Fails on confirmed breaks only, so that churn does not turn the night red.

      - `breaks`: the ref() of the reconciliation's breaks.
      - `max_age_days`: allows confirmed breaks up to this age.

  - name: test_agrees
    description: |
      Count parity, conservation, no differences and not refused, in one test. Its failing rows give each key, outcome,
      field and both values. With `compare_model` it takes any other argument of compare, and is logged as a check.

      - `compare_model`: the right side, as a ref() or a source(). Left out on a model made by compare.
      - `max_rows`: as in no_differences.
      - `max_percent`: as in no_differences.
