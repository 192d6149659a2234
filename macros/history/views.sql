{# One row for each result table. It is current if the last run that broke or set out to check built the check's own
   table, and this one was built then or since. A run that was killed has a start and no record. #}
{% macro _status_sql() %}
    {%- set now = tieout._seconds('current_timestamp', tieout._type('timestamptz')) -%}
    {%- set check_kinds = tieout._literals(tieout._check_kinds()) -%}
with builds as (
    select * from {{ tieout._beside(tieout._history('tieout_builds')) }}
),

broken_runs as (
    select distinct
        name,
        run_id
    from {{ tieout._beside(tieout._history('tieout_runs')) }}
    where verdict = 'broke'
),

models as (
    select
        name,
        model,
        max(case when state = 'built' then run_number end) as built_in,
        max(case when state = 'built' then run_at end) as built_at,
        max(case when state = 'empty' then run_number else 0 end) as emptied_in
    from builds
    where kind <> 'normalize'
    group by name, model
),

attempts as (
    select
        b.name,
        b.run_number,
        b.run_id,
        b.run_at,
        max(case when b.state = 'built' and b.kind in ({{ check_kinds }}) then 1 else 0 end) as is_built,
        max(case when b.state = 'empty' then b.state else 'unfinished' end) as ending,
        row_number() over (partition by b.name order by b.run_number desc, b.run_at desc) as recency
    from builds as b
    left join broken_runs as r on b.name = r.name and b.run_id = r.run_id
    where b.kind in ({{ check_kinds }}) or r.run_id is not null
    group by b.name, b.run_number, b.run_id, b.run_at
),

verdicts as (
    select
        name,
        run_id,
        batch,
        verdict,
        row_number() over (partition by name, run_id order by case when verdict = 'balanced' then 1 else 0 end) as gravity
    from {{ tieout._beside(tieout._history('tieout_runs')) }}
)

select
    m.name,
    m.model,
    coalesce(v.verdict is not null and a.is_built = 1 and m.built_in >= a.run_number and m.built_in > m.emptied_in, false)
        as is_current,
    m.built_in,
    m.built_at,
    a.run_number,
    a.run_id,
    a.run_at,
    cast(({{ now }} - {{ tieout._seconds('a.run_at', tieout._type('timestamp')) }}) / 3600 as decimal(12, 2)) as age_hours,
    v.batch,
    coalesce(v.verdict, a.ending) as verdict
from models as m
inner join attempts as a on m.name = a.name and a.recency = 1
left join verdicts as v on a.name = v.name and a.run_id = v.run_id and v.gravity = 1
{%- endmacro %}


{# One row for each check and batch, from the last run of that batch. #}
{% macro _rates_sql() -%}
with runs as (
    select
        *,
        dense_rank() over (partition by name, batch order by run_number desc, run_id) as recency
    from {{ tieout._beside(tieout._history('tieout_runs')) }}
    where verdict <> 'unchecked'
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
        when verdict in ('balanced', 'differed') then {{ tieout._cast('discrepancies', 'double') }} / nullif(rows_checked, 0)
    end as rate
from runs
where recency = 1
{%- endmacro %}
