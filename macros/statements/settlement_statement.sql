{# Not called `statement`, which would hide the macro through which dbt runs every query. #}
{% macro settlement_statement(lines=none) %}
    {%- do tieout._configure('statement') -%}
    {%- call(_) tieout._when_built(tieout._parent_of_kind, lines, 'statement_lines') -%}
    {%- set whole = 'over (partition by account, currency)' -%}

with layout (place, part, line) as (
    values
    (1, 'balance', 'ledger_balance'),
    (2, 'adjustment', 'duplicate_postings'),
    (3, 'adjustment', 'transaction_fees'),
    (4, 'adjustment', 'invoice_fees'),
    (5, 'adjustment', 'fees_booked'),
    (6, 'adjustment', 'chargebacks'),
    (7, 'adjustment', 'not_in_ledger'),
    (8, 'adjustment', 'exchange_differences'),
    (9, 'adjustment', 'write_offs'),
    (10, 'adjustment', 'cash_not_booked'),
    (11, 'adjustment', 'cash_not_received'),
    {#- It shares a position, so that the lines of the first release keep theirs. #}
    (11, 'adjustment', 'conversions'),
    (12, 'total', 'adjusted_balance'),
    (13, 'open', 'cash_in_transit'),
    (14, 'open', 'cash_overdue'),
    (15, 'open', 'not_paid_out'),
    (16, 'open', 'reserve'),
    (17, 'open', 'not_yet_due'),
    (18, 'open', 'overdue'),
    (19, 'open', 'settled_short'),
    (20, 'open', 'settled_over'),
    (21, 'open', 'ambiguous'),
    (22, 'memo', 'unknown_at_bank'),
    (23, 'memo', 'set_aside'),
    (24, 'memo', 'in_no_match'),
    (25, 'memo', 'batch_does_not_add_up'),
    (26, 'total', 'unexplained')
),

{{ tieout._line_sums(lines, 'account, currency') }},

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
            part = 'memo' or line in ('not_in_ledger', 'cash_not_received', 'cash_overdue', 'overdue')
            or line in ('settled_short', 'settled_over', 'ambiguous')
            or (line = 'fees_booked' and sum(case when line like '%fees%' then amount end) {{ whole }} > 0)
        ) as needs_chasing
    from sums
)

select
    account,
    currency,
    place as {{ tieout._identifier('position') }},
    part as {{ tieout._identifier('section') }},
    line,
    {{ tieout._cast("case line when 'adjusted_balance' then adjusted when 'unexplained' then unexplained "
        ~ 'else coalesce(amount, 0) end', 'decimal(34,4)') }} as amount,
    cast(row_count as bigint) as row_count,
    needs_chasing,
    (unexplained = 0 and count(case when is_flaw then 1 end) {{ whole }} = 0) as balances,
    (unexplained = 0 and count(case when needs_chasing then 1 end) {{ whole }} = 0) as clean
from totals
where row_count is not null or part in ('balance', 'total')
    {%- endcall -%}
{%- endmacro %}


{# The CTE `sums`: each line of `layout` for each `account`, with the sum and the number of its `rows`, or NULL. #}
{% macro _line_sums(rows, account) -%}
    {%- set columns = account.split(', ') -%}
line_totals as (
    select
        {{ tieout._list(columns) }},
        line,
        sum(amount) as amount,
        count(*) as row_count
    from {{ rows }}
    group by {{ account }}, line
),

sums as (
    select
        {{ tieout._list(tieout._each('s.@', columns)) }},
        l.place,
        l.part,
        l.line,
        sum(case when s.line = l.line then s.amount end) as amount,
        sum(case when s.line = l.line then s.row_count end) as row_count
    from line_totals as s
    cross join layout as l
    group by {{ tieout._each('s.@', columns) | join(', ') }}, l.place, l.part, l.line
)
{%- endmacro %}


{# A statement's counts and findings, which hold no amount. #}
{% macro _statement_results(statement, node) %}
    {% set lines, reasons = run_query('select line, row_count, balances, clean from ' ~ statement ~ ' order by '
        ~ tieout._identifier('position')).rows, {} %}
    {% for line, rows, _, _ in lines if rows %}
        {% do tieout._count(reasons, line, rows) %}
    {% endfor %}
    {% set ends = lines | selectattr(0, '==', 'unexplained') | list %}
    {% set counts = {'statements': ends | length, 'balanced': ends | selectattr(2) | list | length,
        'clean': ends | selectattr(3) | list | length} %}
    {% set untied = counts.statements - counts.balanced %}
    {{ return([{'findings': tieout._finding('untied', untied), 'rows_checked': counts.statements,
        'discrepancies': untied, 'counts': counts, 'reasons': reasons}]) }}
{% endmacro %}
