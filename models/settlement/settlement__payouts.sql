{{ tieout.match(
    ref('settlement__batches'), ref('settlement__bank'),
    id='entry_id', date='booked_on', amount={'left': 'amount', 'right': 'net'}, currency='currency',
    where={'right': "counterparty = 'ADYEN'"},
    rules=[
        {'name': 'by reference', 'find': {'left': 'reference', 'in': 'description'}},
        {'name': 'amount and date', 'combine': 'left', 'within': '2 business days'},
    ],
    holidays=ref('holidays'),
    as_of=var('tieout_as_of', '2026-03-31')
) }}
