{# Keys as history keeps them. #}

{# The type in which history gives a key back. Those that no text converts to on every engine stay text. #}
{% macro _kept_type(column) %}
    {% set is_readable = column.type.family not in ('json', 'blob', 'other') and not column.type.name.endswith('_ns') %}
    {{ return(column.type if is_readable and column.type.name != 'text' else tieout._type('text')) }}
{% endmacro %}


{# The key of a row of the compared table, from whichever side it has, or from `sides`. #}
{% macro _kept_keys(spec, sides=['left', 'right'], alias=none) %}
    {% set keys = [] %}
    {% for column in spec.key %}
        {% set values = [] %}
        {% for side in sides %}
            {% do values.append(tieout._kept_value(column, side, tieout._stored(column, side, alias))) %}
        {% endfor %}
        {% do keys.append(tieout._first_of(values)) %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}


{% macro _kept_value(column, side, value) %}
    {% set common = tieout._comparable(column, side, value) if column.type.family == 'json'
        else tieout._common(column, side, value) %}
    {{ return(tieout._cast(common, 'text') if column.type.name in ('text', 'json') else common
        if tieout._kept_type(column) == column.type else tieout._as_text(common, column.type)) }}
{% endmacro %}


{% macro _kept_texts(spec, keys) %}
    {% set texts = [] %}
    {% for column in spec.key %}
        {% do texts.append(tieout._as_text(keys[loop.index0], tieout._kept_type(column))) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}


{# Kept keys in the form in which compare takes two for one. #}
{% macro _key_ids(spec, keys) %}
    {% set ids = [] %}
    {% for column in spec.key %}
        {% do ids.append(tieout._folded(column, tieout._exact(keys[loop.index0], tieout._kept_type(column)))) %}
    {% endfor %}
    {{ return(ids) }}
{% endmacro %}


{% macro _input_ids(spec, side, alias=none) %}
    {% set keys = [] %}
    {% for column in spec.key %}
        {% do keys.append(tieout._kept_value(column, side, tieout._value(column, side, alias))) %}
    {% endfor %}
    {{ return(tieout._key_ids(spec, keys)) }}
{% endmacro %}
