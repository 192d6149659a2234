# What normalize makes of a text cell under given options. An answer is the value's text, null, or
# !reason for a rejected row.

- options: {type: "decimal(18,2)"}
  answers:
    "10": "10.00"
    "-3.25": "-3.25"
    " +.5 ": "0.50"
    "1.500": "1.50"
    "1,234.50": "1234.50"
    "1,234,567": "1234567.00"
    "12,34,567.10": "1234567.10"
    "1 234.50": "1234.50"
    "1'234.50": "1234.50"
    "(3.25)": "-3.25"
    "3.25-": "-3.25"
    "−3.25": "-3.25"
    "$1,234.50": "1234.50"
    "-$5": "-5.00"
    "$-5": "-5.00"
    "($ 5.00)": "-5.00"
    "5.00 €": "5.00"
    "–2.50": "-2.50"
    "2.50—": "-2.50"
    "‐ 2.50": "-2.50"
    "－2.50": "-2.50"
    "2.50+": "2.50"
    "USD 10": "10.00"
    "-1,234.50EUR": "-1234.50"
    "$10 USD": "10.00"
    "INV 10": "!not_a_number"
    "1.5 PCS": "!not_a_number"
    "–": "!not_a_number"
    "1–2.5": "!not_a_number"
    "~2.50": "!not_a_number"
    "2.5%": "!not_a_number"
    "8.50 DR": "!not_a_number"
    "USD 10,50": "!unclear_decimal_mark"
    "1.5e2": "150.00"
    "1050E-2": "10.50"
    "": null
    "  ": null
    "1.005": "!too_precise"
    "1e-3": "!too_precise"
    "1,234": "!unclear_decimal_mark"
    "10,50": "!unclear_decimal_mark"
    "1 234,567": "!unclear_decimal_mark"
    "99999999999999999": "!out_of_range"
    "1e999": "!out_of_range"
    "1_000": "!not_a_number"
    "0x10": "!not_a_number"
    "n/a": "!not_a_number"
    "nan": "!not_a_number"
    "(5": "!not_a_number"
    "-5-": "!not_a_number"
    "5%": "!not_a_number"
    "١٢": "!not_a_number"
    "5\n6": "!not_a_number"

- options: {type: "decimal(18,3)", decimal_mark: ","}
  answers:
    "1,234": "1.234"
    "1.234": "1234.000"
    "1.234,5": "1234.500"
    "1\u00a0234,50 €": "1234.500"
    "(0,5)": "-0.500"
    "1,5E-2": "0.015"
    "10.50": "!unclear_decimal_mark"

- options: {type: "decimal(18,3)", decimal_mark: "."}
  answers: {"1,234": "1234.000", "1.234": "1.234", "0,234": "!unclear_decimal_mark"}

- options: {type: "decimal(18,2)", negative: DR}
  answers:
    "8.50 DR": "-8.50"
    "1,200.00 CR": "1200.00"
    "8.50dr": "-8.50"
    "8.50 Dr.": "-8.50"
    "8.50 D": "-8.50"
    "8.50C": "8.50"
    "DR 8.50": "-8.50"
    "Dr. 8.50": "-8.50"
    "CR$8.50": "8.50"
    "£8.50 DR": "-8.50"
    "8.50 IDR": "8.50"
    "CRC 8.50": "8.50"
    "8.50 USD DR": "-8.50"
    "8.50": "8.50"
    "-8.50": "-8.50"
    "-8.50 DR": "!not_a_number"
    "(8.50) CR": "!not_a_number"
    "DR 8.50 CR": "!not_a_number"
    "DR": "!not_a_number"
    "8,50 DR": "!unclear_decimal_mark"

- options: {type: integer, negative: CR}
  answers: {"8 CR": "-8", "8 DR": "8"}

- options: {type: "decimal(12,10)"}
  answers: {"0": "0.0000000000", "-2e-10": "-0.0000000002"}

- options: {type: "decimal(2,2)"}
  answers: {"-.5": "-0.50", "1": "!out_of_range"}

- options: {type: integer, null_if: [n/a, "-"]}
  answers:
    "17850.0": "17850"
    "007": "7"
    "1.2e3": "1200"
    "-2147483648": "-2147483648"
    " n/a ": null
    "-": null
    "1.5": "!too_precise"
    "2147483648": "!out_of_range"

- options: {type: bigint}
  answers: {"9007199254740993.0": "9007199254740993", "9223372036854775808": "!out_of_range"}

- options: {type: double}
  answers:
    "0.1": "0.1"
    "0": "0.0"
    "0.30000000000000004": "0.30000000000000004"
    "1,200.0": "1200.0"
    "1E-7": "1e-07"
    "1.5e20": "1.5e+20"
    "NaN": "nan"
    "-inf": "-inf"
    "9007199254740992": "9007199254740992.0"
    "9007199254740993": "!too_precise"
    "9.007199254740993e15": "!too_precise"
    "900719925474099.21": "!too_precise"
    "0.10000000000000001": "0.1"
    "0.1000000000000000000001": "!too_precise"
    "1e999": "!out_of_range"
    "1e-999": "!out_of_range"

- options: {type: "decimal(18,2)", minor_units: 2}
  answers: {"1050": "10.50", "-5": "-0.05", "0": "0.00", "10.5": "!too_precise"}

- options: {type: "decimal(18,3)", minor_units: KWD}
  answers: {"1050": "1.050"}

- options: {type: boolean}
  answers: {"true": "true", "Yes": "true", " Y": "true", "1": "true", "no": "false", "N": "false", "0": "false", "maybe": "!not_a_boolean"}

- options: {type: date}
  answers:
    "2026-03-04": "2026-03-04"
    "2026/3/4": "2026-03-04"
    "2026-03-04 00:00:00": "2026-03-04"
    "4 Mar 2026": "2026-03-04"
    "04-SEPT-2026": "2026-09-04"
    "December 25th, 2026": "2026-12-25"
    "2024-02-29": "2024-02-29"
    "2000-02-29": "2000-02-29"
    "0001-01-01": "0001-01-01"
    "9999-12-31": "9999-12-31"
    "1900-02-29": "!not_a_date"
    "2026-02-30": "!not_a_date"
    "31 Apr 2026": "!not_a_date"
    "0000-00-00": "!not_a_date"
    "epoch": "!not_a_date"
    "2026-03-04 10:00:00": "!too_precise"
    "03/04/2026": "!unclear_date_order"
    "25/04/2026": "!unclear_date_order"

- options: {type: date, format: "%d/%m/%Y"}
  answers: {"03/04/2026": "2026-04-03", "3/4/2026": "2026-04-03", "2026-04-03": "2026-04-03", "04/25/2026": "!unclear_date_order", "3/4/26": "!unclear_date_order"}

- options: {type: timestamp, format: ["%m/%d/%y", "%Y%m%d%H%M%S"]}
  answers:
    "3/4/26 12:05 AM": "2026-03-04 00:05:00"
    "3/4/69 12:05:09 pm": "1969-03-04 12:05:09"
    "3/4/26 1:05 PM": "2026-03-04 13:05:00"
    "20260304010509": "2026-03-04 01:05:09"
    "3/4/26 13:05 PM": "!not_a_date"

- options: {type: timestamp}
  answers:
    "2026-03-01 10:00": "2026-03-01 10:00:00"
    "2026-03-01T00:30:00+02:00": "2026-02-28 22:30:00"
    "2026-03-01 10:00:00 -0330": "2026-03-01 13:30:00"
    "2026-03-01T10:00:00.250Z": "2026-03-01 10:00:00.25"
    "2026-03-01 10:00:00.1234560": "2026-03-01 10:00:00.123456"
    "2026-03-01 10:00:00.1234567": "!too_precise"
    "2026-03-01 24:00:00": "!not_a_date"

- options: {type: timestamp, timezone: Europe/Berlin}
  answers:
    "2026-01-15 12:00:00": "2026-01-15 11:00:00"
    "2026-03-29 01:59:59": "2026-03-29 00:59:59"
    "2026-03-29 03:00:00": "2026-03-29 01:00:00"
    "2026-03-30 02:30:00": "2026-03-30 00:30:00"
    "2026-10-25 03:00:00": "2026-10-25 02:00:00"
    "2026-10-25 02:30:00+02:00": "2026-10-25 00:30:00"
    "2026-07-01T12:00:00Z": "2026-07-01 12:00:00"
    "2026-03-29 02:30:00": "!missing_hour"
    "2026-10-25 02:30:00": "!repeated_hour"

- options: {type: timestamptz, timezone: America/New_York, repeated_hour: later}
  answers: {"2026-11-01 01:30:00": "2026-11-01 06:30:00+00", "2026-03-08 02:30:00": "!missing_hour"}

- options: {type: timestamptz}
  answers: {"2026-03-01 10:00:00+05:45": "2026-03-01 04:15:00+00", "2026-03-01 10:00:00": "!no_time_zone"}

- options: {}
  answers: {"007": "007", " a ": " a ", "": null, "NULL": "NULL"}

- options: {trim: true, map: {"it's": "a \\ \"b\"", "${HOME}": "%s", "x": null, "": "none"}}
  answers: {" it's\t": "a \\ \"b\"", "${HOME}": "%s", "x": null, " ": "none", "\u00a0other ": "other"}

- options: {type: "decimal(9,2)", strict: true, null_if: n/a}
  answers: {"1234": "1234.00", "1.5": "1.50", "-0.50": "-0.50", n/a: null, "1.005": "!too_precise", "01234": "!not_as_typed",
    " 1": "!not_as_typed", "+1": "!not_as_typed", "1,234.50": "!not_as_typed", "$5": "!not_as_typed", "1e3": "!not_as_typed",
    "": "!not_as_typed", "-0": "!not_as_typed"}

- options: {like: "decimal(9,2)"}
  answers: {"1.5": "1.50", "01.50": "01.50", "": "", "1.005": "!too_precise"}

- options: {like: boolean}
  answers: {"1": "true", "false": "false", "yes": "yes", " ": " "}

- options: {type: date, strict: true}
  answers: {"2026-03-01": "2026-03-01", "2026-03-01 00:00:00": "2026-03-01", "": "!not_as_typed", "2026-03-01 ": "!not_as_typed"}

- options: {strict: true}
  answers: {"Alex's": "Alex's", "x'61'": "'x'61'", "'x'61'": "''x'61'"}
