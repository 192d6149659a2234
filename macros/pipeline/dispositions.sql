{% macro dispositions(received=none, committed=none, quarantined=none, dropped=none, key=none, batch=none, masked=none,
    reason=none, count=none) %}
    {%- do tieout._configure('dispositions', key=key) -%}
    {%- call(spec) tieout._when_built(tieout._new_dispositions_spec, [received, committed, quarantined, dropped],
        dict(kwargs, key=key, batch=batch, masked=masked, reason=reason, count=count)) -%}
    {%- set committed = tieout._identifier('committed') -%}

with {{ tieout._identities(spec) }},

reasons as (
    select
        batch_id,
        {{ tieout._json_string('_reason') }} || ': ' || {{ tieout._to_text('count(*)') }} as entry
    from movements
    where _reason is not null
    group by batch_id, _reason
),

histograms as (
    select
        batch_id,
        {{ tieout._joined_in_order('entry', ', ') }} as entries
    from reasons
    group by batch_id
),

batches as (
    select
        batch_id,
        cast(sum(received) as bigint) as records_in,
        cast(sum({{ committed }}) as bigint) as {{ committed }},
        cast(sum(_masked) as bigint) as masked_through,
        cast(sum(quarantined) as bigint) as quarantined,
        cast(sum(dropped) as bigint) as dropped,
        count(problem) as problems
    from judged
    group by batch_id
)

select
    b.batch_id,
    b.records_in,
    b.{{ committed }},
    b.masked_through,
    b.quarantined,
    b.dropped,
    '{' || coalesce(h.entries, '') || '}' as drop_reasons,
    b.records_in - b.{{ committed }} - b.quarantined - b.dropped as unaccounted,
    b.problems,
    (b.records_in = b.{{ committed }} + b.quarantined + b.dropped and b.problems = 0) as balanced,
    {{ tieout._literal(tojson(spec.record)) }} as _inputs
from batches as b
left join histograms as h on {{ tieout._joins('b.batch_id', 'h.batch_id') }}
    {%- endcall -%}
{% endmacro %}


{# Every record's ways in and out, by batch and key. Ends in the CTE `judged`. #}
{% macro _identities(spec) %}
    {%- set keys = tieout._numbered_names('_key_', spec.key) -%}
    {%- set counts = ['received', tieout._identifier('committed'), 'quarantined', 'dropped'] -%}
    {%- set exits, sums = counts[1:] | join(' + '), counts + ['_masked', '_keyless', '_uncounted'] -%}
    {%- if spec.declared is not none -%}
exit_batches as (
    {%- for input in spec.inputs.values() %}
    select distinct {{ tieout._in_type(input.batch, spec.batch_type) }} as batch_id
    from {{ input.relation }}
    {{- '\n    union distinct' if not loop.last }}
    {%- endfor %}
),

{% endif -%}
movements as (
    {#- A number names no batch, so it belongs to the one that the exits hold. Among several it belongs to none. #}
    {%- if spec.declared is not none %}
    select
        exit_batches.batch_id,
        {%- for key, type in zip(keys, spec.key_types) %}
        {{ tieout._cast('null', type) }} as {{ key }},
        {%- endfor %}
        {{ tieout._cast(spec.declared, 'bigint') }} as received,
        {{ tieout._list(tieout._each('0 as @', sums[1:-1])) }},
        case when seen.batches > 1 then 1 else 0 end as _uncounted,
        {{ tieout._null_text() }} as _reason
    from (select count(*) as batches from exit_batches) as seen
    left join exit_batches on seen.batches = 1
    union all
    {%- endif %}
    {%- for role, input in spec.inputs.items() %}
    {{ tieout._movements(spec, role, input, counts) }}
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
),

identities as (
    select
        {{ tieout._list(['batch_id'] + keys + tieout._each('cast(sum(@) as bigint) as @', sums)) }},
        count(_reason) as _reasons
    from movements
    group by batch_id, {{ keys | join(', ') }}
),

judged as (
    select
        *,
        case
            when _keyless > 0 then 'no_key'
            {%- if spec.is_declared %}
            when _uncounted > 0 then '{{ 'no_count' if spec.declared is none else 'several_batches' }}'
            when {{ exits }} > 1 then 'several_exits'
            {%- else %}
            when received = 0 then 'never_received'
            when {{ exits }} < received then 'no_exit'
            when {{ exits }} > received then 'several_exits'
            {%- endif %}
            when _reasons < dropped then 'no_reason'
        end as problem
    from identities
)
{%- endmacro %}


{# One input's rows. `counts` are the columns that count the roles. #}
{% macro _movements(spec, role, input, counts) -%}
    {%- set count = input.count and tieout._identifier(input.count.name) -%}
    {%- set records = 'coalesce(' ~ tieout._cast(count, 'bigint') ~ ', 0)' if count else 1 -%}
    {%- set reason = input.reason and tieout._exact_texts([input.reason])[0] -%}
    select
        {{ tieout._in_type(input.batch, spec.batch_type) }} as batch_id,
        {%- for type in spec.key_types %}
        {{ tieout._in_type(input.key[loop.index0], type) }} as _key_{{ loop.index }},
        {%- endfor %}
        {%- for counted, name in zip(tieout._roles(), counts) %}
        {{ records if counted == role else 0 }} as {{ name }},
        {%- endfor %}
        case when {{ tieout._identifier(input.masked.name) if input.masked else 'false' }} then 1 else 0 end as _masked,
        case when {{ tieout._any_present(tieout._exact_texts(input.key)) or 'true' }} then 0 else 1 end as _keyless,
        case when {{ count or 0 }} >= 0 then 0 else 1 end as _uncounted,
        {{ tieout._when(tieout._any_present([reason]), reason) if reason else tieout._null_text() }} as _reason
    from {{ input.relation }}
{%- endmacro %}


{% macro _in_type(column, type) %}
    {{ return(tieout._exact(tieout._widen(tieout._identifier(column.name), column.type, type), type) if column
        else tieout._cast('null', type)) }}
{% endmacro %}
