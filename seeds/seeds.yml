seeds:
  - name: search_index__accepted
    description: One row for each difference that someone accepted.
    columns:
      - {name: path, description: "The document's path."}
      - {name: field, description: "The field that differs."}
      - {name: left_value, description: "The store's value. The acceptance lapses if it changes."}
      - {name: right_value, description: "The index's value. The acceptance lapses if it changes."}
      - {name: reason, description: "Why the difference is accepted."}
      - {name: accepted_by, description: "Who accepted it."}
      - {name: until, description: "The last day of the acceptance. Blank never expires."}
  - name: migration_windows
    description: One row for each period in which a reconciliation confirms nothing.
    columns:
      - {name: reconciliation, description: "The reconciliation that the window is for."}
      - {name: starts, description: "Its first day."}
      - {name: ends, description: "Its last day."}
      - {name: reason, description: "What is being migrated."}
  - name: match_decisions
    description: One row for each manual match, write-off or forced unmatch.
    columns:
      - {name: reconciliation, description: "The match that the decision is for."}
      - {name: action, description: "{{ doc('tieout_decisions_action') }}"}
      - {name: left_id, description: "The id of the left row."}
      - {name: left_amount, description: "Its amount when the decision was made."}
      - {name: right_id, description: "The id of the right row."}
      - {name: right_amount, description: "Its amount when the decision was made."}
      - {name: reason, description: "{{ doc('tieout_decisions_reason') }}"}
      - {name: prepared_by, description: "{{ doc('tieout_decisions_prepared_by') }}"}
      - {name: approved_by, description: "{{ doc('tieout_decisions_approved_by') }}"}
      - {name: decided_on, description: "{{ doc('tieout_decisions_decided_on') }}"}
  - name: holidays
    description: One row for each day on which the banks are closed.
    columns:
      - {name: holiday, description: "The day."}
      - {name: name, description: "What it is called."}
  - name: fee_rates
    description: The contracted fee, one row for each type of record.
    columns:
      - {name: record_type, description: "The processor's word for the type of record."}
      - {name: percent, description: "The fee as a percentage of the gross."}
      - {name: fixed, description: "The fixed fee for each record."}
