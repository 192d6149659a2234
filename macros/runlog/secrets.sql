{# Only compare has `sensitive`. What is shown or published of another check keeps the secrets of every comparison. #}
{% macro _sensitive_names() %}
    {% set names = [] %}
    {% for meta in tieout._tieout_models() | map(attribute='config.meta.tieout')
        if meta.kind == 'compare' and meta.options.get('fields') is mapping %}
        {% for name, options in meta.options.fields.items() if options is mapping and options.get('sensitive') %}
            {% do names.append(name | lower) %}
        {% endfor %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# The columns of a result model that may hold such a value, in lower case. #}
{% macro _secret_columns(node) %}
    {% set names, check = tieout._sensitive_names(), graph.nodes.get(tieout._owner(node)) %}
    {% set meta = tieout._meta_of(check) %}
    {% if not names or meta.get('kind') == 'compare' %}
        {{ return([]) }}
    {% elif meta.get('kind') != 'stage_ledger' %}
        {{ return(names) }}
    {% endif %}
    {% set derived = ['total', 'unexplained_total', 'total_by_currency', 'unexplained_by_currency']
        if meta.get('total') | string | lower in names else [] %}
    {% for id in check.depends_on.nodes %}
        {% set columns = tieout._columns_of(tieout._relation_of(graph.nodes.get(id) or graph.sources[id])) %}
        {% if columns | map(attribute='name') | map('lower') | select('in', names) | list %}
            {% do derived.extend(['old_value', 'new_value', 'content']) %}
        {% endif %}
    {% endfor %}
    {{ return(names + derived) }}
{% endmacro %}
