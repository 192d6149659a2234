{% macro unaccounted(dispositions=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'unaccounted'}}) -%}
    {%- set spec = tieout._dispositions_spec_of(dispositions, none) if execute else none -%}
    {%- if spec is none and execute and tieout._exists(dispositions) -%}
        {{ return(tieout._no_problems(dispositions)) }}
    {%- elif spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set keys = tieout._identifiers(spec.inputs.committed.key | map(attribute='name')) -%}

with {{ tieout._identities(spec) }}

select
    {{ tieout._list(['batch_id'] + tieout._named(tieout._numbered_names('_key_', keys), keys), 1) }},
    problem,
    {{ 'cast(null as bigint) as ' if spec.is_declared }}received,
    {{ tieout._identifier('committed') }},
    quarantined,
    dropped
from judged
where problem is not null
{%- endmacro %}


{# With no batch there is no record of the inputs either, but the table still has its columns. #}
{% macro _no_problems(dispositions) %}
    {%- set keys = tieout._identifiers(tieout._names('key', tieout._meta_of(tieout._node_of(dispositions)).key)) -%}
    {%- set texts = tieout._each(tieout._null_text() ~ ' as @', keys + ['problem']) -%}
select
    {{ tieout._list(['batch_id'] + texts
        + tieout._each('cast(null as bigint) as @', tieout._identifiers(tieout._roles())), 1) }}
from {{ dispositions }}
where false
{%- endmacro %}
