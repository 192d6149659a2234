{% macro unaccounted(dispositions=none) %}
    {%- do tieout._configure('unaccounted') -%}
    {%- call(spec) tieout._when_built(tieout._dispositions_spec_of, dispositions) -%}
    {%- do return(tieout._no_problems(dispositions)) if not spec -%}

with {{ tieout._identities(spec) }}

select
    batch_id,
    {%- for column in spec.inputs.committed.key %}
    _key_{{ loop.index }} as {{ tieout._identifier(column.name) }},
    {%- endfor %}
    problem,
    {{ 'cast(null as bigint) as ' if spec.is_declared }}received,
    {{ tieout._identifier('committed') }},
    quarantined,
    dropped
from judged
where problem is not null
    {%- endcall -%}
{% endmacro %}


{% macro _no_problems(dispositions) %}
    {%- set key = tieout._options('dispositions', {'key': tieout._meta_of(tieout._node_of(dispositions)).key}).key -%}
select
    batch_id,
    {{ tieout._list(tieout._each(tieout._null_text() ~ ' as @', tieout._identifiers(key) + ['problem']), 1) }},
    {{ tieout._list(tieout._each('cast(null as bigint) as @', tieout._identifiers(tieout._roles())), 1) }}
from {{ dispositions }}
where false
{%- endmacro %}
