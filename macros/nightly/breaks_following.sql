{# The breaks as they stood, joined with tonight's findings. Ends in the CTE `standing`. #}
{% macro _followed_breaks(spec) %}
    {%- set now, batch, earlier_ids = spec.now, spec.batch, tieout._each('e.@', spec.ids) -%}
    {%- set oldest = tieout._parsed(batch.as_of) - modules.datetime.timedelta(days=spec.keep_days) -%}
    {%- set elsewhere = ' or ' ~ tieout._shard_of(tieout._kept_texts(spec, earlier_ids), batch.slice.shards)
        ~ ' <> ' ~ batch.slice.shard if batch.slice.shard -%}
{{ tieout._undecided_keys(spec, batch.slice) }},

sighted as (
    select
        *,
        case when _open_fields like '%1%' then _open_fields else _faults end as _at_fault
    from findings
    where _waits = 0
),

known as (
    select
        e.*,
        (u._is_undecided is not null{{ elsewhere }}) as _is_undecided
    from earlier as e
    left join undecided as u on {{ tieout._meets_ids_of('u', earlier_ids) }}
),

joined as (
    select
        {%- for column, key in zip(spec.key, spec.kept) %}
        {{ tieout._cast('coalesce(f.' ~ key ~ ', e.' ~ key ~ ')', tieout._kept_type(column)) }} as {{ key }},
        {%- endfor %}
        coalesce(f.outcome, e.outcome) as outcome,
        case
            when f.outcome is not null and coalesce(e.status, 'cleared') = 'cleared' then 'started'
            {#- None of what is wrong tonight, accepted fields apart, was wrong before. #}
            when f._faults <> e._faults and {{ tieout._common_faults(spec, 'f._at_fault', 'e._faults') }} not like '%1%'
                then 'started'
            when f.outcome is not null then 'seen'
            when e.status = 'cleared' then 'past'
            when e._is_undecided then 'carried'
            else 'gone'
        end as _event,
        e.status,
        e.first_seen,
        e.last_seen,
        e.sightings,
        e.confirmed_at,
        e.cleared_at,
        case when f.outcome is null then e.accepted_until else f.accepted_until end as accepted_until,
        coalesce(f._content, e._content) as _content,
        f._open_fields,
        f._faults as _faults_now,
        e._faults as _faults_before
    from sighted as f
    full outer join known as e
        on {{ tieout._meets_ids_of('e', tieout._each('f.@', spec.ids)) }} and f.outcome = e.outcome
),

counted as (
    select
        *,
        case
            when _event = 'started' then 1
            {%- if batch.baseline and batch.baseline.batch > spec.snapshot.batch %}
            when _event = 'seen' and status <> 'confirmed' then 1
            {%- endif %}
            when _event = 'seen' then sightings + 1
            else sightings
        end as _sightings
    from joined
    where _event <> 'past' or cleared_at >= {{ tieout._typed_literal(oldest, 'timestamp') }}
),

judged as (
    select
        *,
        case
            when _event in ('gone', 'past') then 'cleared'
            when accepted_until >= {{ tieout._typed_literal(batch.as_of[:10], 'date') }} then 'accepted'
            {%- if not spec.is_migrating %}
            when _event = 'carried' and status = 'new' then 'new'
            when _sightings >= {{ spec.confirm_after }} then 'confirmed'
            {%- endif %}
            else 'new'
        end as _status
    from counted
),

standing as (
    select
        {{ tieout._list(spec.kept) }},
        outcome,
        _status as status,
        case when _event = 'started' then {{ now }} else first_seen end as first_seen,
        case when _event in ('started', 'seen') then {{ now }} else last_seen end as last_seen,
        cast(_sightings as integer) as sightings,
        coalesce(
            case when _event <> 'started' then confirmed_at end, case when _status = 'confirmed' then {{ now }} end
        ) as confirmed_at,
        case _event when 'gone' then {{ now }} when 'past' then cleared_at end as cleared_at,
        accepted_until,
        _content,
        _open_fields,
        {#- Until a break is confirmed, only what was wrong at every sighting counts towards that. #}
        case
            when _event = 'seen' and _status = 'new' and _faults_now <> _faults_before
                then {{ tieout._common_faults(spec, '_faults_now', '_faults_before') }}
            else coalesce(_faults_now, _faults_before)
        end as _faults
    from judged
    {%- if spec.waits %}
    {#- A row that waits is no break yet, but it may be the new key of a rename. #}
    union all
    select
        {{ tieout._list(spec.kept) }},
        outcome,
        'waiting' as status,
        {{ tieout._list(tieout._each('null as @', ['first_seen', 'last_seen', 'sightings', 'confirmed_at', 'cleared_at',
            'accepted_until'])) }},
        _content,
        _open_fields,
        _faults
    from findings
    where _waits = 1
    {%- endif %}
)
{%- endmacro %}


{# Keys of which tonight proves nothing, so that their earlier breaks are not cleared. #}
{% macro _undecided_keys(spec, slice) %}
    {%- if slice.column -%}
        {%- for side in ('left', 'right') -%}
{{ tieout._side_rows(spec, side, tieout._recorded_relation(spec[side].record, spec.compared), side ~ '_whole') }},

{% endfor -%}
{{ tieout._placed_rows(spec, slice) }},

{% endif -%}
undecided as (
    select distinct
        {{ tieout._list(spec.ids) }},
        true as _is_undecided
    from findings
    where _waits = 1 or outcome in ('rejected', 'held', 'duplicate_key')
    {%- for side in ('left', 'right') if slice.column %}
    union distinct
    select
        {{ tieout._as_numbered('_id_', tieout._input_ids(spec, side)) }},
        true as _is_undecided
    from {{ side }}_placed
    where _skipped is not null
    {%- endfor %}
)
{%- endmacro %}
