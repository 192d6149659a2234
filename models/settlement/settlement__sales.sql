{{ tieout.match(
    ref('settlement__ledger'), ref('settlement__processor'),
    id='entry_id', date='booked_on', known_on={'right': 'reported_on'},
    amount='original_amount', currency='original_currency', base_amount='gross', base_currency='currency',
    where={'left': "kind <> 'cash_receipt'", 'right': "kind not in ('payout', 'transfer')"},
    rules=[
        {'name': 'by reference', 'on': ['reference', 'event_reference'], 'pick': 'oldest'},
        {'name': 'split capture', 'on': ['reference'], 'group': 'right'},
        {'name': 'rounding', 'on': ['reference'], 'tolerance': 0.05},
    ],
    due='2 business days', holidays=ref('holidays'), decisions=ref('match_decisions'),
    as_of=var('tieout_as_of', '2026-03-31')
) }}
