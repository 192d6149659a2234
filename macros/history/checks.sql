{# A check is a model that reaches a verdict. The run log has a record for each. #}

{% macro _check_kinds() %}
    {{ return(['compare', 'stage_ledger', 'dispositions', 'match', 'statement']) }}
{% endmacro %}


{% macro _tieout_models() %}
    {{ return(graph.nodes.values() | selectattr('resource_type', '==', 'model') | selectattr('config.meta')
        | selectattr('config.meta.tieout') | selectattr('config.meta.tieout.kind') | sort(attribute='name')) }}
{% endmacro %}


{# Every check's model, by name. x__compared comes before a model called x, so that adding one takes no history from it. #}
{% macro _checks() %}
    {% set checks = {} %}
    {% for node in tieout._tieout_models() | reverse if node.config.meta.tieout.kind in tieout._check_kinds() %}
        {% set name = tieout._short_name(node.name) ~ ('_v' ~ node.version if node.get('version') else '') %}
        {% do checks.update({node.unique_id if name in checks else name: node}) %}
    {% endfor %}
    {{ return(dict(checks | dictsort)) }}
{% endmacro %}


{% macro _name_of(check) %}
    {% for name, node in tieout._checks().items() if node.unique_id == check.unique_id %}
        {{ return(name) }}
    {% endfor %}
    {{ return(tieout._short_name(check.alias)) }}
{% endmacro %}


{% macro _short_name(name) %}
    {{ return(modules.re.sub('(?<=.)__(compared|matched)$', '', name)) }}
{% endmacro %}


{# Every node and source that this one is made from, by id. #}
{% macro _ancestors(node, found=none) %}
    {% set found = {} if found is none else found %}
    {% for id in (node.get('depends_on') or {}).get('nodes', []) if id not in found %}
        {% set parent = graph.nodes.get(id) or graph.sources.get(id) %}
        {% if parent %}
            {% do found.update({id: parent}) %}
            {% do tieout._ancestors(parent, found) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The id of the check whose result this model is; none for an input. #}
{% macro _owner(node) %}
    {% set kind = tieout._meta_of(node).get('kind') %}
    {% if kind in tieout._check_kinds() %}
        {{ return(node.unique_id) }}
    {% endif %}
    {% for id in node.depends_on.nodes if kind and kind != 'normalize' and id in graph.nodes and tieout._owner(graph.nodes[id]) %}
        {{ return(tieout._owner(graph.nodes[id])) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro _plans_of(check) %}
    {% set plans = [] %}
    {% for node in tieout._tieout_models() if node.config.meta.tieout.kind == 'repair_plan'
        and tieout._owner(node) == check.unique_id %}
        {% do plans.append(node) %}
    {% endfor %}
    {{ return(plans) }}
{% endmacro %}


{# The checks that this command touches, each with the selected `models` that are its own. #}
{% macro _selected_checks(ids) %}
    {% set selected = tieout._tieout_models() | selectattr('unique_id', 'in', ids) | list %}
    {% set owned, checks, claimed = {}, [], {} %}
    {% for node in selected %}
        {% do owned.setdefault(tieout._owner(node), []).append(node) %}
    {% endfor %}
    {% for name, node in (tieout._checks() if selected else {}).items() %}
        {% do checks.append({'name': name, 'node': node, 'above': tieout._ancestors(node),
            'models': owned.get(node.unique_id, [])}) %}
        {% do claimed.update(checks[-1].above if checks[-1].models else {}) %}
    {% endfor %}
    {# An input that two checks share does not draw in the one that was not asked for. #}
    {% for check in checks if not check.models %}
        {% do check.models.extend(owned.get(none, []) | selectattr('unique_id', 'in', check.above)
            | rejectattr('unique_id', 'in', claimed)) %}
    {% endfor %}
    {{ return(checks | selectattr('models') | list) }}
{% endmacro %}
