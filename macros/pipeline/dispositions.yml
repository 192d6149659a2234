macros:
  - name: dispositions
    description: One row for each batch. Every record received must be committed, quarantined or dropped, once.
    arguments:
      - name: received
        type: any
        description: The records that came in; with `count`, each batch's declared number; or one batch's number itself.
      - name: committed
        type: relation
        description: The records that went through.
      - name: quarantined
        type: optional[relation]
        description: The records that were held back.
      - name: dropped
        type: optional[relation]
        description: The records that were discarded.
      - name: key
        type: any
        description: The column or columns that identify a record within its batch.
      - name: batch
        type: optional[str]
        description: The column that names a record's batch. Without it, all records are one batch.
      - name: masked
        type: optional[str]
        description: The boolean column of `committed` that marks a masked record.
      - name: reason
        type: optional[str]
        description: The column of `dropped` that says why.
      - name: count
        type: optional[str]
        description: The column of `received` that holds a declared number of records.

  - name: unaccounted
    description: One row for each record that keeps its batch from balancing, with its `problem`.
    arguments:
      - name: dispositions
        type: relation
        description: The ref() of a model made by dispositions.
