{# Not called `statement`, which would hide the macro through which dbt runs every query. #}
{% macro settlement_statement(lines=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'statement'}}) -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._parent_of_kind(lines, 'statement_lines') -%}
    {%- set position, whole = tieout._identifier('position'), 'over (partition by account, currency)' -%}
    {%- set layout, place = [], namespace(number=0) -%}
    {%- for section, names in tieout._statement_layout() -%}
        {%- for name in names -%}
            {#- It shares a position, so that the lines of the first release keep theirs. -#}
            {%- set place.number = place.number + (name != 'conversions') -%}
            {%- do layout.append('(' ~ place.number ~ ', ' ~ tieout._literals([section, name]) ~ ')') -%}
        {%- endfor -%}
    {%- endfor -%}

with layout (place, part, line) as (
    values
    {{ tieout._list(layout, 1) }}
),

sums as (
    select
        s.account,
        s.currency,
        l.place,
        l.part,
        l.line,
        sum(case when s.line = l.line then s.amount end) as amount,
        sum(case when s.line = l.line then s.row_count end) as row_count
    from (
        select
            account,
            currency,
            line,
            sum(amount) as amount,
            count(*) as row_count
        from {{ lines }}
        group by account, currency, line
    ) as s
    cross join layout as l
    group by s.account, s.currency, l.place, l.part, l.line
),

totals as (
    select
        *,
        coalesce(sum(case when part in ('balance', 'adjustment') then amount end) {{ whole }}, 0) as adjusted,
        coalesce(
            sum(
                case when part in ('balance', 'adjustment') then amount when part = 'open' then -amount end
            ) {{ whole }},
            0
        ) as unexplained,
        (part = 'memo' and line <> 'unknown_at_bank') as is_flaw,
        (
            part = 'memo' or line in ({{ tieout._literals(['not_in_ledger', 'cash_not_received', 'cash_overdue',
                'overdue', 'settled_short', 'settled_over', 'ambiguous']) }})
            or (line = 'fees_booked' and sum(case when line like '%fees%' then amount end) {{ whole }} > 0)
        ) as needs_chasing
    from sums
)

select
    account,
    currency,
    place as {{ position }},
    part as {{ tieout._identifier('section') }},
    line,
    {{ tieout._cast("case line when 'adjusted_balance' then adjusted when 'unexplained' then unexplained "
        ~ 'else coalesce(amount, 0) end',
        tieout._decimal(34, 4)) }} as amount,
    cast(row_count as bigint) as row_count,
    needs_chasing,
    (unexplained = 0 and count(case when is_flaw then 1 end) {{ whole }} = 0) as balances,
    (unexplained = 0 and count(case when needs_chasing then 1 end) {{ whole }} = 0) as clean
from totals
where row_count is not null or part in ('balance', 'total')
{%- endmacro %}


{% macro _statement_layout() %}
    {{ return([
        ('balance', ['ledger_balance']),
        ('adjustment', ['duplicate_postings', 'transaction_fees', 'invoice_fees', 'fees_booked', 'chargebacks',
            'not_in_ledger', 'exchange_differences', 'write_offs', 'cash_not_booked', 'cash_not_received',
            'conversions']),
        ('total', ['adjusted_balance']),
        ('open', ['cash_in_transit', 'cash_overdue', 'not_paid_out', 'reserve', 'not_yet_due', 'overdue',
            'settled_short', 'settled_over', 'ambiguous']),
        ('memo', ['unknown_at_bank', 'set_aside', 'in_no_match', 'batch_does_not_add_up']),
        ('total', ['unexplained']),
    ]) }}
{% endmacro %}


{# A statement's counts and findings, which hold no amount. #}
{% macro _statement_results(statement, node) %}
    {% set counts, reasons = {'statements': 0, 'balanced': 0, 'clean': 0}, {} %}
    {% for line, rows, balances, clean in run_query('select line, row_count, balances, clean from '
        ~ statement ~ ' order by ' ~ tieout._identifier('position')).rows %}
        {% do tieout._count(reasons, line, rows) if rows %}
        {% for name, holds in [('statements', true), ('balanced', balances), ('clean', clean)] if line == 'unexplained'
            and holds %}
            {% do tieout._count(counts, name, 1) %}
        {% endfor %}
    {% endfor %}
    {{ return([{'findings': tieout._finding('untied', counts.balanced < counts.statements),
        'rows_checked': counts.statements, 'discrepancies': counts.statements - counts.balanced, 'counts': counts,
        'reasons': reasons}]) }}
{% endmacro %}
