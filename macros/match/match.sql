{% macro match(left=none, right=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'match'}}) -%}
    {%- do tieout._configure_stages() -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._expect(not varargs, "match's third argument", varargs, "given by name, as in id='entry_id'") -%}
    {%- set spec = tieout._match_spec(left, right, kwargs) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._prepare_session() -%}
    {%- do spec.record.update(tieout._decision_terms(spec, kwargs)) -%}
    {%- do spec.update({'is_staged': tieout._needs_stages(spec)}) -%}
    {{- return(tieout._in_stages('with ' ~ tieout._matching(spec, {'left': left, 'right': right}))) -}}
{% endmacro %}


{% macro _matching(spec, relations) %}
    {%- set steps, doubts = [], [] -%}
{{ tieout._items(spec, relations) }},{{ tieout._stage_end(spec, 'items') }}

{% if spec.decisions -%}
{{ tieout._judged_decisions(dict(spec.record, block=spec.block), spec.decisions, 'items', 'i._outcome is null',
    tieout._row_fingerprint(spec, 'i')) }},{{ tieout._stage_end(spec, 'judged_decisions') }}

{% endif -%}
{{ tieout._clued_items(spec) }},

{{ tieout._decided_items(spec) }},{{ tieout._stage_end(spec, 'decided') }}

open_0 as (
    select
        {{ tieout._list(tieout._rule_inputs(spec)) }},
        {{ tieout._null_text() }} as _unsearched
    from decided
    where _outcome is null and _decision_action is null
),

{% for rule in spec.rules if 'false' not in rule.needs -%}
    {%- for round in range(3 if rule.pick and rule.within else 1) -%}
        {%- do steps.append('step_' ~ (steps | length + 1)) -%}
        {%- set before, after = 'open_' ~ (steps | length - 1), 'open_' ~ steps | length -%}
{{ tieout._rule_step(spec, rule, before, steps[-1]) }},{{ tieout._stage_end(spec, steps[-1]) }}

{{ after }} as (
    select
        {{ tieout._list(tieout._rule_inputs(spec) + doubts | map(attribute='column') | list) }},
        {%- if not (rule.pick or rule.offset or rule.all_but) %}
        {%- do doubts.append({'rule': rule, 'column': '_proposal_' ~ steps | length}) %}
        _candidates as {{ doubts[-1].column }},
        {%- endif %}
        {{ 'coalesce(_unsearched, case when _is_crowded then _rule end) as ' if rule.combine }}_unsearched
    from {{ steps[-1] }}
    where _match is null
),

{% endfor -%}
{% endfor -%}
{{ tieout._stage_end(spec, 'open_' ~ steps | length) -}}
{{ tieout._standing_doubts(spec, doubts, 'open_' ~ steps | length) }},

{{ tieout._match_outcomes(spec, steps) }}
{%- endmacro %}


{# One rule over the rows in the CTE `open`. It ends in the CTE `step`. #}
{% macro _rule_step(spec, rule, open, step) %}
    {% set macro = tieout._searched if rule.combine else tieout._offset if rule.offset else tieout._all_but
        if rule.all_but else tieout._paired %}
    {{ return(macro(spec, rule, open, step)) }}
{% endmacro %}


{# The columns that each rule hands to the next. #}
{% macro _rule_inputs(spec) %}
    {{ return(['_n', '_side', '_amount', '_day', '_business_day'] + spec.block
        + spec.columns | map(attribute='alias') | list + tieout._clue_columns(spec) + tieout._flag_columns(spec)) }}
{% endmacro %}


{# Every input row with its outcome, and a last row that records the call. #}
{% macro _match_outcomes(spec, steps) %}
    {%- set has_reference = tieout._any_is_there(spec.reference) -%}
    {%- set twins = ['_side', '_amount', '_day'] + spec.block + spec.columns | map(attribute='alias') | list
        + (['_number', '_own_name_1'] if spec.text else []) -%}
    {%- set same_reference = 'over (partition by '
        ~ (spec.block + spec.reference + ['sign(_amount)', '_is_twin']) | join(', ') ~ ')' -%}
    {%- set stored = ['_side', '_id', '_n', '_amount', '_date', '_known_on', '_decided_on',
        '_base_amount', '_file', '_row'] + spec.block + tieout._numbered_names('_show_', spec.show)
        + (['_text_1', '_more_text_1', '_raw_reference'] if spec.text else [])
        + (['_is_carried', '_was_twin'] if spec.carried else []) -%}
    {#- For suggestions, and for explaining why a row is open. -#}
    {%- set clues = tieout._rule_inputs(spec) | reject('in', stored) | list -%}
    {%- set judged = ['_outcome', '_reason', '_match', '_doubt', '_proposal', '_unsearched', '_is_twin', '_is_due',
        '_partner_id', '_partner_amount', '_fingerprint', '_decision_status'] -%}
    {%- set kept = stored + clues + ['_reason', '_proposal', '_unsearched', '_decision_status'] -%}
    {%- set fingerprint = tieout._row_fingerprint(spec, 't') -%}
    {%- set refused = ['_refusal', '_refused'] if spec.record.has_refusals else [] -%}
    {%- set no_refusal = tieout._each(tieout._null_text() ~ ' as @', refused) -%}
verdicts as (
    {%- for step in steps %}
    select
        _n,
        _rule,
        _match,
        {{ tieout._null_text() }} as _doubt,
        cast(null as bigint) as _proposal,
        {{ tieout._null_text() }} as _unsearched
    from {{ step }}
    where _match is not null
    union all
    {%- endfor %}
    select
        _n,
        null as _rule,
        null as _match,
        _doubt,
        _proposal,
        _unsearched
    from left_open
){{ tieout._heavy('verdicts') }},

ruled as (
    select
        d.*,
        coalesce(v._rule, d._decision_action) as _rule,
        coalesce(v._match, d._decision_match) as _match,
        v._doubt,
        v._proposal,
        v._unsearched
    from decided as d
    left join verdicts as v on d._n = v._n
),

twinned as (
    select
        *,
        (_outcome is null and _match is null) as _is_open,
        (
            _outcome is null and _match is null and ({{ has_reference }})
            and row_number() over (partition by _outcome, {{ twins | join(', ') }} order by _match nulls last, _n) > 1
            {{- '\n            or (_outcome is null and _match is null and _was_twin)' if spec.carried }}
        ) as _is_twin
    from ruled
),
{%- set rows = 'twinned' %}
{%- if spec.record.is_month and spec.date %}{{ tieout._stage_end(spec, rows) }}
{%- set rows = 'with_postings' %}

{{ tieout._with_postings(spec, kept) }},{{ tieout._stage_end(spec, rows) }}
{%- endif %}
{%- if refused %}

{{ tieout._without_refused(spec, rows, kept) }},
{%- set rows = 'without_refused' %}
{%- endif %}

partnered as (
    select
        *,
        (
            ({{ has_reference }}) and count(*) {{ same_reference }} = 2
            and min(_side) {{ same_reference }} <> max(_side) {{ same_reference }}
            and count(_doubt) {{ same_reference }} = 0
            and min(_amount) {{ same_reference }} <> max(_amount) {{ same_reference }}
        ) as _has_partner,
        {%- for side in ('left', 'right') %}
        max(case when _side = '{{ side }}' then {{ tieout._as_text('_id',
            spec.id_type) }} end) {{ same_reference }} as _{{ side }}_id,
        {%- endfor %}
        sum(_amount) {{ same_reference }} - _amount as _other_amount
    from {{ rows }}
    where _is_open
),

outcomes as (
    select
        {{ tieout._list(tieout._each('t.@', stored) + tieout._each('case when t._is_open then t.@ end as @', clues)) }},
        coalesce(t._outcome, case when t._is_open then 'open' else 'matched' end) as _outcome,
        case
            when t._outcome is not null then t._reason
            when not t._is_open then t._rule
            when t._doubt is not null then 'ambiguous'
            when t._is_twin then 'likely_duplicate'
            when p._has_partner and (abs(t._amount) > abs(p._other_amount)) = (t._side = 'left') then 'settled_short'
            when p._has_partner then 'settled_over'
            when not {{ spec.is_due }} then 'not_yet_due'
            else 'overdue'
        end as _reason,
        t._match,
        t._doubt,
        t._proposal,
        t._unsearched,
        t._is_twin,
        {{ spec.is_due }} as _is_due,
        case
            when p._has_partner and t._side = 'left' then p._right_id when p._has_partner then p._left_id
        end as _partner_id,
        {{ tieout._cast('case when p._has_partner then p._other_amount end', spec.amount_type) }} as _partner_amount,
        {{ fingerprint if spec.decisions else tieout._when('t._is_open', fingerprint) }} as _fingerprint,
        t._decision_status
    from {{ rows }} as t
    left join partnered as p on t._n = p._n
)

select
    {{ tieout._list([tieout._null_text() ~ ' as _inputs'] + stored + clues + judged + no_refusal, 1) }}
from outcomes
{%- if refused %}

union all

select
    {{ tieout._list(tieout._each('null as @', ['_inputs'] + stored + clues + judged) + refused, 1) }}
from refusals
{%- endif %}

union all

select
    {{ tieout._literal(tojson(spec.record)) }} {{ tieout._of_this_batch() }} as _inputs,
    {{ tieout._list(tieout._each('null as @', stored + clues + judged) + no_refusal, 1) }}
{%- endmacro %}


{% macro _any_is_there(values) %}
    {{ return(tieout._each('@ is not null', values) | join(' or ') or 'false') }}
{% endmacro %}
