macros:
  - name: breaks
    description: |
      One row for each break as it now stands, followed from batch to batch. These options go by name:

      - `confirm_after`: how many batches in a row must see a break (default 2).
      - `changed_at`: the column that says when a row last changed.
      - `cutoff`: a timestamp, or a time before the batch such as `'2 hours'`. Rows changed later wait for the next batch.
      - `keep_days`: how long a cleared break stays listed (default 30).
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
