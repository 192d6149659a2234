{# A landed export never changes, so one look at it can show that a column needs only a cast. The long reading, which
   takes every spelling and says what is wrong with a cell, costs more to plan than a small export does to compare.
   Gives each such column its `plain_value`, and returns whether the reader rejected any line of `rows`. #}
{% macro _find_plain_columns(columns, rows) %}
    {% set forms = [] %}
    {% set query %}
        select coalesce(bool_and(_fault is null), true)
        {%- for column in columns if column.input.family == 'text' and column.type.family != 'text' %}
            {%- set text = tieout._cleaned(dict(column, keeps_padding=column.strict), tieout._step(column, 'raw')) %}
            {%- for is_plain, value in tieout._plain_forms(column, text) %}
            {%- do forms.append((column, value)) %},
            coalesce(bool_and(case
                {%- if column.strict %}
                when {{ tieout._is_misspelt(text, column.class, column.type.family) }} then false
                {%- endif %}
                when {{ is_plain }} then {{ value }} is not null
                else coalesce({{ text }}, '') = ''
            end), true)
            {%- endfor %}
        {%- endfor %}
        from ({{ rows }})
    {% endset %}
    {% set found = run_query(query).rows[0] %}
    {% for column, value in forms %}
        {% do column.setdefault('plain_value', value) if found[loop.index] %}
    {% endfor %}
    {{ return(not found[0]) }}
{% endmacro %}


{# As (condition, value), the spellings that the column's long reading takes at its first step, and changes no more. #}
{% macro _plain_forms(column, text) %}
    {% set type = column.type %}
    {% do return([]) if type.name.endswith('_ns') or column.format or column.minor_units is not none
        or column.timezone not in (none, 'UTC') %}
    {% do tieout._check_readable(column) %}
    {% if tieout._is_number(type) %}
        {{ return([tieout._quick_number(text, type, column.decimal_mark)]) }}
    {% elif type.family == 'timestamp' %}
        {{ return(tieout._quick_times(text)) }}
    {% elif type.family == 'timestamptz' %}
        {% set is_utc, clock = tieout._quick_times(text)[1] %}
        {{ return([(is_utc, tieout._instant(clock))]) }}
    {% endif %}
    {% set regex = {'date': tieout._iso_date(), 'boolean': 'true|false'}.get(type.family) %}
    {{ return([(tieout._matches(text, regex), tieout._try_cast(text, type))] if regex else []) }}
{% endmacro %}
