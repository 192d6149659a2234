{{ tieout.compare(
    ref('orders__a'), ref('orders__b'),
    key=['order_id'],
    fields={
        'amount': {'tolerance': 0.01},
        'paid_at': {'tolerance': '2 seconds'},
        'email': {'sensitive': true},
    },
    ignore=['items', 'units_picked'],
    checks={'fully picked': 'b.units_picked = a.items'},
    totals=['amount'], by=['currency']
) }}
