{# Decides which rows meet. Each macro here ends in the CTEs left_numbered and right_numbered, whose
   rows join on their key and `_pair`. No key and number repeats on a side unless the number is
   negative, so the join cannot fan out. The negative numbers differ by side, where NULL would do,
   because PostgreSQL compares every pair of rows that hash alike. #}

{% macro _unpaired(side) %}
    {{ return('-1' if side == 'left' else '-2') }}
{% endmacro %}


{# Without a key, the nth copy of a row meets the nth copy on the other side. #}
{% macro _numbered_by_copy(spec) %}
    {%- for side in ('left', 'right') -%}
{{ side }}_numbered as (
    select
        *,
        {{ tieout._case([('_outcome is null', tieout._copy_number(spec, side, ['_outcome']))],
            tieout._unpaired(side)) }} as _pair
    from {{ side }}_rows
){{ ',\n\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}


{# Copies differ at most in what is not compared. Ordering by that keeps row order out of the result. #}
{% macro _copy_number(spec, side, partition=[]) %}
    {% set order = [tieout._exact('_detail', tieout._type('text')) ~ ' nulls last']
        if tieout._signed_columns(spec) else [] %}
    {% for column in tieout._row_columns(spec, side) %}
        {% set value = tieout._value(column, side) %}
        {% if column.own %}
            {% do order.append(value) %}
        {% elif column.ignored or column.trim or column.ignore_case or column.type.family == 'json' %}
            {% set type = column[side].type %}
            {% set sortable = value if tieout._is_number(type)
                else tieout._exact(tieout._as_text(value, type), tieout._type('text')) %}
            {% do order.append(sortable ~ ' nulls last') %}
        {% endif %}
    {% endfor %}
    {% set same_row = partition + tieout._comparables(spec.key + spec.fields, side) %}
    {{ return('row_number() over (partition by ' ~ same_row | join(', ') ~ ' order by '
        ~ (order or same_row[:1]) | join(', ') ~ ')') }}
{% endmacro %}


{# Repeats are sought in the key columns alone, so a side whose keys are unique is parsed once. A
   fingerprint only picks the suspects: contested_keys then counts their real keys. An engine that would seek the
   suspects once for each use counts all keys instead. #}
{% macro _numbered_by_key(spec) %}
    {%- set keys = tieout._numbered_names('_key_', spec.key) -%}
    {%- set prints = tieout._numbered_names('_print_', tieout._fingerprint(keys)) -%}
    {%- set prints_of = {} -%}
    {%- for side in ('left', 'right') -%}
        {%- do prints_of.update({side: tieout._fingerprint(tieout._comparables(spec.key, side, 'r'))}) -%}
    {%- endfor -%}
    {%- if not tieout._repeats_work() -%}
suspects as (
    {%- for side in ('left', 'right') %}
    select {{ tieout._named(prints_of[side], prints) | join(', ') }}
    from {{ side }}_rows as r
    where {{ tieout._has_key(spec, side, 'r') }}
    group by {{ prints_of[side] | join(', ') }}
    having count(*) > 1
    {%- if loop.first %}
    union distinct
    {%- endif %}
    {%- endfor %}
),

{% endif -%}
suspect_rows as (
    {%- for side in ('left', 'right') %}
    select
        {{ tieout._list(tieout._named(tieout._comparables(spec.key, side, 'r'), keys)) }},
        '{{ side }}' as _side,
        r._outcome
    from {{ side }}_rows as r
    {%- if not tieout._repeats_work() %}
    inner join suspects as s on {{ tieout._all_join(prints_of[side], tieout._each('s.@', prints),
        tieout._fingerprint(keys) == keys and tieout._needs_safe_join(spec.key)) | join(' and ') }}
    {%- endif %}
    where {{ tieout._has_key(spec, side, 'r') }}
    {%- if loop.first %}
    union all
    {%- endif %}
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
{{ tieout._repeats(spec, keys) }},
{% endif %}
    {%- for side in ('left', 'right') %}
{{ side }}_numbered as (
    select
        {{ tieout._list(tieout._carried(spec, side)) }},
        coalesce(r._outcome, k._verdict) as _outcome,
        case
            when k._verdict is not null or r._outcome = 'dropped' or not ({{ tieout._has_key(spec, side,
                'r') }}) then {{ tieout._unpaired(side) }}
            else 0
        end as _pair
    from {{ side }}_rows as r
    left join contested_keys as k on {{ tieout._on_key(spec, side, keys) }}
    {%- if spec.duplicates == 'pair' %}
    where coalesce(r._outcome, k._verdict) is distinct from 'duplicate_key'
    union all
    {{ tieout._numbered_repeats(spec, side, keys) }}
    {%- endif %}
){{ ',\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}


{# duplicates='pair': how many identical rows pair under each repeated key, and how many are left. #}
{% macro _repeats(spec, keys) %}
    {%- set content = tieout._content_names(spec, keys) -%}
    {%- set per_key = 'over (partition by ' ~ keys | join(', ') -%}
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
    {%- for side in ('left', 'right') %}
    select
        {{ tieout._list(content) }},
        {{ 1 if side == 'left' else 0 }} as _is_left
    from {{ side }}_repeats
    {%- if loop.first %}
    union all
    {%- endif %}
    {%- endfor %}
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
        sum(_twins) {{ per_key }} order by {{ content
            | join(', ') }} rows between unbounded preceding and current row) - _twins as _earlier_twins,
        sum(greatest(_left_surplus, 0)) {{ per_key }}) as _left_over,
        sum(greatest(-_left_surplus, 0)) {{ per_key }}) as _right_over
    from copies
)
{%- endmacro %}


{# Leftovers take the number 0 where that gives one pair or none. #}
{% macro _numbered_repeats(spec, side, keys) %}
    {%- set content = tieout._content_names(spec, keys) -%}
    {%- set is_clear = 'least(t._left_over, t._right_over) = 0 or greatest(t._left_over, t._right_over) = 1' -%}
    select
        {{ tieout._list(tieout._carried(spec, side)) }},
        case when not (r._copy <= t._twins or {{ is_clear }}) then 'duplicate_key' end as _outcome,
        case
            when r._copy <= t._twins then cast(t._earlier_twins + r._copy as bigint)
            when {{ is_clear }} then 0
            else {{ tieout._unpaired(side) }}
        end as _pair
    from {{ side }}_repeats as r
    inner join twins as t on {{ tieout._all_join(tieout._each('r.@', content), tieout._each('t.@', content))
        | join(' and ') }}
{%- endmacro %}


{% macro _content_names(spec, keys) %}
    {{ return(keys + tieout._numbered_names('_field_', spec.fields)) }}
{% endmacro %}


{% macro _carried(spec, side) %}
    {% set names = tieout._row_columns(spec, side) | map(attribute=side) | map(attribute='name') %}
    {{ return(tieout._each('r.@', tieout._identifiers(names) + ['_reason', '_detail'])) }}
{% endmacro %}


{% macro _has_key(spec, side, alias=none) %}
    {% set values = [] %}
    {% for column in spec.key %}
        {% do values.append(tieout._value(column, side, alias) ~ ' is not null') %}
    {% endfor %}
    {{ return(values | join(' or ')) }}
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
