sources:
  - name: settlement
    description: An invented month of a clearing account in euros, March 2026.
    tables:
      - name: ledger
        description: The clearing account's postings.
        config:
          meta:
            tieout: {path: exports/settlement/ledger.csv}
      - name: adyen
        description: The processor's settlement reports.
        config:
          meta:
            tieout: {path: exports/settlement/adyen/*.csv, format: adyen}
      - name: bank
        description: The bank's statements.
        config:
          meta:
            tieout: {path: exports/settlement/bank_*.xml, format: camt053}

models:
  - name: settlement__ledger
    description: The clearing account, one row for each posting.
    columns:
      - {name: entry_id, description: "The id of the posting, record or bank line."}
      - {name: booked_on, description: "The day of the posting."}
      - {name: kind, description: "What was posted, such as a sale or a cash receipt."}
      - {name: reference, description: "The order's reference."}
      - {name: event_reference, description: "The reference of the capture, refund or payout."}
      - {name: original_currency, description: "The transaction's currency."}
      - {name: original_amount, description: "The signed amount in that currency."}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: gross, description: "The signed amount in euros."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
      - {name: _outcome, description: "{{ doc('tieout_normalize_outcome') }}"}
      - {name: _reason, description: "{{ doc('tieout_normalize_reason') }}"}
      - {name: _detail, description: "{{ doc('tieout_normalize_detail') }}"}
  - name: settlement__processor
    description: One row for each record of the processor's reports.
    columns: &processor
      - {name: entry_id, description: "{{ doc('tieout_entries_entry_id') }}"}
      - {name: account, description: "{{ doc('tieout_account') }}"}
      - {name: batch, description: "{{ doc('tieout_entries_batch') }}"}
      - {name: record_type, description: "{{ doc('tieout_entries_record_type') }}"}
      - {name: kind, description: "{{ doc('tieout_entries_kind') }}"}
      - {name: reference, description: "{{ doc('tieout_entries_reference') }}"}
      - {name: event_reference, description: "{{ doc('tieout_entries_event_reference') }}"}
      - {name: processor_reference, description: "{{ doc('tieout_entries_processor_reference') }}"}
      - {name: counterparty, description: "{{ doc('tieout_entries_counterparty') }}"}
      - {name: description, description: "{{ doc('tieout_entries_description') }}"}
      - {name: booked_on, description: "{{ doc('tieout_entries_booked_on') }}"}
      - {name: value_on, description: "{{ doc('tieout_entries_value_on') }}"}
      - {name: reported_on, description: "{{ doc('tieout_entries_reported_on') }}"}
      - {name: paid_out_on, description: "{{ doc('tieout_entries_paid_out_on') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: gross, description: "{{ doc('tieout_entries_gross') }}"}
      - {name: fee, description: "{{ doc('tieout_entries_fee') }}"}
      - {name: net, description: "{{ doc('tieout_entries_net') }}"}
      - {name: original_currency, description: "{{ doc('tieout_entries_original_currency') }}"}
      - {name: original_amount, description: "{{ doc('tieout_entries_original_amount') }}"}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
      - {name: _outcome, description: "{{ doc('tieout_normalize_outcome') }}"}
      - {name: _reason, description: "{{ doc('tieout_normalize_reason') }}"}
      - {name: _detail, description: "{{ doc('tieout_normalize_detail') }}"}
  - name: settlement__bank
    description: One row for each line of the bank's statements.
    columns: *processor
  - name: settlement__gaps
    description: One row for each missing batch.
    columns:
      - {name: account, description: "{{ doc('tieout_account') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: gap, description: "{{ doc('tieout_gaps_gap') }}"}
      - {name: previous_batch, description: "{{ doc('tieout_gaps_previous_batch') }}"}
      - {name: batch, description: "{{ doc('tieout_gaps_batch') }}"}
      - {name: missing, description: "{{ doc('tieout_gaps_missing') }}"}
      - {name: previous_closing, description: "{{ doc('tieout_gaps_previous_closing') }}"}
      - {name: opening, description: "{{ doc('tieout_gaps_opening') }}"}
      - {name: detail, description: "{{ doc('tieout_gaps_detail') }}"}
    data_tests:
      - tieout.no_gaps:
          name: settlement__no_gaps
  - name: settlement__batches
    description: One row for each payout.
    columns:
      - {name: entry_id, description: "{{ doc('tieout_payouts_entry_id') }}"}
      - {name: account, description: "{{ doc('tieout_account') }}"}
      - {name: batch, description: "{{ doc('tieout_payouts_batch') }}"}
      - {name: reference, description: "{{ doc('tieout_payouts_reference') }}"}
      - {name: booked_on, description: "{{ doc('tieout_payouts_booked_on') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: amount, description: "{{ doc('tieout_payouts_amount') }}"}
  - name: settlement__fees
    description: One row for each type of record, with its fees against the contract.
    columns:
      - {name: account, description: "{{ doc('tieout_account') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: kind, description: "{{ doc('tieout_fees_kind') }}"}
      - {name: record_type, description: "{{ doc('tieout_fees_record_type') }}"}
      - {name: row_count, description: "{{ doc('tieout_row_count') }}"}
      - {name: gross, description: "{{ doc('tieout_fees_gross') }}"}
      - {name: fee, description: "{{ doc('tieout_fees_fee') }}"}
      - {name: contracted_fee, description: "{{ doc('tieout_fees_contracted_fee') }}"}
      - {name: overcharge, description: "{{ doc('tieout_fees_overcharge') }}"}
      - {name: rows_off_rate, description: "{{ doc('tieout_fees_rows_off_rate') }}"}
  - name: settlement__sales
    description: Matches the ledger to the processor. Query the models below it instead.
    columns:
      - &_inputs {name: _inputs, description: "{{ doc('tieout_private') }}"}
      - &_side {name: _side, description: "{{ doc('tieout_private') }}"}
      - &_id {name: _id, description: "{{ doc('tieout_private') }}"}
      - &_n {name: _n, description: "{{ doc('tieout_private') }}"}
      - &_amount {name: _amount, description: "{{ doc('tieout_private') }}"}
      - &_date {name: _date, description: "{{ doc('tieout_private') }}"}
      - &_known_on {name: _known_on, description: "{{ doc('tieout_private') }}"}
      - &_decided_on {name: _decided_on, description: "{{ doc('tieout_private') }}"}
      - &_base_amount {name: _base_amount, description: "{{ doc('tieout_private') }}"}
      - &_file {name: _file, description: "{{ doc('tieout_private') }}"}
      - &_row {name: _row, description: "{{ doc('tieout_private') }}"}
      - &_currency {name: _currency, description: "{{ doc('tieout_private') }}"}
      - &_base_currency {name: _base_currency, description: "{{ doc('tieout_private') }}"}
      - &_outcome {name: _outcome, description: "{{ doc('tieout_private') }}"}
      - &_reason {name: _reason, description: "{{ doc('tieout_private') }}"}
      - &_match {name: _match, description: "{{ doc('tieout_private') }}"}
      - &_doubt {name: _doubt, description: "{{ doc('tieout_private') }}"}
      - &_proposal {name: _proposal, description: "{{ doc('tieout_private') }}"}
      - &_unsearched {name: _unsearched, description: "{{ doc('tieout_private') }}"}
      - &_is_twin {name: _is_twin, description: "{{ doc('tieout_private') }}"}
      - &_is_due {name: _is_due, description: "{{ doc('tieout_private') }}"}
      - &_partner_id {name: _partner_id, description: "{{ doc('tieout_private') }}"}
      - &_partner_amount {name: _partner_amount, description: "{{ doc('tieout_private') }}"}
      - &_fingerprint {name: _fingerprint, description: "{{ doc('tieout_private') }}"}
      - &_decision_status {name: _decision_status, description: "{{ doc('tieout_private') }}"}
      - &_day {name: _day, description: "{{ doc('tieout_private') }}"}
      - &_business_day {name: _business_day, description: "{{ doc('tieout_private') }}"}
      - &_on_1 {name: _on_1, description: "{{ doc('tieout_private') }}"}
      - {name: _on_2, description: "{{ doc('tieout_private') }}"}
  - name: settlement__payouts
    description: Matches the payouts to the bank. Query the models below it instead.
    columns: &match [
      *_inputs, *_side, *_id, *_n, *_amount, *_date, *_known_on, *_decided_on, *_base_amount, *_file, *_row,
      *_currency, *_base_currency, *_outcome, *_reason, *_match, *_doubt, *_proposal, *_unsearched, *_is_twin,
      *_is_due, *_partner_id, *_partner_amount, *_fingerprint, *_decision_status, *_day, *_business_day, *_on_1
    ]
  - name: settlement__receipts
    description: Matches the ledger's cash receipts to the bank. Query the models below it instead.
    columns: *match
  - name: settlement__matches
    description: One row for each matched posting or record of the processor.
    columns: &matches
      - {name: match_id, description: "{{ doc('tieout_match_id') }}"}
      - {name: rule, description: "{{ doc('tieout_rule') }}"}
      - {name: side, description: "{{ doc('tieout_side') }}"}
      - {name: entry_id, description: "The id of the posting, record or bank line."}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: amount, description: "{{ doc('tieout_amount') }}"}
      - {name: date, description: "{{ doc('tieout_date') }}"}
      - {name: left_rows, description: "{{ doc('tieout_matches_left_rows') }}"}
      - {name: right_rows, description: "{{ doc('tieout_matches_right_rows') }}"}
      - {name: difference, description: "{{ doc('tieout_matches_difference') }}"}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
  - name: settlement__payout_matches
    description: One row for each matched payout or bank line.
    columns: *matches
  - name: settlement__open_items
    description: One row for each posting or record of the processor that is not matched.
    columns:
      - {name: side, description: "{{ doc('tieout_side') }}"}
      - {name: entry_id, description: "The id of the posting, record or bank line."}
      - {name: status, description: "{{ doc('tieout_open_items_status') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: amount, description: "{{ doc('tieout_amount') }}"}
      - {name: open_amount, description: "{{ doc('tieout_open_items_open_amount') }}"}
      - {name: debit, description: "{{ doc('tieout_open_items_debit') }}"}
      - {name: credit, description: "{{ doc('tieout_open_items_credit') }}"}
      - {name: date, description: "{{ doc('tieout_date') }}"}
      - {name: age_days, description: "{{ doc('tieout_open_items_age_days') }}"}
      - {name: age_bucket, description: "{{ doc('tieout_open_items_age_bucket') }}"}
      - {name: likely_duplicate, description: "{{ doc('tieout_open_items_likely_duplicate') }}"}
      - {name: partner_id, description: "{{ doc('tieout_open_items_partner_id') }}"}
      - {name: rule, description: "{{ doc('tieout_open_items_rule') }}"}
      - {name: proposal, description: "{{ doc('tieout_open_items_proposal') }}"}
      - {name: not_searched_by, description: "{{ doc('tieout_open_items_not_searched_by') }}"}
      - {name: reason, description: "{{ doc('tieout_open_items_reason') }}"}
      - {name: decision_status, description: "{{ doc('tieout_open_items_decision_status') }}"}
      - {name: fingerprint, description: "{{ doc('tieout_open_items_fingerprint') }}"}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
  - name: settlement__write_offs
    description: One row for each match whose amounts differ.
    columns:
      - {name: match_id, description: "{{ doc('tieout_match_id') }}"}
      - {name: rule, description: "{{ doc('tieout_rule') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: amount, description: "{{ doc('tieout_write_offs_amount') }}"}
      - {name: base_currency, description: "{{ doc('tieout_base_currency') }}"}
      - {name: base_amount, description: "{{ doc('tieout_write_offs_base_amount') }}"}
  - name: settlement__exchange_differences
    description: One row for each match whose sides converted at different rates.
    columns:
      - {name: match_id, description: "{{ doc('tieout_match_id') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: amount, description: "{{ doc('tieout_exchange_differences_amount') }}"}
      - {name: base_currency, description: "{{ doc('tieout_base_currency') }}"}
      - {name: left_base_amount, description: "{{ doc('tieout_exchange_differences_left_base_amount') }}"}
      - {name: right_base_amount, description: "{{ doc('tieout_exchange_differences_right_base_amount') }}"}
      - {name: difference, description: "{{ doc('tieout_exchange_differences_difference') }}"}
  - name: settlement__roll_forward
    description: One row for each side and currency, from the month's opening items to its closing ones.
    columns:
      - {name: side, description: "{{ doc('tieout_side') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: since, description: "{{ doc('tieout_roll_forward_since') }}"}
      - {name: opening_rows, description: "{{ doc('tieout_roll_forward_opening_rows') }}"}
      - {name: opening_amount, description: "{{ doc('tieout_roll_forward_opening_amount') }}"}
      - {name: new_rows, description: "{{ doc('tieout_roll_forward_new_rows') }}"}
      - {name: new_amount, description: "{{ doc('tieout_roll_forward_new_amount') }}"}
      - {name: cleared_rows, description: "{{ doc('tieout_roll_forward_cleared_rows') }}"}
      - {name: cleared_amount, description: "{{ doc('tieout_roll_forward_cleared_amount') }}"}
      - {name: closing_rows, description: "{{ doc('tieout_roll_forward_closing_rows') }}"}
      - {name: closing_amount, description: "{{ doc('tieout_roll_forward_closing_amount') }}"}
  - name: settlement__decisions
    description: One row for each row that a person decided on, and whether that still applies.
    columns:
      - {name: decision, description: "{{ doc('tieout_decisions_decision') }}"}
      - {name: action, description: "{{ doc('tieout_decisions_action') }}"}
      - {name: side, description: "{{ doc('tieout_side') }}"}
      - {name: id, description: "{{ doc('tieout_decisions_id') }}"}
      - {name: status, description: "{{ doc('tieout_decisions_status') }}"}
      - {name: decided_amount, description: "{{ doc('tieout_decisions_decided_amount') }}"}
      - {name: amount, description: "{{ doc('tieout_amount') }}"}
      - {name: reason, description: "{{ doc('tieout_decisions_reason') }}"}
      - {name: prepared_by, description: "{{ doc('tieout_decisions_prepared_by') }}"}
      - {name: approved_by, description: "{{ doc('tieout_decisions_approved_by') }}"}
      - {name: decided_on, description: "{{ doc('tieout_decisions_decided_on') }}"}
  - name: settlement__summary
    description: One row for each side, outcome, reason and currency.
    columns:
      - {name: side, description: "{{ doc('tieout_side') }}"}
      - {name: outcome, description: "{{ doc('tieout_summary_outcome') }}"}
      - {name: reason, description: "{{ doc('tieout_summary_reason') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: row_count, description: "{{ doc('tieout_row_count') }}"}
      - {name: total_original_amount, description: "{{ doc('tieout_summary_total') }}"}
    data_tests:
      - tieout.conservation:
          name: settlement__conservation
          arguments:
            outputs:
              - ref('settlement__matches')
              - ref('settlement__open_items')
              - ref('settlement__write_offs')
              - ref('settlement__roll_forward')
  - name: settlement__statement_lines
    description: One row for each row behind a line of the statement.
    columns:
      - {name: account, description: "{{ doc('tieout_account') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: line, description: "{{ doc('tieout_statement_lines_line') }}"}
      - {name: input_name, description: "{{ doc('tieout_statement_lines_input_name') }}"}
      - {name: id, description: "{{ doc('tieout_statement_lines_id') }}"}
      - {name: date, description: "{{ doc('tieout_date') }}"}
      - {name: amount, description: "{{ doc('tieout_statement_lines_amount') }}"}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
  - name: settlement__statement
    description: One row for each account, currency and line.
    columns:
      - {name: account, description: "{{ doc('tieout_account') }}"}
      - {name: currency, description: "{{ doc('tieout_currency') }}"}
      - {name: position, description: "{{ doc('tieout_statement_position') }}"}
      - {name: section, description: "{{ doc('tieout_statement_section') }}"}
      - {name: line, description: "{{ doc('tieout_statement_line') }}"}
      - {name: amount, description: "{{ doc('tieout_statement_amount') }}"}
      - {name: row_count, description: "{{ doc('tieout_row_count') }}"}
      - {name: needs_chasing, description: "{{ doc('tieout_statement_needs_chasing') }}"}
      - {name: balances, description: "{{ doc('tieout_statement_balances') }}"}
      - {name: clean, description: "{{ doc('tieout_statement_clean') }}"}
    data_tests:
      - tieout.balances:
          name: settlement__balances
      - tieout.clean:
          name: settlement__clean
          config:
            severity: warn # 63.00 needs chasing in this example
