{% macro _column_text(column) %}
    {{ return(tieout._as_text(tieout._identifier(column.name), column.type)) }}
{% endmacro %}


{# Text whose equality is free of collations. #}
{% macro _exact_text(text) %}
    {{ return(tieout._exact(text, tieout._type('text'))) }}
{% endmacro %}


{# Columns as text whose equality is exact. #}
{% macro _exact_texts(columns) %}
    {{ return(tieout._map(tieout._exact_text, tieout._map(tieout._column_text, columns))) }}
{% endmacro %}


{# Whether any of the texts is neither NULL nor blank. #}
{% macro _any_present(texts) %}
    {{ return(tieout._each("coalesce(@, '') <> ''", tieout._map(tieout._trim, texts)) | join(' or ')) }}
{% endmacro %}


{# Texts as one text that no other list of texts gives. #}
{% macro _one_text(texts) %}
    {# A chain of || would copy the text once for each part, and PostgreSQL takes 100 arguments at most. #}
    {% set runs = tieout._each("coalesce('=' || replace(@, '|', '||'), '')", texts) | batch(90) | map('join', ', ') %}
    {{ return(tieout._each("concat_ws('|,', @, '')", runs) | join(' || ')) }}
{% endmacro %}


{# Put together here, because each engine's own JSON has its own spacing. #}
{% macro _json_object(names, texts) %}
    {% set members = [] %}
    {% for text in texts %}
        {% do members.append(tieout._json_member('{' if loop.first else ', ', names[loop.index0], text)) %}
    {% endfor %}
    {{ return(tieout._in_runs(members + ["'}'"], ' || ') if members else "'{}'") }}
{% endmacro %}


{% macro _json_member(before, name, text) %}
    {{ return(tieout._literal(before ~ tojson(name) ~ ': ') ~ ' || coalesce(' ~ tieout._json_string(text)
        ~ ", 'null')") }}
{% endmacro %}


{# A whole row as a JSON object of texts. #}
{% macro _row_as_json(columns) %}
    {{ return(tieout._json_object(tieout._names_of(columns), tieout._map(tieout._column_text, columns))) }}
{% endmacro %}


{# A cell of a seed that `decide` or `sign` wrote, with these `columns`. In the rows that they mark, text that a
   spreadsheet would run has gained an apostrophe. #}
{% macro _as_before_seed(text, columns) %}
    {% set mark = tieout._find_column(columns, 'apostrophe_added') %}
    {% if not mark %}
        {{ return(text) }}
    {% endif %}
    {{ return(tieout._case([(tieout._to_text(tieout._identifier(mark.name)) ~ " <> ''",
        tieout._replace_all(text, "^'('*(?:[ \\t\\n\\r\\f]*[-+=@]|[\\t\\r]))", '\\1'))], text, none)) }}
{% endmacro %}


{# Engines disagree on the Turkish İ and on the Greek sigma at the end of a word. #}
{% macro _lower(text) %}
    {{ return('replace(' ~ tieout._lower_case('replace(' ~ text ~ ", 'İ', 'i')") ~ ", 'ς', 'σ')") }}
{% endmacro %}
