{# A landed export never changes, so one look at it can show that a column needs only a cast. The long reading, which
   takes every spelling and says what is wrong with a cell, costs more to plan than a small export does to compare.
   Gives each such column its `plain_value`, and returns whether the reader rejected any line. #}
{% macro _find_plain_columns(columns, source) %}
    {% set forms, holds = [], ['_fault is null'] %}
    {% for column in columns if not column.sql and column.input.family == 'text' and column.type.family != 'text' %}
        {% set text = tieout._cleaned(dict(column, keeps_padding=column.strict), tieout._step(column, 'raw')) %}
        {% set misspelt = [(tieout._is_misspelt(text, column.class, column.type.family), 'false')]
            if column.strict else [] %}
        {% for regex, value in tieout._plain_forms(column, text) %}
            {% do forms.append((column, value)) %}
            {% do holds.append(tieout._case(misspelt + [(tieout._matches(text, regex), value ~ ' is not null')],
                'coalesce(' ~ text ~ ", '') = ''", none)) %}
        {% endfor %}
    {% endfor %}
    {% set found = run_query('select ' ~ tieout._each('coalesce(bool_and(@), true)', holds) | join(', ')
        ~ ' from (' ~ source.sql ~ ')').rows[0] %}
    {% for column, value in forms %}
        {% do column.setdefault('plain_value', value) if found[loop.index] %}
    {% endfor %}
    {{ return(not found[0]) }}
{% endmacro %}


{# As (pattern, value), the spellings that the column's long reading takes at its first step, and changes no more. #}
{% macro _plain_forms(column, text) %}
    {% set type = column.type %}
    {% if type.name.endswith('_ns') or column.formats or column.minor_units is not none or column.currency
        or column.timezone not in (none, 'UTC') %}
        {{ return([]) }}
    {% endif %}
    {% do tieout._check_readable(column) %}
    {% if tieout._is_number(type) %}
        {{ return([tieout._quick_number(text, type, column.decimal_mark)]) }}
    {% elif type.family == 'timestamp' %}
        {{ return(tieout._quick_times(text)) }}
    {% elif type.family == 'timestamptz' %}
        {% set regex, clock = tieout._quick_times(text)[1] %}
        {{ return([(regex, tieout._instant(clock))]) }}
    {% endif %}
    {% set regex = {'date': tieout._iso_date(), 'boolean': 'true|false'}.get(type.family) %}
    {{ return([(regex, tieout._try_cast(text, type))] if regex else []) }}
{% endmacro %}
