{# A report may have a row for each payout, or only name the payout on the rows that it paid. #}
{% macro payouts(entries=none) %}
    {%- do tieout._configure('payouts') -%}
    {%- call(_) tieout._when_built(tieout._columns_of_entries, 'entries', entries) -%}

with batched as (
    select
        *,
        count(case when {{ tieout._is_batch_payout() }} then 1 end)
            over (partition by account, batch, currency) as payout_rows
    from {{ entries }}
    where _outcome is null
)

select
    entry_id,
    account,
    batch,
    reference,
    booked_on,
    currency,
    -gross as amount
from batched
where kind = 'payout'

union all

select
    batch || ' ' || currency as entry_id,
    account,
    batch,
    batch as reference,
    max(paid_out_on) as booked_on,
    currency,
    sum(net) as amount
from batched
where payout_rows = 0 and batch is not null
group by account, batch, currency
having count(case when kind in ('transfer', 'payout') then 1 end) = 0 or sum(net) <> 0
    {%- endcall -%}
{%- endmacro %}


{# A payout that came back, or money paid in, is a row of a batch like any other, and not that batch's own payout. #}
{% macro _is_batch_payout(of='') -%}
    {{ of }}kind = 'payout' and not {{ tieout._matches('coalesce(lower(' ~ of ~ "record_type), '')",
        '.*(?:revers|return|fail|cancel|pay ?in|top.?up).*') }}
{%- endmacro %}
