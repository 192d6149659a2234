macros:
  - name: left_only
    description: The rows of the left side that have no partner, whole.
    arguments: &compared
      - name: compared
        type: relation
        description: The ref() of a model made by compare.
  - name: right_only
    description: The rows of the right side that have no partner, whole.
    arguments: *compared
  - name: field_diffs
    description: One row for each differing field of a pair, with the key columns, `field`, `left_value`, `right_value`, `delta` and `pattern`.
    arguments: *compared
  - name: set_aside
    description: One row for each row that was not compared or failed a check, with `_side`, `_outcome`, `_reason` and `_detail`.
    arguments: *compared
  - name: summary
    description: One row for each `side`, `outcome`, `reason` and `by` group, with `row_count` and `total_<column>`.
    arguments: *compared
  - name: schema_diffs
    description: One row for each column that `shared_columns` left out, with `column_name`, `finding`, `left_type` and `right_type`.
    arguments: *compared
