{# Ends in the CTE `verdicts`: what the `steps` matched, and what is in doubt among the rows that they left open.

   A later rule may take the candidates that an earlier one left in doubt, so each rule but the last is tried again on
   what is left of them. `doubts` has each rule by the column of its proposals. #}
{% macro _verdicts(spec, steps, doubts) %}
    {%- set open = 'open_' ~ steps | length -%}
    {%- set retried = doubts.items() | rejectattr('1.name', '==', spec.rules[-1].name) | list -%}
    {%- if retried -%}
doubted_0 as (
    select * from {{ open }}
    where {{ tieout._any_is_there(doubts) }}
),

{% endif -%}
    {%- for column, rule in retried -%}
        {%- set step, apart = 'retry_' ~ loop.index, dict(spec, block=spec.block + ['(' ~ column ~ ' is null)']) -%}
{{ tieout._rule_step(apart, rule, 'doubted_' ~ loop.index0, step) }},{{ tieout._stage_end(spec, step) }}

doubted_{{ loop.index }} as (
    select
        {{ tieout._list(spec.rule_inputs + doubts | reject('==', column) | list) }},
        case when coalesce(_match, _candidates) is not null then {{ column }} end as {{ column }},
        _unsearched
    from {{ step }}
),

{% endfor -%}
verdicts as (
    select
        _n,
        {{ tieout._null_text() }} as _rule,
        cast(null as bigint) as _match,
        {{ tieout._case(zip(tieout._each('@ is not null', doubts),
            tieout._map(tieout._literal, tieout._names_of(doubts.values()))) | list, tieout._null_text()) }} as _doubt,
        {{ tieout._first_of(doubts | list + ['cast(null as bigint)']) }} as _proposal,
        _unsearched
    {%- if retried %}
    from doubted_{{ retried | length }}
    union all
    select
        _n,
        null as _rule,
        null as _match,
        null as _doubt,
        null as _proposal,
        _unsearched
    from {{ open }}
    where not ({{ tieout._any_is_there(doubts) }})
    {%- else %}
    from {{ open }}
    {%- endif %}
    {%- for rule in steps %}
    union all
    select
        _n,
        {{ tieout._literal(rule.name) }} as _rule,
        _match,
        null as _doubt,
        null as _proposal,
        null as _unsearched
    from step_{{ loop.index }}
    where _match is not null
    {%- endfor %}
){{ tieout._heavy('verdicts') }}
{%- endmacro %}
