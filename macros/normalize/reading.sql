{# A column is read in steps, each a CTE, so that no pattern is matched twice. Its `reading` holds:
     value     the SQL of the result
     steps     the SQL of each intermediate value, by step; false for a step that is not needed
     failed    the condition that there was something to read and it was not read; none if it cannot fail
     problems  (condition, reason, complaint). The last whose condition is not false is the fallback. #}
{% macro _reading(column) %}
    {% do return(tieout._strict_reading(column)) if column.strict and not column.plain_value %}
    {% set type, input = column.type, column.input %}
    {% set raw = tieout._bracketed(column.sql) if column.sql else tieout._step(column, 'raw') %}
    {% set is_edited = column.map or column.null_if or column.trim or column.timezone
        or column.minor_units is not none %}
    {% set value = column.plain_value or not is_edited and (raw if column.sql and column.is_untyped
        else input.family != 'text' and tieout._common_type(input, type) == type and tieout._widen(raw, input, type)) %}
    {% set text = value or tieout._cleaned(column, tieout._as_text(raw, input)) %}
    {% do return({'value': text, 'steps': {}, 'failed': none}) if value or type.family == 'text' %}

    {# A typed value's text is in the engine's own notation, whatever the options say of the text's. #}
    {% set column = dict(column, decimal_mark='.' if tieout._is_number(input) else column.decimal_mark,
        format=[] if tieout._is_time(input) else column.format) %}
    {% do return(tieout._nanosecond_reading(column, text)) if type.name.endswith('_ns') and target.type == 'duckdb' %}
    {% do tieout._check_readable(column) %}
    {% set step = {} %}
    {% for name in tieout._reading_ctes().values() | sum(start=[]) %}
        {% do step.update({name: tieout._step(column, name)}) %}
    {% endfor %}
    {% set reading = tieout._number_reading(column, step) if tieout._is_number(type)
        else tieout._time_reading(column, step) if type.family in ('date', 'timestamp', 'timestamptz')
        else tieout._simple_reading(type, step) %}

    {# What the quick pattern read needs no trimming, and a cell of white space is empty. #}
    {% set rest, is_present = 'nullif(' ~ tieout._trim(step.text) ~ ", '')", step.rest ~ ' is not null' %}
    {% if reading.steps.direct %}
        {% set rest = tieout._when(step.direct ~ ' is null', rest) %}
        {% set is_present = '(' ~ is_present ~ ' or ' ~ step.direct ~ ' is not null)' %}
    {% endif %}
    {{ return(dict(reading, steps=dict(reading.steps, text=text, rest=rest),
        failed=tieout._identifier(column.name) ~ ' is null and ' ~ is_present)) }}
{% endmacro %}


{# trim, null_if and map, in that order. #}
{% macro _cleaned(column, text) %}
    {% set is_looked_up, is_text = column.null_if or column.map, column.type.family == 'text' %}
    {% set text = tieout._exact_text(text) if is_looked_up else text %}
    {% set text = tieout._trim(text) if column.trim or (is_looked_up and not is_text and not column.keeps_padding)
        else text %}
    {% set branches = [] %}
    {% for empty in column.null_if %}
        {% do branches.append((text ~ ' = ' ~ tieout._literal(empty), 'null')) %}
    {% endfor %}
    {% for code, meaning in column.map.items() %}
        {% do branches.append((
            'coalesce(' ~ text ~ ", '') = ''" if code in (none, '')
                else text ~ ' = ' ~ tieout._literal(code | lower if code is boolean else code),
            'null' if meaning is none else tieout._literal(meaning | lower if meaning is boolean else meaning)
        )) %}
    {% endfor %}
    {{ return(tieout._case(branches, 'nullif(' ~ text ~ ", '')" if is_text and not column.keep_empty else text)) }}
{% endmacro %}


{% macro _check_readable(column) %}
    {% set type, place = column.type, column.place ~ '.type' %}
    {% if type.family in ('other', 'blob') or type.name.endswith('_ns') %}
        {% set known = 'text integer bigint decimal(18,2) double boolean date timestamp timestamptz time json uuid' %}
        {% do tieout._fail(place ~ " is '" ~ type.name ~ "', which tieout cannot read from text."
            ~ tieout._hint(type.name, known.split())) %}
    {% elif type.family == 'decimal' %}
        {% do tieout._expect(type.precision and type.scale <= type.precision <= 38, place, type.name,
            "a decimal with up to 38 digits and its places given, such as 'decimal(18,2)'") %}
    {% elif tieout._lacks('read', type) %}
        {% do tieout._fail(place ~ " is '" ~ type.name ~ "', but " ~ tieout._lacks('read', type)
            ~ '. Choose another type.') %}
    {% endif %}
{% endmacro %}


{# The types that take no options. #}
{% macro _simple_reading(type, step) %}
    {% set word, cast = 'lower(' ~ step.rest ~ ')', tieout._try_cast(step.rest, type) %}
    {% if type.family == 'boolean' %}
        {# DuckDB turns a long `in` into a join, which it runs even where the column is not read. #}
        {% set value -%}
        case
            when {{ step.rest }} is null then {{ step.direct }}
            when {{ tieout._matches(word, 'true|t|yes|y|1|1\\.0') }} then true
            when {{ tieout._matches(word, 'false|f|no|n|0|0\\.0') }} then false
        end
        {%- endset %}
        {{ return({
            'value': value,
            'steps': {'direct': tieout._case([(step.text ~ " = 'true'", 'true'), (step.text ~ " = 'false'", 'false')])},
            'problems': [(true, 'not_a_boolean', 'is not true/false, yes/no, Y/N or 1/0. Translate it with map.')],
        }) }}
    {% endif %}
    {% set shape, reason, wanted = {
        'json': (none, 'not_json', 'JSON'),
        'time': (tieout._iso_time(), 'not_a_time', 'a time such as 14:30:00'),
        'uuid': ('[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}', 'not_a_uuid', 'a UUID'),
    }[type.family] %}
    {{ return({'value': tieout._when(tieout._matches(word, shape), cast) if shape else cast, 'steps': {},
        'problems': [(true, reason, 'is not ' ~ wanted ~ '. Read the column as text.')]}) }}
{% endmacro %}
