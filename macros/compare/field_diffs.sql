{% macro field_diffs(compared=none) %}
    {%- call(spec) tieout._result('field_diffs', compared) -%}
{{ tieout._field_differences(spec, compared, tieout._differing_fields(spec, compared)) }}
    {%- endcall -%}
{% endmacro %}


{# Most fields of a wide table never differ, and are spared a select. #}
{% macro _differing_fields(spec, compared) %}
    {% set counts = spec.paired_fields
        and run_query('select ' ~ tieout._difference_counts(spec) | join(', ') ~ ' from ' ~ compared).rows[0] %}
    {{ return(zip(spec.paired_fields, counts) | selectattr(1) | map('first') | list) }}
{% endmacro %}


{# `extras` are further columns: for each field, their SQL by name. With no field, the table still has its columns. #}
{% macro _field_differences(spec, compared, fields, extras=[]) %}
    {%- set keys, rows = tieout._identifiers(tieout._names_of(spec.key)), [] -%}
    {%- set shown, scale = tieout._map(tieout._shown_key, spec.key), tieout._delta_scale(spec) -%}
    {%- set names, more = ['field', 'left_value', 'right_value', 'delta'], (extras or [{}])[0] | list -%}
    {%- for field in fields or [none] -%}
        {%- do rows.append(shown + tieout._difference(field, scale)
            + (extras[loop.index0].values() | list if extras else [])
            + [tieout._is_difference(field) if field else 'false']) -%}
    {%- endfor -%}

with compared {{ tieout._inlined() }} (
    select * from {{ compared }}
),

differences as (
    {{ tieout._field_selects('compared', keys + names + ['_family', '_masked_pattern'] + more, rows) }}
),

{{ tieout._pattern_clues() }}

select
    {{ tieout._list(keys + names + more, 1) }},
    {{ tieout._pattern() }} as pattern
from clues
{%- endmacro %}


{# A union over the compared table. Each of `rows` is one field's values for the `names`, and then its condition. A
   select takes longer to plan the wider the table is, and is a stage on Trino. So there are 40 at most: beyond that,
   fields share one, which meets a pair once for each of them. #}
{% macro _field_selects(compared, names, rows) %}
    {%- for some in rows | batch((rows | length + 39) // 40) -%}
        {%- set values, turns = [], tieout._numbered_names('_turn = ', some) -%}
        {%- for forms in zip(*some) -%}
            {%- do values.append(tieout._case(zip(turns, forms) | list) if forms | reject('==', forms[0]) | list
                else forms[0]) -%}
        {%- endfor -%}
    {{ '\n    union all\n    ' if not loop.first }}select
        {{ tieout._list(tieout._named(values[:-1], names)) }}
    from {{ '(' ~ tieout._copied('(select * from ' ~ compared ~ " where _left_outcome = 'different')", some | length,
        '_turn') ~ ') as turns' if some[1:] else compared }}
    where {{ values[-1] }}
    {%- endfor -%}
{% endmacro %}


{# The condition, on the compared table, that a row has a difference in this field. #}
{% macro _is_difference(field) %}
    {{ return(tieout._stored(field, 'pattern') ~ ' is not null' if field.sensitive
        else "_left_outcome = 'different' and " ~ tieout._differs(field)) }}
{% endmacro %}


{% macro _difference_counts(spec) %}
    {{ return(tieout._each('count(case when @ then 1 end)', tieout._map(tieout._is_difference, spec.paired_fields))) }}
{% endmacro %}


{# A key that is trimmed or in any case may be spelt two ways. The one shown does not depend on side. #}
{% macro _shown_key(column) %}
    {% set spellings = [] %}
    {% for side in ('left', 'right') %}
        {% set value = tieout._common(column, side, tieout._stored(column, side)) %}
        {% set exact = tieout._exact(value, column.type) if column.type.family == 'text' else value %}
        {% do spellings.append(tieout._trim(exact) if column.trim else exact) %}
    {% endfor %}
    {{ return('least(' ~ spellings | join(', ') ~ ')' if column.ignore_case else spellings[0]) }}
{% endmacro %}


{# A field's name, its two values, their delta, its family of types and the pattern that it kept, if it is masked. #}
{% macro _difference(field, scale) %}
    {% set blank, is_plain = tieout._null_text(), field and not field.sensitive %}
    {% set delta = tieout._cast(tieout._delta(field, scale) if is_plain else 'null', tieout._decimal(38, scale)) %}
    {% do return([blank, blank, blank, delta, blank, blank]) if not field %}
    {% set shown = tieout._stored_text if is_plain else tieout._stored %}
    {{ return([tieout._literal(field.name), shown(field, 'left'), shown(field, 'right'), delta,
        tieout._literal(field.type.family), blank if is_plain else tieout._stored(field, 'pattern')]) }}
{% endmacro %}


{# Right less left: in days for dates, in seconds for other times. NULL where it does not fit. #}
{% macro _delta(field, scale) %}
    {%- if tieout._is_number(field.type) -%}
        {%- set is_unlike = tieout._unlike_currencies(field.name, '_left_detail', '_right_detail') -%}
        {%- set left = tieout._as_decimal(tieout._stored(field, 'left'), field.left.type, 37, scale) -%}
        {%- set right = tieout._as_decimal(tieout._stored(field, 'right'), field.right.type, 37, scale) -%}
nullif(case when {{ is_unlike }} then null else {{ right }} - {{ left }} end, 0)
    {%- elif tieout._is_time(field.type) -%}
        {%- set seconds = '(' ~ tieout._seconds_between(field) ~ ')' -%}
        {%- set span = 'round(' ~ seconds ~ ' / 86400)' if field.type.family == 'date' else seconds -%}
nullif({{ tieout._as_decimal(span, tieout._type('numeric'), 18 + scale, scale) }}, 0)
    {%- else -%}
null
    {%- endif -%}
{% endmacro %}


{# `delta` has as many places as its finest field needs, up to 18. #}
{% macro _delta_scale(spec) %}
    {% set scales = [0] %}
    {% for field in spec.fields %}
        {% if tieout._is_number(field.type) %}
            {% do scales.append(15 if field.type.scale is none else [field.type.scale, 18] | min) %}
        {% elif tieout._is_time(field.type) and field.type.family != 'date' %}
            {% do scales.append(9 if '_ns' in field.left.type.name ~ field.right.type.name else 6) %}
        {% endif %}
    {% endfor %}
    {{ return(scales | max) }}
{% endmacro %}
