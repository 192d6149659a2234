{% macro match(left=none, right=none) %}
    {%- do tieout._configure('match') -%}
    {%- do tieout._configure_stages() -%}
    {%- call(spec) tieout._when_built(tieout._match_spec, left, right, kwargs, varargs) -%}
    {%- do tieout._prepare_session() -%}
    {%- do spec.update(is_staged=tieout._needs_stages(spec), rule_inputs=tieout._rule_inputs(spec)) -%}
{{ tieout._in_stages(tieout._matching(spec)) }}
    {%- endcall -%}
{% endmacro %}


{# `steps` has the rule of each step. A rule that picks within a window takes three. #}
{% macro _matching(spec) %}
    {%- set steps, doubts = [], {} -%}
    {%- for rule in spec.rules if 'false' not in rule.needs -%}
        {%- do steps.extend([rule] * (3 if rule.pick and rule.within else 1)) -%}
    {%- endfor -%}
with {{ tieout._items(spec) }},{{ tieout._stage_end(spec, 'items') }}

{% if spec.decisions -%}
{{ tieout._judged_decisions(dict(spec.record, block=spec.block), spec.decisions, 'items', 'i._outcome is null',
    tieout._row_fingerprint(spec, 'i')) }},{{ tieout._stage_end(spec, 'judged_decisions') }}

{% endif -%}
{{ tieout._clued_items(spec) ~ ',\n\n' if spec.texts -}}
{{ tieout._decided_items(spec, 'clued' if spec.texts else 'items') }},{{ tieout._stage_end(spec, 'decided') }}

open_0 as (
    select
        {{ tieout._list(spec.rule_inputs) }},
        {{ tieout._null_text() }} as _unsearched
    from decided
    where _outcome is null and _decision_action is null
),

{% for rule in steps -%}
    {%- set step = 'step_' ~ loop.index -%}
{{ tieout._rule_step(spec, rule, 'open_' ~ loop.index0, step) }},{{ tieout._stage_end(spec, step) }}

open_{{ loop.index }} as (
    select
        {{ tieout._list(spec.rule_inputs + doubts | list) }},
        {%- if not (rule.pick or rule.offset or rule.all_but) %}
            {%- do doubts.update({'_proposal_' ~ loop.index: rule}) %}
        _candidates as _proposal_{{ loop.index }},
        {%- endif %}
        {% if rule.combine -%}
        coalesce(_unsearched, case when _is_crowded then {{ tieout._literal(rule.name) }} end) as {% endif -%}
        _unsearched
    from {{ step }}
    where _match is null
),

{% endfor -%}
{{ tieout._stage_end(spec, 'open_' ~ steps | length) -}}
{{ tieout._verdicts(spec, steps, doubts) }},

{{ tieout._ruled_items(spec) }},{{ tieout._match_outcomes(spec) }}
{%- endmacro %}


{# One rule over the rows in the CTE `open`. It ends in the CTE `step`, which adds `_match` for rows that matched and,
   unless the rule leaves no doubt, `_candidates` for those that could in more than one way. #}
{% macro _rule_step(spec, rule, open, step) %}
    {% set macro = tieout._searched if rule.combine else tieout._offset if rule.offset
        else tieout._all_but if rule.all_but else tieout._paired %}
    {{ return(macro(spec, rule, open, step)) }}
{% endmacro %}


{# The columns that each rule hands to the next. #}
{% macro _rule_inputs(spec) %}
    {% set clues = ['_number', '_quoted_in', '_manner', '_is_reversal', '_is_cheque', '_is_undone', '_way', '_cash',
        '_other_account', '_numbered'] if spec.texts else [] %}
    {% for text in spec.texts %}
        {% do clues.extend(tieout._each('@_' ~ loop.index, ['_name', '_short_name', '_own_name'])) %}
    {% endfor %}
    {{ return(['_n', '_side', '_amount', '_day', '_business_day'] + spec.block
        + spec.columns | map(attribute='alias') | list + clues + tieout._numbered_names('_where_', spec.filters)
        + (['_is_carried', '_was_twin'] if spec.carried else [])) }}
{% endmacro %}
