{# Columns as text whose equality is exact. #}
{% macro _exact_texts(columns) %}
    {% set texts = [] %}
    {% for column in columns %}
        {% do texts.append(tieout._exact(tieout._as_text(tieout._identifier(column.name), column.type), tieout._type('text'))) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}


{# Whether any of the texts is neither NULL nor blank. #}
{% macro _any_present(texts) %}
    {% set conditions = [] %}
    {% for text in texts %}
        {% do conditions.append('coalesce(' ~ tieout._trim(text) ~ ", '') <> ''") %}
    {% endfor %}
    {{ return(conditions | join(' or ')) }}
{% endmacro %}


{# Written out here, because each engine's own JSON has its own spacing. #}
{% macro _json_string(text) %}
    {% set escaped = tieout._replace_all(text, '[\\x{0001}-\\x{0008}\\x{000B}\\x{000C}\\x{000E}-\\x{001F}]', '\ufffd') %}
    {% set state = namespace(text=escaped) %}
    {% for plain, escape in [('\\', '\\\\'), ('"', '\\"'), ('\n', '\\n'), ('\r', '\\r'), ('\t', '\\t')] %}
        {% set state.text = 'replace(' ~ state.text ~ ', ' ~ tieout._literals([plain, escape]) ~ ')' %}
    {% endfor %}
    {{ return("'\"' || " ~ state.text ~ " || '\"'") }}
{% endmacro %}


{# A whole row as a JSON object of texts. #}
{% macro _row_as_json(columns) %}
    {% set members = [] %}
    {% for column in columns %}
        {% set value = tieout._json_string(tieout._as_text(tieout._identifier(column.name), column.type)) %}
        {% do members.append(tieout._literal(('{' if loop.first else ', ') ~ tojson(column.name) ~ ': ') ~ ' || coalesce(' ~ value
            ~ ", 'null')") %}
    {% endfor %}
    {{ return(tieout._in_runs(members + ["'}'"], ' || ')) }}
{% endmacro %}
