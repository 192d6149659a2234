{% macro unaccounted(dispositions=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'unaccounted'}}) -%}
    {%- set spec = tieout._dispositions_spec_of(dispositions, none) if execute else none -%}
    {%- if spec is none and execute and tieout._exists(dispositions) -%}
        {%- do tieout._fail(dispositions.identifier
            ~ ' has no batch, so nothing was checked. Check that its inputs have rows.') -%}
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
