{{ tieout.stage_ledger(key='order_id', total='amount', stages=[
    {'model': ref('weekly_sales__source')},
    {'model': ref('weekly_sales__drop_repeats'), 'drop_repeats': true},
    {'model': ref('weekly_sales__exclude_cancelled'), 'drop': {'cancelled': "status = 'cancelled'"}},
    {'model': ref('weekly_sales__add_region')},
    {'model': ref('weekly_sales__exclude_returned'), 'drop': {'returned': "status = 'returned'"}},
]) }}
