{% macro matches(matched=none) %}
    {%- do tieout._configure('matches') -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
with {{ tieout._members(record, matched) }}

select
    _match_id as match_id,
    _reason as {{ tieout._identifier('rule') }},
    _side as side,
    {{ tieout._list([record.id_item] + record.by_items, 1) }},
    _currency as currency,
    _amount as amount,
    _date as {{ tieout._identifier('date') }},
    _left_rows as left_rows,
    _right_rows as right_rows,
    {{ tieout._cast('_difference', record.total_type) }} as difference,
    {{ tieout._list(['_file', '_row'] + record.show_items, 1) }}
from members
    {%- endcall -%}
{% endmacro %}


{% macro write_offs(matched=none) %}
    {%- do tieout._configure('write_offs') -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
with {{ tieout._members(record, matched) }}

select
    _match_id as match_id,
    {{ tieout._list(['_reason as ' ~ tieout._identifier('rule')] + record.by_items, 1) }},
    _currency as currency,
    {{ tieout._cast('_difference', record.total_type) }} as amount,
    _base_currency as base_currency,
    {{ tieout._base_write_off(record) }} as base_amount
from members
where _member = 1 and _difference <> 0
    {%- endcall -%}
{% endmacro %}


{% macro exchange_differences(matched=none) %}
    {%- do tieout._configure('exchange_differences') -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
with {{ tieout._members(record, matched) }}

select
    {{ tieout._list(['_match_id as match_id'] + record.by_items, 1) }},
    _currency as currency,
    {{ tieout._cast('_left_amount', record.total_type) }} as amount,
    _base_currency as base_currency,
    {{ tieout._cast('_left_base', record.total_type) }} as left_base_amount,
    {{ tieout._cast('_right_base', record.total_type) }} as right_base_amount,
    {{ tieout._exchange_difference(record) }} as difference
from members
where _member = 1 and {{ tieout._exchange_difference(record) }} <> 0
    {%- endcall -%}
{% endmacro %}


{# The CTE `members`: every matched row, with the figures of its match. #}
{% macro _members(record, matched, cte='members') %}
    {%- set whole, in_order = 'over (partition by _match)', 'over (partition by _match order by _side, _n)' -%}
{{ cte }} as (
    select
        *,
        first_value(_side || ':' || {{ tieout._as_text('_id', record.id_type) }}) {{ in_order }} as _match_id,
        row_number() {{ in_order }} as _member,
        {%- for side in ('left', 'right') %}
        count(case when _side = '{{ side }}' then 1 end) {{ whole }} as _{{ side }}_rows,
        coalesce(sum(case when _side = '{{ side }}' then _amount end) {{ whole }}, 0) as _{{ side }}_amount,
        coalesce(sum(case when _side = '{{ side }}' then _base_amount end) {{ whole }}, 0) as _{{ side }}_base,
        {%- endfor %}
        sum(case when _side = 'left' then -_amount else _amount end) {{ whole }} as _difference,
        sum(case when _side = 'left' then -_base_amount else _base_amount end) {{ whole }} as _base_difference
    from {{ matched }}
    where _outcome = 'matched'
)
{%- endmacro %}


{# The part of a match's difference in the base currency that is a write-off, at the left side's rate. The rest is
   exchange. #}
{% macro _base_write_off(record) %}
    {% set at_rate = tieout._cast('_difference * {} / {}'.format(tieout._cast('_left_base', 'double'),
        tieout._cast('_left_amount', 'double')), tieout._decimal(34, 10)) %}
    {{ return(tieout._cast(tieout._case([
        ('_difference = 0', '0'),
        ('_left_amount = 0 or _right_rows = 0', '_base_difference'),
        ('_left_amount = _left_base', '_difference'),
    ], tieout._cast('round(' ~ at_rate ~ ', 2)', record.amount_type), none), record.total_type)) }}
{% endmacro %}


{% macro _exchange_difference(record) -%}
    {{ tieout._cast(tieout._less(record, '_base_difference', tieout._base_write_off(record)), record.total_type) }}
{%- endmacro %}
