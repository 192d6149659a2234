{{ tieout.normalize(
    source('shop', 'orders'),
    columns={
        'order_id': {'from': 'Order No'},
        'amount': {'from': 'Total', 'type': 'decimal(18,2)', 'decimal_mark': ','},
        'currency': {},
        'status': {'map': {'PAID': 'paid', 'SHIPPED': 'shipped', 'VOID': 'cancelled'}},
        'paid_at': {'from': 'Paid At', 'type': 'timestamp', 'format': '%d.%m.%Y %H:%M:%S', 'timezone': 'Europe/Berlin'},
        'city': {},
        'email': {},
        'items': {'type': 'integer'},
    },
    drop={'test order': "order_id like 'TEST-%'"}
) }}
