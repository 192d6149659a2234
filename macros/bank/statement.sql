{% macro bank_reconciliation(matched=none, opening=none, closing=none) %}
    {%- set record = tieout._match_result('bank_reconciliation', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('bank_reconciliation', kwargs, ['opening', 'closing']) -%}
    {%- set balances = tieout._stated_balances(record, matched,
        {'opening': opening or {}, 'closing': closing or {}}) -%}
    {%- set account = ['_currency'] + record.by_aliases -%}
    {%- set whole = 'over (partition by ' ~ account | join(', ') ~ ')' -%}
    {%- set lines = tieout._bank_lines() -%}

with {{ tieout._reconciling_items(record, matched) }},

figures as (
    select {{ account | join(', ') }}, _line, _effect, 1 as _rows from reconciling
    union all
    select
        {{ account | join(', ') }},
        case when _side = 'left' then 'book_balance' else 'bank_balance' end as _line,
        case
            {%- for side, balance in balances.items() if not balance.adds_rows %}
            when _side = '{{ side }}' then 0
            {%- endfor %}
            when {{ '_is_carried' if record.carried else 'false' }} then 0
            else _amount
        end as _effect,
        1 as _rows
    from {{ matched }}
    where _outcome not in ('dropped', 'not_checked')
    {%- for side, balance in balances.items() if balance.basis == 'the running balance' and record.carried %}
    union all
    {#- A file that goes back into the closed month has its opening balance there. #}
    select
        {{ account | join(', ') }},
        '{{ 'book' if side == 'left' else 'bank' }}_balance' as _line,
        _amount as _effect,
        0 as _rows
    from {{ matched }}
    where _side = '{{ side }}' and _reason = 'closed_month'
    {%- endfor %}
    union all
    select {{ account | join(', ') }}, 'set_aside' as _line, _amount as _effect, 1 as _rows
    from {{ matched }}
    where _outcome not in ('matched', 'open', 'dropped', 'not_checked')
),

layout as (
    {%- for line, section in lines.items() %}
        {%- set balance = balances.get({'book_balance': 'left', 'bank_balance': 'right'}.get(line), {}) %}
    select
        {{ loop.index }} as _position,
        '{{ section }}' as _section,
        '{{ line }}' as _line,
        {{ tieout._typed_literal(balance.get('start', 0), record.total_type) }} as _start,
        {{ tieout._typed_literal(balance.get('basis'), 'text') }} as _basis
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
),

summed as (
    select
        {{ tieout._each('f.@', account) | join(', ') }},
        l._position,
        l._section,
        l._line,
        l._basis,
        l._start + coalesce(sum(case when f._line = l._line then f._effect end), 0) as _amount,
        coalesce(sum(case when f._line = l._line then f._rows end), 0) as _rows
    from (
        select {{ account | join(', ') }}, _line, sum(_effect) as _effect, sum(_rows) as _rows
        from figures
        group by {{ account | join(', ') }}, _line
    ) as f
    cross join layout as l
    group by {{ tieout._each('f.@', account) | join(', ') }}, l._position, l._section, l._line, l._basis, l._start
),

adjusted as (
    select
        *,
        sum(case when _section = 'bank' then _amount end) {{ whole }} as _bank,
        sum(case when _section = 'books' then _amount end) {{ whole }} as _books,
        sum(case when _line = 'set_aside' then _rows end) {{ whole }} as _set_aside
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
    _basis as basis,
    (_bank = _books and _set_aside = 0) as balances
from adjusted
{%- endmacro %}


{# In order, each with its section. #}
{% macro _bank_lines() %}
    {{ return(dict(
        {}.fromkeys(['bank_balance', 'deposits_in_transit', 'outstanding_payments', 'adjusted_bank_balance'], 'bank'),
        **dict({}.fromkeys(['book_balance', 'fees', 'interest', 'other_receipts', 'other_payments', 'differences',
            'duplicate_postings', 'adjusted_book_balance'], 'books'), unexplained='result', set_aside='memo')
    )) }}
{% endmacro %}


{# The CTE `reconciling`: each open row and each match with a difference, with its `_line` and its `_effect` on the
   balance that the line adjusts. #}
{% macro _reconciling_items(record, matched) %}
    {%- set kept = ['_side', '_id', '_date', '_currency'] + record.by_aliases
        + tieout._numbered_names('_show_', record.show) -%}
    {%- set texts = tieout._named(['_text_1', '_more_text_1', '_raw_reference'] if record.has_text
        else [tieout._null_text()] * 3, ['_text_1', '_more_text_1', '_raw_reference']) -%}
    {%- set name = '_own_name_1' if record.has_text else tieout._null_text() -%}
{{ tieout._members(record, matched) }},

reconciling as (
    select
        {{ tieout._list(kept + texts) }},
        case
            when _side = 'left' and _is_twin then 'duplicate_postings'
            when _side = 'left' and _amount > 0 then 'deposits_in_transit'
            when _side = 'left' then 'outstanding_payments'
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
        {{ tieout._list(kept + texts) }},
        'differences' as _line,
        _difference as _effect
    from members
    where _member = 1 and _difference <> 0
)
{%- endmacro %}


{# By side: the figure to `start` from, whether it `adds_rows` to that, and its `basis` in words. With no figure of its
   own, a side is taken to have opened at the other's, and the statement says so. #}
{% macro _stated_balances(record, matched, given) %}
    {% set figures, balances = {'opening': {}, 'closing': {}}, {} %}
    {% for name, sides in given.items() %}
        {% do tieout._check_options(name, sides, ['left', 'right']) %}
        {% for side, value in sides.items() if value is not none %}
            {% set digits = tieout._decimal_literal((value | string).lstrip('-')) %}
            {% do tieout._expect(digits and digits.partition('.')[2] | length <= record.amount_type.scale,
                name ~ '.' ~ side, value, 'an amount such as 1250.00') %}
            {% do figures[name].update({side: ('-' if (value | string).startswith('-') else '') ~ digits}) %}
        {% endfor %}
    {% endfor %}
    {% set carried = (record.carried or {}).get('balances', {}) %}
    {% for side in ('left', 'right') %}
        {% for source, basis, adds_rows in [
            (figures.closing, 'as given', false),
            (figures.opening, 'the given opening balance, plus the rows', true),
            (record.opening, 'the running balance', true),
            (carried, "the last month's balance, plus the rows", true),
        ] if source.get(side) is not none and side not in balances %}
            {% do balances.update({side: {'start': source[side], 'basis': basis, 'adds_rows': adds_rows}}) %}
        {% endfor %}
    {% endfor %}
    {% if balances and (record.by or tieout._varies('_currency', matched, "_outcome in ('matched', 'open')")) %}
        {% do tieout._fail('a balance is of one account in one currency, and ' ~ matched.identifier
            ~ ' may have several. Match each by itself.') %}
    {% endif %}
    {% for side, other in [('left', 'right'), ('right', 'left')] if side not in balances %}
        {% set known = balances.get(other, {}) %}
        {% do tieout._expect(known.get('adds_rows', true), 'closing.' ~ side, none,
            'given too, or else opening.' ~ side) %}
        {% do balances.update({side: {'start': known.get('start', 0), 'adds_rows': true,
            'basis': 'assumed: both sides opened at ' ~ known.get('start', 0)}}) %}
    {% endfor %}
    {{ return(balances) }}
{% endmacro %}


{% macro _statement_findings(statement) %}
    {% set ties = run_query('select balances from ' ~ statement ~ " where line = 'unexplained'").rows | map('first')
        | list %}
    {{ return(tieout._finding('untied', not ties or ties | reject | list, 'the statement does not tie')) }}
{% endmacro %}
