{# What a built match model recorded of its call, for the models below it; none while dbt parses or compiles. #}
{% macro _match_result(kind, matched) %}
    {% do config(materialized='table', meta={'tieout': {'kind': kind}}) %}
    {{ return(tieout._match_record(matched) if execute else none) }}
{% endmacro %}


{% macro _match_record(matched, node=none) %}
    {% set records = tieout._recorded(matched, node, 'match', '_inputs') %}
    {% if records is none %}
        {{ return(none) }}
    {% elif not records %}
        {% do tieout._fail(matched.identifier ~ ' has lost the row that describes its inputs. Build it again.') %}
    {% endif %}
    {% set record = dict({'has_text': false, 'show': [], 'carried': none, 'opening': {}, 'numbered': [],
        'is_month': false, 'has_refusals': false}, **records[0]) %}
    {% set by = tieout._numbered_names('_by_', record.by) %}
    {{ return(dict(record, block=['_currency', '_base_currency'] + by, by_aliases=by,
        by_items=tieout._named(by, tieout._identifiers(record.by | map(attribute='name'))),
        show_items=tieout._named(tieout._numbered_names('_show_', record.show), tieout._identifiers(record.show)),
        id_item=tieout._aliased('_id', record.id.name), total_type=tieout._decimal(38, record.amount_type.scale))) }}
{% endmacro %}


{# The CTE `members`: every matched row, with the figures of its match. #}
{% macro _members(record, matched, cte='members') %}
    {%- set whole = 'over (partition by _match)' -%}
    {%- set id = tieout._as_text('_id', record.id_type) -%}
{{ cte }} as (
    select
        *,
        first_value(_side || ':' || {{ id }}) over (partition by _match order by _side, _n) as _match_id,
        row_number() over (partition by _match order by _side, _n) as _member,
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
    {% set at_rate = tieout._cast('round(' ~ tieout._cast('_difference * ' ~ tieout._cast('_left_base', 'double')
        ~ ' / ' ~ tieout._cast('_left_amount', 'double'), tieout._decimal(34, 10)) ~ ', 2)', record.amount_type) %}
    {{ return(tieout._cast(tieout._case([
        ('_difference = 0', '0'),
        ('_left_amount = 0 or _right_rows = 0', '_base_difference'),
        ('_left_amount = _left_base', '_difference'),
    ], at_rate, none), record.total_type)) }}
{% endmacro %}
