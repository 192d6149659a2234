{% macro audit_trail(ledger=none) %}
    {%- do tieout._configure_stages() -%}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'audit_trail'}}) -%}
    {%- set spec = tieout._ledger_spec_of(ledger, none) if execute else none -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set keys = tieout._identifiers(spec.stages[0].key | map(attribute='name')) -%}
    {%- set has_amount = spec.total and spec.stages[0].total not in spec.stages[0].key -%}
    {%- set sql -%}

with {{ tieout._events(spec) }}

select
    _position as {{ tieout._identifier('position') }},
    _stage as stage,
    _action as {{ tieout._identifier('action') }},
    coalesce(_reason, 'unexplained') as reason,
    {{ tieout._list(
        tieout._named(tieout._numbered_names('_key_', keys), keys)
        + ([tieout._aliased('_amount', spec.stages[0].total.name)] if has_amount else [])
        + ['_field as field', '_old as old_value', '_new as new_value', '_content as ' ~ tieout._identifier('content'),
            '_file', '_row'], 1
    ) }}
from events
    {%- endset -%}
    {{- return(tieout._in_stages(sql)) -}}
{% endmacro %}
