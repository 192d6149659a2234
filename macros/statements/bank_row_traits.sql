{# From `read_rows` to the CTE `placed`: what each row's cells and its place say of it. #}
{% macro _row_traits(report) %}
    {%- set columns, day, line = report.columns, tieout._identifier('date'), tieout._lower('_line') -%}
    {%- set balance = 'balance' if 'balance' in columns else tieout._cast('null', columns.amount.type) -%}
    {%- set is_split = 'money_in' in columns and 'money_out' in columns -%}
    {%- set in_file, whole = 'over (partition by _file order by _row)', 'over (partition by _file)' -%}
    {%- set cells = tieout._figure_columns(columns) | map(attribute='cell') | list + ["''"] -%}
    {%- set unbooked = '(?:.*[^a-z])?(?:pending|reverted|declined|failed|rejected|cancell?ed|deleted|unposted|scheduled'
        ~ '|authori[sz]ed|vorgemerkt|offen)(?:[^a-z].*)?' -%}
    {%- set is_plain = "_is_dated and _amount <> 0 and coalesce(_label, '') not like '% balance'" -%}
lines {{ tieout._stepwise() }} (
    select
        *,
        amount as _amount,
        {{ balance }} as _balance,
        {{ balance }} - amount{{ ' + coalesce(fee, 0)' if 'fee' in columns }} as _before,
        {{ 'money_in' if is_split else 'case when amount > 0 then amount end' }} as _in,
        {{ 'money_out' if is_split else 'case when amount < 0 then amount end' }} as _out,
        {{ day }} as _day,
        ({{ day }} is not null) as _is_dated,
        coalesce({{ tieout._lower(columns.date.cell or "''") }}, '') as _date_cell,
        ({{ tieout._replace_all("concat_ws(' ', " ~ cells | join(', ') ~ ')', '[^0-9]+') }} <> '') as _has_digits,
        {{ tieout._replace_all("case when _reason = 'above_header' then _detail else concat_ws('|', "
            ~ report.cells | join(', ') ~ ') end', '[\\s\\x{00A0}\\x{202F}]+', ' ') }} as _line
    from read_rows
),

labelled {{ tieout._materialized() }} (
    select
        *,
        case
            {%- for label, pattern in tieout._row_labels().items() %}
            when {{ tieout._matches(line, '(?:.*[|])?' ~ pattern ~ '(?:[|].*)?') }} then '{{ label }}'
            {%- endfor %}
        end as _label,
        {{ tieout._matches(tieout._lower("concat_ws(' ', _date_cell, " ~ ('status' if 'status' in columns else "''")
            ~ ')'), unbooked) }} as _is_marked,
        {{ tieout._matches('_line', '.*[A-Za-z\\x{00C0}-\\x{D7FF}]{3}.*') }} as _has_words,
        {{ tieout._split_part('_line', '|', 1) }} as _first_cell,
        {#- A line that was cut or garbled is no heading. #}
        coalesce(
            _reason in ('too_many_cells', 'bad_quoting') or (_outcome = 'rejected' and (
                {{ tieout._matches('_date_cell', '[0-9][^a-z]*|.*[0-9]{1,2}[-/. ][a-z0-9]+[-/. ][0-9]{2,4}') }}
                and not {{ tieout._matches('_date_cell', '.*[a-z]+ .*') }}
                or _is_dated or (_date_cell = '' and _has_digits)
            )),
            false
        ) as _is_damaged,
        coalesce(_amount <> 0 and _before = lag(_balance) {{ in_file }}, false) as _moves_on,
        coalesce(_amount <> 0 and _before = lead(_balance) {{ in_file }}, false) as _moves_back,
        coalesce(lag(_is_dated) {{ in_file }}, false) as _is_under_a_row,
        case when not _is_dated then {{ tieout._lower('lag(_line) ' ~ in_file) }} end as _line_above
    from lines
),

counted as (
    select
        *,
        (_moves_on or _moves_back) as _moves_balance,
        (_moves_on and coalesce(lag(_label) {{ in_file }}, '') not like '%total') as _follows_a_row,
        coalesce({{ is_plain }}, false) as _is_plain,
        sum(case when {{ is_plain }} then _amount else 0 end) {{ in_file }} as _moved,
        case when _label like '% balance' then coalesce(_amount, _balance) end as _labelled_balance,
        min(case when _balance is not null then _row end) {{ whole }} as _first_balance,
        max(case when _balance is not null then _row end) {{ whole }} as _last_balance,
        {#- A summary has its labels on one row, and its figures on the next. #}
        coalesce(
            not (_has_words or _moves_on or _moves_back)
            and {{ tieout._matches('_line_above', '[^0-9]*[a-z][|][^0-9]*') }}
            and {{ tieout._bars('_line') }} = {{ tieout._bars('_line_above') }},
            false
        ) as _is_summary
    from labelled
),

placed {{ tieout._stepwise() }} (
    select
        *,
        {#- Unless another balance confirms its figure, no opening has a row before it and no closing one after it. #}
        (
            case
                when _balance is not null then false
                when {{ tieout._matches(line, '(?:.*[|])?new balance.*') }} then true {#- It is also a shop. #}
                when _label = 'opening balance' then _day > min(case when _is_plain then _day end) {{ whole }}
                else _day < max(case when _is_plain then _day end) {{ whole }}
            end
            {%- for sign in '-+' %}
            and count(*) over (partition by _file, _labelled_balance {{ sign }} _moved) = 1
            {%- endfor %}
        ) as _is_unconfirmed,
        {#- Where each row has its balance, a bank leaves it off the newest until they are booked. The last line of a
            file may have been cut, so there it takes a word too. #}
        (
            _balance is null and _day >= max(case when _balance is not null then _day end) {{ whole }}
            and count(
                case when _is_plain and _balance is null and _row between _first_balance and _last_balance then 1 end
            ) {{ whole }} = 0
            and case
                when _row < _first_balance
                    then count(case when _row = _first_balance and _moves_back then 1 end) {{ whole }} > 0
                else
                    count(case when _row = _last_balance and _moves_on then 1 end) {{ whole }} > 0
                    and {{ tieout._matches(line, unbooked) }}
            end
        ) as _is_ahead,
        case when _is_summary then {{ tieout._closing_figure('_line_above', '_line') }} end as _summary_figure
    from counted
)
{%- endmacro %}


{% macro _figure_columns(columns) %}
    {{ return(columns.values() | selectattr('type.family', 'in', ['integer', 'decimal']) | selectattr('cell') | list) }}
{% endmacro %}
