{# A check is a model that reaches a verdict. The run log has a record for each. #}

{% macro _kind_of(check) %}
    {{ return(tieout._check_kinds()[check.config.meta.tieout.kind]) }}
{% endmacro %}


{% macro _parts_of(check) %}
    {% set kinds, parts = tieout._kind_of(check).parts, [] %}
    {% for node in tieout._of_kind(tieout._tieout_models() if kinds else [], kinds)
        if check.unique_id in node.depends_on.nodes %}
        {% do parts.append(node) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{% macro _of_kind(nodes, kinds) %}
    {{ return(nodes | selectattr('config.meta') | selectattr('config.meta.tieout')
        | selectattr('config.meta.tieout.kind', 'in', kinds) | list) }}
{% endmacro %}


{% macro _tieout_models() %}
    {{ return(tieout._once('graph', 'models', tieout._find_tieout_models)) }}
{% endmacro %}


{% macro _find_tieout_models(nodes=none) %}
    {% set ours = (graph.nodes.values() if nodes is none else nodes) | selectattr('config.meta')
        | selectattr('config.meta.tieout') | selectattr('config.meta.tieout.kind') | list %}
    {% set models = ours | selectattr('resource_type', '==', 'model') | list %}
    {% set tests = ours | selectattr('resource_type', '==', 'test') | sort(attribute='unique_id') %}
    {{ return((models + (tests and tieout._test_checks(tests, models))) | sort(attribute='name')) }}
{% endmacro %}


{# Every check's model, by name; or only those `near` one, which is enough to name it. x__compared comes before a model
   called x, so that adding one takes no history from it. #}
{% macro _checks(near=none) %}
    {{ return(tieout._once('checks', near and near.unique_id, tieout._find_checks, near)) }}
{% endmacro %}


{% macro _find_checks(near) %}
    {% set models, checks = tieout._namesakes(near) if near and not near.test_name else tieout._tieout_models(), {} %}
    {% for node in tieout._of_kind(models, tieout._check_kinds()) | reverse %}
        {% set name = tieout._short_name(node.name) ~ ('_v' ~ node.version if node.version) %}
        {% do checks.update({node.unique_id if name in checks else name: node}) %}
    {% endfor %}
    {{ return(dict(checks | dictsort)) }}
{% endmacro %}


{# Our models that may lay claim to the name of this model or test. #}
{% macro _namesakes(check) %}
    {% set is_test = check.resource_type == 'test' %}
    {% set name = tieout._test_check_names(check)[0] if is_test else tieout._short_name(check.name) %}
    {% set stem = modules.re.escape(modules.re.sub('_(v|against).*', '', name)) %}
    {{ return(tieout._find_tieout_models(tieout._nodes_like(stem ~ ('|agrees_' if is_test or check.version)))) }}
{% endmacro %}


{# The nodes with this pattern in their ids. dbt 1.12 converts a node each time that it is looked at, so what runs for
   each model or test must not look at them all. #}
{% macro _nodes_like(pattern) %}
    {% set ids = modules.re.findall('(?m)^.*(?:' ~ pattern ~ ').*', graph.nodes | join('\n')) %}
    {{ return(tieout._map(graph.nodes.get, ids | select)) }}
{% endmacro %}


{% macro _name_of(check, checks=none) %}
    {% for name, node in (checks or tieout._checks(check)).items() if node.unique_id == check.unique_id %}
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
{% macro _selected_checks(ids, ran) %}
    {% set ids, owned, claimed, checks = {}.fromkeys(ids), {}, {}, [] %}
    {% for node in tieout._tieout_models() if node.unique_id in ids %}
        {% set owner = tieout._owner(node) %}
        {% do owned.setdefault(owner, []).append(node) %}
        {% do tieout._ancestors(graph.nodes[owner], claimed) if owner %}
    {% endfor %}
    {% for name, node in (tieout._checks() if ids else {}).items() %}
        {% set above, models = tieout._ancestors(node), owned.get(node.unique_id, []) %}
        {% set inputs = tieout._stored_nodes(above.values()) | selectattr('unique_id', 'in', ids) | list %}
        {% set unclaimed = inputs | map(attribute='unique_id') | reject('in', claimed) | list %}
        {% set tests = tieout._tests_of(node, above, ran) if ran else [] %}
        {% set is_doubted = not models and tieout._found_by_tests(node, tests) %}
        {% do checks.append({
            'name': name, 'node': node, 'above': above, 'models': models, 'parts': tieout._parts_of(node),
            'tests': tests, 'inputs': inputs, 'unclaimed': unclaimed, 'is_doubted': is_doubted,
            'is_asked': models or is_doubted or owned.get(none, []) | selectattr('unique_id', 'in', unclaimed) | list,
        }) if models or inputs or is_doubted %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}


{# Those that dbt builds into the warehouse. #}
{% macro _stored_nodes(nodes) %}
    {{ return(nodes | rejectattr('resource_type', '==', 'source')
        | rejectattr('config.materialized', 'eq', 'ephemeral') | list) }}
{% endmacro %}
