{# The reason of the migration period that holds this batch; none outside them. Both ends are included. #}
{% macro _migration_window(batch, seed) %}
    {% set decisions = tieout._decisions('migrations', seed, batch.name, ['starts', 'ends', 'reason']) %}
    {% set reasons = [] %}
    {% for row in (decisions.rows if decisions else []) %}
        {% set place = seed.identifier ~ ', in the window from ' ~ row.starts ~ ', ' %}
        {% set starts, ends = tieout._moment(place ~ 'starts', row.starts), tieout._moment(place ~ 'ends', row.ends) %}
        {% do tieout._expect(row.reason, place ~ 'reason', row.reason, 'given') %}
        {% do tieout._expect(starts[:ends | length] <= ends, place ~ 'ends', ends, 'no earlier than starts') %}
        {% do reasons.extend([row.reason] if starts <= batch.as_of and batch.as_of[:ends | length] <= ends else []) %}
    {% endfor %}
    {{ return(reasons | sort | first | default(none)) }}
{% endmacro %}


{# The seed of accepted differences, checked; none if it has no row for this reconciliation. #}
{% macro _acceptances(spec, batch, seed) %}
    {% set keys = spec.key | map(attribute='name') | list %}
    {% set decisions = tieout._decisions('accepted', seed, batch.name,
        keys + ['field', 'left_value', 'right_value', 'reason', 'accepted_by', 'until'], ['outcome']) %}
    {% if not decisions or not decisions.rows %}
        {{ return(none) }}
    {% endif %}
    {% set fields = {} %}
    {% for row in decisions.rows %}
        {% set place = seed.identifier ~ ', in the row for ' ~ row[keys[0]] ~ ', ' %}
        {% for name in ('reason', 'accepted_by') %}
            {% do tieout._expect(row[name], place ~ name, row[name], 'given') %}
        {% endfor %}
        {% do tieout._moment(place ~ 'until', row.until) if row.until %}
        {% if row.field %}
            {% set field = tieout._required_column(place ~ 'field', row.field, 'the compared fields', spec.fields) %}
            {% do tieout._expect(not field.sensitive, place ~ 'field', row.field, 'one whose values are not masked') %}
            {% do fields.update({field.name: field}) %}
        {% else %}
            {% do tieout._expect(row.outcome in tieout._whole_row_outcomes(), place ~ 'with no field, outcome',
                row.outcome, 'one of ' ~ tieout._whole_row_outcomes() | join(', ')) %}
        {% endif %}
    {% endfor %}
    {% do tieout._check_spelling(decisions, spec.key | selectattr('type.family', '==', 'text') | map(attribute='name')
        | list + (['left_value', 'right_value'] if fields.values() | selectattr('type.family', '==', 'text') | list
        else [])) %}
    {{ return(dict(decisions, fields=fields.values() | list)) }}
{% endmacro %}


{% macro _whole_row_outcomes() %}
    {{ return(['left_only', 'right_only', 'failed_check', 'duplicate_key']) }}
{% endmacro %}


{% macro _acceptance_ids(spec, texts) %}
    {% set ids = [] %}
    {% for column in spec.key %}
        {% do ids.append(tieout._folded(column, tieout._as_typed_by_hand(column, texts[loop.index0]))) %}
    {% endfor %}
    {{ return(ids) }}
{% endmacro %}


{# For each key that has an exception, the day until which each field's present values, and the row's outcome, are
   accepted. #}
{% macro _accepted_keys(spec, acceptances) %}
    {%- if acceptances -%}
        {%- set ids, texts = tieout._numbered_names('_id_', spec.key), acceptances.texts -%}
        {%- set exception_ids = tieout._acceptance_ids(spec,
            tieout._kept_texts(spec, tieout._numbered_names('e._key_', spec.key))) -%}
        {%- set seed_keys, ends = [],
            ['max(case when d._field is null and d._outcome = e._finding then d._until end) as _row_until'] -%}
        {%- for column in spec.key -%}
            {%- do seed_keys.append(texts[column.name]) -%}
        {%- endfor -%}
        {%- for field in acceptances.fields -%}
            {%- set conditions = ['d._field = ' ~ tieout._literal(field.name | lower)] -%}
            {%- for side in ('left', 'right') -%}
                {%- do conditions.append('(' ~ tieout._as_typed_by_hand(field, 'd._' ~ side) ~ ' is not distinct from '
                    ~ tieout._as_typed_by_hand(field, 'nullif(' ~ tieout._stored_text(field, side, 'e') ~ ", '')")
                    ~ ')') -%}
            {%- endfor -%}
            {%- do ends.append('max(' ~ tieout._when(conditions | join(' and '), 'd._until')
                ~ ') as _until_' ~ loop.index) -%}
        {%- endfor -%}
        {%- set until = tieout._cast('substr(coalesce(' ~ texts.until ~ ", '9999-12-31'), 1, 10)", 'date') -%}
decisions as (
    select
        {{ tieout._list(tieout._named(tieout._acceptance_ids(spec, seed_keys), ids)) }},
        lower({{ texts.field }}) as _field,
        {{ texts.outcome }} as _outcome,
        {{ texts.left_value }} as _left,
        {{ texts.right_value }} as _right,
        {{ until }} as _until
    from {{ acceptances.relation }}
    where {{ acceptances.own }}
),

accepted_keys as (
    select
        {{ tieout._list(tieout._each('d.@', ids) + ends) }}
    from exceptions as e
    inner join decisions as d on {{ tieout._all_join(exception_ids, tieout._each('d.@', ids)) | join(' and ') }}
    where d._until >= {{ tieout._typed_literal(spec.batch.as_of[:10], 'date') }}
    group by {{ tieout._each('d.@', ids) | join(', ') }}
),

covered_exceptions as (
    select
        e.*,
        {{ tieout._list(tieout._each('a.@', ['_row_until'] + tieout._numbered_names('_until_', acceptances.fields))) }}
    from exceptions as e
    left join accepted_keys as a on {{ tieout._all_join(exception_ids, tieout._each('a.@', ids)) | join(' and ') }}
),

{% endif -%}
{% endmacro %}


{# The column of accepted_keys for a field; none if nobody accepted anything in it. #}
{% macro _accepted_until(acceptances, field) %}
    {% set names = acceptances.fields | map(attribute='name') | list if acceptances else [] %}
    {{ return('_until_' ~ (names.index(field.name) + 1) if field.name in names else none) }}
{% endmacro %}


{# A pair that differs is accepted while all of its differences are. #}
{% macro _acceptance_end(acceptances, flags) %}
    {% set never = tieout._cast('null', 'date') %}
    {% if not acceptances %}
        {{ return(never) }}
    {% endif %}
    {% set last_day = tieout._typed_literal('9999-12-31', 'date') %}
    {% set ends = [last_day] * 2 %}
    {% for flag in flags if flag.until %}
        {% do ends.append('coalesce(' ~ tieout._when(flag.differs, flag.until) ~ ', ' ~ last_day ~ ')') %}
    {% endfor %}
    {{ return(tieout._case([
        ("_finding <> 'different'", '_row_until'),
        (tieout._open_fields(flags) ~ " not like '%1%'", 'least(' ~ ends | join(', ') ~ ')'),
    ])) }}
{% endmacro %}
