{# The query that feeds normalize: each column's raw value, and under its own name each source column
   that a rule or a computed column mentions. Notes each column's `input` type. None if not built. #}
{% macro _source_rows(relation, columns, rules, landing=none) %}
    {% set read = columns | rejectattr('sql') | list %}
    {% set landing = landing or tieout._landing_of(relation, columns) %}
    {% set available = landing.columns if landing else tieout._built_columns(relation) %}
    {% do return(none) if not (landing or available) %}
    {% do tieout._check_controls(landing, read) if landing %}

    {% set cells, emptied, by_name = [], [], tieout._by_name(available) %}
    {% for column in read %}
        {% set found = tieout._source_column(column, by_name, landing) %}
        {% if found is none %}
            {% do tieout._fail(relation.identifier ~ " has no column '" ~ column.source ~ "'."
                ~ tieout._hint(column.source, tieout._names_of(available))
                ~ ' Name it in ' ~ column.place ~ '.from.') %}
        {% endif %}
        {% do column.update(input=found.type) %}
        {% do cells.append({'column': found, 'alias': '_raw__' ~ column.name, 'decimal_mark': column.decimal_mark}) %}
        {% if column.strict and landing %}
            {% do column.update({'class': tieout._step(column, 'class')}) %}
            {% do cells.append({'column': found, 'alias': '_class__' ~ column.name, 'is_class': true}) %}
        {% endif %}
    {% endfor %}

    {% do tieout._resolve_minor_units(columns, available) %}
    {% set snippets = (rules.values() | list + columns | map(attribute='sql') | select | list) | join('\n') %}
    {% set currencies = columns | map(attribute='currency') | select | list %}
    {% for found in available if (found.name in currencies or snippets and tieout._mentions(snippets, found.name))
        and not tieout._is_reserved(found.name)
        and not tieout._find_column(read | rejectattr('currency'), found.name) %}
        {% do cells.append({'column': found, 'alias': found.name}) %}
        {% do emptied.append(tieout._identifier(found.name))
            if found.type.family == 'text' and not tieout._expects_empty(found.name, columns, snippets) %}
    {% endfor %}

    {% set source = tieout._export_rows(landing, columns, cells) if landing
        else tieout._table_rows(relation, available, cells) %}
    {{ return(dict(source, emptied=emptied, names=tieout._identifiers(cells | map(attribute='alias')) + source.own)) }}
{% endmacro %}


{# None for a table. #}
{% macro _landing_of(relation, columns, may_lack=false) %}
    {% set node, wanted = tieout._node_of(relation), columns | rejectattr('sql') | map(attribute='source') | list %}
    {{ return(tieout._land(node, wanted, may_lack) if tieout._is_export(node, relation) else none) }}
{% endmacro %}


{% macro _source_column(column, by_name, landing) %}
    {{ return(by_name.get((landing and landing.resolved.get(column.source) or column.source) | lower)) }}
{% endmacro %}


{# SQL that compares a column with '' and never with NULL would stop working if its empty cells were NULL. #}
{% macro _expects_empty(name, columns, snippets) %}
    {% set word = '(?i)(?<!\\w)' ~ modules.re.escape(name) ~ '["`)\\s]*' %}
    {% for column in columns if column.sql and column.keep_empty and tieout._mentions(column.sql, name) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(modules.re.search(word ~ "(?:=|<>|!=|\\bin\\s*\\((?:[^()]*,)?)\\s*''(?!')", snippets)
        and not modules.re.search(word ~ '\\bis\\s+(?:not\\s+)?null', snippets)) }}
{% endmacro %}


{# The `sql` of these cells, and its `own` columns beside them. Those that are `provenance` stay in the result. #}
{% macro _export_rows(landing, columns, cells) %}
    {% set kind = tieout._export_kind(landing) %}
    {% set own = ['_file', '_row', '_fault'] + kind.marks %}
    {% set sql = tieout._loaded_rows(landing, cells, own) if landing.table else kind.rows(landing, cells) %}
    {{ return({
        'sql': sql,
        'own': own,
        'provenance': ['_file', '_row'] if landing.is_file else [],
        'has_faults': not landing.is_final or tieout._find_plain_columns(columns, sql),
        'watched': landing.is_table and {'layout': landing.layouts[0], 'cells': cells},
    }) }}
{% endmacro %}


{# The same for a table, which keeps the provenance that its rows have. #}
{% macro _table_rows(relation, available, cells) %}
    {% set present, items = tieout._names_of(available), [] %}
    {% set provenance = ['_file', '_row'] | select('in', present) | list %}
    {% if '_outcome' in present %}
        {% do tieout._fail(relation.identifier ~ ' is normalized already, and its rejected and dropped rows would lose '
            ~ 'their marks. Normalize its source instead.') %}
    {% endif %}
    {% for cell in cells %}
        {% do items.append(tieout._aliased(tieout._identifier(cell.column.name), cell.alias)) %}
    {% endfor %}
    {% set sql -%}
    select
        {{ tieout._list(items + provenance or ['1 as _one']) }}
    from {{ relation }}
    {%- endset %}
    {{ return({'sql': sql, 'own': provenance, 'provenance': provenance, 'has_faults': false}) }}
{% endmacro %}
