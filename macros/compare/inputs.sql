{# compare's two inputs. Each is a ref() or source(), or on DuckDB a call of normalize in place. #}

{% macro _input(side, given) %}
    {% set place = "compare's " ~ side ~ ' input' %}
    {% set inline = tieout._remembered('normalized').get(given | trim) if given is string else none %}
    {% if inline and target.type != 'duckdb' %}
        {% do tieout._fail(place ~ ' is a call of normalize, which only DuckDB takes in place. Make it a model.') %}
    {% endif %}
    {% set relation = tieout._inline_relation(inline.sql) if inline else given %}
    {% set record = inline or tieout._record_of(place, relation) %}
    {% set meta = inline or tieout._meta_of(tieout._node_of(relation)) %}
    {% set columns = [] %}
    {# A rollup's count of lines is for conservation. #}
    {% for column in tieout._built_columns(relation) if (meta.kind, column.name) != ('rollup', '_detail_rows') %}
        {% do columns.append([column.name, 'padded_text' if column.type.get('is_padded') else column.type.name]) %}
    {% endfor %}
    {% set input = tieout._recorded_input(dict(record, columns=columns, in_utc=meta.get('in_utc', []))) %}
    {{ return(dict(input, relation=relation)) }}
{% endmacro %}


{# An input, from the record of it that the compared table keeps. #}
{% macro _recorded_input(record) %}
    {% set columns = tieout._typed_columns(record.columns) %}
    {# Without normalize's `_outcome`, a column such as `_row` is data like any other. #}
    {% set outcome = tieout._find_column(columns, '_outcome') %}
    {% set own = tieout._names_of(columns) | map('lower') | select('in', tieout._own_columns()) | list
        if outcome and outcome.type.family == 'text' else [] %}
    {{ return(dict(record, record=record, columns=columns, own=own)) }}
{% endmacro %}
