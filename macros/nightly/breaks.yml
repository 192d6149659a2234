macros:
  - name: breaks
    description: One row for each break as it now stands, followed from batch to batch.
    arguments:
      - name: compared
        type: relation
        description: The ref() of a model made by compare, with a key.
      - name: accepted
        type: optional[relation]
        description: A seed of accepted differences.
      - name: migrations
        type: optional[relation]
        description: A seed of windows in which nothing is confirmed.
      - name: confirm_after
        type: optional[int]
        description: How many batches in a row must see a break (default 2).
      - name: changed_at
        type: optional[str]
        description: The column that says when a row last changed.
      - name: cutoff
        type: optional[str]
        description: A timestamp, or a time before the batch such as `'2 hours'`. Rows changed later wait for the next batch.
      - name: keep_days
        type: optional[int]
        description: How long a cleared break stays listed (default 30).
