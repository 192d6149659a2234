{% macro repair_plan(breaks=none, truth='left', max_deletes=none) %}
    {%- set options = {'truth': truth, 'max_deletes': max_deletes} -%}
    {%- do tieout._configure('repair_plan', options=options) -%}
    {%- call(plan) tieout._when_built(tieout._plan_spec, execute and tieout._parent_of_kind(breaks, 'breaks'),
        dict(kwargs, **options)) -%}
    {%- for note in tieout._plan_notes(plan) -%}
        {%- do tieout._say(plan.batch.name ~ ': ' ~ note) -%}
    {%- endfor -%}
    {%- set names = tieout._names_of(plan.spec.fields) -%}
    {%- set before = tieout._map(tieout._plan_text, plan.spec.fields, plan.target) -%}
    {%- set after = tieout._map(tieout._plan_text, plan.spec.fields, plan.truth) -%}

with {{ tieout._candidates(plan) }}

select
    {{ tieout._shown_keys(plan.spec) }},
    _action as {{ tieout._identifier('action') }},
    case when _action <> 'insert' then {{ tieout._json_object(names, before) }} end as values_before,
    case
        when _action = 'insert' then {{ tieout._json_object(names, after) }}
        when _action = 'update' then {{ tieout._changed_values(names, after) }}
    end as values_after,
    case when _action = 'reprocess' then _left_reason end as reason,
    {{ tieout._typed_literal(plan.batch.as_of, 'text') }} as batch,
    {{ tieout._typed_literal(plan.batch.run_id, 'text') }} as run_id
from decided
where _withheld is null
    {%- endcall -%}
{%- endmacro %}


{% macro withheld(plan=none) %}
    {%- do tieout._configure('withheld') -%}
    {%- call(plan) tieout._when_built(tieout._plan_spec_of, execute and tieout._parent_of_kind(plan, 'repair_plan')) -%}

with {{ tieout._candidates(plan) }}

select
    {{ tieout._shown_keys(plan.spec) }},
    outcome,
    _action as {{ tieout._identifier('action') }},
    _withheld as reason,
    case _withheld
        {%- for reason, explanation in tieout._explanations(plan).items() %}
        when '{{ reason }}' then {{ tieout._literal(explanation) }}
        {%- endfor %}
    end as explanation
from decided
where _withheld is not null
    {%- endcall -%}
{%- endmacro %}


{% macro _plan_text(field, side) %}
    {{ return(tieout._stored(field, side) if field.sensitive else tieout._stored_text(field, side)) }}
{% endmacro %}


{# Only the fields that differ, so that one within its tolerance or accepted stays as it is. #}
{% macro _changed_values(names, texts) %}
    {% set members = ["''"] %}
    {% for name, text in zip(names, texts) %}
        {% do members.append("case when substr(_open_fields, {}, 1) = '1' then {} else '' end".format(
            loop.index, tieout._json_member(', ', name, text))) %}
    {% endfor %}
    {{ return("'{' || substr(" ~ tieout._in_runs(members, ' || ') ~ ", 3) || '}'") }}
{% endmacro %}
