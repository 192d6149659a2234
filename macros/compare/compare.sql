{% macro compare(left=none, right=none, key=none) %}
    {% set options = dict(key=key, **kwargs) %}
    {% do tieout._configure('compare', options=options) %}
    {% do tieout._expect(not varargs, "compare's fourth argument", varargs,
        "given by name, as in ignore=['loaded_at']") if execute %}
    {{ return(tieout._comparison(options, left, right)) }}
{% endmacro %}


{% macro _comparison(options, left, right) %}
    {%- call(spec) tieout._when_built(tieout._new_spec, options, left, right) -%}
with {{ tieout._both_sides(spec, {'left': spec.left.relation, 'right': spec.right.relation}) }},

{{ tieout._numbered_by_key(spec) if spec.key else tieout._numbered_by_copy(spec) }},

{{ tieout._pairs(spec) }},

{{ tieout._outcomes(spec) }},

{{ tieout._evidence(spec) }}{{ tieout._skipped_rows(spec) }}

{{ tieout._tally(spec) }}
    {%- endcall -%}
{% endmacro %}


{# Ends in the CTEs left_rows and right_rows, which hold the rows of tonight's slice. A window's are few, and are
   found once. #}
{% macro _both_sides(spec, relations) %}
    {%- set slice = spec.batch.slice -%}
{{ tieout._side_rows(spec, 'left', relations.left, 'left_whole' if slice else 'left_rows') }},

{{ tieout._side_rows(spec, 'right', relations.right, 'right_whole' if slice else 'right_rows') }}
    {%- if slice %},

{{ tieout._placed_rows(spec, slice) }}
        {%- for side in relations %},

{{ side }}_rows {{ tieout._materialized() if slice.column else tieout._inlined() }} (
    select * from {{ side }}_placed
    where _skipped is null
)
        {%- endfor -%}
    {%- endif -%}
{% endmacro %}


{# One input, with the outcomes that a row has by itself. #}
{% macro _side_rows(spec, side, relation, cte) %}
    {%- set early = [("_outcome = 'dropped'", "'dropped'"), ('_outcome is not null', "'rejected'")]
        if '_outcome' in spec[side].own else [] -%}
    {%- do early.append(('not (' ~ tieout._has_key(spec, side) ~ ')', "'null_key'")) if spec.key -%}
{{ cte }} {{ tieout._inlined() }} (
    select
        {{ tieout._list(tieout._row_names(spec, side)) }},
        {{ tieout._case(early) }} as _outcome
    {%- for name in ('_reason', '_detail') %},
        {{ tieout._null_text() ~ ' as ' if name not in spec[side].own }}{{ name }}
    {%- endfor %}
    from {{ relation }}
)
{%- endmacro %}


{# The one join. `_pair` is never NULL on a row that exists, and equal only on rows meant to meet. #}
{% macro _pairs(spec, with_skipped=false) %}
    {%- set columns = spec.key or spec.fields -%}
pairs as (
    select
    {%- for side, alias in [('left', 'a'), ('right', 'b')] %}
        ({{ alias }}._pair is not null) as _in_{{ side }},
        {{ alias }}._outcome as _{{ side }}_early_outcome,
        {{ alias }}._reason as _{{ side }}_early_reason,
        {{ alias }}._detail as _{{ side }}_early_detail,
        {%- for column in tieout._row_columns(spec, side) %}
        {{ tieout._value(column, side, alias) }} as {{ tieout._stored(column, side) }},
        {%- endfor %}
    {%- endfor %}
        {{ tieout._failed_check(spec) }} as _failed_check
    from left_numbered as a
    full outer join right_numbered as b
        on
            {{ tieout._all_join(tieout._comparables(columns, 'left', 'a'), tieout._comparables(columns, 'right', 'b'),
                tieout._needs_safe_join(spec.key)) | join('\n            and ') }}
            and a._pair = b._pair
    {%- for side in ('left', 'right') if with_skipped and spec.batch.slice %}
    union all
    select{{ tieout._skipped_pair(spec, side) }}
    from {{ side }}_placed
    where _skipped is not null
    {%- endfor %}
)
{%- endmacro %}


{# The name of the first check that a pair fails. A check is a user's SQL, so it sees only whole, readable pairs. #}
{% macro _failed_check(spec) %}
    {% set unlike = tieout._map(tieout._unlike_currencies, tieout._names_of(tieout._signed_columns(spec)),
        'a._detail', 'b._detail') %}
    {% set failures = [(tieout._when('a._detail <> b._detail', tieout._in_runs(unlike, ' or ')), "'unlike_currencies'")]
        if unlike else [] %}
    {% for name, condition in spec.checks.items() %}
        {% do failures.append(('not ' ~ tieout._holds(condition), tieout._literal(name))) %}
    {% endfor %}
    {% set is_partial = 'a._pair is null or b._pair is null or coalesce(a._outcome, b._outcome) is not null' %}
    {{ return(tieout._case(failures and [(is_partial, 'null')] + failures)) }}
{% endmacro %}


{# Each side of a pair takes the first outcome that fits. #}
{% macro _outcomes(spec) -%}
compared_pairs as (
    select
        *,
        (
            {{ tieout._map(tieout._differs, spec.paired_fields) | join('\n            or ') or 'false' }}
        ) as _differs,
        (
    {%- for field in spec.paired_fields if field.tolerance or field.relative_tolerance %}
            {{ 'or ' if not loop.first }}{{ tieout._unequal(field) }}
    {%- else %}
            false
    {%- endfor %}
        ) as _took_tolerance
    from pairs
),

outcomes as (
    select
        *
    {%- for side, other in [('left', 'right'), ('right', 'left')] %},
        case
            when not _in_{{ side }} then null
            when _{{ side }}_early_outcome is not null then _{{ side }}_early_outcome
            when not _in_{{ other }} then '{{ side }}_only'
            when _{{ other }}_early_outcome = 'rejected' then 'held'
            when _differs then 'different'
            when _failed_check is not null then 'failed_check'
            else 'matched'
        end as _{{ side }}_outcome
    {%- endfor %}
    from compared_pairs
),

verdicts as (
    select
        *,
        (coalesce(_left_outcome, _right_outcome) not in ('matched', 'not_checked')) as _is_exception
    from outcomes
)
{%- endmacro %}
