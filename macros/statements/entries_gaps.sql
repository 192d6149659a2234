{% macro gaps(entries=none) %}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'gaps'}}) -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('gaps', kwargs, ['entries']) -%}
    {%- do tieout._parent_of_kind(entries, 'normalize') -%}
    {%- set columns = tieout._columns_of(entries) -%}
    {%- if not columns -%}
        {{ return(tieout._not_built(entries)) }}
    {%- endif -%}
    {%- for name in ('account', 'batch', 'reported_on') -%}
        {%- do tieout._expect(tieout._find_column(columns, name), 'the argument', entries.identifier,
            'a model made by tieout.entries') -%}
    {%- endfor -%}
    {%- set statements = tieout._ask_plugin('statements', {'model': entries.render()})
        if tieout._has_plugin() else none -%}
    {{ return(tieout._gap_rows(
        (tieout._loaded_statements(tieout._node_of(entries)) or tieout._batches_in(entries)) if statements is none
        else tieout._statements_read(statements), tieout._as_of()[:10]
    )) }}
{%- endmacro %}


{% macro _no_gaps(gaps, unknown={}) %}
    {%- if execute -%}
        {%- do tieout._check_options('no_gaps', unknown, []) -%}
        {%- if tieout._meta_of(graph.nodes.get(model.attached_node)).get('kind') != 'gaps' -%}
            {%- do tieout._fail('no_gaps belongs on a model made by tieout.gaps. Move it there.') -%}
        {%- endif -%}
    {%- endif -%}
select * from {{ gaps }}
{%- endmacro %}


{% macro _gap_warnings(landing) %}
    {{ return(tieout._gaps_in(landing.statements, tieout._as_of()[:10])[:10] if landing.statements else []) }}
{% endmacro %}


{# The gaps among an export's statements, as sentences. #}
{% macro _gaps_in(statements, as_of=none) %}
    {% set query = 'select detail from (' ~ tieout._gap_rows(tieout._statements_read(statements), as_of)
        ~ ') order by all' %}
    {{ return(run_query(query).rows | map('first') | list) }}
{% endmacro %}


{# Numbers may start again, as banks' do each year. Those that spell a date or a time are no count, nor are those that
   leap further than statements could have come; the balances then tell alone. A statement that overlaps the one before
   must hold that one's last day, line for line; then its opening balance is an earlier one. #}
{% macro _gap_rows(statements, as_of) -%}
{%- set null_amount = tieout._cast('null', 'decimal(38,4)') -%}
{%- set most_a_day = 24 -%}
{%- set title =
    "coalesce(account || ': ', '') || case when unit = 'message' then 'the message of ' else 'statement ' end"
    ~ " || coalesce(batch, '(no id)')" -%}
with statements as (
    {{ statements }}
),

in_order as (
    select
        *,
        {%- for name in ('batch', 'batch_number', 'closed_on', 'closing', 'last_day', 'page', 'is_final', 'is_dated') %}
        lag({{ name }}) over in_account as previous_{{ name }},
        {%- endfor %}
        lead(batch) over in_account as next_batch,
        lead(is_continued) over in_account as next_is_continued,
        lead(unit) over in_account is null as is_last
    from statements
    window in_account as (
        partition by account, currency
        order by case when unit <> 'batch' then closed_on end, batch_number, page,
            case when unit = 'download' then sent end, place, batch, closing
    )
),

due as (
    select * from in_order
    {%- if as_of %}
    where closed_on is null or closed_on <= date '{{ as_of }}'
    {%- endif %}
)

select
    account,
    currency,
    'missing_' || unit as gap,
    previous_batch,
    batch,
    batch_number - previous_batch_number - 1 as missing,
    {{ null_amount }} as previous_closing,
    {{ null_amount }} as opening,
    coalesce(account || ': ', '') || unit || ' ' || {{ tieout._cast('previous_batch_number + 1', 'text') }}
        || case
            when batch_number > previous_batch_number + 2 then ' to ' || {{ tieout._cast('batch_number - 1', 'text') }}
            else ''
        end || ' is missing.' as detail
from due
where batch_number > previous_batch_number + 1
    and not (is_dated and previous_is_dated)
    and not coalesce(
        opening is not null and previous_closing is not null
        and batch_number - previous_batch_number > {{ most_a_day }} * ({{ tieout._days_between('previous_closed_on',
            'closed_on') }} + 1),
        false
    )
    and not exists (
        select 1 from statements as other
        where other.account = due.account and other.currency <> due.currency
            and other.batch_number = due.previous_batch_number + 1
            and other.closed_on between due.previous_closed_on and due.closed_on
    )

union all

select
    account,
    currency,
    'opening_balance' as gap,
    previous_batch,
    batch,
    {{ tieout._cast('null', 'bigint') }} as missing,
    {{ tieout._cast('previous_closing', 'decimal(38,4)') }} as previous_closing,
    {{ tieout._cast('opening', 'decimal(38,4)') }} as opening,
    coalesce(account || ': ', '') || 'statement ' || coalesce(batch, '(no id)')
        || ' opens at ' || opening || ' ' || currency
        || ', but statement ' || coalesce(previous_batch, '(no id)')
        || ' closed at ' || previous_closing || '.' as detail
from due
where opening <> previous_closing and coalesce(position(previous_last_day in all_days), 0) = 0

union all

select
    account,
    currency,
    'missing_page' as gap,
    batch as previous_batch,
    batch,
    {{ tieout._cast('null', 'bigint') }} as missing,
    {{ tieout._cast('closing', 'decimal(38,4)') }} as previous_closing,
    {{ null_amount }} as opening,
    {{ title }} || case when closing is null then ' goes on' else ' ends on an interim balance' end
        || ', so its last page is missing.' as detail
from due
where not is_final and (is_last or (not next_is_continued and next_batch <> batch))

union all

select
    account,
    currency,
    'missing_page' as gap,
    previous_batch,
    batch,
    {{ tieout._cast('null', 'bigint') }} as missing,
    {{ null_amount }} as previous_closing,
    {{ tieout._cast('opening', 'decimal(38,4)') }} as opening,
    {{ title }} || coalesce(' lacks the page before page ' || {{ tieout._cast('page',
        'text') }}, ' lacks a page before its first')
        || '.' as detail
from due
where is_continued
    and case when previous_batch = batch then page > previous_page + 1 else coalesce(previous_is_final, true) end
{%- endmacro %}
