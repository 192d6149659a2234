select
    order_id,
    store,
    status,
    amount
from {{ ref('weekly_sales__drop_repeats') }}
where status <> 'cancelled'
