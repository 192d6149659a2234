{{ tieout.normalize(
    source('warehouse', 'orders'),
    columns={
        'order_id': {'from': 'order_ref'},
        'amount': {'from': 'amount_minor', 'type': 'decimal(18,2)', 'minor_units': 'currency'},
        'currency': {'from': 'ccy'},
        'status': {'from': 'state_code', 'map': {'20': 'paid', '30': 'shipped', '90': 'cancelled'}},
        'paid_at': {'from': 'paid_utc', 'type': 'timestamp'},
        'city': {'from': 'ship_city'},
        'email': {'from': 'contact'},
        'units_picked': {'type': 'integer'},
    }
) }}
