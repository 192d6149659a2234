{# A column is read in steps, each a CTE, so that no pattern is matched twice. Its `reading` holds:
     steps     the SQL of each intermediate value, by step
     value     the SQL of the result
     failed    the condition that there was something to read and it was not read; none if it cannot fail
     problems  (condition, reason, complaint), of which the last is the fallback #}
{% macro _reading(column) %}
    {% set raw = tieout._bracketed(column.sql) if column.sql else tieout._step(column, 'raw') %}
    {% set input = tieout._type('unknown') if column.sql else column.input %}
    {% set is_edited = column.map or column.null_if or column.trim or column.timezone
        or column.minor_units is not none %}
    {% if 'plain_value' in column %}
        {{ return({'steps': {}, 'value': column.plain_value, 'failed': none}) }}
    {% elif column.strict %}
        {{ return(tieout._strict_reading(column)) }}
    {% elif column.sql and column.is_untyped and not is_edited %}
        {{ return({'steps': {}, 'value': raw, 'failed': none}) }}
    {% elif input.family != 'text' and not is_edited and tieout._common_type(input, column.type) == column.type %}
        {{ return({'steps': {}, 'value': tieout._widen(raw, input, column.type), 'failed': none}) }}
    {% endif %}

    {% set text = tieout._cleaned(column, tieout._as_text(raw, input)) %}
    {% if column.type.family == 'text' %}
        {{ return({'steps': {}, 'value': text, 'failed': none}) }}
    {% elif column.type.name.endswith('_ns') and target.type == 'duckdb' %}
        {{ return(tieout._nanosecond_reading(column, text, input)) }}
    {% endif %}
    {% do tieout._check_readable(column) %}
    {# A typed value's text is in the engine's own notation, whatever the options say of the text's. #}
    {% if tieout._is_number(column.type) %}
        {% set reading = tieout._number_reading(column, '.' if tieout._is_number(input) else column.decimal_mark) %}
    {% elif column.type.family in ('date', 'timestamp', 'timestamptz') %}
        {% set reading = tieout._time_reading(column, [] if tieout._is_time(input) else column.formats) %}
    {% else %}
        {% set reading = tieout._simple_reading(column) %}
    {% endif %}

    {# What the quick pattern read needs no trimming, and a cell of white space is empty. #}
    {% set rest = 'nullif(' ~ tieout._trim(tieout._step(column, 'text')) ~ ", '')" %}
    {% do reading.steps.update({'text': text, 'rest': tieout._when(tieout._step(column, 'direct') ~ ' is null', rest)
        if 'direct' in reading.steps else rest}) %}
    {% set present = tieout._step(column, 'rest') ~ ' is not null' %}
    {% set present = '(' ~ present ~ ' or ' ~ tieout._step(column, 'direct') ~ ' is not null)'
        if 'direct' in reading.steps else present %}
    {{ return(dict(reading, failed=tieout._identifier(column.name) ~ ' is null and ' ~ present)) }}
{% endmacro %}


{# trim, null_if and map, in that order. #}
{% macro _cleaned(column, text) %}
    {% set is_looked_up = column.null_if or column.map %}
    {% set exact = tieout._exact(text, tieout._type('text')) if is_looked_up else text %}
    {% set trimmed = tieout._trim(exact)
        if column.trim or (is_looked_up and column.type.family != 'text' and not column.keeps_padding) else exact %}
    {% set branches = [] %}
    {% for empty in column.null_if %}
        {% do branches.append((trimmed ~ ' = ' ~ tieout._literal(empty), 'null')) %}
    {% endfor %}
    {% for code, meaning in column.map.items() %}
        {% do branches.append((
            'coalesce(' ~ trimmed ~ ", '') = ''" if code is none or code == ''
                else trimmed ~ ' = ' ~ tieout._literal(code | lower if code is boolean else code),
            'null' if meaning is none else tieout._literal(meaning | lower if meaning is boolean else meaning)
        )) %}
    {% endfor %}
    {{ return(tieout._case(branches, trimmed if column.keep_empty or column.type.family != 'text'
        else 'nullif(' ~ trimmed ~ ", '')")) }}
{% endmacro %}


{% macro _check_readable(column) %}
    {% set type = column.type %}
    {% set place = column.place ~ '.type' %}
    {% if type.family in ('other', 'blob') or type.name.endswith('_ns') %}
        {% do tieout._fail(place ~ " is '" ~ type.name ~ "', which tieout cannot read from text."
            ~ tieout._hint(type.name, [
            'text', 'integer', 'bigint', 'decimal(18,2)', 'double', 'boolean', 'date', 'timestamp',
                'timestamptz', 'time', 'json',
                'uuid'
        ])) %}
    {% elif type.family == 'decimal' %}
        {% do tieout._expect(type.precision and type.scale <= type.precision <= 38, place, type.name,
            "a decimal with up to 38 digits and its places given, such as 'decimal(18,2)'") %}
    {% elif tieout._lacks('read', type) %}
        {% do tieout._fail(place ~ " is '" ~ type.name ~ "', but " ~ tieout._lacks('read', type)
            ~ '. Choose another type.') %}
    {% endif %}
{% endmacro %}
