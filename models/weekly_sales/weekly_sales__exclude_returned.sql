select
    order_id,
    store,
    status,
    amount,
    region
from {{ ref('weekly_sales__add_region') }}
where status <> 'returned'
