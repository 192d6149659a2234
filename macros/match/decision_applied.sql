{# The CTE `decided`: the `items`, each with the decision that applies to it. #}
{% macro _decided_items(spec, items) %}
    {%- if spec.decisions -%}
decided_rows as (
    select
        _n,
        min(case when _status = 'applied' then _action end) as _action,
        min(case when _status = 'applied' and _is_claim then _first end) as _match,
        coalesce(min(nullif(_status, 'after_as_of')), 'after_as_of') as _status,
        max(case when _status = 'applied' and _is_claim then _counts_from end) as _decided_on
    from judged_decisions
    where _action <> 'not_a_match'
    group by _n
),

{% endif -%}
decided as (
    select
        i.*,
        {{ 'd._action' if spec.decisions else tieout._null_text() }} as _decision_action,
        {{ 'd._match' if spec.decisions else 'cast(null as bigint)' }} as _decision_match,
        {{ 'd._status' if spec.decisions else tieout._null_text() }} as _decision_status,
        {{ 'd._decided_on' if spec.decisions else 'cast(null as date) as _decided_on' }}
    from {{ items }} as i
    {{- '\n    left join decided_rows as d on i._n = d._n' if spec.decisions }}
)
{%- endmacro %}
