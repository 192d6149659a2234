macros:
  - name: self_test
    description: >
      For `dbt run-operation tieout.self_test`. It builds cases with known answers in a scratch schema of the target,
      prints which capabilities hold there, and fails if one that the engine claims does not. An adapter that tieout
      is not tested on runs only after a pass.
    arguments:
      - name: one_by_one
        type: optional[bool]
        description: Names each expression and sends it in a query of its own, to find one that the warehouse refuses.
