{# The CTE `decided`: the `items`, each with the decision that applies to it. #}
{% macro _decided_items(spec, items) -%}
    {%- if spec.decisions -%}
decisions_by_row as (
    select
        _n,
        min(case when _status = 'applied' then _action end) as _decision_action,
        min(case when _status = 'applied' and _is_claim then _first end) as _decision_match,
        coalesce(min(nullif(_status, 'after_as_of')), 'after_as_of') as _decision_status,
        max(case when _status = 'applied' and _is_claim then _counts_from end) as _decided_on
    from judged_decisions
    where _action <> 'not_a_match'
    group by _n
),

decided as (
    select
        i.*,
        d._decision_action,
        d._decision_match,
        d._decision_status,
        d._decided_on
    from {{ items }} as i
    left join decisions_by_row as d on i._n = d._n
    {%- else -%}
decided as (
    select
        *,
        {{ tieout._null_text() }} as _decision_action,
        cast(null as bigint) as _decision_match,
        {{ tieout._null_text() }} as _decision_status,
        cast(null as date) as _decided_on
    from {{ items }}
    {%- endif %}
)
{%- endmacro %}
