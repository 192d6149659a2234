{# Ends in the CTE `judged_decisions`: each of `dated_rows` with its item. A decision applies whole or not at all. #}
{% macro _judged_decisions(record, decisions, items, is_usable, fingerprint) %}
    {%- set money, whole = {'type': record.amount_type}, 'over (partition by _decision)' -%}
    {%- set whole_of_d = 'over (partition by d._decision)' -%}
    {%- set is_numbered = tieout._is_numbered(record, 'i') -%}
{{ tieout._named_rows(record, decisions) }},

known_rows as (
    select
        i._n,
        i._side,
        {{ tieout._exact_text(tieout._as_text('i._id', record.id_type)) }} as _row_id,
        i._amount,
        {{ tieout._as_one_key(record.block) }} as _block,
        {{ fingerprint }} as _content,
        ({{ is_numbered }}{{ ' or i._is_carried' if record.carried }}) as _may_move,
        {{ tieout._when(is_numbered ~ ' and not i._is_carried' if record.carried else 'false', 'i._date') }} as _new_on,
        not coalesce({{ is_usable }}, false) as _is_later
    from {{ items }} as i
    where {{ is_usable }}{{ " or i._reason = 'after_as_of'" if record.is_month }}
){{ tieout._heavy('known_rows') }},

movable_rows as (
    select
        *,
        row_number() over (partition by _side, _content order by _n) as _copy
    from known_rows
    where _may_move
),

{# A row of a later month that has taken the number of one in the closed month is not that row. -#}
located_rows as (
    select
        d.*,
        {%- for name in ('_n', '_amount', '_block', '_content', '_is_later') %}
        case when c._n is null or i._content = c._content then i.{{ name }} else c.{{ name }} end as {{ name }},
        {%- endfor %}
        (c._n is not null) as _may_move,
        (c._n is null or coalesce(i._content = c._content, false)) as _is_in_place
    from dated_rows as d
    left join known_rows as i
        on
            d._side = i._side and d._named_id = i._row_id
            and not coalesce(i._new_on > coalesce(d._made_for, d._decided_on), false)
    left join movable_rows as c on d._side = c._side and d._named_fingerprint = c._content and c._copy = 1
),

found_rows as (
    select
        *,
        row_number() over (partition by _decision, _side, _named_id order by _is_later, _decided_on) as _mention,
        case
            when _counts_from > {{ tieout._typed_literal(record.as_of, 'date') }} or _is_later then '0 after_as_of'
            when _n is null then '1 row_gone'
            when
                {{ tieout._as_typed_by_hand(money, '_named_amount') }} <> {{
                    tieout._as_typed_by_hand(money, tieout._as_text('_amount', record.amount_type)) }}
                or _named_fingerprint <> _content
                then '2 row_changed'
            when _why is null or coalesce(lower(_prepared_by) = lower(_approved_by), true) then '3 not_approved'
        end as _fault
    from located_rows
),

weighed_decisions as (
    select
        *,
        case
            when min(_fault) {{ whole }} is not null then substr(min(_fault) {{ whole }}, 3)
            when min(_action) {{ whole }} <> max(_action) {{ whole }} then 'conflict'
            when not _is_claim then null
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

{{ tieout._seated_decisions() }},

claimed_rows as (
    select
        *,
        count(case when _flaw is null and _is_claim then 1 end) over (partition by _seat) as _claims
    from seated_decisions
),

judged_decisions as (
    select
        d._decision,
        d._label,
        d._action,
        d._is_claim,
        d._side,
        d._named_amount,
        d._amount,
        d._content,
        d._why,
        d._prepared_by,
        d._approved_by,
        d._decided_on,
        d._counts_from,
        d._seat as _n,
        coalesce(i._row_id, d._named_id) as _row_id,
        min(d._seat) {{ whole_of_d }} as _first,
        case
            {%- if record.carried %}
            when d._flaw = 'row_gone' and d._counts_from <= {{ tieout._typed_literal(record.carried.as_of, 'date') }}
                then 'closed_month'
            {%- endif %}
            when d._flaw is not null then d._flaw
            when count(d._seat) {{ whole_of_d }} < count(*) {{ whole_of_d }} then 'row_gone'
            when d._is_claim and max(d._claims) {{ whole_of_d }} > 1 then 'conflict'
            else 'applied'
        end as _status
    from claimed_rows as d
    left join known_rows as i on d._seat = i._n
)
{%- endmacro %}


{% macro _is_numbered(record, alias) -%}
    {{ alias ~ '._side in (' ~ tieout._literals(record.numbered) ~ ')' if record.numbered else 'false' }}
{%- endmacro %}
