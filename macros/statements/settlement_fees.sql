{% macro fees(entries=none, rates=none) %}
    {%- do tieout._configure('fees') -%}
    {%- do tieout._options('fees', kwargs) if execute -%}
    {%- call(_) tieout._when_built(tieout._columns_of_entries, 'entries', entries) -%}

with charged as (
    select
        account,
        currency,
        kind,
        record_type,
        case when kind = 'fee' then 0 else gross end as gross,
        case when kind = 'fee' then -net else fee end as fee,
        {{ tieout._cast('null' if rates is none else tieout._contracted_fee(rates),
            'decimal(24,4)') }} as contracted_fee
    from {{ entries }}
    where
        _outcome is null and kind not in ('payout', 'transfer', 'reserve')
        and reported_on <= {{ tieout._typed_literal(tieout._as_of()[:10], 'date') }}
)

select
    account,
    currency,
    kind,
    record_type,
    count(*) as row_count,
    {%- for name in ('gross', 'fee', 'contracted_fee') %}
    {{ tieout._cast('sum(' ~ name ~ ')', 'decimal(38,4)') }} as {{ name }},
    {%- endfor %}
    {{ tieout._cast('sum(fee - contracted_fee)', 'decimal(38,4)') }} as overcharge,
    count(case when fee <> contracted_fee then 1 end) as rows_off_rate
from charged
group by account, currency, kind, record_type
    {%- endcall -%}
{%- endmacro %}


{# A rate for one currency comes before one for all. #}
{% macro _contracted_fee(seed) %}
    {% set rates = (tieout._decisions('rates', seed, model.name, ['record_type', 'percent', 'fixed'], ['currency'])
        or {}).get('rows', []) %}
    {% set branches = {} %}
    {% for rate in rates | selectattr('currency') | list + rates | rejectattr('currency') | list %}
        {% set place = seed.identifier ~ ', in the row for ' ~ rate.record_type ~ ', ' %}
        {% set percent, fixed = tieout._map(tieout._decimal_literal, [rate.percent or 0, rate.fixed or 0]) %}
        {% do tieout._expect(percent, place ~ 'percent', rate.percent, 'a number from 0 up') %}
        {% do tieout._expect(fixed, place ~ 'fixed', rate.fixed, 'a number from 0 up') %}
        {% set condition = 'record_type = ' ~ tieout._literal(rate.record_type)
            ~ (' and currency = ' ~ tieout._literal(rate.currency | upper) if rate.currency) %}
        {% do tieout._expect(condition not in branches, place ~ 'record_type', rate.record_type,
            'given once for each currency') %}
        {% do branches.update({condition: tieout._rounded_fee('abs(gross) * ' ~ percent ~ ' * 0.01 + ' ~ fixed)}) %}
    {% endfor %}
    {{ return(tieout._case(branches.items())) }}
{% endmacro %}


{% macro _rounded_fee(fee) -%}
    case {% for places, codes in tieout._currencies().items() if places != 2 -%}
    when {{ tieout._matches('currency', codes.split() | join('|')) }} then round({{ fee }}, {{ places }}) {% endfor -%}
    else round({{ fee }}, 2) end
{%- endmacro %}
