{# Every result is a table, so that querying it reads no input again. Its `kind` tells the tests what
   it is. The spec is none while dbt parses, or compiles before the build. #}
{% macro _result_spec(kind, compared) %}
    {% do config(materialized='table', meta={'tieout': {'kind': kind}}) %}
    {% do tieout._prepare_session() if execute %}
    {{ return(tieout._spec_of(compared) if execute else none) }}
{% endmacro %}


{# The model of this kind that a result is made from. #}
{% macro _made_from(result, kind) %}
    {% for id in result.depends_on.nodes if tieout._meta_of(graph.nodes.get(id)).get('kind') == kind %}
        {{ return(graph.nodes[id]) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
