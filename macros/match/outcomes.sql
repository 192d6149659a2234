{# Ends in the CTE `twinned`: each item with what the steps made of it, and whether it is open and repeats another. #}
{% macro _ruled_items(spec) %}
    {%- set twins = ['_outcome', '_side', '_amount', '_day'] + spec.block + spec.columns | map(attribute='alias') | list
        + (['_number', '_own_name_1'] if spec.text else []) -%}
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
            _outcome is null and _match is null and (
                {{ '_was_twin or ' if spec.carried }}({{ tieout._any_is_there(spec.reference) }})
                and row_number() over (partition by {{ twins | join(', ') }} order by _match nulls last, _n) > 1
            )
        ) as _is_twin
    from ruled
)
{%- endmacro %}


{# From `twinned` to the end: every input row with its outcome, and a last row that records the call. An open row keeps
   its `clues`, for suggestions and for explaining why it is open. #}
{% macro _match_outcomes(spec) %}
    {%- set stored = ['_side', '_id', '_n', '_amount', '_date', '_known_on', '_decided_on', '_base_amount', '_file',
        '_row'] + spec.block + tieout._numbered_names('_show_', spec.show)
        + (tieout._row_texts() if spec.text else []) + (['_is_carried', '_was_twin'] if spec.carried else []) -%}
    {%- set clues = spec.rule_inputs | reject('in', stored) | list -%}
    {%- set kept = stored + clues + ['_reason', '_proposal', '_unsearched', '_decision_status'] -%}
    {%- set columns = stored + clues + ['_outcome', '_reason', '_match', '_doubt', '_proposal', '_unsearched',
        '_is_twin', '_is_due', '_partner_id', '_partner_amount', '_fingerprint', '_decision_status'] -%}
    {%- set refused = ['_refusal', '_refused'] if spec.record.has_refusals else [] -%}
    {%- set no_refusal = tieout._each(tieout._null_text() ~ ' as @', refused) -%}
    {%- set alike = 'over (partition by {}, sign(_amount), _is_twin)'.format(
        (spec.block + spec.reference) | join(', ')) -%}
    {%- set fingerprint = tieout._row_fingerprint(spec, 't') -%}
    {%- set rows = 'twinned' -%}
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
        _n,
        (
            ({{ tieout._any_is_there(spec.reference) }}) and count(*) {{ alike }} = 2
            and min(_side) {{ alike }} <> max(_side) {{ alike }}
            and count(_doubt) {{ alike }} = 0
            and min(_amount) {{ alike }} <> max(_amount) {{ alike }}
        ) as _has_partner,
        {{ tieout._of_other_side('max', tieout._as_text('_id', spec.id_type), alike) }} as _partner_id,
        sum(_amount) {{ alike }} - _amount as _other_amount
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
            when (abs(t._amount) > abs(p._other_amount)) = (t._side = 'left') then 'settled_short'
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
        p._partner_id,
        {{ tieout._cast('p._other_amount', spec.amount_type) }} as _partner_amount,
        {{ fingerprint if spec.decisions else tieout._when('t._is_open', fingerprint) }} as _fingerprint,
        t._decision_status
    from {{ rows }} as t
    left join partnered as p on t._n = p._n and p._has_partner
)

select
    {{ tieout._list([tieout._null_text() ~ ' as _inputs'] + columns + no_refusal, 1) }}
from outcomes
{%- if refused %}

union all

select
    {{ tieout._list(tieout._each('null as @', ['_inputs'] + columns) + refused, 1) }}
from refusals
{%- endif %}

union all

select
    {{ tieout._literal(tojson(spec.record)) }} {{ tieout._of_this_batch() }} as _inputs,
    {{ tieout._list(tieout._each('null as @', columns) + no_refusal, 1) }}
{%- endmacro %}
