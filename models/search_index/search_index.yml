sources:
  - name: search_index
    description: >
      An invented document store and its search index, on three nights from 2026-03-01. Any other batch reads the first.
    tables:
      - name: store
        description: On the third night the listing is cut short.
        config:
          meta:
            tieout:
              path: >-
                exports/search_index/{{ var('tieout_as_of') if var('tieout_as_of', '') | string in ('2026-03-02', '2026-03-03')
                else '2026-03-01' }}/store.csv
      - name: index
        config:
          meta:
            tieout:
              path: >-
                exports/search_index/{{ var('tieout_as_of') if var('tieout_as_of', '') | string in ('2026-03-02', '2026-03-03')
                else '2026-03-01' }}/index.csv

models:
  - name: search_index__a
    description: The store's listing, one row for each document.
  - name: search_index__b
    description: The index, one row for each document.
  - name: search_index__compared
    description: Holds the options and the join. Query the models below it instead.
  - name: search_index__field_diffs
    description: One row for each differing field of a document.
  - name: search_index__breaks
    description: One row for each break, as it now stands.
  - name: search_index__repair_plan
    description: One row for each document to add, update, delete or process again.
  - name: search_index__withheld
    description: One row for each confirmed break that is not planned, with the reason.
  - name: search_index__coverage
    description: One row for each side, with the share of it that was verified and when.
  - name: search_index__summary
    description: One row for each side, outcome and reason.
    data_tests:
      - tieout.not_refused:
          name: search_index__not_refused
      - tieout.no_confirmed_breaks:
          name: search_index__no_confirmed_breaks
          arguments:
            breaks: ref('search_index__breaks')
      - tieout.conservation:
          name: search_index__conservation
