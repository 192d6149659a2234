# For each type: [left, right, pattern, delta].

text:
  - ["a b", "a  b ", whitespace, null]
  - ["a", "a\u00a0", whitespace, null]
  - ["Köln", "KÖLN", case, null]
  - ["İzmir οδος", "izmir ΟΔΟΣ", case, null]
  - ["a", null, "null", null]
  - ["10.00", "10", number_format, null]
  - ["1,234.50", "1234,5", number_format, null]
  - ["007", "7", number_format, null]
  - ["3.25", "(3.25)", sign, null]
  - ["INV-1234", "INV-1324", transposed_digits, null]
  - ["Main Street 1", "Main Str", truncated, null]
  - ["03/04/2026", "04/03/2026", day_month_swap, null]
  - ["2026-03-01T10:00:00Z", "2026-03-01T12:00:00Z", time_zone, null]
  - ["red", "blue", other, null]
  - ["", "blue", other, null]
"decimal(12,3)":
  - ["10.456", "10.46", rounding, "0.004"]
  - ["10.01", "10.02", rounding, "0.01"]
  - ["10.459", "10.45", truncated, "-0.009"]
  - ["12.5", "-12.5", sign, "-25"]
  - ["12.5", "1250", scale, "1237.5"]
  - ["12500", "12.5", scale, "-12487.5"]
  - ["154.2", "145.2", transposed_digits, "-9"]
  - ["10", "17", other, "7"]
  - ["123", "321", other, "198"]
  - [null, "0", "null", null]
bigint:
  - ["-9223372036854775807", "9223372036854775807", sign, "18446744073709551614"]
double:
  - ["1.01", "1.03", other, "0.02"]
  - ["0.30000000000000004", "0.3", rounding, null]
  - ["0", "0.0001", rounding, "0.0001"]
  - ["5", "nan", other, null]
  - ["1e300", "1e200", other, null]
date:
  - ["2026-03-04", "2026-04-03", day_month_swap, "30"]
  - ["2026-03-12", "2026-03-21", other, "9"]
timestamp:
  - ["2026-03-01 10:00:00", "2026-03-01 15:30:00", time_zone, "19800"]
  - ["2026-03-01 10:00:00.123", "2026-03-01 10:00:00", truncated, "-0.123"]
  - ["2026-03-01 14:23:11", "2026-03-01 00:00:00", truncated, "-51791"]
  - ["2026-03-01 10:00:00.9", "2026-03-01 10:00:01", rounding, "0.1"]
  - ["2026-03-01 10:00:00", "2026-03-01 10:07:31", other, "451"]
boolean:
  - ["true", "false", other, null]
