{# For the queries that Python puts round the macros' own, in the words of the engine at hand. #}

{# A type. #}
{% macro _type_in_sql(spelling) %}
    {{ return(tieout._type_sql(tieout._type(spelling))) }}
{% endmacro %}


{# A value as text that sorts by its characters' numbers, whatever the collation. #}
{% macro _sortable_text(value) %}
    {{ return(tieout._exact(value, tieout._type('text'))) }}
{% endmacro %}


{# A query for these records, as text. #}
{% macro _records_as_rows(records) %}
    {{ return(tieout._literal_rows(records, dict(zip(tieout._identifiers(records[0]), records[0])))) }}
{% endmacro %}


{# A relation's `types` by column, and SQL for the `texts` of their values, which lose nothing. #}
{% macro _column_texts(relation) %}
    {% set types, texts = {}, {} %}
    {% for column in tieout._columns_of(relation) %}
        {% set value = tieout._identifier(column.name) %}
        {% do types.update({column.name: column.type}) %}
        {% do texts.update({column.name: tieout._json_string(value) if column.type.family == 'other'
            else tieout._as_text(value, column.type)}) %}
    {% endfor %}
    {{ return({'relation': relation, 'types': types, 'texts': texts}) }}
{% endmacro %}
