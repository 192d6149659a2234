{# Tonight's exceptions, one for each key and outcome. Ends in the CTE `findings`. #}
{% macro _findings(spec, compared, rules, acceptances) %}
    {%- set keys, ids = tieout._numbered_names('_key_', spec.key), tieout._numbered_names('_id_', spec.key) -%}
    {%- set flags = [] -%}
    {%- for field in spec.fields -%}
        {%- set covers = tieout._accepted_until(acceptances, field) -%}
        {%- do flags.append({'differs': '(' ~ tieout._is_difference(field) ~ ')', 'until': covers}) -%}
    {%- endfor -%}
exceptions as (
    select
        *,
        {{ tieout._list(tieout._named(tieout._kept_keys(spec), keys)) }},
        {{ tieout._pair_outcome() }} as _finding
    from {{ compared }}
    where coalesce(_left_outcome, _right_outcome) not in ('matched', 'dropped', 'null_key', 'not_checked')
),

{{ tieout._accepted_keys(spec, acceptances) }}described as (
    select
        {{ tieout._list(keys) }},
        {{ tieout._list(tieout._named(tieout._key_ids(spec, keys), ids)) }},
        _finding as outcome,
        {{ tieout._case([(rules.is_waiting, '1')], '0') if rules.is_waiting != 'false' else 0 }} as _waits,
        {{ tieout._case([("_finding = 'left_only'", tieout._content_hash(spec, 'left')),
            ("_finding = 'right_only'", tieout._content_hash(spec, 'right'))] if spec.fields else []) }} as _content,
        {{ tieout._open_fields(flags) }} as _open_fields,
        {{ tieout._faults(spec, flags) }} as _faults,
        {{ tieout._acceptance_end(acceptances, flags) }} as accepted_until
    from {{ 'covered_exceptions' if acceptances else 'exceptions' }}
    where {{ tieout._each('@ is not null', keys) | join(' or ') }}
),

findings as (
    select
        {{ tieout._list(ids + tieout._key_choices(spec)) }},
        outcome,
        max(_waits) as _waits,
        min(_content) as _content,
        max(_open_fields) as _open_fields,
        max(_faults) as _faults,
        case when count(accepted_until) = count(*) then min(accepted_until) end as accepted_until
    from described
    group by {{ ids | join(', ') }}, outcome
){{ tieout._heavy('findings') }}
{%- endmacro %}


{# One outcome for both sides of a row of the compared table. #}
{% macro _pair_outcome() %}
    {{ return(tieout._case([("'rejected' in (_left_outcome, _right_outcome)", "'rejected'")],
        'coalesce(_left_outcome, _right_outcome)')) }}
{% endmacro %}


{# One spelling of each key. Only text has several. #}
{% macro _key_choices(spec) %}
    {% set items = [] %}
    {% for column in spec.key %}
        {% set key = '_key_' ~ loop.index %}
        {% do items.append(('min(' ~ tieout._exact(key, column.type) ~ ')' if column.trim or column.ignore_case
            else '_id_' ~ loop.index) ~ ' as ' ~ key) %}
    {% endfor %}
    {{ return(items) }}
{% endmacro %}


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


{# A 1 for each field that differs and is not accepted, which tells the plan what to update. #}
{% macro _open_fields(flags) %}
    {% set digits = ["''"] %}
    {% for flag in flags %}
        {% do digits.append(tieout._case([(flag.differs ~ (' and ' ~ flag.until ~ ' is null' if flag.until else ''),
            "'1'")], "'0'", none)) %}
    {% endfor %}
    {{ return(tieout._in_runs(digits, ' || ')) }}
{% endmacro %}
