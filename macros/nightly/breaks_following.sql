{# The breaks as they stood, joined with tonight's findings. Ends in the CTE `standing`. #}
{% macro _followed_breaks(spec, compared, rules) %}
    {%- set keys, ids = tieout._numbered_names('_key_', spec.key), tieout._numbered_names('_id_', spec.key) -%}
    {%- set now, slice = rules.now, rules.batch.slice -%}
    {%- set oldest = tieout._parsed(rules.batch.as_of) - modules.datetime.timedelta(days=rules.keep_days) -%}
    {%- set elsewhere = ' or ' ~ tieout._shard_of(tieout._kept_texts(spec, tieout._each('e.@', ids)), slice.shards)
        ~ ' <> ' ~ slice.shard if slice.get('shard') else '' -%}
    {%- set has_gap = rules.batch.baseline and rules.batch.baseline.batch > rules.snapshot.get('batch', '') -%}
    {%- set shown = [] -%}
    {%- for key in keys -%}
        {%- do shown.append(tieout._cast('coalesce(f.' ~ key ~ ', e.' ~ key ~ ')',
            tieout._kept_type(spec.key[loop.index0])) ~ ' as ' ~ key) -%}
    {%- endfor -%}
{{ tieout._undecided_keys(spec, compared, slice) }},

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
    left join undecided as u on {{ tieout._all_join(tieout._each('e.@', ids), tieout._each('u.@', ids))
        | join(' and ') }}
),

joined as (
    select
        {{ tieout._list(shown) }},
        coalesce(f.outcome, e.outcome) as outcome,
        case
            when f.outcome is not null and coalesce(e.status, 'cleared') = 'cleared' then 'started'
            when {{ tieout._is_another_fault(spec, rules.snapshot) }} then 'started'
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
        on
            {{ (tieout._all_join(tieout._each('f.@', ids), tieout._each('e.@', ids)) + ['f.outcome = e.outcome'])
                | join('\n            and ') }}
),

counted as (
    select
        *,
        {{ tieout._case([("_event = 'started'", '1')]
            + ([("_event = 'seen' and status <> 'confirmed'", '1')] if has_gap else [])
            + [("_event = 'seen'", 'sightings + 1')], 'sightings') }} as _sightings
    from joined
    where _event <> 'past' or cleared_at >= {{ tieout._typed_literal(oldest, 'timestamp') }}
),

judged as (
    select
        *,
        {{ tieout._case([
            ("_event in ('gone', 'past')", "'cleared'"),
            ('accepted_until >= ' ~ tieout._typed_literal(rules.batch.as_of[:10], 'date'), "'accepted'"),
        ] + ([] if rules.is_migrating else [
            ("_event = 'carried' and status = 'new'", "'new'"),
            ('_sightings >= ' ~ rules.confirm_after, "'confirmed'"),
        ]), "'new'") }} as _status
    from counted
),

standing as (
    select
        {{ tieout._list(keys) }},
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
        {{ tieout._lasting_faults(spec, rules.snapshot) }} as _faults
    from judged
    {%- if rules.is_waiting != 'false' %}
    {#- A row that waits is no break yet, but it may be the new key of a rename. #}
    union all
    select
        {{ tieout._list(keys) }},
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
{% macro _undecided_keys(spec, compared, slice) %}
    {%- set ids = tieout._numbered_names('_id_', spec.key) -%}
    {%- if slice.get('column') -%}
        {%- for side in ('left', 'right') -%}
{{ tieout._side_rows(spec, side, tieout._recorded_relation(spec[side].record, compared), side ~ '_whole') }},

{% endfor -%}
{{ tieout._placed_rows(spec, slice) }},

{% endif -%}
undecided as (
    select distinct
        {{ tieout._list(ids) }},
        true as _is_undecided
    from findings
    where _waits = 1 or outcome in ('rejected', 'held', 'duplicate_key')
    {%- for side in ('left', 'right') if slice.get('column') %}
    union distinct
    select
        {{ tieout._list(tieout._named(tieout._input_ids(spec, side), ids)) }},
        true as _is_undecided
    from {{ side }}_placed
    where _skipped is not null
    {%- endfor %}
)
{%- endmacro %}
