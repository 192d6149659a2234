{# Whether a migration period holds this batch. Both ends are included. #}
{% macro _is_migrating(batch, seed) %}
    {% set periods, reasons = tieout._decisions('migrations', seed, batch.name, ['starts', 'ends', 'reason']), [] %}
    {% for row in (periods.rows if periods else []) %}
        {% set place = seed.identifier ~ ', in the window from ' ~ row.starts ~ ', ' %}
        {% set starts, ends = tieout._moment(place ~ 'starts', row.starts), tieout._moment(place ~ 'ends', row.ends) %}
        {% do tieout._expect(row.reason, place ~ 'reason', row.reason, 'given') %}
        {% do tieout._expect(starts[:ends | length] <= ends, place ~ 'ends', ends, 'no earlier than starts') %}
        {% do reasons.append(row.reason) if starts <= batch.as_of and batch.as_of[:ends | length] <= ends %}
    {% endfor %}
    {% do tieout._say(batch.name ~ ': nothing is confirmed during the migration period: ' ~ reasons | min) if reasons %}
    {{ return(reasons != []) }}
{% endmacro %}


{# The seed of accepted differences, checked. Its `fields` go by the column that says until when each is accepted. #}
{% macro _acceptances(spec, batch, seed) %}
    {% set keys, fields = tieout._names_of(spec.key), {} %}
    {% set outcomes = ['left_only', 'right_only', 'failed_check', 'duplicate_key'] %}
    {% set decisions = tieout._decisions('accepted', seed, batch.name,
        keys + ['field', 'left_value', 'right_value', 'reason', 'accepted_by', 'until'], ['outcome']) or {'rows': []} %}
    {% for row in decisions.rows %}
        {% set place = seed.identifier ~ ', in the row for ' ~ row[keys[0]] ~ ', ' %}
        {% for name in ('reason', 'accepted_by') %}
            {% do tieout._expect(row[name], place ~ name, row[name], 'given') %}
        {% endfor %}
        {% do tieout._moment(place ~ 'until', row.until) if row.until %}
        {% if row.field %}
            {% set field = tieout._required_column(place ~ 'field', row.field, 'the compared fields', spec.fields) %}
            {% do tieout._expect(not field.sensitive, place ~ 'field', row.field, 'one whose values are not masked') %}
            {% do fields.update({'_until_' ~ spec.fields.index(field): field}) %}
        {% else %}
            {% do tieout._expect(row.outcome in outcomes, place ~ 'with no field, outcome', row.outcome,
                'one of ' ~ outcomes | join(', ')) %}
        {% endif %}
    {% endfor %}
    {% do tieout._check_spelling(decisions, tieout._names_of(spec.key | selectattr('type.family', '==', 'text'))
        + (['left_value', 'right_value'] if 'text' in fields.values() | map(attribute='type.family') else [])) %}
    {{ return(dict(decisions, fields=fields)) }}
{% endmacro %}


{# Ends in the CTE `covered_exceptions`: each with the day until which its outcome, and each field's present values, are
   accepted. #}
{% macro _covered_exceptions(spec) %}
    {%- set texts, fields, typed, found = spec.accepted.texts, spec.accepted.fields, [], [] -%}
    {%- for column, text in zip(spec.key, tieout._kept_texts(spec, tieout._each('e.@', spec.kept))) -%}
        {%- do typed.append(tieout._folded(column, tieout._as_typed_by_hand(column, texts[column.name]))) -%}
        {%- do found.append(tieout._folded(column, tieout._as_typed_by_hand(column, text))) -%}
    {%- endfor -%}
decisions as (
    select
        {{ tieout._as_numbered('_id_', typed) }},
        lower({{ texts.field }}) as _field,
        {{ texts.outcome }} as _outcome,
        {{ texts.left_value }} as _left,
        {{ texts.right_value }} as _right,
        {{ tieout._cast('substr(coalesce(' ~ texts.until ~ ", '9999-12-31'), 1, 10)", 'date') }} as _until
    from {{ spec.accepted.relation }}
    where {{ spec.accepted.own }}
),

accepted_keys as (
    select
        {{ tieout._list(tieout._each('d.@', spec.ids)) }},
        {%- for until, field in fields.items() %}
        max(case
            when
                d._field = {{ tieout._literal(field.name | lower) }}
                {%- for side in ('left', 'right') %}
                {%- set value = 'nullif(' ~ tieout._stored_text(field, side, 'e') ~ ", '')" %}
                and ({{ tieout._as_typed_by_hand(field, 'd._' ~ side) }} is not distinct from {{
                    tieout._as_typed_by_hand(field, value) }})
                {%- endfor %}
                then d._until
        end) as {{ until }},
        {%- endfor %}
        max(case when d._field is null and d._outcome = e._finding then d._until end) as _row_until
    from exceptions as e
    inner join decisions as d on {{ tieout._meets_ids_of('d', found) }}
    where d._until >= {{ tieout._typed_literal(spec.batch.as_of[:10], 'date') }}
    group by {{ tieout._each('d.@', spec.ids) | join(', ') }}
),

covered_exceptions as (
    select
        e.*,
        {{ tieout._list(tieout._each('a.@', ['_row_until'] + fields | list)) }}
    from exceptions as e
    left join accepted_keys as a on {{ tieout._meets_ids_of('a', found) }}
)
{%- endmacro %}
