{# What "equal" means, written once. #}

{% macro _value(column, side, alias=none) %}
    {{ return((alias ~ '.' if alias else '') ~ tieout._identifier(column[side].name)) }}
{% endmacro %}


{# A clock that normalize put in UTC becomes an instant where the other side is one. #}
{% macro _aligned(column, side, value) %}
    {{ return(value if column[side].aligned_type == column[side].type else tieout._instant(value)) }}
{% endmacro %}


{# One side's value in the type that both sides share. #}
{% macro _common(column, side, value) %}
    {{ return(tieout._widen(tieout._aligned(column, side, value), column[side].aligned_type, column.type)) }}
{% endmacro %}


{# Two values are equal exactly when these forms of them are not distinct. #}
{% macro _comparable(column, side, value) %}
    {% set common = tieout._common(column, side, value) %}
    {% if column.type.family != 'json' %}
        {{ return(tieout._folded(column, tieout._exact(common, column.type))) }}
    {% endif %}
    {# Engines round long JSON numbers, so each becomes a string first: 1.10 is "|1.10" and "a" is "a|". #}
    {% set text = tieout._replace_all(tieout._to_text(common), '"((?:[^"\\\\]|\\\\.)*)"|(-?\\d[0-9.eE+-]*)',
        '"\\1|\\2"') %}
    {# A number in a list or struct has no spelling, so against one 1.50 is 1.5 and 1E+22 is 1e22. #}
    {% if column.left and column.right and column.left.type.name != column.right.type.name %}
        {% set number = '"\\|(-?\\d+)(?:(\\.\\d*[1-9])0*|\\.0+)?(?:[eE]\\+?(-?)0*(\\d+))?"' %}
        {% set text = tieout._replace_all(text, number, '"|\\1\\2e\\3\\4"') %}
    {% endif %}
    {{ return(tieout._sorted_json(text)) }}
{% endmacro %}


{% macro _folded(column, exact) %}
    {% set trimmed = tieout._trim(exact) if column.trim else exact %}
    {{ return(tieout._lower(trimmed) if column.ignore_case else trimmed) }}
{% endmacro %}


{% macro _comparables(columns, side, alias=none) %}
    {% set forms = [] %}
    {% for column in columns %}
        {% do forms.append(tieout._comparable(column, side, tieout._value(column, side, alias))) %}
    {% endfor %}
    {{ return(forms) }}
{% endmacro %}


{# These read the stored values, so that they serve both compare and the models below it. #}

{% macro _unequal(field) %}
    {{ return(tieout._comparable(field, 'left', tieout._stored(field, 'left')) ~ ' is distinct from '
        ~ tieout._comparable(field, 'right', tieout._stored(field, 'right'))) }}
{% endmacro %}


{% macro _differs(field) %}
    {%- set bounds = [
        field.tolerance and ('abs(' ~ tieout._seconds_between(field) ~ ') <= ' ~ field.tolerance
            if tieout._is_time(field.type) else tieout._within(field, field.tolerance, relative=false)),
        field.relative_tolerance and tieout._within(field, field.relative_tolerance, relative=true),
    ] | select | join(' or ') -%}
    {%- do return(tieout._unequal(field)) if not bounds -%}
case when {{ tieout._unequal(field) }} then not {{ tieout._is_true(bounds) }} else false end
{%- endmacro %}


{% macro _seconds_between(field) %}
    {{ return(tieout._seconds(tieout._stored(field, 'right'), field.right.type) ~ ' - '
        ~ tieout._seconds(tieout._stored(field, 'left'), field.left.type)) }}
{% endmacro %}


{# Bounds are included, which takes decimals: in doubles, 1.01 - 1.00 is more than 0.01. The decimals
   stay narrow enough for Spark to keep every place. What is too large for that differs, unless it is a
   float, which is then judged as one. #}
{% macro _within(field, bound, relative) %}
    {% set is_float = 'float' in (field.left.type.family, field.right.type.family) %}
    {% set bound_places = bound.partition('.')[2] | length %}
    {% set precision = 37 - ([bound.lstrip('0').replace('.', '') | length, 1] | max if relative else 0) %}
    {% set scale = [20 if is_float else field.type.scale or 0, 0 if relative else bound_places] | max %}
    {% set exact, rough, finite = [], [], [] %}
    {% for side in ('left', 'right') %}
        {% set value, type = tieout._stored(field, side), field[side].type %}
        {% if field.type.name == 'numeric' %}
            {% do exact.append(tieout._when('abs(' ~ value ~ ") < cast('infinity' as numeric)", value)) %}
        {% elif scale <= precision %}
            {% set decimal = tieout._as_decimal(value, type, precision, scale) %}
            {# Twenty places hold every digit of a float from 0.0001 up. #}
            {% do exact.append(tieout._when(value ~ ' = 0 or abs(' ~ value ~ ') >= 1e-4', decimal)
                if is_float else decimal) %}
        {% endif %}
        {% do rough.append(tieout._cast(value, 'double')) %}
        {% do finite.append('abs(' ~ rough[-1] ~ ') < ' ~ (2 ** 53 if type.family == 'integer' else '1e307')) %}
    {% endfor %}
    {% set verdicts = [tieout._is_near(exact, bound, relative)] if exact else [] %}
    {% do verdicts.append(tieout._when(finite | join(' and '), tieout._is_near(rough, bound, relative))) if is_float %}
    {{ return(tieout._first_of(verdicts + ['false'])) }}
{% endmacro %}


{% macro _is_near(values, bound, relative) %}
    {%- set left, right = values -%}
abs({{ left }} - {{ right }}) <= {{ bound }}
    {%- if relative %} * greatest(abs({{ left }}), abs({{ right }})){% endif -%}
{% endmacro %}
