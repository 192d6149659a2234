{# A test's query. If the tables that it would read are stale, it is instead a failing row for each cause. #}
{% macro _if_current(query) %}
    {%- set causes = tieout._stale_for_test() if execute and flags.WHICH in ('build', 'test') else [] -%}
    {%- do return(query) if not causes -%}
    {%- do tieout._say(model.name ~ ' fails, as its tables are stale: ' ~ causes | join('; ')
        ~ '. Build them with their inputs.') -%}
{{ tieout._mark('stale') }}
{% for cause in causes -%}
select {{ tieout._literal(cause) }} as stale_because
{{ 'union all\n' if not loop.last }}
    {%- endfor -%}
{% endmacro %}


{# The check that the running test is, or that its model belongs to. #}
{% macro _tested_check() %}
    {% if tieout._meta_of(model).get('kind') %}
        {{ return(tieout._checks()[tieout._name_of(model)]) }}
    {% endif %}
    {{ return(graph.nodes.get(tieout._owner(graph.nodes[model.attached_node]))
        if model.attached_node in graph.nodes else none) }}
{% endmacro %}


{% macro _stale_for_test() %}
    {% set check = tieout._tested_check() %}
    {% if not check or tieout._is_rehearsal() %}
        {{ return([]) }}
    {% endif %}
    {# conservation's outputs are left out: it holds them against the summary itself. #}
    {% set tested = [graph.nodes[model.attached_node]] if model.test_metadata.name == 'conservation'
        else tieout._parents(model) %}
    {% set nodes = tieout._stored_nodes(tieout._with_ancestors([check] + tested)) %}
    {% if not nodes | rejectattr('unique_id', 'in', selected_resources) | list %}
        {{ return([]) }}
    {% endif %}
    {# `dbt retry` shows no selection. It builds what was left unfinished. #}
    {% set is_retry = flags.WHICH == 'build' and not selected_resources %}
    {{ return(tieout._why_stale(check, tieout._lineage(nodes, none if is_retry else selected_resources), tested)) }}
{% endmacro %}
