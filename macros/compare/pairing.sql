{# Decides which rows meet, in the CTEs left_numbered and right_numbered, whose rows join on their key and `_pair`. No
   key and number repeats on a side unless the number is negative, so the join cannot fan out. The negative numbers
   differ by side, where NULL would do, because PostgreSQL compares every pair of rows that hash alike. #}

{# Without a key, the nth copy of a row meets the nth copy on the other side. #}
{% macro _numbered_by_copy(spec) %}
    {%- for side, unpaired in [('left', -1), ('right', -2)] -%}
{{ side }}_numbered as (
    select
        *,
        case
            when _outcome is null then {{ tieout._copy_number(spec, side, ['_outcome']) }}
            else {{ unpaired }}
        end as _pair
    from {{ side }}_rows
){{ ',\n\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}


{# Copies differ at most in what is not compared. Ordering by that keeps row order out of the result. #}
{% macro _copy_number(spec, side, partition=[]) %}
    {%- set order = [tieout._exact_text('_detail') ~ ' nulls last'] if tieout._signed_columns(spec) else [] -%}
    {%- for column in tieout._row_columns(spec, side)
        if column.own or column.ignored or column.trim or column.ignore_case or column.type.family == 'json' -%}
        {%- set value, type = tieout._value(column, side), column[side].type -%}
        {%- set sortable = value if tieout._is_number(type) else tieout._exact_text(tieout._as_text(value, type)) -%}
        {%- do order.append(value if column.own else sortable ~ ' nulls last') -%}
    {%- endfor -%}
    {%- set same_row = partition + tieout._comparables(spec.key + spec.fields, side) -%}
row_number() over (partition by {{ same_row | join(', ') }} order by {{ order | join(', ') or same_row[0] }})
{%- endmacro %}


{# Repeats are sought in the key columns alone, so a side whose keys are unique is parsed once. A
   fingerprint only picks the suspects: contested_keys then counts their real keys. An engine that would seek the
   suspects once for each use counts all keys instead. #}
{% macro _numbered_by_key(spec) %}
    {%- set keys = tieout._numbered_names('_key_', spec.key) -%}
    {%- set is_hashed = tieout._fingerprint(keys) != keys -%}
    {%- set prints = ['_print_1'] if is_hashed else keys -%}
    {%- set keys_of = {'left': tieout._comparables(spec.key, 'left', 'r'),
        'right': tieout._comparables(spec.key, 'right', 'r')} -%}
    {%- if not tieout._repeats_work() -%}
suspects as (
    {%- for side, values in keys_of.items() %}
    select * from (
        select {{ tieout._named(tieout._fingerprint(values), prints) | join(', ') }}
        from {{ side }}_rows as r
        where {{ tieout._has_key(spec, side, 'r') }}
    ) as prints
    {{ 'qualify _print_1 = lag(_print_1) over (order by _print_1)' if is_hashed
        else 'group by ' ~ prints | join(', ') ~ ' having count(*) > 1' }}{{ '\n    union distinct' if loop.first }}
    {%- endfor %}
),

{% endif -%}
suspect_rows as (
    {%- for side, values in keys_of.items() %}
    select
        {{ tieout._list(tieout._named(values, keys)) }},
        '{{ side }}' as _side,
        r._outcome
    from {{ side }}_rows as r
    {%- if not tieout._repeats_work() %}
    inner join suspects as s on {{ tieout._all_join(tieout._fingerprint(values), tieout._each('s.@', prints),
        not is_hashed and tieout._needs_safe_join(spec.key)) | join(' and ') }}
    {%- endif %}
    where {{ tieout._has_key(spec, side, 'r') }}{{ '\n    union all' if loop.first }}
    {%- endfor %}
),

contested_keys as (
    select
        {{ tieout._list(keys) }},
        case when count(_outcome) > 0 then 'held' else 'duplicate_key' end as _verdict
    from suspect_rows
    where _outcome is distinct from 'dropped'
    group by {{ keys | join(', ') }}
    having count(case when _side = 'left' then 1 end) > 1 or count(case when _side = 'right' then 1 end) > 1
),
{% if spec.duplicates == 'pair' %}
    {%- set content = keys + tieout._numbered_names('_field_', spec.fields) %}
{{ tieout._repeats(spec, keys, content) }},
{% endif %}
    {%- for side, unpaired in [('left', -1), ('right', -2)] %}
        {%- set carried = tieout._list(tieout._each('r.@', tieout._row_names(spec, side) + ['_reason', '_detail'])) %}
        {%- set has_key = tieout._has_key(spec, side, 'r') %}
{{ side }}_numbered as (
    select
        {{ carried }},
        coalesce(r._outcome, k._verdict) as _outcome,
        case
            when k._verdict is not null or r._outcome = 'dropped' or not ({{ has_key }}) then {{ unpaired }}
            else 0
        end as _pair
    from {{ side }}_rows as r
    left join contested_keys as k on {{ tieout._on_key(spec, side, keys) }}
    {%- if spec.duplicates == 'pair' %}
        {#- Leftovers take the number 0 where that gives one pair or none. #}
        {%- set is_clear = 'least(t._left_over, t._right_over) = 0 or greatest(t._left_over, t._right_over) = 1' %}
    where coalesce(r._outcome, k._verdict) is distinct from 'duplicate_key'
    union all
    select
        {{ carried }},
        case when not (r._copy <= t._twins or {{ is_clear }}) then 'duplicate_key' end as _outcome,
        case
            when r._copy <= t._twins then cast(t._earlier_twins + r._copy as bigint)
            when {{ is_clear }} then 0
            else {{ unpaired }}
        end as _pair
    from {{ side }}_repeats as r
    inner join twins as t on {{ tieout._all_join(tieout._each('r.@', content), tieout._each('t.@', content))
        | join(' and ') }}
    {%- endif %}
){{ ',\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}


{# duplicates='pair': how many identical rows pair under each repeated key, and how many are left. #}
{% macro _repeats(spec, keys, content) %}
    {%- set per_key = 'partition by ' ~ keys | join(', ') -%}
    {%- for side in ('left', 'right') -%}
{{ side }}_repeats as (
    select
        r.*,
        {{ tieout._list(tieout._named(tieout._comparables(spec.key + spec.fields, side, 'r'), content)) }},
        {{ tieout._copy_number(spec, side) }} as _copy
    from {{ side }}_rows as r
    inner join contested_keys as k on {{ tieout._on_key(spec, side, keys) }}
    where r._outcome is null and k._verdict = 'duplicate_key'
),

{% endfor -%}
all_repeats as (
    select
        {{ tieout._list(content) }},
        1 as _is_left
    from left_repeats
    union all
    select
        {{ tieout._list(content) }},
        0 as _is_left
    from right_repeats
),

copies as (
    select
        {{ tieout._list(content) }},
        least(sum(_is_left), sum(1 - _is_left)) as _twins,
        sum(_is_left) - sum(1 - _is_left) as _left_surplus
    from all_repeats
    group by {{ content | join(', ') }}
),

twins as (
    select
        *,
        sum(_twins) over (
            {{ per_key }} order by {{ content | join(', ') }} rows between unbounded preceding and current row
        ) - _twins as _earlier_twins,
        sum(greatest(_left_surplus, 0)) over ({{ per_key }}) as _left_over,
        sum(greatest(-_left_surplus, 0)) over ({{ per_key }}) as _right_over
    from copies
)
{%- endmacro %}


{% macro _has_key(spec, side, alias=none) %}
    {{ return(tieout._each('@ is not null', tieout._map(tieout._value, spec.key, side, alias)) | join(' or ')) }}
{% endmacro %}


{# A key of one column is never NULL where it joins, and plain equality is faster. But to some engines NaN is not
   equal to NaN, nor a list with a NULL to itself. #}
{% macro _needs_safe_join(key) %}
    {{ return(key | length != 1 or key[0].type.family in ('float', 'other')) }}
{% endmacro %}


{% macro _on_key(spec, side, keys) %}
    {{ return(tieout._all_join(tieout._comparables(spec.key, side, 'r'), tieout._each('k.@', keys),
        tieout._needs_safe_join(spec.key)) | join(' and ')) }}
{% endmacro %}
