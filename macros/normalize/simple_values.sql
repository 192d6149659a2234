{# The types that take no options. #}
{% macro _simple_reading(column) %}
    {% set rest = tieout._step(column, 'rest') %}
    {% set word = 'lower(' ~ rest ~ ')' %}
    {% set family = column.type.family %}
    {% set steps = {} %}
    {% if family == 'boolean' %}
        {% set text, direct = tieout._step(column, 'text'), tieout._step(column, 'direct') %}
        {% do steps.update({'direct': tieout._case([(text ~ " = 'true'", 'true'), (text ~ " = 'false'", 'false')])}) %}
        {# DuckDB turns a long `in` into a join, which it runs even where the column is not read. #}
        {% set value = tieout._case([
            (rest ~ ' is null', direct),
            (tieout._matches(word, 'true|t|yes|y|1|1\\.0'), 'true'),
            (tieout._matches(word, 'false|f|no|n|0|0\\.0'), 'false'),
        ]) %}
    {% elif family == 'json' %}
        {% set value = tieout._try_cast(rest, column.type) %}
    {% else %}
        {% set shape = tieout._iso_time() if family == 'time' else '[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}' %}
        {% set value = tieout._when(tieout._matches(word, shape), tieout._try_cast(rest, column.type)) %}
    {% endif %}
    {% set reason, complaint = {
        'boolean': ('not_a_boolean', 'is not true/false, yes/no, Y/N or 1/0. Translate it with map.'),
        'json': ('not_json', 'is not JSON. Read the column as text.'),
        'time': ('not_a_time', 'is not a time such as 14:30:00. Read the column as text.'),
        'uuid': ('not_a_uuid', 'is not a UUID. Read the column as text.'),
    }[family] %}
    {{ return({'steps': steps, 'value': value, 'problems': [('true', reason, complaint)]}) }}
{% endmacro %}
