{% macro stage_ledger(stages=none, key=none, total=none) %}
    {%- do tieout._configure_stages() -%}
    {%- do tieout._configure('stage_ledger', total=total) -%}
    {%- call(spec) tieout._when_built(tieout._new_ledger_spec, stages, key, total, kwargs) -%}
    {%- do tieout._find_currencies(spec) if total -%}
    {%- set rule_count = tieout._json_string('_reason') ~ " || ': ' || " ~ tieout._to_text('removed - added') -%}
    {%- set sql -%}

with {{ tieout._events(spec) }}{{ tieout._heavy('events') }},

by_reason as (
    select
        _position,
        _reason,
        count(case when _action = 'removed' then 1 end) as removed,
        count(case when _action = 'added' then 1 end) as added,
        count(case when _action = 'changed' then 1 end) as changed
    from events
    group by _position, _reason
),

explained as (
    select
        _position,
        cast(sum(case when _reason is not null then removed - added end) as bigint) as by_rule,
        {{ tieout._joined_in_order(tieout._when('removed + added > 0', rule_count), ', ') }} as rule_counts,
        max(case when _reason is null then removed end) as removed,
        max(case when _reason is null then added end) as added,
        max(case when _reason is null then changed end) as changed
    from by_reason
    group by _position
),

{{ tieout._stage_counts(spec) }},

{{ tieout._stage_money(spec) }},

stages as (
    select
        *,
        coalesce(lag(row_count) over (order by _position) - row_count, 0) as rows_lost
    from counted
)

select
    s._position as {{ tieout._identifier('position') }},
    s.stage,
    s.row_count,
    s.key_count,
    {{ tieout._money_figure(spec, 'total') }},
    coalesce(e.by_rule, 0) as by_rule,
    s.rows_lost,
    s.rows_lost - coalesce(e.by_rule, 0) as unexplained,
    {{ tieout._money_figure(spec, 'unexplained_total') }},
    coalesce(e.removed, 0) as unexplained_removed,
    coalesce(e.added, 0) as unexplained_added,
    coalesce(e.changed, 0) as unexplained_changed,
    s.repeated_rows,
    {{ tieout._money_figure(spec, 'repeated_total') }},
    (s.rows_lost = coalesce(e.by_rule, 0) and coalesce(e.removed + e.added + e.changed, 0) = 0) as balanced,
    '{' || coalesce(e.rule_counts, '') || '}' as rule_counts,
    {%- if spec.stages[0].record.currencies %}
    '{' || coalesce(m.total_json, '') || '}' as total_by_currency,
    '{' || coalesce(m.unexplained_total_json, '') || '}' as unexplained_by_currency,
    {%- endif %}
    s._stage
from stages as s
left join explained as e on s._position = e._position
left join stage_money as m on s._position = m._position
order by s._position
    {%- endset -%}
    {{ tieout._in_stages(sql) }}
    {%- endcall -%}
{% endmacro %}


{# Each stage counted by itself, not from the events, so that the two can disagree. #}
{% macro _stage_counts(spec) %}
    {%- for stage in spec.stages -%}
{{ stage.cte }}_copies as (
    select
        count(*) as copies,
        {{ stage.currency }} as currency,
        max({{ stage.amount }}) as amount,
        sum({{ stage.amount }}) as total
    from {{ stage.relation }}
    group by {{ (tieout._exact_texts(stage.columns) + [stage.currency]) | reject('==', tieout._null_text())
        | join(', ') }}
),

{% if spec.key -%}
{{ stage.cte }}_keys as (
    select count(*) as copies
    from {{ stage.relation }}
    where {{ tieout._any_present(tieout._exact_texts(stage.key)) }}
    group by {{ tieout._exact_texts(stage.key) | join(', ') }}
),

{% endif -%}
    {%- endfor -%}
counted as (
    {%- for stage in spec.stages %}
    select
        {{ stage.position }} as _position,
        {{ tieout._literal(stage.name) }} as stage,
        cast(coalesce(sum(copies), 0) as bigint) as row_count,
        {{ '(select count(*) from ' ~ stage.cte ~ '_keys)' if spec.key else 'cast(null as bigint)' }} as key_count,
        cast(coalesce(sum(copies - 1), 0) as bigint) as repeated_rows,
        {{ tieout._literal(tojson(stage.record)) }} as _stage
    from {{ stage.cte }}_copies
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
){{ tieout._heavy('counted') }}
{%- endmacro %}
