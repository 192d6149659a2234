-- Two invented nights of a library's loans and returns. `fate` stands in for the loader's rules.
with digits as (
    select listed.digit from (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) as listed (digit)
),

numbers as (
    select cast(1 + a.digit + 10 * b.digit + 100 * c.digit + 1000 * d.digit + 10000 * e.digit as bigint) as n
    from digits as a
    cross join digits as b
    cross join digits as c
    cross join digits as d
    cross join digits as e
)

select
    n as event_id,
    case when n <= 48210 then '2026-03-31' else '2026-03-30' end as batch_id,
    'patron' || cast(n % 997 as {{ dbt.type_string() | lower }}) || '@example.org' as patron_email,
    case
        when n <= 11902 or n > 49000 then 'minor'
        when n between 20001 and 20015 then 'unknown item'
        when n between 48211 and 48213 then 'test terminal'
        else 'ordinary'
    end as fate
from numbers
where n <= 49210
