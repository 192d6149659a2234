# Amounts as people write them, with the decimal `mark` that is declared or that the file's other amounts show. The
# `value` is what normalize reads; with none, it rejects the cell. The readers in Python agree, except where a case says:
#   report      what the reader of a processor's report takes it for
#   side_file   false if a side file's {total:...} does not take it, which is an error
#   is_value    false if the search for a header does not take it for a number

- {text: "10", value: "10"}
- {text: "-3.25", value: "-3.25"}
- {text: "+3.25", value: "3.25"}
- {text: "-.5", value: "-0.5"}
- {text: "1.500", value: "1.5"}
- {text: "6.7E-03", value: "0.0067"}
# A spreadsheet that shortens a number so has lost its digits.
- {text: "1.2E+07", value: "12000000", report: null}

- {text: "1,234.50", value: "1234.5"}
- {text: "1,234,567", value: "1234567"}
- {text: "12,34,567.10", value: "1234567.1"}
- {text: "1 234.50", value: "1234.5"}
- {text: "1\u00a0234.50", value: "1234.5"}
- {text: "1\u202f234", value: "1234"}
- {text: "1'234.50", value: "1234.5"}
- {text: "1’234.50", value: "1234.5"}
- {text: "1,234"}
- {text: "1,234", mark: ".", value: "1234"}
- {text: "1,234", mark: ",", value: "1.234"}
- {text: "1.234", mark: ",", value: "1234"}
- {text: "1.234,5", mark: ",", value: "1234.5"}
- {text: "1 234,50 €", mark: ",", value: "1234.5"}
# A report has no decimal_mark, so each amount that has one reading is taken.
- {text: "10,50", report: "10.5"}
- {text: "10.50", mark: ",", report: "10.5"}

- {text: "(3.25)", value: "-3.25"}
- {text: "3.25-", value: "-3.25"}
- {text: "−3.25", value: "-3.25"}
- {text: "3.25−", value: "-3.25"}
- {text: "–3.25", value: "-3.25", report: null}
- {text: "3.25—", value: "-3.25", report: null}
- {text: "3.25－", value: "-3.25", report: null}
- {text: "3.25+", value: "3.25", report: null}

- {text: "$1,234.50", value: "1234.5"}
- {text: "-$5", value: "-5"}
- {text: "$-5", value: "-5", side_file: false}
- {text: "($ 5.00)", value: "-5", side_file: false}
- {text: "R$5.00", value: "5", side_file: false}
- {text: "CHF 1'234.50", value: "1234.5", side_file: false}
- {text: "kr 12,50", mark: ",", value: "12.5", side_file: false}
- {text: "-12,50 kr", mark: ",", value: "-12.5"}
- {text: "12,50 zł", mark: ",", value: "12.5"}
- {text: "12,50 Kč", mark: ",", value: "12.5"}
- {text: "USD 10", value: "10", report: null, side_file: false}
- {text: "10.50 EUR", value: "10.5", report: null}
- {text: "10EUR", value: "10", report: null, is_value: false}

# The accounting format's zero, which a column gets with `map`.
- {text: "$ -", report: "0"}
- {text: "12€50"}
- {text: "1$234"}
- {text: "INV 10"}
- {text: "8.50 DR"}
- {text: "(5"}
- {text: "(-5)"}
- {text: "-5-"}
- {text: "12 34"}
- {text: "1,2,3"}
- {text: "1_000"}
- {text: "0x10"}
- {text: "5%"}
- {text: "١٢"}
