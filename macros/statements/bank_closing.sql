{# A month as it ends, for the next to start from. #}
{% macro closing(statement=none) %}
    {%- do tieout._configure('closing') -%}
    {%- call(record) tieout._when_built(tieout._match_behind, statement) -%}
    {%- set matched, id = record.relation, tieout._as_text('_id', record.id_type) -%}
    {%- set texts = tieout._row_texts() + tieout._numbered_names('_show_', record.show) -%}
    {%- set content = (['_side', '_date', '_amount'] + tieout._row_texts()) | join(', ') -%}
    {%- set is_difference = tieout._is_carried_difference() if record.carried else 'false' -%}
    {%- set start = tieout._typed_literal(tieout._first_day(record), 'date') -%}
    {%- set is_listed = "_reason = 'closed_month'" if record.carried else "_outcome in ('matched', 'open')" -%}

with {{ tieout._members(record, matched) }},

closed as (
    select
        _side,
        {{ id }} as _id,
        case
            when _outcome <> 'open' then 'matched'
            when {{ is_difference }} then 'difference'
            when _is_twin then 'duplicate'
            else 'open'
        end as _status,
        _date,
        _amount,
        _currency,
        {{ tieout._list(texts) }}
    {%- if record.carried %}
    {#- An export of the year to date will have the older months' rows again. Those carried are here already. #}
    from (
        select
            m.*,
            row_number() over (partition by {{ content }}, _reason order by _n)
            > count(case when _is_carried and not {{ is_difference }} then 1 end) over (partition by {{ content }})
                as _is_another
        from {{ matched }} as m
    ) as counted
    where
        _outcome = 'open' or (_reason = 'closed_month' and _is_another)
        or (_outcome = 'matched' and not {{ is_difference }} and not {{ tieout._is_opening_difference() }})
    {%- else %}
    from {{ matched }}
    where _outcome in ('matched', 'open')
    {%- endif %}
    union all
    {#- Until it is booked, a match's difference is something that only the bank has. #}
    select
        'right' as _side,
        {{ id }} || ' difference' as _id,
        'difference' as _status,
        _date,
        _difference as _amount,
        _currency,
        {{ tieout._list(texts) }}
    from members
    where _member = 1 and _difference <> 0
    {%- if record.has_refusals %}
    union all
    select
        {{ tieout._split_part('_refused', ' ', 1) }} as _side,
        _refusal as _id,
        'refused' as _status,
        {%- for name in ['_date', '_amount', '_currency'] + texts %}
        {{ '_refused' if name == '_raw_reference' else 'null' }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ matched }}
    where _refusal in (
        select _refusal from {{ matched }}
        where _refused in (
            select {{ tieout._member_name(record, 'o', id, 'o._fingerprint') }} from {{ matched }} as o
            where _outcome = 'open' and _side = 'right'
        )
    )
    {%- endif %}
    union all
    select
        case when line = 'book_balance' then 'left' else 'right' end as _side,
        line as _id,
        'balance' as _status,
        as_of as _date,
        amount as _amount,
        currency as _currency,
        {{ tieout._list(tieout._each('null as @', texts)) }}
    from {{ statement }}
    where line in ('book_balance', 'bank_balance')
    union all
    {#- From this day on, it has each of the side's rows. #}
    select
        _side,
        'first day' as _id,
        'first day' as _status,
        min(case when _date < {{ start }} and {{ is_listed }} then _date else {{ start }} end) as _date,
        {{ tieout._list(tieout._each('null as @', ['_amount', '_currency'] + texts)) }}
    from {{ matched }}
    where _side is not null
    group by _side
)

select
    {{ tieout._typed_literal(record.as_of, 'date') }} as as_of,
    _side as side,
    _id as id,
    _status as status,
    _date as {{ tieout._identifier('date') }},
    {{ tieout._cast('_amount', record.amount_type) }} as amount,
    _currency as currency,
    {{ tieout._list(tieout._named(texts, ['_text', '_more_text', '_reference']
        + tieout._identifiers(record.show)), 1) }}
from closed
    {%- endcall -%}
{%- endmacro %}


{% macro _match_behind(statement) %}
    {% set node = tieout._made_from(tieout._parent_of_kind(statement, 'bank_reconciliation'), 'match') %}
    {% set matched = tieout._relation_of(node) %}
    {% set record = tieout._match_record(matched, node) %}
    {% do tieout._expect(record.has_text and not record.by, 'the match', node.name, 'given a text, and no by')
        if record %}
    {{ return(record and dict(record, relation=matched)) }}
{% endmacro %}
