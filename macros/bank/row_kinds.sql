{# From `read_rows` to the CTE `kinds`, where `_kind` says what a row is if it is no transaction, and `_stated` is the
   figure of such a row. A word only proposes: a row with a date and an amount stays a transaction unless the export
   marks it as not booked, or its figure is a balance or a sum, which is then checked. #}
{% macro _row_kinds(report) %}
    {%- set columns, labels, type = report.columns, tieout._row_labels(), report.columns.amount.type -%}
    {%- set amount, day = tieout._identifier('amount'), tieout._identifier('date') -%}
    {%- set balance = 'balance' if 'balance' in columns else tieout._cast('null', type) -%}
    {%- set figures = columns.values() | selectattr('type.family', 'in', ['integer', 'decimal']) | selectattr('cell')
        | list -%}
    {%- set is_split = 'money_in' in columns and 'money_out' in columns -%}
    {%- set in_file, in_section = 'partition by _file order by _row', 'partition by _file, _section' -%}
    {%- set so_far = ' order by _row rows between unbounded preceding and 1 preceding' -%}
    {%- set spelling = figures[0] if figures else columns.amount -%}
    {%- set last_figure = tieout._replace_all('_line', '^(?:.*[|:])? *([^|:]*[0-9][^|:]*)[^0-9]*$', '\\1') -%}
lines {{ tieout._stepwise() }} (
    select
        *,
        {{ amount }} as _amount,
        {{ balance }} as _balance,
        {{ 'money_in' if is_split else 'case when amount > 0 then amount end' }} as _in,
        {{ 'money_out' if is_split else 'case when amount < 0 then amount end' }} as _out,
        ({{ day }} is not null) as _is_dated,
        coalesce({{ tieout._lower(columns.date.cell or "''") }}, '') as _date_cell,
        {{ tieout._matches("concat_ws(' ', " ~ (figures | map(attribute='cell') | list + ["''"]) | join(', ') ~ ')',
            '(?s).*[0-9].*') }} as _has_digits,
        {{ tieout._replace_all("case when _reason = 'above_header' then _detail else concat_ws('|', "
            ~ report.cells | join(', ') ~ ') end', '\\s+', ' ') }} as _line
    from read_rows
),

labelled {{ tieout._materialized() }} (
    select
        *,
        case
            {%- for label, pattern in labels.items() %}
            when {{ tieout._matches(tieout._lower('_line'), '(?:.*[|])?' ~ pattern ~ '(?:[|].*)?') }} then '{{ label }}'
            {%- endfor %}
        end as _label,
        {{ tieout._matches(tieout._lower("concat_ws(' ', _date_cell, " ~ ('status' if 'status' in columns else "''")
            ~ ')'), tieout._unbooked_mark()) }} as _is_marked,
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
        coalesce(_amount <> 0 and _balance - _amount in (
            lag(_balance) over ({{ in_file }}), lead(_balance) over ({{ in_file }})
        ), false) as _moves_balance
    from lines
),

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
                    _balance - _amount in (select _balance from labelled)
                    and _balance in (select _balance - _amount from labelled where not _is_marked), false
                )
                then 'not booked'
            when _is_damaged and not (_reason = 'too_few_cells' and coalesce(_label, '') like '% balance') then null
            when _moves_balance and (_is_dated or _label is null) then null
            when _is_dated and _amount <> 0 and abs(_amount) <> abs(_balance) and _label <> 'sum' then null
            when _label like '% balance' then _label
            when _label = 'sum' or (not _is_dated and _label like '%total') then 'total'
            when _is_dated and _amount is not null then null
            when _in <> 0 or _out <> 0 then case when not _has_words then 'total' end
            when _balance is not null then 'balance'
            when not _is_dated then 'heading'
            {#- Where there is a running balance, it shows that the row moved nothing. #}
            when count(_balance) over (partition by _file) > 0 and not _has_digits then 'no amount'
        end as _proposal,
        (not _is_dated and _has_words and _label is null and coalesce(_amount, 0) = 0
            and coalesce(_reason, '') <> 'above_header' and not {{ tieout._matches(tieout._lower('_line'),
            '.*[a-z].*[|].*[a-z].*') }}) as _is_heading
    from labelled
),

sections as (
    select
        *,
        count(case when _is_heading then 1 end) over ({{ in_file }}) as _section,
        count(case when _proposal is null and _is_dated and _label is null then 1 end) over (
            {{ in_file }} desc
        ) as _rows_to_come
    from proposed
),

{# The last row of a section may be its total by its figure alone. -#}
summed {{ tieout._stepwise() }} (
    select
        *,
        case
            when
                _proposal is null and not (_moves_balance or _is_damaged) and (_label = 'total' or not _is_dated)
                and _rows_to_come = min(_rows_to_come) over ({{ in_section }})
                and count(case when _proposal is null then 1 end) over ({{ in_section ~ so_far }}) > 1
                and _amount = sum(case when _proposal is null then _amount end) over ({{ in_section ~ so_far }})
                then 'total'
            else _proposal
        end as _role,
        max(case when _is_heading then _first_cell end) over ({{ in_section }}) as heading,
        {#- A title or a footer has its figure in any cell. #}
        case
            when _proposal is null or _amount is not null or _balance is not null then _amount
            when _label like '% balance' or _label in ('sum', 'total')
                then {{ tieout._try_cast(tieout._plain_number(tieout._signed_by_side(last_figure, spelling.negative)
                    if spelling.negative else last_figure, spelling.decimal_mark, none, takes_codes=true), type) }}
        end as _figure
    from sections
),

runs as (
    select
        *,
        count(case when _role = 'total' then 1 end) over (partition by _file{{ so_far }}) as _run
    from summed
),

{{ tieout._checked_totals(in_section ~ so_far, 'partition by _file, _run' ~ so_far, is_split, type) }}
{%- endmacro %}


{# A total is of its section, of the rows since the last total or of the file. Books that balance an account count its
   opening in, and enter its closing on the other side, so that the last total's two sides are equal. #}
{% macro _checked_totals(section, run, is_split, type) %}
    {%- set moved, scopes = '_role is null', [] -%}
    {%- for rows in (moved, "(_role is null or _role like '% balance')") -%}
        {%- do scopes.extend([(rows, section), (rows, run), (rows, 'partition by _file')]) -%}
    {%- endfor -%}
sums as (
    select
        *,
        {%- for rows, scope in scopes %}{% set number = loop.index %}{% for name in ('_in', '_out', '_amount') %}
        coalesce(sum(case when {{ rows }} then {{ name }} end) over ({{ scope }}), 0) as {{ name }}_{{ number }},
        {%- endfor %}{% endfor %}
        count(case when {{ moved }} then 1 end) over ({{ run }}) > 0 as _ends_rows,
        count(case when {{ moved }} then 1 end) over (partition by _file) as _count,
        coalesce(lead(_role = 'total' and _in = _out and _in <> 0) over (
            partition by _file order by _row
        ), false) as _is_balancing
    from runs
),

kinds as (
    select
        *,
        case
            when _role = 'heading' and _rows_to_come = 0 then 'footer'
            when _role <> 'total' or _figure is null or (_amount is null and _figure = _count) then _role
            {%- for n in range(1, scopes | length + 1) %}
            when
                _role = 'total' and case
                    when _in <> 0 and _out <> 0 then abs(_in) = abs(_in_{{ n }}) and abs(_out) = abs(_out_{{ n }})
                    else abs(_figure) in (abs(_in_{{ n }}), abs(_out_{{ n }}), abs(_amount_{{ n }}))
                end
                then 'total'
            {%- endfor %}
            when _role = 'total' then 'wrong total'
        end as _kind,
        case when _role = 'closing balance' and _is_balancing then -_figure else _figure end as _stated,
        'its total is ' || case
            when _in <> 0 and _out <> 0 then {{ tieout._in_and_out('_in', '_out', type) }}
            else {{ tieout._money_text('_figure', type) }}
        end || ', and the rows have ' || case
            when _ends_rows then {{ tieout._in_and_out('_in_1', '_out_1', type) }}
            else {{ tieout._in_and_out('_in_3', '_out_3', type) }}
        end as _total_in_words
    from sums
)
{%- endmacro %}


{% macro _in_and_out(money_in, money_out, type) %}
    {{ return(tieout._money_text('abs(' ~ money_in ~ ')', type) ~ " || ' in and ' || "
        ~ tieout._money_text('abs(' ~ money_out ~ ')', type) ~ " || ' out'") }}
{% endmacro %}


{# Each is a whole cell, in which a date or a figure may follow the words. A `sum` is of money in or out, and a `named
   total` goes on with any words, as in "Total for Checking". #}
{% macro _row_labels() %}
    {% set rest = '(?: (?:as|of|at|on|per|vom|am|zum|au|al|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*'
        ~ '|[a-z]{3}|[^a-z|]*))*[^a-z|]*' %}
    {% set total = '(?:(?:grand|sub|net|page)[ -]?)?(?:totals?|summe|gesamt|totaal)' %}
    {{ return({
        'opening balance': '(?:(?:to|by) )?(?:(?:opening|beginning|start(?:ing)?|previous)(?: ledger)? bal(?:ance)?'
            ~ '|(?:bal(?:ance)? )?(?:brought forward|b/[fd])|balance (?:forward|bf)|anfangs(?:saldo|bestand)'
            ~ '|alter kontostand|beginsaldo|sol?de? initial|ancien solde|saldo (?:inicial|anterior))' ~ rest,
        'closing balance': '(?:(?:to|by) )?(?:(?:closing|ending|end|new)(?: ledger)? bal(?:ance)?'
            ~ '|(?:bal(?:ance)? )?(?:carried forward|c/[fd])|balance cf|end(?:saldo|bestand)|schlusssaldo'
            ~ '|neuer kontostand|eindsaldo|solde final|nouveau solde|saldo final)' ~ rest,
        'sum': total ~ '(?: of)? (?:credits|debits|deposits|withdrawals|receipts|payments|(?:money|paid) (?:in|out))'
            ~ '[^a-z|]*',
        'total': total ~ '[^a-z|]*',
        'named total': total ~ '[^a-z|][^|]*',
    }) }}
{% endmacro %}


{% macro _unbooked_mark() %}
    {{ return('(?:.*[^a-z])?(?:pending|reverted|declined|failed|rejected|cancell?ed|deleted|unposted|scheduled'
        ~ '|authori[sz]ed|vorgemerkt|offen)(?:[^a-z].*)?') }}
{% endmacro %}


{% macro _report_reasons() %}
    {{ return(['heading', 'footer', 'opening balance', 'closing balance', 'not booked', 'no amount', 'where']) }}
{% endmacro %}
