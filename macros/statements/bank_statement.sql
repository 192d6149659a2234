{# With a balance that nobody has stated, there is no statement, and it has no rows. #}
{% macro bank_reconciliation(matched=none, opening=none, closing=none) %}
    {%- do tieout._configure('bank_reconciliation') -%}
    {%- do tieout._options('bank_reconciliation', kwargs) if execute -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
    {%- set balances = tieout._closing_balances(record, matched, {'opening': opening, 'closing': closing}) -%}
    {%- set bank, books = balances.get('right', {}), balances.get('left', {}) -%}
    {%- set account = (['_currency'] + record.by_aliases) | join(', ') -%}

with {{ tieout._reconciling_items(record, matched) }},

layout (_position, _section, _line) as (
    values
    (1, 'bank', 'bank_balance'),
    (2, 'bank', 'deposits_in_transit'),
    (3, 'bank', 'outstanding_payments'),
    (4, 'bank', 'adjusted_bank_balance'),
    (5, 'books', 'book_balance'),
    (6, 'books', 'fees'),
    (7, 'books', 'interest'),
    (8, 'books', 'other_receipts'),
    (9, 'books', 'other_payments'),
    (10, 'books', 'differences'),
    (11, 'books', 'duplicate_postings'),
    (12, 'books', 'adjusted_book_balance'),
    (13, 'result', 'unexplained'),
    (14, 'memo', 'set_aside')
),

figures as (
    select {{ account }}, _line as _of_line, _effect from reconciling
    union all
    select {{ account }}, case when _side = 'left' then 'book_balance' else 'bank_balance' end, 0 from {{ matched }}
    where _outcome not in ('dropped', 'not_checked')
    union all
    select {{ account }}, 'set_aside', _amount from {{ matched }}
    where _outcome not in ('matched', 'open', 'dropped', 'not_checked')
),

summed as (
    select
        {{ account }},
        _position,
        _section,
        _line,
        case _line
            when 'bank_balance' then {{ tieout._typed_literal(bank.get('figure', 0), record.total_type) }}
            when 'book_balance' then {{ tieout._typed_literal(books.get('figure', 0), record.total_type) }}
            else 0
        end + coalesce(sum(case when _of_line = _line then _effect end), 0) as _amount,
        coalesce(sum(case when _of_line = _line then _count end), 0) as _rows
    from (
        select {{ account }}, _of_line, sum(_effect) as _effect, count(*) as _count from figures
        group by {{ account }}, _of_line
    ) as by_line
    cross join layout
    group by {{ account }}, _position, _section, _line
),

adjusted as (
    select
        *,
        sum(case when _section = 'bank' then _amount end) over (partition by {{ account }}) as _bank,
        sum(case when _section = 'books' then _amount end) over (partition by {{ account }}) as _books,
        sum(case when _line = 'set_aside' then _rows end) over (partition by {{ account }}) as _set_aside
    from summed
)

select
    {{ tieout._list(record.by_items + ['_currency as currency'], 1) }},
    {{ tieout._typed_literal(record.as_of, 'date') }} as as_of,
    _position as {{ tieout._identifier('position') }},
    _section as section,
    _line as line,
    {{ tieout._cast(tieout._case([("_line = 'adjusted_bank_balance'", '_bank'),
        ("_line = 'adjusted_book_balance'", '_books'), ("_line = 'unexplained'", '_bank - _books')], '_amount', 1),
        record.total_type) }} as amount,
    cast(_rows as bigint) as row_count,
    case _line
        when 'bank_balance' then {{ tieout._typed_literal(bank.get('basis'), 'text') }}
        when 'book_balance' then {{ tieout._typed_literal(books.get('basis'), 'text') }}
    end as basis,
    {{ 'false' if bank.is_contradicted or books.is_contradicted
        else '(_bank = _books and _set_aside = 0)' }} as balances
from adjusted
{{- '\nwhere false' if not (bank and books) }}
    {%- endcall -%}
{%- endmacro %}


{# The CTE `reconciling`: each open row and each match with a difference, with its `_line` and its `_effect` on the
   balance that the line adjusts. #}
{% macro _reconciling_items(record, matched) %}
    {%- set kept = ['_side', '_id', '_date', '_currency'] + record.by_aliases
        + tieout._numbered_names('_show_', record.show)
        + tieout._each('@' if record.has_text else tieout._null_text() ~ ' as @', tieout._row_texts()) -%}
    {%- set name = '_own_name_1' if record.has_text else tieout._null_text() -%}
{{ tieout._members(record, matched) }},

reconciling as (
    select
        {{ tieout._list(kept) }},
        case
            when _side = 'left' and _is_twin then 'duplicate_postings'
            when _side = 'left' and _amount > 0 then 'deposits_in_transit'
            when _side = 'left' then 'outstanding_payments'
            {%- if record.carried %}
            when {{ tieout._is_carried_difference() }} then 'differences'
            {%- endif %}
            when {{ name }} = 'bankfees' then 'fees'
            when {{ name }} = 'bankinterest' then 'interest'
            when _amount > 0 then 'other_receipts'
            else 'other_payments'
        end as _line,
        case when _side = 'left' and _is_twin then -_amount else _amount end as _effect
    from {{ matched }}
    where _outcome = 'open'
    union all
    select
        {{ tieout._list(kept) }},
        'differences' as _line,
        _difference as _effect
    from members
    where _member = 1 and _difference <> 0
)
{%- endmacro %}
