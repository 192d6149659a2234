# More cases in the form of compare.yml.

- name: tolerances_on_doubles_include_their_bound
  columns: {id: integer, v: double, w: double}
  left: [[1, "1.00", "100"], [2, "1.00", "100"], [3, "1e300", "1e-9"], [4, "1.00", "100"], [5, "1e16", "0"]]
  right: [[1, "1.01", "99"], [2, "1.0100000001", "100"], [3, "1e300", "1.001e-9"], [4, "1.00", "98.99"], [5, "10000000000000002", "0"]]
  options: {key: id, fields: {v: {tolerance: 0.01}, w: {relative_tolerance: 0.01}}}
  outcomes: {left: {matched: 2, different: 3}, right: {matched: 2, different: 3}}
  field_diffs: [[2, v], [4, w], [5, v]]

- name: last_place_of_a_wide_decimal_counts
  columns: {id: integer, v: "decimal(38,10)", w: "decimal(38,10)"}
  left: [[1, "1", "100"], [2, "1", "100"], [3, "1", "100"]]
  right: [[1, "1.0000000001", "99"], [2, "1.0000000002", "100"], [3, "1", "98.9999999999"]]
  options: {key: id, fields: {v: {tolerance: 1.0e-10}, w: {relative_tolerance: 0.01}}, totals: [v]}
  outcomes: {left: {matched: 1, different: 2}, right: {matched: 1, different: 2}}
  field_diffs: [[2, v], [3, w]]

- name: time_tolerance_is_exact
  columns: {id: integer, v: timestamptz, d: date}
  left: [[1, "2026-03-01 10:00:00+00:00", "2026-03-01"], [2, "2026-03-01 10:00:00+00:00", "2026-03-01"]]
  right: [[1, "2026-03-01 12:00:02+02:00", "2026-03-02"], [2, "2026-03-01 10:00:02.000001+00:00", "2026-03-03"]]
  options: {key: id, fields: {v: {tolerance: 2 seconds}, d: {tolerance: 1 day}}}
  outcomes: {left: {matched: 1, different: 1}, right: {matched: 1, different: 1}}
  field_diffs: [[2, v], [2, d]]

- name: types_meet_without_rounding
  columns: {id: integer, v: "decimal(9,2)", d: date}
  right_columns: {id: bigint, v: "decimal(12,4)", d: timestamp}
  left: [[1, "1.00", "2026-03-01"], [2, "1.00", "2026-03-01"]]
  right: [[1, "1.0000", "2026-03-01 00:00:00"], [2, "1.0001", "2026-03-01 00:00:01"]]
  options: {key: id, totals: [v]}
  outcomes: {left: {matched: 1, different: 1}, right: {matched: 1, different: 1}}
  field_diffs: [[2, v], [2, d]]

- name: bigint_against_double
  columns: {id: integer, v: bigint}
  right_columns: {id: integer, v: double}
  left: [[1, "9007199254740993"]]
  right: [[1, "9007199254740992"]]
  options: {key: id}
  error: ["'v'", bigint, double, cast]

- name: any_case_beyond_ascii_and_masked_fields
  columns: {id: varchar, city: varchar, pin: varchar, o'clock "x": varchar}
  left: [[Ärger, Köln, "1234", a], [b, Graz, "1", "a\\b"]]
  right: [[ÄRGER, KÖLN, "1234", a], [b, Graz, "2", "a\\\\b"]]
  options: {key: id, fields: {id: {ignore_case: true}, city: {ignore_case: true}, pin: {sensitive: true}}, by: city}
  outcomes: {left: {matched: 1, different: 1}, right: {matched: 1, different: 1}}
  field_diffs: [[b, pin], [b, o'clock "x"]]

- name: totals_and_tolerances_at_the_ends_of_bigint
  columns: {id: integer, v: bigint}
  left: [[1, "9223372036854775807"], [2, "9223372036854775807"], [3, "-9223372036854775807"]]
  right: [[1, "9223372036854775807"], [2, "9223372036854775807"], [3, "9223372036854775807"]]
  options: {key: id, fields: {v: {tolerance: 5}}, totals: v}
  outcomes: {left: {matched: 2, different: 1}, right: {matched: 2, different: 1}}
  field_diffs: [[3, v]]
