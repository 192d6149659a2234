{# From `summed` to `kinds`. A total is of its section, of the rows since the last total or of the file, and a
   count is of the latter two. Books that balance an account count its opening in, and enter its closing on the other
   side, so that the last total's two sides are equal. #}
{% macro _checked_totals(section, so_far, type) %}
    {%- set moved, with_balances = '_role is null', "(_role is null or _role like '% balance')" -%}
    {%- set run, file = 'partition by _file, _run' ~ so_far, 'partition by _file' -%}
    {#- The last two are for a heading that has its section's total. -#}
    {%- set scopes = [
        (moved, section ~ so_far), (moved, run), (moved, file),
        (with_balances, section ~ so_far), (with_balances, run), (with_balances, file),
        (moved, section), (with_balances, section),
    ] -%}
    {%- set is_unread = '_figure is null and ' ~ tieout._has_cents('_figure_text') -%}
runs as (
    select
        *,
        count(case when _role = 'total' then 1 end) over ({{ file ~ so_far }}) as _run
    from summed
),

sums as (
    select
        *,
        {%- for rows, scope in scopes %}{% set number = loop.index %}{% for name in ('_in', '_out', '_amount') %}
        coalesce(sum(case when {{ rows }} then {{ name }} end) over ({{ scope }}), 0) as {{ name }}_{{ number }},
        {%- endfor %}{% endfor %}
        count(case when {{ moved }} then 1 end) over ({{ run }}) as _count_of_run,
        count(case when {{ moved }} or _role in ('not booked', 'no amount') then 1 end) over ({{ file }}) as _listed,
        count(case when {{ moved }} then 1 end) over ({{ file }}) as _count,
        sum(case when {{ moved }} then _balance end) over ({{ run }}) as _balances_added,
        coalesce(lead(_role = 'total' and _in = _out and _in <> 0) over ({{ file }} order by _row), false)
            as _is_balancing
    from runs
),

kinds as (
    select
        *,
        case
            when _role = 'heading' and _rows_to_come = 0 then 'footer'
            when {{ is_unread }} then 'wrong total'
            when _role <> 'total' or _figure is null then _role
            when (_amount is null or _label = 'count') and _figure in (_count, _count_of_run, _listed) then _role
            when _label = 'count' then 'wrong total'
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
        case
            when {{ is_unread }} then 'the figure ' || _figure_text || ' cannot be read'
            when _label = 'count'
                then 'it counts ' || {{ tieout._to_text(tieout._cast('_figure', 'bigint')) }}
                    || ' rows, and there are ' || {{ tieout._to_text('_count') }}
            else 'its total is ' || case
                when _in <> 0 and _out <> 0 then {{ tieout._in_and_out('', type) }}
                else {{ tieout._money_text('_figure', type) }}
            end || ', and the rows have ' || case
                when _count_of_run > 0 then {{ tieout._in_and_out('_1', type) }}
                else {{ tieout._in_and_out('_3', type) }}
            end
        end as _total_in_words
    from sums
)
{%- endmacro %}


{% macro _in_and_out(scope, type) -%}
    {{ tieout._money_text('abs(_in' ~ scope ~ ')', type) }} || ' in and '
                    || {{ tieout._money_text('abs(_out' ~ scope ~ ')', type) }} || ' out'
{%- endmacro %}
