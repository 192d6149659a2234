{# A check is a model that reaches a verdict. The run log has a record for each. #}

{% macro _kind_of(check) %}
    {{ return(tieout._check_kinds()[check.config.meta.tieout.kind]) }}
{% endmacro %}


{% macro _parts_of(check) %}
    {% set kinds, parts = tieout._kind_of(check).parts, [] %}
    {% for node in (tieout._models_of_kind(kinds) if kinds else []) if check.unique_id in node.depends_on.nodes %}
        {% do parts.append(node) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{% macro _models_of_kind(kinds) %}
    {{ return(tieout._tieout_models() | selectattr('config.meta.tieout.kind', 'in', kinds) | list) }}
{% endmacro %}


{% macro _tieout_models() %}
    {{ return(tieout._once('graph', 'models', tieout._find_tieout_models)) }}
{% endmacro %}


{% macro _find_tieout_models() %}
    {% set ours = graph.nodes.values() | selectattr('resource_type', 'in', ['model', 'test'])
        | selectattr('config.meta') | selectattr('config.meta.tieout') | selectattr('config.meta.tieout.kind') | list %}
    {% set models = ours | selectattr('resource_type', '==', 'model') | list %}
    {% set tests = ours | selectattr('resource_type', '==', 'test') | sort(attribute='unique_id') %}
    {{ return((models + (tests and tieout._test_checks(tests, models))) | sort(attribute='name')) }}
{% endmacro %}


{# Every check's model, by name. x__compared comes before a model called x, so that adding one takes no history from
   it. #}
{% macro _checks() %}
    {{ return(tieout._once('graph', 'checks', tieout._find_checks)) }}
{% endmacro %}


{% macro _find_checks() %}
    {% set checks = {} %}
    {% for node in tieout._models_of_kind(tieout._check_kinds()) | reverse %}
        {% set name = tieout._short_name(node.name) ~ ('_v' ~ node.version if node.version) %}
        {% do checks.update({node.unique_id if name in checks else name: node}) %}
    {% endfor %}
    {{ return(dict(checks | dictsort)) }}
{% endmacro %}


{% macro _name_of(check) %}
    {% for name, node in tieout._checks().items() if node.unique_id == check.unique_id %}
        {{ return(name) }}
    {% endfor %}
    {{ return(tieout._short_name(check.alias or check.name)) }}
{% endmacro %}


{% macro _short_name(name) %}
    {{ return(modules.re.sub('(?<=.)__(compared|matched)$', '', name)) }}
{% endmacro %}


{# The id of the check whose result this model is; none for an input. #}
{% macro _owner(node) %}
    {% set kind = tieout._meta_of(node).kind %}
    {% do return(node.unique_id) if kind in tieout._check_kinds() %}
    {% for id in node.depends_on.nodes if kind and kind not in ('normalize', 'rollup') and id in graph.nodes %}
        {% set owner = tieout._once('owners', id, tieout._owner, graph.nodes[id]) %}
        {% do return(owner) if owner %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The checks that this command touches. Each has the selected `models` that are its own and its selected `inputs`. It
   `is_asked` for if it has models, an input that is ours and serves no check that has, or a finding of a test that
   `ran`. #}
{% macro _selected_checks(ids, ran={}) %}
    {% set ids, owned, checks, claimed = {}.fromkeys(ids), {}, [], {} %}
    {% for node in tieout._tieout_models() if node.unique_id in ids %}
        {% do owned.setdefault(tieout._owner(node), []).append(node) %}
    {% endfor %}
    {% for name, node in (tieout._checks() if ids else {}).items() %}
        {% set above, models = tieout._ancestors(node), owned.get(node.unique_id, []) %}
        {% do checks.append({'name': name, 'node': node, 'above': above, 'models': models,
            'parts': tieout._parts_of(node),
            'inputs': tieout._stored_nodes(above.values()) | selectattr('unique_id', 'in', ids) | list}) %}
        {% do claimed.update(above if models else {}) %}
    {% endfor %}
    {% set touched = [] %}
    {% for check in checks %}
        {% set unclaimed = check.inputs | rejectattr('unique_id', 'in', claimed) | map(attribute='unique_id') | list %}
        {% set is_doubted = ran and not check.models and tieout._found_by_tests(check, ran) %}
        {% set own_inputs = owned.get(none, []) | selectattr('unique_id', 'in', unclaimed) | list %}
        {% do touched.append(dict(check, unclaimed=unclaimed, is_doubted=is_doubted,
            is_asked=check.models or is_doubted or own_inputs)) if check.models or check.inputs or is_doubted %}
    {% endfor %}
    {{ return(touched) }}
{% endmacro %}


{# Those that dbt builds into the warehouse. #}
{% macro _stored_nodes(nodes) %}
    {{ return(nodes | rejectattr('resource_type', '==', 'source')
        | rejectattr('config.materialized', 'eq', 'ephemeral') | list) }}
{% endmacro %}
