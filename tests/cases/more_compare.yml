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
  left: [[1, "9007199254740993"], [2, "9007199254740992"], [3, "1152921504606846976"], [4, "9223372036854775807"], [5, "1"],
    [6, "0"], [7, null], [8, "-9223372036854775808"], [9, "5"]]
  right: [[1, "9007199254740992"], [2, "9007199254740992"], [3, "1152921504606846976"], [4, "9223372036854775808"], [5, "1.5"],
    [6, "-0.0"], [7, null], [8, "-9223372036854775808"], [9, "NaN"]]
  options: {key: id}
  outcomes: {left: {matched: 5, different: 4}, right: {matched: 5, different: 4}}
  field_diffs: [[1, v], [4, v], [5, v], [9, v]]

- name: a_tolerance_never_rounds_a_bigint_to_a_double
  columns: {id: integer, v: bigint}
  right_columns: {id: integer, v: double}
  left: [[1, "9007199254740993"], [2, "1"], [3, "1"]]
  right: [[1, "9007199254740992"], [2, "1.5"], [3, "1.51"]]
  options: {key: id, fields: {v: {tolerance: 0.5}}}
  outcomes: {left: {matched: 1, different: 2}, right: {matched: 1, different: 2}}
  field_diffs: [[1, v], [3, v]]

- name: decimals_that_no_one_type_holds
  columns: {id: integer, v: "decimal(38,2)", w: "decimal(38,2)", x: "decimal(38,30)"}
  right_columns: {id: integer, v: "decimal(38,1)", w: "decimal(38,1)", x: bigint}
  left: [[1, "10.50", "1.04", "100"], [2, "10.54", "1.06", "0"], [3, "1", "1", "0.000000000000000000000000000001"], [4, null, "0", "1"]]
  right: [[1, "10.5", "1.0", "100"], [2, "10.5", "1.0", "0"], [3, "9999999999999999999999999999999999999.9", "1", "0"], [4, null, "0", "1"]]
  options: {key: id, fields: {w: {tolerance: 0.05}}, totals: w}
  outcomes: {left: {matched: 2, different: 2}, right: {matched: 2, different: 2}}
  field_diffs: [[2, v], [2, w], [3, v], [3, x]]

- name: keys_that_no_one_type_holds
  columns: {id: "decimal(38,2)", v: varchar}
  right_columns: {id: "decimal(38,0)", v: varchar}
  left: [["100", a], ["0", a], ["40.5", a]]
  right: [["100", a], ["0", a], ["41", a], ["1", a]]
  options: {key: id}
  outcomes: {left: {matched: 2, left_only: 1}, right: {matched: 2, right_only: 2}}

- name: decimal_against_double
  columns: {id: integer, v: "decimal(9,2)"}
  right_columns: {id: integer, v: double}
  left: [[1, "0.10"]]
  right: [[1, "0.1"]]
  options: {key: id}
  error: ["'v'", decimal, double, cast]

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
