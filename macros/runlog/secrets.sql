{# Only compare has `sensitive`. What is shown or published of another check keeps the secrets of every comparison. #}
{% macro _sensitive_names() %}
    {% set names = [] %}
    {% for options in tieout._of_kind(tieout._tieout_models(), ['compare'])
        | map(attribute='config.meta.tieout.options') if options.fields is mapping %}
        {% for name, field in options.fields.items() if field is mapping and field.sensitive %}
            {% do names.append(name | lower) %}
        {% endfor %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# The columns of a result model that may hold such a value, in lower case. #}
{% macro _secret_columns(node) %}
    {% set names, check = tieout._sensitive_names(), graph.nodes.get(tieout._owner(node)) %}
    {% set meta = tieout._meta_of(check) %}
    {% do return([]) if not names or meta.kind == 'compare' %}
    {% do return(names) if meta.kind != 'stage_ledger' %}
    {% set derived = ['total', 'unexplained_total', 'total_by_currency', 'unexplained_by_currency']
        if meta.get('total') | string | lower in names else [] %}
    {% for stage in tieout._map(tieout._relation_of, tieout._parents(check))
        if tieout._names_of(tieout._columns_of(stage)) | map('lower') | select('in', names) | list %}
        {% do derived.extend(['old_value', 'new_value', 'content']) %}
    {% endfor %}
    {{ return(names + derived) }}
{% endmacro %}
