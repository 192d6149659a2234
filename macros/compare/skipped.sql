{# Rows outside the slice go round the join and are only counted, from the few columns that a count needs. #}

{% macro _skipped_rows(spec) %}
    {%- for side in ('left', 'right') if spec.batch.slice -%},

{{ side }}_skipped as (
    select
        {{ tieout._list(tieout._skipped_pair(spec, side)) }},
        {{ tieout._cast("'not_checked'", 'text') }} as _{{ side }}_outcome,
        false as _took_tolerance
    from {{ side }}_placed
    where _skipped is not null
)
    {%- endfor -%}
{% endmacro %}


{# One side's rows of the compared table. #}
{% macro _skipped_tally(spec, side) %}
    {%- set items, groups = ['null as _inputs', 'count(*) as _row_count'], [] -%}
    {%- for column in tieout._evidence_columns(spec) -%}
        {%- do groups.append(column.sql) if column.splits == side -%}
        {%- do items.extend(tieout._named([column.sql if column.splits == side else 'null'], [column.name])) -%}
    {%- endfor -%}
    {%- for amount in tieout._amount_columns(spec) -%}
        {%- do items.append((tieout._cast('sum(' ~ amount.sql ~ ')', amount.type) if amount.side == side else 'null')
            ~ ' as ' ~ amount.name) -%}
    {%- endfor -%}
select
    {{ tieout._list(items, 1) }}
from {{ side }}_skipped
group by
    {{ tieout._list(groups, 1) }}
{%- endmacro %}


{# A row outside the slice, in the shape of a pair. #}
{% macro _skipped_pair(spec, own) %}
    {% set items = [] %}
    {% for side in ('left', 'right') %}
        {% do items.append(('true' if side == own else 'false') ~ ' as _in_' ~ side) %}
        {% do items.extend(tieout._named(
            ["'not_checked'", '_skipped', tieout._only_currency_notes('_detail')] if side == own else ['null'] * 3,
            tieout._each('_' ~ side ~ '_early_@', ['outcome', 'reason', 'detail']))) %}
        {% for column in tieout._row_columns(spec, side) %}
            {% do items.append((tieout._value(column, side) if side == own else 'null') ~ ' as '
                ~ tieout._stored(column, side)) %}
        {% endfor %}
    {% endfor %}
    {{ return(items + ['null as _failed_check']) }}
{% endmacro %}
