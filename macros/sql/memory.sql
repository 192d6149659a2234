{# A dictionary for what one model, test or hook would otherwise work out again. It is kept as a statement's result,
   which is the one store that dbt gives a macro. To load that is to take it out. #}
{% macro _remembered(topic) %}
    {% set kept = load_result('tieout') or {'response': tieout._shared_memory(), 'table': none} %}
    {% do store_result('tieout', kept.response, kept.table) %}
    {{ return(kept.response.setdefault(topic, {})) }}
{% endmacro %}


{# Our plugin lends a dictionary that all the nodes of a command share; without it, an empty one. So remember only what
   holds for all nodes, and no macro, as that is bound to its own. #}
{% macro _shared_memory() %}
    {% set lent = execute and target.type == 'duckdb' and adapter.config is defined
        and adapter.config.credentials.tieout_memory %}
    {{ return(lent.get(invocation_id, {}) if lent else {}) }}
{% endmacro %}


{# What a macro returns for these arguments, of which `key` tells one set from another. Whoever takes the value must
   not change it. #}
{% macro _once(topic, key, macro) %}
    {% set known = tieout._remembered(topic) %}
    {% do known.update({key: macro(*varargs)}) if key not in known %}
    {{ return(known[key]) }}
{% endmacro %}


{# Empty but in the self-test, which builds outside dbt's graph. Then it has that `schema`, the `nodes` that stand for
   its tables, and `this` of them. #}
{% macro _scratch() %}
    {{ return(tieout._remembered('scratch')) }}
{% endmacro %}
