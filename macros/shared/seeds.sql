{# What people decided, from seeds. A seed may serve several reconciliations through its column `reconciliation`. #}

{# A seed's columns as text, by name, and the `rows` that are this check's. None if no seed is given. #}
{% macro _decisions(place, seed, name, required, optional=[]) %}
    {% if seed is none %}
        {{ return(none) }}
    {% endif %}
    {% do tieout._check_relation(place, seed) %}
    {% set columns = tieout._columns_of(seed) %}
    {% if not columns %}
        {% do tieout._not_built(seed) %}
        {{ return(none) }}
    {% endif %}
    {% set texts = {} %}
    {% for wanted in required + optional + ['reconciliation'] %}
        {% set column = tieout._required_column(place, wanted, seed.identifier, columns) if wanted in required
            else tieout._find_column(columns, wanted) %}
        {% do texts.update({wanted: 'nullif(' ~ tieout._as_text(tieout._identifier(column.name), column.type) ~ ", '')" if column
            else tieout._null_text()}) %}
    {% endfor %}
    {% set own = 'coalesce(' ~ texts.reconciliation ~ ', ' ~ tieout._literal(name) ~ ') = ' ~ tieout._literal(name) %}
    {% set rows = [] %}
    {% for row in run_query('select ' ~ tieout._named(texts.values(), tieout._numbered_names('c', texts)) | join(', ') ~ ' from '
        ~ seed.render() ~ ' where ' ~ own).rows %}
        {% do rows.append(dict(zip(texts, row))) %}
    {% endfor %}
    {{ return({'relation': seed, 'columns': columns, 'texts': texts, 'own': own, 'rows': rows}) }}
{% endmacro %}


{# A person types 10.5 for 10.50. #}
{% macro _as_typed_by_hand(column, text) %}
    {% set plain = tieout._replace_all(text, '\\.0*$|(\\.\\d*[1-9])0+$', '\\1') if tieout._is_number(column.type) else text %}
    {{ return(tieout._exact(plain, tieout._type('text'))) }}
{% endmacro %}


{# dbt guesses a seed's types, and makes 7 of 007. #}
{% macro _check_spelling(decisions, names) %}
    {% for name in names if decisions.rows | selectattr(name) | list %}
        {% set type = tieout._find_column(decisions.columns, name).type %}
        {% if type.family != 'text' %}
            {% do tieout._fail(decisions.relation.identifier ~ ' was loaded with ' ~ name ~ ' as ' ~ type.name
                ~ ", which loses its spelling. Set the seed's column_types to {" ~ name ~ ': '
                ~ tieout._type_sql(tieout._type('text')) ~ '}, and load it with --full-refresh.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}
