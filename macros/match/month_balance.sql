{# Holds a running balance to one chain. `lines` is a query of `_when`, `_file`, `_row`, `_amount`, `_balance` and
   `_place`. Returns the possible `openings`, likeliest first, or a `problem` and its `fault`; and how many balances
   are `stated`. Unless `is_per_row`, each may be the balance that its day ends on. #}
{% macro _followed_balance(lines, type, is_per_row=false) %}
    {% set rows %}
        with lines as ({{ lines }}),
        placed as (
            select _when, _file, _row, _amount, _balance, _place, cast(_when as date) as _day,
                min(_when) over (partition by _file) as _from, max(_when) over (partition by _file) as _to
            from lines
            where _amount <> 0 or _balance is not null
        ),
    {% endset %}
    {% set rises, falls, trend, moments, stated, numbered, varying_days, doubled =
        run_query(rows ~ tieout._balance_layout()).rows[0] %}
    {% set stated, may_be_daily, walks, openings = (stated or 0) | int, not (varying_days or doubled), [], [] %}
    {% set forwards, backwards = '_from, _to, _file, _row', '_from, _to, _file, _row desc' %}
    {# A chain that lacks a row may hold backwards, so the file's own order counts only where time goes along. #}
    {% for order, applies, is_decisive in [
        (forwards, rises and not falls, true),
        (backwards, falls and not rises, true),
        ('_day nulls last', may_be_daily and not is_per_row, false),
        (forwards, rises and falls and trend >= 0, false),
        (backwards, rises and falls and trend <= 0, false),
        ('_when nulls last, ' ~ forwards, numbered, false),
        ('_when nulls last, ' ~ backwards, numbered, false),
    ] if applies and stated %}
        {% set walk = dict(zip(('breaks', 'opening', 'place', 'stated', 'found'),
            run_query(rows ~ tieout._balance_in_order(order)).rows[0])) %}
        {% do walks.append(walk) if walk.breaks else openings.append(walk.opening) %}
        {% if openings and is_decisive %}{% break %}{% endif %}
    {% endfor %}
    {% set best = walks | min(attribute='breaks') if walks else none %}
    {% if openings or not stated %}
        {% set found = {'openings': openings} %}
    {% elif best and best.breaks == 1 and moments < 2 and stated > 4 %}
        {# A lone day that ends where it began is a chain without any one row too. Only its order shows the gap. #}
        {% set found = best %}
    {% else %}
        {% set found = tieout._balance_in_any_order(rows) %}
        {# An order that nearly holds knows the place best. #}
        {% set is_near = best and best.breaks <= (2 if may_be_daily else 1) + stated // 10 %}
        {% set found = best if is_near and 'openings' not in found else found %}
    {% endif %}
    {% set as_text = ('{:.' ~ type.scale ~ 'f}').format %}
    {% set fault = none if 'openings' in found
        else {'place': found.place, 'stated': as_text(found.stated), 'found': as_text(found.found)} %}
    {{ return({'openings': tieout._map(as_text, found.get('openings', []) | unique), 'stated': stated,
        'fault': fault, 'problem': fault and 'The balance does not add up on {place}: it is {stated} there, but the '
            'rows before give {found}.'.format(**fault)}) }}
{% endmacro %}


{# How time runs down the files. Equal rows on the first day alone are a doubled row, and no sign of daily balances. #}
{% macro _balance_layout() %}
    timed as (
        select
            dense_rank() over (order by _when) - 1 as _moment,
            row_number() over (partition by _file order by _row) * 2 - count(*) over (partition by _file) - 1
                as _from_middle,
            _when,
            lag(_when) over (partition by _file order by _row) as _previous
        from placed
        where _when is not null and _row is not null
    ),
    days as (
        select count(_balance) as _stated, count(_row) as _numbered, min(_balance) <> max(_balance) as _varies,
            min(_amount) = max(_amount) and row_number() over (order by _day nulls last) = 1 as _may_be_doubled
        from placed
        group by _day
    )
    select * from (
        select count(case when _when > _previous then 1 end), count(case when _when < _previous then 1 end),
            sum(_moment * 1e0 * _from_middle), count(distinct _moment)
        from timed
    ) as t (rises, falls, trend, moments)
    cross join (
        select sum(_stated), sum(_numbered), count(case when _varies then 1 end),
            min(case when _stated < 2 then null when _may_be_doubled then 1 else 0 end)
        from days
    ) as d (stated, numbered, varying_days, doubled)
{% endmacro %}


{# Each balance, less the rows so far, is the opening. Rows that tie in `order` count together. #}
{% macro _balance_in_order(order) %}
    implied as (select placed.*, _balance - sum(_amount) over (order by {{ order }}) as _opening from placed),
    stated as (
        select _place, _balance, _opening,
            _opening - lag(_opening) over (order by {{ order }}, _place) as _jump,
            row_number() over (order by {{ order }}, _place) as _position
        from implied
        where _balance is not null
    )
    select count(*) over () - 1 as breaks, _opening, _place, _balance, _balance - _jump as _found
    from stated
    where _jump is null or _jump <> 0
    order by case when _jump is null then 1 else 0 end, _position
    limit 1
{% endmacro %}


{# The rows of one moment may come in any order, if each moment starts where the last one ends. Balances are taken
   less the earlier moments' rows, so that every moment starts at the opening. #}
{% macro _balance_in_any_order(rows) %}
    {% set query %}
        summed as (
            select dense_rank() over (order by _when nulls last) as _moment, _amount, _balance, _place,
                sum(_amount) over (order by _when nulls last) - sum(_amount) over (partition by _when) as _earlier,
                sum(case when _balance is null then _amount else 0 end) over (partition by _when) as _unstated
            from placed
        )
        select _balance - _earlier - _amount, _balance - _earlier, _place, _balance, _unstated, _moment
        from summed
        where _balance is not null
        order by _moment, _place
    {% endset %}
    {% set so_far = namespace(openings=none) %}
    {% for _, steps in run_query(rows ~ query).rows | groupby(5) %}
        {% set chain, starts = tieout._chain_of(steps), [] %}
        {% set unstated = steps[0][4] %}
        {% do starts.extend(chain.starts) if not unstated %}
        {# Rows with no balance are one more step, from a loose end or to a loose start. #}
        {% for at in chain.loose if unstated and chain.loose | length < 5 %}
            {% for step in [(at, at + unstated), (at - unstated, at)] %}
                {% do starts.extend(tieout._chain_of(steps + [step]).starts) %}
            {% endfor %}
        {% endfor %}
        {% set possible = so_far.openings | select('in', {}.fromkeys(starts)) | list if so_far.openings else starts %}
        {% if not possible %}
            {% set walk = tieout._chain_of(steps, so_far.openings[0]) if so_far.openings else chain %}
            {% set step = steps | rejectattr(0, 'in', walk.reached) | first | default(none)
                or steps | selectattr(0, 'in', walk.loose) | first | default(steps[-1]) %}
            {% set end = walk.ends | reject('eq', step[0]) | first | default(step[0] + unstated) %}
            {{ return({'place': step[2], 'stated': step[3], 'found': step[3] - step[0] + end}) }}
        {% endif %}
        {% set so_far.openings = possible %}
    {% endfor %}
    {{ return({'openings': so_far.openings}) }}
{% endmacro %}


{# Steps from one balance to another are one chain if each balance is left as often as it is come to, but for the two
   ends, and all are `reached` from the start. A chain that ends where it began has any of them as its start. #}
{% macro _chain_of(steps, start=none) %}
    {% set surplus, onward = {}, {} %}
    {% for step in steps %}
        {% do surplus.update({step[0]: surplus.get(step[0], 0) + 1}) %}
        {% do surplus.update({step[1]: surplus.get(step[1], 0) - 1}) %}
        {% do onward.setdefault(step[0], []).append(step[1]) %}
    {% endfor %}
    {% set loose = dict(surplus.items() | selectattr(1)) %}
    {% set firsts = loose.items() | selectattr(1, 'gt', 0) | map('first') | list or surplus | list %}
    {% set queue = [firsts[0] if start is none else start] %}
    {% set reached = {queue[0]: true} %}
    {% for at in queue %}
        {% for next in onward.get(at, []) if next not in reached %}
            {% do reached.update({next: true}) or queue.append(next) %}
        {% endfor %}
    {% endfor %}
    {% set is_chain = loose.values() | map('abs') | sum <= 2 and reached | length == surplus | length %}
    {{ return({'starts': firsts if is_chain else [], 'loose': loose, 'reached': reached,
        'ends': loose.items() | selectattr(1, 'lt', 0) | map('first') | select('in', reached) | list + queue[:1]}) }}
{% endmacro %}
