-- An inner join loses the orders of any store that the list lacks.
select
    orders.order_id,
    orders.store,
    orders.status,
    orders.amount,
    stores.region
from {{ ref('weekly_sales__exclude_cancelled') }} as orders
inner join {{ ref('weekly_sales__stores') }} as stores on orders.store = stores.store
