{% macro _history_views() %}
    {% set builds, runs = tieout._map(tieout._beside, tieout._map(tieout._history, ['tieout_builds', 'tieout_runs'])) %}
    {{ return({'tieout_status': tieout._status_sql(builds, runs), 'tieout_rates': tieout._rates_sql(runs)}) }}
{% endmacro %}


{# One row for each result table, with the verdict of the run that leads: the latest of the newest batch, or of `batch`.
   A table is current if it holds that run's results, and no input has changed since. #}
{% macro _status_sql(builds, runs, batch=none) %}
    {%- set now = tieout._seconds('current_timestamp', tieout._type('timestamptz')) -%}
    {%- set checked = tieout._seconds('a.checked_at', tieout._type('timestamp')) -%}
    {%- set is_check = 'kind in (' ~ tieout._literals(tieout._check_kinds()) ~ ')' -%}
    {%- set is_input = "kind in ('normalize', 'input')" -%}
    {%- set so_far = 'over (partition by name order by run_number rows unbounded preceding)' -%}
    {%- set is_backfill = 'batch < newest_batch and batch <> ' ~ tieout._to_text('cast(run_at as date)') -%}
with models as (
    select
        name,
        model,
        max(case when state = 'built' then run_number end) as built_in,
        max(case when state = 'built' then run_at end) as built_at,
        max(case when state = 'empty' then run_number else 0 end) as emptied_in
    from {{ builds }}
    where not {{ is_input }}
    group by name, model
),

noted as (
    select
        name,
        run_number,
        run_id,
        run_at,
        max(batch) as noted_batch,
        max(case when {{ is_check }} then 1 else 0 end) as is_attempt,
        max(case when {{ is_check }} and state = 'built' then 1 else 0 end) as is_built,
        max(case when state = 'empty' then state else 'unfinished' end) as ending,
        count(distinct case when {{ is_input }} then coalesce(node, model) end)
        - count(distinct case when {{ is_input }} and change = 'none' then node end) as changed_inputs
    from {{ builds }}
    group by name, run_number, run_id, run_at
),

verdicts as (
    select
        *,
        row_number() over (
            partition by name, run_id order by case when verdict = 'balanced' then 1 else 0 end
        ) as gravity
    from {{ runs }}
),

runs as (
    select
        n.*,
        v.as_of,
        case when v.digest is null then 0 else 1 end as is_judged,
        coalesce(v.batch, n.noted_batch) as batch,
        coalesce(v.verdict, n.ending) as verdict
    from noted as n
    left join verdicts as v on n.name = v.name and n.run_id = v.run_id and v.gravity = 1
),

{# A later run may judge the check's table again, for what its statement or a test has shown. -#}
attempts as (
    select
        *,
        max(case when is_attempt = 1 then run_number end) {{ so_far }} as checked_in,
        max(case when is_attempt = 1 or is_judged = 0 then run_at end) {{ so_far }} as checked_at,
        row_number() over (partition by name order by run_number desc, run_at desc) as recency,
        max(case when verdict <> 'empty' and not {{ tieout._is_ahead_sql() }} then batch end)
            {{ so_far }} as newest_batch
    from runs
    where is_attempt = 1 or is_judged = 1 or verdict = 'broke'
),

{# A backfill that reached no verdict leads all the same, until the next attempt. A run of the default batch, its own
   day, is no backfill, although an hour of that day sorts after it. -#}
ranked as (
    select
        *,
        row_number() over (
            partition by name
            order by
                case
                    when recency = 1 and verdict in ('broke', 'unfinished', 'empty') then 0
                    when {{ is_backfill if batch is none else 'false' }} then 1
                    else 0
                end,
                recency
        ) as standing
    from attempts
    {%- if batch is not none %}
    where batch = {{ tieout._literal(batch) }}
    {%- endif %}
),

{# The inputs of another batch's check cast no doubt on this one's verdict, unless both match up to one day. -#}
changes as (
    select
        a.name,
        max(case when r.as_of = a.as_of then 1 when r.batch <> a.batch{{ ' and r.is_attempt = 1'
            if batch is none }} then 0 else 1 end) as is_overtaken
    from ranked as a
    inner join runs as r on a.name = r.name and a.run_number < r.run_number and r.changed_inputs > 0
    where a.standing = 1
    group by a.name
)

select
    m.name,
    m.model,
    coalesce(
        a.recency = 1 and a.is_built + a.is_judged > 0 and a.verdict not in ('unfinished', 'stale') and c.name is null
        and m.built_in >= a.checked_in and m.built_in > m.emptied_in, false
    ) as is_current,
    m.built_in,
    m.built_at,
    a.run_number,
    a.run_id,
    a.run_at,
    cast(({{ now }} - {{ checked }}) / 3600 as decimal(12, 2)) as age_hours,
    a.batch,
    case
        when c.is_overtaken = 1 and a.verdict not in ('broke', 'unfinished', 'empty') then 'stale'
        else a.verdict
    end as verdict,
    latest.batch as latest_batch,
    latest.verdict as latest_verdict
from models as m
inner join ranked as a on m.name = a.name and a.standing = 1
inner join attempts as latest on m.name = latest.name and latest.recency = 1
left join changes as c on m.name = c.name
{%- endmacro %}


{# Of a row of tieout_runs: that the run looked at something. #}
{% macro _was_tried() -%}
    (verdict <> 'unchecked' or rows_checked > 0)
{%- endmacro %}


{# One row for each check and batch, from the last run of that batch. #}
{% macro _rates_sql(runs) -%}
with runs as (
    select
        *,
        dense_rank() over (partition by name, batch order by run_number desc, run_id) as recency
    from {{ runs }}
    where {{ tieout._was_tried() }}
)

select
    name,
    kind,
    batch,
    batch_id,
    run_number,
    run_at,
    verdict,
    rows_checked,
    discrepancies,
    case
        when verdict in ('balanced', 'differed')
            then {{ tieout._cast('discrepancies', 'double') }} / nullif(rows_checked, 0)
    end as rate
from runs
where recency = 1
{%- endmacro %}
