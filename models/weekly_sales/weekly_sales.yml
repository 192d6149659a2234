sources:
  - name: weekly_sales
    description: Sixteen invented orders, one of them exported twice, and a list of stores.
    tables:
      - name: orders
        description: The week's orders.
        config:
          meta:
            tieout:
              path: exports/weekly_sales/orders.csv
      - name: stores
        description: On the bad night, the list lacks the store S4.
        config:
          meta:
            tieout:
              path: "exports/weekly_sales/stores{{ '_bad_night' if var('tieout_bad_night', false) else '' }}.csv"

models:
  - name: weekly_sales__source
    description: One row for each line of the orders export.
    columns:
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: store, description: "The store's code."}
      - {name: status, description: "The order's state, such as `cancelled` or `returned`."}
      - {name: amount, description: "The order's total."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
      - {name: _outcome, description: "{{ doc('tieout_normalize_outcome') }}"}
      - {name: _reason, description: "{{ doc('tieout_normalize_reason') }}"}
      - {name: _detail, description: "{{ doc('tieout_normalize_detail') }}"}
  - name: weekly_sales__stores
    description: One row for each store.
    columns:
      - {name: store, description: "The store's code."}
      - {name: region, description: "The store's region."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
      - {name: _outcome, description: "{{ doc('tieout_normalize_outcome') }}"}
      - {name: _reason, description: "{{ doc('tieout_normalize_reason') }}"}
      - {name: _detail, description: "{{ doc('tieout_normalize_detail') }}"}
  - name: weekly_sales__drop_repeats
    description: One row for each order.
    columns: &drop_repeats
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: store, description: "The store's code."}
      - {name: status, description: "The order's state, such as `cancelled` or `returned`."}
      - {name: amount, description: "The order's total."}
  - name: weekly_sales__exclude_cancelled
    description: One row for each order that was not cancelled.
    columns: *drop_repeats
  - name: weekly_sales__add_region
    description: The same, with its store's region.
    columns: &add_region
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: store, description: "The store's code."}
      - {name: status, description: "The order's state, such as `cancelled` or `returned`."}
      - {name: amount, description: "The order's total."}
      - {name: region, description: "The store's region."}
  - name: weekly_sales__exclude_returned
    description: One row for each order that counts as a sale.
    columns: *add_region
  - name: weekly_sales__audit_trail
    description: One row for each row removed or added, and each value changed.
    columns:
      - {name: position, description: "{{ doc('tieout_audit_trail_position') }}"}
      - {name: stage, description: "{{ doc('tieout_audit_trail_stage') }}"}
      - {name: action, description: "{{ doc('tieout_audit_trail_action') }}"}
      - {name: reason, description: "{{ doc('tieout_audit_trail_reason') }}"}
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: amount, description: "The order's total."}
      - {name: field, description: "{{ doc('tieout_audit_trail_field') }}"}
      - {name: old_value, description: "{{ doc('tieout_audit_trail_old_value') }}"}
      - {name: new_value, description: "{{ doc('tieout_audit_trail_new_value') }}"}
      - {name: content, description: "{{ doc('tieout_audit_trail_content') }}"}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
  - name: weekly_sales__ledger
    description: One row for each stage.
    columns:
      - {name: position, description: "{{ doc('tieout_stage_ledger_position') }}"}
      - {name: stage, description: "{{ doc('tieout_stage_ledger_stage') }}"}
      - {name: row_count, description: "{{ doc('tieout_row_count') }}"}
      - {name: key_count, description: "{{ doc('tieout_stage_ledger_key_count') }}"}
      - {name: total, description: "{{ doc('tieout_stage_ledger_total') }}"}
      - {name: by_rule, description: "{{ doc('tieout_stage_ledger_by_rule') }}"}
      - {name: rows_lost, description: "{{ doc('tieout_stage_ledger_rows_lost') }}"}
      - {name: unexplained, description: "{{ doc('tieout_stage_ledger_unexplained') }}"}
      - {name: unexplained_total, description: "{{ doc('tieout_stage_ledger_unexplained_total') }}"}
      - {name: unexplained_removed, description: "{{ doc('tieout_stage_ledger_unexplained_removed') }}"}
      - {name: unexplained_added, description: "{{ doc('tieout_stage_ledger_unexplained_added') }}"}
      - {name: unexplained_changed, description: "{{ doc('tieout_stage_ledger_unexplained_changed') }}"}
      - {name: repeated_rows, description: "{{ doc('tieout_stage_ledger_repeated_rows') }}"}
      - {name: repeated_total, description: "{{ doc('tieout_stage_ledger_repeated_total') }}"}
      - {name: balanced, description: "{{ doc('tieout_stage_ledger_balanced') }}"}
      - {name: rule_counts, description: "{{ doc('tieout_stage_ledger_rule_counts') }}"}
      - {name: _stage, description: "{{ doc('tieout_private') }}"}
    data_tests:
      - tieout.conservation:
          name: weekly_sales__conservation
          arguments:
            outputs: ["ref('weekly_sales__audit_trail')"]
