{{ tieout.normalize(
    source('weekly_sales', 'orders'),
    columns={'order_id': {}, 'store': {}, 'status': {}, 'amount': {'type': 'decimal(18,2)'}}
) }}
