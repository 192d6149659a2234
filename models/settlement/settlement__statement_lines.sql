{{ tieout.statement_lines(
    sales=ref('settlement__sales'), payouts=ref('settlement__payouts'), receipts=ref('settlement__receipts')
) }}
