select distinct
    order_id,
    store,
    status,
    amount
from {{ ref('weekly_sales__source') }}
