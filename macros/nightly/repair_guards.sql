{# Which confirmed breaks may be repaired, and why the others may not. #}

{% macro _plan_spec(breaks, given) %}
    {% set options, node = tieout._options('repair_plan', given), graph.nodes[tieout._owner(breaks)] %}
    {% set compared, relation = tieout._relation_of(node), tieout._relation_of(breaks) %}
    {% set spec = tieout._spec_of(compared, node) %}
    {% do return(none) if spec is none or not tieout._is_built(relation) %}
    {% set batch, target = tieout._judged_batch(compared), 'right' if options.truth == 'left' else 'left' %}
    {% set limit = tieout._delete_limit(options) %}
    {% if flags.WHICH in ('run', 'build', 'retry')
        and tieout._value_of('select max(_run_id) from ' ~ relation) not in (none, batch.run_id) %}
        {% do tieout._fail(breaks.name ~ ' is from an earlier build of ' ~ node.name ~ '. Build it again.') %}
    {% elif flags.WHICH in ('run', 'build') and tieout._is_unsound(batch) %}
        {% do tieout._fail(node.name
            ~ ' failed conservation or is stale, so nothing can be planned from it. Build it again.') %}
    {% endif %}
    {{ return({'spec': spec, 'batch': batch, 'compared': compared, 'breaks': relation, 'truth': options.truth,
        'target': target, 'limit': limit,
        'target_rows': tieout._rows_but(batch.counts[target], ['dropped', 'not_checked']),
        'unseen': tieout._unseen_rejects(node).rows or tieout._unread_parts(node)}) }}
{% endmacro %}


{% macro _delete_limit(options) %}
    {{ return(tieout._limit('max_deletes', options.max_deletes, '5%')) }}
{% endmacro %}


{% macro _plan_spec_of(plan) %}
    {{ return(tieout._plan_spec(tieout._made_from(plan, 'breaks'), tieout._meta_of(plan).options)) }}
{% endmacro %}


{# Ends in the CTE `decided`: each confirmed break, its `_action`, the reason it is `_withheld`, and its stored rows. #}
{% macro _candidates(plan) %}
    {%- set spec, truth, target = plan.spec, plan.truth, plan.target -%}
    {%- set ids = tieout._numbered_names('_id_', spec.key) -%}
    {%- set row_ids = tieout._as_numbered('_id_', tieout._key_ids(spec, tieout._kept_keys(spec))) -%}
    {%- set names = tieout._each('b.@', tieout._identifiers(tieout._names_of(spec.key))) -%}
    {%- set break_ids = tieout._key_ids(spec, names) -%}
    {#- A dropped row may be the missing partner. And duplicates='pair' gives outcomes to keys that no write can single
        out. -#}
unsafe_rows as (
    select
        {{ row_ids }},
        'dropped' as _why
    from {{ plan.compared }}
    where 'dropped' in (_left_outcome, _right_outcome)
    {%- for side in ('left', 'right') if spec.duplicates == 'pair' %}
    union all
    select
        {{ tieout._as_numbered('_id_', tieout._input_ids(spec, side)) }},
        'duplicate_key' as _why
    from {{ tieout._recorded_relation(spec[side].record, plan.compared) }}
    group by {{ tieout._input_ids(spec, side) | join(', ') }}
    having count(*) > 1
    {%- endfor %}
),

unsafe_keys as (
    select
        {{ tieout._list(ids) }},
        max(_why) as _why
    from unsafe_rows
    group by {{ ids | join(', ') }}
),

exceptions as (
    select
        *,
        {{ row_ids }}
    from {{ plan.compared }}
    where coalesce(_left_outcome, _right_outcome) in ('left_only', 'right_only', 'different', 'failed_check')
),

candidates as (
    select
        e.*,
        {%- for key, name in zip(tieout._kept_keys(spec, [target, truth], 'e'), names) %}
        coalesce({{ key }}, {{ name }}) as _key_{{ loop.index }},
        {%- endfor %}
        b.outcome,
        b._open_fields,
        case b.outcome
            when '{{ truth }}_only' then 'insert'
            when '{{ target }}_only' then 'delete'
            when 'different' then 'update'
            when 'failed_check' then 'reprocess'
        end as _action,
        case
            when {{ 'true' if plan.batch.standing != 'counted' else 'false' }} then '{{ plan.batch.standing }}'
            when b.outcome in ('duplicate_key', 'held', 'rejected') then b.outcome
            when b._open_fields is null then 'not_seen'
            when u._why = 'duplicate_key' or (u._why = 'dropped' and b.outcome like '%only') then u._why
            when b.likely_rename then 'likely_rename'
            when {{ 'true' if plan.unseen else 'false' }} then 'rejected_above'
        end as _obstacle
    from {{ plan.breaks }} as b
    left join unsafe_keys as u on {{ tieout._meets_ids_of('u', break_ids) }}
    left join exceptions as e
        on
            {{ tieout._meets_ids_of('e', break_ids) }}
            and b.outcome = coalesce(e._left_outcome, e._right_outcome)
            and (u._why is distinct from 'duplicate_key')
    where b.status = 'confirmed'
),

decided as (
    select
        *,
        case
            when _obstacle is not null then _obstacle
            {%- for action, side, reason in tieout._unread_key_guards(truth, target) %}
            when _action = '{{ action }}' and ({{ tieout._unread_keys(spec, plan.compared, side) }}) > 0
                then '{{ reason }}'
            {%- endfor %}
            when _action = 'delete' and (
                select count(*) from candidates as d
                where d._action = 'delete' and d._obstacle is null
            ) > {{ tieout._rows_allowed(plan.limit, plan.target_rows) }} then 'too_many_deletes'
        end as _withheld
    from candidates
)
{%- endmacro %}


{# A row with no readable key may be the one that seems to be missing. Each entry is the action that this rules out, the
   side of that row, and the reason. #}
{% macro _unread_key_guards(truth, target) %}
    {{ return([('delete', truth, 'unread_key_in_truth'), ('insert', target, 'unread_key_in_target')]) }}
{% endmacro %}


{% macro _unread_keys(spec, compared, side) %}
    {%- set missing = tieout._each('c.@ is null', tieout._map(tieout._stored, spec.key, side)) -%}
    select count(*) as _rows from {{ compared }} as c
    where c._{{ side }}_outcome in ('rejected', 'null_key') and ({{ missing | join(' or ') }})
{%- endmacro %}


{% macro _explanations(plan) %}
    {% set truth, target = plan.spec[plan.truth].name, plan.spec[plan.target].name %}
    {{ return({
        'refused': 'the batch is refused',
        'late': 'the batch is older than the latest',
        'stuck': 'the exports are those of an earlier batch',
        'duplicate_key': 'the key repeats',
        'held': 'a row with the key was rejected',
        'rejected': 'a row with the key was rejected',
        'rejected_above': 'a rejected line never reached the comparison, and may belong to this row',
        'not_seen': 'this batch did not check the row, or it changed after the cut-off',
        'dropped': 'a rule dropped a row with the key',
        'likely_rename': 'the other side has the same content under another key',
        'unread_key_in_truth': truth ~ ' has a row with no readable key, which may be this one',
        'unread_key_in_target': target ~ ' has a row with no readable key, which may be this one',
        'too_many_deletes': 'there are more deletes than max_deletes allows (' ~ plan.limit.shown ~ ', with '
            ~ plan.target_rows ~ ' rows checked in ' ~ target ~ ')',
    }) }}
{% endmacro %}


{% macro _plan_notes(plan) %}
    {% if plan.batch.standing == 'refused' %}
        {{ return(['nothing is planned, because ' ~ tieout._refusal_note(plan.batch)]) }}
    {% endif %}
    {% set query %}
        with {{ tieout._candidates(plan) }}
        select coalesce(_action, 'repair'), _withheld, count(*) from decided
        where _withheld is not null group by 1, 2 order by 1, 2
    {% endset %}
    {% set notes = [] %}
    {% for action, reason, count in run_query(query).rows %}
        {% do notes.append(count | int ~ ' ' ~ action ~ (' is' if count == 1 else 's are') ~ ' withheld, because '
            ~ tieout._explanations(plan)[reason] ~ '.') %}
    {% endfor %}
    {{ return(notes) }}
{% endmacro %}
