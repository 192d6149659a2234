{# With a balance that nobody has stated, there is no statement, and it has no rows. #}
{% macro bank_reconciliation(matched=none, opening=none, closing=none) %}
    {%- set record = tieout._match_result('bank_reconciliation', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('bank_reconciliation', kwargs, ['opening', 'closing']) -%}
    {%- set balances = tieout._closing_balances(record, matched, {'opening': opening, 'closing': closing}) -%}
    {%- set is_contradicted = balances.values() | selectattr('is_contradicted') | list != [] -%}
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
        0 as _effect,
        1 as _rows
    from {{ matched }}
    where _outcome not in ('dropped', 'not_checked')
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
        {{ tieout._typed_literal(balance.get('figure', 0), record.total_type) }} as _start,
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
    {{ 'false' if is_contradicted else '(_bank = _books and _set_aside = 0)' }} as balances
from adjusted
{{- '\nwhere false' if balances | length < 2 }}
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
        {{ tieout._list(kept + texts) }},
        'differences' as _line,
        _difference as _effect
    from members
    where _member = 1 and _difference <> 0
)
{%- endmacro %}


{# By side: the closing `figure`, its `basis` in words, and whether it `is_contradicted` by another. The bank's is never
   an opening plus the rows, which would be the bank's word only if no row were missing. #}
{% macro _closing_balances(record, matched, options) %}
    {% set stated, own, balances = record.stated, tieout._given_balances(record, options), {} %}
    {% set opening, closing = dict(stated.given.opening, **own.opening), dict(stated.given.closing, **own.closing) %}
    {% if record.by or tieout._varies('_currency', matched, "_outcome in ('matched', 'open')") %}
        {% if opening or closing or stated.export %}
            {% set currencies = run_query('select distinct _currency from ' ~ matched
                ~ " where _outcome in ('matched', 'open') order by 1").rows | map('first') | select | join(' and ') %}
            {% do tieout._fail('a balance is of one account in one currency, and ' ~ (matched.identifier
                ~ ' has several. Match each by itself.' if record.by else 'the rows are in ' ~ currencies
                ~ '. Check that both exports are of one account, or pick it with '
                ~ tieout._option_name('where', 'left') ~ ' or ' ~ tieout._option_name('where', 'right') ~ '.')) %}
        {% endif %}
        {{ return({}) }}
    {% endif %}
    {% for side in ('left', 'right') %}
        {% set export, figures = stated.export.get(side, {}), [] %}
        {% set rows = matched ~ " where _side = '" ~ side ~ "'"
            ~ (' and not _is_carried and not ' ~ tieout._is_opening_difference() if record.carried else '')
            ~ " and (_outcome not in ('dropped', 'not_checked') or _reason = 'closed_month')" %}
        {# A file that goes back into the closed month opens there. #}
        {% set whole, new = 'coalesce(sum(_amount), 0)', "coalesce(sum(case when _outcome <> 'not_checked' then _amount"
            ~ ' end), 0)' %}
        {% for start, added, basis, is_enough in [
            (closing.get(side), '0 * count(*)', 'as given', true),
            (opening.get(side), whole if opening.get(side) | float(none) == export.get('opening') | float else new,
                'the given opening balance, plus the rows', side == 'left'),
            (export.get('opening'), whole, export.get('basis') or "the export's opening balance, plus the rows",
                side == 'left' or export.get('basis')),
            (not (closing.get(side) or opening.get(side) or export) and (record.carried or {}).get('balances', {}).get(
                side), new, "the last month's balance, plus the rows", side == 'left'),
        ] if start %}
            {% do figures.append({'figure': tieout._figure_of(record, '(' ~ start ~ ') + ' ~ added, rows),
                'basis': basis, 'is_enough': is_enough}) %}
        {% endfor %}
        {% for taken in (figures | selectattr('is_enough') | list)[:1] %}
            {% set others = figures | rejectattr('figure', '==', taken.figure) | list %}
            {% do balances.update({side: dict(taken, is_contradicted=others != [], basis=taken.basis
                ~ ('; but ' ~ others[0].figure ~ ' by ' ~ others[0].basis if others else ''))}) %}
        {% endfor %}
    {% endfor %}
    {{ return(balances) }}
{% endmacro %}


{% macro _statement_findings(statement, check) %}
    {% set lines = run_query('select line, balances, basis from ' ~ statement).rows %}
    {% if lines and not lines | rejectattr(1) | list %}
        {{ return([]) }}
    {% endif %}
    {% set matched = tieout._relation_of(check) %}
    {% set record = tieout._match_record(matched, check) %}
    {% if lines %}
        {% set doubted, opening = [], record.stated.opening %}
        {% do doubted.append(', and the books open at ' ~ opening.left ~ ' and the bank at ' ~ opening.right
            ~ ('. If their balance is only a running total, give ' ~ tieout._option_name('opening', 'left')
            if not opening.left | float else ''))
            if not record.carried and opening | length == 2 and opening.left | float != opening.right | float %}
        {% for line, _, basis in lines if '; but ' in (basis or '') %}
            {% do doubted.append(', and the ' ~ line | replace('_', ' ') ~ " contradicts its side's other figures") %}
        {% endfor %}
        {{ return(tieout._finding('untied', true, 'the statement does not tie' ~ doubted | join)) }}
    {% endif %}
    {% set known, wanted = tieout._closing_balances(record, matched, {}), [] %}
    {% for side, whose, names in [('right', "the bank's", ['closing']), ('left', "the books'", ['closing', 'opening'])]
        if side not in known %}
        {% do wanted.append(whose ~ ' with ' ~ tieout._option_name(names[0], side)
            ~ (' or ' ~ tieout._option_name(names[1], side) if names[1:] else '')) %}
    {% endfor %}
    {{ return(tieout._finding('untied', true, 'there is no statement, as that needs the balances of one account. Give '
        ~ wanted | join(', and '))) }}
{% endmacro %}
