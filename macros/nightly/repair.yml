macros:
  - name: repair_plan
    description: One row for each insert, update, delete or reprocessing that would mend a confirmed break. It changes nothing.
    arguments:
      - name: breaks
        type: relation
        description: The ref() of a model made by breaks.
      - name: truth
        type: optional[str]
        description: The side that is right, `left` (the default) or `right`.
      - name: max_deletes
        type: any
        description: A share of the target's rows (default `'5%'`) or a number of rows, past which no delete is planned.

  - name: withheld
    description: One row for each confirmed break that the plan leaves out, with the reason.
    arguments:
      - name: plan
        type: relation
        description: The ref() of a model made by repair_plan.
