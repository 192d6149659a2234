{# all_columns: normalize's `columns` as the source has them tonight. One that is not listed is read as it is stored,
   and a listed one that is `gone` is left out, for compare to find. #}
{% macro _found_columns(relation, listed) %}
    {% set node, specs = tieout._node_of(relation), tieout._column_specs(listed) %}
    {% set landing = tieout._land(node, specs | rejectattr('sql') | map(attribute='source') | list, may_lack=true)
        if tieout._is_export(node, relation) else none %}
    {% set available = landing.columns if landing else tieout._columns_of(relation) %}
    {% set columns, gone, used = {}, [], [] %}
    {% for column in specs %}
        {% set found = not column.sql and tieout._find_column(available,
            landing.resolved.get(column.source, column.source) if landing else column.source) %}
        {% do used.append(found.name) if found %}
        {% do columns.update({column.name: listed[column.name]}) if found or column.sql or not available
            else gone.append(column.name | lower) %}
    {% endfor %}
    {% set taken, has_types = listed | map('lower') | list, not landing or landing.get('has_nulls', false) %}
    {% for column in available if column.name not in used and (landing or column.name not in ('_file', '_row')) %}
        {% set name = column.name ~ ('_' if column.name | lower in taken or tieout._is_reserved(column.name) else '') %}
        {% do columns.update({name: dict({'type': column.type.name} if column.type.family != 'text'
            else {'keep_empty': has_types, 'strict': has_types}, **{'from': column.name})}) %}
        {% do landing.resolved.update({column.name: column.name}) if landing %}
    {% endfor %}
    {{ return({'columns': columns, 'landing': landing, 'gone': gone}) }}
{% endmacro %}
