{# A break's key is in the columns _key_1 and so on. In _id_1 and so on, keys that compare pairs are equal. #}

{% macro _as_numbered(prefix, expressions) %}
    {{ return(tieout._list(tieout._named(expressions, tieout._numbered_names(prefix, expressions)))) }}
{% endmacro %}


{% macro _meets_ids_of(alias, ids) %}
    {{ return(tieout._all_join(ids, tieout._numbered_names(alias ~ '._id_', ids)) | join(' and ')) }}
{% endmacro %}


{# The key's columns under their own names, for a model's last select. #}
{% macro _shown_keys(spec) %}
    {{ return(tieout._list(tieout._named(tieout._numbered_names('_key_', spec.key),
        tieout._identifiers(tieout._names_of(spec.key))), 1)) }}
{% endmacro %}


{# Breaks under another key cannot be followed, so its history is apart. #}
{% macro _key_signature(spec) %}
    {% set families = tieout._map(tieout._kept_type, spec.key) | map(attribute='family') %}
    {{ return(tojson(zip(tieout._names_of(spec.key) | map('lower'), families) | list)) }}
{% endmacro %}


{% macro _check_break_key(key) %}
    {% if not 0 < key | length <= tieout._most_key_columns() %}
        {% do tieout._fail('history needs a key, of at most ' ~ tieout._most_key_columns()
            ~ " columns. Set compare's key.") %}
    {% endif %}
    {% for column in key if column.name | lower in tieout._break_names() %}
        {% do tieout._fail("key names '" ~ column.name
            ~ "', a name reserved for a column of breaks or the repair plan. Rename it.") %}
    {% endfor %}
{% endmacro %}


{% macro _break_names() %}
    {{ return(['status', 'first_seen', 'last_seen', 'sightings', 'age_days', 'confirmed_at', 'cleared_at',
        'is_churn', 'likely_rename', 'other_key', 'accepted_until', 'action', 'values_before',
        'values_after', 'batch', 'run_id']) }}
{% endmacro %}
