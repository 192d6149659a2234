macros:
  - name: compare
    description: |
      Gives every row of two relations exactly one outcome. It stores exceptions whole and matches as counts, for
      the result macros to read. These options go by name:

      - `fields`: by column, any of `tolerance`, `relative_tolerance`, `trim`, `ignore_case` and `sensitive`.
      - `ignore`: columns left out on purpose. Every other column is compared, and must be on both sides.
      - `shared_columns`: compares the columns that both sides have in types that meet. Each other column is a finding.
      - `totals`: number columns to add up for each outcome, and for each currency where there are several.
      - `by`: columns that split the counts and totals.
      - `checks`: named SQL conditions over the rows `a` and `b` that a pair must meet. NULL fails.
      - `duplicates`: what to do under a repeated key, `set_aside` (the default) or `pair`.
      - `allow_empty`: lets `count_parity` pass when both sides are empty.
      - `max_shrink`: the share by which a side may shrink against the last batch that counted (default `'20%'`).
      - `max_rejected`: the share (default `'20%'`) or number of a side's rows that may be rejected.
      - `max_unchanged`: refuses a batch whose input files have all been the same for longer than this many days, or
        than a time such as `'36 hours'`.
      - `override`: reasons, by batch, why a batch counts although it would be refused.
      - `shards`: checks one of this many shards of the keys in each batch, in rotation.
      - `window`: checks only the keys whose `column` is in the last so many `days`.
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
