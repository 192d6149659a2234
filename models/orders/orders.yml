sources:
  - name: shop
    description: An invented web shop. It exports in German notation and Berlin time, over a change of the clocks.
    tables:
      - name: orders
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
  - name: orders__b
    description: The warehouse's orders, one row for each line of its export.
  - name: orders__compared
    description: Holds the options and the join. Query the models below it instead.
  - name: orders__left_only
    description: One row for each order that only the shop has.
  - name: orders__right_only
    description: One row for each order that only the warehouse has.
  - name: orders__field_diffs
    description: One row for each differing field of an order.
  - name: orders__set_aside
    description: One row for each row that was not compared or failed a check, with the reason.
  - name: orders__summary
    description: One row for each side, outcome, reason and currency.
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
