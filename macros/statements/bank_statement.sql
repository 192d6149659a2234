{# With a balance that nobody has stated, there is no statement, and it has no rows. #}
{% macro bank_reconciliation(matched=none, opening=none, closing=none) %}
    {%- do tieout._configure('bank_reconciliation') -%}
    {%- do tieout._options('bank_reconciliation', kwargs) if execute -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
    {%- set balances = tieout._closing_balances(record, matched, {'opening': opening, 'closing': closing}) -%}
    {%- set bank, books = balances.get('right', {}), balances.get('left', {}) -%}
    {%- set account = (['_currency'] + record.by_aliases) | join(', ') -%}
    {%- set whole = 'over (partition by ' ~ account ~ ')' -%}
    {%- set bank_figure, book_figure = tieout._map(tieout._typed_literal,
        [bank.get('figure', 0), books.get('figure', 0)], record.total_type) -%}

with {{ tieout._reconciling_items(record, matched) }},

layout (place, part, line) as (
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
    select {{ account }}, _line as line, _effect as amount from reconciling
    union all
    select {{ account }}, case when _side = 'left' then 'book_balance' else 'bank_balance' end, 0 from {{ matched }}
    where _outcome not in ('dropped', 'not_checked')
    union all
    select {{ account }}, 'set_aside', _amount from {{ matched }}
    where _outcome not in ('matched', 'open', 'dropped', 'not_checked')
),

{{ tieout._line_sums('figures', account) }},

adjusted as (
    select
        *,
        {{ bank_figure }} + coalesce(sum(case when part = 'bank' then amount end) {{ whole }}, 0) as _bank,
        {{ book_figure }} + coalesce(sum(case when part = 'books' then amount end) {{ whole }}, 0) as _books,
        count(case when line = 'set_aside' then row_count end) {{ whole }} as _set_aside
    from sums
)

select
    {{ tieout._list(record.by_items + ['_currency as currency'], 1) }},
    {{ tieout._typed_literal(record.as_of, 'date') }} as as_of,
    place as {{ tieout._identifier('position') }},
    part as section,
    line,
    cast(case line
        when 'bank_balance' then {{ bank_figure }}
        when 'book_balance' then {{ book_figure }}
        when 'adjusted_bank_balance' then _bank
        when 'adjusted_book_balance' then _books
        when 'unexplained' then _bank - _books
        else coalesce(amount, 0)
    end as {{ tieout._type_sql(record.total_type) }}) as amount,
    cast(coalesce(row_count, 0) as bigint) as row_count,
    case line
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
            {%- if record.has_text %}
            when _own_name_1 = 'bankfees' then 'fees'
            when _own_name_1 = 'bankinterest' then 'interest'
            {%- endif %}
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
