{# YAML, which dbt parses as one token. A group is one column. A case is the left cell, any right one, and the answer.
   `see` names the expressions on which it depends. #}
{% macro _model_cases() %}
compare:
- capability: 'compare: NULL, NaN and floats'
  type: double
  see: exact type_sql
  cases:
  - [null, null, matched]
  - [null, '0', different]
  - [NaN, NaN, matched]
  - [NaN, null, different]
  - [NaN, Infinity, different]
  - ['0.3', '0.30000000000000004', different]
- capability: 'compare: empty text, spaces, case and accents'
  see: exact type_sql
  cases: &texts
  - ['é\''', 'é\''', matched]
  - ['', null, different]
  - ['', ' ', different]
  - [a, 'a ', different]
  - [a, A, different]
  - [e, é, different]
  - [é, "e\u0301", different]
  - ['007', '7', different]
- capability: 'compare: empty text, spaces, case and accents'
  collated: true
  options: {trim: true, ignore_case: true}
  see: lower_case exact
  cases: [[" Ä\t", ä, matched], [ä, a, different], [a b, ab, different]]
- {capability: 'compare: collated columns', collated: only, see: exact, cases: *texts}
- capability: 'compare: keys'
  is_key: true
  collated: true
  see: exact joins
  cases:
  - [a, A, left_only]
  - [b, 'b ', left_only]
  - [e, é, left_only]
  - ['', null, left_only]
  - [x, x, duplicate_key]
  - [x, x, duplicate_key]
  - [X, X, matched]
- capability: 'compare: large numbers'
  type: decimal(38,10)
  see: exact type_sql
  cases:
  - ['9999999999999999999999999999.9999999999', '9999999999999999999999999999.9999999998', different]
  - ['1.5', '1.50', matched]
- capability: 'compare: large numbers'
  type: bigint
  see: exact type_sql
  cases: [['9007199254740993', '9007199254740992', different]]
- capability: 'compare: times and zones'
  type: timestamptz
  see: exact type_sql
  cases:
  - ['2026-10-25 02:30:00+02:00', '2026-10-25 00:30:00+00:00', matched]
  - ['2026-10-25 02:30:00+02:00', '2026-10-25 02:30:00+01:00', different]
  - ['2026-03-04 10:00:00.000001+00:00', '2026-03-04 10:00:00+00:00', different]
- capability: 'compare: tolerances at their bounds'
  type: decimal(30,10)
  options: {tolerance: 0.01}
  see: type_sql
  cases:
  - ['10000000000000000.01', '10000000000000000', matched]
  - ['10000000000000000.0100000001', '10000000000000000', different]
  - ['0', null, different]
- capability: 'compare: tolerances at their bounds'
  type: double
  options: {tolerance: 0.01, relative_tolerance: 0.001}
  see: type_sql float_text
  cases:
  - ['1.01', '1', matched]
  - ['1.0100000000000002', '1', different]
  - ['999', '1000', matched]
  - ['998.9999999', '1000', different]
  - ['5', NaN, different]
  - ['5', Infinity, different]
- capability: 'compare: tolerances at their bounds'
  type: timestamp
  options: {tolerance: 2 seconds}
  see: seconds type_sql
  cases:
  - ['2026-03-29 01:59:59', '2026-03-29 02:00:01', matched]
  - ['2026-03-29 01:59:59', '2026-03-29 02:00:01.000001', different]
- {capability: 'compare: other types', type: boolean, see: exact, cases: [['false', null, different]]}
- {capability: 'compare: other types', type: blob, see: exact, cases: [[a, A, different], [a, a, matched]]}
- capability: 'compare: other types'
  type: time
  see: type_sql lacks
  cases: [['10:00:00.000001', '10:00:00', different]]
- capability: 'compare: other types'
  type: uuid
  see: type_sql lacks
  cases: [[00000000-0000-0000-0000-00000000000a, 00000000-0000-0000-0000-00000000000b, different]]
- capability: 'compare: JSON'
  type: json
  see: sorted_json lacks
  cases:
  - ['{"a": 1, "b": [2]}', '{"b":[2],"a":1}', matched]
  - ['[1, 2]', '[2, 1]', different]
  - ['[0.10000000000000000001]', '[0.1]', different]
normalize:
- capability: 'normalize: numbers'
  type: decimal(38,2)
  see: try_cast matches replace_all decimal_text
  cases:
  - ['(1,234.50)', '-1234.50']
  - ['123456789012345678901234567890123456.78', '123456789012345678901234567890123456.78']
  - ['1.005', '!too_precise']
  - ['1_000', '!not_a_number']
  - ['1234567890123456789012345678901234567', '!out_of_range']
  - [' ', null]
- capability: 'normalize: numbers'
  type: double
  see: try_cast float_text
  cases: [[1E-7, 1e-07], [NaN, nan], ['9007199254740993', '!too_precise'], [1e999, '!out_of_range']]
- capability: 'normalize: times and zones'
  type: timestamptz
  options: {timezone: Europe/Berlin}
  see: rezone instant utc_clock try_cast
  cases:
  - ['2026-07-01 12:00:00.25', '2026-07-01 10:00:00.25+00']
  - ['2026-07-01T12:00:00-03:30', '2026-07-01 15:30:00+00']
  - ['2026-03-29 02:30:00', '!missing_hour']
  - ['2026-10-25 02:30:00', '!repeated_hour']
  - ['2026-02-30 00:00:00', '!not_a_date']
- {capability: 'normalize: JSON', type: json, see: try_cast lacks, cases: [['[1]', '[1]'], ['[1', '!not_json']]}
match:
- capability: match
  see: exact days_between
  rules:
  - {name: near, 'on': [code], tolerance: 0.05, within: 2 days}
  - {name: group, 'on': [code], group: left}
  cases:
  - [a|1.00|2026-02-28, a|1.05|2026-03-02, near]
  - [b|1.00|2026-02-28, b|1.06|2026-02-28, settled_over]
  - [c|2.00|2026-02-28, c|2.01|2026-03-03, settled_over]
  - [d|3.00|2026-02-28, D|3.00|2026-02-28, overdue]
  - [e|0.10|2026-02-28, e|0.30|2026-02-28, group]
  - [e|0.20|2026-02-28, null, group]
{% endmacro %}
