# Ledgers of two stages over (id text, note text, amount decimal(9,2)), with key id and total amount.
# `ledger` is the second stage's [by_rule, rows_lost, unexplained, unexplained_total, balanced], and
# `trail` its [action, reason, id, field, old_value, new_value].
ledgers:
  - name: an_undeclared_fan_out_is_negative
    before: [[a, x, "1"], [b, x, "2"]]
    after: [[a, x, "1"], [b, x, "2"], [b, x, "2"]]
    ledger: [0, -1, -1, "-2.00", false]
    trail: [[added, unexplained, b]]

  - name: a_declared_fan_out_is_held_to_its_rule
    before: [[a, "0", "1"], [b, "3", "2"], [c, "2", "4"]]
    after: [[b, "3", "2"], [b, "3", "2"], [b, "3", "2"], [c, "2", "4"]]
    stage: {fan_out: {parcels: cast(note as integer)}}
    ledger: [-2, -1, 1, "4.00", false]
    trail: [[removed, parcels, a], [added, parcels, b], [added, parcels, b], [added, parcels, c], [removed, unexplained, c]]

  - name: a_row_that_meets_two_rules_counts_once
    before: [[a, it's, "1"], [a, it's, "1"], [b, null, "2"], [" ", y, "3"]]
    after: [[b, null, "2"], [" ", y, "3"]]
    stage: {drop_repeats: true, drop: {a's: id = 'a', small: amount < 2 or note = 'z'}}
    ledger: [2, 2, 0, "0.00", true]
    trail: [[removed, repeat, a], [removed, a's, a]]

  - name: one_lost_and_one_gained
    before: [[a, x, "1"], [null, x, "5"]]
    after: [[b, x, "1"], [null, y, "5"]]
    ledger: [0, 0, 0, "0.00", false]
    trail: [[removed, unexplained, a], [added, unexplained, b], [removed, unexplained, null], [added, unexplained, null]]

  - name: the_wrong_row_was_dropped
    before: [[a, x, "1"], [b, y, "1"]]
    after: [[a, x, "1"]]
    stage: {drop: {x: note = 'x'}}
    ledger: [1, 1, 0, "0.00", false]
    trail: [[removed, x, a], [added, unexplained, a], [removed, unexplained, b]]

  - name: a_total_changes_while_the_rows_stay
    before: [[a, x, "1"], [b, x, "2"]]
    after: [[a, X, "1.50"], [b, x, "2"]]
    stage: {changes: {note: upper case}}
    ledger: [0, 0, 0, "-0.50", false]
    trail: [[changed, unexplained, a, amount, "1.00", "1.50"], [changed, upper case, a, note, x, X]]

  - name: declared_changes_are_listed_and_pass
    before: [[a, x, "1"], [a, y, "9"], [b, z, null]]
    after: [[A, x, "8"], [A, y, "2"], [b, z, "0"]]
    stage: {changes: {amount: converted, id: upper case}}
    ledger: [0, 0, 0, "0.00", true]
    trail:
      - [changed, converted, a, amount, "1.00", "8.00"]
      - [changed, converted, a, amount, "9.00", "2.00"]
      - [changed, converted, b, amount, null, "0.00"]
      - [changed, upper case, a, id, a, A]
      - [changed, upper case, a, id, a, A]

# One call of dispositions over all these batches. A dropped record is [id, reason], and `problems` are [id, problem].
batches:
  sound: {received: [1, 2, 3, 4, 4], committed: [1, 4], quarantined: [2], dropped: [[3, 'a "test"'], [4, twice]], problems: []}
  no_exit: {received: [1, 2], committed: [1], problems: [[2, no_exit]]}
  two_exits_hide_none: {received: [1, 2], committed: [1], quarantined: [1], problems: [[1, several_exits], [2, no_exit]]}
  never_received: {committed: [7], problems: [[7, never_received]]}
  no_reason: {received: [1, 2], dropped: [[1, null], [2, " "]], problems: [[1, no_reason], [2, no_reason]]}
  no_key: {received: [null], committed: [null], problems: [[null, no_key]]}
