{# The rows of `_statements_read`, for a model of loaded settlement files; none for any other. #}
{% macro _loaded_statements(node) %}
    {% for load in (tieout._loads_of(node) if node else []) if load.get('statements') %}
        {{ return('select * from json_to_recordset(' ~ tieout._literal(load.statements) ~ ') as listed ('
            ~ 'unit text, account text, currency text, batch text, batch_number bigint, page bigint, closed_on date, '
            ~ 'opening text, closing text, is_final boolean, is_continued boolean, last_day text, all_days text, '
            ~ 'is_dated boolean, place bigint, opened_on date, sent text)') }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
