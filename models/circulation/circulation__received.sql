-- Two invented nights of a library's loans and returns. `fate` stands in for the loader's rules.
with numbers as (
    select cast(n as bigint) as n from generate_series(1, 49210) as series (n)
)

select
    n as event_id,
    case when n <= 48210 then '2026-03-31' else '2026-03-30' end as batch_id,
    'patron' || cast(n % 997 as varchar) || '@example.org' as patron_email,
    case
        when n <= 11902 or n > 49000 then 'minor'
        when n between 20001 and 20015 then 'unknown item'
        when n between 48211 and 48213 then 'test terminal'
        else 'ordinary'
    end as fate
from numbers
