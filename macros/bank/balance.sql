{# Where every row has a balance, each starts from one that another ends on, but for the first. None if some have no
   balance, or the last ends where the first began. #}
{% macro _chained_opening(spec, lines, input, column) %}
    {% set query %}
        with lines as ({{ lines }}),
        ends as (
            select _balance - _amount as _at, 1 as _step, _date, _place from lines
            union all
            select _balance as _at, -1 as _step, null as _date, null as _place from lines
        )
        select {{ tieout._as_text(tieout._cast('_at', spec.amount_type), spec.amount_type) }}, min(_place), sum(_step)
        from ends
        where not exists (select 1 from lines where _balance is null)
        group by _at
        having sum(_step) > 0
        order by min(_date), 2
        limit 3
    {% endset %}
    {% set starts = run_query(query).rows %}
    {% if starts | sum(attribute=2) > 1 %}
        {% do tieout._fail(input ~ ": the running balance in '" ~ column ~ "' does not add up. No row ends on "
            ~ starts[-1][0] ~ ', where ' ~ starts[-1][1] ~ ' starts. '
            ~ 'A row is missing, repeated, unreadable or has the wrong sign: export it again.') %}
    {% endif %}
    {{ return(starts[0][0] if starts else none) }}
{% endmacro %}


{# Each day that states a balance must state the one that it ends on. #}
{% macro _daily_opening(spec, lines, input, column) %}
    {% set query %}
        with lines as ({{ lines }}),
        implied as (
            select _date, _balance - sum(_amount) over (order by _date) as _opening, _balance from lines
        ),
        stated as (
            select distinct _date, _opening from implied where _balance is not null
        ),
        likeliest as (
            select _opening from stated group by _opening order by count(*) desc, min(_date), _opening limit 1
        )
        select
            {{ tieout._as_text(tieout._cast('min(l._opening)', spec.amount_type), spec.amount_type) }},
            {{ tieout._cast('s._date', 'text') }},
            count(case when s._opening = l._opening then 1 end)
        from stated as s
        cross join likeliest as l
        group by s._date
        order by 3, 2
        limit 1
    {% endset %}
    {% for opening, day, agreeing in run_query(query).rows %}
        {% if not agreeing %}
            {% do tieout._fail(input ~ ": the running balance in '" ~ column ~ "' does not add up on " ~ day
                ~ '. A row is missing, repeated, unreadable or has the wrong sign: export it again.') %}
        {% endif %}
        {{ return(opening) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
