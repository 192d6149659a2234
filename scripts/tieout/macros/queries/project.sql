{# The commands' own macros are in this folder, which no dbt project parses.
   Plain data goes in, and plain data or the text of a query comes out. A `spec` is only to be handed back. #}

{# By name, each check's `node`, its `results` (the models below it) and everything `above` it. #}
{% macro _checks_with_results() %}
    {% set results, checks = {}, {} %}
    {% for node in tieout._tieout_models() if node.config.meta.tieout.kind not in tieout._check_kinds() %}
        {% do results.setdefault(tieout._owner(node), []).append(node) %}
    {% endfor %}
    {% for name, node in tieout._checks().items() %}
        {% do checks.update({name: {
            'node': node, 'results': results.get(node.unique_id, []), 'above': tieout._ancestors(node).values() | list,
        }}) %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}


{# A node's `relation`, the `meta` that our macro left on it, and for a source its `export` options. #}
{% macro _about_node(node) %}
    {{ return({
        'relation': node.relation_name and tieout._relation_of(node),
        'meta': tieout._meta_of(node),
        'export': tieout._export_options(node) if node.resource_type == 'source' else {},
    }) }}
{% endmacro %}


{# The options and columns of a compare model, as it was built; none if it is not. #}
{% macro _compared_spec(compared) %}
    {{ return(tieout._spec_of(tieout._relation_of(compared), compared)) }}
{% endmacro %}


{# One of the run log's tables or views; none before the first build. #}
{% macro _history_if_built(name) %}
    {{ return(tieout._history(name) if tieout._exists(tieout._history(name)) else none) }}
{% endmacro %}


{# The query of tieout_status, as the warehouse's own view may be an earlier release's; none before the first build. #}
{% macro _status_query(batch) %}
    {% set builds, runs = tieout._readable_history('tieout_builds'), tieout._readable_history('tieout_runs') %}
    {{ return(builds and runs and tieout._status_sql(builds, runs, batch and tieout._moment('--batch', batch))) }}
{% endmacro %}


{# The identity of a check and of all that it is made from, as the project has them. #}
{% macro _code_of_check(check) %}
    {{ return(tieout._code_of(tieout._with_ancestors([check] + tieout._parts_of(check)))) }}
{% endmacro %}


{# The node itself or its sources, if their options are not those in the `code` of a run's record. #}
{% macro _remapped_since(node, logged) %}
    {% set code = tieout._code_of(tieout._compiled_into(node)) %}
    {{ return(tieout._edits(code, logged, ['file', 'path']) | list + code | reject('in', logged) | list) }}
{% endmacro %}


{# The nodes that stand for the `agrees` tests which are checks. They take those tests' places in the graph. #}
{% macro _tests_as_checks() %}
    {{ return(tieout._tieout_models() | selectattr('test_name') | list) }}
{% endmacro %}
