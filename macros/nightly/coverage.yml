macros:
  - name: coverage
    description: For each side and shard, the share of the rows that was verified present and right, and how long ago.
    arguments:
      - name: compared
        type: relation
        description: The ref() of a model made by compare.
