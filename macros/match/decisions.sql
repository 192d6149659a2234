{% macro _decision_seed(seed, name) %}
    {% set found = tieout._decisions('decisions', seed, name, ['action', 'left_id', 'left_amount',
        'right_id', 'right_amount', 'reason', 'prepared_by', 'approved_by', 'decided_on'],
        ['decision', 'left_fingerprint', 'right_fingerprint']) %}
    {% for name in ('decision', 'left_id', 'right_id', 'reason', 'prepared_by', 'approved_by') if found %}
        {% do found.texts.update({name: tieout._as_before_seed(found.texts[name], found.columns)}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The seed of manual matches, write-offs and forced unmatches, checked; none if it has no row for this model. #}
{% macro _match_decisions(spec, seed) %}
    {% set decisions = tieout._decision_seed(seed, tieout._name_of(model)) %}
    {% if not decisions or not decisions.rows %}
        {{ return(none) }}
    {% endif %}
    {% for row in decisions.rows %}
        {% set place = seed.identifier ~ ', in the row for ' ~ (row.left_id or row.right_id) ~ ', ' %}
        {% do tieout._expect(row.action in ('manual_match', 'write_off', 'unmatch'), place ~ 'action', row.action,
            'manual_match, write_off or unmatch') %}
        {% do tieout._expect(row.left_id or row.right_id, place ~ 'left_id', none, 'given, unless right_id is') %}
        {% do tieout._moment(place ~ 'decided_on', row.decided_on) %}
        {% for side in ('left', 'right') if row[side ~ '_id'] %}
            {% do tieout._expect(modules.re.fullmatch('-?\\d+(\\.\\d+)?', row[side ~ '_amount'] or ''),
                place ~ side ~ '_amount', row[side ~ '_amount'], "the row's amount, by which a later change shows") %}
        {% endfor %}
    {% endfor %}
    {% do tieout._check_spelling(decisions, ['left_id', 'right_id'] if spec.id_type.family == 'text' else []) %}
    {{ return(decisions) }}
{% endmacro %}


{# Ends in the CTE `decided`: the items, each with the decision that applies to it. #}
{% macro _decided_items(spec) %}
    {%- if spec.decisions -%}
{{ tieout._judged_decisions(spec, spec.decisions, 'items', 'i._outcome is null', tieout._row_fingerprint(spec, 'i')) }},

decided_rows as (
    select
        _n,
        min(case when _status = 'applied' then _action end) as _action,
        min(case when _status = 'applied' and _action <> 'unmatch' then _first end) as _match,
        coalesce(min(nullif(_status, 'after_as_of')), 'after_as_of') as _status,
        max(case when _status = 'applied' and _action <> 'unmatch' then _decided_on end) as _decided_on
    from judged_decisions
    group by _n
),

{% endif -%}
decided as (
    select
        i.*,
        {{ tieout._list(tieout._named(
            ['d._action', 'd._match', 'd._status', 'd._decided_on'] if spec.decisions
                else [tieout._null_text(), 'cast(null as bigint)', tieout._null_text(), 'cast(null as date)'],
            ['_decision_action', '_decision_match', '_decision_status', '_decided_on'])) }}
    from clued as i
    {%- if spec.decisions %}
    left join decided_rows as d on i._n = d._n
    {%- endif %}
)
{%- endmacro %}


{# One row for each decision and row that it names. A decision applies whole or not at all. #}
{% macro _judged_decisions(spec, decisions, items, is_usable, fingerprint) %}
    {%- set texts = decisions.texts -%}
    {%- set line = tieout._one_text([texts.action, texts.left_id, texts.right_id]) -%}
    {%- set money = {'type': spec.amount_type} -%}
    {%- set whole = 'over (partition by _decision)' -%}
named_rows as (
    {%- for side in ('left', 'right') %}
    select
        coalesce({{ texts.decision }}, {{ line }}) as _decision,
        {{ texts.decision }} as _label,
        {{ texts.action }} as _action,
        '{{ side }}' as _side,
        {{ tieout._exact(texts[side ~ '_id'], tieout._type('text')) }} as _named_id,
        {{ texts[side ~ '_amount'] }} as _named_amount,
        {{ texts[side ~ '_fingerprint'] }} as _named_fingerprint,
        nullif(trim({{ texts.reason }}), '') as _why,
        nullif(trim({{ texts.prepared_by }}), '') as _prepared_by,
        nullif(trim({{ texts.approved_by }}), '') as _approved_by,
        {{ tieout._cast('substr(' ~ texts.decided_on ~ ', 1, 10)', 'date') }} as _decided_on
    from {{ decisions.relation }}
    where {{ decisions.own }} and {{ texts[side ~ '_id'] }} is not null
    {%- if loop.first %}
    union distinct
    {%- endif %}
    {%- endfor %}
),

dated_rows as (
    select
        *,
        max(_decided_on) {{ whole }} as _completed_on
    from named_rows
),

found_rows as (
    select
        d.*,
        i._n,
        i._amount,
        {{ tieout._one_text(tieout._block_texts(spec, 'i')) }} as _block,
        row_number() over (partition by d._decision, d._side, d._named_id order by d._decided_on) as _mention,
        case
            when d._completed_on > {{ tieout._typed_literal(spec.as_of, 'date') }} then '0 after_as_of'
            when i._n is null then '1 row_gone'
            when
                {{ tieout._as_typed_by_hand(money, 'd._named_amount') }} <> {{
                    tieout._as_typed_by_hand(money, tieout._as_text('i._amount', spec.amount_type)) }}
                or d._named_fingerprint <> {{ fingerprint }}
                then '2 row_changed'
            when d._why is null or coalesce(lower(d._prepared_by) = lower(d._approved_by), true) then '3 not_approved'
        end as _fault
    from dated_rows as d
    left join {{ items }} as i
        on d._side = i._side and d._named_id = {{ tieout._exact(tieout._as_text('i._id', spec.id_type),
            tieout._type('text')) }} and {{ is_usable }}
),

weighed_decisions as (
    select
        *,
        min(_n) {{ whole }} as _first,
        case
            when min(_fault) {{ whole }} is not null then substr(min(_fault) {{ whole }}, 3)
            when min(_action) {{ whole }} <> max(_action) {{ whole }} then 'conflict'
            when _action = 'unmatch' then null
            when min(_block) {{ whole }} <> max(_block) {{ whole }} then 'unbalanced'
            when
                _action = 'manual_match'
                and sum(
                    case when _mention > 1 then 0 when _side = 'left' then _amount else -_amount end
                ) {{ whole }} <> 0
                then 'unbalanced'
        end as _flaw
    from found_rows
),

claimed_rows as (
    select
        *,
        count(case when _flaw is null and _action <> 'unmatch' then 1 end) over (
            partition by _side, _named_id
        ) as _claims
    from weighed_decisions
    where _mention = 1
),

judged_decisions as (
    select
        *,
        coalesce(
            _flaw, case when _action <> 'unmatch' and max(_claims) {{ whole }} > 1 then 'conflict' else 'applied' end
        ) as _status
    from claimed_rows
)
{%- endmacro %}


{% macro _block_texts(spec, alias) %}
    {% set texts = [] %}
    {% for name in spec.block %}
        {% do texts.append(tieout._cast(alias ~ '.' ~ name, 'text')) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}
