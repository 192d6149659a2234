{# The query that feeds normalize: each column's raw value, and under its own name each source column
   that a rule or a computed column mentions. Notes each column's `input` type. None if not built. #}
{% macro _source_rows(relation, columns, rules, landing=none) %}
    {% set node = tieout._node_of(relation) %}
    {% set read = columns | rejectattr('sql') | list %}
    {% if tieout._is_export(node, relation) %}
        {% set landing = landing or tieout._land(node, read | map(attribute='source') | list) %}
        {% do tieout._check_controls(landing, read) %}
        {% set available = landing.columns %}
    {% else %}
        {% set landing = none %}
        {% set available = tieout._columns_of(relation) %}
        {% if not available %}
            {{ return(none) }}
        {% endif %}
    {% endif %}

    {% set cells = [] %}
    {% for column in read %}
        {% set found = tieout._find_column(available, landing.resolved[column.source] if landing else column.source) %}
        {% if found is none %}
            {% do tieout._fail(relation.identifier ~ " has no column '" ~ column.source ~ "'."
                ~ tieout._hint(column.source, available | map(attribute='name') | list) ~ ' Name it in ' ~ column.place
                    ~ '.from.') %}
        {% endif %}
        {% do column.update({'input': found.type}) %}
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
        and tieout._find_column(read | rejectattr('currency'), found.name) is none %}
        {% do cells.append({'column': found, 'alias': found.name, 'decimal_mark': none, 'empty_is_null':
            found.type.family == 'text' and not tieout._expects_empty(found.name, columns, snippets)}) %}
    {% endfor %}
    {% set names = tieout._identifiers(cells | map(attribute='alias')) %}

    {% set source = {
        'sql': tieout._loaded_rows(landing, cells) if landing.table
            else tieout._export_kind(landing).rows(landing, cells),
        'names': names + ['_file', '_row', '_fault'] + tieout._export_kind(landing).marks,
        'provenance': ['_file', '_row'] if landing.is_file else [],
        'has_faults': true,
        'table': landing.get('is_table') and {'layout': landing.layouts[0], 'cells': cells},
    } if landing else tieout._table_rows(relation, available, cells, names) %}
    {% if landing.is_final %}
        {% do source.update({'has_faults': tieout._find_plain_columns(columns, source)}) %}
    {% endif %}
    {{ return(dict(source,
        emptied=tieout._identifiers(cells | selectattr('empty_is_null') | map(attribute='alias')))) }}
{% endmacro %}


{# SQL that compares a column with '' and never with NULL would stop working if its empty cells were NULL. #}
{% macro _expects_empty(name, columns, snippets) %}
    {% set word = '(?i)(?<!\\w)' ~ modules.re.escape(name) ~ '["`)\\s]*' %}
    {% for column in columns if column.sql and column.keep_empty and tieout._mentions(column.sql, name) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(modules.re.search(word ~ "(?:=|<>|!=|\\bin\\s*\\((?:[^()]*,)?)\\s*''(?!')", snippets) is not none
        and modules.re.search(word ~ '\\bis\\s+(?:not\\s+)?null', snippets) is none) }}
{% endmacro %}


{# A table keeps what an earlier normalize noted on its rows. #}
{% macro _table_rows(relation, available, cells, names) %}
    {% set present = available | map(attribute='name') | list %}
    {% set provenance = ['_file', '_row'] | select('in', present) | list %}
    {% if '_outcome' in present %}
        {% do tieout._fail(relation.identifier
            ~ ' is normalized already, and its rejected and dropped rows would lose their marks. '
            ~ 'Normalize its source instead.') %}
    {% endif %}
    {% set items = [] %}
    {% for cell in cells %}
        {% do items.append(tieout._aliased(tieout._identifier(cell.column.name), cell.alias)) %}
    {% endfor %}
    {{ return({
        'sql': 'select\n        ' ~ tieout._list(items + provenance or ['1 as _one']) ~ '\n    from ' ~ relation,
        'names': names + provenance,
        'provenance': provenance,
        'has_faults': false,
    }) }}
{% endmacro %}
