{{ tieout.settlement_statement(ref('settlement__statement_lines')) }}
