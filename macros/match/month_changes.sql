{# For the run log: how the inputs differ from the closed month, in the days that they have of it. To book what that
   month left for its journal is no change. #}
{% macro _changes_to_closed_month(record, matched) %}
    {% set month, warnings = record.carried, [] %}
    {% for side, label in [('left', 'the books'), ('right', 'the bank')] %}
        {% set gap = tieout._opening_difference(record, side, matched) %}
        {% set added, lost, gaps = run_query(tieout._changed_rows(month, matched, side, gap)).rows[0] | map('int') %}
        {% for count, what in [(added, 'new or changed in'), (lost, 'changed or gone from')] if count > 0 %}
            {% do warnings.append('{} {} of {} {} the month that closed on {}'.format(
                count, 'row' if count == 1 else 'rows', label, what, month.as_of)) %}
        {% endfor %}
        {% do warnings.append('the running balance of ' ~ label ~ ' does not go on from where the last month closed, '
            ~ 'but from ' ~ tieout._figure_of(record, '_gap + (' ~ month.balances[side] ~ ')', '(' ~ gap ~ ') as gap'))
            if gaps > 0 %}
    {% endfor %}
    {{ return(warnings) }}
{% endmacro %}


{% macro _changed_rows(month, matched, side, gap) %}
    with seen as (
        select _date, _amount from {{ matched }}
        where _side = '{{ side }}' and _reason = 'closed_month'
            {{ 'and _date >= ' ~ tieout._typed_literal(month.starts[side], 'date') if side in month.starts }}
    ),

    marked as (
        select
            *,
            max(case when _is_carried and (_side = 'right' or _was_twin) then 1 else 0 end)
                over (partition by _match) as _books_an_entry
        from {{ matched }}
    )

    select
        (
            select count(*) from marked
            where
                _side = '{{ side }}' and _outcome not in ('dropped', 'not_checked') and not _is_carried
                and _amount <> 0 and _date <= {{ tieout._typed_literal(month.as_of, 'date') }}
                and not (_side = 'left' and _outcome = 'matched'
                    and (_books_an_entry = 1 or _reason in ({{ tieout._literals(tieout._posting_rules()) }})))
        ) as added,
        (
            select count(*) from {{ tieout._recorded_relation(month, matched) }}
            where side = '{{ side }}' and status in ('matched', 'open', 'duplicate') and amount <> 0
                and {{ tieout._cast(tieout._identifier('date'), 'date') }} >= (select min(_date) from seen)
        ) - (select count(*) from seen where _amount <> 0) as lost,
        {{ '(select count(*) from (' ~ gap ~ ') as gap)' if gap else 0 }} - (
            select count(*) from {{ matched }}
            where _side = '{{ side }}' and _outcome = 'matched' and {{ tieout._is_opening_difference() }}
        ) as gaps
{% endmacro %}


{# A query for the rows that no reader counted: those carried, and a difference in the books' opening. #}
{% macro _unread_rows(record, matched) %}
    {%- set gap = tieout._opening_difference(record, 'left', matched) -%}
    {{ tieout._brought_forward(record, matched) }}
    {%- if gap %}
    union all
    select 'left', {{ tieout._typed_literal(record.carried.currency if record.currency else none, 'text') }}, _gap
    from ({{ gap }}) as gap
    {%- endif %}
{%- endmacro %}


{# A query for the rows that the closed month left open. It ends in its conditions. #}
{% macro _brought_forward(record, matched) %}
    {%- set closing = tieout._recorded_relation(record.carried, matched) -%}
    select
        side,
        {{ tieout._carried_text('currency', tieout._columns_of(closing)) if record.currency
            else tieout._null_text() }} as currency,
        {{ tieout._cast('amount', record.amount_type) }} as amount
    from {{ closing }}
    where {{ tieout._is_brought_forward() }}
{%- endmacro %}
