{# A report may have a row for each payout, or only name the payout on the rows that it paid. #}
{% macro payouts(entries=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'payouts'}}) -%}
    {%- if not tieout._has_entries('entries', entries) -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}

with batched as (
    select
        *,
        count(case when {{ tieout._is_batch_payout('kind',
            'record_type') }} then 1 end) over (partition by account, batch, currency) as payout_rows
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
{%- endmacro %}


{# Whether a model made by tieout.entries is there to be read. #}
{% macro _has_entries(place, entries) %}
    {% if not execute %}
        {{ return(false) }}
    {% endif %}
    {% do tieout._check_relation(place, entries) %}
    {% set columns = tieout._columns_of(entries) %}
    {% do tieout._not_built(entries) if not columns %}
    {% for name in ('entry_id', 'kind', 'batch', 'gross', 'fee', 'net', '_outcome') if columns %}
        {% do tieout._expect(tieout._find_column(columns, name), place, entries.identifier,
            'a model made by tieout.entries') %}
    {% endfor %}
    {{ return(columns != []) }}
{% endmacro %}


{# A payout that came back, or money paid in, is a row of a batch like any other, and not that batch's own payout. #}
{% macro _is_batch_payout(kind, record_type) %}
    {{ return(kind ~ " = 'payout' and not "
        ~ tieout._matches('coalesce(lower(' ~ record_type ~ "), '')",
            '.*(?:revers|return|fail|cancel|pay ?in|top.?up).*')) }}
{% endmacro %}
