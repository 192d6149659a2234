macros:
  - name: stage_ledger
    description: One row for each model in a chain, with its rows, keys and total, what its rules removed, and what is unexplained.
    arguments:
      - name: stages
        type: list[dict[str, any]]
        description: Each has a `model` and, after the first, any of `drop`, `drop_repeats`, `fan_out` and `changes`.
      - name: key
        type: any
        description: A column or a list, by which a row that changed is still known.
      - name: total
        type: optional[str]
        description: A number column to add up at each stage.

  - name: audit_trail
    description: One row for each row removed, row added and value changed along a ledger, with its stage and reason.
    arguments:
      - name: ledger
        type: relation
        description: The ref() of a model made by stage_ledger.
