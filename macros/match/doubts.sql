{# A later rule may take the candidates that an earlier one left in doubt, so each rule but the last is tried again on
   what is left of them. `doubts` has each rule and the column of its proposals. Ends in the CTE `left_open`. #}
{% macro _standing_doubts(spec, doubts, open) %}
    {%- set columns = doubts | map(attribute='column') | list -%}
    {%- set retried = doubts | rejectattr('rule.name', '==', spec.rules[-1].name) | list -%}
    {%- set is_doubted = tieout._any_is_there(columns) -%}
    {%- set rules = [] -%}
    {%- for doubt in doubts -%}
        {%- do rules.append(tieout._when(doubt.column ~ ' is not null', tieout._literal(doubt.rule.name))) -%}
    {%- endfor -%}
    {%- if retried -%}
doubted_0 as (
    select * from {{ open }}
    where {{ is_doubted }}
),

{% endif -%}
    {%- for doubt in retried -%}
        {%- set apart = dict(spec, block=spec.block + ['(' ~ doubt.column ~ ' is null)']) -%}
        {%- set step = 'retry_' ~ loop.index -%}
{{ tieout._rule_step(apart, doubt.rule, 'doubted_' ~ loop.index0, step) }},{{ tieout._stage_end(spec, step) }}

doubted_{{ loop.index }} as (
    select
        {{ tieout._list(tieout._rule_inputs(spec) + columns | reject('==', doubt.column) | list) }},
        case when coalesce(_match, _candidates) is not null then {{ doubt.column }} end as {{ doubt.column }},
        _unsearched
    from {{ step }}
),

{% endfor -%}
left_open as (
    select
        _n,
        {{ tieout._first_of(rules + [tieout._null_text()]) }} as _doubt,
        {{ tieout._first_of(columns + ['cast(null as bigint)']) }} as _proposal,
        _unsearched
    from {{ 'doubted_' ~ retried | length if retried else open }}
    {%- if retried %}
    union all
    select
        _n,
        null as _doubt,
        null as _proposal,
        _unsearched
    from {{ open }}
    where not ({{ is_doubted }})
    {%- endif %}
)
{%- endmacro %}
