{% macro matches(matched=none) %}
    {%- set record = tieout._match_result('matches', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}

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
{%- endmacro %}


{% macro write_offs(matched=none) %}
    {%- set record = tieout._match_result('write_offs', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}

with {{ tieout._members(record, matched) }}

select
    {{ tieout._list(['_match_id as match_id', '_reason as ' ~ tieout._identifier('rule')] + record.by_items, 1) }},
    _currency as currency,
    {{ tieout._cast('_difference', record.total_type) }} as amount,
    _base_currency as base_currency,
    {{ tieout._base_write_off(record) }} as base_amount
from members
where _member = 1 and _difference <> 0
{%- endmacro %}


{% macro exchange_differences(matched=none) %}
    {%- set record = tieout._match_result('exchange_differences', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}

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
{%- endmacro %}


{% macro _exchange_difference(record) %}
    {{ return(tieout._cast(tieout._less(record, '_base_difference', tieout._base_write_off(record)),
        record.total_type)) }}
{% endmacro %}
