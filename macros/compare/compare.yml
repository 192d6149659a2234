macros:
  - name: compare
    description: >
      Gives every row of two relations exactly one outcome. It stores exceptions whole and matches as counts, for
      the result macros to read.
    arguments:
      - name: left
        type: relation
        description: Side A, as a ref() or a source(), or on DuckDB a call of normalize.
      - name: right
        type: relation
        description: Side B.
      - name: key
        type: any
        description: A column or a list. Without it, whole rows are compared as multisets.
      - name: fields
        type: optional[dict[str, any]]
        description: By column, any of `tolerance`, `relative_tolerance`, `trim`, `ignore_case` and `sensitive`.
      - name: ignore
        type: any
        description: Columns left out on purpose. Every other column is compared, and must be on both sides.
      - name: shared_columns
        type: optional[bool]
        description: Compares the columns that both sides have in types that meet. Each other column is a finding.
      - name: totals
        type: any
        description: Number columns to add up for each outcome, and for each currency where there are several.
      - name: by
        type: any
        description: Columns that split the counts and totals.
      - name: checks
        type: optional[dict[str, str]]
        description: Named SQL conditions over the rows `a` and `b` that a pair must meet. NULL fails.
      - name: duplicates
        type: optional[str]
        description: What to do under a repeated key, `set_aside` (the default) or `pair`.
      - name: allow_empty
        type: optional[bool]
        description: Lets `count_parity` pass when both sides are empty.
      - name: max_shrink
        type: any
        description: The share by which a side may shrink against the last batch that counted (default `'20%'`).
      - name: max_rejected
        type: any
        description: The share (default `'20%'`) or number of a side's rows that may be rejected.
      - name: max_unchanged
        type: any
        description: >
          Refuses a batch whose input files have all been the same for longer than this: a number of days, or a time
          such as '36 hours'.
      - name: override
        type: optional[dict[str, str]]
        description: Reasons, by batch, why a batch counts although it would be refused.
      - name: shards
        type: optional[int]
        description: Checks one of this many shards of the keys in each batch, in rotation.
      - name: window
        type: optional[dict[str, any]]
        description: Checks only the keys whose `column` is in the last so many `days`.

  - name: all_tables
    description: >
      Lists the tables of two databases or folders. A table that no comparison in the project reads is a finding.
    arguments:
      - name: left
        type: dict[str, any]
        description: A source's options with no table, such as `path` or `url_env`, and optionally a `schema`.
      - name: right
        type: dict[str, any]
        description: The other side.
      - name: include
        type: any
        description: Patterns of the only tables that count.
      - name: exclude
        type: any
        description: Patterns of tables left out on purpose.
      - name: allow_empty
        type: optional[bool]
        description: Lets it pass when every table of both databases is empty.
