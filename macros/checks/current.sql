{# A test's query. If the tables that it would read are stale, it is instead a failing row for each cause. #}
{% macro _if_current(query) %}
    {%- set causes = tieout._stale_for_test() if execute and flags.WHICH in ('build', 'test') else [] -%}
    {%- if not causes -%}
        {{ return(query) }}
    {%- endif -%}
    {%- do tieout._say(model.name ~ ' fails, as its tables are stale: ' ~ causes | join('; ')
        ~ '. Build them with their inputs.') -%}
    {%- for cause in causes -%}
select {{ tieout._literal(cause) }} as stale_because
{{ 'union all\n' if not loop.last }}
    {%- endfor -%}
{% endmacro %}


{% macro _stale_for_test() %}
    {% set check = graph.nodes.get(tieout._owner(graph.nodes[model.attached_node]))
        if model.attached_node in graph.nodes and not tieout._meta_of(model).get('kind') %}
    {% if not check %}
        {{ return([]) }}
    {% endif %}
    {# conservation's outputs are left out: it holds them against the summary itself. #}
    {% set tested = [graph.nodes[model.attached_node]] if model.test_metadata.name == 'conservation'
        else tieout._parents(model) %}
    {% set nodes = tieout._stored_nodes(tieout._with_ancestors(tested)) %}
    {% if not nodes | rejectattr('unique_id', 'in', selected_resources) | list %}
        {{ return([]) }}
    {% endif %}
    {# `dbt retry` shows no selection. It builds what was left unfinished. #}
    {% set is_retry = flags.WHICH == 'build' and not selected_resources %}
    {% set lineage = tieout._lineage(nodes, none if is_retry else selected_resources) %}
    {{ return(tieout._outdated(check, lineage, tested) or tieout._logged_as_stale(check, lineage[check.unique_id])) }}
{% endmacro %}


{# What the hooks have found since an earlier command built the check. #}
{% macro _logged_as_stale(check, state) %}
    {% if state.is_fresh or not state.get('built_in') %}
        {{ return([]) }}
    {% endif %}
    {% set own, causes = ' where name = ' ~ tieout._literal(tieout._name_of(check)), [] %}
    {% for row in run_query('select warnings from ' ~ tieout._history('tieout_runs') ~ own
        ~ " and verdict = 'stale' and run_id = " ~ tieout._literal(state.run_id) ~ ' limit 1').rows %}
        {% do causes.extend(fromjson(row[0])) %}
    {% endfor %}
    {% for row in run_query('select distinct model from ' ~ tieout._history('tieout_builds') ~ own
        ~ " and change = 'unknown' and run_number > " ~ state.built_in ~ ' order by 1').rows %}
        {% do causes.append(row[0] ~ ' has been built again since ' ~ check.name) %}
    {% endfor %}
    {{ return(causes) }}
{% endmacro %}
