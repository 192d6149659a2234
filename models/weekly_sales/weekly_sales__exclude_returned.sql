select * from {{ ref('weekly_sales__add_region') }}
where status <> 'returned'
