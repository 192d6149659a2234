{% macro compare(left=none, right=none, key=none) %}
    {%- set options = dict(key=key, **kwargs) -%}
    {{- config(materialized='table', meta={'tieout': {'kind': 'compare', 'options': options}}) -}}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._expect(not varargs, "compare's fourth argument", varargs,
        "given by name, as in ignore=['loaded_at']") -%}
    {{- return(tieout._comparison(options, left, right)) -}}
{% endmacro %}


{% macro _comparison(options, left, right) %}
    {%- set inputs = {'left': tieout._input('left', left), 'right': tieout._input('right', right)} -%}
    {%- set spec = tieout._spec(options, inputs.left, inputs.right) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set relations = {'left': inputs.left.relation, 'right': inputs.right.relation} -%}
    {%- do tieout._prepare_session() -%}
    {%- do tieout._check_secret_currencies(spec, relations) -%}
    {%- do spec.update({'currency_warnings': tieout._lost_currencies(spec, relations)}) -%}
    {%- for warning in spec.currency_warnings -%}
        {%- do exceptions.warn(model.name ~ ': ' ~ warning ~ '.') -%}
    {%- endfor -%}
    {%- do spec.update({'batch': tieout._new_batch(spec)}) -%}

with {{ tieout._both_sides(spec, relations) }},

{{ tieout._numbered_by_key(spec) if spec.key else tieout._numbered_by_copy(spec) }},

{{ tieout._pairs(spec) }},

{{ tieout._outcomes(spec) }},

{{ tieout._evidence(spec) }}{{ tieout._skipped_rows(spec) }}

{{ tieout._tally(spec) }}
{%- endmacro %}


{# Ends in the CTEs left_rows and right_rows, which hold the rows of tonight's slice. A window's are few, and are
   found once. #}
{% macro _both_sides(spec, relations) %}
    {%- for side, relation in relations.items() -%}
{{ tieout._side_rows(spec, side, relation, side ~ ('_whole' if spec.batch.slice else '_rows')) }}{{ ',\n\n'
    if loop.first }}
    {%- endfor -%}
    {%- if spec.batch.slice -%},

{{ tieout._placed_rows(spec, spec.batch.slice) }}
        {%- for side in relations %},

{{ side }}_rows {{ tieout._materialized() if spec.batch.slice.get('column') else tieout._inlined() }} (
    select * from {{ side }}_placed
    where _skipped is null
)
        {%- endfor -%}
    {%- endif -%}
{% endmacro %}


{# One input, with the outcomes that a row has by itself. #}
{% macro _side_rows(spec, side, relation, cte) %}
    {%- set input = spec[side] -%}
    {%- set early = [("_outcome = 'dropped'", "'dropped'"), ('_outcome is not null', "'rejected'")]
        if '_outcome' in input.own else [] -%}
    {%- set items = tieout._identifiers(tieout._row_columns(spec, side) | map(attribute=side)
        | map(attribute='name')) -%}
    {%- if spec.key -%}
        {%- do early.append(('not (' ~ tieout._has_key(spec, side) ~ ')', "'null_key'")) -%}
    {%- endif -%}
    {%- do items.append(tieout._case(early) ~ ' as _outcome') -%}
    {%- for name in ('_reason', '_detail') -%}
        {%- do items.append(name if name in input.own else tieout._null_text() ~ ' as ' ~ name) -%}
    {%- endfor -%}
{{ cte }} {{ tieout._inlined() }} (
    select
        {{ tieout._list(items) }}
    from {{ relation }}
)
{%- endmacro %}


{# The one join. `_pair` is never NULL on a row that exists, and equal only on rows meant to meet. #}
{% macro _pairs(spec, with_skipped=false) %}
    {%- set items = [] -%}
    {%- for side, alias in [('left', 'a'), ('right', 'b')] -%}
        {%- do items.append('(' ~ alias ~ '._pair is not null) as _in_' ~ side) -%}
        {%- for name in ('outcome', 'reason', 'detail') -%}
            {%- do items.append(alias ~ '._' ~ name ~ ' as _' ~ side ~ '_early_' ~ name) -%}
        {%- endfor -%}
        {%- for column in tieout._row_columns(spec, side) -%}
            {%- do items.append(tieout._value(column, side, alias) ~ ' as ' ~ tieout._stored(column, side)) -%}
        {%- endfor -%}
    {%- endfor -%}

    {#- A check is a user's SQL, so it sees only whole pairs of readable rows. -#}
    {%- set unlike = [] -%}
    {%- for column in tieout._signed_columns(spec) -%}
        {%- do unlike.append(tieout._unlike_currencies(column.name, 'a._detail', 'b._detail')) -%}
    {%- endfor -%}
    {%- set failures = [('a._pair is null or b._pair is null or coalesce(a._outcome, b._outcome) is not null', 'null')]
        if spec.checks or unlike else [] -%}
    {%- if unlike -%}
        {%- do failures.append((tieout._when('a._detail <> b._detail', tieout._in_runs(unlike, ' or ')),
            "'unlike_currencies'")) -%}
    {%- endif -%}
    {%- for name, condition in spec.checks.items() -%}
        {%- do failures.append(('not ' ~ tieout._holds(condition), tieout._literal(name))) -%}
    {%- endfor -%}
    {%- do items.append(tieout._case(failures) ~ ' as _failed_check') -%}

    {%- set columns = spec.key or spec.fields -%}
    {%- set meets = tieout._all_join(tieout._comparables(columns, 'left', 'a'),
        tieout._comparables(columns, 'right', 'b'), tieout._needs_safe_join(spec.key)) -%}
pairs as (
    select
        {{ tieout._list(items) }}
    from left_numbered as a
    full outer join right_numbered as b
        on
            {{ (meets + ['a._pair = b._pair']) | join('\n            and ') }}
    {%- for side in ('left', 'right') if with_skipped and spec.batch.slice %}
    union all
    select
        {{ tieout._list(tieout._skipped_pair(spec, side)) }}
    from {{ side }}_placed
    where _skipped is not null
    {%- endfor %}
)
{%- endmacro %}


{# Each side of a pair takes the first outcome that fits. #}
{% macro _outcomes(spec) %}
    {%- set differing, tolerated = [], [] -%}
    {%- for field in spec.fields if spec.key -%}
        {%- do differing.append(tieout._differs(field)) -%}
        {%- if field.tolerance is not none or field.relative_tolerance is not none -%}
            {%- do tolerated.append(tieout._unequal(field, tieout._stored(field, 'left'),
                tieout._stored(field, 'right'))) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set items = ['*'] -%}
    {%- for side, other in [('left', 'right'), ('right', 'left')] -%}
        {%- do items.append(tieout._case([
            ('not _in_' ~ side, 'null'),
            ('_' ~ side ~ '_early_outcome is not null', '_' ~ side ~ '_early_outcome'),
            ('not _in_' ~ other, "'" ~ side ~ "_only'"),
            ('_' ~ other ~ "_early_outcome = 'rejected'", "'held'"),
            ('_differs', "'different'"),
            ('_failed_check is not null', "'failed_check'"),
        ], "'matched'") ~ ' as _' ~ side ~ '_outcome') -%}
    {%- endfor -%}
compared_pairs as (
    select
        *,
        (
            {{ differing | join('\n            or ') or 'false' }}
        ) as _differs,
        (
            {{ tolerated | join('\n            or ') or 'false' }}
        ) as _took_tolerance
    from pairs
),

outcomes as (
    select
        {{ tieout._list(items) }}
    from compared_pairs
),

verdicts as (
    select
        *,
        (coalesce(_left_outcome, _right_outcome) not in ('matched', 'not_checked')) as _is_exception
    from outcomes
)
{%- endmacro %}
