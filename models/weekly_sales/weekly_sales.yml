sources:
  - name: weekly_sales
    description: Sixteen invented orders, one of them exported twice, and a list of stores.
    tables:
      - name: orders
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
  - name: weekly_sales__stores
    description: One row for each store.
  - name: weekly_sales__drop_repeats
    description: One row for each order.
  - name: weekly_sales__exclude_cancelled
    description: One row for each order that was not cancelled.
  - name: weekly_sales__add_region
    description: The same, with its store's region.
  - name: weekly_sales__exclude_returned
    description: One row for each order that counts as a sale.
  - name: weekly_sales__audit_trail
    description: One row for each row removed or added, and each value changed.
  - name: weekly_sales__ledger
    description: One row for each stage.
    data_tests:
      - tieout.conservation:
          name: weekly_sales__conservation
          arguments:
            outputs: ["ref('weekly_sales__audit_trail')"]
