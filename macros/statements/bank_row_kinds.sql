{# From `read_rows` to the CTE `kinds`, where `_kind` says what a row is if it is no transaction, and `_stated` is the
   figure of such a row. A word only proposes: a row with a date and an amount stays a transaction unless the export
   marks it as not booked, or its figure is a balance or a sum, which is then checked. #}
{% macro _row_kinds(report) %}
    {%- set columns, type = report.columns, report.columns.amount.type -%}
    {%- set in_file, in_section = 'partition by _file order by _row', 'partition by _file, _section' -%}
    {%- set so_far = ' order by _row rows between unbounded preceding and 1 preceding' -%}
    {%- set sum_above = 'sum(case when _proposal is null then _amount end) over (' ~ in_section ~ so_far ~ ')' -%}
    {%- set spelling = (tieout._figure_columns(columns) + [columns.amount])[0] -%}
    {%- set figure = tieout._in_spelling('_figure_text', spelling) -%}
{{ tieout._row_traits(report) }},

proposed {{ tieout._stepwise() }} (
    select
        *,
        case
            when _outcome = 'dropped' then 'dropped'
            {%- if report.landing.is_settlement %}
            when true then null
            {%- endif %}
            {#- Whatever its mark, a row is booked if the booked rows' balances run through it. #}
            when
                _is_marked and _amount is not null and not coalesce(
                    _before in (select _balance from labelled)
                    and _balance in (select _before from labelled where not _is_marked), false
                )
                then 'not booked'
            when _is_plain and _is_ahead then 'not booked'
            when _is_summary then case when _summary_figure is null then 'heading' else 'closing balance' end
            when _is_damaged and not (_reason = 'too_few_cells' and coalesce(_label, '') like '% balance') then null
            when _moves_balance and (_is_dated or _label is null) then null
            when _follows_a_row and _label like '%total' then null
            when _is_dated and _amount <> 0 and abs(_amount) <> abs(_balance) and _label <> 'sum' then null
            when _is_dated and _amount <> 0 and _is_unconfirmed and _label like '% balance' then null
            when _label like '% balance' then _label
            when _label = 'figure' and not _is_dated and _balance is null and {{ tieout._has_cents('_line') }}
                then 'undated balance'
            when _label = 'sum' or (not _is_dated and (_label = 'count' or _label like '%total')) then 'total'
            when _is_dated and _amount = 0 and coalesce(_in, 0) = 0{{ ' and coalesce(fee, 0) = 0' if 'fee' in columns }}
                then 'no amount'
            when _is_dated and _amount is not null then null
            when _in <> 0 and _out <> 0 then 'total'
            when _in <> 0 or _out <> 0 then case when not _has_words then 'total' end
            when _balance is not null then 'balance'
            when not _is_dated then 'heading'
            {#- Where there is a running balance, it shows that the row moved nothing. #}
            when count(_balance) over (partition by _file) > 0 and not _has_digits then 'no amount'
        end as _proposal,
        (
            not _is_dated and _has_words and _label is null and coalesce(_reason, '') <> 'above_header'
            and (coalesce(_amount, 0) = 0 or coalesce(_in <> 0 and _out <> 0 and not _is_under_a_row, false))
            and not {{ tieout._matches(tieout._lower('_line'), '.*[a-z].*[|].*[a-z].*') }}
        ) as _is_heading
    from placed
),

sections as (
    select
        *,
        count(case when _is_heading then 1 end) over ({{ in_file }}) as _section,
        count(case when _proposal is null and _is_dated and _label is null then 1 end) over (
            {{ in_file }} desc
        ) as _rows_to_come,
        count(case when _is_dated then 1 end) over ({{ in_file }}) as _dates_so_far,
        {#- A title or a footer has its figure in any cell. #}
        case
            when _is_summary then _summary_figure
            when _proposal is null or _amount is not null or _balance is not null then null
            when _proposal like '% balance' or _label in ('count', 'sum', 'total')
                then {{ tieout._last_figure('_line') }}
        end as _figure_text
    from proposed
),

{# The last row of a section may be its total or its closing balance by its figure alone. -#}
summed {{ tieout._stepwise() }} (
    select
        *,
        case
            when _proposal is not null then _proposal
            when _moves_balance or _is_damaged or _rows_to_come > min(_rows_to_come) over ({{ in_section }}) then null
            when
                (_label = 'total' or not _is_dated) and _amount = {{ sum_above }}
                and count(case when _proposal is null then 1 end) over ({{ in_section ~ so_far }}) > 1
                then 'total'
            when
                not _is_dated and _amount = {{ sum_above }}
                + max(case when _proposal = 'opening balance' then _labelled_balance end) over ({{ in_section }})
                then 'closing balance'
        end as _role,
        max(case when _is_heading then _first_cell end) over ({{ in_section }}) as heading,
        max(_day) over (partition by _file, _dates_so_far) as _day_above,
        case
            when _figure_text is null then _amount
            else {{ tieout._try_cast(tieout._plain_number(figure, spelling.decimal_mark, none, takes_codes=true),
                type) }}
        end as _figure
    from sections
),

{{ tieout._checked_totals(in_section, so_far, type) }}
{%- endmacro %}
