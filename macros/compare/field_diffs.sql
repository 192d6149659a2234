{% macro field_diffs(compared=none) %}
    {%- do tieout._configure_stages() -%}
    {%- set spec = tieout._result_spec('field_diffs', compared) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {{- return(tieout._in_stages(tieout._field_differences(spec, compared))) -}}
{% endmacro %}


{# `extras` are further columns: for each field, their SQL by name. #}
{% macro _field_differences(spec, compared, extras=[]) %}
    {%- set keys = tieout._identifiers(spec.key | map(attribute='name')) -%}
    {%- set scale = tieout._delta_scale(spec) -%}
    {%- set selects = [] -%}
    {#- Without a key or a field nothing can differ, but the table still has its columns. -#}
    {%- for field in (spec.fields if spec.key else []) or [none] -%}
        {%- set extra = extras[loop.index0] if extras else {} -%}
        {%- set items = tieout._shown_keys(spec) + tieout._difference(field, scale)
            + tieout._named(extra.values(), extra | list) -%}
        {%- do selects.append('select\n        ' ~ tieout._list(items) ~ '\n    from compared\n    where '
            ~ (tieout._is_difference(field) if field else 'false')) -%}
    {%- endfor -%}

with compared {{ tieout._inlined() }} (
    select * from {{ compared }}
),

{{ tieout._union_cte('differences', selects) }},

{{ tieout._pattern_clues('differences') }}

select
    {{ tieout._list(keys + ['field', 'left_value', 'right_value', 'delta'] + (extras or [{}])[0] | list, 1) }},
    {{ tieout._pattern() }} as pattern
from clues
{%- endmacro %}


{# The condition, on the compared table, that a row has a difference in this field. #}
{% macro _is_difference(field) %}
    {{ return(tieout._stored(field, 'pattern') ~ ' is not null' if field.sensitive
        else "_left_outcome = 'different' and " ~ tieout._differs(field)) }}
{% endmacro %}


{# A key that is trimmed or in any case may be spelt two ways. The one shown does not depend on side. #}
{% macro _shown_keys(spec) %}
    {% set items = [] %}
    {% for column in spec.key %}
        {% set spellings = [] %}
        {% for side in ('left', 'right') %}
            {% set value = tieout._common(column, side, tieout._stored(column, side)) %}
            {% set exact = tieout._exact(value, column.type) if column.type.family == 'text' else value %}
            {% do spellings.append(tieout._trim(exact) if column.trim else exact) %}
        {% endfor %}
        {% do items.append(tieout._aliased('least(' ~ spellings | join(', ') ~ ')' if column.ignore_case
            else spellings[0], column.name)) %}
    {% endfor %}
    {{ return(items) }}
{% endmacro %}


{% macro _difference(field, scale) %}
    {% set blank = tieout._null_text() %}
    {% set values = [] %}
    {% for side in ('left', 'right') %}
        {% do values.append(blank if not field else tieout._stored(field, side) if field.sensitive
            else tieout._stored_text(field, side)) %}
    {% endfor %}
    {{ return(tieout._named([
        tieout._literal(field.name) if field else blank,
        values[0],
        values[1],
        tieout._cast(tieout._delta(field, scale) if field and not field.sensitive
            else 'null', tieout._decimal(38, scale)),
        tieout._literal(field.type.family) if field else blank,
        tieout._stored(field, 'pattern') if field and field.sensitive else blank,
    ], ['field', 'left_value', 'right_value', 'delta', '_family', '_masked_pattern'])) }}
{% endmacro %}


{# Right less left: in days for dates, in seconds for other times. NULL where it does not fit. #}
{% macro _delta(field, scale) %}
    {% set left = tieout._stored(field, 'left') %}
    {% set right = tieout._stored(field, 'right') %}
    {% if tieout._is_number(field.type) %}
        {% set difference = tieout._as_decimal(right, field.right.type, 37, scale) ~ ' - '
            ~ tieout._as_decimal(left, field.left.type, 37, scale) %}
        {% set difference = tieout._case([(tieout._unlike_currencies(field.name, '_left_detail', '_right_detail'),
            'null')], difference, none) %}
    {% elif tieout._is_time(field.type) %}
        {% set seconds = '(' ~ tieout._seconds_between(field, left, right) ~ ')' %}
        {% set difference = tieout._as_decimal('round(' ~ seconds ~ ' / 86400)' if field.type.family == 'date'
            else seconds, tieout._type('numeric'), 18 + scale, scale) %}
    {% else %}
        {{ return('null') }}
    {% endif %}
    {{ return('nullif(' ~ difference ~ ', 0)') }}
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
