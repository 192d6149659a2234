models:
  - name: circulation__received
    description: One row for each event that reached the loader.
    columns:
      - {name: event_id, description: "The loan or return."}
      - {name: batch_id, description: "The night on which it arrived."}
      - {name: patron_email, description: "The patron's invented email address."}
      - {name: fate, description: "Stands in for the loader's rules."}
  - name: circulation__committed
    description: One row for each event that was loaded. A minor's email address is masked.
    columns:
      - {name: event_id, description: "The loan or return."}
      - {name: batch_id, description: "The night on which it arrived."}
      - {name: is_masked, description: "Whether the email address was masked."}
      - {name: patron_email, description: "The patron's invented email address."}
  - name: circulation__quarantined
    description: One row for each event that was held back.
    columns:
      - {name: event_id, description: "The loan or return."}
      - {name: batch_id, description: "The night on which it arrived."}
  - name: circulation__dropped
    description: One row for each event that was discarded, with the reason.
    columns:
      - {name: event_id, description: "The loan or return."}
      - {name: batch_id, description: "The night on which it arrived."}
      - {name: drop_reason, description: "Why it was discarded."}
  - name: circulation__unaccounted
    description: One row for each event that keeps its batch from balancing.
    columns:
      - {name: batch_id, description: "{{ doc('tieout_unaccounted_batch_id') }}"}
      - {name: event_id, description: "The loan or return."}
      - {name: problem, description: "{{ doc('tieout_unaccounted_problem') }}"}
      - {name: received, description: "{{ doc('tieout_unaccounted_received') }}"}
      - {name: committed, description: "{{ doc('tieout_unaccounted_committed') }}"}
      - {name: quarantined, description: "{{ doc('tieout_unaccounted_quarantined') }}"}
      - {name: dropped, description: "{{ doc('tieout_unaccounted_dropped') }}"}
  - name: circulation__dispositions
    description: One row for each nightly batch.
    columns:
      - {name: batch_id, description: "{{ doc('tieout_dispositions_batch_id') }}"}
      - {name: records_in, description: "{{ doc('tieout_dispositions_records_in') }}"}
      - {name: committed, description: "{{ doc('tieout_dispositions_committed') }}"}
      - {name: masked_through, description: "{{ doc('tieout_dispositions_masked_through') }}"}
      - {name: quarantined, description: "{{ doc('tieout_dispositions_quarantined') }}"}
      - {name: dropped, description: "{{ doc('tieout_dispositions_dropped') }}"}
      - {name: drop_reasons, description: "{{ doc('tieout_dispositions_drop_reasons') }}"}
      - {name: unaccounted, description: "{{ doc('tieout_dispositions_unaccounted') }}"}
      - {name: problems, description: "{{ doc('tieout_dispositions_problems') }}"}
      - {name: balanced, description: "{{ doc('tieout_dispositions_balanced') }}"}
      - {name: _inputs, description: "{{ doc('tieout_private') }}"}
    data_tests:
      - tieout.conservation:
          name: circulation__conservation
          arguments:
            outputs: ["ref('circulation__unaccounted')"]
