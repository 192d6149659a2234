{% macro repair_plan(breaks=none, truth='left', max_deletes=none) %}
    {%- set options = {'truth': truth, 'max_deletes': max_deletes} -%}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'repair_plan', 'options': options}}) -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('repair_plan', kwargs, ['truth', 'max_deletes']) -%}
    {%- set plan = tieout._plan_spec(tieout._parent_of_kind(breaks, 'breaks'), options) -%}
    {%- if plan is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- for note in tieout._plan_notes(plan) -%}
        {%- do tieout._say(plan.batch.name ~ ': ' ~ note) -%}
    {%- endfor -%}
    {%- set action = tieout._identifier('action') -%}

with {{ tieout._candidates(plan) }}

select
    {{ tieout._list(tieout._plan_keys(plan), 1) }},
    _action as {{ action }},
    case when _action <> 'insert' then {{ tieout._plan_values(plan, plan.target) }} end as values_before,
    case
        when _action = 'insert' then {{ tieout._plan_values(plan, plan.truth) }}
        when _action = 'update' then {{ tieout._changed_values(plan) }}
    end as values_after,
    case when _action = 'reprocess' then _left_reason end as reason,
    {{ tieout._typed_literal(plan.batch.as_of, 'text') }} as batch,
    {{ tieout._typed_literal(plan.batch.run_id, 'text') }} as run_id
from decided
where _withheld is null
{%- endmacro %}


{% macro withheld(plan=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'withheld'}}) -%}
    {%- set plan = tieout._plan_spec_of(tieout._parent_of_kind(plan, 'repair_plan')) if execute else none -%}
    {%- if plan is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set explanations = [] -%}
    {%- for reason, explanation in tieout._explanations(plan).items() -%}
        {%- do explanations.append(("_withheld = '" ~ reason ~ "'", tieout._literal(explanation))) -%}
    {%- endfor -%}

with {{ tieout._candidates(plan) }}

select
    {{ tieout._list(tieout._plan_keys(plan), 1) }},
    outcome,
    _action as {{ tieout._identifier('action') }},
    _withheld as reason,
    {{ tieout._case(explanations, depth=1) }} as explanation
from decided
where _withheld is not null
{%- endmacro %}


{% macro _plan_keys(plan) %}
    {{ return(tieout._named(tieout._numbered_names('_key_', plan.spec.key),
        tieout._identifiers(plan.spec.key | map(attribute='name')))) }}
{% endmacro %}


{% macro _plan_text(field, side) %}
    {{ return(tieout._stored(field, side) if field.sensitive else tieout._stored_text(field, side)) }}
{% endmacro %}


{% macro _plan_values(plan, side) %}
    {% set texts = [] %}
    {% for field in plan.spec.fields %}
        {% do texts.append(tieout._plan_text(field, side)) %}
    {% endfor %}
    {{ return(tieout._json_object(plan.spec.fields | map(attribute='name') | list, texts)) }}
{% endmacro %}


{# Only the fields that differ, so that one within its tolerance or accepted stays as it is. #}
{% macro _changed_values(plan) %}
    {% set members = ["''"] %}
    {% for field in plan.spec.fields %}
        {% do members.append(tieout._case([('substr(_open_fields, ' ~ loop.index ~ ", 1) = '1'",
            tieout._json_member(', ', field.name, tieout._plan_text(field, plan.truth)))], "''", none)) %}
    {% endfor %}
    {{ return("'{' || substr(" ~ tieout._in_runs(members, ' || ') ~ ", 3) || '}'") }}
{% endmacro %}
