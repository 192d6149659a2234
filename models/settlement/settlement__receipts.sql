{{ tieout.match(
    ref('settlement__ledger'), ref('settlement__bank'),
    id='entry_id', date='booked_on', amount={'left': 'gross', 'right': 'net'}, currency='currency', negate='left',
    where={'left': "kind = 'cash_receipt'", 'right': "counterparty = 'ADYEN'"},
    rules=[{'name': 'by reference', 'find': {'left': 'event_reference', 'in': 'description'}}],
    as_of=var('tieout_as_of', '2026-03-31')
) }}
