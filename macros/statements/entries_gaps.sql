{% macro gaps(entries=none) %}
    {%- do tieout._configure('gaps') -%}
    {%- do tieout._options('gaps', kwargs) if execute -%}
    {%- call(statements) tieout._when_built(tieout._statements_of, entries) -%}
{{ tieout._gap_rows(statements, tieout._as_of()[:10]) }}
    {%- endcall -%}
{%- endmacro %}


{% macro _statements_of(entries) %}
    {% set node = tieout._parent_of_kind(entries, 'normalize') %}
    {% if not tieout._columns_of_entries('the argument', entries, ['account', 'batch', 'reported_on']) %}
        {{ return(none) }}
    {% endif %}
    {% set read = tieout._ask_plugin('statements', {'model': entries.render()}) if tieout._has_plugin() else none %}
    {{ return(tieout._statements_read(read) if read is not none
        else tieout._loaded_statements(node) or tieout._batches_in(entries)) }}
{% endmacro %}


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
    {%- set most_a_day = 24 -%}
    {%- set title = "case when unit = 'message' then 'the message of ' else 'statement ' end"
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
),

found as (
    select
        *,
        'number' as fault,
        unit || ' ' || {{ tieout._to_text('previous_batch_number + 1') }} || case
            when batch_number > previous_batch_number + 2 then ' to ' || {{ tieout._to_text('batch_number - 1') }}
            else ''
        end || ' is missing' as sentence
    from due
    where batch_number > previous_batch_number + 1
        and not (is_dated and previous_is_dated)
        and not coalesce(
            opening is not null and previous_closing is not null
            and batch_number - previous_batch_number
            > {{ most_a_day }} * ({{ tieout._days_between('previous_closed_on', 'closed_on') }} + 1),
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
        *,
        'opening' as fault,
        'statement ' || coalesce(batch, '(no id)') || ' opens at ' || opening || ' ' || currency
        || ', but statement ' || coalesce(previous_batch, '(no id)') || ' closed at ' || previous_closing as sentence
    from due
    where opening <> previous_closing and coalesce(position(previous_last_day in all_days), 0) = 0
    union all
    select
        *,
        'last page' as fault,
        {{ title }} || case when closing is null then ' goes on' else ' ends on an interim balance' end
        || ', so its last page is missing' as sentence
    from due
    where not is_final and (is_last or (not next_is_continued and next_batch <> batch))
    union all
    select
        *,
        'page' as fault,
        {{ title }} || coalesce(
            ' lacks the page before page ' || {{ tieout._to_text('page') }}, ' lacks a page before its first'
        ) as sentence
    from due
    where is_continued
        and case when previous_batch = batch then page > previous_page + 1 else coalesce(previous_is_final, true) end
)

select
    account,
    currency,
    case fault
        when 'number' then 'missing_' || unit when 'opening' then 'opening_balance' else 'missing_page'
    end as gap,
    case when fault = 'last page' then batch else previous_batch end as previous_batch,
    batch,
    case when fault = 'number' then batch_number - previous_batch_number - 1 end as missing,
    {{ tieout._cast("case fault when 'opening' then previous_closing when 'last page' then closing end",
        'decimal(38,4)') }} as previous_closing,
    {{ tieout._cast("case when fault in ('opening', 'page') then opening end", 'decimal(38,4)') }} as opening,
    coalesce(account || ': ', '') || sentence || '.' as detail
from found
{%- endmacro %}
