select * from {{ ref('weekly_sales__drop_repeats') }}
where status <> 'cancelled'
