{# One record's ways in and out. A declared count names no record. #}
{% macro _explained_movements(spec, key) %}
    {%- for role, input in spec.inputs.items() if input.key %}
    select
        {{ tieout._as_text(tieout._in_type(input.batch, spec.batch_type), spec.batch_type) }} as batch_id,
        {{ tieout._roles().index(role) }} as step,
        '{{ role }}' as disposition,
        {{ tieout._place(tieout._columns_of(input.relation)) }},
        {{ tieout._exact_texts([input.reason])[0] if input.reason else tieout._null_text() }} as reason,
        coalesce({{ tieout._identifier(input.masked.name) if input.masked else 'false' }}, false) as masked
    from {{ input.relation }}
    where {{ tieout._holds_key(spec, input, [key]) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}


{% macro _explained_dispositions(spec, dispositions, key) %}
    {% set judged, drift = 'with ' ~ tieout._identities(spec) ~ '\n', [] %}
    {% for role, input in spec.inputs.items() if input.key %}
        {% do drift.append(tieout._drift('the row count of ' ~ spec.record.inputs[role].name,
            'sum(' ~ tieout._identifier('records_in' if role == 'received' else role) ~ ') from ' ~ dispositions,
            'count(*) from ' ~ input.relation)) %}
    {% endfor %}
    {% do drift.append(judged ~ tieout._drift('the number of problems', 'sum(problems) from ' ~ dispositions,
        'count(problem) from judged')) %}
    {% set problems %}
        {{ judged }}
        select {{ tieout._as_text('batch_id', spec.batch_type) }} as batch_id, problem
        from judged
        where problem is not null
            and {{ tieout._is_key(tieout._plain_key(spec), tieout._numbered_names('_key_', spec.key), [key]) }}
    {% endset %}
    {{ return({'rows': tieout._explained_movements(spec, key), 'problems': problems, 'drift': drift}) }}
{% endmacro %}
