{% macro breaks(compared=none, accepted=none, migrations=none) %}
    {%- do tieout._configure_stages() -%}
    {%- set spec = tieout._result_spec('breaks', compared) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('breaks', kwargs, ['accepted', 'migrations', 'confirm_after', 'changed_at', 'cutoff',
        'keep_days']) -%}
    {%- set rules = tieout._break_rules(spec, tieout._judged_batch(compared), kwargs, migrations) -%}
    {%- set keys = tieout._numbered_names('_key_', spec.key) -%}
    {%- set key_as_json = tieout._json_object(spec.key | map(attribute='name') | list,
        tieout._kept_texts(spec, keys)) -%}
    {%- set acceptances = tieout._acceptances(spec, rules.batch, accepted) -%}
    {%- set sql -%}

with {{ tieout._earlier_breaks(spec, rules) }},

{% if rules.is_counted -%}
{{ tieout._findings(spec, compared, rules, acceptances) }},

{{ tieout._followed_breaks(spec, compared, rules) }},

{% endif -%}
flagged as (
    select
        *,
        {{ tieout._per_content('count', 'left_only', 'outcome') }} as _left_twins,
        {{ tieout._per_content('count', 'right_only', 'outcome') }} as _right_twins,
        {{ tieout._per_content('max', 'left_only', key_as_json) }} as _left_key,
        {{ tieout._per_content('max', 'right_only', key_as_json) }} as _right_key
    from {{ 'standing' if rules.is_counted else 'earlier' }}
)

select
    {{ tieout._list(tieout._named(keys, tieout._identifiers(spec.key | map(attribute='name'))), 1) }},
    outcome,
    status,
    first_seen,
    last_seen,
    sightings,
    cast(floor(({{ tieout._seconds('coalesce(cleared_at, ' ~ rules.now ~ ')', tieout._type('timestamp')) }} - {{
        tieout._seconds('first_seen', tieout._type('timestamp')) }}) / 86400) as integer) as age_days,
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
    {{ '_open_fields' if rules.is_counted else tieout._null_text() ~ ' as _open_fields' }},
    _faults,
    {{ tieout._typed_literal(rules.batch.run_id, 'text') }} as _run_id
from flagged
where status <> 'waiting'
    {%- endset -%}
    {{- return(tieout._in_stages(sql)) -}}
{% endmacro %}


{% macro _break_rules(spec, batch, options, migrations) %}
    {% if not spec.key or spec.key | length > tieout._most_key_columns() %}
        {% do tieout._fail('history needs a key, of at most ' ~ tieout._most_key_columns()
            ~ " columns. Set compare's key.") %}
    {% endif %}
    {% for column in spec.key if column.name | lower in tieout._break_names() %}
        {% do tieout._fail("key names '" ~ column.name
            ~ "', a name reserved for a column of breaks or the repair plan. Rename it.") %}
    {% endfor %}
    {% set rules = {'batch': batch, 'confirm_after': options.get('confirm_after', 2),
        'keep_days': options.get('keep_days', 30)} %}
    {% for name, least in [('confirm_after', 1), ('keep_days', 0)] %}
        {% do tieout._expect(rules[name] is integer and least <= rules[name] <= 36500, name, rules[name],
            'a whole number from ' ~ least ~ ' up') %}
    {% endfor %}
    {% set snapshot = tieout._snapshot_before(spec, batch, model.alias) %}
    {% set window = tieout._migration_window(batch, migrations) %}
    {% do tieout._say(batch.name ~ ': nothing is confirmed during the migration period: ' ~ window) if window %}
    {{ return(dict(
        rules,
        snapshot=snapshot,
        is_counted=snapshot.is_continued,
        now=tieout._typed_literal([batch.as_of, snapshot.get('batch', '')] | max, 'timestamp'),
        is_migrating=window is not none,
        is_waiting=tieout._changed_late(spec, batch, options.get('changed_at'), options.get('cutoff')),
    )) }}
{% endmacro %}


{% macro _break_names() %}
    {{ return(['status', 'first_seen', 'last_seen', 'sightings', 'age_days', 'confirmed_at', 'cleared_at',
        'is_churn', 'likely_rename', 'other_key', 'accepted_until', 'action', 'values_before',
        'values_after', 'batch', 'run_id']) }}
{% endmacro %}


{# The condition, on the compared table, that a row changed after the cut-off. #}
{% macro _changed_late(spec, batch, changed_at, cutoff) %}
    {% if changed_at is none and cutoff is none %}
        {{ return('false') }}
    {% endif %}
    {% set column = tieout._time_column(spec, 'changed_at', changed_at) %}
    {% set span = tieout._duration(cutoff) %}
    {% do tieout._expect(span is not none or (cutoff | string)[:4].isdigit(), 'cutoff', cutoff,
        "a timestamp, or a time before tieout_as_of such as '2 hours'") %}
    {% set moment = tieout._parsed(batch.as_of) - modules.datetime.timedelta(seconds=span) if span is not none
        else tieout._moment('cutoff', cutoff) %}
    {% set conditions = [] %}
    {% for side in ('left', 'right') if column[side] %}
        {% do conditions.append(tieout._time_is(tieout._stored(column, side), column[side].type, '>', moment)) %}
    {% endfor %}
    {{ return('coalesce(' ~ conditions | join(' or ') ~ ', false)') }}
{% endmacro %}


{# An aggregate over the open breaks of one outcome that have this row's content. #}
{% macro _per_content(aggregate, outcome, value) %}
    {% set is_open = "outcome = '" ~ outcome ~ "' and status <> 'cleared' and _content is not null" %}
    {{ return(aggregate ~ '(' ~ tieout._when(is_open, value) ~ ') over (partition by _content)') }}
{% endmacro %}
