models:
  - name: circulation__received
    description: One row for each event that reached the loader.
  - name: circulation__committed
    description: One row for each event that was loaded. A minor's email address is masked.
  - name: circulation__quarantined
    description: One row for each event that was held back.
  - name: circulation__dropped
    description: One row for each event that was discarded, with the reason.
  - name: circulation__unaccounted
    description: One row for each event that keeps its batch from balancing.
  - name: circulation__dispositions
    description: One row for each nightly batch.
    data_tests:
      - tieout.conservation:
          name: circulation__conservation
          arguments:
            outputs: ["ref('circulation__unaccounted')"]
