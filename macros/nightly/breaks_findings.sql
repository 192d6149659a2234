{# Tonight's exceptions, one for each key and outcome. Ends in the CTE `findings`. `_open_fields` has a 1 for each field
   that differs and is not accepted, which tells the plan what to update. #}
{% macro _findings(spec) %}
    {%- set differing, open = tieout._each('(@)', tieout._map(tieout._is_difference, spec.fields)), [] -%}
    {%- for differs in differing -%}
        {%- set until = '_until_' ~ loop.index0 -%}
        {%- do open.append(differs ~ (' and ' ~ until ~ ' is null' if until in spec.accepted.fields else '')) -%}
    {%- endfor -%}
    {%- set faults = differing + tieout._each('_left_reason = @', tieout._map(tieout._literal, spec.checks)) -%}
    {%- set last_day = tieout._typed_literal('9999-12-31', 'date') -%}
exceptions as (
    select
        *,
        {{ tieout._as_numbered('_key_', tieout._kept_keys(spec)) }},
        {{ tieout._pair_outcome() }} as _finding
    from {{ spec.compared }}
    where coalesce(_left_outcome, _right_outcome) not in ('matched', 'dropped', 'null_key', 'not_checked')
),

{% if spec.accepted.rows -%}
{{ tieout._covered_exceptions(spec) }},

{% endif -%}
described as (
    select
        {{ tieout._list(spec.kept) }},
        {{ tieout._as_numbered('_id_', tieout._key_ids(spec, spec.kept)) }},
        _finding as outcome,
        case when {{ spec.waits or 'false' }} then 1 else 0 end as _waits,
        {{ tieout._case([("_finding = 'left_only'", tieout._content_hash(spec, 'left')),
            ("_finding = 'right_only'", tieout._content_hash(spec, 'right'))] if spec.fields else []) }} as _content,
        {{ tieout._digit_for_each(open) }} as _open_fields,
        case when _finding in ('different', 'failed_check') then {{ tieout._digit_for_each(faults) }} end as _faults,
        {%- if spec.accepted.rows %}
        {#- A pair that differs is accepted while all of its differences are. #}
        case
            when _finding <> 'different' then _row_until
            when {{ tieout._digit_for_each(open) }} not like '%1%' then least(
                {%- for until, field in spec.accepted.fields.items() %}
                coalesce(case when {{ tieout._is_difference(field) }} then {{ until }} end, {{ last_day }}),
                {%- endfor %}
                {{ last_day }}, {{ last_day }}
            )
        end as accepted_until
    from covered_exceptions
        {%- else %}
        {{ tieout._cast('null', 'date') }} as accepted_until
    from exceptions
        {%- endif %}
    where {{ tieout._each('@ is not null', spec.kept) | join(' or ') }}
),

findings as (
    select
        {{ tieout._list(spec.ids) }},
        {#- Only text has several spellings of one key. #}
        {%- for column, key, id in zip(spec.key, spec.kept, spec.ids) %}
        {{ 'min(' ~ tieout._exact(key, column.type) ~ ')' if column.trim or column.ignore_case else id }} as {{ key }},
        {%- endfor %}
        outcome,
        max(_waits) as _waits,
        min(_content) as _content,
        max(_open_fields) as _open_fields,
        max(_faults) as _faults,
        case when count(accepted_until) = count(*) then min(accepted_until) end as accepted_until
    from described
    group by {{ spec.ids | join(', ') }}, outcome
){{ tieout._heavy('findings') }}
{%- endmacro %}


{# One outcome for both sides of a row of the compared table. #}
{% macro _pair_outcome() -%}
        case
            when 'rejected' in (_left_outcome, _right_outcome) then 'rejected'
            else coalesce(_left_outcome, _right_outcome)
        end
{%- endmacro %}


{# History keeps a hash, so that a rename shows even when its two keys are in different shards. #}
{% macro _content_hash(spec, side) %}
    {% set texts = [] %}
    {% for field in spec.fields %}
        {% set stored = tieout._stored(field, side) %}
        {% do texts.append(stored if field.sensitive else tieout._as_text(tieout._comparable(field, side, stored),
            tieout._type('text') if field.type.family == 'json' else field.type)) %}
    {% endfor %}
    {{ return(tieout._sha256(tieout._one_text(texts))) }}
{% endmacro %}
