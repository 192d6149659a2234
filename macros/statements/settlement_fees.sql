{% macro fees(entries=none, rates=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'fees'}}) -%}
    {%- if not tieout._has_entries('entries', entries) -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('fees', kwargs, ['rates']) -%}
    {%- set money = tieout._decimal(38, 4) -%}
    {%- set contracted = tieout._cast(tieout._case(tieout._contracted_fees(rates), none, 2) if rates is not none
        else 'null', tieout._decimal(24, 4)) -%}

with charged as (
    select
        account,
        currency,
        kind,
        record_type,
        case when kind = 'fee' then 0 else gross end as gross,
        case when kind = 'fee' then -net else fee end as fee,
        {{ contracted }} as contracted_fee
    from {{ entries }}
    where _outcome is null and kind not in ('payout', 'transfer', 'reserve') and reported_on <= {{
        tieout._typed_literal(tieout._as_of()[:10], 'date') }}
)

select
    account,
    currency,
    kind,
    record_type,
    count(*) as row_count,
    {{ tieout._cast('sum(gross)', money) }} as gross,
    {{ tieout._cast('sum(fee)', money) }} as fee,
    {{ tieout._cast('sum(contracted_fee)', money) }} as contracted_fee,
    {{ tieout._cast('sum(fee - contracted_fee)', money) }} as overcharge,
    count(case when fee <> contracted_fee then 1 end) as rows_off_rate
from charged
group by account, currency, kind, record_type
{%- endmacro %}


{# A rate for one currency comes before one for all. #}
{% macro _contracted_fees(seed) %}
    {% set rates = tieout._decisions('rates', seed, model.name, ['record_type', 'percent', 'fixed'], ['currency']) %}
    {% set branches = {} %}
    {% for rate in (rates.rows | selectattr('currency') | list + rates.rows | rejectattr('currency') | list
        if rates else []) %}
        {% set place = seed.identifier ~ ', in the row for ' ~ rate.record_type ~ ', ' %}
        {% set figures = {} %}
        {% for name in ('percent', 'fixed') %}
            {% do figures.update({name: tieout._decimal_literal(rate[name] or 0)}) %}
            {% do tieout._expect(figures[name], place ~ name, rate[name], 'a number from 0 up') %}
        {% endfor %}
        {% set condition = 'record_type = ' ~ tieout._literal(rate.record_type)
            ~ (' and currency = ' ~ tieout._literal(rate.currency | upper) if rate.currency else '') %}
        {% do tieout._expect(condition not in branches, place ~ 'record_type', rate.record_type,
            'given once for each currency') %}
        {% set fee = 'abs(gross) * ' ~ figures.percent ~ ' * 0.01 + ' ~ figures.fixed %}
        {% set roundings = [] %}
        {% for places, codes in tieout._currencies().items() if places != 2 %}
            {% do roundings.append((tieout._matches('currency', codes.split() | join('|')),
                'round(' ~ fee ~ ', ' ~ places ~ ')')) %}
        {% endfor %}
        {% do branches.update({condition: tieout._case(roundings, 'round(' ~ fee ~ ', 2)', none)}) %}
    {% endfor %}
    {{ return(branches.items() | list) }}
{% endmacro %}
