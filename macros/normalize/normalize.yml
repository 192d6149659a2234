macros:
  - name: normalize
    description: >
      Gives an export or a table the names and types in which it is compared. One row in, one row out. It adds
      `_outcome` (`rejected`, `dropped` or NULL), `_reason` and `_detail`, and for a file `_file` and `_row`.
    arguments:
      - name: relation
        type: relation
        description: A source() or a ref(). A source with `meta.tieout` is read by the plugin.
      - name: columns
        type: dict[str, any]
        description: >
          Each output column's options: `from`, `type` (default text), `map`, `trim`, `null_if`, `keep_empty`, `strict`, `like`,
          `format`, `timezone`, `repeated_hour`, `decimal_mark`, `minor_units`, `negative`, or `sql` for a computed column.
      - name: drop
        type: optional[dict[str, str]]
        description: Named SQL conditions. A row that meets one is marked `dropped`, with the name as its reason.
      - name: all_columns
        type: optional[bool]
        description: Also reads the columns that are not listed, and leaves out listed ones that the source has lost.

  - name: rollup
    description: >
      Makes a side from detail, for comparing with a table of totals. One row for each group. A group with a rejected
      line is rejected, and dropped lines stay out of its totals.
    arguments:
      - name: relation
        type: relation
        description: The detail, as a ref() or a source().
      - name: by
        type: any
        description: The columns that make a group, as a list, or by their names in the result.
      - name: sums
        type: any
        description: The number columns to add up, as a list, or by their names in the result.
      - name: count
        type: optional[str]
        description: The name of a column for the group's number of lines.
