{# The types that take no options. #}
{% macro _simple_reading(column) %}
    {% set rest = tieout._step(column, 'rest') %}
    {% set word = 'lower(' ~ rest ~ ')' %}
    {% set family = column.type.family %}
    {% if family == 'boolean' %}
        {% set value = tieout._case([
            (word ~ " in ('true', 't', 'yes', 'y', '1', '1.0')", 'true'),
            (word ~ " in ('false', 'f', 'no', 'n', '0', '0.0')", 'false'),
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
    {{ return({'steps': {}, 'value': value, 'problems': [('true', reason, complaint)]}) }}
{% endmacro %}
