{% macro breaks(compared=none, accepted=none, migrations=none) %}
    {%- do tieout._configure_stages() -%}
    {%- do tieout._configure('breaks') -%}
    {%- call(spec) tieout._when_built(tieout._breaks_spec, compared,
        dict(kwargs, accepted=accepted, migrations=migrations)) -%}
    {%- set key = tieout._json_object(tieout._names_of(spec.key), tieout._kept_texts(spec, spec.kept)) -%}
    {%- set is_counted, timestamp = spec.snapshot.is_continued, tieout._type('timestamp') -%}
    {%- set age = tieout._seconds('coalesce(cleared_at, ' ~ spec.now ~ ')', timestamp)
        ~ ' - ' ~ tieout._seconds('first_seen', timestamp) -%}
    {%- set sql -%}

with {{ tieout._earlier_breaks(spec) }},

{% if is_counted -%}
{{ tieout._findings(spec) }},

{{ tieout._followed_breaks(spec) }},

{% endif -%}
flagged as (
    select
        *
        {%- for side in ('left', 'right') %}
        {%- set is_open = "outcome = '" ~ side ~ "_only' and status <> 'cleared' and _content is not null" %},
        count(case when {{ is_open }} then 1 end) over (partition by _content) as _{{ side }}_twins,
        max(case when {{ is_open }} then {{ key }} end) over (partition by _content) as _{{ side }}_key
        {%- endfor %}
    from {{ 'standing' if is_counted else 'earlier' }}
)

select
    {{ tieout._shown_keys(spec) }},
    outcome,
    status,
    first_seen,
    last_seen,
    sightings,
    cast(floor(({{ age }}) / 86400) as integer) as age_days,
    confirmed_at,
    cleared_at,
    (status = 'cleared' and confirmed_at is null and accepted_until is null) as is_churn,
    (status <> 'cleared' and _left_twins > 0 and _right_twins > 0) as likely_rename,
    case
        when status = 'cleared' or _left_twins <> 1 or _right_twins <> 1 then null
        when outcome = 'left_only' then _right_key
        else _left_key
    end as other_key,
    accepted_until,
    _content,
    {{ tieout._null_text() ~ ' as ' if not is_counted }}_open_fields,
    _faults,
    {{ tieout._typed_literal(spec.batch.run_id, 'text') }} as _run_id
from flagged
where status <> 'waiting'
    {%- endset -%}
    {{- tieout._in_stages(sql) -}}
    {%- endcall -%}
{% endmacro %}


{# The comparison's spec, with the options, the decisions, tonight's batch and the snapshot before it. #}
{% macro _breaks_spec(compared, given) %}
    {% do tieout._prepare_session() %}
    {% set spec, options = tieout._spec_of(compared), tieout._options('breaks', given) %}
    {% do return(none) if spec is none %}
    {% do tieout._check_break_key(spec.key) %}
    {% set batch = tieout._judged_batch(compared) %}
    {% set snapshot = tieout._snapshot_before(spec, batch, model.alias) %}
    {{ return(dict(
        dict(spec, **options),
        compared=compared,
        batch=batch,
        snapshot=snapshot,
        kept=tieout._numbered_names('_key_', spec.key),
        ids=tieout._numbered_names('_id_', spec.key),
        now=tieout._typed_literal([batch.as_of, snapshot.batch] | max, 'timestamp'),
        is_migrating=tieout._is_migrating(batch, options.migrations),
        waits=tieout._changed_late(spec, batch, options.changed_at, options.cutoff),
        accepted=tieout._acceptances(spec, batch, options.accepted),
    )) }}
{% endmacro %}


{# The condition, on the compared table, that a row changed after the cut-off; none if there is no cut-off. #}
{% macro _changed_late(spec, batch, changed_at, cutoff) %}
    {% do return(none) if changed_at is none and cutoff is none %}
    {% set column, span = tieout._time_column(spec, 'changed_at', changed_at), tieout._duration(cutoff) %}
    {% do tieout._expect(span is not none or (cutoff | string)[:4].isdigit(), 'cutoff', cutoff,
        "a timestamp, or a time before tieout_as_of such as '2 hours'") %}
    {% set moment = tieout._moment('cutoff', cutoff) if span is none
        else tieout._parsed(batch.as_of) - modules.datetime.timedelta(seconds=span) %}
    {% set conditions = [] %}
    {% for side in ('left', 'right') if column[side] %}
        {% do conditions.append(tieout._time_is(tieout._stored(column, side), column[side].type, '>', moment)) %}
    {% endfor %}
    {{ return(conditions | join(' or ')) }}
{% endmacro %}
