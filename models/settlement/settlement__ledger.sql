{{ tieout.normalize(
    source('settlement', 'ledger'),
    columns={
        'entry_id': {'from': 'id'},
        'booked_on': {'from': 'posted_on', 'type': 'date'},
        'kind': {},
        'reference': {'from': 'order_ref'},
        'event_reference': {'from': 'event_ref'},
        'original_currency': {'from': 'currency'},
        'original_amount': {'from': 'amount', 'type': 'decimal(18,4)'},
        'currency': {'sql': "'EUR'", 'type': 'text'},
        'gross': {'from': 'amount_eur', 'type': 'decimal(18,4)'},
    }
) }}
