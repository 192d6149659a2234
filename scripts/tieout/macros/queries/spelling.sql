{# For the queries that Python puts round the macros' own, in the words of the engine at hand. #}

{# Sets the connection up for reading. #}
{% macro _command_prepare() %}
    {% do tieout._prepare_session() %}
{% endmacro %}


{# A name. #}
{% macro _command_quoted(name) %}
    {{ return(tieout._identifier(name)) }}
{% endmacro %}


{# A text. #}
{% macro _command_literal(text) %}
    {{ return(tieout._literal(text)) }}
{% endmacro %}


{# A type. #}
{% macro _command_type_sql(spelling) %}
    {{ return(tieout._type_sql(tieout._type(spelling))) }}
{% endmacro %}


{# A value as text that sorts by its characters' numbers, whatever the collation. #}
{% macro _command_sorted_text(value) %}
    {{ return(tieout._exact(value, tieout._type('text'))) }}
{% endmacro %}


{# A query for these records, as text. #}
{% macro _command_text_rows(records) %}
    {{ return(tieout._literal_rows(records, dict(zip(tieout._identifiers(records[0]), records[0])))) }}
{% endmacro %}


{# A relation's `types` by column, and SQL for the `texts` of their values, which lose nothing. #}
{% macro _command_texts(relation) %}
    {% set types, texts = {}, {} %}
    {% for column in tieout._columns_of(relation) %}
        {% set value = tieout._identifier(column.name) %}
        {% do types.update({column.name: column.type}) %}
        {% do texts.update({column.name: tieout._json_string(value) if column.type.family == 'other'
            else tieout._as_text(value, column.type)}) %}
    {% endfor %}
    {{ return({'relation': relation, 'types': types, 'texts': texts}) }}
{% endmacro %}
