{# A dictionary that all nodes of one command share, for what each would otherwise work out again. Whoever takes a
   value from it must not change it. #}
{% macro _remembered(topic) %}
    {{ return(graph.setdefault('tieout_' ~ invocation_id, {}).setdefault(topic, {})) }}
{% endmacro %}


{# What a macro returns for these arguments, of which `key` tells one set from another. #}
{% macro _once(topic, key, macro) %}
    {% set known = tieout._remembered(topic) %}
    {% do known.update({key: macro(*varargs)}) if key not in known %}
    {{ return(known[key]) }}
{% endmacro %}
