{% macro audit_trail(ledger=none) %}
    {%- do tieout._configure_stages() -%}
    {%- do tieout._configure('audit_trail') -%}
    {%- call(spec) tieout._when_built(tieout._ledger_spec_of, ledger, none) -%}
    {%- set first = spec.stages[0] -%}
    {%- set sql -%}

with {{ tieout._events(spec) }}

select
    _position as {{ tieout._identifier('position') }},
    _stage as stage,
    _action as {{ tieout._identifier('action') }},
    coalesce(_reason, 'unexplained') as reason,
    {%- for column in first.key %}
    _key_{{ loop.index }} as {{ tieout._identifier(column.name) }},
    {%- endfor %}
    {%- if first.total and first.total not in first.key %}
    _amount as {{ tieout._identifier(first.total.name) }},
    {%- endif %}
    _field as field,
    _old as old_value,
    _new as new_value,
    _content as {{ tieout._identifier('content') }},
    _file,
    _row
from events
    {%- endset -%}
    {{ tieout._in_stages(sql) }}
    {%- endcall -%}
{% endmacro %}
