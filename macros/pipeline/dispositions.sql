{% macro dispositions(received=none, committed=none, quarantined=none, dropped=none, key=none, batch=none, masked=none,
    reason=none, count=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'dispositions', 'key': key}}) -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('dispositions', kwargs,
        tieout._roles() + ['key', 'batch', 'masked', 'reason', 'count']) -%}
    {%- set record = {'key': key, 'batch': batch, 'masked': masked, 'reason': reason, 'count': count, 'inputs': {}} -%}
    {%- set relations = {} -%}
    {%- for relation in (received, committed, quarantined, dropped) -%}
        {%- set role = tieout._roles()[loop.index0] -%}
        {%- if role == 'received' and (relation is number or relation is string) -%}
            {%- do tieout._expect(relation is integer and relation >= 0, role, relation,
                'a ref(), a source() or a whole number of records, such as 48210') -%}
            {%- do tieout._expect(count is none, 'count', count, 'left out where received is a number') -%}
            {%- do record.update({'declared': relation}) -%}
        {%- elif relation is not none or role in ('received', 'committed') -%}
            {%- do record.inputs.update({role: tieout._record_of(role, relation)}) -%}
            {%- do relations.update({role: relation}) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set spec = tieout._dispositions_spec(record, relations) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}

with {{ tieout._identities(spec) }},

reasons as (
    select
        batch_id,
        {{ tieout._json_string('_reason') }} || ': ' || {{ tieout._cast('count(*)', 'text') }} as entry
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
        cast(sum({{ tieout._identifier('committed') }}) as bigint) as {{ tieout._identifier('committed') }},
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
    b.{{ tieout._identifier('committed') }},
    b.masked_through,
    b.quarantined,
    b.dropped,
    '{' || coalesce(h.entries, '') || '}' as drop_reasons,
    b.records_in - b.{{ tieout._identifier('committed') }} - b.quarantined - b.dropped as unaccounted,
    b.problems,
    (b.records_in = b.{{ tieout._identifier('committed') }} + b.quarantined + b.dropped and b.problems = 0) as balanced,
    {{ tieout._literal(tojson(spec.record)) }} as _inputs
from batches as b
left join histograms as h on {{ tieout._joins('b.batch_id', 'h.batch_id') }}
{%- endmacro %}


{# Every record's ways in and out, by batch and key. Ends in the CTE `judged`. #}
{% macro _identities(spec) %}
    {%- set keys = tieout._numbered_names('_key_', spec.key) -%}
    {%- set counts = ['received', tieout._identifier('committed'), 'quarantined', 'dropped'] -%}
    {%- set exits = counts[1:] | join(' + ') -%}
    {%- set flags = ['_masked', '_keyless', '_uncounted'] -%}
    {%- set names = ['batch_id'] + keys + counts + flags + ['_reason'] -%}
    {%- set by_identity = [
        ('_uncounted > 0', "'no_count'" if spec.declared is none else "'several_batches'"),
            (exits ~ ' > 1', "'several_exits'"),
    ] if spec.is_declared else [
        ('received = 0', "'never_received'"), (exits ~ ' < received', "'no_exit'"),
            (exits ~ ' > received', "'several_exits'"),
    ] -%}
{{ tieout._exit_batches(spec) ~ ',\n\n' if spec.declared is not none -}}
movements as (
    {%- if spec.declared is not none %}
    select
        {{ tieout._list(tieout._named(tieout._declared_movement(spec), names)) }}
    from (select count(*) as batches from exit_batches) as seen
    left join exit_batches on seen.batches = 1
    union all
    {%- endif %}
    {%- for role, input in spec.inputs.items() %}
    select
        {{ tieout._list(tieout._named(tieout._movement(spec, role, input), names)) }}
    from {{ input.relation }}
    {%- if not loop.last %}
    union all
    {%- endif %}
    {%- endfor %}
),

identities as (
    select
        {{ tieout._list(['batch_id'] + keys + tieout._each('cast(sum(@) as bigint) as @', counts + flags)) }},
        count(_reason) as _reasons
    from movements
    group by batch_id, {{ keys | join(', ') }}
),

judged as (
    select
        *,
        {{ tieout._case([('_keyless > 0', "'no_key'")] + by_identity
            + [('_reasons < dropped', "'no_reason'")]) }} as problem
    from identities
)
{%- endmacro %}


{# One input row's batch, key, four counts, whether it is masked, lacks a key or lacks a count, and its reason. #}
{% macro _movement(spec, role, input) %}
    {% set values = [tieout._in_type(input.batch, spec.batch_type)] %}
    {% for type in spec.key_types %}
        {% do values.append(tieout._in_type(input.key[loop.index0] if input.key else none, type)) %}
    {% endfor %}
    {% for counted in tieout._roles() %}
        {% set declared = input.count and 'coalesce(' ~ tieout._cast(tieout._identifier(input.count.name), 'bigint')
            ~ ', 0)' %}
        {% do values.append('0' if counted != role else declared or '1') %}
    {% endfor %}
    {% set reason = input.reason and tieout._exact_texts([input.reason])[0] %}
    {{ return(values + [
        tieout._case([(tieout._identifier(input.masked.name), '1')], '0', none) if input.masked else '0',
        tieout._case([(tieout._any_present(tieout._exact_texts(input.key)), '0')], '1', none) if input.key else '0',
        tieout._case([(tieout._identifier(input.count.name) ~ ' >= 0', '0')], '1', none) if input.count else '0',
        tieout._when(tieout._any_present([reason]), reason) if reason else tieout._null_text(),
    ]) }}
{% endmacro %}


{% macro _exit_batches(spec) -%}
exit_batches as (
    {%- for input in spec.inputs.values() %}
    select distinct {{ tieout._in_type(input.batch, spec.batch_type) }} as batch_id
    from {{ input.relation }}
    {%- if not loop.last %}
    union distinct
    {%- endif %}
    {%- endfor %}
)
{%- endmacro %}


{# A number names no batch, so it belongs to the one that the exits hold. Among several it belongs to none. #}
{% macro _declared_movement(spec) %}
    {% set values = ['exit_batches.batch_id'] %}
    {% for type in spec.key_types %}
        {% do values.append(tieout._cast('null', type)) %}
    {% endfor %}
    {{ return(values + [tieout._cast(spec.declared, 'bigint')] + ['0'] * 5
        + [tieout._case([('seen.batches > 1', '1')], '0', none), tieout._null_text()]) }}
{% endmacro %}


{% macro _in_type(column, type) %}
    {{ return(tieout._exact(tieout._widen(tieout._identifier(column.name), column.type, type), type) if column
        else tieout._cast('null', type)) }}
{% endmacro %}
