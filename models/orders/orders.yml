sources:
  - name: shop
    description: An invented web shop. It exports in German notation and Berlin time, over a change of the clocks.
    tables:
      - name: orders
        description: The shop's orders, in several files.
        config:
          meta:
            tieout:
              path: exports/orders/shop/orders_*.csv

  - name: warehouse
    description: An invented warehouse system. It exports minor units, status codes and UTC.
    tables:
      - name: orders
        description: On the bad night, eight orders never arrived.
        config:
          meta:
            tieout:
              path: "exports/orders/warehouse/orders{{ '_bad_night' if var('tieout_bad_night', false) else '' }}.csv"

models:
  - name: orders__a
    description: The shop's orders, one row for each line of its export.
    columns:
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: amount, description: "The order's total."}
      - {name: currency, description: "The order's currency."}
      - {name: status, description: "`paid`, `shipped` or `cancelled`."}
      - {name: paid_at, description: "When it was paid, in UTC."}
      - {name: city, description: "Where it ships to."}
      - {name: email, description: "The customer's address. It is sensitive, so the results mask it."}
      - {name: items, description: "The items ordered."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
      - {name: _outcome, description: "{{ doc('tieout_normalize_outcome') }}"}
      - {name: _reason, description: "{{ doc('tieout_normalize_reason') }}"}
      - {name: _detail, description: "{{ doc('tieout_normalize_detail') }}"}
  - name: orders__b
    description: The warehouse's orders, one row for each line of its export.
    columns:
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: amount, description: "The order's total."}
      - {name: currency, description: "The order's currency."}
      - {name: status, description: "`paid`, `shipped` or `cancelled`."}
      - {name: paid_at, description: "When it was paid, in UTC."}
      - {name: city, description: "Where it ships to."}
      - {name: email, description: "The customer's address. It is sensitive, so the results mask it."}
      - {name: units_picked, description: "The items that the warehouse picked."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
      - {name: _outcome, description: "{{ doc('tieout_normalize_outcome') }}"}
      - {name: _reason, description: "{{ doc('tieout_normalize_reason') }}"}
      - {name: _detail, description: "{{ doc('tieout_normalize_detail') }}"}
  - name: orders__compared
    description: Holds the options and the join. Query the models below it instead.
    columns:
      - {name: _inputs, description: "{{ doc('tieout_private') }}"}
      - {name: _row_count, description: "{{ doc('tieout_private') }}"}
      - {name: _left_outcome, description: "{{ doc('tieout_private') }}"}
      - {name: _left_reason, description: "{{ doc('tieout_private') }}"}
      - {name: _left_detail, description: "{{ doc('tieout_private') }}"}
      - {name: left__order_id, description: "{{ doc('tieout_private') }}"}
      - {name: left__amount, description: "{{ doc('tieout_private') }}"}
      - {name: left__currency, description: "{{ doc('tieout_private') }}"}
      - {name: left__status, description: "{{ doc('tieout_private') }}"}
      - {name: left__paid_at, description: "{{ doc('tieout_private') }}"}
      - {name: left__city, description: "{{ doc('tieout_private') }}"}
      - {name: left__email, description: "{{ doc('tieout_private') }}"}
      - {name: left__items, description: "{{ doc('tieout_private') }}"}
      - {name: left___file, description: "{{ doc('tieout_private') }}"}
      - {name: left___row, description: "{{ doc('tieout_private') }}"}
      - {name: left_by__currency, description: "{{ doc('tieout_private') }}"}
      - {name: _right_outcome, description: "{{ doc('tieout_private') }}"}
      - {name: _right_reason, description: "{{ doc('tieout_private') }}"}
      - {name: _right_detail, description: "{{ doc('tieout_private') }}"}
      - {name: right__order_id, description: "{{ doc('tieout_private') }}"}
      - {name: right__amount, description: "{{ doc('tieout_private') }}"}
      - {name: right__currency, description: "{{ doc('tieout_private') }}"}
      - {name: right__status, description: "{{ doc('tieout_private') }}"}
      - {name: right__paid_at, description: "{{ doc('tieout_private') }}"}
      - {name: right__city, description: "{{ doc('tieout_private') }}"}
      - {name: right__email, description: "{{ doc('tieout_private') }}"}
      - {name: right__units_picked, description: "{{ doc('tieout_private') }}"}
      - {name: right___file, description: "{{ doc('tieout_private') }}"}
      - {name: right___row, description: "{{ doc('tieout_private') }}"}
      - {name: right_by__currency, description: "{{ doc('tieout_private') }}"}
      - {name: pattern__email, description: "{{ doc('tieout_private') }}"}
      - {name: left_total__amount, description: "{{ doc('tieout_private') }}"}
      - {name: right_total__amount, description: "{{ doc('tieout_private') }}"}
  - name: orders__left_only
    description: One row for each order that only the shop has.
    columns:
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: amount, description: "The order's total."}
      - {name: currency, description: "The order's currency."}
      - {name: status, description: "`paid`, `shipped` or `cancelled`."}
      - {name: paid_at, description: "When it was paid, in UTC."}
      - {name: city, description: "Where it ships to."}
      - {name: email, description: "The customer's address. It is sensitive, so the results mask it."}
      - {name: items, description: "The items ordered."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
  - name: orders__right_only
    description: One row for each order that only the warehouse has.
    columns:
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: amount, description: "The order's total."}
      - {name: currency, description: "The order's currency."}
      - {name: status, description: "`paid`, `shipped` or `cancelled`."}
      - {name: paid_at, description: "When it was paid, in UTC."}
      - {name: city, description: "Where it ships to."}
      - {name: email, description: "The customer's address. It is sensitive, so the results mask it."}
      - {name: units_picked, description: "The items that the warehouse picked."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
  - name: orders__field_diffs
    description: One row for each differing field of an order.
    columns:
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: field, description: "{{ doc('tieout_field_diffs_field') }}"}
      - {name: left_value, description: "{{ doc('tieout_field_diffs_left_value') }}"}
      - {name: right_value, description: "{{ doc('tieout_field_diffs_right_value') }}"}
      - {name: delta, description: "{{ doc('tieout_field_diffs_delta') }}"}
      - {name: pattern, description: "{{ doc('tieout_field_diffs_pattern') }}"}
  - name: orders__set_aside
    description: One row for each row that was not compared or failed a check, with the reason.
    columns:
      - {name: _side, description: "{{ doc('tieout_side') }}"}
      - {name: _outcome, description: "{{ doc('tieout_set_aside_outcome') }}"}
      - {name: _reason, description: "{{ doc('tieout_set_aside_reason') }}"}
      - {name: _detail, description: "{{ doc('tieout_set_aside_detail') }}"}
      - {name: order_id, description: "The order's number, which is the key."}
      - {name: amount, description: "The order's total."}
      - {name: currency, description: "The order's currency."}
      - {name: status, description: "`paid`, `shipped` or `cancelled`."}
      - {name: paid_at, description: "When it was paid, in UTC."}
      - {name: city, description: "Where it ships to."}
      - {name: email, description: "The customer's address. It is sensitive, so the results mask it."}
      - {name: items, description: "The items ordered."}
      - {name: units_picked, description: "The items that the warehouse picked."}
      - {name: _file, description: "{{ doc('tieout_file') }}"}
      - {name: _row, description: "{{ doc('tieout_row') }}"}
  - name: orders__summary
    description: One row for each side, outcome, reason and currency.
    columns:
      - {name: side, description: "{{ doc('tieout_side') }}"}
      - {name: outcome, description: "{{ doc('tieout_summary_outcome') }}"}
      - {name: reason, description: "{{ doc('tieout_summary_reason') }}"}
      - {name: currency, description: "The order's currency."}
      - {name: row_count, description: "{{ doc('tieout_row_count') }}"}
      - {name: total_amount, description: "{{ doc('tieout_summary_total') }}"}
    data_tests:
      - tieout.count_parity:
          name: orders__count_parity
      - tieout.no_differences:
          name: orders__no_differences
          config:
            severity: warn # the differences in this example are planted
      - tieout.conservation:
          name: orders__conservation
          arguments:
            outputs:
              - ref('orders__left_only')
              - ref('orders__right_only')
              - ref('orders__field_diffs')
              - ref('orders__set_aside')
